#include "fit/contact_law.h"

#include "contact/coefficients.h"
#include "fit/history_notes.h"
#include "fit/rehearsal.h"
#include "fit/share.h"
#include <limits.h>

// On one held-out forecast the error must fall by this share; on n of them, by an n-th of it.
static const double LUCK = 0.6;
// A number that the plain fit fixed to this share of its size keeps its value.
static const double SETTLED = 0.003;
static const double LEAST_REACH = 0.1; // of a written number's scale
// Of the time that is left, the shares by which each stage is to end.
static const double LAW_ENDS = 0.3, VARIANTS_END = 0.55, TRIAL_ENDS = 0.7, TRAINING_ENDS = 0.82;
static const double PAYING = 0.9; // the ratio of errors after and before
enum { ROUNDS = 35, MOST_DESCENTS = 8 };

bool has_contact_law(const Scene *scene) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].is_corrected && scene->bodies[b].motion == MOTION_FREE)
            return true;
    return false;
}

static void set_everywhere(const Estimate *estimate, NumberId id, double value) {
    const Data *data = estimate->data;
    if (data->scene->numbers[id].weight)
        estimate->unknowns->weights[data->scene->numbers[id].weight] = value;
    for (int r = 0; r < data->run_count; r++)
        data->runs[r].numbers[id] = value;
}

void forget_contact_law(const Estimate *estimate) {
    const Scene *scene = estimate->data->scene;
    for (NumberId id = 1; id < scene->number_count; id++)
        if (scene->numbers[id].corrects)
            set_everywhere(estimate, id, 0);
    for (int k = 0; k < scene->variants.number_count; k++)
        set_everywhere(estimate, scene->variants.numbers[k], 0);
}

// m/s: of what is tracked, when it moves briskly.
static double usual_speed(Arena *arena, const Data *data) {
    double *speeds = ARENA_TAKE(arena, double, data->row_count);
    size_t count = 0;
    for (const Run *run = data->runs; speeds && run < data->runs + data->run_count; run++)
        for (int row = 2; !run->is_away && row < run->count; row++) {
            double fastest = 0;
            for (const Channel *channel = run->channels;
                 channel < run->channels + run->channel_count; channel++) {
                double moved =
                    signal_distance(channel->signal, &run->measured[run_cell(run, row, channel)],
                                    &run->measured[run_cell(run, row - 2, channel)]);
                fastest =
                    channel->signal->kind == SIGNAL_POSITION && moved > fastest ? moved : fastest;
            }
            if (fastest > 0)
                speeds[count++] = fastest / (run->time[row] - run->time[row - 2]);
        }
    double total = (double)count;
    ranks_sum(data->holders, &total, 1);
    return total ? shared_quantile(data->holders, speeds, count, (size_t)total, 0.8) : 1;
}

static void set_speeds(Arena *arena, const Estimate *estimate) {
    const Scene *scene = estimate->data->scene;
    double speed = usual_speed(arena, estimate->data);
    for (int k = -1; k < scene->exception_count; k++) {
        NumberId law = k < 0 ? scene->contact.network : scene->exceptions[k].network;
        if (law)
            set_everywhere(estimate, law + LAW_SPEED, speed);
    }
}

static bool list_shifts(Arena *kept, const Scene *scene, Variants *variants) {
    int most = scene->dimensions * scene->body_count;
    *variants = (Variants){.numbers = ARENA_TAKE(kept, NumberId, most),
                           .values = ARENA_NEW(kept, double, TRIED_VARIANTS *most),
                           .shares = ARENA_NEW(kept, double, TRIED_VARIANTS),
                           .trust = 1};
    if (!variants->numbers || !variants->values || !variants->shares)
        return false;
    for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count; body++)
        for (int axis = 0; body->is_corrected && can_shift(body) && axis < scene->dimensions;
             axis++)
            variants->numbers[variants->number_count++] = body->shift[axis];
    return true;
}

typedef struct {
    const Estimate *plain;
    Unknowns unknowns; // the plain ones, the corrections, and the variants' shifts
    Estimate estimate;
    Shooting shooting;
    ForecastDescent descent;
    Clustering clustering;
    double start, deadline; // on the clock of wall_seconds
} Training;

static bool add_law_unknowns(Training *training, const Variants *variants) {
    Shooting *shooting = &training->shooting;
    Data *data = training->plain->data;
    NumberId *ids = ARENA_TAKE(shooting->arena, NumberId, data->scene->number_count);
    int count = 0;
    if (!ids)
        return FAIL_MEMORY(shooting->context);
    for (NumberId id = 1; id < data->scene->number_count; id++)
        if (data->scene->numbers[id].corrects)
            ids[count++] = id;
    Unknowns corrected;
    return unknowns_extend(shooting->context, shooting->arena, data, training->plain->unknowns, ids,
                           count, 1, &corrected) &&
           unknowns_extend(shooting->context, shooting->arena, data, &corrected, variants->numbers,
                           variants->number_count, TRIED_VARIANTS, &training->unknowns);
}

static void set_reaches(Training *training, const Uncertainty *uncertainty) {
    const Unknowns *unknowns = &training->unknowns;
    for (int i = 0; i < unknowns->count; i++) {
        Unknown *unknown = &unknowns->items[i];
        double at = training->descent.homes[i] = unknowns->coordinates[i];
        double size = unknown->logarithmic ? 1 : fabs(at);
        training->descent.reaches[i] = 1;
        unknown->held = !training->plain->data->scene->numbers[unknown->number].corrects;
        if (i >= training->plain->unknowns->count || uncertainty->reason[i] || unknown->group)
            continue;
        unknown->held = uncertainty->half_width[i] < SETTLED * size;
        training->descent.reaches[i] =
            larger(2 * uncertainty->half_width[i],
                   LEAST_REACH * smaller(size, unknown_scale(unknown, at)));
    }
}

static bool training_create(Shooting *shooting, const Uncertainty *uncertainty, Fit *fit,
                            Training *training) {
    Arena *arena = shooting->arena;
    *training = (Training){
        shooting->estimate,      .estimate = *shooting->estimate,
        .shooting = *shooting,   .clustering = {&training->descent, .variants = fit->variants},
        .start = wall_seconds(), .deadline = shooting->estimate->crew.deadline};
    training->estimate.unknowns = &training->unknowns;
    training->shooting.estimate = &training->estimate;
    if (!add_law_unknowns(training, fit->variants))
        return false;
    ForecastDescent *descent = &training->descent;
    *descent =
        (ForecastDescent){.homes = ARENA_TAKE(arena, double, training->unknowns.count),
                          .reaches = ARENA_TAKE(arena, double, training->unknowns.count),
                          .usual = ARENA_TAKE(arena, double, training->plain->data->signals.count),
                          .random = random_stream(shooting->context->seed, 1)};
    if (!descent->homes || !descent->reaches || !descent->usual)
        return FAIL_MEMORY(shooting->context);
    set_reaches(training, uncertainty);
    set_speeds(arena, training->plain);
    if (!forecasts_create(&training->shooting, false, &descent->forecasts))
        descent->forecasts.count = 0;
    return true;
}

// A stage that its share of the time cuts short does not stop the next.
static void begin_stage(Training *training, const char *name, double share, Shooting *outer) {
    outer->interrupted |= training->shooting.interrupted;
    training->shooting.interrupted = false;
    training->estimate.crew.deadline =
        training->start + share * (training->deadline - training->start);
    context_progress(outer->context, name, share);
}

// Each descent measures its steps by the error that is left, so another pays after a large gain.
static void descend_while_it_pays(ForecastDescent *descent) {
    const Shooting *shooting = descent->forecasts.shooting;
    double *after = ARENA_TAKE(shooting->arena, double, shooting->estimate->data->signals.count);
    for (int k = 0; after && k < MOST_DESCENTS && descend_forecasts(descent, ROUNDS); k++)
        if (!find_usual_errors(&descent->forecasts, shooting->estimate->unknowns->coordinates,
                               after) ||
            relative_error(&descent->forecasts, descent->usual, after) > PAYING)
            return;
}

static bool train(Training *training, Shooting *outer) {
    begin_stage(training, "learning the contact law", LAW_ENDS, outer);
    descend_while_it_pays(&training->descent);
    begin_stage(training, "looking for variants", VARIANTS_END, outer);
    if (!find_variants(&training->clustering))
        return false;
    begin_stage(training, "refining the contact law", TRIAL_ENDS, outer);
    if (training->clustering.variants->count)
        relabel_runs(&training->clustering, true);
    descend_forecasts(&training->descent, ROUNDS);
    take_variant_values(&training->clustering);
    return true;
}

static void hand_over(const Training *training) {
    const Unknowns *unknowns = &training->unknowns, *plain = training->plain->unknowns;
    take_variant_values(&training->clustering);
    memcpy(plain->coordinates, unknowns->coordinates, (size_t)plain->count * sizeof(double));
    for (int i = plain->count; i < unknowns->count; i++)
        if (training->plain->data->scene->numbers[unknowns->items[i].number].corrects)
            set_everywhere(training->plain, unknowns->items[i].number, unknowns->coordinates[i]);
}

// The held-out runs join. How far the written numbers have moved widens their intervals.
static bool adopt(Training *training, Shooting *outer, Fit *fit, Uncertainty *uncertainty) {
    Data *data = training->plain->data;
    hand_over(training);
    if (!history_note_held_out(outer, fit))
        return false;
    for (int r = 0; r < data->run_count; r++)
        data->runs[r].held_out = false;
    begin_stage(training, "adding the held-out runs", TRAINING_ENDS, outer);
    if (fit->variants->count)
        relabel_runs(&training->clustering, false);
    descend_forecasts(&training->descent, 2 * ROUNDS);
    outer->interrupted |= training->shooting.interrupted;
    hand_over(training);
    for (int i = 0; i < training->plain->unknowns->count; i++)
        uncertainty->half_width[i] =
            hypot(uncertainty->half_width[i],
                  training->unknowns.coordinates[i] - training->descent.homes[i]);
    return true;
}

// NULL: out of memory.
static const double *held_out_errors(Shooting *shooting, const Variants *variants,
                                     Rehearsal *rehearsal) {
    return rehearsal_create(shooting, variants, true, INT_MAX, rehearsal)
               ? rehearsal_errors(rehearsal)
               : NULL;
}

bool try_contact_law(Shooting *shooting, Fit *fit, Uncertainty *uncertainty) {
    Data *data = shooting->estimate->data;
    ContactVerdict *verdict = &fit->contact;
    Rehearsal before, after;
    Training training;
    *verdict = (ContactVerdict){.was_asked = true, .error_ratio = NAN};
    fit->variants = ARENA_NEW(&fit->arena, Variants, 1);
    if (!fit->variants || !list_shifts(&fit->arena, data->scene, fit->variants))
        return FAIL_MEMORY(shooting->context);
    for (int r = 0; r < data->run_count; r++)
        data->runs[r].held_out = is_held_out(r);
    if (shooting->interrupted)
        return true;
    const double *base = held_out_errors(shooting, fit->variants, &before);
    if (!base || !before.data.run_count)
        return base || FAIL_MEMORY(shooting->context);
    if (!training_create(shooting, uncertainty, fit, &training))
        return false;
    const double *errors = train(&training, shooting)
                               ? held_out_errors(&training.shooting, fit->variants, &after)
                               : NULL;
    if (!errors)
        return FAIL_MEMORY(shooting->context);
    verdict->forecasts = before.data.run_count;
    verdict->error_ratio =
        after.data.run_count == verdict->forecasts ? error_ratio(&after, errors, base) : INFINITY;
    verdict->is_kept = verdict->error_ratio < 1 - LUCK / verdict->forecasts;
    if (!verdict->is_kept) {
        shooting->interrupted |= training.shooting.interrupted;
        forget_contact_law(shooting->estimate);
        fit->variants->count = 0;
        return true;
    }
    return (adopt(&training, shooting, fit, uncertainty) &&
            store_held_out(&after.data, errors, after.data.run_count, fit)) ||
           FAIL_MEMORY(shooting->context);
}
