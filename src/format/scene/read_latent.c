// Latent bodies: their mesh, their decoder and their start. The decoder is made as the scene is
// read, so the mesh's size must be a constant.
#include "format/kinematics_file.h"
#include "format/scene/paths.h"
#include "format/scene/reader.h"
#include "model/latent/latent_state.h"
#include "model/part.h"
#include "model/soft/material.h"

enum { FEWEST_NODES = 8, MOST_LATENT_NODES = 20000 };
static const double USUAL_POISSON = 0.4;

static bool evaluate_nothing(Tape *tape, const Model *model, Tissue *tissue) {
    (void)tape, (void)model, (void)tissue;
    return true;
}

static const MaterialKind WITHOUT_FIELDS = {.name = "none", .evaluate = evaluate_nothing};
static const SceneMaterial NO_MATERIAL = {.name = "none", .kind = &WITHOUT_FIELDS};

bool is_latent_body(const Node *node) {
    const Node *kind = node_get(node, "kind");
    return kind && strcmp(kind->text, "latent") == 0;
}

static bool read_path(Reader *reader, const Node *node, const char **path) {
    const char *written = "";
    if (!read_word(reader->source, node, &written))
        return false;
    *path = strcmp(written, "builtin") == 0
                ? written
                : path_beside(&reader->scene->arena, reader->scene->path, written);
    return *path || FAIL_MEMORY(reader->source->context);
}

static bool read_one_mesh(Reader *reader, const Node *node, Shape *shape) {
    const Scene *scene = reader->scene;
    SceneBody solid = {0};
    Real *numbers;
    if (!read_shape(reader, node, &solid) || !READER_NEW(reader, numbers, scene->number_count))
        return false;
    if (solid.part_count != 1 || !solid.parts->mesh || !solid.parts->mesh->triangle_count)
        return FAIL_AT(reader->source, node,
                       "a latent body's shape is one mesh with faces; write {mesh: FILE}");
    const ScenePart *part = solid.parts;
    const NumberId *move = part->placement.position, *turn = part->placement.turn;
    const NumberId ids[] = {*part->size, move[0], move[1], move[2],
                            turn[0],     turn[1], turn[2], turn[3]};
    for (size_t k = 0; k < sizeof ids / sizeof *ids; k++) {
        const Number *number = &scene->numbers[ids[k]];
        numbers[ids[k]] = real(number->value);
        if (number->free || number->column)
            return FAIL_AT(reader->source, node,
                           "a latent body is prepared once, so %s cannot be fitted or read from "
                           "the table; write a number",
                           number->name);
    }
    *shape = part_shape(NULL, numbers, part, false);
    return true;
}

static bool read_count(Reader *reader, const Node *node, int least, int most, int *count) {
    double value = *count;
    if (!read_constant(reader, node, &value))
        return false;
    if (node && !(value >= least && value <= most && value == floor(value)))
        return FAIL_AT(reader->source, node, "%g is impossible; write a whole number from %d to %d",
                       value, least, most);
    *count = (int)value;
    return true;
}

static bool read_decoder(Reader *reader, const Node *body, LatentBody *latent) {
    const Node *file = node_get(body, "kinematics"), *written = node_get(body, "modes");
    const Mesh *mesh = latent->mesh;
    const char *path;
    int modes = 0;
    Decoder *decoder;
    if (!read_count(reader, written, 1, MOST_MODES, &modes) || !read_path(reader, file, &path) ||
        !READER_NEW(reader, decoder, 1))
        return false;
    Context own = {.threads = 1};
    Kinematics *model = kinematics_read(&own, path);
    if (!model)
        return fail_as_file_did(reader, file, &own);
    Poses rest = {.points = mesh->points,
                  .faces = mesh->triangles,
                  .frame_count = 1,
                  .point_count = mesh->point_count,
                  .face_count = mesh->triangle_count,
                  .name = mesh->path};
    bool made = kinematics_decoder(&own, &reader->scene->arena, model, &rest, modes, decoder);
    kinematics_free(model);
    latent->decoder = decoder;
    return made || fail_as_file_did(reader, written ? written : file, &own);
}

static bool read_pose(Reader *reader, const Node *node, const Mesh *mesh, Vec3 **pose) {
    int count;
    if (!node)
        return true;
    if (!read_points_file(reader, node, pose, &count))
        return false;
    return count == mesh->point_count ||
           FAIL_AT(reader->source, node,
                   "%s has %d points, and the mesh %s has %d; give a place for each of the mesh's "
                   "points, in their order",
                   node->text, count, mesh->path, mesh->point_count);
}

// Only a constant is taken, so that a fitted scene is prepared as its guess was.
static double poisson_of(const Scene *scene, const SceneMaterial *material) {
    for (int k = 0; k < MOST_MATERIAL_KEYS && material->kind->keys[k].key; k++) {
        const Number *number = &scene->numbers[material->numbers[k]];
        if (strcmp(material->kind->keys[k].key, "poisson") == 0 && !number->free && !number->column)
            return number->value;
    }
    return USUAL_POISSON;
}

static bool read_make(Reader *reader, const Node *node, SoftBody *soft, LatentBody *latent) {
    int material = 0;
    if (node_get(node, "stiffness") && !node_get(node, "material"))
        return FAIL_AT(reader->source, node_get(node, "stiffness"),
                       "this scales the body's material, and it has none; add `material`");
    if (!read_flag(reader->source, node_get(node, "solid"), &latent->is_solid))
        return false;
    if (latent->is_solid && !node_get(node, "material"))
        return FAIL_AT(
            reader->source, node_get(node, "solid"),
            "this puts the body's mass in its material, and it has none; add `material`");
    if (node_get(node, "density") && !(latent->mesh->moments.volume > 0))
        return FAIL_AT(reader->source, node_get(node, "density"),
                       "this mesh encloses no volume; write `mass` instead");
    if (node_get(node, "material") && !read_material_name(reader, node, &material))
        return false;
    soft->material =
        node_get(node, "material") ? &reader->scene->materials[material] : &NO_MATERIAL;
    latent->poisson = poisson_of(reader->scene, soft->material);
    return read_number(reader, node_get(node, "stiffness"), (Use){"", DOMAIN_POSITIVE},
                       &soft->stiffness) &&
           read_number(reader, node_get(node, "damping"), (Use){"1/s", DOMAIN_NOT_NEGATIVE},
                       &latent->damping);
}

static bool add_to_scene(Reader *reader, const Node *node, SoftBody *soft, SceneBody *body) {
    Scene *scene = reader->scene;
    body->soft = soft;
    body->spins = true;
    body->motion = MOTION_FIXED;
    body->point_count = soft->latent->mesh->point_count;
    soft->first_node = scene->node_count;
    soft->first_probe = scene->probe_count;
    scene->node_count += soft->lattice.node_count + LATENT_STATE_NODES;
    scene->probe_count += soft->surface.count_with_inner;
    scene->point_count += body->point_count;
    return larger(scene->node_count, scene->point_count) <= MOST_NODES ||
           FAIL_AT(reader->source, node,
                   "the scene's bodies have over %d points or nodes in all; use fewer", MOST_NODES);
}

bool read_latent_body(Reader *reader, const Node *node, SceneBody *body) {
    Scene *scene = reader->scene;
    SoftBody *soft = &scene->softs[scene->soft_count++];
    LatentBody *latent;
    Shape shape;
    Vec3 *pose = NULL;
    int nodes = 0;
    if (scene->dimensions != 3)
        return FAIL_AT(reader->source, node,
                       "a latent body needs three dimensions; remove `dimensions: 2`");
    if (!expect_keys(
            reader->source, node,
            (Vocabulary){.known = WORDS("kind", "shape", "kinematics", "modes", "pose", "mass",
                                        "density", "material", "stiffness", "damping", "nodes",
                                        "solid", "position", "orientation", "velocity", "spin",
                                        "fixed", "driven")}) ||
        !require_key(reader->source, node, "shape", "{mesh: FILE}") ||
        !require_key(reader->source, node, "kinematics", "builtin") ||
        !read_one_mesh(reader, node_get(node, "shape"), &shape) || !READER_NEW(reader, latent, 1))
        return false;
    soft->body = (int)(body - scene->bodies);
    latent->mesh = shape.mesh;
    if (!read_count(reader, node_get(node, "nodes"), FEWEST_NODES, MOST_LATENT_NODES, &nodes) ||
        !read_make(reader, node, soft, latent) ||
        !read_pose(reader, node_get(node, "pose"), shape.mesh, &pose) ||
        !read_decoder(reader, node, latent))
        return false;
    LatticeResult result = latent_body_prepare(&scene->arena, latent, &shape, nodes, pose, soft);
    if (result == LATTICE_NO_MEMORY)
        return FAIL_MEMORY(reader->source->context);
    if (result != LATTICE_MADE)
        return FAIL_AT(reader->source, node_get(node, "shape"),
                       "this mesh encloses no volume for a material to fill; give it a thickness, "
                       "or remove `material`");
    return add_to_scene(reader, node, soft, body);
}
