#include "fit/soft_fit.h"

#include "fit/errand.h"
#include "fit/forecast.h"
#include "model/soft/material.h"

enum {
    LONGEST_PIECE = 200,
    LONGEST_CALM = 50,
    HELD_OUT_EVERY = 5,
    FIRST_REACH = 3,
    SAMPLED_RUNS = 14
};
enum { LEVEL_ITERATIONS = 4, MOST_SCALINGS = 8 };

// Of the time that is left: for the constants, where networks follow; and for those.
static const double CONSTANTS_SHARE = 0.4, NETWORKS_SHARE = 0.85;

typedef struct {
    Shooting *shooting;
    Unknowns *unknowns;
    int *calm_rows; // [window]
    int sampled;    // the first windows, on which the constants are fitted
    int taught;     // the first windows, which are not held out
    int count;
    double deadline;
    double survey_time; // s: of one plain run through the sampled windows, at their full length
    double reach;       // the longest at which the constants were fitted in time
    bool hurried;
} SoftFit;

bool cut_for_soft_bodies(Arena *arena, Data *data) {
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (int k = 0; k < data->scene->soft_count; k++)
            if (!run->absent[data->scene->softs[k].body] && run->clouds[k].points < 0)
                return true;
    return data_cut_runs(arena, data, LONGEST_PIECE);
}

// The sample is spread over the runs, and has the first of each file.
static void choose_runs(const SoftFit *soft) {
    Data *data = soft->shooting->estimate->data;
    bool all = soft->unknowns->grouped, any = false;
    double due = 0;
    for (int r = 0; r < data->run_count; r++) {
        Run *run = &data->runs[r];
        bool opens_file = !r || run->recording != run[-1].recording;
        run->held_out = !all && any && !opens_file && r % HELD_OUT_EVERY == HELD_OUT_EVERY - 1;
        due = opens_file ? 1 : due + (double)SAMPLED_RUNS / data->run_count;
        run->has_windows = run->count && (all || (!run->held_out && due >= 1));
        due -= run->has_windows;
        any |= run->has_windows;
    }
}

// The sampled runs come first, and the held-out ones last.
static bool create_windows(SoftFit *soft) {
    Shooting *shooting = soft->shooting;
    Data *data = shooting->estimate->data;
    for (int rank = 0; rank < 3; rank++) {
        for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
            if (!run->count || rank != (run->has_windows ? 0 : 1 + run->held_out))
                continue;
            Window *window = &shooting->windows[soft->count++];
            if (!window_create(shooting->arena, shooting->estimate, run, 0,
                               (int)smaller(FIRST_REACH, run->count), window))
                return false;
            window->pinned = run_starts_as_written(data, run);
            window->time = window->pinned ? run_start(run) : window->time;
        }
        soft->sampled = rank == 0 ? soft->count : soft->sampled;
        soft->taught = rank == 1 ? soft->count : soft->taught;
    }
    soft->calm_rows = ARENA_NEW(shooting->arena, int, soft->count);
    return soft->calm_rows;
}

// Looks ever further ahead for the first contact, and fits the start to the rows before it.
static void calm_job(Worker *worker, int item, void *shared) {
    const SoftFit *soft = shared;
    const Estimate *estimate = soft->shooting->estimate;
    Window *window = &soft->shooting->windows[item], ahead = *window;
    int calm = 0, most = (int)smaller(window->run->count, LONGEST_CALM);
    for (ahead.count = 0; calm == ahead.count && ahead.count < most;) {
        ahead.count = (int)smaller(2 * ahead.count + 8, most);
        window_cost(worker, estimate, &ahead,
                    &(Trial){estimate->unknowns->coordinates, window->offset, .calm_rows = &calm});
    }
    soft->calm_rows[item] = calm < ahead.count ? calm : 0;
    window->fades_from = soft->calm_rows[item] + FIRST_REACH;
    window->count = (int)larger(window->count, soft->calm_rows[item] - 1);
    refine_start(worker, estimate, window, 4, 0, false);
}

// Each window ends `reach` rows after its first contact. Returns whether all are whole.
static bool set_reach(const SoftFit *soft, int first, int end, double reach) {
    bool whole = true;
    for (int w = first; w < end; w++) {
        Window *window = &soft->shooting->windows[w];
        window->count = (int)smaller(window->run->count, soft->calm_rows[w] + reach);
        window->count =
            window->count > 0.8 * window->run->count ? window->run->count : window->count;
        whole &= window->count == window->run->count;
    }
    return whole;
}

static void restart_job(Worker *worker, int item, void *shared) {
    const Shooting *shooting = shared;
    shooting->windows[item].damping = 1e-4;
    refine_start(worker, shooting->estimate, &shooting->windows[item], 2, 0, false);
}

// A latent body's start takes up a wrong stiffness, so it is fitted anew for each.
static void refit_latent_starts(Shooting *shooting) {
    const Estimate *estimate = shooting->estimate;
    bool has_modes = false;
    for (int k = 0; k < estimate->freedom_count; k++)
        has_modes |= estimate->freedoms[k].vector == VECTOR_OF_MODES;
    if (has_modes)
        shooting_each_window(shooting, restart_job, shooting);
}

static double total_cost(Shooting *shooting) {
    refit_latent_starts(shooting);
    shooting_survey(shooting);
    double cost = shooting->interrupted ? INFINITY : 0;
    for (int w = 0; w < shooting->count; w++)
        cost += shooting->windows[w].cost;
    return cost;
}

// A material's first number is its stiffness, which a guess may miss by orders of magnitude.
static void scale_stiffness(const SoftFit *soft, int i) {
    const Unknown *unknown = &soft->unknowns->items[i];
    double *coordinate = &soft->unknowns->coordinates[i], first = *coordinate, best = first;
    double given = total_cost(soft->shooting), least = given;
    for (int sign = 1; sign >= -1; sign -= 2) {
        double last = given;
        for (int k = 1; k <= MOST_SCALINGS; k++) {
            *coordinate = clamp(first + sign * k * log(3), unknown->low, unknown->high);
            double cost = total_cost(soft->shooting);
            if (!(cost < 0.98 * last))
                break;
            best = cost < least ? *coordinate : best;
            least = smaller(least, last = cost);
        }
    }
    *coordinate = best;
    refit_latent_starts(soft->shooting);
}

static void scale_stiffnesses(const SoftFit *soft) {
    const Scene *scene = soft->shooting->estimate->data->scene;
    set_reach(soft, 0, soft->sampled, 2 * FIRST_REACH);
    shooting_update_noise(soft->shooting);
    for (int i = 0; i < soft->unknowns->count; i++)
        for (int m = 0; m < scene->material_count; m++)
            if (soft->unknowns->items[i].number == scene->materials[m].numbers[0])
                scale_stiffness(soft, i);
}

static bool has_shown_unknowns(const SoftFit *soft) {
    const Number *numbers = soft->shooting->estimate->data->scene->numbers;
    for (int k = 0; k < soft->unknowns->free_count; k++)
        if (!numbers[soft->unknowns->free_numbers[k]].weight)
            return true;
    return false;
}

// Where there are intervals, time is kept back for their derivative, and for one that is under way.
static void limit_time(const SoftFit *soft, double share) {
    double now = wall_seconds(), lanes = tape_lanes(estimate_width(soft->shooting->estimate));
    double reserve = has_shown_unknowns(soft) ? 24 * soft->survey_time * lanes / PACK : 0;
    double left = soft->deadline - now;
    soft->shooting->estimate->crew.deadline = now + share * larger(left - reserve, left / 2);
}

static void note_interruption(SoftFit *soft) {
    soft->hurried |= soft->shooting->interrupted;
    soft->shooting->interrupted = crew_is_out_of_memory(&soft->shooting->estimate->crew);
}

static double share_of_rows(const SoftFit *soft) {
    double rows = 0, all = 0;
    for (int w = 0; w < soft->sampled; w++) {
        rows += soft->shooting->windows[w].count;
        all += soft->shooting->windows[w].run->count;
    }
    return rows / all;
}

static void fit_constants(SoftFit *soft, double time_share) {
    Shooting *shooting = soft->shooting;
    shooting->count = soft->sampled;
    limit_time(soft, time_share);
    scale_stiffnesses(soft);
    bool whole = false;
    for (int reach = FIRST_REACH; !whole && !shooting->interrupted; reach *= 2) {
        whole = set_reach(soft, 0, soft->sampled, reach);
        context_progress(shooting->context, "growing rollouts",
                         time_share * share_of_rows(soft) / 2);
        double start = wall_seconds();
        shooting_update_noise(shooting);
        soft->survey_time = (wall_seconds() - start) / share_of_rows(soft);
        limit_time(soft, time_share);
        for (int round = 0; round < 3; round++) {
            shooting_descend(shooting, LEVEL_ITERATIONS, 1e-2);
            if (shooting_update_noise(shooting) < 1.3)
                break;
        }
        soft->reach = shooting->interrupted ? soft->reach : reach;
    }
    note_interruption(soft);
}

static void refit_job(Worker *worker, int item, void *shared) {
    const SoftFit *soft = shared;
    Window *window = &soft->shooting->windows[soft->sampled + item];
    window->count =
        (int)smaller(window->run->count, soft->calm_rows[soft->sampled + item] + 2 * FIRST_REACH);
    refine_start(worker, soft->shooting->estimate, window, 3, 0, false);
    window->count = window->run->count;
}

// The runs beyond the sample join, with their starts fitted to the present constants.
static void widen(SoftFit *soft) {
    limit_time(soft, 0.3);
    if (soft->shooting->estimate->freedom_count)
        shooting_spread(soft->shooting,
                        &(Errand){refit_job, soft, soft->count - soft->sampled,
                                  .windows = PLACES(&soft->shooting->windows[soft->sampled], 1)});
    note_interruption(soft);
    set_reach(soft, 0, soft->count, INFINITY);
    soft->shooting->count = soft->count;
}

static bool mark_trained(const Scene *scene, double *weights) {
    bool any = false;
    for (const SoftBody *body = scene->softs; body < scene->softs + scene->soft_count; body++)
        if (material_learns(body->material)) {
            ((MaterialGauge *)&weights[body->material->offset])->is_trained = 1;
            any = true;
        }
    return any;
}

// Without networks, every run joins for a last few iterations once the held-out ones are reported.
static bool finish(SoftFit *soft, bool has_networks, Fit *fit, Uncertainty *uncertainty) {
    Shooting *shooting = soft->shooting;
    Data *data = shooting->estimate->data;
    limit_time(soft, 1);
    report_held_out(shooting, fit);
    for (int r = 0; r < data->run_count; r++)
        data->runs[r].held_out = false;
    context_progress(shooting->context, "finishing", 0.9);
    if (!has_networks)
        shooting_descend(shooting, LEVEL_ITERATIONS, 1e-3);
    shooting_update_noise(shooting);
    note_interruption(soft);
    shooting->count = soft->hurried ? soft->sampled : soft->count;
    if (soft->hurried)
        set_reach(soft, 0, soft->sampled, soft->reach);
    for (int w = 0; w < shooting->count; w++)
        shooting->windows[w].run->has_windows = true;
    shooting->interrupted = soft->hurried;
    return !has_shown_unknowns(soft) || assess_uncertainty(shooting, &fit->arena, uncertainty);
}

bool fit_soft_scene(Shooting *shooting, Unknowns *unknowns, Fit *fit, Uncertainty *uncertainty) {
    const Scene *scene = shooting->estimate->data->scene;
    SoftFit soft = {shooting, unknowns, .deadline = shooting->estimate->crew.deadline,
                    .reach = FIRST_REACH};
    if (scene->learned_count)
        return FAIL_INPUT(
            shooting->context,
            "%s:%d: %s cannot be trained beside soft bodies; make it a written force, or fit it "
            "in a scene without them",
            scene->path, scene->learned->line, scene->learned->name);
    choose_runs(&soft);
    if (!create_windows(&soft))
        return FAIL_MEMORY(shooting->context);
    shooting->count = soft.count;
    shooting->estimate->crew.deadline = INFINITY;
    if (!shooting_guess(shooting, 0))
        return false;
    limit_time(&soft, 0.3);
    shooting_spread(shooting, &(Errand){calm_job, &soft, soft.count, PLACES(shooting->windows, 1),
                                        .results = {PLACES(soft.calm_rows, 1)}});
    note_interruption(&soft);
    bool has_networks = mark_trained(scene, unknowns->weights);
    fit_constants(&soft, has_networks ? CONSTANTS_SHARE : 1);
    widen(&soft);
    limit_time(&soft, NETWORKS_SHARE);
    soft.hurried |= has_networks && train_materials(shooting, unknowns, soft.calm_rows,
                                                    shooting->estimate->crew.deadline);
    note_interruption(&soft);
    return finish(&soft, has_networks, fit, uncertainty) || FAIL_MEMORY(shooting->context);
}
