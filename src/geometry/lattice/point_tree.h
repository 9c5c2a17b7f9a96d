// A k-d tree, for the points that are nearest to one of its own.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

enum { NEAR_COUNT = 16 };

typedef struct {
    const Vec3 *points;
    int count;
    int *order;          // a range's middle point splits the rest of it
    unsigned char *axes; // [place in `order`]: of that split
    const int *groups;   // [point], or NULL
    int *common_groups;  // [place]: the group of its whole range, or -1
} PointTree;

// Nearest first.
typedef struct {
    int count;
    int points[NEAR_COUNT];
    double distances[NEAR_COUNT];
} NearPoints;

bool point_tree_build(Arena *arena, const Vec3 *points, int count, PointTree *tree);
// From now on a search passes over the points of its own group.
void point_tree_group(PointTree *tree, const int *groups);
NearPoints points_near(const PointTree *tree, int point, int most, double within);
