// Solves x = x + change(x) in many unknowns, by Anderson's acceleration of that iteration.
#pragma once

#include "base/arena.h"

typedef struct {
    size_t size;
    void (*change)(void *self, const double *x, double *change);
    void *self;
    double tolerance, floor; // it ends when |change| <= tolerance |x| + floor
    int most_iterations;
} FixedPoint;

// Returns the iterations that it took; 0 when it did not converge, and x is then the best seen;
// or -1 when memory has run out.
int fixed_point_solve(Arena *arena, const FixedPoint *problem, double *x);
