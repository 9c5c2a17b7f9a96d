#include "plan/loss.h"

#include "model/joint.h"

static const double REACHED = 1e-5; // the largest goal_miss

typedef struct {
    const Task *task;
    Evaluation *outcome;
    Frame *frames; // of which a goal's watches fill those that it reads
} Judge;

// The bodies whose frames a goal needs from its impact. Returns their count.
static int list_watched(const Goal *goal, int bodies[MOST_JOINT_BODIES + 1]) {
    const SceneJoint *joint = goal->signal->joint;
    int count = 0;
    if (!goal_is_at_impact(goal))
        return 0;
    bodies[count++] = goal->signal->body;
    for (int end = 0; joint && end < joint->kind->body_count; end++)
        if (joint->bodies[end] != WORLD)
            bodies[count++] = joint->bodies[end];
    return count;
}

bool task_crew_create(const Context *context, const Task *task, Crew *crew) {
    int watch_count = 0, bodies[MOST_JOINT_BODIES + 1];
    for (int g = 0; g < task->goal_count; g++)
        watch_count += list_watched(&task->goals[g], bodies);
    if (!crew_create(context, &task->rollout.scene, watch_count, crew))
        return false;
    for (int k = 0; k < crew->count; k++) {
        Watch *watch = crew->workers[k].simulation->state.watches;
        for (const Goal *goal = task->goals; goal < task->goals + task->goal_count; goal++)
            for (int b = 0; b < list_watched(goal, bodies); b++)
                *watch++ = (Watch){.a = goal->between[0],
                                   .b = goal->between[1],
                                   .count = goal->count,
                                   .body = bodies[b]};
    }
    return true;
}

// A quaternion and its negative are one orientation, so the nearer of the two counts.
static GoalResult measure(const Simulation *simulation, const Frame *frames, const Goal *goal,
                          double time, Slot loss) {
    Reading reading = signal_read(simulation->tape, simulation->model, frames,
                                  &simulation->state.nodes, goal->signal);
    GoalResult result = {.time = time};
    double alignment = 0, square = 0, slopes[4] = {0};
    for (int c = 0; goal->signal->kind == SIGNAL_ORIENTATION && c < 4; c++)
        alignment += reading.value[c] * goal->target[c];
    for (int c = 0; c < goal->signal->width; c++) {
        result.value[c] = reading.value[c];
        if (isnan(goal->target[c]))
            continue;
        double error = reading.value[c] - (alignment < 0 ? -1 : 1) * goal->target[c];
        square += error * error;
        slopes[c] = 2 * goal->weight * error;
    }
    result.distance = sqrt(square);
    link_reading(simulation->tape, loss, goal->signal, &reading, slopes);
    return result;
}

static void observe(void *self, Simulation *simulation, bool at_stop, Slot loss) {
    const Judge *judge = self;
    const State *state = &simulation->state;
    Watch *watch = state->watches;
    for (int g = 0; g < judge->task->goal_count; g++) {
        const Goal *goal = &judge->task->goals[g];
        GoalResult *result = &judge->outcome->goals[g];
        if (!goal_is_at_impact(goal)) {
            if (at_stop && fabs(state->time - goal->time) <= SAME_STOP)
                *result = measure(simulation, state->frames, goal, goal->time, loss);
            continue;
        }
        int bodies[MOST_JOINT_BODIES + 1], count = list_watched(goal, bodies);
        if (!isnan(watch->time) && !watch->read) {
            for (int b = 0; b < count; b++)
                judge->frames[bodies[b]] = watch[b].frame;
            *result = measure(simulation, judge->frames, goal, watch->time, loss);
            watch->read = true;
        } else if (!watch->read && state->time >= judge->task->rollout.duration) {
            *result = measure(simulation, state->frames, goal, state->time, loss);
            result->missing = true;
            result->impacts = watch->seen;
        }
        watch += count;
    }
}

double goal_miss(const Goal *goal, const GoalResult *result) {
    double size = 1;
    for (int c = 0; c < goal->signal->width; c++)
        size = fmax(size, fabs(goal->target[c]));
    return result->missing ? INFINITY : result->distance / size;
}

bool goal_is_reached(const Goal *goal, const GoalResult *result) {
    return goal_miss(goal, result) <= REACHED;
}

static double add_effort(const Task *task, const double *values, double *gradient) {
    const Rollout *rollout = &task->rollout;
    double sum = 0;
    for (int k = 0; task->effort > 0 && k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        for (int row = 0; variable_is_control(variable) && row < variable->rows; row++) {
            double weight = task->effort *
                            smaller(1 / variable->rate, rollout->duration - row / variable->rate);
            for (int c = 0, i = variable->offset + row * variable->width; c < variable->width;
                 c++, i++) {
                sum += weight * values[i] * values[i];
                if (gradient)
                    gradient[i] += 2 * weight * values[i];
            }
        }
    }
    return sum;
}

bool task_evaluate(Worker *worker, const Task *task, const double *values, Evaluation *outcome,
                   double *gradient) {
    const Rollout *rollout = &task->rollout;
    *outcome = (Evaluation){.loss = INFINITY, .goals = outcome->goals};
    ArenaMark mark = arena_mark(&worker->scratch);
    Judge judge = {task, outcome, ARENA_TAKE(&worker->scratch, Frame, rollout->scene.body_count)};
    if (!judge.frames)
        return worker_lacks_memory(worker);
    Observer observer = {observe, &judge};
    bool done = gradient ? rollout_pull(worker, rollout, values, observer, gradient)
                         : rollout_run(worker, rollout, values, observer);
    arena_release(&worker->scratch, mark);
    if (!done)
        return false;
    outcome->doubts = worker->simulation->doubts;
    outcome->impacts = worker->simulation->impacts;
    outcome->reached = true;
    outcome->flat = gradient;
    for (int i = 0; gradient && i < rollout->size; i++)
        outcome->flat &= gradient[i] == 0 || task->lower[i] == task->upper[i];
    double loss = add_effort(task, values, gradient);
    for (int g = 0; g < task->goal_count; g++) {
        const Goal *goal = &task->goals[g];
        const GoalResult *result = &outcome->goals[g];
        loss += goal->weight * result->distance * result->distance;
        outcome->missing_count += result->missing;
        outcome->reached &= goal->weight == 0 || goal_is_reached(goal, result);
    }
    if (!isfinite(loss))
        return FAIL_RUN(&worker->context,
                        "%s: the loss is beyond the range of numbers; lower the "
                        "weights or the targets",
                        task->path);
    outcome->loss = loss;
    return true;
}
