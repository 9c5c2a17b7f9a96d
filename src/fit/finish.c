// A model that misses some of the physics fits short windows best with one set of numbers, and
// predicts far ahead best with another. Through impacts open-loop error is too rough for
// derivatives, so the last search uses a response surface.
#include "fit/forecast.h"
#include "math/response_surface.h"
#include "math/statistics.h"

// The ellipsoid is shaped so that the error rises by this share at its edge.
static const double RISE = 0.05;
// The search simulates about this many rows in all, which bounds its time on large data.
static const double ROW_BUDGET = 5e6;
enum { FEWEST_ROUNDS = 6, MOST_ROUNDS = 14 };

typedef struct {
    Shooting *shooting;
    Forecasts forecasts;
    Surface surface;
    const double *directions; // [variable][unknown]
    double reach;             // of the first ellipsoid, along each direction
    double *usual;            // [signal]: its mean error at the start, or NaN if it does not count
    double *coordinates, *errors; // of one round's samples
    int samples;                  // in a round
} Search;

static void to_coordinates(const Search *search, const double *point, double *coordinates) {
    const Unknowns *unknowns = search->shooting->estimate->unknowns;
    for (int i = 0; i < unknowns->count; i++) {
        double at = search->forecasts.origin[i];
        for (int k = 0; k < search->surface.n; k++)
            at += search->reach * point[k] * search->directions[k * unknowns->count + i];
        coordinates[i] = clamp(at, unknowns->items[i].low, unknowns->items[i].high);
    }
}

// Each signal counts in units of its usual error; rates count only where no pose was measured.
static bool find_usual_errors(Search *search) {
    const Signals *signals = &search->shooting->estimate->data->signals;
    if (!forecasts_evaluate(&search->forecasts, search->forecasts.origin, 1, search->errors))
        return false;
    bool has_pose = false;
    for (int s = 0; s < signals->count; s++) {
        search->usual[s] = finite_mean(&search->errors[s], (size_t)search->forecasts.count,
                                       (size_t)signals->count);
        has_pose |= search->usual[s] > 0 && !signal_is_rate(&signals->items[s]);
    }
    for (int s = 0; s < signals->count; s++)
        if (!(search->usual[s] > 0) || (has_pose && signal_is_rate(&signals->items[s])))
            search->usual[s] = NAN;
    return true;
}

// A forecast that fails counts as a bad one.
static double relative_error(const Search *search, const double *errors) {
    double sum = 0, count = 0;
    for (int s = 0; s < search->shooting->estimate->data->signals.count; s++) {
        double relative = errors[s] / search->usual[s];
        sum += isnan(relative) ? 0 : smaller(relative, 10);
        count += !isnan(relative);
    }
    return count ? sum / count : 0;
}

// Held-out forecasts get no say yet: they are given the mean of the others.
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
            relative_error(search, &search->errors[k * estimate->data->signals.count]);
    surface->count += search->samples;
    return true;
}

static bool widen_intervals(Search *search, Uncertainty *uncertainty) {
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
                pull += search->reach * pulls[t * surface->n + k] *
                        search->directions[k * unknowns + i];
            spread += pull * pull;
        }
        uncertainty->half_width[i] =
            larger(uncertainty->half_width[i], student_95(terms - 1) * sqrt(spread));
    }
    return true;
}

void finish_on_forecasts(Shooting *shooting, Uncertainty *uncertainty, Fit *fit) {
    (void)fit;
    const Estimate *estimate = shooting->estimate;
    Arena *arena = shooting->arena;
    int n = uncertainty->direction_count < SURFACE_MOST_VARIABLES ? uncertainty->direction_count
                                                                  : SURFACE_MOST_VARIABLES;
    Search search = {.shooting = shooting,
                     .directions = uncertainty->directions,
                     .reach = sqrt(0.03 * uncertainty->cells),
                     .samples = 2 * (2 * n + 2)};
    if (!n || !forecasts_create(shooting, false, &search.forecasts) || search.forecasts.count < 4)
        return;
    int rounds = (int)clamp(ROW_BUDGET / ((double)estimate->data->row_count * search.samples),
                            FEWEST_ROUNDS, MOST_ROUNDS);
    search.usual = ARENA_TAKE(arena, double, estimate->data->signals.count);
    search.coordinates = ARENA_TAKE(arena, double, search.samples * estimate->unknowns->count);
    search.errors = ARENA_TAKE(arena, double,
                               (size_t)search.samples *(size_t)
                                   search.forecasts.count *(size_t)estimate->data->signals.count);
    if (!search.usual || !search.coordinates || !search.errors ||
        !surface_create(arena, n, search.forecasts.count, rounds * search.samples,
                        shooting->context->seed, &search.surface) ||
        !find_usual_errors(&search))
        return;
    for (int round = 0; round < rounds && search_round(&search); round++) {
        context_progress(shooting->context, "lowering open-loop error", 0.3 + 0.7 * round / rounds);
        if (!surface_update(&search.surface, RISE))
            return;
        to_coordinates(&search, search.surface.center, estimate->unknowns->coordinates);
    }
    if (search.surface.count)
        widen_intervals(&search, uncertainty);
}
