#include "math/dense.h"

#include <lapacke.h>
#include <math.h>

HOT_LOOP bool lu_factor(double *a, int *pivots, int n) {
    for (int k = 0; k < n; k++) {
        int best = k;
        double largest = fabs(a[k * n + k]);
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i * n + k]) > largest) {
                largest = fabs(a[i * n + k]);
                best = i;
            }
        if (!(largest > 0))
            return false;
        pivots[k] = best;
        double *restrict top = &a[k * n];
        for (int j = 0; best != k && j < n; j++) {
            double swapped = top[j];
            top[j] = a[best * n + j];
            a[best * n + j] = swapped;
        }
        top[k] = 1 / top[k];
        for (int i = k + 1; i < n; i++) {
            double *restrict row = &a[i * n];
            double factor = row[k] *= top[k];
            if (factor != 0)
                for (int j = k + 1; j < n; j++)
                    row[j] -= factor * top[j];
        }
    }
    return true;
}

void lu_solve(const double *lu, const int *pivots, int n, double *x) {
    for (int i = 0; i < n; i++) {
        double pivot = x[pivots[i]];
        x[pivots[i]] = x[i];
        x[i] = pivot - dense_dot(&lu[i * n], x, i);
    }
    for (int i = n - 1; i >= 0; i--)
        x[i] = (x[i] - dense_dot(&lu[i * n + i + 1], &x[i + 1], n - i - 1)) * lu[i * n + i];
}

bool cholesky_factor(double *a, int n) {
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
