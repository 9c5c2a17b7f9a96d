#include "fit/other_guesses.h"

#include "fit/errand.h"

enum { MOST_WINDOWS = 32 };

// Short windows spread evenly over the runs that have any.
static bool take_sample(const Shooting *shooting, Shooting *sample) {
    const Data *data = shooting->estimate->data;
    for (Run *run = data->runs; run < data->runs + data->run_count; run++)
        if (run->has_windows && !shooting_add_run(sample, run, false))
            return false;
    int all = sample->count;
    sample->count = all < MOST_WINDOWS ? all : MOST_WINDOWS;
    for (long k = 0; k < sample->count; k++)
        sample->windows[k] = sample->windows[k * all / sample->count];
    return true;
}

static void refit_job(Worker *worker, int item, void *shared) {
    const Shooting *sample = shared;
    Window *window = &sample->windows[item];
    memset(window->offset, 0, (size_t)sample->estimate->freedom_count * sizeof(double));
    window->damping = 1e-4;
    window->seat = 0;
    fit_first_start(worker, sample->estimate, window);
}

double restart_and_cost(Shooting *sample) {
    if (!shooting_each_window(sample, refit_job, sample))
        return INFINITY;
    double cost = 0;
    for (int w = 0; w < sample->count; w++)
        cost += sample->windows[w].cost;
    return cost;
}

// No factor moves a coefficient away from zero.
static bool is_stuck_at_zero(const Estimate *estimate, int i) {
    const Unknown *unknown = &estimate->unknowns->items[i];
    return !*estimate->data->scene->numbers[unknown->number].unit &&
           is_near_zero(unknown, estimate->unknowns->coordinates[i]);
}

bool take_other_guess(const Estimate *estimate, int unknown, int choice) {
    static const double FACTORS[OTHER_GUESSES] = {0.1, 1.0 / 3, 3},
                        FRESH[OTHER_GUESSES] = {0.2, 0.5, 0.8};
    const Unknown *item = &estimate->unknowns->items[unknown];
    double *coordinate = &estimate->unknowns->coordinates[unknown], at = *coordinate;
    double value = is_stuck_at_zero(estimate, unknown) ? FRESH[choice]
                                                       : FACTORS[choice] * unknown_value(item, at);
    *coordinate = clamp(unknown_coordinate(item, value), item->low, item->high);
    return *coordinate != at;
}

// Changes every group of one number, or only those stuck at zero. Returns whether any changed.
static bool change_number(const Estimate *estimate, NumberId number, int choice, bool only_stuck) {
    bool changed = false;
    for (int i = 0; i < estimate->unknowns->count; i++)
        if (estimate->unknowns->items[i].number == number &&
            (!only_stuck || is_stuck_at_zero(estimate, i)))
            changed |= take_other_guess(estimate, i, choice);
    return changed;
}

static bool search(Shooting *sample, bool within_noise, double *origin, double *best) {
    const Unknowns *unknowns = sample->estimate->unknowns;
    size_t size = (size_t)unknowns->count * sizeof(double);
    double lowest = restart_and_cost(sample), cells = 0;
    for (int w = 0; w < sample->count; w++)
        cells += count_cells(&sample->windows[w]);
    bool fits_well = within_noise && lowest < cells, found = false;
    memcpy(best, unknowns->coordinates, size);
    for (int k = 0; k < unknowns->free_count; k++) {
        double to_beat = 0.7 * lowest - 20;
        memcpy(origin, best, size);
        for (int choice = 0; choice < OTHER_GUESSES && to_beat > 0; choice++) {
            memcpy(unknowns->coordinates, origin, size);
            if (!change_number(sample->estimate, unknowns->free_numbers[k], choice, fits_well))
                continue;
            double cost = restart_and_cost(sample);
            if (cost < to_beat) {
                lowest = to_beat = cost;
                memcpy(best, unknowns->coordinates, size);
                found = true;
            }
        }
    }
    memcpy(unknowns->coordinates, best, size);
    return found;
}

bool revive_rebounds(Shooting *shooting) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    bool revived = false;
    for (int i = 0; i < unknowns->count; i++) {
        const Unknown *unknown = &unknowns->items[i];
        if (!unknown->is_rebound || !is_near_zero(unknown, unknowns->coordinates[i]))
            continue;
        if (!revived && !shooting_survey(shooting))
            break;
        unknowns->coordinates[i] = unknown->high / 2;
        revived = true;
    }
    return revived;
}

bool try_other_guesses(Shooting *shooting) {
    if (shooting->interrupted || !shooting->estimate->freedom_count) // a wide state is too slow
        return false;
    Arena *arena = shooting->arena;
    ArenaMark mark = arena_mark(arena);
    Estimate estimate = *shooting->estimate;
    Data coarse = *estimate.data; // a wrong fit has learned a wrong noise too
    Shooting sample;
    double *origin = ARENA_TAKE(arena, double, estimate.unknowns->count);
    double *best = ARENA_TAKE(arena, double, estimate.unknowns->count);
    coarse.noise = arena_take(arena, (size_t)coarse.signals.count, sizeof *coarse.noise);
    estimate.data = &coarse;
    if (!origin || !best || !coarse.noise ||
        !shooting_create(shooting->context, arena, &estimate, &sample) ||
        !take_sample(shooting, &sample))
        return shooting_lacks_memory(shooting);
    data_reset_noise(&coarse);
    bool found = search(&sample, shooting->within_noise, origin, best);
    arena_release(arena, mark);
    return found;
}
