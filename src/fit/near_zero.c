#include "fit/near_zero.h"

#include "fit/errand.h"
#include "fit/rare_unknowns.h"

// What a window can gain from noise when its body is free to drift.
static const double DRIFT = 12;

typedef struct {
    Shooting *shooting;
    int unknown;
    double *rises; // [window]; NaN where the unknown has no effect
    int first;     // window of the present batch
} Probe;

static void rise_job(Worker *worker, int item, void *shared) {
    const Probe *probe = shared;
    const Estimate *estimate = probe->shooting->estimate;
    item += probe->first;
    const Window *window = &probe->shooting->windows[item];
    bool own = false;
    for (int k = 0; k < estimate->unknowns->free_count; k++)
        own |= window->run->unknowns[k] == probe->unknown;
    probe->rises[item] = NAN;
    Window copy;
    if (!own || !window_clone(worker, estimate, window, &copy))
        return;
    Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = copy.offset};
    if (window_cost(worker, estimate, &copy, &trial) == window->cost) // it does not feel it
        return;
    copy.damping = 1e-6;
    refine_start(worker, estimate, &copy, 4, window->cost, false);
    if (!copy.pinned && copy.cost > window->cost + DRIFT)
        restart_window(worker, estimate, NULL, &copy);
    probe->rises[item] = copy.cost - window->cost;
}

// Whether this coordinate costs more than noise allows, with the starts fitted anew.
static bool is_ruled_out(Probe *probe, double other, double allowed_per_window) {
    Shooting *shooting = probe->shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    double *coordinate = &unknowns->coordinates[probe->unknown], at = *coordinate, excess = -4;
    *coordinate = smaller(other, unknowns->items[probe->unknown].high);
    bool done = true;
    double all_allowed = (allowed_per_window + 1) * shooting->count;
    for (int end = 0; done && end < shooting->count && excess <= all_allowed;) {
        probe->first = end; // batches double, so that a clear case ends early
        end = (int)smaller(2 * end + 2, shooting->count);
        done = shooting_spread(
            shooting, &(Errand){rise_job, probe, end - probe->first,
                                PLACES(&shooting->windows[probe->first], 1), .keeps_windows = true,
                                .results = {PLACES(&probe->rises[probe->first], 1)}});
        for (int w = probe->first; done && w < end; w++)
            excess += isnan(probe->rises[w]) ? 0 : probe->rises[w] - allowed_per_window;
    }
    *coordinate = at;
    return excess > 0 || !done;
}

static void assess_one(Probe *probe, Uncertainty *uncertainty) {
    const Unknowns *unknowns = probe->shooting->estimate->unknowns;
    int i = probe->unknown;
    const Unknown *unknown = &unknowns->items[i];
    double at = unknowns->coordinates[i], change = unknown_scale(unknown, at) / 2;
    double half_width = uncertainty->half_width[i];
    if (!uncertainty->reason[i] && is_near_zero(unknown, at - half_width)) {
        if (half_width > change ||
            !is_ruled_out(probe, at + smaller(change + half_width, 100 * (at + half_width)), DRIFT))
            uncertainty->reason[i] = "a much larger value explains the data as well";
    } else if (!uncertainty->reason[i] && is_rare(probe->shooting, i) &&
               at + change < unknown->high) {
        // A contact that only just slips has a slope on one side alone.
        if (!is_ruled_out(probe, at + change + half_width, 0))
            uncertainty->reason[i] = "a much larger value explains the data as well";
    } else if (uncertainty->reason[i] && unknown->is_rebound && is_near_zero(unknown, at) &&
               is_ruled_out(probe, at + change, 0) && !probe->shooting->interrupted) {
        for (int k = 0; k < 4; k++) { // a bisection, from a sixteenth to within a factor of 1.4
            double less = change * pow(2, -4.0 / (1 << k));
            change =
                is_ruled_out(probe, at + less, 0) && !probe->shooting->interrupted ? less : change;
        }
        uncertainty->reason[i] = NULL;
        uncertainty->half_width[i] = change;
    }
    bool may_be_zero = is_near_zero(unknown, 0);
    if (uncertainty->reason[i] && may_be_zero && at != unknown->guess &&
        !is_ruled_out(probe, unknown->guess, DRIFT))
        unknowns->coordinates[i] = unknown->guess;
}

void assess_near_zero(Shooting *shooting, Uncertainty *uncertainty) {
    Probe probe = {shooting, .rises = ARENA_TAKE(shooting->arena, double, shooting->count)};
    if (!probe.rises)
        shooting_lacks_memory(shooting);
    for (; probe.unknown < shooting->estimate->unknowns->count && !shooting->interrupted;
         probe.unknown++)
        assess_one(&probe, uncertainty);
}
