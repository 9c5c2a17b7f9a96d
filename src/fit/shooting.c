#include "fit/shooting.h"

#include "fit/errand.h"
#include "math/statistics.h"

enum { FIRST_ROWS = 8, MOST_LEVELS = 30, FEW_RUNS = 8 };

bool shooting_run(Shooting *shooting, int count, Job *job, void *shared) {
    shooting->interrupted =
        shooting->interrupted || !crew_run(&shooting->estimate->crew, count, job, shared);
    return !shooting->interrupted;
}

static int window_count(const Run *run, bool even_if_empty) {
    return run->count >= 2 * FIRST_ROWS ? run->count / FIRST_ROWS : run->count > 0 || even_if_empty;
}

// When not one window can be simulated, the first says why.
static bool check_start(Shooting *shooting) {
    for (int w = 0; w < shooting->count; w++)
        if (isfinite(shooting->windows[w].cost))
            return true;
    Worker *worker = shooting->estimate->crew.workers;
    Trial trial = {.coordinates = shooting->estimate->unknowns->coordinates,
                   .offset = shooting->windows->offset};
    bool fails = !shooting->interrupted && !shooting->windows->run->is_away &&
                 !isfinite(window_cost(worker, shooting->estimate, shooting->windows, &trial));
    if (!ranks_any(shooting->estimate->data->holders, fails))
        return true;
    if (!fails)
        return FAIL_RUN(shooting->context, "no trajectory can be simulated from its start");
    context_set_error(
        shooting->context, worker->context.status ? worker->context.status : STATUS_FAILED, "%s",
        worker->context.status ? worker->context.message
                               : "the measurements are too large to compare; check their units");
    return false;
}

bool shooting_create(Context *context, Arena *arena, Estimate *estimate, Shooting *shooting) {
    size_t total = 0;
    for (int r = 0; r < estimate->data->run_count; r++)
        total += (size_t)window_count(&estimate->data->runs[r], true);
    *shooting =
        (Shooting){context, arena, estimate, ARENA_TAKE(arena, Window, total), .damping = 1e-3};
    return shooting->windows;
}

bool shooting_add_run(Shooting *shooting, Run *run, bool even_if_empty) {
    run->has_windows = true;
    int count = window_count(run, even_if_empty), end = 0;
    for (int k = 0; k < count; k++) {
        Window *window = &shooting->windows[shooting->count++];
        int first = end;
        end = (int)floor((double)run->count * (k + 1) / count);
        if (!window_create(shooting->arena, shooting->estimate, run, first, end - first, window))
            return FAIL_MEMORY(shooting->context);
        window->pinned =
            k == 0 && (run_starts_as_written(shooting->estimate->data, run) || !run->count);
        if (window->pinned)
            window->time = run_start(run);
    }
    return true;
}

static void guess_job(Worker *worker, int item, void *shared) {
    const Shooting *added = shared;
    fit_first_start(worker, added->estimate, &added->windows[item]);
}

bool shooting_guess(Shooting *shooting, int first) {
    Shooting added = *shooting;
    added.windows += first;
    if (!shooting_spread(shooting, &(Errand){guess_job, &added, shooting->count - first,
                                             .windows = PLACES(added.windows, 1)}))
        shooting->count = first; // they are only partly guessed
    return check_start(shooting);
}

// What noise alone may add to a cost when this many freedoms are taken away.
static double allowance(int freedoms, double cells) {
    return 2 * freedoms + 20 + 0.15 * cells;
}

typedef struct {
    const Shooting *shooting;
    int parity; // a window's neighbour is left alone while it is read
} Repair;

static void repair_job(Worker *worker, int item, void *shared) {
    const Repair *repair = shared;
    Window *window = &repair->shooting->windows[item];
    if (item % 2 != repair->parity || !has_free_start(repair->shooting->estimate, window))
        return;
    choose_seating(worker, repair->shooting->estimate, window);
    if (is_misfit(window) && item > 0 && window[-1].run == window->run)
        restart_window(worker, repair->shooting->estimate, &window[-1], window);
    if (is_misfit(window))
        restart_window(worker, repair->shooting->estimate, NULL, window);
    double cells = count_cells(window);
    if (window->first == 0 && window->cost > cells + 2 * sqrt(2 * cells))
        restart_backwards(worker, repair->shooting->estimate, window);
}

// An impact among a window's first rows can mislead its first guess.
void shooting_repair(Shooting *shooting) {
    for (int parity = 0; parity < 2; parity++)
        shooting_each_window(shooting, repair_job, &(Repair){shooting, parity});
}

// Fits, then lets the noise follow the residuals, until it no longer changes much.
static void settle(Shooting *shooting, int iterations, double tolerance, double steady) {
    for (int round = 0; round < 10 && !shooting->interrupted; round++) {
        shooting_descend(shooting, iterations, tolerance);
        double change = shooting_update_noise(shooting);
        shooting_survey(shooting);
        shooting_repair(shooting);
        if (change < steady)
            break;
    }
}

void shooting_polish(Shooting *shooting) {
    settle(shooting, 10, 1e-5, 1.3);
    shooting_descend(shooting, 10, 1e-6);
}

typedef struct {
    int first;      // the earlier of the two windows
    Window merged;  // starting as that one does
    double excess;  // of its cost over the two windows', or of the second's rows over the second's
    bool explained; // by noise alone
    double cells;
} Merge;

typedef struct {
    Shooting *shooting;
    Merge *merges;
} Merging;

// The window is stretched in two goes, so that its start is right before the far rows count.
static void merge_job(Worker *worker, int item, void *shared) {
    const Merging *merging = shared;
    const Estimate *estimate = merging->shooting->estimate;
    Merge *merge = &merging->merges[item];
    const Window *pair = &merging->shooting->windows[merge->first];
    double apart = pair[0].cost + pair[1].cost;
    merge->merged.count += pair[1].count / 3;
    merge->merged.damping = 1e-6;
    refine_start(worker, estimate, &merge->merged, 2, 0, false);
    merge->merged.count = pair[0].count + pair[1].count;
    refine_start(worker, estimate, &merge->merged, 8, apart + estimate->freedom_count, false);
    merge->cells = count_cells(&merge->merged);

    // A bad first window must not spread to the second.
    Window later = merge->merged;
    later.first = pair[1].first;
    later.count = pair[1].count;
    Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = later.offset};
    merge->excess = larger(window_cost(worker, estimate, &later, &trial) - pair[1].cost,
                           merge->merged.cost - apart);
}

static bool try_merges(Shooting *shooting, Merging *merging, int count) {
    Merge *merges = merging->merges;
    return shooting_spread(shooting,
                           &(Errand){merge_job, merging, count, FIELDS(merges, merged),
                                     .results = {FIELDS(merges, excess), FIELDS(merges, cells)}});
}

// A merge that costs more than noise allows has usually found a false minimum. But where most do,
// the unknowns are still a little off, or the model is, and a share of each cell is allowed too.
static int mark_explained(const Estimate *estimate, Merge *merges, int count) {
    int explained = 0;
    for (int lenient = 0; lenient < 2 && 3 * explained <= 2 * count; lenient++) {
        explained = 0;
        for (Merge *merge = merges; merge < merges + count; merge++) {
            merge->explained =
                merge->excess <= allowance(estimate->freedom_count, lenient * merge->cells);
            explained += merge->explained;
        }
    }
    return explained;
}

// Pairs neighbours within each run; `shifted` leaves a run's first window out if it has an odd one.
static int list_merges(Shooting *shooting, bool shifted, Merge *merges) {
    int count = 0;
    for (int first = 0, end; first < shooting->count; first = end) {
        for (end = first;
             end < shooting->count && shooting->windows[end].run == shooting->windows[first].run;)
            end++;
        for (int w = first + (shifted && end - first > 2); w + 1 < end; w += 2) {
            Merge *merge = &merges[count++];
            *merge = (Merge){.first = w};
            if (!window_create(shooting->arena, shooting->estimate, shooting->windows[w].run, 0, 0,
                               &merge->merged))
                return -1;
            window_copy(shooting->estimate, &shooting->windows[w], &merge->merged);
        }
    }
    return count;
}

// The cost for each cell up to which a merge is forced: twice the usual, unless the usual says
// that longer windows lose the motion altogether.
static double forced_limit(const Merge *merges, int count, double *scratch) {
    const double lost = 14; // residuals of about seven deviations
    for (int k = 0; k < count; k++)
        scratch[k] = merges[k].merged.cost / merges[k].cells;
    double usual = quantile(scratch, (size_t)count, 0.5);
    return usual < lost ? larger(2 * usual, lost) : 0;
}

static int apply_merges(Shooting *shooting, const Merge *merges, int count, double limit) {
    int kept = 0, made = 0;
    for (int w = 0, k = 0; w < shooting->count; w++) {
        shooting->windows[kept++] = shooting->windows[w];
        if (k == count || merges[k].first != w)
            continue;
        const Merge *merge = &merges[k++];
        if (merge->explained || merge->merged.cost <= limit * merge->cells) {
            window_copy(shooting->estimate, &merge->merged, &shooting->windows[kept - 1]);
            made++;
            w++;
        }
    }
    shooting->count = kept;
    return made;
}

double shooting_merge(Shooting *shooting, bool shifted, bool force) {
    ArenaMark mark = arena_mark(shooting->arena);
    Merging merging = {shooting, ARENA_TAKE(shooting->arena, Merge, shooting->count)};
    double *scratch = ARENA_TAKE(shooting->arena, double, shooting->count), share = 0;
    shooting_survey(shooting);
    int count = merging.merges && scratch ? list_merges(shooting, shifted, merging.merges) : -1;
    if (count < 0)
        shooting_lacks_memory(shooting);
    if (count > 0 && try_merges(shooting, &merging, count)) {
        int explained = mark_explained(shooting->estimate, merging.merges, count);
        // Networks have yet to learn from the longer windows, so there is no waiting for them.
        force &= 2 * explained <= count || shooting->estimate->unknowns->selection;
        double limit = force ? forced_limit(merging.merges, count, scratch) : 0;
        int made = apply_merges(shooting, merging.merges, count, limit);
        shooting->within_noise &= made == explained;
        share = (double)made / count;
    }
    arena_release(shooting->arena, mark);
    return share;
}

double shooting_total_cost(Shooting *shooting) {
    shooting_survey(shooting);
    double cost = 0;
    for (int w = 0; w < shooting->count; w++)
        cost += shooting->windows[w].cost;
    return cost;
}

// A merge is judged with the unknowns held, so it fails at an impact that only the merged window
// would get them right for. This makes every merge, fits, and goes back if that is clearly worse.
static bool merge_and_fit(Shooting *shooting) {
    const Estimate *estimate = shooting->estimate;
    Arena *arena = shooting->arena;
    size_t size = (size_t)estimate->unknowns->count * sizeof(double);
    Shooting trial = *shooting;
    Merging merging = {&trial, ARENA_TAKE(arena, Merge, trial.count)};
    double *coordinates = arena_take(arena, 1, size), limit = shooting_total_cost(shooting);
    trial.windows = ARENA_TAKE(arena, Window, trial.count);
    if (!merging.merges || !coordinates || !trial.windows)
        return shooting_lacks_memory(shooting);
    for (int w = 0; w < trial.count; w++) {
        if (!window_create(arena, estimate, shooting->windows[w].run, 0, 0, &trial.windows[w]))
            return shooting_lacks_memory(shooting);
        window_copy(estimate, &shooting->windows[w], &trial.windows[w]);
    }
    int count = list_merges(&trial, false, merging.merges);
    if (count < 0)
        return shooting_lacks_memory(shooting);
    if (!try_merges(shooting, &merging, count))
        return false;
    for (int k = 0; k < count; k++)
        limit += allowance(estimate->freedom_count, 0);
    memcpy(coordinates, estimate->unknowns->coordinates, size);
    bool merged = apply_merges(&trial, merging.merges, count, INFINITY);
    shooting_descend(&trial, 12, 3e-3);
    if (!merged || !(shooting_total_cost(&trial) < limit) || trial.interrupted) {
        memcpy(estimate->unknowns->coordinates, coordinates, size);
        shooting_survey(shooting);
        return false;
    }
    shooting->count = trial.count;
    memcpy(shooting->windows, trial.windows, (size_t)trial.count * sizeof(Window));
    return true;
}

static int runs_with_windows(const Shooting *shooting) {
    int runs = 0;
    for (int w = 0; w < shooting->count; w++)
        runs += w == 0 || shooting->windows[w].run != shooting->windows[w - 1].run;
    return runs;
}

void shooting_grow(Shooting *shooting, bool force) {
    if (shooting->interrupted)
        return;
    int runs = runs_with_windows(shooting), poor_levels = 0, first_count = shooting->count;
    shooting->within_noise = true;
    double levels = log2((double)shooting->count / runs) + 2;
    context_progress(shooting->context, "fitting short windows", shooting->progress[0]);
    // With nothing to learn, a false start would otherwise pass for noise.
    if (!shooting->estimate->unknowns->count)
        shooting_repair(shooting);
    settle(shooting, 8, 2e-2, 2);
    shooting_descend(shooting, 12, 3e-3);
    force = force && !shooting_survey(shooting);
    for (int level = 0;
         level < MOST_LEVELS && shooting->count > runs && poor_levels < 2 && !shooting->interrupted;
         level++) {
        double done = smaller((level + 1.5) / levels, 1);
        context_progress(shooting->context, "growing windows",
                         shooting->progress[0] +
                             done * (shooting->progress[1] - shooting->progress[0]));
        double share = shooting_merge(shooting, poor_levels == 1, force);
        poor_levels = share < 0.5 ? poor_levels + 1 : 0;
        if (share > 0)
            settle(shooting, 4, 3e-3, 2);
    }
    // With more runs, those that do merge set the unknowns right.
    while (shooting->estimate->unknowns->count && runs < FEW_RUNS && shooting->count > runs &&
           shooting->count <= 4 * runs && merge_and_fit(shooting))
        settle(shooting, 4, 3e-3, 2);
    // A few windows may stay apart by bad luck; many mean that something is missing from the model.
    shooting->within_noise &= shooting->count - runs <= 0.1 * first_count;
}

typedef struct {
    const Shooting *shooting;
    double *gains; // [window]: beyond what noise allows
} Release;

static int count_unmeasured(const Estimate *estimate, const Run *run) {
    int count = 0;
    for (int k = 0; k < estimate->freedom_count; k++)
        count += is_unmeasured(run, &estimate->freedoms[k]);
    return count;
}

static void release_job(Worker *worker, int item, void *shared) {
    const Release *release = shared;
    const Estimate *estimate = release->shooting->estimate;
    const Window *window = &release->shooting->windows[item];
    Window freed;
    if (!window_clone(worker, estimate, window, &freed))
        return;
    refine_start(worker, estimate, &freed, 4, 0, false);
    release->gains[item] =
        window->cost - freed.cost - allowance(count_unmeasured(estimate, window->run), 0);
}

// Whether the rows are explained with the unmeasured freedoms held, and no better without.
static bool is_explained_as_written(Shooting *shooting) {
    Release release = {shooting, ARENA_NEW(shooting->arena, double, shooting->count)};
    bool explained = shooting->within_noise && (release.gains || shooting_lacks_memory(shooting));
    shooting_survey(shooting);
    shooting->estimate->holds_unmeasured = false;
    Errand errand = {release_job,           &release,
                     shooting->count,       PLACES(shooting->windows, 1),
                     .keeps_windows = true, .results = {PLACES(release.gains, 1)}};
    if (explained && shooting_spread(shooting, &errand))
        for (int w = 0; w < shooting->count; w++)
            explained &= release.gains[w] <= 0;
    return explained;
}

bool shooting_cover(Shooting *shooting, bool predicting) {
    Estimate *estimate = shooting->estimate;
    Data *data = estimate->data;
    estimate->holds_unmeasured = false;
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        estimate->holds_unmeasured |= run->has_windows && count_unmeasured(estimate, run);
    for (;;) {
        shooting->count = 0;
        for (Run *run = data->runs; run < data->runs + data->run_count; run++)
            if (run->has_windows && !shooting_add_run(shooting, run, predicting))
                return false;
        if (!shooting_guess(shooting, 0))
            return false;
        if (predicting && data->scene->recording.start_from_scene)
            return true;
        shooting_grow(shooting, !predicting && !estimate->holds_unmeasured);
        if (!estimate->holds_unmeasured)
            return true;
        estimate->holds_unmeasured = is_explained_as_written(shooting) || shooting->interrupted;
        if (estimate->holds_unmeasured)
            return true;
        data_reset_noise(data);
    }
}
