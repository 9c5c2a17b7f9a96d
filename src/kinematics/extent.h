// The size and the axes of a set of points.
#pragma once

#include "math/vector.h"

// The centre and half diagonal of the box around them.
typedef struct {
    Vec3 center;
    double radius;
} Extent;

Extent extent_of(const Vec3 *points, int count);

static inline Vec3 extent_scaled(Extent extent, Vec3 point) {
    return vec3_scale(1 / extent.radius, vec3_sub(point, extent.center));
}

// The mean of the points, and their principal axes as the rows of a rotation, the longest first.
Mat3 principal_axes(const Vec3 *points, int count, Vec3 *mean);
