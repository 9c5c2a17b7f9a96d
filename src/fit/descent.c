// One iteration eliminates each window's start state (a Schur complement), solves for the unknowns,
// and lets each window choose how far to follow, so that one rough window cannot stall the rest.
#include "fit/shooting.h"
#include "math/dense.h"

typedef struct {
    Shooting *shooting;
    Response *responses; // [window]
    double *offsets;     // [window][freedom], on trial
    double *costs;       // [window], on trial
    bool *followed;      // [window]: its whole step was good
    double *gradient, *curvature, *factor, *coordinates;
} Descent;

static void linearize_job(Worker *worker, int item, void *shared) {
    const Shooting *shooting = shared;
    Window *window = &shooting->windows[item];
    Trial trial = {shooting->estimate->unknowns->coordinates, window->offset, .linearize = true};
    window->cost = window_cost(worker, shooting->estimate, window, &trial);
}

bool shooting_linearize(Shooting *shooting) {
    return shooting_run(shooting, shooting->count, linearize_job, shooting);
}

void add_reduced_model(const Estimate *estimate, const Window *window, const Response *response,
                       double *gradient, double *curvature) {
    int n = estimate->freedom_count, width = estimate_width(estimate);
    const int *unknowns = window->run->unknowns;
    for (int i = 0; i < width - n; i++) {
        const double *row = &window->curvature[(n + i) * width];
        gradient[unknowns[i]] += window->gradient[n + i] + dense_dot(row, response->own, n);
        for (int j = 0; j < width - n; j++)
            curvature[(ptrdiff_t)unknowns[i] * estimate->unknowns->count + unknowns[j]] +=
                row[n + j] + dense_dot(row, &response->coupling[j * n], n);
    }
}

static bool reduce(Descent *descent) {
    const Shooting *shooting = descent->shooting;
    size_t count = (size_t)shooting->estimate->unknowns->count;
    memset(descent->gradient, 0, count * sizeof(double));
    memset(descent->curvature, 0, count * count * sizeof(double));
    for (int w = 0; w < shooting->count; w++) {
        const Window *window = &shooting->windows[w];
        // Damping shortens a window's own step only. In the elimination it would hold the start
        // state, and through it the unknowns.
        Response *response = &descent->responses[w], damped;
        if (!find_response(shooting->arena, shooting->estimate, window,
                           smaller(window->damping, 1e-7), 1, response) ||
            !find_response(shooting->arena, shooting->estimate, window, window->damping, 1,
                           &damped))
            return false;
        add_reduced_model(shooting->estimate, window, response, descent->gradient,
                          descent->curvature);
        response->own = damped.own;
    }
    return true;
}

// An unknown that the gradient presses against its bound stays there.
static void propose(Descent *descent, double damping) {
    const Unknowns *unknowns = descent->shooting->estimate->unknowns;
    int n = unknowns->count;
    double *step = descent->coordinates, excess = 1;
    memcpy(descent->factor, descent->curvature, (size_t)n * (size_t)n * sizeof(double));
    for (int i = 0; i < n; i++) {
        const Unknown *unknown = &unknowns->items[i];
        double at = unknowns->coordinates[i], scale = unknown_scale(unknown, at);
        double *diagonal = &descent->factor[(ptrdiff_t)i * n + i];
        bool held = descent->gradient[i] > 0 ? at <= unknown->low : at >= unknown->high;
        *diagonal = fabs(*diagonal) * (1 + damping + 1e-10) + (held ? 1e60 : 1 / (scale * scale));
        step[i] = -descent->gradient[i];
    }
    if (cholesky_factor(descent->factor, n))
        cholesky_solve(descent->factor, n, step);
    else
        memset(step, 0, (size_t)n * sizeof(double));
    for (int i = 0; i < n; i++) {
        const Unknown *unknown = &unknowns->items[i];
        excess = larger(excess, fabs(step[i]) / unknown_scale(unknown, unknowns->coordinates[i]));
    }
    for (int i = 0; i < n; i++)
        step[i] = clamp(unknowns->coordinates[i] + step[i] / excess, unknowns->items[i].low,
                        unknowns->items[i].high);
}

// Where the linear response misses by far, the start state is fitted afresh to the new unknowns.
static void correct(Worker *worker, const Descent *descent, int item) {
    Estimate estimate = *descent->shooting->estimate;
    Unknowns moved = *estimate.unknowns;
    const Window *window = &descent->shooting->windows[item];
    double *offset = &descent->offsets[(ptrdiff_t)item * estimate.freedom_count];
    Window copy;
    moved.coordinates = descent->coordinates;
    estimate.unknowns = &moved;
    if (!window_clone(worker, &estimate, window, &copy))
        return;
    copy.offset = offset;
    refine_start(worker, &estimate, &copy, 2, window->cost + 1, false);
    descent->costs[item] = copy.cost;
}

static void trial_job(Worker *worker, int item, void *shared) {
    const Descent *descent = shared;
    const Estimate *estimate = descent->shooting->estimate;
    const Window *window = &descent->shooting->windows[item];
    int n = estimate->freedom_count;
    double *change = ARENA_TAKE(&worker->scratch, double, estimate->unknowns->free_count);
    double *offset = ARENA_TAKE(&worker->scratch, double, n);
    if (!change || !offset) {
        worker->out_of_memory = true;
        return;
    }
    for (int k = 0; k < estimate->unknowns->free_count; k++)
        change[k] = descent->coordinates[window->run->unknowns[k]] -
                    estimate->unknowns->coordinates[window->run->unknowns[k]];
    const double shares[] = {1, 0.3, 0};
    Trial trial = {.coordinates = descent->coordinates, .offset = offset};
    descent->costs[item] = INFINITY;
    for (int k = 0; k < (window->pinned ? 1 : 3); k++) {
        apply_response(estimate, window, &descent->responses[item], shares[k], change, offset);
        double cost = window_cost(worker, estimate, window, &trial);
        if (k == 0 || cost < descent->costs[item]) {
            descent->costs[item] = cost;
            descent->followed[item] = k == 0;
            memcpy(&descent->offsets[(ptrdiff_t)item * n], offset, (size_t)n * sizeof(double));
        }
        if (cost < window->cost + 1)
            break;
    }
    if (estimate->unknowns->count && !window->pinned &&
        descent->costs[item] > 1.1 * window->cost + 15)
        correct(worker, descent, item);
}

// A window that fails on trial forbids the step, unless it had failed before. But one among many
// that sits at the edge of a cliff, such as a grazing hit, must not hold back all the others.
static double gain_of_trial(const Descent *descent, double *total) {
    const Shooting *shooting = descent->shooting;
    double gain = 0, cliff = 0;
    *total = 0;
    for (int w = 0; w < shooting->count; w++)
        if (isfinite(shooting->windows[w].cost)) {
            gain += shooting->windows[w].cost - descent->costs[w];
            cliff = larger(cliff, descent->costs[w] - shooting->windows[w].cost);
            *total += shooting->windows[w].cost;
        }
    bool outvoted =
        gain <= 0 && shooting->count >= 12 && isfinite(cliff) && cliff > 100 && gain + cliff > 2;
    return outvoted ? gain + cliff : gain;
}

static void accept(const Descent *descent) {
    const Shooting *shooting = descent->shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    size_t n = (size_t)shooting->estimate->freedom_count;
    memcpy(unknowns->coordinates, descent->coordinates, (size_t)unknowns->count * sizeof(double));
    for (int w = 0; w < shooting->count; w++) {
        Window *window = &shooting->windows[w];
        memcpy(window->offset, &descent->offsets[(size_t)w * n], n * sizeof(double));
        window->cost = descent->costs[w];
        window->damping =
            descent->followed[w] ? 0.03 * window->damping : clamp(10 * window->damping, 1e-6, 1);
    }
}

// Returns the gain as a share of the cost, or 0.
static double iterate(Descent *descent) {
    Shooting *shooting = descent->shooting;
    if (!shooting_linearize(shooting))
        return 0;
    if (!reduce(descent))
        return shooting_lacks_memory(shooting);
    for (int attempt = 0; attempt < 5; attempt++) {
        double total;
        propose(descent, shooting->damping);
        if (!shooting_run(shooting, shooting->count, trial_job, descent))
            return 0;
        double gain = gain_of_trial(descent, &total);
        if (gain > 0) {
            accept(descent);
            shooting->damping *= 0.1;
            return gain < 0.02 ? 0 : gain / total;
        }
        if (gain > -0.02 || !shooting->estimate->unknowns->count)
            break;
        shooting->damping = clamp(10 * shooting->damping, 0.03, 1e3);
    }
    return 0;
}

void shooting_descend(Shooting *shooting, int iterations, double tolerance) {
    Arena *arena = shooting->arena;
    ArenaMark mark = arena_mark(arena);
    size_t n = (size_t)shooting->estimate->unknowns->count, windows = (size_t)shooting->count;
    Descent descent = {
        shooting,
        ARENA_TAKE(arena, Response, windows),
        ARENA_TAKE(arena, double, windows *(size_t)shooting->estimate->freedom_count),
        ARENA_TAKE(arena, double, windows),
        ARENA_TAKE(arena, bool, windows),
        ARENA_TAKE(arena, double, n),
        ARENA_TAKE(arena, double, n *n),
        ARENA_TAKE(arena, double, n *n),
        ARENA_TAKE(arena, double, n)};
    if (!descent.responses || !descent.offsets || !descent.costs || !descent.followed ||
        !descent.gradient || !descent.curvature || !descent.factor || !descent.coordinates)
        shooting_lacks_memory(shooting);
    shooting->damping = smaller(shooting->damping, 1e-2);
    for (int k = 0; k < iterations && !shooting->interrupted; k++) {
        ArenaMark responses = arena_mark(arena);
        double gain = iterate(&descent);
        arena_release(arena, responses);
        if (gain <= tolerance)
            break;
    }
    arena_release(arena, mark);
}
