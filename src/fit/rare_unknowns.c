#include "fit/rare_unknowns.h"

#include "fit/errand.h"
#include "fit/normal_equations.h"
#include "fit/other_guesses.h"

enum { FEW_WINDOWS = 8, MOST_REFITTED = 32 };
// Where more of the windows misfit than this, the model or the recording is at fault.
static const double MOST_MISFITS = 0.2;

typedef struct {
    Shooting *shooting;
    Unknown *items; // the unknowns, of which the common ones are held
    int unknown;    // the one that is being tried
    double *rises;  // [window]: of its cost, at the unknowns on trial
} Refit;

static void rise_job(Worker *worker, int item, void *shared) {
    const Refit *refit = shared;
    const Estimate *estimate = refit->shooting->estimate;
    const Window *window = &refit->shooting->windows[item];
    Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = window->offset};
    refit->rises[item] = window_cost(worker, estimate, window, &trial) - window->cost;
}

static bool find_rises(Refit *refit) {
    Shooting *shooting = refit->shooting;
    return shooting_spread(shooting,
                           &(Errand){rise_job, refit, shooting->count, PLACES(shooting->windows, 1),
                                     .keeps_windows = true, .results = {PLACES(refit->rises, 1)}});
}

// Those that feel the unknown, or its trial value. False unless they are few, and some misfit.
static bool copy_chosen(const Refit *refit, Shooting *sample, Window **sources) {
    const Shooting *shooting = refit->shooting;
    bool any_misfit = false;
    sample->count = 0;
    sample->windows = ARENA_TAKE(sample->arena, Window, MOST_REFITTED);
    for (int w = 0; w < shooting->count; w++) {
        if (fabs(refit->rises[w]) < 1 && !shooting->windows[w].feels[refit->unknown])
            continue;
        if (sample->count == MOST_REFITTED)
            return false;
        if (!sample->windows ||
            !window_create(sample->arena, sample->estimate, shooting->windows[w].run, 0, 0,
                           &sample->windows[sample->count]))
            return shooting_lacks_memory(refit->shooting);
        sources[sample->count] = &shooting->windows[w];
        window_copy(sample->estimate, &shooting->windows[w], &sample->windows[sample->count++]);
        any_misfit |= is_misfit(&shooting->windows[w]);
    }
    return any_misfit;
}

typedef struct {
    const Shooting *sample;
    Window *const *sources; // [window of the sample]
} Fallback;

// A window that fitted before may lose its way in the coarse noise.
static void fall_back_job(Worker *worker, int item, void *shared) {
    const Fallback *fallback = shared;
    const Estimate *estimate = fallback->sample->estimate;
    Window *window = &fallback->sample->windows[item], old;
    refine_start(worker, estimate, window, 4, 0, false);
    if (!is_misfit(window) || !window_clone(worker, estimate, fallback->sources[item], &old))
        return;
    refine_start(worker, estimate, &old, 4, 0, false);
    if (old.cost < window->cost)
        window_copy(estimate, &old, window);
}

// Keeps the chosen windows' new starts if they are clearly better.
static bool refit_chosen(Refit *refit) {
    Shooting *shooting = refit->shooting, sample = *shooting;
    Estimate estimate = *shooting->estimate;
    Data coarse = *estimate.data;
    Unknowns some = *estimate.unknowns;
    some.items = refit->items;
    coarse.noise = arena_take(shooting->arena, (size_t)coarse.signals.count, sizeof *coarse.noise);
    if (!coarse.noise)
        return shooting_lacks_memory(shooting);
    data_reset_noise(&coarse);
    estimate.data = &coarse;
    estimate.unknowns = &some;
    sample.estimate = &estimate;
    Window *sources[MOST_REFITTED];
    if (!copy_chosen(refit, &sample, sources))
        return false;
    double gain = 0;
    for (int k = 0; k < sample.count; k++)
        gain += 0.9 * sample.windows[k].cost;
    restart_and_cost(&sample);
    shooting_polish(&sample);
    estimate.data = shooting->estimate->data;
    shooting_each_window(&sample, fall_back_job, &(Fallback){&sample, sources});
    shooting_descend(&sample, 4, 1e-3);
    shooting_survey(&sample);
    for (int k = 0; k < sample.count; k++)
        gain -= sample.windows[k].cost;
    if (!(gain > 20) || sample.interrupted || !find_rises(refit))
        return false;
    for (int k = 0; k < sample.count; k++)
        refit->rises[sources[k] - shooting->windows] = 0;
    for (int w = 0; w < shooting->count; w++)
        gain -= isnan(refit->rises[w]) ? 0 : refit->rises[w];
    if (!(gain > 20))
        return false;
    for (int k = 0; k < sample.count; k++)
        window_copy(&estimate, &sample.windows[k], sources[k]);
    return true;
}

static bool try_guess(Refit *refit, int choice) {
    Shooting *shooting = refit->shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    size_t size = (size_t)unknowns->count * sizeof(double);
    ArenaMark mark = arena_mark(shooting->arena);
    double *before = arena_take(shooting->arena, 1, size);
    if (!before)
        return shooting_lacks_memory(shooting);
    memcpy(before, unknowns->coordinates, size);
    bool better = take_other_guess(shooting->estimate, refit->unknown, choice) &&
                  find_rises(refit) && refit_chosen(refit);
    if (better)
        shooting_linearize(shooting);
    else
        memcpy(unknowns->coordinates, before, size);
    arena_release(shooting->arena, mark);
    return better;
}

bool is_rare(const Shooting *shooting, int unknown) {
    if (shooting->estimate->unknowns->grouped || shooting->count < 4 * FEW_WINDOWS)
        return false;
    int support = 0;
    for (const Window *window = shooting->windows; window < shooting->windows + shooting->count;
         window++)
        support += !is_misfit(window) && window->feels[unknown];
    return support < FEW_WINDOWS;
}

bool has_rare_unknowns(Shooting *shooting) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    bool any = false;
    if (shooting_linearize(shooting))
        for (int i = 0; i < unknowns->count; i++)
            any |= is_rare(shooting, i);
    return any;
}

bool refit_rare_unknowns(Shooting *shooting) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    int misfits = 0;
    for (int w = 0; w < shooting->count; w++)
        misfits += is_misfit(&shooting->windows[w]);
    if (!misfits || misfits > MOST_MISFITS * shooting->count || !has_rare_unknowns(shooting))
        return false;
    Refit refit = {shooting, ARENA_TAKE(shooting->arena, Unknown, unknowns->count),
                   .rises = ARENA_TAKE(shooting->arena, double, shooting->count)};
    if (!refit.items || !refit.rises)
        return shooting_lacks_memory(shooting);
    for (int i = 0; i < unknowns->count; i++) {
        refit.items[i] = unknowns->items[i];
        refit.items[i].held = !is_rare(shooting, i);
    }
    bool improved = false;
    for (; refit.unknown < unknowns->count; refit.unknown++)
        for (int choice = 0; !refit.items[refit.unknown].held && choice < OTHER_GUESSES; choice++)
            improved |= try_guess(&refit, choice);
    return improved;
}
