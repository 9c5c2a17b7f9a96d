// What the readers of a scene's blocks share. Each block is a file with one entry point, listed in
// scene_file.c. As in yaml/fields.h, a NULL node is a key that was not written: nothing changes.
#pragma once

#include "format/scene/scene_file.h"
#include "format/scene/stored_scene.h"
#include "format/yaml/fields.h"
#include "net/network.h"

typedef struct {
    int depth;   // how many `from` keys led to this file
    int *scenes; // how many they have led to in all
} Borrowing;

typedef struct {
    Source *source;
    StoredScene *stored;
    Scene *scene;
    size_t number_capacity, origin_capacity, weight_capacity, block_capacity;
    const Node *bodies, *parameters; // the blocks that names refer to; a slot is an index
    NumberId *parameter_ids;         // [slot]; 0 until it is read, negative while it is
    int parameter_depth;
    Borrowing borrowing;
    const SceneTerm **last_named_by; // [body]: the latest term that listed it
} Reader;

// What a key makes of its numbers.
typedef struct {
    const char *unit;
    Domain domain;
} Use;

// Zeroed memory that lives as long as the scene. False, with the error set, when there is none.
#define READER_NEW(reader, pointer, count)                                                         \
    (((pointer) = arena_zeroed(&(reader)->scene->arena, (size_t)(count), sizeof *(pointer))) ||    \
     FAIL_MEMORY((reader)->source->context))

// The blocks. Each takes the value of its key.
bool read_table(Reader *reader, const Node *recording);
bool read_parameters(Reader *reader, const Node *parameters);
bool read_materials(Reader *reader, const Node *materials);
bool read_bodies(Reader *reader, const Node *bodies);
bool read_abstract_bodies(Reader *reader, const Node *bodies);
bool read_joints(Reader *reader, const Node *joints);
bool read_markers(Reader *reader, const Node *markers);
bool read_contact(Reader *reader, const Node *contact);
bool read_forces(Reader *reader, const Node *forces);
bool read_weights(Reader *reader, const Node *weights);
bool read_variants(Reader *reader, const Node *list);
bool read_uncertainty(Reader *reader, const Node *node);
bool read_recording_rules(Reader *reader, const Node *recording);

// read_bodies.c
// Adds zeroed bodies after those that are written.
bool append_bodies(Reader *reader, int count);

// read_corrections.c
bool read_learned_parts(Reader *reader, const Node *list); // before any rule
bool add_contact_network(Reader *reader, const Node *node, ContactRule *rule);
bool add_shape_corrections(Reader *reader); // once every rule is read

// read_ensemble.c
// Gives the body numbers for the shift of its centre of mass, unless it has them.
bool add_shift(Reader *reader, SceneBody *body);

// read_forces.c
// The term's `of`: what `read_member` makes of each name, or by default every free body.
bool read_targets(Reader *reader, const Node *of,
                  bool (*read_member)(Reader *, const Node *, int *), SceneTerm *term);

// scene_file.c
// Reads only what a scene's materials need. NULL on failure.
Scene *scene_read_materials(Context *context, const char *path, Borrowing borrowing);

// read_materials.c
bool read_material_name(Reader *reader, const Node *body, int *material);
void suit_materials(Scene *scene); // to their bodies, before any weights are read

// read_soft.c
bool read_soft_body(Reader *reader, const Node *node,
                    SceneBody *body); // all but its mass and start
bool read_soft_marker(Reader *reader, const Node *node, SceneMarker *marker);

// read_latent.c
bool is_latent_body(const Node *node);
bool read_latent_body(Reader *reader, const Node *node, SceneBody *body);

// read_latent_ties.c
bool names_latent_body(const Reader *reader, const Node *names);
const SceneJoint *welding_joint(const Scene *scene, int body); // that holds its frame; or NULL
// The ends of a joint or a spring that are latent bodies hold points of their material.
bool hold_latent_points(Reader *reader, const Node *node, const int bodies[2], NumberId (*at)[3],
                        const double *bases[2]);
// Of a joint or a learned force that names one.
bool read_latent_joint(Reader *reader, const Node *node, SceneJoint *joint);
bool read_latent_losses(Reader *reader, const Node *node, SceneTerm *term);

// read_learned.c
bool read_network_size(Reader *reader, const Node *node, NetworkSize *size);
bool is_abstract_body(const Node *node);
bool read_learned_term(Reader *reader, const Node *node, SceneTerm *term);

// read_weights.c
// A new block of zeros at the end of the scene's weights, or NULL.
double *add_weights(Reader *reader, const Node *owner, const char *signature, int count);

// read_numbers.c: a literal, a parameter's name, {fit: ...} or {column: ...}.
bool add_default(Reader *reader, const char *name, Use use, double value, NumberId *id);
bool read_number(Reader *reader, const Node *node, Use use, NumberId *id);
bool read_numbers(Reader *reader, const Node *node, int count, Use use, NumberId *ids);
bool read_vector(Reader *reader, const Node *node, const char *unit, NumberId ids[3]);
// How many numbers a list or a {fit: [...]} holds; -1 for anything else.
int written_length(const Node *node);
bool read_component(Reader *reader, const Node *vector, int component, Use use, NumberId *id);
// A setting, which cannot be fitted: a literal or the name of a plain parameter.
bool read_constant(Reader *reader, const Node *node, double *value);
// True when the numbers are all zero as written. One from a table counts as not zero.
bool all_zero(const Reader *reader, const NumberId *ids, int count);

// read_names.c
// Checks a block of named things, and counts them.
bool read_names(Reader *reader, const Node *block, int *count);
bool read_body_name(Reader *reader, const Node *node, bool world_allowed, int *body);
bool refuse_soft_body(Reader *reader, const Node *node, int body);

// The `between` of `owner`: two different bodies.
bool read_between(Reader *reader, const Node *owner, bool world_allowed, int bodies[2]);
bool read_table_column(Reader *reader, const Node *node, const char **name);

// read_shapes.c
bool read_shape(Reader *reader, const Node *node, SceneBody *body);
bool read_points_file(Reader *reader, const Node *file, Vec3 **points, int *count);
// Tells of the failure, kept in `own`, of the file that this node names.
bool fail_as_file_did(Reader *reader, const Node *file, const Context *own);
// The `position` and `orientation` of `owner`.
bool read_placement(Reader *reader, const Node *owner, Placement *placement);
