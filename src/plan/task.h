// What a plan may change and what it should achieve: plain data, constant once read.
#pragma once

#include "step/rollout.h"

typedef struct {
    const char *name; // of what is measured, as written
    int line;
    const Signal *signal;
    double target[4]; // by column; NaN: any value
    double weight;
    double time;    // s; NaN when it holds just after an impact:
    int between[2]; // of these bodies,
    int count;      // counted from 1
} Goal;

typedef struct {
    Rollout rollout; // its arena owns everything here
    const char *path;
    int held_count;                // the first variables are given, and not varied
    double *start, *lower, *upper; // flat vectors
    Goal *goals;
    int goal_count;
    double effort;
} Task;

static inline bool task_costs_effort(const Task *task) {
    for (int k = task->held_count; k < task->rollout.variable_count; k++)
        if (variable_is_control(&task->rollout.variables[k]))
            return task->effort > 0;
    return false;
}

static inline bool goal_is_at_impact(const Goal *goal) {
    return isnan(goal->time);
}
