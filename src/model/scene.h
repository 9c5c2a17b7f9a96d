// A scene as written: plain data, constant once read. Every physical number is an index into one
// flat list, so any of them can be fitted, varied or differentiated by without further code.
#pragma once

#include "base/arena.h"
#include "geometry/shape.h"
#include "model/ensemble.h"

typedef enum { DOMAIN_ANY, DOMAIN_NOT_NEGATIVE, DOMAIN_POSITIVE, DOMAIN_ZERO_TO_ONE } Domain;

typedef struct {
    const char *group; // a trajectory's label, or a cell of the table column `per`
    double value;
} GroupValue;

typedef struct {
    const char *name; // the parameter's name, or the path of its key: contact.pairs.0.friction
    const char *unit; // SI, for display; "" when it has none
    int line;
    bool named;      // listed under `parameters`
    double value;    // or the guess; with `column`, what stands in for an empty cell, or NaN
    double min, max; // as written, narrowed to the domain; infinite where there is no bound
    Domain domain;   // the narrowest of its uses
    bool free;       // {fit: ...}
    const char *per; // NULL, "trajectory" or a column of the table: one value for each group
    GroupValue *group_values; // `values: {GROUP: v}`, which a fitted scene carries
    int group_value_count;
    const char *column; // NULL, or the table column that gives it, times `scale`
    double scale;
    int weight;    // not 0: it belongs to a network, is not shown, and is stored as this weight
    bool corrects; // the learned contact law fits it; a change by 1 is as much as is likely
} Number;

// A quaternion w x y z of any length (all ids 0: none); in 2D, turn[0] is the angle.
typedef struct {
    NumberId position[3];
    NumberId turn[4];
} Placement;

// What a learned contact law changes of a part. A plane's size is its normal.
enum { CORRECT_SIZE, CORRECT_PLACE, CORRECT_ROUNDING, CORRECTION_KINDS };

typedef struct {
    const ShapeKind *kind;
    NumberId size[3];  // a plane's normal, of any length; a mesh's scale
    const Mesh *mesh;  // or NULL; parts that name one file share it
    NumberId offset;   // planes only
    NumberId rounding; // the radius of its edges
    Placement placement;
    NumberId corrections[CORRECTION_KINDS][3];
} ScenePart;

typedef enum { MOTION_FREE, MOTION_FIXED, MOTION_DRIVEN } Motion;

typedef struct Learned Learned;
typedef struct SoftBody SoftBody;
typedef struct SceneMaterial SceneMaterial;

typedef struct {
    const char *name;
    int line;
    bool spins;    // false for a particle
    bool is_dial;  // see SceneJoint
    Motion motion; // a body with a plane is fixed unless it is driven
    // An abstract body is a fixed one without extent. Each of its coordinates is a further, free
    // body, which has only an angle (it `spins`) or only an x.
    const Learned *abstract;
    bool is_coordinate;
    const SoftBody *soft; // or NULL. A soft body too is a fixed one without extent
    ScenePart *parts;
    int part_count;
    int point_count; // of the arrays NAME.points, NAME.velocities and NAME.forces; 0: it has none
    NumberId mass, density; // at most one is written
    NumberId inertia[6];    // xx yy zz xy xz yz
    int inertia_count;      // 0, 1, 3 or 6
    NumberId center[3];
    NumberId shift[3]; // of the centre of mass, in the variant at hand
    bool has_center, is_corrected;
    Placement placement;
    NumberId velocity[3];
    NumberId spin[3]; // in 2D it is spin[2]
} SceneBody;

static inline bool body_moves(const SceneBody *body) {
    return body->motion != MOTION_FIXED || body->soft;
}

static inline bool can_shift(const SceneBody *body) {
    return body->motion == MOTION_FREE && body->spins && !body->is_coordinate;
}

enum { WORLD = -1 }; // in place of a body's index

typedef struct {
    const char *name;
    int body; // or WORLD
    NumberId at[3];
    const struct Blend *blend; // on a soft body: its nodes, for a marker at `blended_at`
    Vec3 blended_at;
} SceneMarker;

typedef enum { LAW_RIGID, LAW_COMPLIANT } ContactLaw;
typedef enum { LEARNS_COEFFICIENTS, LEARNS_SHAPES, LEARNS_VARIANTS, CONTACT_PARTS } ContactPart;

// The reader fills every field: an exception inherits what it leaves out from the scene's rule.
typedef struct {
    int between[2]; // bodies, in exceptions only
    bool collide;
    ContactLaw law;
    NumberId friction, impact_friction, restitution;
    NumberId network;            // 0; or the first number of its learned law
    NumberId stiffness, damping; // N/m and N s/m at each contact point, for LAW_COMPLIANT
} ContactRule;

typedef struct JointKind JointKind;
enum { MOST_JOINT_BODIES = 3 };

// Each joint has a dial: a fixed body without extent, after the written ones, that holds the start
// of its free coordinate as its own angle or x, and in a run its unwrapped angle and its input. So
// whatever stores, scripts or varies those things for bodies does it for joints too.
typedef struct {
    const char *name;
    int line;
    const JointKind *kind;
    int bodies[MOST_JOINT_BODIES]; // any may be WORLD
    int dial;
    int placed_end; // which of its bodies it places, or -1
    NumberId at[MOST_JOINT_BODIES][3];
    const double *bases[2]; // NULL; or the point of a latent body that an end holds
    NumberId axis[3];
    Placement turn; // its `orientation`
    NumberId length;
    bool limited;
    NumberId limits[2], restitution;
    NumberId damping, friction, armature;
} SceneJoint;

typedef struct TermKind TermKind;
enum { MOST_TERM_NUMBERS = 4 };

typedef struct {
    const char *name;
    int line;
    const TermKind *kind;
    int *bodies; // `between` (two, either may be WORLD) or `of`
    int body_count;
    NumberId at[2][3];                   // with `between`: a point in each body's frame
    const double *bases[2];              // as a joint's
    NumberId numbers[MOST_TERM_NUMBERS]; // in the order of the kind's fields
    const Learned *learned;              // or NULL
} SceneTerm;

// The weights of one learned part. Equal signatures mean that they can be read the same way.
typedef struct {
    const char *name, *signature;
    int offset, count;
} WeightBlock;

// value = scale * (from - minus) + offset, after units
typedef struct {
    const char *name, *from, *minus; // `minus` may be NULL
    double scale, offset;
    int line;
} ColumnRule;

// The scene's `recording:` block.
typedef struct {
    double metres_per_unit; // 0 when not written
    bool degrees, has_up, y_up, y_down, has_likelihood;
    char decimal_mark;       // '.' or ','; 0 when not written
    double least_likelihood; // of a tracked point
    double rate;             // Hz; 0 when not written
    ColumnRule *columns;
    int column_count;
    const char **ignore; // patterns with *
    int ignore_count;
    const char *table;        // path, usable from the working directory; or NULL
    const char *begin_column; // of the table; or NULL, and `begin` holds
    double begin;             // s; -infinity when not written
    bool start_from_scene, unnamed_absent;
} RecordingRules;

// The scene's `camera:`. A coordinate that is not written is NaN.
typedef struct {
    Vec3 position, target;
    double fov_degrees; // vertical
    int line;
} SceneCamera;

typedef struct Table Table;

typedef struct Scene {
    Arena arena;      // owns everything here
    const char *path; // for messages, and to resolve relative paths
    int dimensions;
    NumberId gravity[3];
    bool gravity_is_number; // gravity[0] pulls along minus the last axis
    NumberId step;          // s; the longest time step allowed
    Number *numbers;
    SceneBody *bodies;
    int number_count, body_count;
    SceneMarker *markers;
    SceneTerm *terms;
    int marker_count, term_count;
    SceneJoint *joints;
    int *placings; // the joints that place a body, each after the one that places its other body
    int joint_count, placing_count;
    SoftBody *softs;
    SceneMaterial *materials;
    int soft_count, material_count, node_count, probe_count;
    int point_count; // of all the bodies
    Learned *learned;
    struct Network *networks;
    int learned_count, network_count;
    double *weights; // of every network, as one flat list
    WeightBlock *weight_blocks;
    int weight_count, weight_block_count;
    ContactRule contact;
    ContactRule *exceptions;
    unsigned contact_learns; // a bit for each ContactPart that `law: network` may change
    int exception_count;
    SceneCamera camera;
    Variants variants;
    Scatter scatter;
    RecordingRules recording;
    const Table *table; // `recording.table`, loaded; or NULL
} Scene;

// Or latent.
static inline bool is_soft(const Scene *scene, int body) {
    return body != WORLD && scene->bodies[body].soft;
}
