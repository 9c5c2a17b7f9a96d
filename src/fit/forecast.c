#include "fit/forecast.h"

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
    if (shooting_run(shooting, total, lead_job, forecasts))
        keep_recent_rows(shooting, starts, total);
    if (!shooting_run(shooting, total, linearize_job, forecasts))
        return false;
    for (Forecast *forecast = forecasts->items; forecast < forecasts->items + total; forecast++)
        if (!find_response(arena, estimate, forecast->start, 0, 1, &forecast->response))
            return shooting_lacks_memory(shooting);
    return true;
}

typedef struct {
    const Forecasts *forecasts;
    const double *coordinates;
    double *errors;
} Evaluation;

// Over the rows, and over a soft body's nodes.
static double mean_error(const Forecast *forecast, const Channel *first, const Channel *end,
                         const double *residual) {
    double sum = 0, rows = 0;
    for (const Channel *channel = first; channel < end; channel++)
        for (int row = forecast->start->count; row < forecast->end - forecast->start->first;
             row++) {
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

static void evaluate_job(Worker *worker, int item, void *shared) {
    const Evaluation *evaluation = shared;
    const Forecasts *forecasts = evaluation->forecasts;
    const Estimate *estimate = forecasts->shooting->estimate;
    const Forecast *forecast = &forecasts->items[item % forecasts->count];
    const Run *run = forecast->lead.run;
    const double *coordinates =
        &evaluation->coordinates[(ptrdiff_t)(item / forecasts->count) * estimate->unknowns->count];
    double *errors = &evaluation->errors[(ptrdiff_t)item * estimate->data->signals.count];
    double *change = ARENA_TAKE(&worker->scratch, double, estimate->unknowns->free_count);
    double *offset = ARENA_TAKE(&worker->scratch, double, estimate->freedom_count);
    double *residual =
        ARENA_TAKE(&worker->scratch, double, (forecast->end - forecast->start->first) * run->width);
    if (!change || !offset || !residual) {
        worker->out_of_memory = true;
        return;
    }
    for (int k = 0; k < estimate->unknowns->free_count; k++)
        change[k] = coordinates[run->unknowns[k]] - forecasts->origin[run->unknowns[k]];
    apply_response(estimate, forecast->start, &forecast->response, 0, change, offset);
    Window whole = *forecast->start;
    whole.count = forecast->end - whole.first;
    bool ran = isfinite(
        window_cost(worker, estimate, &whole, &(Trial){coordinates, offset, .residual = residual}));
    for (int s = 0; s < estimate->data->signals.count; s++)
        errors[s] = NAN;
    for (const Channel *first = run->channels, *end = first;
         end < run->channels + run->channel_count; first = end) {
        while (end < run->channels + run->channel_count && end->index == first->index)
            end++;
        errors[first->index] = ran ? mean_error(forecast, first, end, residual) : INFINITY;
    }
}

bool forecasts_evaluate(const Forecasts *forecasts, const double *coordinates, int sets,
                        double *errors) {
    Evaluation evaluation = {forecasts, coordinates, errors};
    return shooting_run(forecasts->shooting, sets * forecasts->count, evaluate_job, &evaluation);
}

bool report_held_out(Shooting *shooting, Fit *fit) {
    const Data *data = shooting->estimate->data;
    ArenaMark mark = arena_mark(shooting->arena);
    Forecasts forecasts;
    if (!forecasts_create(shooting, true, &forecasts) || !forecasts.count)
        return !shooting->interrupted;
    double *errors = ARENA_TAKE(shooting->arena, double, forecasts.count * data->signals.count);
    fit->held_out = ARENA_NEW(&fit->arena, ForecastError, data->signals.count);
    if (!errors || !fit->held_out || !history_note_held_out(shooting, fit))
        return shooting_lacks_memory(shooting);
    if (!forecasts_evaluate(&forecasts, forecasts.origin, 1, errors))
        return false;
    fit->held_out_count = fit->held_out_trajectories = 0;
    for (int k = 0; k < forecasts.count; k++)
        fit->held_out_trajectories += forecasts.items[k].lead.first == 0;
    for (int s = 0; s < data->signals.count; s++) {
        const Signal *signal = &data->signals.items[s];
        double mean = finite_mean(&errors[s], (size_t)forecasts.count, (size_t)data->signals.count);
        if (isnan(mean) || signal_is_rate(signal))
            continue;
        if (!fit->held_out_count ||
            strcmp(fit->held_out[fit->held_out_count - 1].name, signal->owner) != 0) {
            const char *name = arena_format(&fit->arena, "%s", signal->owner);
            if (!name)
                return shooting_lacks_memory(shooting);
            fit->held_out[fit->held_out_count++] = (ForecastError){name, NAN, NAN};
        }
        ForecastError *error = &fit->held_out[fit->held_out_count - 1];
        *(signal->kind == SIGNAL_POSITION ? &error->position : &error->rotation) = mean;
    }
    arena_release(shooting->arena, mark);
    return true;
}
