// A scene and its recordings as things to draw. A Stage lists the scene's mounts: the frames that
// anything is fixed to. A Take says where each mount is in each row of one trajectory, and which
// pieces it carries. The page, the rasteriser and the glTF writer all draw from these.
#pragma once

#include "geometry/bounds.h"
#include "model/model.h"
#include "model/recording.h"
#include "model/signal.h"
#include "report/stage/figure.h"

// x -> position + turn (stretch x.x, x.y, x.z). Only a link is stretched.
typedef struct {
    Vec3 position;
    Quat turn;
    double stretch;
} Place;

typedef enum {
    MOUNT_BODY,
    MOUNT_WORLD,
    MOUNT_MARKER,
    MOUNT_ROD,    // a link reaches from its origin to x = 1
    MOUNT_SPRING, // the same
    MOUNT_BEAD    // a node of a soft body that has no surface
} MountKind;

typedef struct {
    const char *name;
    MountKind kind;
    int bodies[2];         // whose it is, or a link's two ends; any may be WORLD
    const NumberId *at[2]; // the point of each; NULL for none
    int points[2];         // on a deforming body, the nearest of its points
    const Figure *figure;  // of a deforming body
    Vec3 colour;           // linear
} Mount;

typedef struct {
    Arena arena; // owns everything here, and the takes
    Context *context;
    const Scene *scene;
    Signals signals;
    Model *model;  // with the numbers of the latest take_use_numbers
    Mount *mounts; // the scene's bodies, in order; then the world, the markers, and the rest
    int mount_count;
    const Figure *stocks[STOCK_COUNT];
    const Figure ***meshes; // [body][part]
    int figure_count, sides;
} Stage;

// Free it whatever this returns.
bool stage_create(Context *context, const Scene *scene, Stage *stage);
void stage_free(Stage *stage);
// Both are NULL when memory runs out.
const Figure *stage_stock(Stage *stage, Stock stock);
const Figure *stage_mesh(Stage *stage, int body, int part);

static inline int stage_mount_of(const Stage *stage, int body) {
    return body == WORLD ? stage->scene->body_count : body;
}

// One mount, through a take. Gaps are bridged.
typedef struct {
    bool absent;         // nothing in the recording tells where it is
    Place still;         // where it stays, without `places`
    Place *places;       // [row]; or NULL
    const Vec3 **points; // [row]: of a deforming body, in the world; or NULL
    bool *unmeasured;    // [row]; or NULL, when none is
} Course;

typedef enum {
    ROLE_SOLID,
    ROLE_GROUND,  // a plane: it is seen from its open side only, and casts no shadow
    ROLE_FITTING, // a rod, a spring, a pivot, or a bar from a body to one
    ROLE_MARKER
} Role;

// The figure is scaled along its axes, turned, and then moved, within its mount.
typedef struct {
    const Figure *figure;
    int mount;
    Role role;
    Vec3 scale, position;
    Quat turn;
    Vec3 colour;
} Piece;

typedef struct {
    Stage *stage;
    const Recording *recording;
    const Trajectory *trajectory;
    size_t *rows; // those of the recording that it shows
    double *time; // [row]
    int row_count;
    Course *courses; // [mount]
    Ball *extents;   // [mount]: holds what a body carries, in its own frame
    Box bounds;      // of everything that moves, over all its rows; it may be empty
    Piece *pieces;   // take_dress fills these
    int piece_count;
} Take;

// take.c
// Keeps every `stride`-th row, and the last.
bool take_create(Stage *stage, const Recording *recording, const Trajectory *trajectory,
                 size_t stride, Take *take);
// Gives the stage's model this trajectory's numbers.
bool take_use_numbers(const Take *take);
// Says which bodies are missing, or drawn without their change of shape.
void take_warn_of_gaps(const Take *take);
// Offers the extremes of everything that moves, at one row. Some are balls.
void take_visit(const Take *take, int row, void (*visit)(void *state, Ball ball), void *state);

// posing.c, a part of take_create: fills the courses of bodies and markers.
bool take_pose_bodies(Take *take);

// pieces.c
// `bounds` sizes the fittings, and places the ground, which reaches `ground_sizes` times as far.
bool take_dress(Take *take, Box bounds, double ground_sizes);

// contacts.c
// Where bodies touch in each row, or do within half a row of it.
typedef struct {
    int *starts; // [row + 1]
    Vec3 *points;
} Contacts;
bool take_contacts(const Take *take, Contacts *contacts);

// A time between two rows.
typedef struct {
    int row, next;
    double share; // of the way to the next
} Instant;

Instant take_instant(const Take *take, double time);
Place course_place(const Course *course, Instant instant);
Quat quat_blend(Quat a, Quat b, double share);

static inline Place course_row(const Course *course, int row) {
    return course->places ? course->places[row] : course->still;
}

static inline Vec3 course_point(const Course *course, Instant instant, int point) {
    Vec3 from = course->points[instant.row][point];
    return vec3_add_scaled(from, instant.share,
                           vec3_sub(course->points[instant.next][point], from));
}

static inline bool course_moves(const Course *course) {
    return !course->absent && (course->places || course->points);
}

static inline Vec3 vec3_times(Vec3 a, Vec3 b) {
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline Vec3 place_apply(const Place *place, Vec3 point) {
    point.x *= place->stretch;
    return vec3_add(place->position, quat_apply(place->turn, point));
}

// From its figure to its mount.
static inline Vec3 piece_point(const Piece *piece, Vec3 point) {
    return vec3_add(piece->position, quat_apply(piece->turn, vec3_times(piece->scale, point)));
}

// Fittings lie along x, so a link's stretch leaves their normals alone.
static inline Vec3 piece_normal(const Piece *piece, Vec3 normal) {
    Vec3 s = piece->scale, cofactors = vec3(s.y * s.z, s.x * s.z, s.x * s.y);
    return quat_apply(piece->turn, direction_or(vec3_times(cofactors, normal), normal));
}

static inline bool box_is_empty(Box box) {
    return !(box.low.x <= box.high.x);
}

static inline Box box_union(Box a, Box b) {
    return box_is_empty(b) ? a : box_around(box_around(a, b.low), b.high);
}

static inline Ball box_ball(Box box) {
    if (box_is_empty(box))
        return (Ball){.radius = 0.5};
    double radius = vec3_length(vec3_sub(box.high, box.low)) / 2;
    return (Ball){vec3_scale(0.5, vec3_add(box.low, box.high)), radius > 1e-9 ? radius : 0.5};
}

// The least turn from one unit vector to another.
static inline Quat quat_between(Vec3 from, Vec3 to) {
    double w = 1 + vec3_dot(from, to);
    return w > 1e-12 ? quat_normalize((Quat){w, vec3_cross(from, to)})
                     : (Quat){0, direction_across(from, vec3_least_axis(from))};
}
