#include "math/node_matrix.h"

#include "math/dense.h"

#include <lapacke.h>

void node_matrix_add(const NodeMatrix *matrix, int a, int b, const Mat3 *block) {
    ptrdiff_t width = node_matrix_width(matrix);
    bool below = matrix->places[a] >= matrix->places[b];
    int row = 3 * matrix->places[below ? a : b], column = 3 * matrix->places[below ? b : a];
    for (int j = 0; j < 3; j++)
        for (int i = a == b ? j : 0; i < 3; i++)
            matrix->entries[(column + j) * (width - 1) + row + i] +=
                below ? block->at[i][j] : block->at[j][i];
}

// Each column's diagonal entry is stored inverted.
void node_matrix_factor(const NodeMatrix *matrix) {
    int width = node_matrix_width(matrix);
    LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', 3 * matrix->node_count, width - 1, matrix->entries,
                        width);
    char *packed = (char *)matrix->entries;
    for (const double *column = matrix->entries;
         column < matrix->entries + node_matrix_size(matrix); column += width)
        for (int k = 0; k < width; k++, packed += sizeof(float)) {
            float entry = (float)(k ? column[k] : 1 / column[k]);
            memcpy(packed, &entry, sizeof entry);
        }
}

// The factor's three columns of one node, each indexed from the first one's diagonal.
typedef struct {
    const float *a, *b, *c;
    int end;
} Columns;

STAGE Columns columns_of(const NodeMatrix *factored, int place) {
    ptrdiff_t width = node_matrix_width(factored);
    const float *first = (const float *)factored->entries + 3 * width * place;
    return (Columns){first, first + width - 1, first + 2 * width - 2,
                     (int)smaller((double)width, 3 * (factored->node_count - place))};
}

HOT_LOOP void node_matrix_solve(const NodeMatrix *factored, Vec3 *x, Vec3 *scratch) {
    for (int i = 0; i < factored->node_count; i++)
        scratch[factored->places[i]] = x[i];
    for (int place = 0; place < factored->node_count; place++) {
        Columns l = columns_of(factored, place);
        double *y = (double *)&scratch[place];
        double u = y[0] *= l.a[0], v = y[1] = (y[1] - l.a[1] * u) * l.b[1];
        double w = y[2] = (y[2] - l.a[2] * u - l.b[2] * v) * l.c[2];
#pragma omp simd simdlen(PACK)
        for (int k = 3; k < l.end; k++)
            y[k] = y[k] - l.a[k] * u - l.b[k] * v - l.c[k] * w;
    }
    for (int place = factored->node_count - 1; place >= 0; place--) {
        Columns l = columns_of(factored, place);
        double *y = (double *)&scratch[place], u = 0, v = 0, w = 0;
#pragma omp simd simdlen(PACK) reduction(+ : u, v, w)
        for (int k = 3; k < l.end; k++) {
            u += l.a[k] * y[k];
            v += l.b[k] * y[k];
            w += l.c[k] * y[k];
        }
        y[2] = (y[2] - w) * l.c[2];
        y[1] = (y[1] - v - l.b[2] * y[2]) * l.b[1];
        y[0] = (y[0] - u - l.a[1] * y[1] - l.a[2] * y[2]) * l.a[0];
    }
    for (int i = 0; i < factored->node_count; i++)
        x[i] = scratch[factored->places[i]];
}

STAGE Pack dot_three(const float *column, const Pack *y) {
    return (double)column[0] * y[0] + (double)column[1] * y[1] + (double)column[2] * y[2];
}

HOT_LOOP void node_matrix_solve_packs(const NodeMatrix *factored, Pack3 *x, Pack3 *scratch) {
    for (int i = 0; i < factored->node_count; i++)
        scratch[factored->places[i]] = x[i];
    for (int place = 0; place < factored->node_count; place++) {
        Columns l = columns_of(factored, place);
        Pack *y = (Pack *)&scratch[place], u = y[0] *= (double)l.a[0];
        Pack v = y[1] = (y[1] - (double)l.a[1] * u) * (double)l.b[1];
        Pack w = y[2] = (y[2] - (double)l.a[2] * u - (double)l.b[2] * v) * (double)l.c[2];
        for (int k = 3; k < l.end; k++)
            y[k] = y[k] - (double)l.a[k] * u - (double)l.b[k] * v - (double)l.c[k] * w;
    }
    for (int place = factored->node_count - 1; place >= 0; place--) {
        Columns l = columns_of(factored, place);
        Pack *y = (Pack *)&scratch[place], u = y[0], v = y[1], w = y[2];
        for (int k = 3; k < l.end; k += 3) {
            u -= dot_three(&l.a[k], &y[k]);
            v -= dot_three(&l.b[k], &y[k]);
            w -= dot_three(&l.c[k], &y[k]);
        }
        y[2] = w * (double)l.c[2];
        y[1] = (v - (double)l.b[2] * y[2]) * (double)l.b[1];
        y[0] = (u - (double)l.a[1] * y[1] - (double)l.a[2] * y[2]) * (double)l.a[0];
    }
    for (int i = 0; i < factored->node_count; i++)
        x[i] = scratch[factored->places[i]];
}
