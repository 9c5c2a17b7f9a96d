// A decoder knows only the surface. A node follows the quadratic map that best fits the points of
// the mesh around it (moving least squares), so a bent or twisted solid has the right strain
// within.
#include "math/dense.h"
#include "model/latent/latent_body.h"

#include <cblas.h>

enum { TERMS = 10, FIRST_SQUARE = 4, MOST_SAMPLES = 6000, BLOCK_NODES = 32 };

// Of the mean weight. These settle what points in one plane, or too few of them, leave open.
static const double SLOPE_RIDGE = 1e-10, SQUARE_RIDGE = 1e-5;

typedef struct {
    Vec3 *places;
    double *bases; // [sample][column]
    int count;
} Samples;

// Returns the sample's weight, whose tail is long enough to reach across a thick body.
static double find_terms(Vec3 d, double terms[TERMS]) {
    const double own[TERMS] = {1,         d.x,       d.y,       d.z,       d.x * d.x,
                               d.y * d.y, d.z * d.z, d.x * d.y, d.x * d.z, d.y * d.z};
    memcpy(terms, own, sizeof own);
    double square = 1 / ((1 + vec3_dot(d, d)) * (1 + vec3_dot(d, d)));
    return square * square;
}

// `shares` is [sample], and sums to 1.
HOT_LOOP static void find_shares(const Samples *samples, Vec3 node, double spacing,
                                 double *shares) {
    double moments[TERMS * TERMS] = {0}, terms[TERMS], at_node[TERMS] = {1}, nearest = INFINITY;
    for (int s = 0; s < samples->count; s++)
        nearest = smaller(nearest, vec3_length(vec3_sub(samples->places[s], node)));
    double scale = 1 / larger(spacing, nearest);
    for (int s = 0; s < samples->count; s++) {
        double weight = find_terms(vec3_scale(scale, vec3_sub(samples->places[s], node)), terms);
        for (int i = 0; i < TERMS; i++)
            for (int j = 0; j < TERMS; j++)
                moments[i * TERMS + j] += weight * terms[i] * terms[j];
    }
    for (int i = 1; i < TERMS; i++)
        moments[i * TERMS + i] += (i < FIRST_SQUARE ? SLOPE_RIDGE : SQUARE_RIDGE) * moments[0];
    cholesky_factor(moments, TERMS);
    cholesky_solve(moments, TERMS, at_node);
    for (int s = 0; s < samples->count; s++)
        shares[s] = find_terms(vec3_scale(scale, vec3_sub(samples->places[s], node)), terms) *
                    dense_dot(terms, at_node, TERMS);
}

bool latent_follow_surface(Arena *scratch, const LatentBody *latent, const Lattice *lattice) {
    ptrdiff_t points = latent->mesh->point_count, columns = latent->columns;
    int count = (int)smaller((double)points, MOST_SAMPLES);
    Samples samples = {ARENA_TAKE(scratch, Vec3, count),
                       ARENA_TAKE(scratch, double, (count * columns)), count};
    double *shares = ARENA_TAKE(scratch, double, (BLOCK_NODES * count));
    if (!samples.places || !samples.bases || !shares)
        return false;
    for (int s = 0; s < count; s++) {
        int point = (int)(s * points / count);
        samples.places[s] = latent_rest_point(latent, point);
        point_basis(latent, point, &samples.bases[s * columns]);
    }
    for (int first = 0; first < lattice->node_count; first += BLOCK_NODES) {
        int rows = (int)smaller(BLOCK_NODES, lattice->node_count - first);
        for (ptrdiff_t i = 0; i < rows; i++)
            find_shares(&samples, lattice->nodes[first + i], lattice->spacing, &shares[i * count]);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, (int)columns, count, 1, shares,
                    count, samples.bases, (int)columns, 0, &latent->bases[first * columns],
                    (int)columns);
    }
    return true;
}
