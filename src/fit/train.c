#include "fit/train.h"

#include "fit/errand.h"
#include "fit/forecast.h"
#include "fit/normal_equations.h"
#include "fit/ranges.h"
#include "fit/selection.h"
#include "fit/wide_train.h"
#include "math/dense.h"
#include "model/reading.h"

enum { LONGEST_PIECE = 640, SHORTEST_PIECE = 16, MOST_PIECE_CELLS = 8000, FEWEST_PIECES = 5 };
enum { ROUND = 4 }; // iterations between looks at the noise and the held-out runs
enum { FIRST_ROUNDS = 10 };
static const double FIRST_STIFFNESS = 0.1; // of the cost
// Residuals within this factor of exact are the stepper's own error, which no network should learn.
static const double NEARLY_EXACT = 30;

typedef struct {
    Shooting shooting;
    Unknowns *unknowns;
    WeightSelection selection;
    double deadline;
    double iteration_time; // s, of the latest
    double short_noise;    // the mean logarithm of the noise, on the first windows
    bool hurried;          // the time limit has shortened some stage
} Trainer;

// The unknowns and weights at some point of training.
typedef struct {
    double *coordinates, *weights;
} Snapshot;

bool cut_for_training(Arena *arena, Data *data) {
    double rows = LONGEST_PIECE;
    for (int r = 0; r < data->run_count; r++)
        rows = smaller(rows, (double)MOST_PIECE_CELLS / larger(data->runs[r].width, 1));
    if (data->run_count < FEWEST_PIECES)
        rows = smaller(rows, ceil((double)data->row_count / FEWEST_PIECES));
    return data_cut_runs(arena, data, (int)larger(rows, SHORTEST_PIECE));
}

bool needs_training_first(const Scene *scene) {
    for (int k = 0; k < scene->learned_count; k++)
        if (scene->learned[k].is_abstract &&
            learned_gauge(&scene->learned[k], scene->weights)->stage != STAGE_ACTIVE)
            return true;
    return false;
}

static void copy_snapshot(const Trainer *trainer, Snapshot from, Snapshot to) {
    memcpy(to.coordinates, from.coordinates, (size_t)trainer->unknowns->count * sizeof(double));
    memcpy(to.weights, from.weights,
           (size_t)trainer->shooting.estimate->data->scene->weight_count * sizeof(double));
}

static Snapshot present(const Trainer *trainer) {
    return (Snapshot){trainer->unknowns->coordinates, trainer->unknowns->weights};
}

static bool snapshot_create(Trainer *trainer, Snapshot *snapshot) {
    Shooting *shooting = &trainer->shooting;
    *snapshot = (Snapshot){
        ARENA_TAKE(shooting->arena, double, trainer->unknowns->count),
        ARENA_TAKE(shooting->arena, double, shooting->estimate->data->scene->weight_count)};
    if (!snapshot->coordinates || !snapshot->weights)
        return shooting_lacks_memory(shooting);
    copy_snapshot(trainer, present(trainer), *snapshot);
    return true;
}

static bool is_nearly_exact(const Data *data) {
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int c = 0; run->count && c < signal_freedoms(channel->signal); c++)
                if (!isnan(run->filled[channel->offset + c]) &&
                    data->noise[channel->index][c] >
                        NEARLY_EXACT * data->least_noise[channel->index][c])
                    return false;
    return true;
}

static double mean_log_noise(const Data *data) {
    double sum = 0;
    const Run *run = data->runs;
    for (int c = 0; c < run->channel_count; c++)
        sum += log(data->noise[run->channels[c].index][0]);
    return sum / larger(run->channel_count, 1);
}

static void activate_networks(Trainer *trainer) {
    const Scene *scene = trainer->shooting.estimate->data->scene;
    double *weights = trainer->unknowns->weights;
    for (const Learned *learned = scene->learned; learned < scene->learned + scene->learned_count;
         learned++)
        if (learned_weight_count(scene, learned))
            ((Gauge *)&weights[learned->gauge])->stage = STAGE_ACTIVE;
    trainer->unknowns->selection = &trainer->selection;
}

// Of the held-out windows, or of all where none is. One that fails counts as a very bad one.
static double held_out_cost(const Shooting *shooting) {
    double costs[2] = {0};
    for (const Window *window = shooting->windows; window < shooting->windows + shooting->count;
         window++)
        costs[window->run->held_out] += smaller(window->cost, 50 * (count_cells(window) + 1));
    return costs[1] > 0 ? costs[1] : costs[0];
}

// Leaves time for the passes that follow training. Returns whether the descent has settled.
static bool take_round(Trainer *trainer, int iterations, double tolerance) {
    Crew *crew = &trainer->shooting.estimate->crew;
    bool settled = false;
    for (int k = 0; k < iterations && !settled; k++) {
        double start = wall_seconds();
        crew->deadline = trainer->deadline - 2 * trainer->iteration_time;
        settled =
            shooting_descend(&trainer->shooting, 1, tolerance) || trainer->shooting.interrupted;
        if (!trainer->shooting.interrupted)
            trainer->iteration_time = wall_seconds() - start;
    }
    return settled;
}

// Whether a stage that may take until `end` should give way.
static bool is_late(Trainer *trainer, double end) {
    bool late = ranks_any(trainer->shooting.context->ranks, wall_seconds() > end) ||
                trainer->shooting.interrupted;
    trainer->hurried |= late;
    return late;
}

static double share_of_time(const Trainer *trainer, double share) {
    return wall_seconds() + share * (trainer->deadline - wall_seconds());
}

// A step weighs on the cost as the inverse square of the noise, and so must what holds it back.
static double follow_noise(Trainer *trainer) {
    double change = shooting_update_noise(&trainer->shooting);
    trainer->shooting.stiffness *= change;
    shooting_survey(&trainer->shooting);
    shooting_repair(&trainer->shooting);
    return change;
}

static void train_level(Trainer *trainer, int rounds, double time_share) {
    double end = share_of_time(trainer, time_share);
    for (int round = 0; round < rounds && !is_late(trainer, end); round++) {
        take_round(trainer, ROUND, 3e-3);
        if (follow_noise(trainer) < 1.1)
            break;
    }
}

static void grow_windows(Trainer *trainer) {
    Shooting *shooting = &trainer->shooting;
    int runs = shooting->estimate->data->run_count;
    for (int poor_levels = 0;
         shooting->count > 1.1 * runs && poor_levels < 2 && !shooting->interrupted;) {
        double levels = log2((double)shooting->count / runs);
        context_progress(shooting->context, "training networks", 0.3 + 0.4 / (1 + levels));
        double share = shooting_merge(shooting, poor_levels == 1, true);
        poor_levels = share < 0.5 ? poor_levels + 1 : 0;
        if (share > 0.1)
            train_level(trainer, 2, 0.7 / (1 + levels));
    }
}

static void refit_job(Worker *worker, int item, void *shared) {
    const Shooting *shooting = shared;
    refine_start(worker, shooting->estimate, &shooting->windows[item], 4, 0, false);
}

static void go_back(Trainer *trainer, Snapshot snapshot) {
    copy_snapshot(trainer, snapshot, present(trainer));
    Estimate estimate = *trainer->shooting.estimate;
    Shooting unhurried = trainer->shooting;
    estimate.crew.deadline = INFINITY;
    unhurried.estimate = &estimate;
    unhurried.interrupted = false;
    shooting_each_window(&unhurried, refit_job, &unhurried);
}

// With the noise held, so that costs compare. It ends at the weights that did best on held-out
// runs.
static void train_while_it_helps(Trainer *trainer, Snapshot best) {
    const int most_rounds = 12, patience = 2;
    Shooting *shooting = &trainer->shooting;
    double lowest = held_out_cost(shooting), end = share_of_time(trainer, 0.75);
    bool is_best = true;
    copy_snapshot(trainer, present(trainer), best);
    for (int round = 0, idle = 0; round < most_rounds && idle < patience && !is_late(trainer, end);
         round++) {
        context_progress(shooting->context, "training networks", 0.7 + 0.25 * round / most_rounds);
        bool settled = take_round(trainer, ROUND, 1e-5);
        double cost = held_out_cost(shooting);
        idle = settled ? patience : cost < 0.98 * lowest ? 0 : idle + 1;
        is_best = cost <= lowest;
        if (is_best) {
            lowest = cost;
            copy_snapshot(trainer, present(trainer), best);
        }
    }
    if (!is_best)
        go_back(trainer, best);
}

// The variance of each unknown when the first `size` columns are free; NaN if that is unclear.
static bool find_variances(Trainer *trainer, const Equations *equations, int size,
                           double *variances) {
    const Unknowns *unknowns = trainer->unknowns;
    double *factor = ARENA_TAKE(trainer->shooting.arena, double, (size_t)size *(size_t)size);
    double *column = ARENA_TAKE(trainer->shooting.arena, double, size);
    if (!factor || !column)
        return false;
    for (ptrdiff_t i = 0; i < size; i++) {
        memcpy(&factor[i * size], &equations->curvature[i * equations->size],
               (size_t)size * sizeof(double));
        factor[i * size + i] *= 1 + 1e-12;
        if (i < unknowns->count)
            factor[i * size + i] +=
                0.01 / pow(unknown_scale(&unknowns->items[i], unknowns->coordinates[i]), 2);
    }
    bool definite = cholesky_factor(factor, size);
    for (int i = 0; i < unknowns->count; i++) {
        for (int j = 0; j < size; j++)
            column[j] = definite ? i == j : NAN;
        cholesky_solve(factor, size, column);
        variances[i] = column[i];
    }
    return true;
}

// Intervals are found with the weights held. Each then widens as its variance does when they are
// not.
static bool allow_for_weights(Trainer *trainer, Uncertainty *uncertainty) {
    const Unknowns *unknowns = trainer->unknowns;
    Shooting unhurried = trainer->shooting;
    Equations equations;
    double *held = ARENA_TAKE(unhurried.arena, double, 2 * unknowns->count);
    unhurried.interrupted = false;
    unhurried.estimate->crew.deadline = INFINITY;
    if (!held || !equations_create(&unhurried, &equations) ||
        !find_variances(trainer, &equations, unknowns->count, held) ||
        !find_variances(trainer, &equations, equations.size, &held[unknowns->count]))
        return false;
    for (int i = 0; i < unknowns->count; i++) {
        uncertainty->half_width[i] *= sqrt(held[unknowns->count + i] / held[i]);
        double scale = unknown_scale(&unknowns->items[i], unknowns->coordinates[i]);
        if (!uncertainty->reason[i] && !(uncertainty->half_width[i] < scale))
            uncertainty->reason[i] = "a network can take its place";
    }
    return true;
}

static bool has_shown_unknowns(const Trainer *trainer) {
    const Number *numbers = trainer->shooting.estimate->data->scene->numbers;
    for (int k = 0; k < trainer->unknowns->free_count; k++)
        if (!numbers[trainer->unknowns->free_numbers[k]].weight)
            return true;
    return false;
}

// The held-out runs join for a last round, once their error has been reported.
static bool finish_training(Trainer *trainer, Fit *fit, Uncertainty *uncertainty) {
    Shooting *shooting = &trainer->shooting;
    Data *data = shooting->estimate->data;
    report_held_out(shooting, fit);
    for (int r = 0; r < data->run_count; r++)
        data->runs[r].held_out = false;
    take_round(trainer, ROUND, 1e-4);
    shooting_update_noise(shooting);
    shooting->within_noise = shooting->count <= 1.5 * data->run_count &&
                             mean_log_noise(data) < trainer->short_noise + log(1.5);
    return measure_ranges(shooting) && (!has_shown_unknowns(trainer) ||
                                        (assess_uncertainty(shooting, &fit->arena, uncertainty) &&
                                         allow_for_weights(trainer, uncertainty)));
}

static bool cover_all_runs(Trainer *trainer, const Shooting *plain) {
    Shooting *shooting = &trainer->shooting;
    Data *data = shooting->estimate->data;
    shooting->estimate->holds_unmeasured &= plain->within_noise;
    for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
        bool had_windows = run->has_windows;
        if (!shooting_add_run(shooting, run, false))
            return false;
        run->has_windows = had_windows;
    }
    if (!shooting_guess(shooting, 0))
        return false;
    if (plain->within_noise)
        shooting_grow(shooting, false);
    else
        follow_noise(trainer);
    shooting_survey(shooting);
    return true;
}

static void limit_first_step(Shooting *shooting) {
    shooting->stiffness = 0;
    for (int w = 0; w < shooting->count; w++)
        if (isfinite(shooting->windows[w].cost))
            shooting->stiffness += FIRST_STIFFNESS * shooting->windows[w].cost;
}

// Whether a round or two lower the held-out cost by more than chance would.
static bool helps(Trainer *trainer) {
    double before = held_out_cost(&trainer->shooting);
    limit_first_step(&trainer->shooting);
    for (int round = 0; round < 2; round++) {
        bool settled = take_round(trainer, ROUND, 1e-3);
        if (held_out_cost(&trainer->shooting) < 0.98 * before - 20)
            return true;
        if (settled)
            break;
    }
    return false;
}

// Rounds of Adam, for as long as each clearly lowers the held-out cost. Returns whether any did.
static bool wide_training_helps(Trainer *trainer, int network) {
    const int most_rounds = 3;
    Shooting *shooting = &trainer->shooting;
    double end = share_of_time(trainer, 0.4);
    Snapshot before;
    if (!is_wide_potential(shooting->estimate->data->scene, network) ||
        !snapshot_create(trainer, &before))
        return false;
    int round = 0;
    for (; round < most_rounds && !is_late(trainer, end); round++) {
        context_progress(shooting->context, "training wide networks", 0.27 + 0.01 * round);
        copy_snapshot(trainer, present(trainer), before);
        double cost = held_out_cost(shooting);
        if (!train_wide_potential(shooting, network, (wall_seconds() + end) / 2,
                                  &trainer->hurried) ||
            !shooting_each_window(shooting, refit_job, shooting) ||
            !(held_out_cost(shooting) < 0.9 * cost - 20)) {
            go_back(trainer, before);
            break;
        }
        follow_noise(trainer);
    }
    return round > 0;
}

// Linkages are linear in the features, and are then learned almost exactly. So hidden layers join
// only if the held-out runs ask for them.
static bool hidden_layers_help(Trainer *trainer, Snapshot before) {
    const Scene *scene = trainer->shooting.estimate->data->scene;
    double *weights = trainer->unknowns->weights, stiffness = trainer->shooting.stiffness;
    copy_snapshot(trainer, present(trainer), before);
    bool had_any = false;
    for (const Network *net = scene->networks; net < scene->networks + scene->network_count; net++)
        if (network_is_linear(net, weights))
            network_randomize(net, &trainer->selection.random, weights);
        else
            had_any = true;
    for (int k = 0; k < scene->network_count; k++)
        had_any |= wide_training_helps(trainer, k);
    trainer->selection.takes_hidden = true;
    if (helps(trainer) || had_any)
        return true;
    trainer->selection.takes_hidden = false;
    trainer->shooting.stiffness = stiffness;
    go_back(trainer, before);
    return false;
}

// `spare` is for snapshots. False: the networks are not needed.
static bool train(Trainer *trainer, bool is_needed, Snapshot spare) {
    shooting_descend(&trainer->shooting, ROUND, 1e-3);
    activate_networks(trainer);
    is_needed |= helps(trainer);
    if (is_needed)
        train_level(trainer, FIRST_ROUNDS, 0.2);
    bool is_deep = hidden_layers_help(trainer, spare);
    if (is_deep)
        train_level(trainer, FIRST_ROUNDS, 0.3);
    else if (!is_needed)
        return false;
    trainer->short_noise = mean_log_noise(trainer->shooting.estimate->data);
    grow_windows(trainer);
    train_while_it_helps(trainer, spare);
    if (!is_deep && !is_late(trainer, trainer->deadline - 12 * trainer->iteration_time) &&
        hidden_layers_help(trainer, spare)) {
        grow_windows(trainer);
        train_while_it_helps(trainer, spare);
    }
    return true;
}

Training train_networks(Shooting *plain, Unknowns *unknowns, Fit *fit, Uncertainty *uncertainty) {
    Estimate *estimate = plain->estimate;
    Data *data = estimate->data;
    Trainer trainer = {.unknowns = unknowns, .deadline = estimate->crew.deadline};
    Shooting *shooting = &trainer.shooting;
    Snapshot untrained, spare;
    bool is_needed = needs_training_first(data->scene);
    if (!data->scene->network_count ||
        (!is_needed && (plain->interrupted || is_nearly_exact(data))))
        return TRAINING_NOT_NEEDED;
    if (!shooting_create(plain->context, plain->arena, estimate, shooting) ||
        !selection_create(plain->arena, data->scene, plain->context->seed, &trainer.selection))
        return (void)FAIL_MEMORY(plain->context), TRAINING_FAILED;
    if (!cover_all_runs(&trainer, plain))
        return TRAINING_FAILED;
    if (!measure_ranges(shooting) || !snapshot_create(&trainer, &untrained) ||
        !snapshot_create(&trainer, &spare))
        return (void)FAIL_MEMORY(plain->context), TRAINING_FAILED;
    context_progress(plain->context, "training networks", 0.25);
    Training result = train(&trainer, is_needed, spare) ? TRAINING_DONE : TRAINING_NOT_NEEDED;
    if (result == TRAINING_NOT_NEEDED)
        copy_snapshot(&trainer, untrained, present(&trainer));
    else if (finish_training(&trainer, fit, uncertainty))
        *plain = *shooting;
    else
        result = ((void)FAIL_MEMORY(plain->context), TRAINING_FAILED);
    plain->interrupted |= trainer.hurried;
    unknowns->selection = NULL;
    estimate->crew.deadline = trainer.deadline;
    return result;
}
