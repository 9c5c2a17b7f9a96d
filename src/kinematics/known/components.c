// Subspace iteration, so that time grows only as frames times points.
#include <cblas.h>

#include "kinematics/extent.h"
#include "kinematics/known/known.h"
#include "math/dense.h"

enum { SPARE_DIRECTIONS = 16, PASSES = 3 };

// Gram and Schmidt, twice over. Rows that add nothing are dropped; it returns how many remain.
static int orthonormalize(double *rows, int count, int width) {
    double along[MOST_COMPONENTS + SPARE_DIRECTIONS];
    int kept = 0;
    for (int k = 0; k < count; k++) {
        double *row =
            memmove(&rows[(size_t)kept * width], &rows[(size_t)k * width], width * sizeof *rows);
        double before = cblas_dnrm2(width, row, 1);
        for (int pass = 0; kept > 0 && pass < 2; pass++) {
            cblas_dgemv(CblasRowMajor, CblasNoTrans, kept, width, 1, rows, width, row, 1, 0, along,
                        1);
            cblas_dgemv(CblasRowMajor, CblasTrans, kept, width, -1, rows, width, along, 1, 1, row,
                        1);
        }
        double after = cblas_dnrm2(width, row, 1);
        if (after > 1e-11 * before && after > 0) {
            cblas_dscal(width, 1 / after, row, 1);
            kept++;
        }
    }
    return kept;
}

static void center_displacements(const Poses *poses, double *rows, double *mean) {
    int points = poses->point_count;
    double scale = 1 / extent_of(poses->points, points).radius;
    for (size_t frame = 0; frame < (size_t)poses->frame_count; frame++)
        for (int i = 0; i < points; i++) {
            Vec3 move = vec3_sub(poses->points[frame * points + i], poses->points[i]);
            for (int axis = 0; axis < 3; axis++) {
                rows[3 * (frame * points + i) + axis] = scale * AXIS(move, axis);
                mean[3 * i + axis] += scale * AXIS(move, axis) / poses->frame_count;
            }
        }
    for (size_t frame = 0; frame < (size_t)poses->frame_count; frame++)
        cblas_daxpy(3 * points, -1, mean, 1, &rows[3 * frame * points], 1);
}

// `basis` is [direction][3 points], and `along` [frame][direction].
static void take_leading(const double *basis, const double *along, int directions, double *gram,
                         Components *out) {
    const double negligible = 1e-6; // in half diagonals, at a typical point
    int frames = out->frame_count, width = 3 * out->point_count;
    double values[MOST_COMPONENTS + SPARE_DIRECTIONS];
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, directions, directions, frames,
                1. / frames, along, directions, along, directions, 0, gram, directions);
    if (!symmetric_eigen(gram, directions, values))
        return;
    double top = values[directions - 1];
    double least = larger(1e-9 * top, negligible * negligible * out->point_count);
    while (out->count < directions && out->count < MOST_COMPONENTS &&
           values[directions - 1 - out->count] > least)
        out->count++;
    for (int k = 0; k < out->count; k++) {
        const double *mix = &gram[(directions - 1 - k) * directions];
        out->spreads[k] = sqrt(values[directions - 1 - k] / top);
        cblas_dgemv(CblasRowMajor, CblasTrans, directions, width, sqrt(top), basis, width, mix, 1,
                    0, &out->fields[(size_t)(1 + k) * width], 1);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, frames, directions, 1 / sqrt(top), along,
                    directions, mix, 1, 0, &out->scores[k], out->count);
    }
}

bool components_find(Arena *arena, const Poses *poses, Components *out) {
    int frames = poses->frame_count, width = 3 * poses->point_count;
    int directions = (int)smaller(frames, MOST_COMPONENTS + SPARE_DIRECTIONS);
    *out = (Components){0,
                        frames,
                        poses->point_count,
                        ARENA_NEW(arena, double, (size_t)(1 + directions) * width),
                        ARENA_NEW(arena, double, (size_t)frames *directions),
                        ARENA_NEW(arena, double, directions)};
    Arena scratch = {0};
    double *rows = ARENA_TAKE(&scratch, double, (size_t)frames *width);
    double *basis = ARENA_NEW(&scratch, double, (size_t)directions *width);
    double *along = ARENA_TAKE(&scratch, double, (size_t)frames *directions);
    double *gram = ARENA_NEW(&scratch, double, directions *directions);
    bool ready = out->fields && out->scores && out->spreads && rows && basis && along && gram;
    if (ready) {
        center_displacements(poses, rows, out->fields);
        Random random = {0};
        for (int i = 0; i < frames * directions; i++)
            along[i] = random_normal(&random);
    }
    for (int pass = 0; ready && directions > 0 && pass < PASSES; pass++) {
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, directions, width, frames, 1, along,
                    directions, rows, width, 0, basis, width);
        directions = orthonormalize(basis, directions, width);
        if (directions > 0)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, frames, directions, width, 1, rows,
                        width, basis, width, 0, along, directions);
    }
    if (ready && directions > 0)
        take_leading(basis, along, directions, gram, out);
    arena_free(&scratch);
    return ready;
}
