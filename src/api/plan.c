#include <limits.h>
#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"
#include "format/task/task_file.h"
#include "plan/plan.h"

struct vv_plan {
    vv_scene *scene;
    Task task;
    Plan plan;
    vv_variable *variables; // those that were varied
    int variable_count;
};

static bool make_plan(Context *context, const char *text, const char *path,
                      const vv_plan_options *options, vv_plan *made) {
    Task *task = &made->task;
    PlanOptions inner = {options->iterations, options->starts, options->time_limit};
    if (!task_read(context, made->scene->scene, text, path, task) ||
        (options->guess && !task_take_guess(context, task, options->guess->recording)) ||
        !plan_task(context, task, &inner, &made->plan))
        return false;
    made->variable_count = task->rollout.variable_count - task->held_count;
    made->variables = variables_hand_over(&task->rollout, made->plan.values, made->plan.gradient);
    if (!made->variables)
        return FAIL_MEMORY(context);
    made->variables += task->held_count;
    return true;
}

static bool plan_hand_over(Context *context, const vv_scene *scene, const char *text,
                           const char *path, const vv_plan_options *options, vv_plan **plan) {
    vv_plan_options chosen = VV_PLAN_DEFAULTS;
    if (!call_take_options(context, &chosen, options) ||
        !call_check_range(context, "the number of iterations", chosen.iterations, 0, INT_MAX) ||
        !call_check_positive(context, "the number of starts", chosen.starts, INT_MAX) ||
        !call_check_positive(context, "the time limit", chosen.time_limit, INFINITY))
        return false;
    vv_plan *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(context);
    made->scene = scene_hold(scene);
    if (!make_plan(context, text, path, &chosen, made)) {
        vv_plan_free(made);
        return false;
    }
    *plan = made;
    return true;
}

vv_status vv_plan_file(vv_context *context, const vv_scene *scene, const char *path,
                       const vv_plan_options *options, vv_plan **plan) {
    Context *call = call_begin_search(context);
    return call_end(call, RESULT(call, plan) && GIVEN(call, scene) && GIVEN(call, path) &&
                              plan_hand_over(call, scene, NULL, path, options, plan));
}

vv_status vv_plan_text(vv_context *context, const vv_scene *scene, const char *text,
                       const vv_plan_options *options, vv_plan **plan) {
    Context *call = call_begin_search(context);
    return call_end(call, RESULT(call, plan) && GIVEN(call, scene) && GIVEN(call, text) &&
                              plan_hand_over(call, scene, text, "task", options, plan));
}

double vv_plan_loss(const vv_plan *plan) {
    return plan ? plan->plan.outcome.loss : NAN;
}

bool vv_plan_reached(const vv_plan *plan) {
    return plan && plan->plan.outcome.reached;
}

const vv_variable *vv_plan_find_variable(const vv_plan *plan, const char *name) {
    for (int k = 0; plan && name && k < plan->variable_count; k++)
        if (strcmp(plan->variables[k].name, name) == 0)
            return &plan->variables[k];
    return NULL;
}

vv_status vv_plan_motion(vv_context *context, const vv_plan *plan, vv_recording **motion) {
    Context *call = call_begin(context);
    if (!RESULT(call, motion) || !GIVEN(call, plan) ||
        !scene_check_output_size(call, plan->scene->scene,
                                 plan->task.rollout.duration * plan->task.rollout.rate))
        return call_end(call, false);
    Recording *made = task_motion(call, &plan->task, plan->plan.values);
    return call_end(call, recording_hand_over(call, made, motion));
}

vv_status vv_plan_write_scene(vv_context *context, const vv_plan *plan, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, plan) && GIVEN(call, path) &&
                              task_write_scene(call, &plan->task, plan->plan.values,
                                               scene_as_read(plan->scene), path));
}

static json_t *describe_row(const double *values, int width) {
    return width == 1 ? json_finite(*values) : json_finite_array(values, width);
}

static json_t *describe_variables(const vv_plan *plan, const double *values) {
    const Rollout *rollout = &plan->task.rollout;
    json_t *all = json_object();
    for (int k = plan->task.held_count; k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        const double *own = &values[variable->offset];
        bool has_rows = variable_is_control(variable);
        json_t *entry = has_rows ? json_array() : describe_row(own, variable->width);
        for (int row = 0; has_rows && row < variable->rows; row++)
            json_push(&entry, describe_row(&own[row * variable->width], variable->width));
        json_put(&all, variable->name, entry);
    }
    return all;
}

static json_t *describe_goals(const vv_plan *plan) {
    json_t *all = json_array();
    for (int g = 0; g < plan->task.goal_count; g++) {
        const Goal *goal = &plan->task.goals[g];
        const GoalResult *result = &plan->plan.outcome.goals[g];
        json_push(&all, json_pack("{so so so so sb sb}", "of", json_text(goal->name), "value",
                                  describe_row(result->value, goal->signal->width), "distance",
                                  json_finite(result->distance), "time", json_finite(result->time),
                                  "happened", !result->missing, "reached",
                                  goal_is_reached(goal, result)));
    }
    return all;
}

static json_t *describe_plan(const vv_plan *handle) {
    const Plan *plan = &handle->plan;
    Doubts doubts = plan->outcome.doubts;
    return json_pack("{so so so so sb sb so si si sb so}", "loss", json_finite(plan->outcome.loss),
                     "values", describe_variables(handle, plan->values), "gradient",
                     describe_variables(handle, plan->gradient), "goals", describe_goals(handle),
                     "reached", plan->outcome.reached, "exact_gradient",
                     !doubts.approximate && !doubts.grazing && !doubts.tied, "first_loss",
                     json_finite(plan->first_loss), "iterations", plan->iterations, "starts",
                     plan->starts, "cut_short", plan->cut_short, "seconds",
                     json_finite(plan->seconds));
}

vv_status vv_plan_describe(vv_context *context, const vv_plan *plan, char **json) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, json) && GIVEN(call, plan) &&
                              json_hand_over(call, describe_plan(plan), json));
}

void vv_plan_free(vv_plan *plan) {
    if (!plan)
        return;
    plan_free(&plan->plan);
    task_free(&plan->task);
    vv_scene_free(plan->scene);
    free(plan);
}
