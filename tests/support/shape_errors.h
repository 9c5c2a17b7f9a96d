// How far apart two shapes of one mesh are, in the points' own units.
#pragma once

#include "kinematics/poses.h"

static inline const Vec3 *pose_points(const Poses *poses, int frame) {
    return &poses->points[(ptrdiff_t)frame * poses->point_count];
}

// Within closed faces.
double pose_volume(const Poses *poses, int frame);
// Of the points' bounding box.
double diagonal(const Vec3 *points, int count);

double mean_distance(const Vec3 *first, const Vec3 *second, int count);
// The same, after the rigid motion that fits `first` to `second` in least squares.
double rigid_error(const Vec3 *first, const Vec3 *second, int count);

// These two take the mesh's faces, and move nothing.
// From a point of one surface to the nearest of the other: the mean of both ways, unsquared, over
// 4,096 points that are spread by area and lie at the same places of the same faces on both.
double chamfer_distance(const Poses *mesh, const Vec3 *first, const Vec3 *second);
// The volume within both over the volume within either, from 50,000 points; NaN if there is none.
double intersection_over_union(const Poses *mesh, const Vec3 *first, const Vec3 *second);
