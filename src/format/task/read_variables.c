// A task's `vary` block, and its `start` block of values that are given and stay as they are.
#include "format/task/reader.h"
#include "model/joint.h"

static const double HIGHEST_RATE = 1e6; // Hz
// A number that must be positive keeps this share of its written value.
static const double LEAST_SHARE = 1e-6;

// The joint that sets this part of a body's start, whatever is written for it; or NULL.
static const SceneJoint *find_placing_joint(const Scene *scene, const Variable *variable) {
    const Signal *signal = variable->signal;
    for (int k = 0; signal && !variable_is_control(variable) && k < scene->placing_count; k++) {
        const SceneJoint *joint = &scene->joints[scene->placings[k]];
        if (joint->bodies[joint->placed_end] == signal->body &&
            (joint->kind->places_rigidly || signal->kind == SIGNAL_POSITION ||
             signal->kind == SIGNAL_VELOCITY))
            return joint;
    }
    return NULL;
}

static bool add_variable(Source *source, const Node *key, const Node *settings, Rollout *rollout) {
    Variable variable;
    if (!rollout_find_variable(rollout, key->text, &variable))
        return refuse_name(source, key,
                           "no parameter, and no start state or input of a moving body", key->text,
                           rollout_variable_names(&source->document->arena, rollout));
    if (rollout_already_sets(rollout, &variable))
        return FAIL_AT(source, key, "\"%s\" is set twice in this task; keep one", key->text);
    const SceneJoint *placing = find_placing_joint(&rollout->scene, &variable);
    if (placing)
        return FAIL_AT(source, key,
                       "the joint \"%s\" sets %s; name the joint's coordinate or rate instead, or "
                       "give the body a `position` in the scene",
                       placing->name, key->text);
    const Node *rate = node_get(settings, "rate");
    if (rate && !variable_is_control(&variable))
        return FAIL_AT(source, rate, "only a force or a torque has a rate; remove it");
    variable.rate = settings ? rollout->rate : 1 / rollout->duration;
    if (!read_within(source, rate, 0, false, HIGHEST_RATE, &variable.rate))
        return false;
    return rollout_add_variable(source->context, rollout, variable);
}

// One row for all times or, for a control, a list of all its rows.
static bool read_start(Source *source, const Node *node, const Variable *variable, double *values) {
    bool has_rows =
        variable_is_control(variable) && node->kind == NODE_LIST && node->count > 0 &&
        (node->items[0]->kind == NODE_LIST || (variable->width == 1 && node->count > 1));
    if (has_rows && node->count != variable->rows)
        return FAIL_AT(source, node, "found %d rows; write one for all times, or all %d",
                       node->count, variable->rows);
    for (int row = 0; row < variable->rows; row++)
        if (!read_row(source, has_rows ? node->items[row] : node, variable->width, false,
                      &values[row * variable->width]))
            return false;
    bool is_turn = variable->signal && variable->signal->kind == SIGNAL_ORIENTATION;
    return !is_turn || values[0] != 0 || values[1] != 0 || values[2] != 0 || values[3] != 0 ||
           FAIL_AT(source, node, "a quaternion cannot be zero; no turn is [1, 0, 0, 0]");
}

// One number bounds every entry.
static bool read_bound(Source *source, const Node *node, int width, double *bounds) {
    if (node_is_null(node))
        return true;
    if (node->kind != NODE_SCALAR)
        return read_row(source, node, width, true, bounds);
    for (int c = 0; c < width; c++)
        if (!read_literal(source, node, &bounds[c]))
            return false;
    return true;
}

static bool narrow_to_scene(Source *source, const Node *settings, const Number *number,
                            double *lower, double *upper) {
    double least = number->min;
    if (number->domain == DOMAIN_POSITIVE && least <= 0)
        least = LEAST_SHARE * number->value;
    if (*lower > number->max || *upper < least)
        return FAIL_AT(source, settings,
                       "these bounds cross those of the scene, where it lies between %g and %g; "
                       "widen one of the two",
                       number->min, number->max);
    *lower = fmax(*lower, least);
    *upper = fmin(*upper, number->max);
    return true;
}

static bool read_bounds(Source *source, const Node *settings, const Variable *variable,
                        Task *task) {
    double *lower = &task->lower[variable->offset], *upper = &task->upper[variable->offset];
    const Node *min = node_get(settings, "min");
    for (int c = 0; c < variable->width; c++) {
        lower[c] = -INFINITY;
        upper[c] = INFINITY;
    }
    if (!read_bound(source, min, variable->width, lower) ||
        !read_bound(source, node_get(settings, "max"), variable->width, upper))
        return false;
    for (int c = 0; c < variable->width; c++)
        if (lower[c] > upper[c])
            return FAIL_AT(source, min, "the bounds cross: min %g is above max %g; swap them",
                           lower[c], upper[c]);
    for (int i = variable->width; i < variable->rows * variable->width; i++) {
        lower[i] = lower[i - variable->width];
        upper[i] = upper[i - variable->width];
    }
    return variable->signal ||
           narrow_to_scene(source, settings, &task->rollout.scene.numbers[variable->numbers[0]],
                           lower, upper);
}

static bool read_varied(Source *source, const Node *settings, const Variable *variable,
                        Task *task) {
    const Node *start = node_get(settings, "start");
    if ((start && !read_start(source, start, variable, &task->start[variable->offset])) ||
        !read_bounds(source, settings, variable, task))
        return false;
    bool moved = false;
    for (int i = variable->offset; i < variable->offset + variable->rows * variable->width; i++) {
        double bounded = fmin(fmax(task->start[i], task->lower[i]), task->upper[i]);
        moved |= bounded != task->start[i];
        task->start[i] = bounded;
    }
    if (moved && (start || !variable_is_control(variable)))
        context_warn(source->context, "%s:%d: %s starts outside its bounds, and was moved to them",
                     task->path, settings->line, variable->name);
    return true;
}

static bool read_held(Source *source, const Node *node, const Variable *variable, Task *task) {
    double *values = &task->start[variable->offset];
    if (!read_start(source, node, variable, values))
        return false;
    const Number *number = &task->rollout.scene.numbers[variable->numbers[0]];
    if (!variable->signal &&
        !read_within(source, node_item(node, 0), number->min,
                     number->domain != DOMAIN_POSITIVE || number->min > 0, number->max, values))
        return false;
    memcpy(&task->lower[variable->offset], values, (size_t)variable->width * sizeof(double));
    memcpy(&task->upper[variable->offset], values, (size_t)variable->width * sizeof(double));
    return true;
}

bool read_variables(Source *source, const Node *root, Task *task) {
    Rollout *rollout = &task->rollout;
    const Node *held = node_get(root, "start"), *varied = node_get(root, "vary");
    if (!expect_map(source, held) || !expect_map(source, varied))
        return false;
    if (!varied->count)
        return FAIL_AT(source, varied, "nothing is varied; add `BODY.velocity: {}` or the like");
    task->held_count = held ? held->count : 0;
    for (int k = 0; k < task->held_count; k++)
        if (!add_variable(source, held->keys[k], NULL, rollout))
            return false;
    for (int k = 0; k < varied->count; k++)
        if (!expect_keys(source, varied->items[k],
                         (Vocabulary){.known = WORDS("start", "min", "max", "rate")}) ||
            !add_variable(source, varied->keys[k], varied->items[k], rollout))
            return false;

    task->start = ARENA_TAKE(&rollout->arena, double, rollout->size);
    task->lower = ARENA_TAKE(&rollout->arena, double, rollout->size);
    task->upper = ARENA_TAKE(&rollout->arena, double, rollout->size);
    if (!task->start || !task->lower || !task->upper)
        return FAIL_MEMORY(source->context);
    rollout_written_values(rollout, task->start);
    for (int k = 0; held && k < held->count; k++)
        if (!read_held(source, held->items[k], &rollout->variables[k], task))
            return false;
    for (int k = 0; k < varied->count; k++)
        if (!read_varied(source, varied->items[k], &rollout->variables[task->held_count + k], task))
            return false;
    return true;
}
