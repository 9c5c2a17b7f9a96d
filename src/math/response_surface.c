#include "math/response_surface.h"

#include <string.h>

#include "math/dense.h"
#include "math/vector.h"

enum { MOST = SURFACE_MOST_VARIABLES, MOST_COEFFICIENTS = (MOST + 1) * (MOST + 2) / 2 };

bool surface_create(Arena *arena, int n, int terms, int most_samples, uint64_t seed,
                    Surface *surface) {
    *surface = (Surface){.n = n,
                         .terms = terms,
                         .points = ARENA_TAKE(arena, double, most_samples *n),
                         .values = ARENA_TAKE(arena, double, (size_t)most_samples *(size_t)terms),
                         .random = random_stream(seed, 0),
                         .arena = arena};
    for (int i = 0; i < n; i++)
        surface->axes[i][i] = surface->duals[i][i] = 1;
    return surface->points && surface->values;
}

// Opposite pairs, at radii that vary so that the curvature can be told from the level.
void surface_sample(Surface *surface, int samples) {
    int n = surface->n;
    for (int k = 0; k < samples; k += 2) {
        double y[MOST], *point = &surface->points[(surface->count + k) * n];
        for (int i = 0; i < n; i++)
            y[i] = random_normal(&surface->random);
        double scale =
            (k % 12 ? random_uniform(&surface->random, 0.9, 1.3) : 0.3) / sqrt(dense_dot(y, y, n));
        for (int j = 0; j < n; j++) {
            double offset = 0;
            for (int i = 0; i < n; i++)
                offset += scale * y[i] * surface->axes[i][j];
            point[j] = surface->center[j] + offset;
            point[n + j] = surface->center[j] - offset;
        }
    }
}

static double mean_value(const Surface *surface, int sample) {
    double sum = 0, count = 0;
    for (int t = 0; t < surface->terms; t++)
        if (!surface->ignored || !surface->ignored[t]) {
            sum += surface->values[(ptrdiff_t)sample * surface->terms + t];
            count++;
        }
    return sum / count;
}

// 1, y[i], then y[i] y[j] for j <= i (halved on the diagonal). Returns the sample's weight.
static double monomials(const Surface *surface, int sample, double *basis) {
    int n = surface->n;
    double offset[MOST], *y = &basis[1], *square = &basis[1 + n];
    for (int j = 0; j < n; j++)
        offset[j] = surface->points[sample * n + j] - surface->center[j];
    basis[0] = 1;
    for (int i = 0; i < n; i++) {
        y[i] = dense_dot(surface->duals[i], offset, n);
        for (int j = 0; j <= i; j++)
            *square++ = y[i] * y[j] * (i == j ? 0.5 : 1);
    }
    double distance = dense_dot(y, y, n) / 2.5;
    return 1 / (1 + distance * distance * distance);
}

typedef struct {
    int size;
    double *normal; // factored
    double coefficients[MOST_COEFFICIENTS];
    double vectors[MOST * MOST], curvatures[MOST];
} Quadratic;

// Weighted least squares, drawn gently to the curvature that the ellipsoid was shaped for.
static bool fit_quadratic(const Surface *surface, double rise, Quadratic *quadratic) {
    int n = surface->n, size = (n + 1) * (n + 2) / 2;
    const double ridge = 0.1 / (n * n);
    *quadratic = (Quadratic){.size = size, .normal = ARENA_NEW(surface->arena, double, size *size)};
    if (!quadratic->normal)
        return false;
    for (int sample = 0; sample < surface->count; sample++) {
        double basis[MOST_COEFFICIENTS] = {0}, weight = monomials(surface, sample, basis);
        double value = mean_value(surface, sample);
        for (int i = 0; i < size; i++) {
            quadratic->coefficients[i] += weight * basis[i] * value;
            for (int j = 0; j <= i; j++)
                quadratic->normal[i * size + j] += weight * basis[i] * basis[j];
        }
    }
    for (int k = 0; k < size; k++)
        quadratic->normal[k * size + k] += k > n ? ridge : 1e-9;
    for (int i = 0; i < n; i++)
        quadratic->coefficients[1 + n + i * (i + 3) / 2] += ridge * 2 * rise;
    if (!cholesky_factor(quadratic->normal, size))
        return false;
    cholesky_solve(quadratic->normal, size, quadratic->coefficients);
    for (int i = 0, k = 1 + n; i < n; i++)
        for (int j = 0; j <= i; j++)
            quadratic->vectors[i * n + j] = quadratic->vectors[j * n + i] =
                quadratic->coefficients[k++];
    return symmetric_eigen(quadratic->vectors, n, quadratic->curvatures);
}

// The Newton step for a slope, with no curvature taken below `flattest`, as a change of the point.
static void newton_step(const Surface *surface, const Quadratic *quadratic, const double *slope,
                        double flattest, double *step) {
    int n = surface->n;
    memset(step, 0, (size_t)n * sizeof(double));
    for (int k = 0; k < n; k++) {
        const double *vector = &quadratic->vectors[k * n];
        double along = -dense_dot(vector, slope, n) / larger(quadratic->curvatures[k], flattest);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                step[j] += along * vector[i] * surface->axes[i][j];
    }
}

bool surface_update(Surface *surface, double rise) {
    int n = surface->n;
    Quadratic quadratic;
    if (!fit_quadratic(surface, rise, &quadratic))
        return false;
    const double *slope = &quadratic.coefficients[1];
    double step[MOST];
    newton_step(surface, &quadratic, slope, larger(rise, sqrt(dense_dot(slope, slope, n)) / 1.5),
                step);
    Surface old = *surface;
    for (int k = 0; k < n; k++) {
        double stretch =
            clamp(sqrt(2 * rise / larger(quadratic.curvatures[k], 1e-3 * rise)), 0.6, 1.5);
        surface->center[k] += step[k];
        for (int j = 0; j < n; j++) {
            surface->axes[k][j] = surface->duals[k][j] = 0;
            for (int i = 0; i < n; i++) {
                surface->axes[k][j] += quadratic.vectors[k * n + i] * old.axes[i][j] * stretch;
                surface->duals[k][j] += quadratic.vectors[k * n + i] * old.duals[i][j] / stretch;
            }
        }
    }
    return true;
}

bool surface_pulls(Surface *surface, double rise, double *pulls) {
    Quadratic quadratic;
    if (!fit_quadratic(surface, rise, &quadratic))
        return false;
    for (int t = 0; t < surface->terms; t++) {
        double own[MOST_COEFFICIENTS] = {0}, basis[MOST_COEFFICIENTS] = {0};
        for (int sample = 0; sample < surface->count; sample++) {
            double weight = monomials(surface, sample, basis);
            for (int i = 0; i < quadratic.size; i++)
                own[i] += weight * basis[i] *
                          surface->values[(ptrdiff_t)sample * surface->terms + t] / surface->terms;
        }
        cholesky_solve(quadratic.normal, quadratic.size, own);
        newton_step(surface, &quadratic, &own[1], rise, &pulls[(ptrdiff_t)t * surface->n]);
    }
    return true;
}
