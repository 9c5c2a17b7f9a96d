#include "kinematics/general/subspace.h"

#include <cblas.h>

#include "math/dense.h"

enum { N = TWIST_NUMBERS };

static bool subspace_start(Arena *arena, const Anatomy *anatomy, int count, Subspace *subspace) {
    int width = N * (anatomy->parts.count + anatomy->patches.partition.count);
    *subspace = (Subspace){count, width, ARENA_NEW(arena, double, count *width),
                           ARENA_NEW(arena, double, count *count), ARENA_NEW(arena, double, count)};
    return subspace->twists && subspace->mixes && subspace->squares;
}

// Adds the weighted velocity of `place` by each number of a twist to three rows.
static void add_velocities(Vec3 place, double weight, double *rows, int width) {
    Mat3 by_turn = mat3_cross(vec3_scale(-weight, place));
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++)
            rows[axis * width + k] += by_turn.at[axis][k];
        rows[axis * width + 3 + axis] += weight;
    }
}

// The mean over the surface of V'V, where V takes the handles' twists, and last a rigid one, to a
// velocity. It is [width + 6][width + 6].
static double *surface_metric(Arena *arena, const Anatomy *anatomy, int width, bool bends) {
    const Samples *samples = &anatomy->samples;
    int n = width + N;
    double *rows = ARENA_NEW(arena, double, 3 * samples->count * n), area = 0;
    double *metric = ARENA_NEW(arena, double, n *n), weights[PATCH_COUNT];
    if (!rows || !metric)
        return NULL;
    for (int i = 0; i < samples->count; i++) {
        double scale = sqrt(samples->areas[i]), *own = &rows[3 * i * n];
        Vec3 place = samples->places[i];
        area += samples->areas[i];
        add_velocities(place, scale, &own[width], n);
        for (int part = anatomy->parts.pieces[i]; part >= 0; part = anatomy->parents[part])
            add_velocities(place, scale, &own[N * part], n);
        if (!bends || anatomy->parts.pieces[i] != anatomy->bending_part)
            continue;
        patches_weigh(samples, &anatomy->patches, place, weights);
        for (int k = 0; k < anatomy->patches.partition.count; k++)
            add_velocities(place, scale * weights[k], &own[N * (anatomy->parts.count + k)], n);
    }
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, 3 * samples->count, 1 / area, rows,
                n, rows, n, 0, metric, n);
    return metric;
}

// Fills the mixes and squares, and `rigid[latent][6]`: the twist nearest to each one's motion.
static bool reduce(Arena *arena, const double *metric, Subspace *subspace, double *rigid) {
    int count = subspace->count, width = subspace->width, n = width + N;
    double *pushed = ARENA_NEW(arena, double, count *n), inertia[N * N];
    for (int k = 0; k < N * N; k++)
        inertia[k] = metric[(width + k / N) * n + width + k % N] + 1e-12 * (k / N == k % N);
    if (!pushed || !cholesky_factor(inertia, N))
        return false;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, n, width, 1, subspace->twists,
                width, metric, n, 0, pushed, n);
    for (int i = 0; i < count; i++) {
        cholesky_solve(inertia, N,
                       memcpy(&rigid[N * i], &pushed[i * n + width], sizeof(double[N])));
        for (int j = 0; j < count; j++)
            subspace->mixes[i * count + j] =
                dense_dot(&pushed[j * n], &subspace->twists[i * width], width) -
                dense_dot(&pushed[j * n + width], &rigid[N * i], N);
    }
    return symmetric_eigen(subspace->mixes, count, subspace->squares);
}

bool subspace_of_joints(Arena *arena, const Anatomy *anatomy, double *factors, Subspace *subspace) {
    if (!subspace_start(arena, anatomy, N * (anatomy->parts.count - 1), subspace))
        return false;
    for (int part = 1; part < anatomy->parts.count; part++) {
        const Belief *joint = &anatomy->joints[part];
        double *factor = memcpy(&factors[part * N * N], joint->moments, sizeof joint->moments);
        if (!cholesky_factor(factor, N))
            return false;
        for (int k = 0; k < N; k++) {
            double own[N] = {0};
            for (int i = k; i < N; i++)
                own[i] = anatomy->signs[part] * factor[i * N + k];
            seam_twist_out(&joint->seam, own,
                           &subspace->twists[(N * (part - 1) + k) * subspace->width + N * part]);
        }
    }
    if (subspace->count == 0)
        return true;
    double rigid[N * N * MOST_PARTS];
    const double *metric = surface_metric(arena, anatomy, subspace->width, false);
    return metric && reduce(arena, metric, subspace, rigid);
}

// Adds the inverse of the seam's moments, as a stiffness between its two patches.
static bool add_stiffness(const Belief *bend, double *stiffness, int n) {
    double factor[N * N], own[N][N], solved[N];
    if (!cholesky_factor(memcpy(factor, bend->moments, sizeof factor), N))
        return false;
    for (int i = 0; i < N; i++) {
        double outer[N] = {0};
        outer[i] = 1;
        seam_twist_in(&bend->seam, outer, own[i]);
    }
    int a = N * bend->seam.a, b = N * bend->seam.b;
    for (int i = 0; i < N; i++) {
        cholesky_solve(factor, N, memcpy(solved, own[i], sizeof solved));
        for (int j = 0; j < N; j++) {
            double entry = dense_dot(solved, own[j], N);
            stiffness[(a + i) * n + a + j] += entry;
            stiffness[(b + i) * n + b + j] += entry;
            stiffness[(a + i) * n + b + j] -= entry;
            stiffness[(b + i) * n + a + j] -= entry;
        }
    }
    return true;
}

// The seams close loops, so the patches' twists follow the product of their Gaussians. Its inverse
// covariance is L L', with the last patch held, and the latents are L' times the twists.
bool subspace_of_bending(Arena *arena, const Anatomy *anatomy, Subspace *subspace) {
    int n = N * anatomy->patches.partition.count, count = n - N, first = N * anatomy->parts.count;
    double *stiffness = ARENA_NEW(arena, double, n *n), rigid[N * N * PATCH_COUNT];
    bool done = stiffness && subspace_start(arena, anatomy, count, subspace);
    for (int k = 0; done && k < anatomy->bend_count; k++)
        done = add_stiffness(&anatomy->bends[k], stiffness, n);
    if (!done || count == 0)
        return done;
    int width = subspace->width;
    for (int i = 0; i < count; i++) {
        memmove(&stiffness[i * count], &stiffness[i * n], (size_t)count * sizeof(double));
        subspace->twists[i * width + first + i] = 1;
    }
    if (!cholesky_factor(stiffness, count))
        return false;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, count, count, 1,
                stiffness, count, &subspace->twists[first], width);
    const double *metric = surface_metric(arena, anatomy, width, true);
    if (!metric || !reduce(arena, metric, subspace, rigid))
        return false;
    double square = anatomy->bending_chance * anatomy->bending_size * anatomy->bending_size;
    square /= cblas_dasum(count, subspace->squares, 1);
    for (int i = 0; i < count; i++) {
        subspace->squares[i] *= square;
        double *twists = &subspace->twists[i * width + first];
        for (int k = 0; k < n; k++)
            twists[k] = sqrt(square) * (twists[k] - rigid[N * i + k % N]);
    }
    return isfinite(square);
}
