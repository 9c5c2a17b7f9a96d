#include "fit/normal_equations.h"

#include <cblas.h>

#include "fit/errand.h"
#include "fit/jacobian.h"
#include "math/dense.h"

// A group is summed in products of at least so many rows.
enum { GROUPS = WINDOW_GROUPS, PRODUCT_ROWS = 256 };

static void linearize_job(Worker *worker, int item, void *shared) {
    const Shooting *shooting = shared;
    Window *window = &shooting->windows[item];
    Trial trial = {shooting->estimate->unknowns->coordinates, window->offset, .linearize = true};
    window->cost = window_cost(worker, shooting->estimate, window, &trial);
}

bool shooting_linearize(Shooting *shooting) {
    return shooting_each_window(shooting, linearize_job, shooting);
}

void reduce_model(const Estimate *estimate, const Window *window, const Response *response,
                  double *reduced) {
    int n = estimate->freedom_count, width = estimate_width(estimate), count = width - n;
    for (int i = 0; i < count; i++) {
        const double *row = &window->curvature[(n + i) * width];
        reduced[i] = window->gradient[n + i] + dense_dot(row, response->own, n);
        for (int j = 0; j < count; j++)
            reduced[(1 + i) * count + j] =
                row[n + j] + dense_dot(row, &response->coupling[j * n], n);
    }
}

void add_reduced_model(const Estimate *estimate, const Window *window, const double *reduced,
                       double *gradient, double *curvature) {
    int count = estimate->unknowns->free_count;
    const int *unknowns = window->run->unknowns;
    for (int i = 0; i < count; i++) {
        if (gradient)
            gradient[unknowns[i]] += reduced[i];
        for (int j = 0; j < count; j++)
            curvature[(ptrdiff_t)unknowns[i] * estimate->unknowns->count + unknowns[j]] +=
                reduced[(1 + i) * count + j];
    }
}

// Damping shortens a window's own step only. In the elimination it would hold the start state, and
// through it the unknowns.
static bool find_responses(const Shooting *shooting, Equations *equations) {
    const Estimate *estimate = shooting->estimate;
    ptrdiff_t size = estimate->unknowns->selection ? 0 : reduced_size(estimate);
    double *reduced = ARENA_TAKE(shooting->arena, double, shooting->count *size);
    if (!reduced)
        return false;
    for (int w = 0; w < shooting->count; w++) {
        const Window *window = &shooting->windows[w];
        Response response, damped;
        if (window->run->is_away)
            continue;
        if (!find_response(shooting->arena, estimate, window, smaller(window->damping, 1e-7), 1,
                           &response) ||
            !find_response(shooting->arena, estimate, window, window->damping, 1, &damped))
            return false;
        if (size)
            reduce_model(estimate, window, &response, &reduced[w * size]);
        equations->responses[w].own = damped.own;
        equations->responses[w].coupling = response.coupling;
    }
    shooting_complete_table(shooting, reduced, (int)size);
    for (int w = 0; size && w < shooting->count; w++)
        if (!shooting->windows[w].run->held_out)
            add_reduced_model(estimate, &shooting->windows[w], &reduced[w * size],
                              equations->gradient, equations->curvature);
    return true;
}

typedef struct {
    Shooting *shooting;
    Equations *equations;
    double *sums[GROUPS]; // [size + 1][size + 1]: J' J, with the residuals as J's last column
} Summing;

static void add_product(Jacobian *jacobian, double *sum) {
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, jacobian->columns, jacobian->count, 1,
                jacobian->rows, jacobian->columns, 1, sum, jacobian->columns);
    jacobian->count = 0;
}

static void group_job(Worker *worker, int group, void *shared) {
    const Summing *summing = shared;
    const Shooting *shooting = summing->shooting;
    const Estimate *estimate = shooting->estimate;
    int cells = 0;
    for (int w = group; w < shooting->count; w += GROUPS)
        cells = (int)larger(cells, shooting->windows[w].count * shooting->windows[w].run->width);
    Jacobian jacobian;
    if (!jacobian_create(worker, estimate, PRODUCT_ROWS + cells, &jacobian))
        return;
    memset(summing->sums[group], 0,
           (size_t)jacobian.columns * (size_t)jacobian.columns * sizeof(double));
    for (int w = group; w < shooting->count && !worker->out_of_memory; w += GROUPS) {
        Window *window = &shooting->windows[w];
        int before = jacobian.count;
        jacobian_add_window(&jacobian, window, summing->equations->responses[w].by_weights);
        if (window->run->held_out)
            jacobian.count = before;
        if (jacobian.count >= PRODUCT_ROWS)
            add_product(&jacobian, summing->sums[group]);
    }
    add_product(&jacobian, summing->sums[group]);
}

static void move_group(Parcel *parcel, int group, void *shared) {
    const Summing *summing = shared;
    const Shooting *shooting = summing->shooting;
    size_t columns = (size_t)summing->equations->size + 1;
    for (size_t i = 0; i < columns; i++)
        parcel_move(parcel, &summing->sums[group][i * columns], (i + 1) * sizeof(double));
    for (int w = group; w < shooting->count; w += GROUPS)
        window_move(parcel, shooting->estimate, &shooting->windows[w]);
}

static void add_sum(Equations *equations, const double *sum) {
    ptrdiff_t n = equations->size;
    for (ptrdiff_t i = 0; i < n; i++) {
        equations->gradient[i] += sum[n * (n + 1) + i];
        for (ptrdiff_t j = 0; j <= i; j++)
            equations->curvature[i * n + j] += sum[i * (n + 1) + j];
    }
}

static bool sum_with_weights(Shooting *shooting, Equations *equations) {
    const Estimate *estimate = shooting->estimate;
    const Unknowns *unknowns = estimate->unknowns;
    const WeightSelection *selection = unknowns->selection;
    Summing summing = {shooting, equations, {0}};
    ptrdiff_t n = equations->size;
    for (int w = 0; w < shooting->count; w++) {
        equations->responses[w].by_weights =
            ARENA_TAKE(shooting->arena, float, selection->count * estimate->freedom_count);
        if (!equations->responses[w].by_weights)
            return shooting_lacks_memory(shooting);
    }
    ArenaMark mark = arena_mark(shooting->arena);
    for (int group = 0; group < GROUPS; group++) {
        summing.sums[group] = ARENA_TAKE(shooting->arena, double, (n + 1) * (n + 1));
        if (!summing.sums[group])
            return shooting_lacks_memory(shooting);
    }
    if (!shooting_spread(shooting, &(Errand){group_job, &summing, GROUPS, .move = move_group}))
        return false;
    for (int group = 0; group < GROUPS; group++)
        add_sum(equations, summing.sums[group]);
    arena_release(shooting->arena, mark);
    for (ptrdiff_t k = 0, i = unknowns->count; i < n; k++, i++) {
        double stiffness = 1 / (selection->spreads[k] * selection->spreads[k]);
        equations->gradient[i] += stiffness * unknowns->weights[selection->indices[k]];
        equations->curvature[i * n + i] += stiffness;
    }
    return true;
}

bool equations_create(Shooting *shooting, Equations *equations) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    size_t n = (size_t)unknowns->count + (size_t)selected_count(unknowns);
    *equations = (Equations){(int)n, ARENA_NEW(shooting->arena, double, n),
                             ARENA_NEW(shooting->arena, double, n *n),
                             ARENA_NEW(shooting->arena, Response, shooting->count)};
    if (!equations->gradient || !equations->curvature || !equations->responses)
        return shooting_lacks_memory(shooting);
    if (unknowns->selection ? !sum_with_weights(shooting, equations)
                            : !shooting_linearize(shooting))
        return false;
    return find_responses(shooting, equations) || shooting_lacks_memory(shooting);
}
