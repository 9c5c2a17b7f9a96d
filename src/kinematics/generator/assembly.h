// An object as it is built: triangles, each point of which belongs to a part, and joints between
// the parts. Objects are built about 1 long, upright and facing FRONT, with their joints at zero.
#pragma once

#include "base/random.h"
#include "kinematics/generator/block.h"
#include "kinematics/poses.h"

enum { MOST_MEMBERS = 16, MOST_LIMBS = 24 };

// A rigid part, and its joint. The first is the base, which stays still.
typedef struct {
    int parent;
    bool slides;
    Vec3 pivot, axis;
    double low, high; // rad, or lengths
    int mirrors;      // 0; or the earlier part whose coordinate it shares
} Member;

// What a soft object's solid is made of: a box, or a capsule between the block's two corners.
typedef struct {
    Block ends;
    double radius; // 0 for a box
} Limb;

// Habits of modelling, drawn once for an object.
typedef struct {
    double cell;       // the longest edge
    int divisions;     // the fewest along an edge
    double unevenness; // of divisions, 0 to 1
    int sides;         // of a circle
    double gap;        // between parts
    bool panels;       // each wall is a component
    bool overlaps;     // and runs through the corners that it shares
    bool sheets;       // trays and leaves have no thickness
    bool hinges, handles;
} Style;

typedef struct {
    Random random;
    Style style;
    bool loose; // it has no usual way up
    Member members[MOST_MEMBERS];
    int member_count, current; // new points belong to the current part
    Limb limbs[MOST_LIMBS];
    int limb_count;
    Vec3 *points;
    int *owners, (*faces)[3];
    int point_count, face_count;
    size_t point_capacity, owner_capacity, face_capacity;
    Arena scratch;
    bool out_of_memory; // after which nothing more is added
} Assembly;

static inline double between(Assembly *a, double low, double high) {
    return random_uniform(&a->random, low, high);
}

// Uniform in the logarithm.
static inline double scale_between(Assembly *a, double low, double high) {
    return exp(between(a, log(low), log(high)));
}

static inline int count_between(Assembly *a, int least, int most) {
    return least + random_below(&a->random, most - least + 1);
}

static inline bool chance(Assembly *a, double probability) {
    return between(a, 0, 1) < probability;
}

static inline Vec3 either_way(Assembly *a, Vec3 side) {
    return chance(a, 0.5) ? side : opposite(side);
}

// One of the four sides around this one.
static inline Vec3 side_across(Assembly *a, Vec3 side) {
    return either_way(a, vec3_axis((side_axis(side) + count_between(a, 1, 2)) % 3));
}

// assembly.c

void assembly_start(Assembly *a, Random random);
void assembly_free(Assembly *a);
Vec3 any_direction(Assembly *a);

int add_point(Assembly *a, Vec3 point);
void add_triangle(Assembly *a, int p, int q, int r); // dropped if it names a point twice
void add_quad(Assembly *a, int p, int q, int r, int s);
// Turns the points from `first` on.
void turn_points(Assembly *a, int first, Vec3 pivot, Vec3 turn);

// Each makes a new current part and returns it.
int begin_hinged(Assembly *a, int parent, Vec3 pivot, Vec3 axis, double low, double high);
int begin_sliding(Assembly *a, int parent, Vec3 axis, double low, double high);

// Fills [frames][point].
void pose_joints(Assembly *a, int frames, Vec3 *points);

// blocks.c

// How many pieces the style cuts a length into, and where cut k of them lies, from 0 to 1.
int piece_count(const Assembly *a, double length);
double cut_place(Assembly *a, int k, int count);

enum { MOST_HOLES = 8 };

void add_block(Assembly *a, Block block);
void add_carved(Assembly *a, Block block, const Block *holes, int hole_count);
// A thin block; in the style of sheets, often just its face on that side.
void add_leaf(Assembly *a, Block block, Vec3 side);
// Hollow, and open on one side.
void add_tray(Assembly *a, Block block, Vec3 open, double wall);

// rounds.c

typedef struct {
    double height, radius;
} Ring;

// Revolves an outline that runs up the outside. It is closed by radii of 0, or by its first ring.
void add_revolved(Assembly *a, Vec3 origin, Vec3 axis, const Ring *rings, int count);
void add_cylinder(Assembly *a, Vec3 from, Vec3 to, double radius);
void add_tube(Assembly *a, Vec3 from, Vec3 to, double radius, double bore);
void add_capsule(Assembly *a, Vec3 from, Vec3 to, double radius);

typedef struct {
    Vec3 at;
    double width, thickness; // in the path's plane, and along its normal
} Station;

// A rectangle or an ellipse, swept along a flat path.
void add_swept(Assembly *a, Vec3 normal, const Station *stations, int count, bool round);
// Half a cylinder that fills the block, with its ridge along x.
void add_vault(Assembly *a, Block block);
