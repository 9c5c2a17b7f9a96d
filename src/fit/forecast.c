#include "fit/forecast.h"

#include "fit/errand.h"
#include "fit/history_notes.h"
#include "fit/recent_rows.h"
#include "math/statistics.h"

// A longer run is cut into several forecasts.
enum { LONGEST_FORECAST = 400, SHORTEST_FORECAST = 8, SHORTEST_LEAD = 5, LEAD_MARGIN = 1 };

// The lead is the first fifth, but stops short of an impact where that leaves enough rows.
static void lead_job(Worker *worker, int item, void *shared) {
    const Forecasts *forecasts = shared;
    const Estimate *estimate = forecasts->shooting->estimate;
    Forecast *forecast = &forecasts->items[item];
    Window *lead = &forecast->lead;
    int rows = forecast->end - lead->first, calm = 0;
    int longest = rows / 5 > SHORTEST_LEAD ? rows / 5 : SHORTEST_LEAD;
    guess_start(worker, estimate, lead);
    for (lead->count = SHORTEST_LEAD;; lead->count *= 2) {
        refine_start(worker, estimate, lead, 8, 0, false);
        Window ahead = *lead;
        ahead.count = longest + LEAD_MARGIN;
        window_cost(worker, estimate, &ahead,
                    &(Trial){forecasts->origin, lead->offset, .calm_rows = &calm});
        int wanted = calm - LEAD_MARGIN >= SHORTEST_LEAD - 2 ? calm - LEAD_MARGIN : longest;
        if (2 * lead->count >= wanted) {
            lead->count = wanted;
            forecast->calm = wanted <= calm;
            break;
        }
    }
    refine_start(worker, estimate, lead, 8, 0, false);
    choose_seating(worker, estimate, lead);
    window_copy(estimate, lead, forecast->start);
}

static void move_start(Parcel *parcel, int item, void *shared) {
    const Forecasts *forecasts = shared;
    PARCEL_MOVE(parcel, forecasts->items[item].calm);
    window_move(parcel, forecasts->shooting->estimate, forecasts->items[item].start);
}

static void linearize_job(Worker *worker, int item, void *shared) {
    const Forecasts *forecasts = shared;
    const Window *start = forecasts->items[item].start;
    window_cost(worker, forecasts->shooting->estimate, start,
                &(Trial){forecasts->origin, start->offset, .linearize = true});
}

static int pieces_of(const Run *run, bool held_out_only) {
    if (run->count < SHORTEST_FORECAST || (held_out_only && !run->held_out))
        return 0;
    return (run->count + LONGEST_FORECAST - 1) / LONGEST_FORECAST;
}

bool forecasts_create(Shooting *shooting, bool held_out_only, Forecasts *forecasts) {
    const Estimate *estimate = shooting->estimate;
    const Data *data = estimate->data;
    Arena *arena = shooting->arena;
    int total = 0;
    for (int r = 0; r < data->run_count; r++)
        total += pieces_of(&data->runs[r], held_out_only);
    *forecasts = (Forecasts){shooting, ARENA_NEW(arena, Forecast, total), 0,
                             ARENA_TAKE(arena, double, estimate->unknowns->count)};
    Window *starts = ARENA_TAKE(arena, Window, total);
    if (!forecasts->items || !forecasts->origin || !starts)
        return shooting_lacks_memory(shooting);
    memcpy(forecasts->origin, estimate->unknowns->coordinates,
           (size_t)estimate->unknowns->count * sizeof(double));
    for (Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (long k = 0, pieces = pieces_of(run, held_out_only); k < pieces; k++) {
            Forecast *forecast = &forecasts->items[forecasts->count++];
            int first = (int)(run->count * k / pieces);
            forecast->end = (int)(run->count * (k + 1) / pieces);
            forecast->start = &starts[forecasts->count - 1];
            if (!window_create(arena, estimate, run, first, SHORTEST_LEAD, &forecast->lead) ||
                !window_create(arena, estimate, run, 0, 0, forecast->start))
                return shooting_lacks_memory(shooting);
            forecast->lead.pinned = k == 0 && run_starts_as_written(data, run);
            forecast->lead.time = forecast->lead.pinned ? run_start(run) : forecast->lead.time;
        }
    if (shooting_spread(shooting, &(Errand){lead_job, forecasts, total,
                                            FIELDS(forecasts->items, lead), .move = move_start}))
        keep_recent_rows(shooting, starts, total);
    if (!shooting_spread(shooting,
                         &(Errand){linearize_job, forecasts, total, .windows = PLACES(starts, 1)}))
        return false;
    for (Forecast *forecast = forecasts->items; forecast < forecasts->items + total; forecast++)
        if (!forecast->lead.run->is_away &&
            !find_response(arena, estimate, forecast->start, 0, 1, &forecast->response))
            return shooting_lacks_memory(shooting);
    return true;
}

typedef struct {
    const Forecasts *forecasts;
    const double *coordinates;
    double *errors;
} Evaluation;

// Over the predicted rows, and over a soft body's nodes.
static double mean_error(const Forecast *forecast, int count, const Channel *first,
                         const Channel *end, const double *residual) {
    double sum = 0, rows = 0;
    for (const Channel *channel = first; channel < end; channel++)
        for (int row = forecast->start->count; row < count; row++) {
            const double *cells = &residual[run_cell(forecast->lead.run, row, channel)];
            double square = 0;
            bool measured = false;
            for (int c = 0; c < channel->signal->width; c++) {
                measured |= !isnan(cells[c]);
                square += isnan(cells[c]) ? 0 : cells[c] * cells[c];
            }
            sum += sqrt(square);
            rows += measured;
        }
    return rows ? sum / rows : NAN;
}

bool forecast_window(Worker *worker, const Forecasts *forecasts, const Forecast *forecast,
                     const double *coordinates, Window *whole) {
    const Estimate *estimate = forecasts->shooting->estimate;
    const int *unknowns = forecast->lead.run->unknowns;
    double *change = ARENA_TAKE(&worker->scratch, double, estimate->unknowns->free_count);
    if (!change || !window_clone(worker, estimate, forecast->start, whole))
        return worker_lacks_memory(worker);
    for (int k = 0; k < estimate->unknowns->free_count; k++)
        change[k] = coordinates[unknowns[k]] - forecasts->origin[unknowns[k]];
    apply_response(estimate, forecast->start, &forecast->response, 0, change, whole->offset);
    whole->count = forecast->end - whole->first;
    return true;
}

void forecast_errors(Worker *worker, const Forecasts *forecasts, const Forecast *forecast,
                     const double *coordinates, double share, double *errors) {
    const Estimate *estimate = forecasts->shooting->estimate;
    const Run *run = forecast->lead.run;
    double *residual =
        ARENA_TAKE(&worker->scratch, double, (forecast->end - forecast->start->first) * run->width);
    Window whole;
    for (int s = 0; s < estimate->data->signals.count; s++)
        errors[s] = NAN;
    worker->out_of_memory |= !residual;
    if (!residual || !forecast_window(worker, forecasts, forecast, coordinates, &whole))
        return;
    whole.count -= (int)((1 - share) * (whole.count - forecast->start->count));
    bool ran = isfinite(window_cost(worker, estimate, &whole,
                                    &(Trial){coordinates, whole.offset, .residual = residual}));
    for (const Channel *first = run->channels, *end = first;
         end < run->channels + run->channel_count; first = end) {
        while (end < run->channels + run->channel_count && end->index == first->index)
            end++;
        errors[first->index] =
            ran ? mean_error(forecast, whole.count, first, end, residual) : INFINITY;
    }
}

static void evaluate_job(Worker *worker, int item, void *shared) {
    const Evaluation *evaluation = shared;
    const Forecasts *forecasts = evaluation->forecasts;
    const Estimate *estimate = forecasts->shooting->estimate;
    forecast_errors(
        worker, forecasts, &forecasts->items[item % forecasts->count],
        &evaluation->coordinates[(ptrdiff_t)(item / forecasts->count) * estimate->unknowns->count],
        1, &evaluation->errors[(ptrdiff_t)item * estimate->data->signals.count]);
}

bool forecasts_evaluate(const Forecasts *forecasts, const double *coordinates, int sets,
                        double *errors) {
    Evaluation evaluation = {forecasts, coordinates, errors};
    int signals = forecasts->shooting->estimate->data->signals.count;
    return shooting_spread(forecasts->shooting,
                           &(Errand){evaluate_job, &evaluation, sets * forecasts->count,
                                     FIELDS(forecasts->items, lead), forecasts->count,
                                     .keeps_windows = true, .results = {PLACES(errors, signals)}});
}

bool find_usual_errors(const Forecasts *forecasts, const double *coordinates, double *usual) {
    const Signals *signals = &forecasts->shooting->estimate->data->signals;
    double *errors =
        ARENA_TAKE(forecasts->shooting->arena, double, forecasts->count * signals->count);
    if (!errors)
        return shooting_lacks_memory(forecasts->shooting);
    if (!forecasts_evaluate(forecasts, coordinates, 1, errors))
        return false;
    bool has_pose = false;
    for (int s = 0; s < signals->count; s++) {
        usual[s] = finite_mean(&errors[s], (size_t)forecasts->count, (size_t)signals->count);
        has_pose |= usual[s] > 0 && !signal_is_rate(&signals->items[s]);
    }
    for (int s = 0; s < signals->count; s++)
        if (!(usual[s] > 0) || (has_pose && signal_is_rate(&signals->items[s])))
            usual[s] = NAN;
    return true;
}

double relative_error(const Forecasts *forecasts, const double *usual, const double *errors) {
    double sum = 0, count = 0;
    for (int s = 0; s < forecasts->shooting->estimate->data->signals.count; s++) {
        double relative = errors[s] / usual[s];
        sum += isnan(relative) ? 0 : smaller(relative, 10);
        count += !isnan(relative);
    }
    return count ? sum / count : 0;
}

bool store_held_out(const Data *data, const double *errors, int count, Fit *fit) {
    fit->held_out = ARENA_NEW(&fit->arena, ForecastError, data->signals.count);
    fit->held_out_count = 0;
    for (int s = 0; fit->held_out && s < data->signals.count; s++) {
        const Signal *signal = &data->signals.items[s];
        double mean = finite_mean(&errors[s], (size_t)count, (size_t)data->signals.count);
        if (isnan(mean) || signal_is_rate(signal))
            continue;
        if (!fit->held_out_count ||
            strcmp(fit->held_out[fit->held_out_count - 1].name, signal->owner) != 0) {
            const char *name = arena_format(&fit->arena, "%s", signal->owner);
            if (!name)
                return false;
            fit->held_out[fit->held_out_count++] = (ForecastError){name, NAN, NAN};
        }
        ForecastError *error = &fit->held_out[fit->held_out_count - 1];
        *(signal->kind == SIGNAL_POSITION ? &error->position : &error->rotation) = mean;
    }
    return fit->held_out;
}

bool report_held_out(Shooting *shooting, Fit *fit) {
    const Data *data = shooting->estimate->data;
    ArenaMark mark = arena_mark(shooting->arena);
    Forecasts forecasts;
    if (!forecasts_create(shooting, true, &forecasts) || !forecasts.count)
        return !shooting->interrupted;
    double *errors = ARENA_TAKE(shooting->arena, double, forecasts.count * data->signals.count);
    if (!errors || !history_note_held_out(shooting, fit))
        return shooting_lacks_memory(shooting);
    if (!forecasts_evaluate(&forecasts, forecasts.origin, 1, errors))
        return false;
    fit->held_out_trajectories = 0;
    for (int k = 0; k < forecasts.count; k++)
        fit->held_out_trajectories += forecasts.items[k].lead.first == 0;
    if (!store_held_out(data, errors, forecasts.count, fit))
        return shooting_lacks_memory(shooting);
    arena_release(shooting->arena, mark);
    return true;
}
