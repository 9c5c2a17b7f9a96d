// The configuration and the rates that best explain some points, by damped least squares. Damping
// is by the mass matrix, so what the points leave open moves the body as little as it can.
#include "base/random.h"
#include "math/dense.h"
#include "model/latent/chart.h"

enum { MOST_ITERATIONS = 40, DRAWS = 200, OTHER_STARTS = 3 };
static const double FIRST_DAMPING = 1e-2, LEAST_DAMPING = 1e-7, MOST_DAMPING = 1e4;

typedef struct {
    FreedomMatrix curvature;
    double descent[MOST_LATENT_FREEDOMS];
} Normals;

static const double *basis_of(const Chart *chart, const Sightings *sightings, int point) {
    return &sightings->bases[(ptrdiff_t)point * chart->body->columns];
}

// From where these columns and this origin put the point, to its target.
static Vec3 find_miss(const Chart *chart, const Sightings *sightings, int point,
                      const double *columns, Vec3 origin) {
    Vec3 lever;
    multiply_rows(basis_of(chart, sightings, point), 1, columns, 3, chart->body->columns, &lever.x);
    return vec3_sub(vec3_sub(sightings->targets[point], origin), lever);
}

static double mean_square(const Chart *chart, const Sightings *sightings, const Configuration *at) {
    double columns[3 * MOST_COLUMNS], sum = 0;
    chart_find_columns(chart, at, columns);
    for (int p = 0; p < sightings->count; p++) {
        Vec3 miss = find_miss(chart, sightings, p, columns, at->position);
        sum += vec3_dot(miss, miss);
    }
    return sum / larger(sightings->count, 1);
}

// With `rates`, the targets are velocities.
static void find_normals(const Chart *chart, const Sightings *sightings, const double *rates,
                         Normals *normals) {
    int n = chart->freedoms;
    *normals = (Normals){0};
    for (int p = 0; p < sightings->count; p++) {
        Vec3 slopes[MOST_LATENT_FREEDOMS],
            miss = rates ? sightings->targets[p]
                         : find_miss(chart, sightings, p, chart->columns, chart->at.position);
        chart_point_slopes(chart, basis_of(chart, sightings, p), slopes);
        for (int i = 0; rates && i < n; i++)
            miss = vec3_add_scaled(miss, -rates[i], slopes[i]);
        for (int i = 0; i < n; i++) {
            normals->descent[i] += vec3_dot(slopes[i], miss) / sightings->count;
            for (int j = 0; j <= i; j++)
                normals->curvature[i * n + j] += vec3_dot(slopes[i], slopes[j]) / sightings->count;
        }
    }
}

static void solve(const Chart *chart, const Normals *normals, const bool *held, double damping,
                  double *step) {
    int n = chart->freedoms;
    FreedomMatrix factor;
    for (int i = 0; i < n; i++) {
        step[i] = held[i] ? 0 : normals->descent[i];
        for (int j = 0; j <= i; j++)
            factor[i * n + j] = held[i] || held[j] ? i == j
                                                   : normals->curvature[i * n + j] +
                                                         damping * chart->mass[i * n + j];
    }
    if (cholesky_factor(factor, n))
        cholesky_solve(factor, n, step);
    else
        memset(step, 0, (size_t)n * sizeof *step);
}

static double descend(Chart *chart, const Sightings *sightings, bool moves_frame,
                      Configuration *at) {
    const LatentBody *body = chart->body;
    double cost = mean_square(chart, sightings, at), damping = FIRST_DAMPING, gain = INFINITY;
    for (int round = 0; round < MOST_ITERATIONS && gain > 1e-8 * cost; round++) {
        Normals normals;
        bool held[MOST_LATENT_FREEDOMS] = {0};
        chart_make(chart, at, false);
        find_normals(chart, sightings, NULL, &normals);
        for (int i = 0, m = -FRAME_FREEDOMS; i < chart->freedoms; i++, m++)
            held[i] = m < 0 ? !moves_frame || body->weld
                            : (normals.descent[i] > 0 ? at->z[m] >= body->high[m]
                                                      : at->z[m] <= body->low[m]);
        gain = 0;
        while (!(gain > 0) && damping < MOST_DAMPING) {
            double step[MOST_LATENT_FREEDOMS];
            solve(chart, &normals, held, larger(damping, LEAST_DAMPING), step);
            Configuration next = configuration_moved(body, at, step);
            for (int m = 0; m < body->decoder->modes; m++)
                next.z[m] = clamp(next.z[m], body->low[m], body->high[m]);
            gain = cost - mean_square(chart, sightings, &next);
            *at = gain > 0 ? next : *at;
            damping *= gain > 0 ? 0.1 : 10;
        }
        cost -= gain > 0 ? gain : 0;
    }
    return cost;
}

// The best of many random shapes, in the same frame.
static Configuration draw_start(const Chart *chart, const Sightings *sightings, Random *random,
                                Configuration at) {
    const LatentBody *body = chart->body;
    Configuration best = at;
    double least = INFINITY;
    for (int draw = 0; draw < DRAWS / OTHER_STARTS; draw++) {
        for (int m = 0; m < body->decoder->modes; m++)
            at.z[m] = random_uniform(random, body->low[m], body->high[m]);
        double cost = mean_square(chart, sightings, &at);
        best = cost < least ? at : best;
        least = smaller(cost, least);
    }
    return best;
}

double chart_find_nearest(Chart *chart, const Sightings *sightings, bool moves_frame, bool widely,
                          Configuration *at) {
    Random random = random_stream(0, 0);
    double least = descend(chart, sightings, moves_frame, at);
    for (int k = 0; widely && k < OTHER_STARTS; k++) {
        Configuration other = draw_start(chart, sightings, &random, *at);
        double cost = descend(chart, sightings, moves_frame, &other);
        if (cost < 0.8 * least) {
            least = cost;
            *at = other;
        }
    }
    return least;
}

void chart_match_rates(const Chart *chart, const Sightings *sightings, double *rates) {
    Normals normals;
    bool held[MOST_LATENT_FREEDOMS] = {0};
    double step[MOST_LATENT_FREEDOMS];
    for (int i = 0; i < first_freedom(chart->body); i++)
        held[i] = true;
    find_normals(chart, sightings, rates, &normals);
    solve(chart, &normals, held, 100 * LEAST_DAMPING, step);
    for (int i = 0; i < chart->freedoms; i++)
        rates[i] += step[i];
}
