#include "plan/plan.h"

#include "plan/scales.h"
#include "plan/search.h"

enum { MOST_GOAL_WARNINGS = 8 };

static bool touches_bound(const Task *task, const double *values) {
    for (int i = 0; i < task->rollout.size; i++)
        if (task->lower[i] < task->upper[i] &&
            (values[i] == task->lower[i] || values[i] == task->upper[i]))
            return true;
    return false;
}

// Why the search left a goal unreached; NULL when that is what the task asks for.
static const char *reason_for_miss(const Task *task, const Plan *plan, int goal) {
    if (plan->unmoved[goal])
        return "no small change of what is varied moves it, so its gradient is zero";
    if (!plan->starts)
        return NULL;
    if (!plan->converged)
        return "the limit on iterations or time ended the search";
    if (touches_bound(task, plan->values))
        return "a varied value is at its bound";
    return task_costs_effort(task) ? NULL : "it may be out of reach, or at odds with another goal";
}

static bool warn_of_goal(Context *context, const Task *task, const Plan *plan, int index) {
    const Goal *goal = &task->goals[index];
    const GoalResult *result = &plan->outcome.goals[index];
    const SceneBody *bodies = task->rollout.scene.bodies;
    const char *reason = reason_for_miss(task, plan, index);
    if (result->missing)
        context_warn(context,
                     "%s:%d: the goal for %s is not reached: impact %d of '%s' and '%s' never "
                     "happens (they meet %d times in %g s), so the loss measures it at the end",
                     task->path, goal->line, goal->name, goal->count, bodies[goal->between[0]].name,
                     bodies[goal->between[1]].name, result->impacts, task->rollout.duration);
    else if (reason && goal->weight > 0 && !goal_is_reached(goal, result))
        context_warn(context,
                     "%s:%d: the goal for %s is not reached: the best result is %.4g from its "
                     "target; %s",
                     task->path, goal->line, goal->name, result->distance, reason);
    else
        return false;
    return true;
}

static bool evaluate_plan(Context *context, Worker *worker, const Task *task, Plan *plan) {
    worker->simulation->watches_ranges = true;
    bool done = task_evaluate(worker, task, plan->values, &plan->outcome, plan->gradient);
    worker->simulation->watches_ranges = false;
    return done || worker_pass_error(worker, context);
}

static bool make_plan(Context *context, const Crew *crew, const Task *task,
                      const PlanOptions *options, Plan *plan) {
    Worker *first = &crew->workers[0];
    memcpy(plan->values, task->start, (size_t)task->rollout.size * sizeof(double));
    first->context = *context; // so that a start with overlaps is warned of, once
    bool started = evaluate_plan(context, first, task, plan);
    first->context = (Context){.stop = context->stop};
    if (!started)
        return false;
    plan->first_loss = plan->outcome.loss;
    task_scales(task, first->simulation->model, plan->scales);
    if (options->iterations > 0) {
        if (!search_for_plan(context, crew, task, options, plan))
            return FAIL_MEMORY(context);
        plan->cut_short = is_past(context->stop, crew->deadline);
        plan->converged &= !plan->cut_short;
        if (!evaluate_plan(context, first, task, plan))
            return false;
    }
    warn_of_untrained(context, &task->rollout.scene);
    warn_of_stray(context, &task->rollout.scene, first->simulation->stray, NULL);
    if (options->iterations == 0)
        for (int g = 0; plan->outcome.flat && g < task->goal_count; g++)
            plan->unmoved[g] = true;
    else if (!find_unmoved_goals(crew, task, plan))
        return FAIL_MEMORY(context);
    for (int g = 0, warned = 0; g < task->goal_count && warned < MOST_GOAL_WARNINGS; g++)
        warned += warn_of_goal(context, task, plan, g);
    warn_of_doubts(context, plan->outcome.doubts);
    return true;
}

bool plan_task(Context *context, const Task *task, const PlanOptions *options, Plan *plan) {
    double started = wall_seconds();
    plan->values = ARENA_TAKE(&plan->arena, double, task->rollout.size);
    plan->gradient = ARENA_TAKE(&plan->arena, double, task->rollout.size);
    plan->scales = ARENA_TAKE(&plan->arena, double, task->rollout.size);
    plan->outcome.goals = ARENA_NEW(&plan->arena, GoalResult, task->goal_count);
    plan->unmoved = ARENA_NEW(&plan->arena, bool, task->goal_count);
    Crew crew;
    bool ready = task_crew_create(context, task, &crew) && plan->values && plan->gradient &&
                 plan->scales && plan->outcome.goals && plan->unmoved;
    crew.deadline = deadline_after(started, options->time_limit);
    bool done = ready ? make_plan(context, &crew, task, options, plan) : FAIL_MEMORY(context);
    crew_free(&crew);
    plan->seconds = wall_seconds() - started;
    return done;
}

void plan_free(Plan *plan) {
    arena_free(&plan->arena);
}
