#include "plan/search.h"

#include <stdlib.h>

#include "base/random.h"
#include "math/quasi_newton.h"

// A round tries SAMPLES random values and descends from the most promising DESCENTS of them.
enum { SAMPLES = 512, DESCENTS = 8, SCOUTING_ITERATIONS = 60, MOST_ROUNDS = 1000 };
enum { PATIENCE = 4 }; // rounds without a gain, where impacts make the loss rough
// Relative gains at which a descent ends. Without effort the loss should fall to zero, and one that
// falls slowly is better left for another start.
static const double EFFORT_STALL = 1e-3, ZERO_SEEKING_STALL = 5e-2, FINAL_STALL = 1e-6;
enum { MOST_HOPS = 16 };
static const double FIRST_HOP = 0.04; // of the duration
// A plan is fragile when a nudge of this share of the scales adds that much to a goal's miss. The
// search ranks it by its loss after the nudge, since a model's errors would upset it as well.
static const double NUDGE = 1e-4, FRAGILE = 1e-3;
static const double SOLVED = 1e-22; // of the loss at the start

typedef struct {
    int index;
    int lacks; // missing impacts, and goals that are still unmoved
    double loss;
    long impacts;
} Sample;

typedef struct {
    double *values;
    Evaluation outcome;
    Minimum minimum;
} Candidate;

typedef struct {
    const Task *task;
    const PlanOptions *options;
    Plan *plan;
    const Ranks *ranks;
    uint64_t seed;
    double deadline;
    double stalled; // for all descents but the last

    double *metric; // a control's rows count together as much as one number
    int round;
    bool hopped;
    Sample samples[SAMPLES];
    Candidate candidates[DESCENTS];
} Search;

static bool candidate_create(Arena *arena, const Task *task, Candidate *candidate) {
    *candidate = (Candidate){.values = ARENA_TAKE(arena, double, task->rollout.size),
                             .outcome.goals = ARENA_NEW(arena, GoalResult, task->goal_count)};
    return candidate->values && candidate->outcome.goals;
}

// Moves each number by about `reach` of its scale; a control, by a line in time. A move past a
// bound lands anywhere between the centre and that bound.
static void scatter(const Task *task, const double *scales, const double *center, double reach,
                    Random *random, double *values) {
    const Rollout *rollout = &task->rollout;
    for (const Variable *variable = rollout->variables;
         variable < rollout->variables + rollout->variable_count; variable++)
        for (int c = 0; c < variable->width; c++) {
            double shift = random_normal(random), tilt = random_normal(random);
            double share = random_uniform(random, 0, 1);
            for (int row = 0; row < variable->rows; row++) {
                int i = variable->offset + row * variable->width + c;
                double phase = (row + 0.5) / variable->rows - 0.5;
                double value = center[i] + reach * scales[i] * (shift + tilt * phase);
                double bounded = fmin(fmax(value, task->lower[i]), task->upper[i]);
                values[i] = bounded == value ? value : center[i] + share * (bounded - center[i]);
            }
        }
}

// The same slight change of every number, in one direction or the other.
static bool evaluate_nudged(Worker *worker, const Task *task, const double *scales,
                            const double *values, int sign, Candidate *nudged) {
    Random random = random_stream(0, 0);
    scatter(task, scales, values, sign * NUDGE, &random, nudged->values);
    return task_evaluate(worker, task, nudged->values, &nudged->outcome, NULL);
}

static void measure_fragility(Worker *worker, const Search *search, Candidate *candidate) {
    const Task *task = search->task;
    ArenaMark mark = arena_mark(&worker->scratch);
    Evaluation *outcome = &candidate->outcome;
    Candidate nudged;
    worker->out_of_memory |= !candidate_create(&worker->scratch, task, &nudged);
    for (int sign = -1; !worker->out_of_memory && sign <= 1; sign += 2) {
        bool done =
            evaluate_nudged(worker, task, search->plan->scales, candidate->values, sign, &nudged);
        for (int g = 0; done && g < task->goal_count; g++) {
            const Goal *goal = &task->goals[g];
            if (goal->weight > 0 && goal_miss(goal, &nudged.outcome.goals[g]) >
                                        goal_miss(goal, &outcome->goals[g]) + FRAGILE)
                outcome->shaken_loss = fmax(outcome->shaken_loss, nudged.outcome.loss);
        }
    }
    arena_release(&worker->scratch, mark);
}

// A descent never gives up an impact that a goal needs. While it `keeps_touch`, neither does it
// step to where nothing moves the goals, from which there would be no way back.
typedef struct {
    Worker *worker;
    const Task *task;
    Evaluation *outcome;
    int most_missing;
    bool keeps_touch;
} Slope;

static double evaluate_slope(void *self, const double *values, double *gradient) {
    Slope *slope = self;
    const Evaluation *outcome = slope->outcome;
    if (!task_evaluate(slope->worker, slope->task, values, slope->outcome, gradient))
        return INFINITY;
    bool lost = slope->keeps_touch && outcome->flat && !outcome->reached;
    return lost || outcome->missing_count > slope->most_missing ? INFINITY : outcome->loss;
}

static void descend(Worker *worker, const Search *search, int iterations, double stalled,
                    bool keeps_touch, Candidate *candidate) {
    const Task *task = search->task;
    candidate->minimum = (Minimum){.converged = true};
    if (!task_evaluate(worker, task, candidate->values, &candidate->outcome, NULL))
        return;
    Slope slope = {worker, task, &candidate->outcome, candidate->outcome.missing_count,
                   keeps_touch};
    Minimization problem = {.size = task->rollout.size,
                            .lower = task->lower,
                            .upper = task->upper,
                            .scales = search->metric,
                            .evaluate = evaluate_slope,
                            .self = &slope,
                            .most_iterations = iterations,
                            .enough = SOLVED * fmin(1, search->plan->first_loss),
                            .stalled = stalled,
                            .deadline = search->deadline,
                            .stop = worker->context.stop};
    if (!quasi_newton_minimize(&worker->scratch, &problem, candidate->values, &candidate->minimum))
        worker->out_of_memory = true;
    task_evaluate(worker, task, candidate->values, &candidate->outcome, NULL);
    if (search->plan->starts > 1 && !task_costs_effort(task) && isfinite(candidate->outcome.loss))
        measure_fragility(worker, search, candidate);
}

static bool is_better(const Evaluation *a, const Evaluation *b, double margin) {
    if (isfinite(a->loss) && a->missing_count != b->missing_count)
        return a->missing_count < b->missing_count;
    return fmax(a->loss, a->shaken_loss) < fmax(b->loss, b->shaken_loss) * (1 - margin);
}

static void offer(const Search *search, const Candidate *candidate) {
    Plan *plan = search->plan;
    plan->iterations += candidate->minimum.iterations;
    if (!is_better(&candidate->outcome, &plan->outcome, 0))
        return;
    GoalResult *goals = plan->outcome.goals;
    memcpy(plan->values, candidate->values, (size_t)search->task->rollout.size * sizeof(double));
    memcpy(goals, candidate->outcome.goals, (size_t)search->task->goal_count * sizeof *goals);
    plan->outcome = candidate->outcome;
    plan->outcome.goals = goals;
}

static void move_candidate(Parcel *parcel, int index, void *shared) {
    Search *search = shared;
    Candidate *candidate = &search->candidates[index];
    GoalResult *goals = candidate->outcome.goals;
    parcel_move(parcel, candidate->values, (size_t)search->task->rollout.size * sizeof(double));
    parcel_move(parcel, goals, (size_t)search->task->goal_count * sizeof *goals);
    PARCEL_MOVE(parcel, candidate->outcome);
    PARCEL_MOVE(parcel, candidate->minimum);
    candidate->outcome.goals = goals;
}

// Descends from the best so far as long as that helps.
static void refine(Worker *worker, Search *search, double stalled) {
    Candidate *candidate = &search->candidates[0];
    int left = search->options->iterations;
    if (search->plan->starts == 1 && !search->hopped) // it goes on with the first descent
        left -= search->plan->iterations;
    for (int keeps_touch = 1; keeps_touch >= 0 && left > 0; keeps_touch--) {
        memcpy(candidate->values, search->plan->values,
               (size_t)search->task->rollout.size * sizeof(double));
        if (is_own_rank(search->ranks, 0)) // one clock ends it
            descend(worker, search, left, stalled, keeps_touch, candidate);
        ranks_hand_over(search->ranks, &(Handover){1, move_candidate, .self = search}, 0);
        offer(search, candidate);
        left -= candidate->minimum.iterations;
        search->plan->converged = candidate->minimum.converged;
    }
}

// Plays every control `stretch` times slower, and weaker by its square, which leaves the path of a
// free mass as it is.
static void stretch_controls(const Task *task, const double *from, double stretch, double *to) {
    const Rollout *rollout = &task->rollout;
    memcpy(to, from, (size_t)rollout->size * sizeof(double));
    for (const Variable *variable = rollout->variables;
         variable < rollout->variables + rollout->variable_count; variable++)
        for (int row = 0; variable_is_control(variable) && row < variable->rows; row++) {
            int source = variable_row(variable, (row + 0.5) / variable->rate / stretch);
            for (int c = 0, i = variable->offset + row * variable->width; c < variable->width;
                 c++, i++) {
                double value = from[i + (source - row) * variable->width] / (stretch * stretch);
                to[i] = fmin(fmax(value, task->lower[i]), task->upper[i]);
            }
        }
}

static void scout(Worker *worker, int index, void *shared) {
    Search *search = shared;
    int iterations = (int)smaller(search->options->iterations, SCOUTING_ITERATIONS);
    descend(worker, search, iterations, search->stalled, true, &search->candidates[index]);
}

// Descends from the first `count` candidates, and keeps the best. False when time ran out.
static bool scout_candidates(const Crew *crew, Search *search, int count) {
    for (int k = 0; k < count; k++) {
        search->candidates[k].outcome.loss = INFINITY;
        search->candidates[k].minimum.iterations = 0;
    }
    bool in_time =
        crew_spread(crew, &(Handover){count, move_candidate, .self = search}, scout, search);
    for (int k = 0; k < count; k++)
        offer(search, &search->candidates[k]);
    return in_time;
}

// Effort is paid for a whole row of a control, even if an impact makes its remainder useless. So
// the loss has a shallow minimum wherever an impact meets the end of a row. This hops between them.
static void retime(const Crew *crew, Search *search) {
    const Task *task = search->task;
    Plan *plan = search->plan;
    if (!task_costs_effort(task) || !plan->outcome.impacts || !plan->converged)
        return;
    int rows = 1;
    for (int k = 0; k < task->rollout.variable_count; k++)
        rows = (int)larger(rows, task->rollout.variables[k].rows);
    double hop = larger(FIRST_HOP, 2.0 / rows);
    for (int attempt = 0; attempt < MOST_HOPS && hop * rows >= 1.5 && hop < 1; attempt++) {
        Evaluation before = plan->outcome;
        for (int k = 0; k < 2; k++)
            stretch_controls(task, plan->values, k ? 1 + hop : 1 / (1 + hop),
                             search->candidates[k].values);
        search->hopped = true;
        if (!scout_candidates(crew, search, 2))
            break;
        hop /= is_better(&plan->outcome, &before, EFFORT_STALL / 10) ? 1 : 2;
    }
}

// Every fourth sample looks near the best so far, and the others far around the start.
static bool is_near(int index) {
    return index % 4 == 0;
}

static void draw_sample(const Search *search, int index, double *values) {
    Random random = random_stream(search->seed, (uint64_t)search->round * SAMPLES + index);
    double farthest = fmin(4 + search->round, 10);
    double reach = is_near(index) ? exp(random_uniform(&random, log(0.02), log(0.5)))
                                  : exp(random_uniform(&random, log(0.25), log(farthest)));
    scatter(search->task, search->plan->scales,
            is_near(index) ? search->plan->values : search->task->start, reach, &random, values);
}

static bool is_same_distance(const GoalResult *a, const GoalResult *b) {
    return fabs(a->distance - b->distance) <= 1e-11 * a->distance;
}

static void try_sample(Worker *worker, int index, void *shared) {
    Search *search = shared;
    const Plan *plan = search->plan;
    Candidate trial;
    if (!candidate_create(&worker->scratch, search->task, &trial)) {
        worker->out_of_memory = true;
        return;
    }
    draw_sample(search, index, trial.values);
    int lacks = 2 * search->task->goal_count + 1;
    if (task_evaluate(worker, search->task, trial.values, &trial.outcome, NULL)) {
        lacks = trial.outcome.missing_count;
        for (int g = 0; g < search->task->goal_count; g++)
            lacks += plan->unmoved[g] &&
                     is_same_distance(&plan->outcome.goals[g], &trial.outcome.goals[g]);
    }
    search->samples[index] = (Sample){index, lacks, trial.outcome.loss, trial.outcome.impacts};
}

static void move_sample(Parcel *parcel, int index, void *shared) {
    PARCEL_MOVE(parcel, ((Search *)shared)->samples[index]);
}

static int compare_samples(const void *left, const void *right) {
    const Sample *a = left, *b = right;
    if (a->lacks != b->lacks)
        return a->lacks - b->lacks;
    return a->loss != b->loss ? (a->loss > b->loss) - (a->loss < b->loss) : a->index - b->index;
}

// Near samples tend to return to the best so far, so they get few of the descents.
static void choose_candidates(Search *search, int count) {
    qsort(search->samples, SAMPLES, sizeof(Sample), compare_samples);
    for (int k = 0, chosen = 0, near = 0; chosen < count; k++) {
        int index = search->samples[k].index;
        if (is_near(index) && ++near > count / 4)
            continue;
        draw_sample(search, index, search->candidates[chosen++].values);
    }
}

static bool has_unmoved_goal(const Search *search) {
    for (int g = 0; g < search->task->goal_count; g++)
        if (search->plan->unmoved[g])
            return true;
    return search->plan->outcome.missing_count > 0;
}

// Where effort is traded against the goals, missing them is no sign of a poor minimum.
static bool should_look_further(const Search *search) {
    const Plan *plan = search->plan;
    bool solved = plan->outcome.reached && plan->outcome.shaken_loss == 0;
    if (solved || plan->starts >= search->options->starts)
        return false;
    return has_unmoved_goal(search) || search->round > 0 ||
           (plan->converged && !task_costs_effort(search->task));
}

static void search_rounds(Context *context, const Crew *crew, Search *search) {
    Plan *plan = search->plan;
    for (int fruitless = 0; search->round < MOST_ROUNDS; search->round++) {
        if (!find_unmoved_goals(crew, search->task, plan) || !should_look_further(search) ||
            !crew_spread(crew, &(Handover){SAMPLES, move_sample, .self = search}, try_sample,
                         search))
            return;
        int count = (int)smaller(DESCENTS, search->options->starts - plan->starts);
        choose_candidates(search, count);
        Evaluation before = plan->outcome;
        plan->starts += count;
        bool in_time = scout_candidates(crew, search, count);
        context_progress(context, "searching", (double)plan->starts / search->options->starts);
        if (is_better(&plan->outcome, &before, 0))
            refine(&crew->workers[0], search, search->stalled);
        bool gained = is_better(&plan->outcome, &before, before.reached ? 1 : 0.01), rough = false;
        for (int k = 0; k < SAMPLES; k++)
            rough |= search->samples[k].impacts > 0;
        fruitless = gained ? 0 : fruitless + 1;
        int patience = has_unmoved_goal(search) ? 2 * PATIENCE : rough ? PATIENCE : 1;
        if (!in_time || fruitless >= patience)
            return;
    }
}

bool search_for_plan(Context *context, const Crew *crew, const Task *task,
                     const PlanOptions *options, Plan *plan) {
    const Rollout *rollout = &task->rollout;
    Arena arena = {0};
    Search search = {.task = task,
                     .options = options,
                     .plan = plan,
                     .ranks = crew->ranks,
                     .seed = context->seed,
                     .deadline = crew->deadline,
                     .stalled = task_costs_effort(task) ? EFFORT_STALL : ZERO_SEEKING_STALL,
                     .metric = ARENA_TAKE(&arena, double, rollout->size)};
    bool ready = search.metric;
    for (int k = 0; ready && k < DESCENTS; k++)
        ready = candidate_create(&arena, task, &search.candidates[k]);
    for (int k = 0; ready && k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        for (int i = variable->offset; i < variable->offset + variable->rows * variable->width; i++)
            search.metric[i] = plan->scales[i] * sqrt(variable->rows);
    }
    if (ready) {
        plan->starts = 1;
        refine(&crew->workers[0], &search, search.stalled);
        search_rounds(context, crew, &search);
        retime(crew, &search);
        if (plan->converged)
            refine(&crew->workers[0], &search, FINAL_STALL);
    }
    arena_free(&arena);
    return ready && !crew_is_out_of_memory(crew);
}

// Nudges every number, both ways in case a bound holds some.
bool find_unmoved_goals(const Crew *crew, const Task *task, Plan *plan) {
    Worker *worker = &crew->workers[0];
    bool any = false;
    for (int g = 0; g < task->goal_count; g++) {
        const Goal *goal = &task->goals[g];
        plan->unmoved[g] = goal->weight > 0 && !goal_is_reached(goal, &plan->outcome.goals[g]);
        any |= plan->unmoved[g];
    }
    Candidate nudged;
    ArenaMark mark = arena_mark(&worker->scratch);
    if (!candidate_create(&worker->scratch, task, &nudged))
        return worker_lacks_memory(worker);
    for (int sign = -1; any && sign <= 1; sign += 2) {
        bool done = evaluate_nudged(worker, task, plan->scales, plan->values, sign, &nudged);
        any = false;
        for (int g = 0; g < task->goal_count; g++) {
            plan->unmoved[g] &=
                done && is_same_distance(&plan->outcome.goals[g], &nudged.outcome.goals[g]);
            any |= plan->unmoved[g];
        }
    }
    arena_release(&worker->scratch, mark);
    return !worker->out_of_memory;
}
