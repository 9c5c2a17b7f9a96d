// Minimises a mean of rough functions of a few variables without derivatives. Each round samples
// an ellipsoid, fits a quadratic to all nearby samples, moves towards its minimum and reshapes the
// ellipsoid to its curvature. Fitting averages the roughness out, where picking the best sample
// would chase it.
#pragma once

#include "base/arena.h"
#include "base/random.h"

enum { SURFACE_MOST_VARIABLES = 12 };

typedef struct {
    int n, terms;
    double center[SURFACE_MOST_VARIABLES];
    // A point is center + sum of y[i] axes[i], with y[i] = duals[i] . (point - center).
    double axes[SURFACE_MOST_VARIABLES][SURFACE_MOST_VARIABLES];
    double duals[SURFACE_MOST_VARIABLES][SURFACE_MOST_VARIABLES];
    double *points;      // [sample][n]
    double *values;      // [sample][term]
    int count;           // of samples with values
    const bool *ignored; // [term], or NULL: terms that have no say in the mean
    Random random;
    Arena *arena;
} Surface;

// It starts at the origin with the unit ball. False, here and below: out of memory.
bool surface_create(Arena *arena, int n, int terms, int most_samples, uint64_t seed,
                    Surface *surface);
// Writes an even number of points after the first `count`; fill their values, all finite, and
// add to `count`.
void surface_sample(Surface *surface, int samples);
// Moves the centre and reshapes the ellipsoid, so that the mean rises by `rise` at its edge.
bool surface_update(Surface *surface, double rise);
// How each term pulls the minimum from the centre: [term][n]. Their squares sum to its variance.
bool surface_pulls(Surface *surface, double rise, double *pulls);
