#include "fit/shooting.h"

#include "math/statistics.h"

enum { FIRST_ROWS = 8, MOST_LEVELS = 30 };

bool shooting_run(Shooting *shooting, int count, Job *job, void *shared) {
    shooting->interrupted =
        shooting->interrupted || !crew_run(&shooting->estimate->crew, count, job, shared);
    return !shooting->interrupted;
}

static void first_guess_job(Worker *worker, int item, void *shared) {
    const Shooting *shooting = shared;
    guess_start(worker, shooting->estimate, &shooting->windows[item]);
    refine_start(worker, shooting->estimate, &shooting->windows[item], 3, 0, false);
}

static int window_count(const Run *run, bool from_first_row) {
    return run->count >= 2 * FIRST_ROWS ? run->count / FIRST_ROWS
                                        : run->count > 0 || from_first_row;
}

// When not one window can be simulated, the first says why.
static bool check_start(Shooting *shooting) {
    for (int w = 0; w < shooting->count; w++)
        if (isfinite(shooting->windows[w].cost))
            return true;
    Worker *worker = shooting->estimate->crew.workers;
    Trial trial = {.coordinates = shooting->estimate->unknowns->coordinates,
                   .offset = shooting->windows->offset};
    if (shooting->interrupted ||
        isfinite(window_cost(worker, shooting->estimate, shooting->windows, &trial)))
        return true;
    context_set_error(
        shooting->context, worker->context.status ? worker->context.status : STATUS_FAILED, "%s",
        worker->context.status ? worker->context.message
                               : "the measurements are too large to compare; check their units");
    return false;
}

bool shooting_begin(Context *context, Arena *arena, Estimate *estimate, bool from_first_row,
                    Shooting *shooting) {
    const Data *data = estimate->data;
    *shooting = (Shooting){context, arena, estimate, .damping = 1e-3, .within_noise = true};
    size_t total = 0;
    for (int r = 0; r < data->run_count; r++)
        total += (size_t)window_count(&data->runs[r], from_first_row);
    shooting->windows = ARENA_TAKE(arena, Window, total);
    if (!shooting->windows)
        return FAIL_MEMORY(context);
    for (Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (long k = 0, count = window_count(run, from_first_row); k < count; k++) {
            Window *window = &shooting->windows[shooting->count++];
            int first = (int)(run->count * k / count), end = (int)(run->count * (k + 1) / count);
            if (!window_create(arena, estimate, run, first, end - first, window))
                return FAIL_MEMORY(context);
            window->pinned = k == 0 && (data->scene->recording.start_from_scene || !run->count);
            if (window->pinned || (k == 0 && from_first_row))
                window->time = run_start(run);
        }
    shooting_run(shooting, shooting->count, first_guess_job, shooting);
    return check_start(shooting);
}

// Fits, then lets the noise follow the residuals, until it no longer changes much.
static void settle(Shooting *shooting, int iterations, double tolerance, double steady) {
    for (int round = 0; round < 10 && !shooting->interrupted; round++) {
        shooting_descend(shooting, iterations, tolerance);
        if (shooting_update_noise(shooting) < steady)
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
    double allowed; // the cost that noise alone explains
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
    const Run *run = pair->run;
    for (int cell = 0; cell < merge->merged.count * run->width; cell++)
        merge->cells += !isnan(run->measured[(ptrdiff_t)pair->first * run->width + cell]);
    merge->allowed =
        isfinite(apart) ? apart + 2 * estimate->freedom_count + 20 + 0.15 * merge->cells : 0;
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
        if (merge->merged.cost <= larger(merge->allowed, limit * merge->cells)) {
            window_copy(shooting->estimate, &merge->merged, &shooting->windows[kept - 1]);
            made++;
            w++;
        }
    }
    shooting->count = kept;
    return made;
}

// Returns the share of the pairs that merged.
static double merge_level(Shooting *shooting, bool shifted, bool force) {
    ArenaMark mark = arena_mark(shooting->arena);
    Merging merging = {shooting, ARENA_TAKE(shooting->arena, Merge, shooting->count)};
    double *scratch = ARENA_TAKE(shooting->arena, double, shooting->count), share = 0;
    shooting_survey(shooting);
    int count = merging.merges && scratch ? list_merges(shooting, shifted, merging.merges) : -1;
    shooting->estimate->crew.workers->out_of_memory |= count < 0;
    if (count > 0 && shooting_run(shooting, count, merge_job, &merging)) {
        int explained = 0;
        for (int k = 0; k < count; k++)
            explained += merging.merges[k].merged.cost <= merging.merges[k].allowed;
        double limit =
            force && 2 * explained <= count ? forced_limit(merging.merges, count, scratch) : 0;
        int made = apply_merges(shooting, merging.merges, count, limit);
        shooting->within_noise &= made == explained;
        share = (double)made / count;
    }
    arena_release(shooting->arena, mark);
    return share;
}

static int runs_with_windows(const Shooting *shooting) {
    int runs = 0;
    for (int w = 0; w < shooting->count; w++)
        runs += w == 0 || shooting->windows[w].run != shooting->windows[w - 1].run;
    return runs;
}

void shooting_grow(Shooting *shooting, bool force) {
    int runs = runs_with_windows(shooting), poor_levels = 0;
    double levels = log2((double)shooting->count / runs) + 2;
    context_progress(shooting->context, "fitting short windows", shooting->progress[0]);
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
        double share = merge_level(shooting, poor_levels == 1, force);
        poor_levels = share < 0.5 ? poor_levels + 1 : 0;
        if (share > 0)
            settle(shooting, 4, 3e-3, 2);
    }
    // A few windows may stay apart by bad luck; many mean that something is missing from the model.
    double first_windows = (double)shooting->estimate->data->row_count / FIRST_ROWS;
    shooting->within_noise &= shooting->count - runs <= 0.1 * first_windows;
}
