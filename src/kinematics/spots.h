// Places on a mesh's triangles, which follow it through its poses.
#pragma once

#include "base/random.h"
#include "geometry/face_tree.h"
#include "kinematics/poses.h"

typedef struct {
    int corners[3];
    Vec3 shares;
} Spot;

static inline Spot spot_of_point(int point) {
    return (Spot){{point, point, point}, {1, 0, 0}};
}

static inline Vec3 spot_place(const Spot *spot, const Vec3 *points) {
    Vec3 sum = {0, 0, 0};
    for (int k = 0; k < 3; k++)
        sum = vec3_add_scaled(sum, AXIS(spot->shares, k), points[spot->corners[k]]);
    return sum;
}

// Along the triangle's normal, and as long as its area.
static inline Vec3 corners_area(const Vec3 *points, const int corners[3]) {
    Vec3 a = points[corners[0]];
    return vec3_scale(0.5,
                      vec3_cross(vec3_sub(points[corners[1]], a), vec3_sub(points[corners[2]], a)));
}

// Evenly by area, over the listed faces, or over the first `face_count` where `faces` is NULL.
void spots_spread(const Poses *mesh, const int *faces, int face_count, Random *random, Spot *spots,
                  int count);

typedef struct {
    const Vec3 *points;
    FaceTree tree;
    Box *boxes;
} SpotFinder;

// For a mesh that has faces, with its points at `points`. False: out of memory.
bool spot_finder_make(Arena *arena, const Poses *mesh, const Vec3 *points, SpotFinder *finder);
// The nearest spot and its distance; INFINITY where there is none within `reach`.
double spot_nearest(const SpotFinder *finder, Vec3 point, double reach, Spot *spot);
