// The noise of each measured freedom, from a quantile of its residuals.
#include "fit/errand.h"
#include "fit/share.h"
#include "model/reading.h"

// Four residuals in five are under this many deviations of a normal distribution.
static const double SHARE = 0.8, DEVIATIONS = 1.2816;
// Falling no faster keeps impacts that the model still gets wrong from counting as outliers.
static const double FASTEST_FALL = 5;

typedef struct {
    Shooting *shooting;
    bool *met_impact; // [window]
} Survey;

static double *residuals_of(const Window *window) {
    return &window->run->residual[(ptrdiff_t)window->first * window->run->width];
}

static void survey_job(Worker *worker, int item, void *shared) {
    const Survey *survey = shared;
    const Estimate *estimate = survey->shooting->estimate;
    Window *window = &survey->shooting->windows[item];
    Trial trial = {estimate->unknowns->coordinates, window->offset,
                   .residual = residuals_of(window)};
    window->cost = window_cost(worker, estimate, window, &trial);
    survey->met_impact[item] = worker->simulation->impacts > 0;
}

static void move_survey(Parcel *parcel, int item, void *shared) {
    const Survey *survey = shared;
    Window *window = &survey->shooting->windows[item];
    PARCEL_MOVE(parcel, window->cost);
    PARCEL_MOVE(parcel, survey->met_impact[item]);
    if (!survey->shooting->estimate->data->holders)
        parcel_move(parcel, residuals_of(window),
                    (size_t)window->count * (size_t)window->run->width * sizeof(double));
}

bool shooting_survey(Shooting *shooting) {
    ArenaMark mark = arena_mark(shooting->arena);
    Survey survey = {shooting, ARENA_NEW(shooting->arena, bool, shooting->count)};
    bool any = false;
    if (!survey.met_impact)
        shooting_lacks_memory(shooting);
    else if (shooting_spread(shooting, &(Errand){survey_job, &survey, shooting->count,
                                                 PLACES(shooting->windows, 1),
                                                 .keeps_windows = true, .move = move_survey}))
        for (int w = 0; w < shooting->count; w++)
            any |= survey.met_impact[w];
    arena_release(shooting->arena, mark);
    return any;
}

// `used` counts the windows that hold any of them.
static size_t collect(const Shooting *shooting, int signal, int freedom, double *sizes,
                      size_t *used) {
    size_t count = 0;
    *used = 0;
    for (const Window *window = shooting->windows; window < shooting->windows + shooting->count;
         window++) {
        const Run *run = window->run;
        size_t before = count;
        if (run->is_away)
            continue;
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int row = window->first;
                 channel->index == signal && row < window->first + window->count; row++) {
                double residual = run->residual[run_cell(run, row, channel) + (size_t)freedom];
                if (!isnan(residual))
                    sizes[count++] = fabs(residual);
            }
        *used += count > before && !window->pinned;
    }
    return count;
}

// Axes of one signal are rarely measured ten times better than each other, but one along which
// nothing happens can look so, and would then outweigh the rest.
static void even_out(double *noise, const bool *measured, int count) {
    double largest = 0;
    for (int c = 0; c < count; c++)
        largest = measured[c] ? larger(largest, noise[c]) : largest;
    for (int c = 0; c < count; c++)
        noise[c] = measured[c] ? larger(noise[c], largest / 30) : noise[c];
}

// Of one freedom of one signal; a soft body's nodes all count for its own.
static size_t count_most_residuals(const Data *data) {
    int points = 1;
    for (int b = 0; b < data->scene->body_count; b++)
        points = (int)larger(points, data->scene->bodies[b].point_count);
    return data->row_count * (size_t)points;
}

double shooting_update_noise(Shooting *shooting) {
    Data *data = shooting->estimate->data;
    shooting_survey(shooting);
    ArenaMark mark = arena_mark(shooting->arena);
    double *sizes = ARENA_TAKE(shooting->arena, double, count_most_residuals(data)), change = 1;
    double cells = 0;
    for (int w = 0; w < shooting->count; w++)
        cells += count_cells(&shooting->windows[w]);
    double absorbed =
        shooting->estimate->unknowns->count / larger(cells, 1); // of a cell, by unknowns
    if (!sizes)
        shooting_lacks_memory(shooting);
    for (int s = 0; sizes && !shooting->interrupted && s < data->signals.count; s++) {
        double old[4];
        bool measured[4];
        int freedoms = signal_freedoms(&data->signals.items[s]);
        for (int c = 0; c < freedoms; c++) {
            size_t windows, own = collect(shooting, s, c, sizes, &windows);
            double totals[2] = {(double)own, (double)windows};
            ranks_sum(data->holders, totals, 2);
            size_t count = (size_t)totals[0];
            // A window's start state absorbs two of them: a place and a rate.
            double spare = (double)count - 2 * totals[1];
            spare = larger(smaller(spare, 1), spare - floor(absorbed * (double)count));
            old[c] = data->noise[s][c];
            measured[c] = spare >= 1;
            if (measured[c])
                data->noise[s][c] =
                    larger(larger(old[c] / FASTEST_FALL, data->least_noise[s][c]),
                           shared_quantile(data->holders, sizes, own, count, SHARE) / DEVIATIONS *
                               sqrt((double)count / spare));
        }
        even_out(data->noise[s], measured, freedoms);
        for (int c = 0; c < freedoms; c++)
            change = larger(change, larger(old[c] / data->noise[s][c], data->noise[s][c] / old[c]));
    }
    arena_release(shooting->arena, mark);
    return change;
}
