// A decoder knows only the surface. A node follows the quadratic map that best fits the points of
// the mesh around it (moving least squares), so a bent or twisted solid has the right strain
// within.
#include "math/dense.h"
#include "model/latent/latent_body.h"
#include "model/latent/products.h"

#include <cblas.h>

enum { TERMS = 10, FIRST_SQUARE = 4, MOST_SAMPLES = 6000, BLOCK_NODES = 32 };

// Of the mean weight. These settle what points in one plane, or too few of them, leave open.
static const double SLOPE_RIDGE = 1e-10, SQUARE_RIDGE = 1e-5;

typedef struct {
    Vec3 *places;
    double *bases; // [sample][column]
    double *terms; // [term][sample]: about one node, each times the root of the sample's weight
    int count;
} Samples;

// A weight is (1 + d^2)^-4, whose tail is long enough to reach across a thick body.
HOT_LOOP static void find_terms(const Samples *samples, Vec3 node, double spacing) {
    ptrdiff_t count = samples->count;
    const Vec3 *places = samples->places;
    double nearest = INFINITY, *terms = samples->terms;
#pragma omp simd reduction(min : nearest)
    for (ptrdiff_t s = 0; s < count; s++)
        nearest = smaller(nearest, vec3_dot(vec3_sub(places[s], node), vec3_sub(places[s], node)));
    double scale = 1 / larger(spacing, sqrt(nearest));
#pragma omp simd
    for (ptrdiff_t s = 0; s < count; s++) {
        double x = scale * (places[s].x - node.x), y = scale * (places[s].y - node.y),
               z = scale * (places[s].z - node.z), spread = 1 + x * x + y * y + z * z;
        double root = terms[s] = 1 / (spread * spread);
        terms[count + s] = root * x;
        terms[2 * count + s] = root * y;
        terms[3 * count + s] = root * z;
        terms[4 * count + s] = root * x * x;
        terms[5 * count + s] = root * y * y;
        terms[6 * count + s] = root * z * z;
        terms[7 * count + s] = root * x * y;
        terms[8 * count + s] = root * x * z;
        terms[9 * count + s] = root * y * z;
    }
}

// `shares` is [sample], and sums to 1.
HOT_LOOP static void find_shares(const Samples *samples, double *restrict shares) {
    ptrdiff_t count = samples->count;
    const double *terms = samples->terms;
    double moments[TERMS * TERMS], at_node[TERMS] = {1};
    multiply_rows(terms, TERMS, terms, TERMS, samples->count, moments);
    for (int i = 1; i < TERMS; i++)
        moments[i * TERMS + i] += (i < FIRST_SQUARE ? SLOPE_RIDGE : SQUARE_RIDGE) * moments[0];
    cholesky_factor(moments, TERMS);
    cholesky_solve(moments, TERMS, at_node);
    for (ptrdiff_t s = 0; s < count; s++) {
        double sum = 0;
        for (int i = 0; i < TERMS; i++)
            sum += at_node[i] * terms[i * count + s];
        shares[s] = terms[s] * sum;
    }
}

bool latent_follow_surface(Arena *scratch, const LatentBody *latent, const Lattice *lattice) {
    ptrdiff_t points = latent->mesh->point_count, columns = latent->columns;
    int count = (int)smaller((double)points, MOST_SAMPLES);
    Samples samples = {ARENA_TAKE(scratch, Vec3, count),
                       ARENA_TAKE(scratch, double, (count * columns)),
                       ARENA_TAKE(scratch, double, (TERMS * count)), count};
    double *shares = ARENA_TAKE(scratch, double, (BLOCK_NODES * count));
    if (!samples.places || !samples.bases || !samples.terms || !shares)
        return false;
    for (int s = 0; s < count; s++) {
        int point = (int)(s * points / count);
        samples.places[s] = latent_rest_point(latent, point);
        point_basis(latent, point, &samples.bases[s * columns]);
    }
    for (int first = 0; first < lattice->node_count; first += BLOCK_NODES) {
        int rows = (int)smaller(BLOCK_NODES, lattice->node_count - first);
        for (ptrdiff_t i = 0; i < rows; i++) {
            find_terms(&samples, lattice->nodes[first + i], lattice->spacing);
            find_shares(&samples, &shares[i * count]);
        }
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, (int)columns, count, 1, shares,
                    count, samples.bases, (int)columns, 0, &latent->bases[first * columns],
                    (int)columns);
    }
    return true;
}
