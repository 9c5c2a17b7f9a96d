#include "fit/fit.h"

#include <limits.h>

#include "fit/calibrate.h"
#include "fit/checkpoints.h"
#include "fit/contact_law.h"
#include "fit/forecast.h"
#include "fit/history_notes.h"
#include "fit/marker_places.h"
#include "fit/near_zero.h"
#include "fit/other_guesses.h"
#include "fit/ranges.h"
#include "fit/rare_unknowns.h"
#include "fit/share.h"
#include "fit/soft_fit.h"
#include "fit/train.h"
#include "model/reading.h"
#include "model/soft/material.h"

// The first pass sees about this many rows, from runs spread over the data, and never a run that is
// held out: every fifth. Where runs have unknowns of their own, it sees them all.
enum { FIRST_PASS_ROWS = 3000, FIRST_PASS_RUNS = 12 };
// It sees fewer where rows are wide, or runs very short.
enum { FIRST_PASS_CELLS = 24000, RUNS_FOR_AN_UNKNOWN = 24 };
enum { FIRST_PASS_HASTY_ROWS = 32 };
static const double MOST_WIDE_CELLS = 60000;

static bool report_values(const Estimate *estimate, const Uncertainty *uncertainty, Fit *fit) {
    const Unknowns *unknowns = estimate->unknowns;
    fit->values = ARENA_NEW(&fit->arena, FittedValue, unknowns->count);
    for (int i = 0; fit->values && i < unknowns->count; i++) {
        const Unknown *unknown = &unknowns->items[i];
        const Number *number = &estimate->data->scene->numbers[unknown->number];
        if (number->weight) {
            unknowns->weights[number->weight] = unknowns->coordinates[i];
            continue;
        }
        double at = unknowns->coordinates[i], half_width = uncertainty->half_width[i];
        FittedValue *value = &fit->values[fit->value_count++];
        *value =
            (FittedValue){unknown_name(&fit->arena, estimate->data->scene, unknown),
                          unknown->number,
                          !uncertainty->reason[i],
                          unknown->group ? arena_format(&fit->arena, "%s", unknown->group) : NULL,
                          unknown->guess,
                          clamp(unknown_value(unknown, at), number->min, number->max),
                          {NAN, NAN},
                          uncertainty->reason[i]};
        for (int side = 0; value->determined && side < 2; side++)
            value->interval[side] =
                clamp(unknown_value(unknown, side ? at + half_width : at - half_width), number->min,
                      number->max);
        if (!value->name || (unknown->group && !value->group))
            return false;
    }
    return fit->values;
}

static bool report_networks(const Estimate *estimate, Fit *fit) {
    const Scene *scene = estimate->data->scene;
    if (!scene->weight_count)
        return true;
    fit->weights = ARENA_TAKE(&fit->arena, double, scene->weight_count);
    fit->networks =
        ARENA_TAKE(&fit->arena, FittedNetwork, scene->learned_count + scene->material_count);
    if (!fit->weights || !fit->networks)
        return false;
    memcpy(fit->weights, estimate->unknowns->weights, (size_t)scene->weight_count * sizeof(double));
    for (const Learned *learned = scene->learned; learned < scene->learned + scene->learned_count;
         learned++)
        fit->networks[fit->network_count++] =
            (FittedNetwork){learned->name, learned_weight_count(scene, learned),
                            learned_gauge(learned, fit->weights)->stage == STAGE_ACTIVE};
    for (const SceneMaterial *own = scene->materials;
         own < scene->materials + scene->material_count; own++)
        if (material_learns(own)) {
            fit->networks[fit->network_count] =
                (FittedNetwork){arena_format(&fit->arena, "materials.%s", own->name),
                                own->weight_count - MATERIAL_GAUGE_NUMBERS,
                                material_gauge(own, fit->weights)->is_trained != 0};
            if (!fit->networks[fit->network_count++].name)
                return false;
        }
    return true;
}

static bool is_measured(const Data *data, int signal, int freedom) {
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            if (channel->index == signal && run->count &&
                !isnan(run->filled[channel->offset + freedom]))
                return true;
    return false;
}

static bool report_noise(const Data *data, Fit *fit) {
    static const char *const UNITS[] = {
        [SIGNAL_POSITION] = "m",   [SIGNAL_ORIENTATION] = "rad", [SIGNAL_ANGLE] = "rad",
        [SIGNAL_VELOCITY] = "m/s", [SIGNAL_SPIN] = "rad/s",      [SIGNAL_RATE] = "rad/s"};
    fit->noise = ARENA_NEW(&fit->arena, FittedNoise, 3 * data->signals.count);
    for (int s = 0; fit->noise && s < data->signals.count; s++) {
        const Signal *signal = &data->signals.items[s];
        const double *noise = data->noise[s];
        bool turn = signal->kind == SIGNAL_ORIENTATION;
        for (int c = 0; c < (turn ? 1 : signal->width); c++) {
            if (!is_measured(data, s, c))
                continue;
            const char *name = turn ? arena_format(&fit->arena, "%s.rotation", signal->owner)
                                    : arena_format(&fit->arena, "%s", signal->columns[c]);
            if (!name)
                return false;
            double deviation =
                turn ? vec3_length(vec3(noise[0], noise[1], noise[2])) / sqrt(3) : noise[c];
            fit->noise[fit->noise_count++] = (FittedNoise){name, UNITS[signal->kind], deviation};
        }
    }
    return fit->noise;
}

// A row of a very wide state costs as much as a whole run of a small one, and tells as much too.
static void thin_out_runs(Context *context, const Estimate *estimate) {
    Data *data = estimate->data;
    double cells = (double)data->row_count * data->runs->width;
    int kept = (int)larger(FIRST_PASS_RUNS, data->run_count * MOST_WIDE_CELLS / cells);
    if (data->scene->soft_count || estimate->freedom_count || estimate->unknowns->grouped ||
        kept >= data->run_count)
        return;
    context_warn(context, "the state has %d numbers, so the fit uses %d of the %d trajectories",
                 estimate->state_count, kept, data->run_count);
    data->row_count = 0;
    for (long r = 0; r < kept; r++) {
        data->runs[r] = data->runs[r * data->run_count / kept];
        data->row_count += (size_t)data->runs[r].count;
    }
    data->run_count = kept;
}

static void choose_first_runs(const Estimate *estimate) {
    Data *data = estimate->data;
    bool all = estimate->unknowns->grouped, any = false;
    double rows = smaller(FIRST_PASS_ROWS, (double)FIRST_PASS_CELLS / larger(data->runs->width, 1));
    double runs = clamp(rows / (double)data->row_count * data->run_count, FIRST_PASS_RUNS,
                        RUNS_FOR_AN_UNKNOWN * (estimate->unknowns->count + 1));
    double share = runs / data->run_count, due = 0;
    for (int r = 0; r < data->run_count; r++) {
        Run *run = &data->runs[r];
        run->held_out = !all && any && is_held_out(r);
        due = r && run->recording == run[-1].recording ? due + share : 1;
        run->has_windows = run->count && (all || (!run->held_out && due >= 1));
        due -= run->has_windows;
        any |= run->has_windows;
    }
}

// What the first runs hardly felt may be far off, and the others must not count as outliers for it.
static bool add_other_runs(Shooting *shooting) {
    Data *data = shooting->estimate->data;
    int first = shooting->count;
    bool is_unsure = has_rare_unknowns(shooting);
    for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
        run->held_out = false;
        if (!run->has_windows && !shooting_add_run(shooting, run, false))
            return false;
    }
    if (is_unsure && shooting->count > 2 * first) {
        data_reset_noise(data);
        Shooting earlier = *shooting;
        earlier.count = first;
        restart_and_cost(&earlier);
    }
    return shooting_guess(shooting, first);
}

static bool is_all_determined(const Unknowns *unknowns, const Uncertainty *uncertainty) {
    for (int i = 0; i < unknowns->count; i++)
        if (uncertainty->reason[i])
            return false;
    return true;
}

static bool assess(Shooting *shooting, Fit *fit, Uncertainty *uncertainty) {
    if (!assess_uncertainty(shooting, &fit->arena, uncertainty))
        return FAIL_MEMORY(shooting->context);
    assess_near_zero(shooting, uncertainty);
    return true;
}

static bool cover_from_best_guess(Shooting *shooting) {
    const int most_restarts = 3;
    for (int restarts = 0; shooting_cover(shooting, false); restarts++) {
        bool revived = !restarts && revive_rebounds(shooting);
        if (!revived && (restarts == most_restarts || !try_other_guesses(shooting)))
            return true;
        data_reset_noise(shooting->estimate->data);
    }
    return false;
}

static double mean_window_rows(const Shooting *shooting) {
    double rows = 0;
    for (int w = 0; w < shooting->count; w++)
        rows += shooting->windows[w].count;
    return rows / larger(shooting->count, 1);
}

// A fit to the first rows of long runs. It starts the full one off, and stands if time runs out.
typedef struct {
    double window_rows; // 0: the runs are short, and there is none
    double *coordinates, (*noise)[4];
    Uncertainty uncertainty;
} Opening;

// Swaps the runs' row counts with these.
static void swap_counts(Data *data, int *counts) {
    for (int r = 0; r < data->run_count; r++) {
        int count = data->runs[r].count;
        data->runs[r].count = counts[r];
        counts[r] = count;
    }
}

static bool fit_opening(Shooting *shooting, Fit *fit, Opening *opening) {
    Data *data = shooting->estimate->data;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    int *counts = ARENA_TAKE(shooting->arena, int, data->run_count);
    *opening = (Opening){
        .coordinates = ARENA_TAKE(shooting->arena, double, unknowns->count),
        .noise = arena_take(shooting->arena, (size_t)data->signals.count, sizeof *data->noise)};
    if (!counts || !opening->coordinates || !opening->noise)
        return FAIL_MEMORY(shooting->context);
    double runs = 0, rows = 0, kept = 0;
    for (int r = 0; r < data->run_count; r++)
        runs += data->runs[r].has_windows;
    for (int r = 0; r < data->run_count; r++) {
        const Run *run = &data->runs[r];
        counts[r] = (int)smaller(run->count, FIRST_PASS_ROWS / smaller(runs, FIRST_PASS_RUNS));
        rows += run->has_windows ? run->count : 0;
        kept += run->has_windows ? counts[r] : 0;
    }
    if (rows < 4 * kept)
        return true;
    swap_counts(data, counts);
    bool done = cover_from_best_guess(shooting) && assess(shooting, fit, &opening->uncertainty);
    swap_counts(data, counts);
    opening->window_rows = mean_window_rows(shooting);
    memcpy(opening->coordinates, unknowns->coordinates, (size_t)unknowns->count * sizeof(double));
    memcpy(opening->noise, data->noise, (size_t)data->signals.count * sizeof *data->noise);
    data_reset_noise(data);
    return done;
}

static bool finish_on_windows(Shooting *shooting, Fit *fit, Uncertainty *uncertainty) {
    int count = shooting->count;
    report_held_out(shooting, fit);
    if (!add_other_runs(shooting))
        return false;
    shooting->progress[0] = shooting->progress[1];
    shooting->progress[1] = 0.9;
    if (shooting->count > count)
        shooting_grow(shooting, true);
    shooting_polish(shooting);
    if (refit_rare_unknowns(shooting))
        shooting_polish(shooting);
    return assess(shooting, fit, uncertainty);
}

static bool finish(Shooting *shooting, Fit *fit, Uncertainty *uncertainty) {
    const Unknowns *unknowns = shooting->estimate->unknowns;
    bool rough = !shooting->within_noise && !unknowns->grouped && shooting_survey(shooting);
    shooting->estimate->hasty_rows = rough ? INT_MAX : 0;
    if (rough && !assess(shooting, fit, uncertainty))
        return false;
    // What the first pass leaves open, the other runs may yet fix.
    if ((!rough || !is_all_determined(unknowns, uncertainty)) &&
        !finish_on_windows(shooting, fit, uncertainty))
        return false;
    if (rough)
        finish_on_forecasts(shooting, uncertainty, fit);
    return true;
}

// Where time ran out on the full runs before they had caught up with the opening, that stands.
static bool finish_constants(Shooting *shooting, const Opening *opening, Fit *fit,
                             Uncertainty *uncertainty) {
    Estimate *estimate = shooting->estimate;
    if (shooting->interrupted && opening->uncertainty.half_width &&
        mean_window_rows(shooting) < opening->window_rows) {
        estimate->data->noise = opening->noise;
        memcpy(estimate->unknowns->coordinates, opening->coordinates,
               (size_t)estimate->unknowns->count * sizeof(double));
        *uncertainty = opening->uncertainty;
    } else if (!finish(shooting, fit, uncertainty)) {
        return false;
    }
    return measure_ranges(shooting) || FAIL_MEMORY(shooting->context);
}

static bool fit_rigid_scene(Shooting *shooting, Unknowns *unknowns, Fit *fit,
                            Uncertainty *uncertainty) {
    Estimate *estimate = shooting->estimate;
    Opening opening = {0};
    if (has_contact_law(estimate->data->scene))
        forget_contact_law(estimate);
    choose_first_runs(estimate);
    shooting->progress[1] = 0.25;
    estimate->hasty_rows = FIRST_PASS_HASTY_ROWS;
    if (!needs_training_first(estimate->data->scene) &&
        (!fit_opening(shooting, fit, &opening) || !cover_from_best_guess(shooting)))
        return false;
    estimate->hasty_rows = 0;
    Training training = train_networks(shooting, unknowns, fit, uncertainty);
    if (training != TRAINING_DONE && !(training == TRAINING_NOT_NEEDED &&
                                       finish_constants(shooting, &opening, fit, uncertainty)))
        return false;
    return !has_contact_law(estimate->data->scene) || try_contact_law(shooting, fit, uncertainty);
}

static bool measure_scatter(Shooting *shooting, const Uncertainty *uncertainty, Fit *fit) {
    const Variants *variants =
        fit->variants ? fit->variants : &shooting->estimate->data->scene->variants;
    Scatter *scatter = ARENA_NEW(&fit->arena, Scatter, 1);
    if (!scatter || !calibrate_scatter(shooting, uncertainty, variants, &fit->arena, scatter))
        return FAIL_MEMORY(shooting->context);
    if (scatter->is_known || variants->count)
        fit->scatter = scatter;
    if (!scatter->is_known)
        context_warn(shooting->context,
                     "the scatter of forecasts was not measured, since the time ran out or the "
                     "runs are too short; `predict --samples` will give too narrow a band");
    return true;
}

static bool learn(Context *context, Arena *arena, Estimate *estimate, Unknowns *unknowns,
                  bool wants_scatter, Fit *fit) {
    const Scene *scene = estimate->data->scene;
    Shooting shooting;
    Uncertainty uncertainty;
    if ((scene->network_count && !cut_for_training(arena, estimate->data)) ||
        !shooting_create(context, arena, estimate, &shooting))
        return FAIL_MEMORY(context);
    if (!(scene->soft_count ? fit_soft_scene : fit_rigid_scene)(&shooting, unknowns, fit,
                                                                &uncertainty))
        return false;
    if ((wants_scatter || fit->contact.was_asked) && !measure_scatter(&shooting, &uncertainty, fit))
        return false;
    fit->within_noise = shooting.within_noise;
    fit->cut_short = shooting.interrupted;
    return (!crew_is_out_of_memory(&estimate->crew) && report_values(estimate, &uncertainty, fit) &&
            report_networks(estimate, fit) && report_noise(estimate->data, fit) &&
            history_finish(&shooting, &uncertainty, fit)) ||
           FAIL_MEMORY(context);
}

// Physical bounds are where a number may truly lie; written ones are a belief.
static void warn_of_bounds(Context *context, const Scene *scene, const Fit *fit) {
    for (const FittedValue *fitted = fit->values; fitted < fit->values + fit->value_count;
         fitted++) {
        const Number *number = &scene->numbers[fitted->number];
        double value = fitted->value, slack = 1e-12 * fabs(value);
        bool physical =
            number->domain != DOMAIN_ANY &&
            (value == 0 || (value >= 1 - slack && number->domain == DOMAIN_ZERO_TO_ONE));
        bool low = value <= number->min + slack;
        if (!physical && (low || value >= number->max - slack) && value != fitted->guess)
            context_warn(context,
                         "%s:%d: %s stopped at its `%s`, %g; widen that if it may be wrong",
                         scene->path, number->line, fitted->name, low ? "min" : "max", value);
    }
}

static bool check_job(Context *context, const Data *data, const Unknowns *unknowns) {
    if (!unknowns->count && !data->scene->learned_count && !has_contact_law(data->scene))
        return FAIL_INPUT(context,
                          "%s: there is nothing to fit; write a number to learn as {fit: GUESS}",
                          data->scene->path);
    if (!data->row_count)
        return FAIL_INPUT(context,
                          "%s: no row measures a free body or a marker of %s; fitting needs "
                          "columns such as BODY.x",
                          data->runs->recording->path, data->scene->path);
    return true;
}

Fit *fit_scene(Context *context, const Scene *scene, const Recording *const *recordings,
               int recording_count, const FitOptions *options) {
    double start = wall_seconds();
    Arena arena = {0}, own = {0};
    Data data;
    Unknowns unknowns;
    Estimate estimate = {0};
    Fit *fit = ARENA_NEW(&own, Fit, 1);
    if (!fit) {
        context_set_error(context, STATUS_FAILED, "out of memory");
        return NULL;
    }
    fit->arena = own;
    bool done =
        data_create(context, &arena, scene, recordings, recording_count, INFINITY, &data) &&
        unknowns_create(context, &arena, &data, &unknowns) &&
        check_job(context, &data, &unknowns) && check_same_start(context, &data) &&
        start_marker_places(context, &data, &unknowns) &&
        (!scene->soft_count || cut_for_soft_bodies(&arena, &data) || FAIL_MEMORY(context)) &&
        (estimate_create(context, &arena, &data, &unknowns, &estimate) || FAIL_MEMORY(context)) &&
        (history_start(fit, recordings, recording_count, &estimate) || FAIL_MEMORY(context));
    estimate.crew.deadline = deadline_after(start, options->time_limit);
    Checkpoints checkpoints = {options, &unknowns, start + options->checkpoint_interval};
    estimate.checkpoints = options->save && is_own_rank(context->ranks, 0) ? &checkpoints : NULL;
    if (done) {
        thin_out_runs(context, &estimate);
        for (int r = 0; r < data.run_count; r++)
            fit->trajectories += !data.runs[r].continues;
    }
    if (done && learn(context, &arena, &estimate, &unknowns, options->uncertainty, fit)) {
        warn_of_bounds(context, scene, fit);
        fit->rows = data.row_count;
        fit->seconds = wall_seconds() - start;
    } else {
        fit_free(fit);
        fit = NULL;
    }
    estimate_free(&estimate);
    arena_free(&arena);
    return fit;
}

void fit_free(Fit *fit) {
    if (fit)
        arena_free(&fit->arena);
}
