#include "step/adjoint.h"

// The tape starts with the loss and the flat vector, so their adjoints gather over all stretches.
enum { LOSS_SLOT = 1, FIRST_VALUE_SLOT = 2 };

// The equal steps between two stops, as simulation_advance takes them.
typedef struct {
    double start, stop;
    double count, taken;
} Stride;

typedef struct {
    Worker *worker;
    Simulation *simulation;
    const Rollout *rollout;
    const double *values;
    Observer observer;
    Stride stride;
} Runner;

typedef struct Checkpoint {
    State state;
    Load *inputs;
    Stride stride;
    struct Checkpoint *previous;
} Checkpoint;

void link_reading(Tape *tape, Slot loss, const Signal *signal, const Reading *reading,
                  const double slopes[4]) {
    if (!tape)
        return;
    if (signal->kind != SIGNAL_ORIENTATION) {
        tape_link(tape, loss, 1, reading->slot, signal->width, slopes);
        return;
    }
    // A turn t changes the quaternion by t q / 2.
    const double *q = reading->value;
    Quat slope = {slopes[0], vec3(slopes[1], slopes[2], slopes[3])};
    Vec3 by_turn = vec3_scale(0.5, quat_multiply(slope, (Quat){q[0], vec3(-q[1], -q[2], -q[3])}).v);
    tape_link(tape, loss, 1, reading->slot, 3, &by_turn);
}

static Real value_at(const Runner *runner, int index) {
    return (Real){runner->values[index], runner->simulation->tape ? FIRST_VALUE_SLOT + index : 0};
}

static Real3 control_vector(const Runner *runner, int first, int width) {
    const double *row = &runner->values[first];
    if (width == 3)
        return (Real3){vec3(row[0], row[1], row[2]), value_at(runner, first).slot};
    Tape *tape = runner->simulation->tape;
    Real3 vector = {width == 2 ? vec3(row[0], row[1], 0) : vec3(0, 0, row[0]),
                    tape_slots(tape, true, 3)};
    if (tape)
        tape_link_scaled(tape, vector.slot + (width == 2 ? 0 : 2), FIRST_VALUE_SLOT + first, width,
                         1);
    return vector;
}

static void apply_controls(const Runner *runner) {
    Simulation *simulation = runner->simulation;
    for (int k = 0; k < runner->rollout->variable_count; k++) {
        const Variable *variable = &runner->rollout->variables[k];
        if (!variable_is_control(variable))
            continue;
        int row = variable_row(variable, runner->stride.start);
        Load input = simulation->inputs[variable->signal->body];
        *(variable->signal->kind == SIGNAL_FORCE ? &input.force : &input.torque) =
            control_vector(runner, variable->offset + row * variable->width, variable->width);
        simulation_set_input(simulation, variable->signal->body, input);
    }
}

static bool is_finished(const Runner *runner) {
    return runner->simulation->state.time >= runner->rollout->duration;
}

static void begin_stride(Runner *runner) {
    double now = runner->simulation->state.time, stop = rollout_next_stop(runner->rollout, now);
    runner->stride = (Stride){now, stop, simulation_step_count(runner->simulation, stop - now), 0};
    apply_controls(runner);
}

static bool take_step(Runner *runner) {
    Stride *stride = &runner->stride;
    bool at_stop = ++stride->taken >= stride->count;
    double until =
        at_stop ? stride->stop
                : stride->start + (stride->stop - stride->start) * stride->taken / stride->count;
    if (!simulation_advance(&runner->worker->context, runner->simulation, until))
        return false;
    if (at_stop)
        begin_stride(runner);
    runner->observer.observe(runner->observer.self, runner->simulation, at_stop, LOSS_SLOT);
    return true;
}

static bool take_steps(Runner *runner, double count) {
    for (long k = 0; (double)k < count && !is_finished(runner); k++)
        if (!take_step(runner))
            return false;
    return true;
}

static bool start_as_written(const Runner *runner, Tape *tape) {
    Simulation *simulation = runner->simulation;
    const Rollout *rollout = runner->rollout;

    simulation->script =
        rollout->script.cue_count || rollout->script.pushes ? &rollout->script : NULL;
    simulation->tape = tape;
    simulation->differentiable = tape;
    for (int k = 0; k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        for (int c = 0; !variable_is_control(variable) && c < variable->width; c++)
            simulation->model->numbers[variable->numbers[c]] =
                value_at(runner, variable->offset + c);
    }
    if (!model_evaluate(&runner->worker->context, tape, simulation->model))
        return false;
    simulation_reset(simulation, 0);
    return simulation_settle_aloud(&runner->worker->context, simulation);
}

static bool start(Runner *runner, Tape *tape) {
    Simulation *simulation = runner->simulation;
    runner->worker->context.status = STATUS_OK;
    if (runner->rollout->start
            ? !runner->rollout->start(runner->observer.self, tape, FIRST_VALUE_SLOT)
            : !start_as_written(runner, tape))
        return false;
    begin_stride(runner);
    runner->observer.observe(runner->observer.self, simulation, true, LOSS_SLOT);
    return true;
}

bool rollout_run(Worker *worker, const Rollout *rollout, const double *values, Observer observer) {
    Runner runner = {worker, worker->simulation, rollout, values, observer, {0, 0, 0, 0}};
    return start(&runner, NULL) && take_steps(&runner, INFINITY);
}

// Puts a new checkpoint at the head of the list.
static bool save(const Runner *runner, Checkpoint **latest) {
    const Scene *scene = &runner->rollout->scene;
    const Simulation *simulation = runner->simulation;
    Arena *arena = &runner->worker->scratch;
    Checkpoint *checkpoint = ARENA_TAKE(arena, Checkpoint, 1);
    if (!checkpoint)
        return worker_lacks_memory(runner->worker);
    *checkpoint = (Checkpoint){.inputs = ARENA_TAKE(arena, Load, scene->body_count),
                               .stride = runner->stride,
                               .previous = *latest};
    *latest = checkpoint;
    if (!checkpoint->inputs ||
        !state_create(arena, scene, simulation->state.watch_count, &checkpoint->state) ||
        !state_add_nodes(arena, scene, &checkpoint->state) ||
        !state_copy(scene, &simulation->state, &checkpoint->state))
        return worker_lacks_memory(runner->worker);
    memcpy(checkpoint->inputs, simulation->inputs, (size_t)scene->body_count * sizeof(Load));
    return true;
}

// Whether a checkpoint carries this vector's derivative. The others are the model's or constant.
static bool is_carried(const Scene *scene, int body, int vector) {
    return scene->bodies[body].motion == MOTION_FREE &&
           (vector % 2 == 0 || scene->bodies[body].spins);
}

// The frames get FRAME_SLOTS new slots each.
static bool restore(Runner *runner, const Checkpoint *checkpoint) {
    const Scene *scene = &runner->rollout->scene;
    Simulation *simulation = runner->simulation;
    if (!state_copy(scene, &checkpoint->state, &simulation->state))
        return worker_lacks_memory(runner->worker);
    Slot first = tape_slots(simulation->tape, true, scene->body_count * FRAME_SLOTS);
    for (int b = 0; b < scene->body_count; b++)
        for (int v = 0; scene->bodies[b].motion != MOTION_FIXED && v < FRAME_VECTORS; v++)
            *frame_slot(&simulation->state.frames[b], v) =
                is_carried(scene, b, v) ? first + b * FRAME_SLOTS + 3 * v : 0;
    memcpy(simulation->inputs, checkpoint->inputs, (size_t)scene->body_count * sizeof(Load));
    runner->stride = checkpoint->stride;
    apply_controls(runner);
    return true;
}

// d loss += carried . d frames: what the rest of the run makes of them.
static void link_frames(Tape *tape, const Scene *scene, Frame *frames, const double *carried) {
    for (int b = 0; b < scene->body_count; b++)
        for (int v = 0; v < FRAME_VECTORS; v++)
            if (is_carried(scene, b, v))
                tape_link(tape, LOSS_SLOT, 1, *frame_slot(&frames[b], v), 3,
                          &carried[b * FRAME_SLOTS + 3 * v]);
}

// Makes room for the adjoints of the whole tape, and clears those from `first` on.
static bool clear_adjoints(Worker *worker, Slot first) {
    const Tape *tape = &worker->sweep.tape;
    if (tape->out_of_memory ||
        !ARRAY_RESERVE(worker->sweep.adjoints, worker->sweep.capacity, tape->end.slots))
        return worker_lacks_memory(worker);
    memset(worker->sweep.adjoints + first, 0, (size_t)(tape->end.slots - first) * sizeof(double));
    worker->sweep.adjoints[LOSS_SLOT] = 1;
    return true;
}

// A step's tape is larger than a checkpoint, so stretches are shorter than the square root.
static double stretch_length(const Runner *runner) {
    const Rollout *rollout = runner->rollout;
    double rate = larger(rollout->rate, 1 / simulation_longest_step(runner->simulation));
    for (int k = 0; k < rollout->variable_count; k++)
        rate = larger(rate, rollout->variables[k].rate);
    return ceil(sqrt(rate * (rollout->duration - runner->simulation->state.time) +
                     (double)rollout->script.changes.count) /
                2);
}

// Differentiates the run from here on, and leaves that on the tape as links from the present state.
static bool pull_remainder(Runner *runner, Checkpoint **latest) {
    Simulation *simulation = runner->simulation;
    const Scene *scene = &runner->rollout->scene;
    Worker *worker = runner->worker;
    Tape *tape = simulation->tape;
    TapeMark head = tape_mark(tape);
    double length = stretch_length(runner);
    size_t carried_count = (size_t)scene->body_count * FRAME_SLOTS;
    double *carried = ARENA_NEW(&worker->scratch, double, carried_count);
    if (!carried)
        return worker_lacks_memory(worker);

    simulation->tape = NULL;
    while (!is_finished(runner))
        if (!save(runner, latest) || !take_steps(runner, length))
            return false;
    simulation->tape = tape;

    for (Checkpoint *checkpoint = *latest; checkpoint; checkpoint = checkpoint->previous) {
        if (!restore(runner, checkpoint) || !take_steps(runner, length))
            return false;
        link_frames(tape, scene, simulation->state.frames, carried);
        if (!clear_adjoints(worker, head.slots))
            return false;
        tape_pull(tape, head, tape->end, worker->sweep.adjoints);
        memcpy(carried, worker->sweep.adjoints + head.slots, carried_count * sizeof(double));
        tape_rewind(tape, head);
        if (!checkpoint->previous)
            link_frames(tape, scene, checkpoint->state.frames, carried);
    }
    return !tape->out_of_memory || worker_lacks_memory(worker);
}

static size_t tape_bytes(const Tape *tape) {
    return tape->end.links * sizeof(Link) + tape->end.numbers * sizeof(double);
}

bool rollout_pull(Worker *worker, const Rollout *rollout, const double *values, Observer observer,
                  double *gradient) {
    Runner runner = {worker, worker->simulation, rollout, values, observer, {0, 0, 0, 0}};
    Tape *tape = &worker->sweep.tape;
    tape_clear(tape);
    tape_slots(tape, true, 1 + rollout->size);
    bool done = start(&runner, tape);
    while (done && !is_finished(&runner) && tape_bytes(tape) < rollout->recorded_at_once)
        done = take_step(&runner);
    done = done && clear_adjoints(worker, 0);
    if (done && !is_finished(&runner)) {
        ArenaMark mark = arena_mark(&worker->scratch);
        Checkpoint *latest = NULL;
        done = pull_remainder(&runner, &latest);
        for (; latest; latest = latest->previous)
            state_free(&latest->state);
        arena_release(&worker->scratch, mark);
    }
    if (!done)
        return false;
    tape_pull(tape, (TapeMark){0}, tape->end, worker->sweep.adjoints);
    if (tape->out_of_memory)
        return worker_lacks_memory(worker);
    for (int i = 0; i < rollout->size; i++) {
        gradient[i] = worker->sweep.adjoints[FIRST_VALUE_SLOT + i];
        if (!isfinite(gradient[i]))
            return FAIL_RUN(&worker->context,
                            "the gradient is beyond the range of numbers, as that of a long "
                            "chaotic run is; shorten the duration");
    }
    return true;
}

void warn_of_doubts(Context *context, Doubts doubts) {
    if (doubts.approximate)
        context_warn(context, "the gradient is approximate: the run has a pile of contacts, or a "
                              "contact solve that did not converge");
    if (doubts.grazing)
        context_warn(context, "the run has a grazing hit, where the gradient does not exist: a "
                              "small change turns the hit into a miss");
    if (doubts.tied)
        context_warn(context, "impacts that affect each other happen at one instant: the gradient "
                              "holds only for changes that keep them together");
}
