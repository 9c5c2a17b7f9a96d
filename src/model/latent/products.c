#include "model/latent/products.h"

#include "math/dense.h"
#include "math/pack.h"

#include <stddef.h>

enum { LANES = 4, TILE_ROWS = 4, TILE_COLUMNS = 3 };

// Its counts are constants where it is called, so its sums stay in registers.
STAGE void multiply_tile(const double *a, int a_count, const double *b, int b_count,
                         ptrdiff_t length, double *out, ptrdiff_t stride) {
    Quad sums[TILE_ROWS][TILE_COLUMNS] = {0};
    ptrdiff_t whole = length / LANES * LANES;
    for (ptrdiff_t k = 0; k < whole; k += LANES) {
#pragma GCC unroll 4
        for (int i = 0; i < a_count; i++)
#pragma GCC unroll 4
            for (int j = 0; j < b_count; j++)
                sums[i][j] += *(const Quad *)&a[i * length + k] * *(const Quad *)&b[j * length + k];
    }
#pragma GCC unroll 4
    for (int i = 0; i < a_count; i++)
#pragma GCC unroll 4
        for (int j = 0; j < b_count; j++)
            out[i * stride + j] = (sums[i][j][0] + sums[i][j][2]) + (sums[i][j][1] + sums[i][j][3]);
    for (ptrdiff_t k = whole; k < length; k++)
        for (int i = 0; i < a_count; i++)
            for (int j = 0; j < b_count; j++)
                out[i * stride + j] += a[i * length + k] * b[j * length + k];
}

STAGE void multiply_band(const double *a, int a_count, const double *b, int b_count,
                         ptrdiff_t length, double *out) {
    ptrdiff_t j = 0;
    for (; j + TILE_COLUMNS <= b_count; j += TILE_COLUMNS)
        multiply_tile(a, a_count, &b[j * length], TILE_COLUMNS, length, &out[j], b_count);
    for (; j < b_count; j++)
        multiply_tile(a, a_count, &b[j * length], 1, length, &out[j], b_count);
}

HOT_LOOP void multiply_rows(const double *a, int a_count, const double *b, int b_count, int length,
                            double *out) {
    ptrdiff_t i = 0;
    for (; i + TILE_ROWS <= a_count; i += TILE_ROWS)
        multiply_band(&a[i * length], TILE_ROWS, b, b_count, length, &out[i * b_count]);
    for (; i < a_count; i++)
        multiply_band(&a[i * length], 1, b, b_count, length, &out[i * b_count]);
}

STAGE void add_strip(const Vec3 *weights, const double *rows, int count, ptrdiff_t length,
                     int quads, double *out) {
    Quad sums[TILE_ROWS][3] = {0};
    for (ptrdiff_t i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int k = 0; k < quads; k++) {
            Quad own = ((const Quad *)&rows[i * length])[k];
            sums[k][0] += weights[i].x * own;
            sums[k][1] += weights[i].y * own;
            sums[k][2] += weights[i].z * own;
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < quads; k++)
#pragma GCC unroll 4
        for (ptrdiff_t axis = 0; axis < 3; axis++)
            ((Quad *)&out[axis * length])[k] += sums[k][axis];
}

HOT_LOOP void add_weighted_rows(const Vec3 *weights, const double *rows, int count, int length,
                                double *out) {
    int k = 0;
    for (; k + TILE_ROWS * LANES <= length; k += TILE_ROWS * LANES)
        add_strip(weights, &rows[k], count, length, TILE_ROWS, &out[k]);
    for (; k < length; k += LANES)
        add_strip(weights, &rows[k], count, length, 1, &out[k]);
}
