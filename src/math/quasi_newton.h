// Minimises within bounds by limited-memory BFGS on the variables that no bound holds. The line
// search asks only for the weak Wolfe conditions, so it also gets past kinks (Lewis and Overton).
#pragma once

#include "base/arena.h"

typedef struct {
    int size;
    const double *lower, *upper; // may be infinite
    const double *scales;        // a large change of each variable
    // Fills the gradient and returns the value; infinity refuses the point.
    double (*evaluate)(void *self, const double *point, double *gradient);
    void *self;
    int most_iterations;
    double enough;   // a value that ends the descent
    double stalled;  // as does this relative gain over several iterations
    double deadline; // on the clock of wall_seconds
    Stop stop;
} Minimization;

typedef struct {
    double value;
    int iterations;
    bool converged; // it ended before the limit on iterations or time
} Minimum;

// Moves `point`, which lies within the bounds, downhill. False: out of memory.
bool quasi_newton_minimize(Arena *arena, const Minimization *problem, double *point,
                           Minimum *minimum);
