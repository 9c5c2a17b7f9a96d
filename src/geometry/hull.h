// Convex hulls, by qhull.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    int (*triangles)[3]; // of the given points, anticlockwise from outside
    int triangle_count;  // 0 where the points lie in one plane
    double volume, area;
} Hull;

// False when memory runs out.
bool convex_hull(Arena *arena, const Vec3 *points, int count, Hull *hull);
