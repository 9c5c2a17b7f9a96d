#include "fit/history_notes.h"

#include "math/dense.h"
#include "math/statistics.h"
#include "model/reading.h"

enum { MOST_HISTOGRAMS = 12, MOST_INVERTED = 500 };

bool history_start(Fit *fit, const Recording *const *recordings, int count, Estimate *estimate) {
    History *history = estimate->history = fit->history = ARENA_NEW(&fit->arena, History, 1);
    if (history) {
        history->recordings = recordings;
        history->recording_count = count;
        history->iterations_apart = 1;
    }
    return history;
}

// A window's cost is in units of the noise, which changes; the likelihood allows for that.
static Milestone measure_loss(const Shooting *shooting) {
    double sum = 0, cells = 0, span = 0, count = 0;
    for (const Window *window = shooting->windows; window < shooting->windows + shooting->count;
         window++) {
        const Run *run = window->run;
        if (!isfinite(window->cost) || run->held_out || !window->count || run->is_away)
            continue;
        sum += window->cost / 2;
        span += run->time[window->first + window->count - 1] - run->time[window->first];
        count++;
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int c = 0; c < signal_freedoms(channel->signal); c++) {
                double rows = 0;
                for (int row = window->first; row < window->first + window->count; row++)
                    rows += !isnan(run->measured[run_cell(run, row, channel) + (size_t)c]);
                sum += rows * log(shooting->estimate->data->noise[channel->index][c]);
                cells += rows;
            }
    }
    double all[] = {sum, cells, span, count};
    ranks_sum(shooting->estimate->data->holders, all, 4);
    return (Milestone){0, all[1] > 0 ? all[0] / all[1] : NAN, all[3] > 0 ? all[2] / all[3] : NAN};
}

// A full list drops every other milestone, and from then on takes them half as often.
void history_note_loss(const Shooting *shooting) {
    History *history = shooting->estimate->history;
    if (!history || shooting->interrupted || history->iterations++ % history->iterations_apart)
        return;
    if (history->milestone_count == MOST_MILESTONES) {
        history->milestone_count /= 2;
        history->iterations_apart *= 2;
        for (int k = 0; k < history->milestone_count; k++)
            history->milestones[k] = history->milestones[2 * k];
    }
    Milestone *next = &history->milestones[history->milestone_count++];
    *next = measure_loss(shooting);
    next->iteration = history->iterations;
}

void history_note_search(const Shooting *shooting, const double *errors, int count) {
    History *history = shooting->estimate->history;
    if (history && history->search_rounds < MOST_SEARCH_ROUNDS)
        history->search_errors[history->search_rounds++] = finite_mean(errors, (size_t)count, 1);
}

static bool note_runs(const Data *data, Fit *fit) {
    History *history = fit->history;
    history->stretches = ARENA_TAKE(&fit->arena, Stretch, data->run_count);
    history->stretch_count = 0;
    int recording = 0;
    for (const Run *run = data->runs; history->stretches && run < data->runs + data->run_count;
         run++) {
        while (history->recordings[recording] != run->recording)
            recording = (recording + 1) % history->recording_count;
        if (run->count)
            history->stretches[history->stretch_count++] =
                (Stretch){recording, (int)(run->trajectory - run->recording->trajectories),
                          run->continues ? run->time[0] : run_start(run), run->time[run->count - 1],
                          run->held_out && history->held_values};
    }
    return history->stretches;
}

bool history_note_held_out(const Shooting *shooting, Fit *fit) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    const Scene *scene = shooting->estimate->data->scene;
    History *history = fit->history;
    if (!history)
        return true;
    double *value = history->held_values = ARENA_TAKE(&fit->arena, double, unknowns->count);
    history->held_weights = ARENA_TAKE(&fit->arena, double, scene->weight_count);
    if (!history->held_values || !history->held_weights)
        return false;
    if (fit->variants && !variants_copy(&fit->arena, fit->variants, &history->held_variants))
        return false;
    for (int k = 0; k < scene->weight_count; k++)
        history->held_weights[k] = unknowns->weights[k];
    for (int i = 0; i < unknowns->count; i++) {
        const Number *number = &scene->numbers[unknowns->items[i].number];
        if (number->weight)
            history->held_weights[number->weight] = unknowns->coordinates[i];
        else
            *value++ = clamp(unknown_value(&unknowns->items[i], unknowns->coordinates[i]),
                             number->min, number->max);
    }
    return note_runs(shooting->estimate->data, fit);
}

// Returns how many there are.
static double count_residuals(const Shooting *shooting, int signal, Histogram *histogram) {
    const Data *data = shooting->estimate->data;
    const double *noise = data->noise[signal];
    double total = 0;
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++) {
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int row = 0; channel->index == signal && !run->is_away && row < run->count; row++)
                for (int c = 0; c < signal_freedoms(channel->signal); c++) {
                    double size = run->residual[run_cell(run, row, channel) + (size_t)c] / noise[c];
                    if (isnan(size))
                        continue;
                    histogram->counts[(int)clamp(RESIDUAL_BINS / 2.0 +
                                                     RESIDUAL_BINS_TO_A_DEVIATION * size,
                                                 0, RESIDUAL_BINS - 1)]++;
                }
    }
    ranks_sum(data->holders, histogram->counts, RESIDUAL_BINS);
    for (int k = 0; k < RESIDUAL_BINS; k++)
        total += histogram->counts[k];
    return total;
}

static bool note_residuals(const Shooting *shooting, Fit *fit) {
    static const char *const KINDS[] = {
        [SIGNAL_POSITION] = "position", [SIGNAL_ORIENTATION] = "rotation",
        [SIGNAL_ANGLE] = "angle",       [SIGNAL_VELOCITY] = "velocity",
        [SIGNAL_SPIN] = "spin",         [SIGNAL_RATE] = "rate"};
    const Signals *signals = &shooting->estimate->data->signals;
    History *history = fit->history;
    history->histograms = ARENA_NEW(&fit->arena, Histogram, MOST_HISTOGRAMS);
    for (int s = 0; history->histograms && s < signals->count; s++) {
        Histogram *next = &history->histograms[history->histogram_count];
        if (history->histogram_count == MOST_HISTOGRAMS || count_residuals(shooting, s, next) == 0)
            continue;
        history->histogram_count++;
        if (!(next->name = arena_format(&fit->arena, "%s %s", signals->items[s].owner,
                                        KINDS[signals->items[s].kind])))
            return false;
    }
    return history->histograms;
}

// From the inverse of the curvature. A slight ridge lets unknowns that only count together show as
// wholly correlated.
static bool note_correlations(const Shooting *shooting, const double *curvature, History *history) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    const Number *numbers = shooting->estimate->data->scene->numbers;
    int n = unknowns->count, shown[MOST_CORRELATED], count = 0;
    double *factor = ARENA_TAKE(shooting->arena, double, (size_t)n *(size_t)n);
    double *column = ARENA_TAKE(shooting->arena, double, n);
    if (!factor || !column)
        return false;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            factor[i * n + j] =
                i == j ? 1 + 1e-7
                       : curvature[i * n + j] /
                             (sqrt(fabs(curvature[i * n + i] * curvature[j * n + j])) + 1e-100);
        if (count < MOST_CORRELATED && !numbers[unknowns->items[i].number].weight)
            shown[count++] = i;
    }
    if (!cholesky_factor(factor, n))
        return true;
    double covariances[MOST_CORRELATED][MOST_CORRELATED];
    for (int a = 0; a < count; a++) {
        for (int j = 0; j < n; j++)
            column[j] = j == shown[a];
        cholesky_solve(factor, n, column);
        for (int b = 0; b < count; b++)
            covariances[a][b] = column[shown[b]];
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++)
            history->correlations[a][b] =
                covariances[a][b] / sqrt(covariances[a][a] * covariances[b][b]);
    history->correlated = count;
    return true;
}

bool history_finish(const Shooting *shooting, const Uncertainty *uncertainty, Fit *fit) {
    bool done = (fit->history->stretches || note_runs(shooting->estimate->data, fit)) &&
                note_residuals(shooting, fit) &&
                (fit->value_count < 2 || shooting->estimate->unknowns->count > MOST_INVERTED ||
                 note_correlations(shooting, uncertainty->curvature, fit->history));
    fit->history->recordings = NULL;
    return done;
}
