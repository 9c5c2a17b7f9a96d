// The loss of a task: sum of weight |value - target|^2, plus effort times the integral of
// |control|^2.
#pragma once

#include "plan/task.h"
#include "step/adjoint.h"

typedef struct {
    double value[4];
    double distance; // from the target
    double time;     // s
    bool missing;    // its impact never came, so the end of the run stood in
    int impacts;     // of its pair, when missing
} GoalResult;

typedef struct {
    double loss;       // infinity when the run failed
    GoalResult *goals; // the caller's memory
    int missing_count;
    bool reached;       // every goal with any weight
    bool flat;          // the goals' part of the gradient is zero, when that was asked for
    double shaken_loss; // after a nudge, where the search found it fragile; otherwise 0
    long impacts;
    Doubts doubts;
} Evaluation;

// Its simulations watch the goals' impacts. It needs crew_free even after a failure.
bool task_crew_create(const Context *context, const Task *task, Crew *crew);
// `gradient` may be NULL. On failure the error is in the worker's context.
bool task_evaluate(Worker *worker, const Task *task, const double *values, Evaluation *outcome,
                   double *gradient);

// The distance, as a share of the target's size or of one SI unit if that is more.
double goal_miss(const Goal *goal, const GoalResult *result);
bool goal_is_reached(const Goal *goal, const GoalResult *result);
