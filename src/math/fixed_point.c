#include "math/fixed_point.h"

#include "math/dense.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { DEPTH = 6 };

typedef struct {
    int size, count;
    double *change, *best;
    // [DEPTH][size]: differences of the change, kept orthonormal, and those of x + change to match
    double *changes, *images;
    double *last_change, *last_image;
} History;

static void remember(History *history, const double *x) {
    int n = history->size;
    history->count %= DEPTH;
    double *change = &history->changes[(ptrdiff_t)history->count * n];
    double *image = &history->images[(ptrdiff_t)history->count * n];
    for (int i = 0; i < n; i++) {
        change[i] = history->change[i] - history->last_change[i];
        image[i] = x[i] + history->change[i] - history->last_image[i];
    }
    double whole = cblas_ddot(n, change, 1, change, 1);
    for (ptrdiff_t k = 0; k < history->count; k++) {
        double along = cblas_ddot(n, change, 1, &history->changes[k * n], 1);
        cblas_daxpy(n, -along, &history->changes[k * n], 1, change, 1);
        cblas_daxpy(n, -along, &history->images[k * n], 1, image, 1);
    }
    double rest = cblas_ddot(n, change, 1, change, 1);
    if (!(rest > 1e-12 * whole))
        return;
    cblas_dscal(n, 1 / sqrt(rest), change, 1);
    cblas_dscal(n, 1 / sqrt(rest), image, 1);
    history->count++;
}

static void move(const History *history, double *x) {
    int n = history->size;
    for (int i = 0; i < n; i++) {
        history->last_change[i] = history->change[i];
        history->last_image[i] = x[i] += history->change[i];
    }
    for (ptrdiff_t k = 0; k < history->count; k++)
        cblas_daxpy(n, -cblas_ddot(n, history->change, 1, &history->changes[k * n], 1),
                    &history->images[k * n], 1, x, 1);
}

static int iterate(const FixedPoint *problem, History *history, double *x) {
    int n = history->size;
    size_t bytes = problem->size * sizeof(double);
    double least = INFINITY;
    memcpy(history->best, x, bytes);
    for (int iteration = 1; iteration <= problem->most_iterations; iteration++) {
        problem->change(problem->self, x, history->change);
        double length = sqrt(cblas_ddot(n, history->change, 1, history->change, 1));
        if (!(length < 30 * least))
            break;
        if (length < least) {
            least = length;
            memcpy(history->best, x, bytes);
        }
        if (iteration > 1)
            remember(history, x);
        move(history, x);
        if (length <= problem->tolerance * sqrt(cblas_ddot(n, x, 1, x, 1)) + problem->floor)
            return iteration;
    }
    memcpy(x, history->best, bytes);
    return 0;
}

int fixed_point_solve(Arena *arena, const FixedPoint *problem, double *x) {
    size_t n = problem->size;
    ArenaMark mark = arena_mark(arena);
    double *memory = ARENA_TAKE(arena, double, (4 + 2 * DEPTH) * n);
    if (!memory)
        return -1;
    History history = {.size = (int)n,
                       .change = memory,
                       .best = memory + n,
                       .last_change = memory + 2 * n,
                       .last_image = memory + 3 * n,
                       .changes = memory + 4 * n,
                       .images = memory + (4 + DEPTH) * n};
    int iterations = iterate(problem, &history, x);
    arena_release(arena, mark);
    return iterations;
}
