#include "fit/forecast_descent.h"

#include "fit/errand.h"
#include "math/dense.h"
#include "math/statistics.h"
#include "model/reading.h"

// Steps are measured by how far they move a typical forecast, in its usual error.
static const double PROBE = 0.5; // the length of a random step
static const double RATE = 0.15; // the share of Newton's step that a round takes
// A direction is taken to curve at least this much, so that noise cannot carry it far; but less and
// less for as long as its slope stands clear of the noise.
static const double CAUTIOUS = 0.5, BOLD = 0.002;
static const double MEMORY = 0.75, CLEAR = 2.2; // of the slope's running mean; in its deviations
// Of one forecast's usual error: the cost of leaving home by a reach.
static const double PULL = 0.1;
static const double LARGEST_DIFFERENCE = 2; // of errors, within a pair
// More forecasts can teach more, in more rounds. A wider state costs more, and gets fewer.
static const double USUAL_FORECASTS = 64, USUAL_STATE = 12;

enum { PAIRS = 160, MOST_LINEARIZED = 96 };

typedef struct {
    double curvature, caution; // by a reach, squared
    double length;             // of its axis, in reaches
    double slope;              // a running mean
} Direction;

typedef struct {
    ForecastDescent *descent;
    const Estimate *estimate;
    int *trained, trained_count; // the forecasts that have a say
    int *moved, n;               // the unknowns that move
    double *axes;                // [n][n]: a unit step along each direction
    Direction *directions;       // [n]
    double *metrics;             // [forecast][free number][free number]
    double *probes, *slopes;     // [pair][n], [pair]
    int first;                   // the round's first forecast, among those trained
} Descent;

static const Forecast *forecast_of(const Descent *descent, int item) {
    int place = (descent->first + item) % descent->trained_count;
    return &descent->descent->forecasts.items[descent->trained[place]];
}

static const Run *run_of(int item, const void *shared) {
    return forecast_of(shared, item)->lead.run;
}

// The mean square by which each change of the free numbers moves one forecast, through its start
// state too.
static void metric_job(Worker *worker, int item, void *shared) {
    const Descent *descent = shared;
    const Estimate *estimate = descent->estimate;
    const Forecasts *forecasts = &descent->descent->forecasts;
    const Forecast *forecast = forecast_of(descent, item);
    int states = estimate->freedom_count, n = estimate->unknowns->free_count, width = states + n;
    double *metric = &descent->metrics[(ptrdiff_t)item * n * n];
    double *through = ARENA_TAKE(&worker->scratch, double, width);
    Window whole;
    worker->out_of_memory |= !through;
    if (!through ||
        !forecast_window(worker, forecasts, forecast, estimate->unknowns->coordinates, &whole))
        return;
    window_cost(worker, estimate, &whole,
                &(Trial){estimate->unknowns->coordinates, whole.offset, .linearize = true});
    const double *coupling = forecast->response.coupling;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < width; k++)
            through[k] = whole.curvature[k * width + states + i] +
                         dense_dot(&whole.curvature[k * width], &coupling[i * states], states);
        for (int j = 0; j < n; j++)
            metric[i * n + j] =
                (through[states + j] + dense_dot(through, &coupling[j * states], states)) /
                count_cells(&whole);
    }
}

static bool find_metrics(Descent *descent, int count) {
    Shooting *shooting = descent->descent->forecasts.shooting;
    Data *data = descent->estimate->data;
    double(*noise)[4] = data->noise;
    double(*usual)[4] = arena_take(shooting->arena, (size_t)data->signals.count, sizeof *noise);
    if (!usual)
        return shooting_lacks_memory(shooting);
    for (int k = 0; k < 4 * data->signals.count; k++) {
        double error = descent->descent->usual[k / 4];
        usual[k / 4][k % 4] =
            error > 0 ? error / sqrt(signal_freedoms(&data->signals.items[k / 4])) : 1e30;
    }
    data->noise = usual;
    int n = descent->estimate->unknowns->free_count;
    bool done = shooting_spread(shooting, &(Errand){metric_job, descent, count, .run_of = run_of,
                                                    .results = {PLACES(descent->metrics, n * n)}});
    data->noise = noise;
    return done;
}

// Adds the mean of the metrics, in reaches. None counts for more than the median one.
static void sum_metrics(const Descent *descent, int count, double *traces, double *sum) {
    const Unknowns *unknowns = descent->estimate->unknowns;
    const double *reaches = descent->descent->reaches;
    int n = unknowns->free_count;
    for (int pass = 0; pass < 2; pass++) {
        double median = pass ? quantile(traces, (size_t)count, 0.5) : 0;
        for (int f = 0; f < count; f++) {
            const int *own = run_of(f, descent)->unknowns;
            const double *metric = &descent->metrics[(ptrdiff_t)f * n * n];
            double trace = 0;
            for (int i = 0; i < n; i++)
                trace += !unknowns->items[own[i]].held * metric[i * n + i] * reaches[own[i]] *
                         reaches[own[i]];
            traces[f] = isfinite(trace) ? trace : INFINITY;
            for (int k = 0; pass && trace > 0 && isfinite(trace) && k < n * n; k++)
                sum[(ptrdiff_t)own[k / n] * unknowns->count + own[k % n]] +=
                    smaller(1, median / trace) * metric[k] * reaches[own[k / n]] *
                    reaches[own[k % n]] / count;
        }
    }
}

// The eigenvectors of the mean metric. A random step is at most a third of a reach along each.
static bool choose_axes(Descent *descent) {
    Shooting *shooting = descent->descent->forecasts.shooting;
    const Unknowns *unknowns = descent->estimate->unknowns;
    int n = descent->n, count = (int)smaller(descent->trained_count, MOST_LINEARIZED);
    size_t free_count = (size_t)unknowns->free_count;
    double *sum = ARENA_NEW(shooting->arena, double, unknowns->count * unknowns->count);
    double *values = ARENA_TAKE(shooting->arena, double, n + count);
    descent->metrics = ARENA_NEW(shooting->arena, double, (size_t)count *free_count *free_count);
    if (!sum || !values || !descent->metrics)
        return shooting_lacks_memory(shooting);
    if (!find_metrics(descent, count))
        return false;
    sum_metrics(descent, count, values, sum);
    for (int k = 0; k < n * n; k++)
        descent->axes[k] =
            sum[(ptrdiff_t)descent->moved[k / n] * unknowns->count + descent->moved[k % n]];
    if (!symmetric_eigen(descent->axes, n, values))
        return shooting_lacks_memory(shooting);

    double least = 10 * PROBE * PROBE / n;
    for (int k = 0; k < n; k++)
        descent->directions[k] =
            (Direction){fabs(values[k]), CAUTIOUS, 1 / sqrt(fabs(values[k]) + least), 0};
    for (int k = 0; k < n * n; k++)
        descent->axes[k] *=
            descent->descent->reaches[descent->moved[k % n]] * descent->directions[k / n].length;
    return true;
}

static void step_from(const Descent *descent, const double *from, const double *step, double share,
                      double *to) {
    for (int i = 0; i < descent->n; i++) {
        int at = descent->moved[i];
        double value = from[at];
        for (int k = 0; k < descent->n; k++)
            value += share * step[k] * descent->axes[k * descent->n + i];
        to[at] = clamp(value, descent->estimate->unknowns->items[at].low,
                       descent->estimate->unknowns->items[at].high);
    }
}

static void pair_job(Worker *worker, int item, void *shared) {
    const Descent *descent = shared;
    const Unknowns *unknowns = descent->estimate->unknowns;
    const Forecasts *forecasts = &descent->descent->forecasts;
    const Forecast *forecast = forecast_of(descent, item);
    double *coordinates = arena_copy(&worker->scratch, unknowns->coordinates, unknowns->count,
                                     unknowns->count, sizeof(double));
    double *errors = ARENA_TAKE(&worker->scratch, double, descent->estimate->data->signals.count),
           difference = 0;
    worker->out_of_memory |= !coordinates || !errors;
    for (int sign = -1; sign <= 1 && !worker->out_of_memory; sign += 2) {
        step_from(descent, unknowns->coordinates, &descent->probes[item * descent->n], sign,
                  coordinates);
        forecast_errors(worker, forecasts, forecast, coordinates, 1, errors);
        difference += sign * relative_error(forecasts, descent->descent->usual, errors);
    }
    descent->slopes[item] = clamp(difference, -LARGEST_DIFFERENCE, LARGEST_DIFFERENCE) / 2;
}

// The slope of PULL log(1 + x^2) along one axis, which lets a clear need outweigh it.
static double pull_along(const Descent *descent, int k) {
    const ForecastDescent *whole = descent->descent;
    double slope = 0;
    for (int i = 0; i < descent->n; i++) {
        int at = descent->moved[i];
        double away =
            (descent->estimate->unknowns->coordinates[at] - whole->homes[at]) / whole->reaches[at];
        slope +=
            2 * away / (1 + away * away) * descent->axes[k * descent->n + i] / whole->reaches[at];
    }
    return PULL * slope / descent->trained_count;
}

static double step_along(Direction *direction, double slope, double noise, double pull) {
    direction->slope = MEMORY * direction->slope + (1 - MEMORY) * slope;
    bool is_clear = fabs(direction->slope) > CLEAR * noise * sqrt((1 - MEMORY) / (1 + MEMORY)) &&
                    direction->slope * slope > 0;
    direction->caution = clamp(direction->caution * (is_clear ? 0.6 : 2), BOLD, CAUTIOUS);
    return -RATE * slope /
           ((direction->curvature + direction->caution + pull) * direction->length *
            direction->length);
}

static bool take_round(Descent *descent, double *step) {
    ForecastDescent *whole = descent->descent;
    double *coordinates = descent->estimate->unknowns->coordinates;
    int n = descent->n;
    double deviation = PROBE / sqrt(n);
    for (int k = 0; k < PAIRS * n; k++)
        descent->probes[k] = deviation * random_normal(&whole->random);
    if (!shooting_spread(whole->forecasts.shooting,
                         &(Errand){pair_job, descent, PAIRS, .run_of = run_of,
                                   .results = {PLACES(descent->slopes, 1)}}))
        return false;
    descent->first = (descent->first + PAIRS) % descent->trained_count;
    double noise = sqrt(dense_dot(descent->slopes, descent->slopes, PAIRS)) / (PAIRS * deviation);
    for (int k = 0; k < n; k++) {
        double slope = pull_along(descent, k);
        for (int pair = 0; pair < PAIRS; pair++)
            slope += descent->slopes[pair] * descent->probes[pair * n + k] /
                     (PAIRS * deviation * deviation);
        step[k] =
            step_along(&descent->directions[k], slope, noise, 2 * PULL / descent->trained_count);
    }
    step_from(descent, coordinates, step, 1, coordinates);
    return true;
}

static bool descent_create(ForecastDescent *whole, Descent *descent) {
    const Forecasts *forecasts = &whole->forecasts;
    Arena *arena = forecasts->shooting->arena;
    const Unknowns *unknowns = forecasts->shooting->estimate->unknowns;
    *descent = (Descent){whole,
                         forecasts->shooting->estimate,
                         .trained = ARENA_TAKE(arena, int, forecasts->count),
                         .moved = ARENA_TAKE(arena, int, unknowns->count),
                         .axes = ARENA_TAKE(arena, double, unknowns->count * unknowns->count),
                         .directions = ARENA_TAKE(arena, Direction, unknowns->count),
                         .probes = ARENA_TAKE(arena, double, PAIRS * unknowns->count),
                         .slopes = ARENA_TAKE(arena, double, PAIRS)};
    if (!descent->trained || !descent->moved || !descent->axes || !descent->directions ||
        !descent->probes || !descent->slopes)
        return false;
    for (int k = 0; k < forecasts->count; k++)
        if (!forecasts->items[k]
                 .lead.run->held_out) { // shuffled, so that any stretch is a fair one
            int place = random_below(&whole->random, ++descent->trained_count);
            descent->trained[descent->trained_count - 1] =
                place < descent->trained_count - 1 ? descent->trained[place] : k;
            descent->trained[place] = k;
        }
    for (int i = 0; i < unknowns->count; i++)
        if (!unknowns->items[i].held)
            descent->moved[descent->n++] = i;
    return true;
}

// Single rounds wander about the best place, so the result is a mean that favours the later ones.
bool descend_forecasts(ForecastDescent *descent, int rounds) {
    Shooting *shooting = descent->forecasts.shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    ArenaMark mark = arena_mark(shooting->arena);
    double *mean = arena_copy(shooting->arena, unknowns->coordinates, unknowns->count,
                              unknowns->count, sizeof(double));
    double *step = ARENA_TAKE(shooting->arena, double, unknowns->count);
    Descent own;
    if (!mean || !step || !descent_create(descent, &own))
        return shooting_lacks_memory(shooting);
    bool goes_on = own.n && own.trained_count &&
                   find_usual_errors(&descent->forecasts, unknowns->coordinates, descent->usual) &&
                   choose_axes(&own);
    double wide = larger(1, shooting->estimate->state_count / USUAL_STATE);
    rounds = (int)(rounds *
                   larger(0.5, clamp(own.trained_count / USUAL_FORECASTS, 0.7, 2) / (wide * wide)));
    for (int round = 1; goes_on && round <= rounds && take_round(&own, step); round++)
        for (int i = 0; i < unknowns->count; i++)
            mean[i] += 3.0 / (round + 2) * (unknowns->coordinates[i] - mean[i]);
    memcpy(unknowns->coordinates, mean, (size_t)unknowns->count * sizeof(double));
    arena_release(shooting->arena, mark);
    return !shooting->interrupted;
}
