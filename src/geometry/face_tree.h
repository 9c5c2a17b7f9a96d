// Finds the triangles near a point on a surface that deforms. The tree is grown once, at rest, and
// only its boxes follow the nodes.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    Vec3 low, high;
} Box;

// Branches lie in depth-first order, so a search needs no stack.
typedef struct {
    int face;  // of a leaf; -1 for the others
    int after; // the next branch that is not below this one
} Branch;

typedef struct {
    int (*faces)[3];
    Branch *branches;
    int branch_count;
} FaceTree;

// `faces` is kept, not copied. False: out of memory.
bool face_tree_create(Arena *arena, const Vec3 *points, int (*faces)[3], int count, FaceTree *tree);

// `boxes` is [branch].
void face_tree_fit(const FaceTree *tree, const Vec3 *points, Box *boxes);

// Lists the faces whose boxes are within `reach` of the point, and returns their count.
// With NULL `faces` it stops at the first.
int face_tree_near(const FaceTree *tree, const Box *boxes, Vec3 point, double reach, int *faces);

// The weights of a triangle's corners at its point nearest to `point`. They are exactly zero for
// corners that have no part in it.
Vec3 triangle_weights(Vec3 a, Vec3 b, Vec3 c, Vec3 point);

static inline Box box_around(Box box, Vec3 point) {
    return (Box){
        {smaller(point.x, box.low.x), smaller(point.y, box.low.y), smaller(point.z, box.low.z)},
        {larger(point.x, box.high.x), larger(point.y, box.high.y), larger(point.z, box.high.z)}};
}

// Twice the distance beyond an interval, without a branch.
static inline double twice_beyond(double low, double high, double x) {
    double below = low - x, above = x - high;
    return below + fabs(below) + (above + fabs(above));
}

static inline bool box_is_within(const Box *box, Vec3 point, double reach) {
    Vec3 twice = {twice_beyond(box->low.x, box->high.x, point.x),
                  twice_beyond(box->low.y, box->high.y, point.y),
                  twice_beyond(box->low.z, box->high.z, point.z)};
    return vec3_dot(twice, twice) <= 4 * reach * reach;
}
