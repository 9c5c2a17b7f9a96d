// One knob widens the start state and the impacts together, until the best-held column is held
// nearly enough. What the runs leave out, such as the tracker's own error, goes into a margin for
// each column: the quantile of how far measurements lie outside the band (Romano and others, 2019).
#include "fit/calibrate.h"

#include "fit/errand.h"
#include "fit/rehearsal.h"
#include "math/dense.h"
#include "math/statistics.h"

static const double LEAST_SCATTER = 0.005, MOST_SCATTER = 0.64;
static const double START_PER_SCATTER = 20;
static const double HELD_BY_RUNS = 0.86; // of the best-held column's measurements
// The intervals of effective numbers allow for their distance from the true ones, which hardly
// moves a forecast. So only this share of them is drawn from.
static const double EFFECTIVE_SHARE = 0.4;
// With 19 samples the band runs from the least to the greatest.
enum { SAMPLES = 19, BISECTIONS = 4, SEARCH_FORECASTS = 32, MOST_FORECASTS = 128 };

// The correlations are those of the windows' curvature, and the widths those of the intervals.
static bool load_numbers(Shooting *shooting, const Uncertainty *uncertainty, Arena *kept,
                         Scatter *scatter) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    const Scene *scene = shooting->estimate->data->scene;
    int listed[MOST_SCATTERED], n = 0;
    for (int i = 0; i < unknowns->count && n < MOST_SCATTERED; i++)
        if (!uncertainty->reason[i] && !unknowns->items[i].group &&
            !scene->numbers[unknowns->items[i].number].weight)
            listed[n++] = i;
    double *factor = ARENA_TAKE(shooting->arena, double, n *n),
           *loadings = ARENA_NEW(kept, double, n *n);
    scatter->numbers = ARENA_TAKE(kept, NumberId, n);
    if (!factor || !loadings || !scatter->numbers)
        return false;
    for (int k = 0; k < n * n; k++)
        factor[k] =
            uncertainty->curvature[(ptrdiff_t)listed[k / n] * unknowns->count + listed[k % n]];
    bool correlated = cholesky_factor(factor, n);
    for (int i = 0; i < n; i++) {
        loadings[i * n + i] = 1;
        if (correlated)
            cholesky_solve(factor, n, &loadings[i * n]);
    }
    correlated = correlated && cholesky_factor(loadings, n);
    for (int i = 0; i < n; i++) {
        double *row = &loadings[i * n];
        for (int j = 0; j < n; j++)
            row[j] = correlated ? row[j] * (j <= i) : i == j;
        double scale = (shooting->within_noise ? 1 : EFFECTIVE_SHARE) *
                       uncertainty->half_width[listed[i]] / 1.96 / sqrt(dense_dot(row, row, n));
        for (int j = 0; j < n; j++)
            row[j] *= scale;
        scatter->numbers[i] = unknowns->items[listed[i]].number;
    }
    scatter->number_count = n;
    scatter->loadings = loadings;
    return true;
}

typedef struct {
    Rehearsal rehearsal;
    Scatter *scatter;
    int stride;        // between the forecasts that are run
    double **excesses; // [run][time][cell of its row]: how far outside the band; NaN: not measured
    double *scratch;
} Calibration;

static bool has_band(const Signal *signal) {
    return !signal_is_input(signal) && signal->kind != SIGNAL_ORIENTATION && !signal->node;
}

static double excess_of(const Signal *signal, double *values, double measured) {
    double low = sample_quantile(values, SAMPLES, BAND[0]),
           high = sample_quantile(values, SAMPLES, BAND[1]);
    double away = measured - (low + high) / 2;
    return fabs(signal->kind == SIGNAL_ANGLE ? remainder(away, 2 * M_PI) : away) - (high - low) / 2;
}

static void excess_job(Worker *worker, int item, void *shared) {
    const Calibration *calibration = shared;
    const Outlook *outlook = &calibration->rehearsal.outlook;
    int r = item * calibration->stride, signal_count = calibration->rehearsal.data.signals.count;
    const Run *run = &calibration->rehearsal.data.runs[r];
    size_t size = trace_size(outlook, r);
    Cells4 *traces = ARENA_TAKE(&worker->scratch, Cells4, SAMPLES * size);
    worker->out_of_memory |= !traces;
    outlook_sample(worker, outlook, r, calibration->scatter, SAMPLES, traces);
    for (int k = 0; !worker->out_of_memory && k < outlook->horizons[r].count; k++)
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int c = 0; has_band(channel->signal) && c < channel->signal->width; c++) {
                double values[SAMPLES];
                for (size_t n = 0; n < SAMPLES; n++)
                    values[n] = traces[n * size + (size_t)(k * signal_count + channel->index)][c];
                calibration->excesses[r][run_cell(run, k, channel) + (size_t)c] =
                    excess_of(channel->signal, values, later_cells(run, k, channel)[c]);
            }
}

static const Run *run_of(int item, const void *shared) {
    const Calibration *calibration = shared;
    return &calibration->rehearsal.data.runs[item * calibration->stride];
}

static void move_excesses(Parcel *parcel, int item, void *shared) {
    const Calibration *calibration = shared;
    int r = item * calibration->stride;
    size_t rows = (size_t)calibration->rehearsal.outlook.horizons[r].count;
    parcel_move(parcel, calibration->excesses[r],
                rows * (size_t)run_of(item, shared)->width * sizeof(double));
}

static bool find_excesses(Calibration *calibration, double knob, int most) {
    int runs = calibration->rehearsal.data.run_count;
    calibration->scatter->impacts = knob;
    calibration->scatter->start = 1 + START_PER_SCATTER * knob;
    calibration->stride = (runs + most - 1) / most;
    int count = (runs + calibration->stride - 1) / calibration->stride;
    return shooting_spread(
        &calibration->rehearsal.shooting,
        &(Errand){excess_job, calibration, count, .move = move_excesses, .run_of = run_of});
}

// Gathers one column's into the scratch memory.
static size_t collect(const Calibration *calibration, int signal, int c) {
    const Data *data = &calibration->rehearsal.data;
    size_t count = 0;
    for (int r = 0; r < data->run_count; r += calibration->stride) {
        const Run *run = &data->runs[r];
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int k = 0; channel->index == signal && has_band(channel->signal) &&
                            k < calibration->rehearsal.outlook.horizons[r].count;
                 k++) {
                calibration->scratch[count] =
                    calibration->excesses[r][run_cell(run, k, channel) + (size_t)c];
                count += !isnan(calibration->scratch[count]);
            }
    }
    return count;
}

static bool is_held_by_runs(const Calibration *calibration) {
    const Signals *signals = &calibration->rehearsal.data.signals;
    for (int s = 0; s < signals->count; s++)
        for (int c = 0; signal_is_pose(&signals->items[s]) && c < signals->items[s].width; c++) {
            size_t count = collect(calibration, s, c);
            if (count && quantile(calibration->scratch, count, HELD_BY_RUNS) < 0)
                return true;
        }
    return false;
}

static bool set_margins(const Calibration *calibration, Arena *kept) {
    const Signals *signals = &calibration->rehearsal.data.signals;
    Scatter *scatter = calibration->scatter;
    scatter->margins = ARENA_TAKE(kept, Margin, 4 * signals->count);
    for (int s = 0; scatter->margins && s < signals->count; s++)
        for (int c = 0; c < signals->items[s].width; c++) {
            size_t count = collect(calibration, s, c);
            if (!count)
                continue;
            Margin *margin = &scatter->margins[scatter->margin_count++];
            *margin = (Margin){arena_format(kept, "%s", signals->items[s].columns[c]),
                               larger(0, quantile(calibration->scratch, count, BAND[1] - BAND[0]))};
            if (!margin->column)
                return false;
        }
    return scatter->margins;
}

static bool make_room(Arena *arena, Calibration *calibration) {
    const Data *data = &calibration->rehearsal.data;
    size_t rows = 1;
    calibration->excesses = ARENA_TAKE(arena, double *, data->run_count);
    for (int r = 0; calibration->excesses && r < data->run_count; r++) {
        int count = calibration->rehearsal.outlook.horizons[r].count;
        rows += (size_t)count;
        if (!(calibration->excesses[r] =
                  ARENA_TAKE(arena, double, (size_t)count *(size_t)data->runs[r].width)))
            return false;
    }
    calibration->scratch = ARENA_TAKE(arena, double, rows);
    return calibration->excesses && calibration->scratch;
}

// Where time runs out the scatter stays unknown.
bool calibrate_scatter(Shooting *shooting, const Uncertainty *uncertainty, const Variants *variants,
                       Arena *kept, Scatter *scatter) {
    Calibration calibration = {.scatter = scatter};
    *scatter = (Scatter){.start = 1};
    if (ranks_any(shooting->context->ranks,
                  is_past(shooting->context->stop, shooting->estimate->crew.deadline)))
        return true;
    if (!load_numbers(shooting, uncertainty, kept, scatter) ||
        !rehearsal_create(shooting, variants, false, MOST_FORECASTS, &calibration.rehearsal) ||
        !make_room(shooting->arena, &calibration))
        return false;
    if (!calibration.rehearsal.data.run_count)
        return true;
    calibration.rehearsal.estimate.crew.deadline = shooting->estimate->crew.deadline;
    double low = LEAST_SCATTER, high = MOST_SCATTER;
    for (int k = 0;
         k < BISECTIONS && find_excesses(&calibration, sqrt(low * high), SEARCH_FORECASTS); k++) {
        context_progress(shooting->context, "measuring the scatter of forecasts", 0.9 + 0.02 * k);
        *(is_held_by_runs(&calibration) ? &high : &low) = sqrt(low * high);
    }
    scatter->is_known = find_excesses(&calibration, sqrt(low * high), MOST_FORECASTS);
    return !scatter->is_known || set_margins(&calibration, kept);
}
