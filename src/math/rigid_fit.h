// The rigid motion that best takes one set of points onto another.
#pragma once

#include "math/vector.h"

// x -> turn x + shift
typedef struct {
    Mat3 turn;
    Vec3 shift;
} RigidFit;

// Here and below, `weights` may be NULL, for equal ones.
Vec3 mean_point(const Vec3 *points, const double *weights, int count);
// In least squares.
RigidFit rigid_fit(const Vec3 *from, const Vec3 *to, const double *weights, int count);

static inline Vec3 rigid_fit_apply(const RigidFit *fit, Vec3 point) {
    return vec3_add(mat3_apply(&fit->turn, point), fit->shift);
}

// Moves `points` by their best fit onto `rest`.
void remove_rigid_motion(Vec3 *points, const Vec3 *rest, const double *weights, int count);
