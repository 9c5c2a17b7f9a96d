// Finds the triangles near a point on a surface that deforms. The tree is grown once, at rest, and
// only its boxes follow the nodes.
#pragma once

#include "base/arena.h"
#include "geometry/bounds.h"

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
