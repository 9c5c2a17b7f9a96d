#include "math/dense.h"

#include <lapacke.h>
#include <math.h>

enum { LARGE = 64 };

bool cholesky_factor(double *a, int n) {
    if (n > LARGE) // LAPACK's columns are our rows
        return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', n, a, n) == 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double rest = a[i * n + j] - dense_dot(&a[i * n], &a[j * n], j);
            if (j == i && !(rest > 0))
                return false;
            a[i * n + j] = j == i ? sqrt(rest) : rest / a[j * n + j];
        }
    return true;
}

void cholesky_solve(const double *factor, int n, double *x) {
    for (int i = 0; i < n; i++)
        x[i] = (x[i] - dense_dot(&factor[i * n], x, i)) / factor[i * n + i];
    for (int i = n - 1; i >= 0; i--) {
        x[i] /= factor[i * n + i];
        for (int j = 0; j < i; j++)
            x[j] -= factor[i * n + j] * x[i];
    }
}

bool symmetric_eigen(double *a, int n, double *eigenvalues) {
    // LAPACK's columns are our rows.
    return n == 0 || LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', n, a, n, eigenvalues) == 0;
}
