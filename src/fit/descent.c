// One iteration eliminates each window's start state (a Schur complement), solves for the unknowns,
// and lets each window choose how far to follow, so that one rough window cannot stall the rest.
#include "fit/checkpoints.h"
#include "fit/errand.h"
#include "fit/history_notes.h"
#include "fit/normal_equations.h"
#include "fit/selection.h"
#include "math/dense.h"

typedef struct {
    Shooting *shooting;
    Equations equations;
    double *offsets;       // [window][freedom], on trial
    double *costs;         // [window], on trial
    bool *followed;        // [window]: its whole step was good
    double *factor, *step; // like the equations' curvature and gradient
    Unknowns moved;        // on trial
} Descent;

static double column_scale(const Unknowns *unknowns, int i) {
    return unknowns->selection && i >= unknowns->count
               ? unknowns->selection->spreads[i - unknowns->count]
               : unknown_scale(&unknowns->items[i], unknowns->coordinates[i]);
}

// An unknown that the gradient presses against its bound stays there.
static bool is_held(const Unknowns *unknowns, int i, double gradient) {
    return unknowns->items[i].held ||
           (gradient > 0 ? unknowns->coordinates[i] <= unknowns->items[i].low
                         : unknowns->coordinates[i] >= unknowns->items[i].high);
}

// Weights are all of a size, so training damps every column by its scale, and not by its curvature.
static void solve_for_step(Descent *descent) {
    const Shooting *shooting = descent->shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    const Equations *equations = &descent->equations;
    int n = equations->size;
    double damping = unknowns->selection ? 1e-13 : shooting->damping + 1e-10;
    double stiffness = unknowns->selection ? shooting->stiffness : 0;
    memcpy(descent->factor, equations->curvature, (size_t)n * (size_t)n * sizeof(double));
    for (int i = 0; i < n; i++) {
        double scale = column_scale(unknowns, i),
               *diagonal = &descent->factor[(ptrdiff_t)i * n + i];
        bool held = i < unknowns->count && is_held(unknowns, i, equations->gradient[i]);
        *diagonal = fabs(*diagonal) * (1 + damping) +
                    (held ? 1e60 : (stiffness + (i < unknowns->count)) / (scale * scale));
        descent->step[i] = -equations->gradient[i];
    }
    if (cholesky_factor(descent->factor, n))
        cholesky_solve(descent->factor, n, descent->step);
    else
        memset(descent->step, 0, (size_t)n * sizeof(double));
}

// No column moves by more than its scale.
static void propose(Descent *descent) {
    const Unknowns *unknowns = descent->shooting->estimate->unknowns;
    double *step = descent->step, excess = 1;
    solve_for_step(descent);
    for (int i = 0; i < descent->equations.size; i++)
        excess = larger(excess, fabs(step[i]) / column_scale(unknowns, i));
    for (int i = 0; i < unknowns->count; i++) {
        descent->moved.coordinates[i] = clamp(unknowns->coordinates[i] + step[i] / excess,
                                              unknowns->items[i].low, unknowns->items[i].high);
        step[i] = descent->moved.coordinates[i] - unknowns->coordinates[i];
    }
    for (int k = 0; k < selected_count(unknowns); k++) {
        int index = unknowns->selection->indices[k];
        step[unknowns->count + k] /= excess;
        descent->moved.weights[index] = unknowns->weights[index] + step[unknowns->count + k];
    }
}

// Where the linear response misses by far, the start state is fitted afresh to the new unknowns.
static void correct(Worker *worker, const Descent *descent, const Estimate *moved, int item) {
    const Window *window = &descent->shooting->windows[item];
    Window copy;
    if (!window_clone(worker, moved, window, &copy))
        return;
    copy.offset = &descent->offsets[(ptrdiff_t)item * moved->freedom_count];
    refine_start(worker, moved, &copy, 2, window->cost + 1, false);
    descent->costs[item] = copy.cost;
}

static void trial_job(Worker *worker, int item, void *shared) {
    const Descent *descent = shared;
    const Window *window = &descent->shooting->windows[item];
    const Unknowns *unknowns = &descent->moved;
    Estimate moved = *descent->shooting->estimate;
    moved.unknowns = unknowns;
    int n = moved.freedom_count, free_count = unknowns->free_count;
    double *change = ARENA_TAKE(&worker->scratch, double, free_count + selected_count(unknowns));
    double *offset = ARENA_TAKE(&worker->scratch, double, n);
    if (!change || !offset) {
        worker->out_of_memory = true;
        return;
    }
    for (int k = 0; k < free_count + selected_count(unknowns); k++)
        change[k] = descent->step[k < free_count ? window->run->unknowns[k]
                                                 : unknowns->count + k - free_count];
    const double shares[] = {1, 0.3, 0};
    Trial trial = {.coordinates = unknowns->coordinates, .offset = offset};
    bool follows = has_free_start(&moved, window);
    descent->costs[item] = INFINITY;
    for (int k = 0; k < (follows ? 3 : 1); k++) {
        apply_response(&moved, window, &descent->equations.responses[item], shares[k], change,
                       offset);
        double cost = window_cost(worker, &moved, window, &trial);
        if (k == 0 || cost < descent->costs[item]) {
            descent->costs[item] = cost;
            descent->followed[item] = k == 0;
            memcpy(&descent->offsets[(ptrdiff_t)item * n], offset, (size_t)n * sizeof(double));
        }
        if (cost < window->cost + 1)
            break;
    }
    if (descent->equations.size && follows && descent->costs[item] > 1.1 * window->cost + 15)
        correct(worker, descent, &moved, item);
}

static bool try_step(Descent *descent) {
    Shooting *shooting = descent->shooting;
    int moved = shooting->estimate->data->holders ? 0 : shooting->estimate->freedom_count;
    return shooting_spread(
        shooting, &(Errand){trial_job, descent, shooting->count, PLACES(shooting->windows, 1),
                            .keeps_windows = true,
                            .results = {PLACES(descent->costs, 1), PLACES(descent->followed, 1),
                                        PLACES(descent->offsets, moved)}});
}

// A window that fails on trial forbids the step, unless it had failed before. But one among many
// that sits at the edge of a cliff, such as a grazing hit, must not hold back all the others.
static double gain_of_trial(const Descent *descent, double *total) {
    const Shooting *shooting = descent->shooting;
    double gain = prior_cost(shooting->estimate->unknowns) - prior_cost(&descent->moved), cliff = 0;
    *total = 0;
    for (int w = 0; w < shooting->count; w++)
        if (isfinite(shooting->windows[w].cost) && !shooting->windows[w].run->held_out) {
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
    memcpy(unknowns->coordinates, descent->moved.coordinates,
           (size_t)unknowns->count * sizeof(double));
    for (int k = 0; k < selected_count(unknowns); k++)
        unknowns->weights[unknowns->selection->indices[k]] =
            descent->moved.weights[unknowns->selection->indices[k]];
    for (int w = 0; w < shooting->count; w++) {
        Window *window = &shooting->windows[w];
        if (!window->run->is_away)
            memcpy(window->offset, &descent->offsets[(size_t)w * n], n * sizeof(double));
        window->cost = descent->costs[w];
        window->damping =
            descent->followed[w] ? 0.03 * window->damping : clamp(10 * window->damping, 1e-6, 1);
    }
}

static double promised_gain(const Descent *descent) {
    const Equations *equations = &descent->equations;
    double gain = 0;
    for (ptrdiff_t i = 0, n = equations->size; i < n; i++)
        gain -=
            descent->step[i] * (2 * equations->gradient[i] +
                                2 * dense_dot(&equations->curvature[i * n], descent->step, (int)i) +
                                equations->curvature[i * n + i] * descent->step[i]);
    return gain;
}

// In training, by how well the model foretold the gain (Nielsen's rule).
static void adjust_damping(const Descent *descent, double gain, int attempt) {
    Shooting *shooting = descent->shooting;
    if (!shooting->estimate->unknowns->selection)
        shooting->damping =
            gain > 0 ? 0.1 * shooting->damping : clamp(10 * shooting->damping, 0.03, 1e3);
    else if (gain > 0)
        shooting->stiffness *=
            larger(1.0 / 3, 1 - pow(2 * gain / fabs(promised_gain(descent)) - 1, 3));
    else
        shooting->stiffness = larger(shooting->stiffness, 0.1) * (3 << attempt);
}

static bool begin_iteration(Descent *descent) {
    Shooting *shooting = descent->shooting;
    const Scene *scene = shooting->estimate->data->scene;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    descent->moved = *unknowns;
    descent->moved.coordinates = ARENA_TAKE(shooting->arena, double, unknowns->count);
    if (unknowns->selection) {
        selection_draw(scene, unknowns->weights, unknowns->selection);
        descent->moved.weights = ARENA_TAKE(shooting->arena, double, scene->weight_count);
        if (!descent->moved.weights)
            return shooting_lacks_memory(shooting);
        memcpy(descent->moved.weights, unknowns->weights,
               (size_t)scene->weight_count * sizeof(double));
    }
    if (!equations_create(shooting, &descent->equations))
        return false;
    size_t n = (size_t)descent->equations.size;
    descent->factor = ARENA_TAKE(shooting->arena, double, n *n);
    descent->step = ARENA_TAKE(shooting->arena, double, n);
    return (descent->moved.coordinates && descent->factor && descent->step) ||
           shooting_lacks_memory(shooting);
}

// Returns the gain as a share of the cost, or 0.
static double iterate(Descent *descent) {
    Shooting *shooting = descent->shooting;
    if (!begin_iteration(descent))
        return 0;
    double stiffness = shooting->stiffness;
    for (int attempt = 0; attempt < 5; attempt++) {
        double total;
        propose(descent);
        if (!try_step(descent))
            return 0;
        double gain = gain_of_trial(descent, &total);
        if (!(gain > 0) && (gain > -0.02 || !descent->equations.size))
            break;
        adjust_damping(descent, gain, attempt);
        if (gain > 0) {
            // Some start states may go on creeping, long after the unknowns have come to rest.
            bool at_rest = descent->equations.size && promised_gain(descent) < 0.03;
            accept(descent);
            return gain < 0.02 || (at_rest && gain < 0.01 * total) ? 0 : gain / total;
        }
    }
    shooting->stiffness = 4 * stiffness; // the length of the step was not at fault
    return 0;
}

bool shooting_descend(Shooting *shooting, int iterations, double tolerance) {
    Arena *arena = shooting->arena;
    ArenaMark mark = arena_mark(arena);
    size_t windows = (size_t)shooting->count;
    Descent descent = {
        shooting,
        .offsets = ARENA_TAKE(arena, double, windows *(size_t)shooting->estimate->freedom_count),
        .costs = ARENA_TAKE(arena, double, windows), .followed = ARENA_TAKE(arena, bool, windows)};
    if (!descent.offsets || !descent.costs || !descent.followed)
        shooting_lacks_memory(shooting);
    shooting->damping = smaller(shooting->damping, 1e-2);
    bool settled = false;
    for (int k = 0; k < iterations && !settled && !shooting->interrupted; k++) {
        ArenaMark before = arena_mark(arena);
        settled = iterate(&descent) <= tolerance;
        history_note_loss(shooting);
        checkpoint_if_due(shooting);
        arena_release(arena, before);
    }
    arena_release(arena, mark);
    return settled;
}
