#include "fit/rehearsal.h"

#include "fit/errand.h"
#include "fit/forecast.h"
#include "fit/share.h"
#include "math/statistics.h"

static bool cut_run(Arena *arena, const Scene *scene, const Forecast *forecast, Run *run,
                    Horizon *horizon) {
    const Window *lead = &forecast->lead;
    *run = *lead->run;
    run->count = lead->count;
    run->continues |= lead->first > 0;
    run->held_out = false;
    run_skip_rows(run, lead->first);
    run->residual = ARENA_NEW(arena, double, run->is_away ? 0 : run->count * run->width);
    run->numbers =
        arena_copy(arena, run->numbers, scene->number_count, scene->number_count, sizeof(double));
    *horizon = (Horizon){run->time + run->count, forecast->end - lead->first - lead->count};
    return run->residual && run->numbers;
}

bool rehearsal_create(Shooting *shooting, const Variants *variants, bool held_out_only, int most,
                      Rehearsal *rehearsal) {
    Arena *arena = shooting->arena;
    Data *data = &rehearsal->data;
    Forecasts forecasts;
    *rehearsal = (Rehearsal){*shooting->estimate->data, .shooting = *shooting};
    estimate_hold(shooting->estimate, &rehearsal->none, &rehearsal->estimate);
    rehearsal->estimate.crew.deadline = INFINITY;
    rehearsal->estimate.hasty_rows = 0;
    rehearsal->shooting.estimate = &rehearsal->estimate;
    rehearsal->shooting.interrupted = false;
    if (!forecasts_create(&rehearsal->shooting, held_out_only, &forecasts))
        return false;
    int count = data->run_count = (int)smaller(forecasts.count, most);
    Horizon *horizons = ARENA_TAKE(arena, Horizon, count);
    data->runs = ARENA_TAKE(arena, Run, count);
    data->noise = arena_take(arena, (size_t)data->signals.count, sizeof *data->noise);
    rehearsal->sources = ARENA_TAKE(arena, int, count);
    if (!horizons || !data->runs || !data->noise || !rehearsal->sources)
        return shooting_lacks_memory(shooting);
    for (long k = 0; k < count; k++) {
        const Forecast *forecast = &forecasts.items[k * forecasts.count / count];
        rehearsal->sources[k] = (int)(forecast->lead.run - shooting->estimate->data->runs);
        if (!cut_run(arena, data->scene, forecast, &data->runs[k], &horizons[k]))
            return shooting_lacks_memory(shooting);
    }
    data_reset_noise(data);
    rehearsal->estimate.data = data;
    Context quiet = {.seed = shooting->context->seed, .stop = shooting->context->stop};
    bool made =
        !count || (shooting_create(&quiet, arena, &rehearsal->estimate, &rehearsal->shooting) &&
                   outlook_create(&rehearsal->shooting, variants, horizons, &rehearsal->outlook));
    rehearsal->shooting.context = shooting->context;
    data->run_count = made ? count : 0;
    return !crew_is_out_of_memory(&rehearsal->estimate.crew);
}

typedef struct {
    const Rehearsal *rehearsal;
    double *errors;
} Judging;

// A run that fails is infinitely wrong.
static double mean_miss(const Run *run, const Channel *channel, int rows, int signal_count,
                        Cells4 *trace) {
    double sum = 0, count = 0;
    for (ptrdiff_t k = 0; k < rows; k++) {
        const double *cells = trace[k * signal_count + channel->index];
        double miss = signal_distance(channel->signal, cells, later_cells(run, (int)k, channel));
        if (isnan(cells[0]))
            return INFINITY;
        sum += isnan(miss) ? 0 : miss;
        count += !isnan(miss);
    }
    return count ? sum / count : NAN;
}

static void judge_job(Worker *worker, int item, void *shared) {
    const Judging *judging = shared;
    const Outlook *outlook = &judging->rehearsal->outlook;
    const Run *run = &judging->rehearsal->data.runs[item];
    int signal_count = judging->rehearsal->data.signals.count;
    double *errors = &judging->errors[item * signal_count];
    Cells4 *trace = ARENA_TAKE(&worker->scratch, Cells4, trace_size(outlook, item));
    if (!trace) {
        worker->out_of_memory = true;
        return;
    }
    outlook_commit(worker, outlook, item);
    outlook_trace(worker, outlook, item, trace);
    for (int s = 0; s < signal_count; s++)
        errors[s] = NAN;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        if (signal_is_pose(channel->signal) && !channel->signal->node)
            errors[channel->index] =
                mean_miss(run, channel, outlook->horizons[item].count, signal_count, trace);
}

double *rehearsal_errors(Rehearsal *rehearsal) {
    const Data *data = &rehearsal->data;
    Judging judging = {rehearsal, ARENA_TAKE(rehearsal->shooting.arena, double,
                                             data->run_count * data->signals.count)};
    Errand errand = {judge_job,
                     &judging,
                     data->run_count,
                     PLACES(rehearsal->outlook.latest, 1),
                     .keeps_windows = true,
                     .results = {PLACES(judging.errors, data->signals.count)}};
    return judging.errors && shooting_spread(&rehearsal->shooting, &errand) ? judging.errors : NULL;
}

// A geometric mean, so that the few runs that end on another face do not decide it.
double error_ratio(const Rehearsal *rehearsal, const double *errors, const double *base) {
    const double least = 0.05, most = 10; // of the usual error
    int signal_count = rehearsal->data.signals.count, runs = rehearsal->data.run_count;
    double sum = 0, count = 0;
    for (int s = 0; s < signal_count; s++) {
        double usual = finite_mean(&base[s], (size_t)runs, (size_t)signal_count);
        for (int at = s; usual > 0 && at < runs * signal_count; at += signal_count)
            if (!isnan(errors[at] + base[at])) {
                sum += log(clamp(errors[at] / usual, least, most) /
                           clamp(base[at] / usual, least, most));
                count++;
            }
    }
    return count ? exp(sum / count) : 1;
}
