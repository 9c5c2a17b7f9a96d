// Products of matrices with so few rows that BLAS would spend its time in copying them.
#pragma once

#include "math/vector.h"

// out[i][j] = a[i] . b[j], for rows of this length.
void multiply_rows(const double *a, int a_count, const double *b, int b_count, int length,
                   double *out);

// out[axis] += the sum of weights[i].axis rows[i], for rows whose length is a multiple of 4.
void add_weighted_rows(const Vec3 *weights, const double *rows, int count, int length, double *out);
