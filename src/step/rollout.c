#include "step/rollout.h"

#include <stdlib.h>

#include "model/numbers.h"
#include "model/quantity.h"

enum { MOST_VALUES = 100000000 };

static void *copy_into(Arena *arena, const void *items, int count, size_t size) {
    void *copy = arena_take(arena, (size_t)count, size);
    return copy && count ? memcpy(copy, items, (size_t)count * size) : copy;
}

static bool copy_numbers(Context *context, const Scene *scene, const char *label,
                         Rollout *rollout) {
    double *values = ARENA_TAKE(&rollout->arena, double, scene->number_count);
    if (!values ||
        !ARRAY_RESERVE(rollout->scene.numbers, rollout->number_capacity, scene->number_count))
        return FAIL_MEMORY(context);
    if (!numbers_for_trajectory(context, scene, label, values))
        return false;
    for (NumberId id = 0; id < scene->number_count; id++) {
        rollout->scene.numbers[id] = scene->numbers[id];
        rollout->scene.numbers[id].value = values[id];
    }
    return true;
}

bool rollout_create(Context *context, const Scene *scene, const Recording *inputs,
                    Rollout *rollout) {
    Arena *arena = &rollout->arena;
    rollout->recorded_at_once = RECORDED_AT_ONCE;
    rollout->scene = *scene;
    rollout->scene.arena = (Arena){0};
    rollout->scene.numbers = NULL;
    if (inputs && inputs->trajectory_count > 1)
        return FAIL_INPUT(context, "%s: it holds %d trajectories, and a rollout follows one",
                          inputs->path, inputs->trajectory_count);
    if (!copy_numbers(context, scene,
                      inputs && inputs->labelled ? inputs->trajectories->label : NULL, rollout))
        return false;
    rollout->scene.bodies = copy_into(arena, scene->bodies, scene->body_count, sizeof(SceneBody));
    if (!rollout->scene.bodies || !scene_signals(arena, scene, &rollout->signals) ||
        (inputs && !script_create(arena, scene, &rollout->signals, inputs, inputs->trajectories,
                                  &rollout->script)))
        return FAIL_MEMORY(context);
    rollout->script.start = 0;
    return true;
}

void rollout_free(Rollout *rollout) {
    free(rollout->scene.numbers);
    free(rollout->variables);
    arena_free(&rollout->arena);
}

static bool can_vary_signal(const Scene *scene, const Signal *signal) {
    if (signal->joint)
        return signal_is_input(signal) || signal->joint->placed_end >= 0;
    return signal->marker < 0 &&
           (scene->bodies[signal->body].motion == MOTION_FREE || scene->bodies[signal->body].soft);
}

static bool can_vary_number(const Scene *scene, NumberId id) {
    const Number *number = &scene->numbers[id];
    return (number->named || number->free) && !number->column && !number->weight &&
           id != scene->step;
}

const char **rollout_variable_names(Arena *arena, const Rollout *rollout) {
    const Scene *scene = &rollout->scene;
    const char **names =
        ARENA_NEW(arena, const char *, rollout->signals.count + scene->number_count + 1);
    int count = 0;
    for (NumberId id = 1; names && id < scene->number_count; id++)
        if (can_vary_number(scene, id))
            names[count++] = scene->numbers[id].name;
    for (int s = 0; names && s < rollout->signals.count; s++)
        if (can_vary_signal(scene, &rollout->signals.items[s])) {
            names[count] = quantity_name(arena, &rollout->signals.items[s]);
            if (!names[count++])
                return NULL;
        }
    return names;
}

bool rollout_find_variable(const Rollout *rollout, const char *name, Variable *variable) {
    const Scene *scene = &rollout->scene;
    for (NumberId id = 1; id < scene->number_count; id++)
        if (can_vary_number(scene, id) && strcmp(scene->numbers[id].name, name) == 0) {
            *variable = (Variable){.name = name, .numbers = {id}, .width = 1};
            return true;
        }
    const Signal *signal = quantity_find(&rollout->signals, name);
    if (!signal || !can_vary_signal(scene, signal))
        return false;
    *variable = (Variable){.name = name, .signal = signal, .width = signal->width};
    return true;
}

bool rollout_already_sets(const Rollout *rollout, const Variable *variable) {
    for (int k = 0; k < rollout->variable_count; k++) {
        const Variable *other = &rollout->variables[k];
        if (other->signal == variable->signal &&
            (other->signal || other->numbers[0] == variable->numbers[0]))
            return true;
    }
    for (int k = 0; variable_is_control(variable) && k < rollout->script.cue_count; k++)
        if (rollout->script.cues[k].body == variable->signal->body)
            return true;
    return false;
}

// Where the scene names the numbers of a start state.
static NumberId *start_numbers(Scene *scene, const Signal *signal) {
    SceneBody *body = &scene->bodies[signal->body];
    switch (signal->kind) {
    case SIGNAL_POSITION:
        return body->placement.position;
    case SIGNAL_VELOCITY:
        return body->velocity;
    case SIGNAL_SPIN:
        return body->spin;
    case SIGNAL_RATE:
        return &body->spin[2];
    default:
        return body->placement.turn;
    }
}

// The written numbers may be absent, or shared with other keys.
static bool give_own_numbers(Rollout *rollout, Variable *variable) {
    Scene *scene = &rollout->scene;
    if (!ARRAY_RESERVE(scene->numbers, rollout->number_capacity,
                       scene->number_count + variable->width))
        return false;
    NumberId *ids = start_numbers(scene, variable->signal);
    bool is_identity =
        variable->signal->kind == SIGNAL_ORIENTATION && !(ids[0] || ids[1] || ids[2] || ids[3]);
    for (int c = 0; c < variable->width; c++) {
        scene->numbers[scene->number_count] =
            (Number){.name = variable->name,
                     .unit = "",
                     .value = is_identity ? c == 0 : scene->numbers[ids[c]].value,
                     .min = -INFINITY,
                     .max = INFINITY};
        variable->numbers[c] = ids[c] = scene->number_count++;
    }
    return true;
}

bool rollout_add_variable(Context *context, Rollout *rollout, Variable variable) {
    bool is_control = variable_is_control(&variable);
    double rows = is_control ? intervals_within(rollout->duration, variable.rate) : 1;
    if (rollout->size + rows * variable.width > MOST_VALUES)
        return FAIL_INPUT(context,
                          "%s has %.3g rows, and at most %d numbers can be varied; lower the "
                          "duration or the rate",
                          variable.name, rows, MOST_VALUES);
    variable.name = arena_format(&rollout->arena, "%s", variable.name);
    if (!variable.name ||
        !ARRAY_RESERVE(rollout->variables, rollout->variable_capacity,
                       rollout->variable_count + 1) ||
        (variable.signal && !is_control && !give_own_numbers(rollout, &variable)))
        return FAIL_MEMORY(context);
    variable.rate = is_control ? variable.rate : 0;
    variable.rows = (int)rows;
    variable.offset = rollout->size;
    rollout->size += variable.rows * variable.width;
    rollout->variables[rollout->variable_count++] = variable;
    return true;
}

void rollout_written_values(const Rollout *rollout, double *values) {
    for (int k = 0; k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        for (int i = 0; i < variable->rows * variable->width; i++)
            values[variable->offset + i] =
                rollout->scene.numbers[variable->numbers[i % variable->width]].value;
    }
}

static double next_tick(double time, double rate) {
    double count = (double)(int64_t)((time + SAME_STOP) * rate) + 1;
    return count / rate > time ? count / rate : (count + 1) / rate;
}

static double earlier_stop(double stop, double other) {
    return other < stop - SAME_STOP ? other : stop;
}

double rollout_next_stop(const Rollout *rollout, double time) {
    double stop = earlier_stop(rollout->duration, next_tick(time, rollout->rate));
    for (int k = 0; k < rollout->variable_count; k++)
        if (rollout->variables[k].rate > 0)
            stop = earlier_stop(stop, next_tick(time, rollout->variables[k].rate));
    for (int k = 0; k < rollout->pause_count; k++)
        if (rollout->pauses[k] > time + SAME_STOP)
            stop = earlier_stop(stop, rollout->pauses[k]);
    return earlier_stop(stop, script_next_change(&rollout->script, time));
}
