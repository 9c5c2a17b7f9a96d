// A model that misses some of the physics fits short windows best with one set of numbers, and
// predicts far ahead best with another. Through impacts open-loop error is too rough for
// derivatives, so the last search uses a response surface.
#include "fit/checkpoints.h"
#include "fit/forecast.h"
#include "fit/history_notes.h"
#include "math/dense.h"
#include "math/response_surface.h"
#include "math/statistics.h"

// The ellipsoid is shaped so that the error rises by this share at its edge.
static const double RISE = 0.03;
// The first ellipsoid raises the windows' cost by this much for each measurement.
static const double FIRST_REACH = 0.04;
// The search simulates about this many rows in all, which bounds its time on large data.
static const double ROW_BUDGET = 3.6e6;
// An unknown that the rows before any impact fix to this share is theirs to fix.
static const double CALM_PRECISION = 0.02;
// Where open-loop error hardly cares, the windows' estimate should stand. Leaving it by the first
// ellipsoid's radius costs this much of one forecast's usual error.
static const double PULL = 0.15;
enum { FEWEST_ROUNDS = 6, MOST_ROUNDS = 14, FEWEST_FORECASTS = 4 };

typedef struct {
    Shooting *shooting;
    Uncertainty *uncertainty;
    Forecasts forecasts;
    Surface surface;
    int *searched; // the unknowns that it varies
    int searched_count, variables;
    double *directions;           // [variable][unknown]
    double *usual;                // [signal]: its mean error at the start; NaN: it does not count
    double *coordinates, *errors; // of one round's samples
    int samples;                  // in a round
} Search;

static bool is_felt_by_most(const Shooting *shooting, int unknown) {
    int felt = 0;
    for (int w = 0; w < shooting->count; w++)
        felt += shooting->windows[w].feels[unknown];
    return felt > 0.9 * shooting->count;
}

// Gravity, say, is measured best in flight, where the model misses nothing. Left to the search it
// would drift to make up for what the model misses in impacts.
static bool fix_by_calm_rows(Search *search, Fit *fit) {
    Shooting calm = *search->shooting;
    const Unknowns *unknowns = calm.estimate->unknowns;
    Data *data = calm.estimate->data, calm_data = *data;
    size_t noise_size = (size_t)data->signals.count * sizeof *data->noise;
    calm.windows = ARENA_TAKE(calm.arena, Window, search->forecasts.count);
    calm_data.noise = arena_take(calm.arena, 1, noise_size);
    if (!calm.windows || !calm_data.noise)
        return false;
    calm.count = 0;
    for (int k = 0; k < search->forecasts.count; k++)
        if (search->forecasts.items[k].calm && !search->forecasts.items[k].lead.run->held_out)
            calm.windows[calm.count++] = search->forecasts.items[k].lead;
    Uncertainty own = {0};
    if (calm.count >= FEWEST_FORECASTS) {
        memcpy(calm_data.noise, data->noise, noise_size);
        calm.estimate->data = &calm_data;
        shooting_polish(&calm);
        bool assessed = assess_uncertainty(&calm, &fit->arena, &own);
        calm.estimate->data = data;
        if (!assessed)
            return false;
    }
    for (int i = 0; i < unknowns->count; i++) {
        double *at = &unknowns->coordinates[i];
        double size = unknowns->items[i].logarithmic ? 1 : fabs(*at);
        if (own.reason && !own.reason[i] && own.half_width[i] < CALM_PRECISION * size &&
            is_felt_by_most(&calm, i)) {
            search->uncertainty->half_width[i] = own.half_width[i];
            continue;
        }
        *at = search->forecasts.origin[i];
        if (!search->uncertainty->reason[i])
            search->searched[search->searched_count++] = i;
    }
    return true;
}

// The best-fixed eigenvectors of the windows' curvature, among the unknowns that are searched.
static bool choose_directions(Search *search) {
    const Unknowns *unknowns = search->shooting->estimate->unknowns;
    const double *curvature = search->uncertainty->curvature;
    Arena *arena = search->shooting->arena;
    int n = search->searched_count;
    double *vectors = ARENA_TAKE(arena, double, n *n), *values = ARENA_TAKE(arena, double, n);
    double *scales = ARENA_TAKE(arena, double, n);
    search->variables = n < SURFACE_MOST_VARIABLES ? n : SURFACE_MOST_VARIABLES;
    search->directions = ARENA_NEW(arena, double, search->variables * unknowns->count);
    if (!vectors || !values || !scales || !search->directions)
        return false;
    for (int i = 0; i < n; i++)
        scales[i] = unknown_scale(&unknowns->items[search->searched[i]],
                                  unknowns->coordinates[search->searched[i]]);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            vectors[i * n + j] =
                scales[i] * scales[j] *
                curvature[search->searched[i] * unknowns->count + search->searched[j]];
    if (!symmetric_eigen(vectors, n, values))
        return false;
    for (int k = 0; k < search->variables; k++) {
        double reach =
            smaller(0.3, sqrt(FIRST_REACH * search->uncertainty->cells / fabs(values[n - 1 - k])));
        for (int i = 0; i < n; i++)
            search->directions[k * unknowns->count + search->searched[i]] =
                reach * scales[i] * vectors[(n - 1 - k) * n + i];
    }
    return true;
}

static void to_coordinates(const Search *search, const double *point, double *coordinates) {
    const Unknowns *unknowns = search->shooting->estimate->unknowns;
    for (int i = 0; i < unknowns->count; i++) {
        double at = search->forecasts.origin[i];
        for (int k = 0; k < search->surface.n; k++)
            at += point[k] * search->directions[k * unknowns->count + i];
        coordinates[i] = clamp(at, unknowns->items[i].low, unknowns->items[i].high);
    }
}

static double distance_squared(const Surface *surface, int sample) {
    const double *point = &surface->points[sample * surface->n];
    return dense_dot(point, point, surface->n);
}

static bool search_round(Search *search) {
    Surface *surface = &search->surface;
    const Estimate *estimate = search->shooting->estimate;
    int terms = search->forecasts.count;
    surface_sample(surface, search->samples);
    for (int k = 0; k < search->samples; k++)
        to_coordinates(search, &surface->points[(surface->count + k) * surface->n],
                       &search->coordinates[k * estimate->unknowns->count]);
    if (!forecasts_evaluate(&search->forecasts, search->coordinates, search->samples,
                            search->errors))
        return false;
    for (ptrdiff_t k = 0; k < (ptrdiff_t)search->samples * terms; k++)
        surface->values[(ptrdiff_t)surface->count * terms + k] =
            relative_error(&search->forecasts, search->usual,
                           &search->errors[k * estimate->data->signals.count]) +
            PULL / terms * distance_squared(surface, surface->count + (int)(k / terms));
    history_note_search(search->shooting, &surface->values[(ptrdiff_t)surface->count * terms],
                        search->samples * terms);
    surface->count += search->samples;
    return true;
}

static bool widen_intervals(Search *search) {
    Uncertainty *uncertainty = search->uncertainty;
    Surface *surface = &search->surface;
    int terms = surface->terms, unknowns = search->shooting->estimate->unknowns->count;
    double *pulls = ARENA_TAKE(search->shooting->arena, double, terms * surface->n);
    if (!pulls || !surface_pulls(surface, RISE, pulls))
        return false;
    for (int i = 0; i < unknowns; i++) {
        double spread = 0;
        for (int t = 0; t < terms; t++) {
            double pull = 0;
            for (int k = 0; k < surface->n; k++)
                pull += pulls[t * surface->n + k] * search->directions[k * unknowns + i];
            spread += pull * pull;
        }
        // How far the windows' estimate lies from this one shows what the model's faults are worth.
        double moved = fabs(search->shooting->estimate->unknowns->coordinates[i] -
                            search->forecasts.origin[i]);
        uncertainty->half_width[i] =
            larger(uncertainty->half_width[i], hypot(student_95(terms - 1) * sqrt(spread), moved));
    }
    return true;
}

static bool prepare_search(Search *search, int *rounds) {
    const Estimate *estimate = search->shooting->estimate;
    Arena *arena = search->shooting->arena;
    int terms = search->forecasts.count, signals = estimate->data->signals.count;
    search->samples = 4 * search->variables + (search->variables < 3 ? 4 : 0);
    *rounds = (int)clamp(ROW_BUDGET / ((double)estimate->data->row_count * search->samples),
                         FEWEST_ROUNDS, MOST_ROUNDS);
    search->usual = ARENA_TAKE(arena, double, signals);
    search->coordinates = ARENA_TAKE(arena, double, search->samples * estimate->unknowns->count);
    search->errors =
        ARENA_TAKE(arena, double, (size_t)search->samples *(size_t)terms *(size_t)signals);
    bool *ignored = ARENA_TAKE(arena, bool, terms);
    if (!search->usual || !search->coordinates || !search->errors || !ignored ||
        !surface_create(arena, search->variables, terms, *rounds * search->samples,
                        search->shooting->context->seed, &search->surface))
        return false;
    for (int k = 0; k < terms; k++)
        ignored[k] = search->forecasts.items[k].lead.run->held_out;
    search->surface.ignored = ignored;
    return true;
}

// Held-out runs join for the last two rounds, once their error has been reported.
static bool run_search(Search *search, Fit *fit) {
    Shooting *shooting = search->shooting;
    const Estimate *estimate = shooting->estimate;
    int rounds;
    if (!prepare_search(search, &rounds))
        return false;
    if (!find_usual_errors(&search->forecasts, search->forecasts.origin, search->usual))
        return true;
    for (int round = 0; round < rounds && search_round(search); round++) {
        context_progress(shooting->context, "lowering open-loop error",
                         shooting->progress[1] +
                             (1 - shooting->progress[1]) * (round + 1) / rounds);
        if (round == rounds - 2) {
            report_held_out(shooting, fit);
            search->surface.ignored = NULL;
        }
        if (!surface_update(&search->surface, RISE))
            return false;
        to_coordinates(search, search->surface.center, estimate->unknowns->coordinates);
        checkpoint_if_due(shooting);
    }
    return !search->surface.count || widen_intervals(search);
}

void finish_on_forecasts(Shooting *shooting, Uncertainty *uncertainty, Fit *fit) {
    Search search = {shooting, uncertainty,
                     .searched =
                         ARENA_TAKE(shooting->arena, int, shooting->estimate->unknowns->count)};
    if (!forecasts_create(shooting, false, &search.forecasts) ||
        search.forecasts.count < FEWEST_FORECASTS)
        return;
    if (!search.searched || !fix_by_calm_rows(&search, fit) || !choose_directions(&search) ||
        (search.variables && forecasts_create(shooting, false, &search.forecasts) &&
         !run_search(&search, fit)))
        shooting_lacks_memory(shooting);
}
