// Dense matrices, stored row after row. The factorisations of start states are a
// dozen rows wide and are written out here, where a LAPACK call would cost more than the work.
#pragma once

#include <stdbool.h>

// Functions so marked get an AVX-512 and an AVX2 version, chosen when the program starts.
#if defined(__x86_64__) && !defined(__clang__) && !__SANITIZE_ADDRESS__ && !__SANITIZE_THREAD__
#define HOT_LOOP __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define HOT_LOOP
#endif

// A = L L' in the lower triangle. False unless A is positive definite.
bool cholesky_factor(double *a, int n);
void cholesky_solve(const double *factor, int n, double *x);

// Overwrites symmetric `a` with its eigenvectors, one in each row, by rising eigenvalue.
bool symmetric_eigen(double *a, int n, double *eigenvalues);

static inline double dense_dot(const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}
