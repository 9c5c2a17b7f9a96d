#include "model/latent/chart.h"

#include "math/dense.h"
#include "math/pack.h"

#include <cblas.h>

bool chart_scratch_create(Arena *arena, const LatentBody *body, ChartScratch *scratch) {
    size_t modes = (size_t)body->decoder->modes;
    *scratch = (ChartScratch){
        .maps = ARENA_NEW(arena, double, (1 + modes * modes) * 3 * (size_t)body->columns)};
    return scratch->maps;
}

bool chart_create(Arena *arena, const LatentBody *body, ChartScratch *scratch, Chart *chart) {
    size_t n = (size_t)body->freedoms, length = 3 * (size_t)body->columns;
    *chart = (Chart){body, scratch, (int)n, (int)length,
                     .columns = ARENA_LINES(arena, double, (2 + 3 * n + n * n) * length)};
    if (!chart->columns)
        return false;
    chart->flow = chart->columns + length;
    chart->slopes = chart->flow + length;
    chart->weighted = chart->slopes + n * length;
    chart->bends = chart->weighted + n * length;
    chart->curvatures = chart->bends + n * length;
    memset(chart->slopes, 0, 2 * n * length * sizeof(double));
    int shifts = 3 * body->decoder->handle_count;
    for (size_t axis = 0; axis < 3; axis++)
        for (int k = shifts; k < body->columns; k++)
            chart->slopes[axis * (length + length / 3) + (size_t)k] = 1;
    return true;
}

static double *set_of(const Chart *chart, double *sets, int index) {
    return &sets[(ptrdiff_t)index * chart->length];
}

// From the decoder's layout and the mesh's axes.
HOT_LOOP static void turn_maps(const Chart *chart, const Mat3 *turn, const double *restrict maps,
                               double *restrict columns) {
    ptrdiff_t handles = chart->body->decoder->handle_count;
    for (int axis = 0; axis < 3; axis++)
        for (ptrdiff_t b = 0; b < handles; b++)
            for (int c = 0; c < 4; c++) {
                const double *own = &maps[b * MAP_NUMBERS + c];
                columns[(4 * axis + c) * handles + b] = turn->at[axis][0] * own[0] +
                                                        turn->at[axis][1] * own[4] +
                                                        turn->at[axis][2] * own[8];
            }
}

static Mat3 turn_of(const Chart *chart, const Configuration *at) {
    Mat3 frame = quat_matrix(at->turn);
    return mat3_multiply(&frame, &chart->body->placing);
}

// Leaves the decoder's slopes, if they are asked for, after its maps.
static void decode(const Chart *chart, const Configuration *at, bool sloped, double *columns) {
    const LatentBody *body = chart->body;
    ChartScratch *scratch = chart->scratch;
    scratch->out_of_memory |=
        !decoder_evaluate(&scratch->arena, body->decoder, at->z, scratch->maps,
                          sloped ? scratch->maps + chart->length : NULL);
    Mat3 turn = turn_of(chart, at);
    Vec3 offset = quat_apply(at->turn, body->offset);
    turn_maps(chart, &turn, scratch->maps, columns);
    for (int axis = 0; axis < 3; axis++)
        for (int k = 3 * body->decoder->handle_count; k < body->columns; k++)
            columns[axis * body->columns + k] += AXIS(offset, axis);
}

void chart_find_columns(const Chart *chart, const Configuration *at, double *columns) {
    decode(chart, at, false, columns);
}

// out = axis x columns
static void cross_columns(const Chart *chart, int axis, const double *columns, double *out) {
    ptrdiff_t count = chart->body->columns, next = (axis + 1) % 3 * count,
              last = (axis + 2) % 3 * count;
    for (ptrdiff_t k = 0; k < count; k++) {
        out[axis * count + k] = 0;
        out[next + k] = -columns[last + k];
        out[last + k] = columns[next + k];
    }
}

// out = sets Gram, which is symmetric
static void weigh_sets(const Chart *chart, const double *sets, int count, double *out) {
    int columns = chart->body->columns;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 3 * count, columns, columns, 1, sets,
                columns, chart->body->gram, columns, 0, out, columns);
}

// A move's weighted slope is the centre of mass's basis, and a turn's is a cross product.
static void weigh_frame(const Chart *chart) {
    size_t count = (size_t)chart->body->columns;
    double weighted[3 * MOST_COLUMNS];
    weigh_sets(chart, chart->columns, 1, weighted);
    for (int axis = 0; axis < 3; axis++) {
        memcpy(set_of(chart, chart->weighted, axis) + (size_t)axis * count, chart->body->mean,
               count * sizeof(double));
        cross_columns(chart, axis, weighted, set_of(chart, chart->weighted, 3 + axis));
    }
}

static void find_slopes(Chart *chart) {
    const LatentBody *body = chart->body;
    int n = chart->freedoms, first = first_freedom(body);
    decode(chart, &chart->at, true, chart->columns);
    Mat3 turn = turn_of(chart, &chart->at);
    for (int axis = 0; axis < 3; axis++)
        cross_columns(chart, axis, chart->columns, set_of(chart, chart->slopes, 3 + axis));
    for (int m = 0; m < body->decoder->modes; m++)
        turn_maps(chart, &turn, set_of(chart, chart->scratch->maps, 1 + m),
                  set_of(chart, chart->slopes, FRAME_FREEDOMS + m));
    if (!body->weld)
        weigh_frame(chart);
    weigh_sets(chart, set_of(chart, chart->slopes, FRAME_FREEDOMS), n - FRAME_FREEDOMS,
               set_of(chart, chart->weighted, FRAME_FREEDOMS));
    multiply_rows(set_of(chart, chart->weighted, first), n - first, chart->slopes, n, chart->length,
                  &chart->mass[(ptrdiff_t)first * n]);
    for (int i = FRAME_FREEDOMS; i < n; i++)
        chart->mass[i * n + i] += body->trace[i - FRAME_FREEDOMS];
    chart_factor_mass(chart, NULL, chart->factor);
}

static void find_curvatures(Chart *chart) {
    int n = chart->freedoms, modes = n - FRAME_FREEDOMS;
    ChartScratch *scratch = chart->scratch;
    scratch->out_of_memory |=
        !decoder_curvatures(&scratch->arena, chart->body->decoder, chart->at.z, scratch->maps);
    Mat3 turn = turn_of(chart, &chart->at);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double *out = set_of(chart, chart->curvatures, i * n + j);
            if (i < 3 || j < 3)
                memset(out, 0, (size_t)chart->length * sizeof *out);
            else if (i < FRAME_FREEDOMS)
                cross_columns(chart, i - 3, set_of(chart, chart->slopes, j), out);
            else if (j < FRAME_FREEDOMS)
                cross_columns(chart, j - 3, set_of(chart, chart->slopes, i), out);
            else
                turn_maps(
                    chart, &turn,
                    set_of(chart, scratch->maps, (i - FRAME_FREEDOMS) * modes + j - FRAME_FREEDOMS),
                    out);
        }
}

static bool are_equal(const double *a, const double *b, int count) {
    for (int k = 0; k < count; k++)
        if (a[k] != b[k])
            return false;
    return true;
}

void chart_make(Chart *chart, const Configuration *at, bool curved) {
    if (!chart->is_made || !are_equal(&at->turn.w, &chart->at.turn.w, 4) ||
        !are_equal(at->z, chart->at.z, chart->body->decoder->modes)) {
        chart->at = *at;
        chart->is_made = true;
        chart->is_curved = chart->has_flow = chart->has_bends = false;
        find_slopes(chart);
    }
    chart->at.position = at->position;
    if (curved && !chart->is_curved)
        find_curvatures(chart);
    chart->is_curved |= curved;
}

// out = the sum of weights[i] rows[i]
HOT_LOOP static void combine_rows(const double *weights, int count, const double *restrict rows,
                                  ptrdiff_t length, double *restrict out) {
    memset(out, 0, (size_t)length * sizeof *out);
    for (int i = 0; i < count; i++)
        for (ptrdiff_t k = 0; k < length; k++)
            out[k] += weights[i] * rows[i * length + k];
}

void chart_set_rates(Chart *chart, const double *rates, bool bent) {
    int n = chart->freedoms;
    if (!chart->has_flow || !are_equal(rates, chart->rates, n)) {
        memcpy(chart->rates, rates, (size_t)n * sizeof *rates);
        combine_rows(rates, n, chart->slopes, chart->length, chart->flow);
        chart->has_flow = true;
        chart->has_bends = false;
    }
    if (bent && !chart->has_bends)
        combine_rows(rates, n, chart->curvatures, (ptrdiff_t)n * chart->length, chart->bends);
    chart->has_bends |= bent;
}

Configuration configuration_moved(const LatentBody *body, const Configuration *from,
                                  const double *step) {
    Configuration to = *from;
    if (!body->weld) {
        to.position = vec3_add(to.position, vec3(step[0], step[1], step[2]));
        to.turn = quat_normalize(quat_multiply(quat_exp(vec3(step[3], step[4], step[5])), to.turn));
    }
    for (int m = 0; m < body->decoder->modes; m++)
        to.z[m] += step[FRAME_FREEDOMS + m];
    return to;
}

void chart_place(const Chart *chart, const double *bases, int count, Vec3 *positions,
                 Vec3 *velocities) {
    if (velocities)
        multiply_rows(bases, count, chart->flow, 3, chart->body->columns, (double *)velocities);
    if (positions)
        multiply_rows(bases, count, chart->columns, 3, chart->body->columns, (double *)positions);
    for (int i = 0; positions && i < count; i++)
        positions[i] = vec3_add(positions[i], chart->at.position);
}

// Each point blends the handles' maps, and needs no basis.
HOT_LOOP static void blend_maps(const LatentBody *body, const double *columns, int stride,
                                Vec3 origin, Vec3 *out) {
    ptrdiff_t handles = body->decoder->handle_count;
    Quad maps[MOST_HANDLES][3];
    for (ptrdiff_t b = 0; b < handles; b++)
        for (int k = 0; k < MAP_NUMBERS; k++)
            maps[b][k / 4][k % 4] = columns[k * handles + b];
    for (ptrdiff_t p = 0; p < body->mesh->point_count; p += stride) {
        const double *weights = &body->decoder->weights[p * handles];
        Vec3 at = body->mesh->points[p];
        Quad x = {0}, y = {0}, z = {0};
        for (ptrdiff_t b = 0; b < handles; b++) {
            x += weights[b] * maps[b][0];
            y += weights[b] * maps[b][1];
            z += weights[b] * maps[b][2];
        }
        *out++ = vec3_add(origin, vec3(vec3_dot(quad_vector(x), at) + x[3],
                                       vec3_dot(quad_vector(y), at) + y[3],
                                       vec3_dot(quad_vector(z), at) + z[3]));
    }
}

void chart_place_mesh(const Chart *chart, int stride, Vec3 *positions, Vec3 *velocities) {
    blend_maps(chart->body, chart->columns, stride, chart->at.position, positions);
    if (velocities)
        blend_maps(chart->body, chart->flow, stride, vec3(0, 0, 0), velocities);
}

void chart_add_point_square(const Chart *chart, const double *basis, FreedomMatrix sum) {
    int n = chart->freedoms;
    Vec3 slopes[MOST_LATENT_FREEDOMS];
    chart_point_slopes(chart, basis, slopes);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            sum[j * n + i] = sum[i * n + j] += vec3_dot(slopes[i], slopes[j]);
}

void chart_load_slopes(const Chart *chart, const double *loads, FreedomMatrix out) {
    multiply_rows(chart->curvatures, chart->freedoms * chart->freedoms, loads, 1, chart->length,
                  out);
}

void chart_momentum_slopes(Chart *chart, const double *rates, const double *less,
                           FreedomMatrix out) {
    int n = chart->freedoms, columns = chart->body->columns;
    double excess[3 * MOST_COLUMNS] = {0}, loads[3 * MOST_COLUMNS];
    FreedomMatrix bending;
    chart_set_rates(chart, rates, true);
    for (int k = 0; k < chart->length; k++)
        excess[k] = chart->flow[k] - (less ? less[k] : 0);
    multiply_rows(excess, 3, chart->body->gram, columns, columns, loads);
    chart_load_slopes(chart, loads, out);
    multiply_rows(chart->weighted, n, chart->bends, n, chart->length, bending);
    for (int k = 0; k < n * n; k++)
        out[k] = k < first_freedom(chart->body) * n ? 0 : out[k] + bending[k];
}

// A mesh that is all but a line has no inertia about it, and is given a trace.
void chart_factor_mass(const Chart *chart, const bool *stopped, FreedomMatrix factor) {
    int n = chart->freedoms, first = first_freedom(chart->body);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            factor[i * n + j] = j < first || (stopped && (stopped[i] || stopped[j]))
                                    ? i == j
                                    : chart->mass[i * n + j] * (1 + 1e-12 * (i == j));
    if (!cholesky_factor(factor, n))
        factor[0] = NAN;
}

static void square_matrix(int n, const FreedomMatrix matrix, FreedomMatrix square) {
    for (int i = 0; i < n; i++)
        combine_rows(&matrix[(ptrdiff_t)i * n], n, matrix, n, &square[(ptrdiff_t)i * n]);
}

// The eighth root of the trace of its eighth power.
double chart_bound_eigenvalues(const Chart *chart, FreedomMatrix matrix) {
    int n = chart->freedoms, first = first_freedom(chart->body);
    FreedomMatrix square;
    for (int k = 0; k < n * n; k++)
        matrix[k] = k / n < first || k % n < first ? 0 : matrix[k];
    for (int i = first; i < n; i++)
        cholesky_solve(chart->factor, n, &matrix[(ptrdiff_t)i * n]);
    square_matrix(n, matrix, square);
    square_matrix(n, square, matrix);
    double trace = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            trace += matrix[i * n + j] * matrix[j * n + i];
    return pow(fabs(trace), 0.125);
}
