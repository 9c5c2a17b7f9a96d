// A symmetric positive definite matrix of 3 x 3 blocks between nodes, stored as a band.
#pragma once

#include "math/pack.h"

typedef struct {
    int node_count;
    const int *places; // [node]: in the order that makes the band narrow
    int reach;         // in places: no block joins nodes that are further apart
    double *entries;   // [3 node_count][node_matrix_width]: each column from its diagonal down
} NodeMatrix;

static inline int node_matrix_width(const NodeMatrix *matrix) {
    return 3 * matrix->reach + 3;
}

static inline size_t node_matrix_size(const NodeMatrix *matrix) {
    return 3 * (size_t)matrix->node_count * (size_t)node_matrix_width(matrix);
}

// Adds the block in a's rows and b's columns, and its mirror image.
void node_matrix_add(const NodeMatrix *matrix, int a, int b, const Mat3 *block);

// Cholesky's, in place. The factor is rounded to single precision, which halves what a solve must
// read; so it serves only to precondition. It must be positive definite.
void node_matrix_factor(const NodeMatrix *matrix);

// Each solves in place, by node; `scratch` is as large as `x`.
void node_matrix_solve(const NodeMatrix *factored, Vec3 *x, Vec3 *scratch);
void node_matrix_solve_packs(const NodeMatrix *factored, Pack3 *x, Pack3 *scratch);
