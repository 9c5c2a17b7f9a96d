// A task's `goals` block.
#include "format/task/reader.h"
#include "math/dense.h"
#include "model/quantity.h"

enum { MOST_IMPACTS = 1000000000 };

static const char **measurable_names(Arena *arena, const Signals *signals) {
    const char **names = ARENA_NEW(arena, const char *, signals->count + 1);
    for (int s = 0, count = 0; names && s < signals->count; s++)
        if (!signal_is_input(&signals->items[s])) {
            names[count] = quantity_name(arena, &signals->items[s]);
            if (!names[count++])
                return NULL;
        }
    return names;
}

static bool read_orientation(Source *source, const Node *node, double target[4]) {
    if (!read_row(source, node, 4, false, target))
        return false;
    double length = sqrt(dense_dot(target, target, 4));
    for (int c = 0; length > 0 && c < 4; c++)
        target[c] /= length;
    return length > 0 ||
           FAIL_AT(source, node, "a quaternion cannot be zero; no turn is [1, 0, 0, 0]");
}

// `of` names a whole quantity, or one of its columns.
static bool read_target(Source *source, const Node *node, Rollout *rollout, Goal *goal) {
    const Node *of = node_get(node, "of"), *target = node_get(node, "target");
    const char *name = "";
    if (!read_word(source, of, &name))
        return false;
    int column = -1;
    goal->signal = quantity_find(&rollout->signals, name);
    if (!goal->signal)
        goal->signal = quantity_of_column(&rollout->signals, name, &column);
    if (!goal->signal || signal_is_input(goal->signal) ||
        (column >= 0 && goal->signal->kind == SIGNAL_ORIENTATION))
        return refuse_name(source, of, "no state of a moving body or marker", name,
                           measurable_names(&source->document->arena, &rollout->signals));
    goal->name = arena_format(&rollout->arena, "%s", name);
    if (!goal->name)
        return FAIL_MEMORY(source->context);
    if (column >= 0)
        return read_row(source, target, 1, false, &goal->target[column]);
    if (goal->signal->kind == SIGNAL_ORIENTATION)
        return read_orientation(source, target, goal->target);
    return read_row(source, target, goal->signal->width, true, goal->target);
}

static bool read_body(Source *source, const Node *node, const Scene *scene, int *body) {
    const char *name = "";
    const char **names = ARENA_NEW(&source->document->arena, const char *, scene->body_count + 1);
    if (!read_word(source, node, &name))
        return false;
    for (*body = 0; names && *body < scene->body_count; ++*body) {
        names[*body] = scene->bodies[*body].name;
        if (strcmp(names[*body], name) == 0)
            return true;
    }
    return refuse_name(source, node, "an unknown body", name, names);
}

static bool read_impact(Source *source, const Node *node, const Scene *scene, Goal *goal) {
    const Node *pair = node_get(node, "impact"), *count = node_get(node, "count");
    double number = 1;
    if (!expect_keys(source, node, (Vocabulary){.known = WORDS("impact", "count")}) ||
        !require_key(source, node, "impact", "[BODY, BODY]") ||
        !read_within(source, count, 1, true, MOST_IMPACTS, &number))
        return false;
    if (number != floor(number))
        return FAIL_AT(source, count, "%g is no count; write a whole number", number);
    if (pair->kind != NODE_LIST || pair->count != 2)
        return FAIL_AT(source, pair, "expected two bodies; write [a, b]");
    if (!read_body(source, pair->items[0], scene, &goal->between[0]) ||
        !read_body(source, pair->items[1], scene, &goal->between[1]))
        return false;
    if (goal->between[0] == goal->between[1])
        return FAIL_AT(source, pair, "a body does not hit itself; name two different ones");
    const SceneJoint *joint = goal->signal->joint;
    int named[] = {goal->between[0], goal->between[1],
                   joint ? joint->bodies[0] : goal->signal->body, joint ? joint->bodies[1] : WORLD};
    for (int k = 0; k < 4; k++)
        if (named[k] != WORLD && scene->bodies[named[k]].soft)
            return FAIL_AT(source, node,
                           "%s is soft, and its impacts take time; give a time instead",
                           scene->bodies[named[k]].name);
    goal->count = (int)number;
    goal->time = NAN;
    if (goal->signal->is_scalar && !joint)
        return FAIL_AT(source, node, "no impact changes an abstract body; give a time instead");
    return goal->signal->body != WORLD ||
           FAIL_AT(source, node, "%s is fixed in the world, so no impact changes it", goal->name);
}

static bool read_time(Source *source, const Node *node, const Rollout *rollout, Goal *goal) {
    if (node && node->kind == NODE_MAP)
        return read_impact(source, node, &rollout->scene, goal);
    goal->time = rollout->duration;
    return read_within(source, node, 0, true, INFINITY, &goal->time) &&
           (goal->time <= rollout->duration ||
            FAIL_AT(source, node, "%g s is past the duration of %g s; lengthen the duration",
                    goal->time, rollout->duration));
}

bool read_goals(Source *source, const Node *goals, Task *task) {
    Rollout *rollout = &task->rollout;
    if (!expect_list(source, goals))
        return false;
    if (!goals->count)
        return FAIL_AT(source, goals, "there are no goals; add `- {of: NAME, target: VALUE}`");
    double *pauses = ARENA_TAKE(&rollout->arena, double, goals->count);
    task->goals = ARENA_TAKE(&rollout->arena, Goal, goals->count);
    if (!pauses || !task->goals)
        return FAIL_MEMORY(source->context);
    rollout->pauses = pauses;
    for (; task->goal_count < goals->count; task->goal_count++) {
        const Node *node = goals->items[task->goal_count];
        Goal *goal = &task->goals[task->goal_count];
        *goal = (Goal){.line = node->line, .target = {NAN, NAN, NAN, NAN}, .weight = 1};
        if (!expect_keys(source, node,
                         (Vocabulary){.known = WORDS("of", "target", "time", "weight")}) ||
            !require_key(source, node, "of", "BODY.position") ||
            !require_key(source, node, "target", "[0, 0, 0]") ||
            !read_target(source, node, rollout, goal) ||
            !read_time(source, node_get(node, "time"), rollout, goal) ||
            !read_within(source, node_get(node, "weight"), 0, true, INFINITY, &goal->weight))
            return false;
        if (!goal_is_at_impact(goal))
            pauses[rollout->pause_count++] = goal->time;
    }
    return true;
}
