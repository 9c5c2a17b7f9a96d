#pragma once

#include <stddef.h>

// The value that a `share` of them lie below, in linear time. Reorders them; none may be NaN.
double quantile(double *values, size_t count, double share);
static inline size_t quantile_place(size_t count, double share) {
    return (size_t)(share * (double)(count - 1) + 0.5);
}
// The same by its rank, from 0.
double order_statistic(double *values, size_t count, size_t rank);

// The half-width, in deviations, of Student's 95% interval.
double student_95(double degrees_of_freedom);

// Of every `stride`-th value that is finite; NaN when none is.
double finite_mean(const double *values, size_t count, size_t stride);
