// A body whose marks are symmetric may be tracked in another frame in each run, and a load inside
// it may move between runs. Its centre of mass then lies in one of a few places. They are found as
// clusters are: each run goes to the variant that predicts it best, and the variants are refitted.
#include "fit/contact_law.h"
#include "fit/errand.h"
#include "fit/rehearsal.h"

static const double FIRST_SHIFTS[] = {0.035, 0.07, 0.14}; // of a body's radius: the best is taken
static const double SHIFT_REACH = 0.25;                   // of that first shift
// Any variant is the best for some runs by luck. One stays if the error is this much lower with it.
static const double LEAST_WORTH = 0.038;
static const double MISLABELLED = 0.06;  // the chance of each wrong label
static const double CLEAR_GAIN = 0.96;   // the ratio of open-loop errors
static const double JUDGED_SHARE = 0.45; // of a forecast's rows; later ones are more luck than law
enum { FEWEST_FORECASTS = 24, PASSES = 4, ROUNDS = 16, MOST_FORECASTS = 240 };

static const Estimate *estimate_of(const Clustering *clustering) {
    return clustering->descent->forecasts.shooting->estimate;
}

// The first of a variant's unknowns.
static int first_of(const Clustering *clustering, int variant) {
    return estimate_of(clustering)->unknowns->count -
           (TRIED_VARIANTS - variant) * clustering->variants->number_count;
}

static double *shifts_of(const Clustering *clustering, int variant) {
    return &estimate_of(clustering)->unknowns->coordinates[first_of(clustering, variant)];
}

static void copy_shifts(const Clustering *clustering, const double *from, double *to) {
    memmove(to, from, (size_t)clustering->variants->number_count * sizeof(double));
}

static void set_count(const Clustering *clustering, int count) {
    const Unknowns *unknowns = estimate_of(clustering)->unknowns;
    clustering->variants->count = count;
    for (int i = first_of(clustering, 0); i < unknowns->count; i++)
        unknowns->items[i].held = i >= first_of(clustering, count);
}

void take_variant_values(const Clustering *clustering) {
    const Variants *variants = clustering->variants;
    for (int v = 0; v < variants->count; v++)
        copy_shifts(clustering, shifts_of(clustering, v),
                    &variants->values[v * variants->number_count]);
}

// Either way along each axis.
static void spread_variants(const Clustering *clustering, double shift) {
    const Scene *scene = estimate_of(clustering)->data->scene;
    const Model *model = estimate_of(clustering)->crew.workers->simulation->model;
    const Variants *variants = clustering->variants;
    set_count(clustering, 2 * scene->dimensions);
    for (int k = 0; k < variants->number_count; k++) {
        int b = 0, axis = k % scene->dimensions;
        while (scene->bodies[b].shift[axis] != variants->numbers[k])
            b++;
        double reach = shift * model->bodies[b].radius; // as the rank's latest run left it
        ranks_follow_first(estimate_of(clustering)->crew.ranks, &reach, sizeof reach);
        for (int v = 0; v < variants->count; v++) {
            clustering->descent->reaches[first_of(clustering, v) + k] = SHIFT_REACH * reach;
            shifts_of(clustering, v)[k] = (v / 2 == axis) * (v % 2 ? -reach : reach);
            clustering->descent->homes[first_of(clustering, v) + k] = shifts_of(clustering, v)[k];
        }
    }
}

typedef struct {
    const Clustering *clustering;
    double (*errors)[TRIED_VARIANTS]; // [forecast]
} Choice;

static void choice_job(Worker *worker, int item, void *shared) {
    const Choice *choice = shared;
    const Clustering *clustering = choice->clustering;
    const Estimate *estimate = estimate_of(clustering);
    const Forecasts *forecasts = &clustering->descent->forecasts;
    const Forecast *forecast = &forecasts->items[item];
    int count = estimate->unknowns->count,
        own = forecast->lead.run
                  ->unknowns[estimate->unknowns->free_count - clustering->variants->number_count];
    double *coordinates =
        arena_copy(&worker->scratch, estimate->unknowns->coordinates, count, count, sizeof(double));
    double *errors = ARENA_TAKE(&worker->scratch, double, estimate->data->signals.count);
    worker->out_of_memory |= !coordinates || !errors;
    for (int v = 0; v < clustering->variants->count && !worker->out_of_memory; v++) {
        copy_shifts(clustering, shifts_of(clustering, v), &coordinates[own]);
        forecast_errors(worker, forecasts, forecast, coordinates, JUDGED_SHARE, errors);
        choice->errors[item][v] = relative_error(forecasts, clustering->descent->usual, errors);
    }
}

// A run's forecasts follow one another. Held-out runs get labels, but make no shares.
static void label_runs(const Choice *choice) {
    const Clustering *clustering = choice->clustering;
    const Forecasts *forecasts = &clustering->descent->forecasts;
    Variants *variants = clustering->variants;
    int first_free = estimate_of(clustering)->unknowns->free_count - variants->number_count;
    double total = 0;
    memset(variants->shares, 0, TRIED_VARIANTS * sizeof(double));
    for (int f = 0; f < forecasts->count;) {
        Run *run = forecasts->items[f].lead.run;
        double sums[TRIED_VARIANTS] = {0};
        int best = 0;
        for (; f < forecasts->count && forecasts->items[f].lead.run == run; f++)
            for (int v = 0; v < variants->count; v++)
                sums[v] += choice->errors[f][v];
        for (int v = 0; v < variants->count; v++)
            best = sums[v] < sums[best] ? v : best;
        clustering->labels[run - estimate_of(clustering)->data->runs] = run->held_out ? -1 : best;
        for (int k = 0; k < variants->number_count; k++)
            run->unknowns[first_free + k] = first_of(clustering, best) + k;
        variants->shares[best] += !run->held_out;
        total += !run->held_out;
    }
    for (int v = 0; v < variants->count; v++)
        variants->shares[v] /= total;
}

// The sum of the forecasts' least errors, without one variant; -1 leaves none out.
static double error_without(const Choice *choice, int left_out) {
    double sum = 0;
    for (int f = 0; f < choice->clustering->descent->forecasts.count; f++) {
        double least = INFINITY;
        for (int v = 0; v < choice->clustering->variants->count; v++)
            least = v == left_out ? least : smaller(least, choice->errors[f][v]);
        sum += choice->clustering->descent->forecasts.items[f].lead.run->held_out ? 0 : least;
    }
    return sum;
}

// The last takes the place of the one that is least missed, if that is worth too little.
static bool drop_weakest(const Choice *choice) {
    const Clustering *clustering = choice->clustering;
    int weakest = 0, last = clustering->variants->count - 1;
    for (int v = 1; v <= last; v++)
        weakest = error_without(choice, v) < error_without(choice, weakest) ? v : weakest;
    if (!last || error_without(choice, weakest) > (1 + LEAST_WORTH) * error_without(choice, -1))
        return false;
    copy_shifts(clustering, shifts_of(clustering, last), shifts_of(clustering, weakest));
    double *homes = clustering->descent->homes;
    copy_shifts(clustering, &homes[first_of(clustering, last)],
                &homes[first_of(clustering, weakest)]);
    for (int f = 0; f < clustering->descent->forecasts.count; f++)
        choice->errors[f][weakest] = choice->errors[f][last];
    set_count(clustering, last);
    return true;
}

static bool try_variants(const Clustering *clustering, Choice *choice) {
    const Forecasts *forecasts = &clustering->descent->forecasts;
    *choice = (Choice){clustering, arena_take(forecasts->shooting->arena, (size_t)forecasts->count,
                                              sizeof *choice->errors)};
    if (!choice->errors)
        return shooting_lacks_memory(forecasts->shooting);
    return shooting_spread(forecasts->shooting,
                           &(Errand){choice_job, choice, forecasts->count,
                                     FIELDS(forecasts->items, lead), .keeps_windows = true,
                                     .results = {PLACES(choice->errors, 1)}});
}

// From the plain fit again: a law that was learned on one variant has made up for the others.
static void start_variants(const Clustering *clustering) {
    const Unknowns *unknowns = estimate_of(clustering)->unknowns;
    double best = FIRST_SHIFTS[0], least = INFINITY;
    memcpy(unknowns->coordinates, clustering->descent->homes,
           (size_t)unknowns->count * sizeof(double));
    for (size_t k = 0; k < sizeof FIRST_SHIFTS / sizeof *FIRST_SHIFTS; k++) {
        Choice choice;
        spread_variants(clustering, FIRST_SHIFTS[k]);
        double error = try_variants(clustering, &choice) ? error_without(&choice, -1) : INFINITY;
        best = error < least ? FIRST_SHIFTS[k] : best;
        least = smaller(least, error);
    }
    spread_variants(clustering, best);
}

bool relabel_runs(const Clustering *clustering, bool may_drop) {
    Choice choice;
    if (!try_variants(clustering, &choice))
        return false;
    while (may_drop && drop_weakest(&choice))
        continue;
    label_runs(&choice);
    return true;
}

// The trust under which the observed rows best foretell the labels, which the whole runs gave.
static double best_trust(const Clustering *clustering, const Rehearsal *rehearsal) {
    double best = 0, most = -INFINITY;
    for (int halvings = 0; halvings <= 14; halvings++) {
        double trust = pow(2, -halvings / 2.0), likelihood = 0, chances[MOST_VARIANTS];
        for (int r = 0; r < rehearsal->data.run_count; r++) {
            int label = clustering->labels[rehearsal->sources[r]];
            outlook_chances(&rehearsal->outlook, r, trust, chances);
            likelihood += label < 0 ? 0 : log(chances[label] + MISLABELLED);
        }
        best = likelihood > most ? trust : best;
        most = larger(most, likelihood);
    }
    return round(1000 * best) / 1000;
}

// A forecast picks its variant from its first rows alone, so hindsight gives no edge.
static const double *rehearse(const Clustering *clustering, Rehearsal *rehearsal) {
    take_variant_values(clustering);
    if (!rehearsal_create(clustering->descent->forecasts.shooting, clustering->variants, false,
                          MOST_FORECASTS, rehearsal))
        return NULL;
    if (clustering->variants->count > 1)
        clustering->variants->trust = best_trust(clustering, rehearsal);
    return rehearsal_errors(rehearsal);
}

bool find_variants(Clustering *clustering) {
    Shooting *shooting = clustering->descent->forecasts.shooting;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    if (!(shooting->estimate->data->scene->contact_learns >> LEARNS_VARIANTS & 1) ||
        !clustering->variants->number_count ||
        clustering->descent->forecasts.count < FEWEST_FORECASTS || shooting->interrupted)
        return true;
    double *before = arena_copy(shooting->arena, unknowns->coordinates, unknowns->count,
                                unknowns->count, sizeof(double));
    clustering->labels = ARENA_NEW(shooting->arena, int, shooting->estimate->data->run_count);
    Rehearsal one, several = {0};
    const double *base = before && clustering->labels ? rehearse(clustering, &one) : NULL;
    if (!base)
        return false;
    start_variants(clustering);
    int passes = 0;
    while (passes < PASSES && relabel_runs(clustering, passes > 0) &&
           descend_forecasts(clustering->descent, ROUNDS))
        passes++;
    const double *errors = passes ? rehearse(clustering, &several) : base;
    if (!errors)
        return false;
    if (several.data.run_count != one.data.run_count ||
        error_ratio(&one, errors, base) > CLEAR_GAIN) {
        memcpy(unknowns->coordinates, before, (size_t)unknowns->count * sizeof(double));
        set_count(clustering, 0);
        clustering->variants->trust = 1;
    }
    return true;
}
