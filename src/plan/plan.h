// Finds the values that give a task its lowest loss.
#pragma once

#include "model/recording.h"
#include "plan/loss.h"

typedef struct {
    int iterations;    // at most, in each descent; 0 only evaluates the start
    int starts;        // at most; each has a descent
    double time_limit; // s
} PlanOptions;

typedef struct {
    Arena arena;
    double *values, *gradient, *scales; // flat vectors
    Evaluation outcome;
    bool *unmoved; // [goal]: it is not reached, and no small change moves it
    double first_loss;
    int iterations, starts; // in all
    bool converged, cut_short;
    double seconds;
} Plan;

// Fills a zeroed Plan, which needs plan_free even after a failure. Goals that were not reached
// and doubts about the gradient are warnings.
bool plan_task(Context *context, const Task *task, const PlanOptions *options, Plan *plan);
void plan_free(Plan *plan);

// motion.c
// The run with these values, with its inputs and a row at every stop. NULL on failure.
Recording *task_motion(Context *context, const Task *task, const double *values);
// Starts the varied states from a recording's first row, and the controls from its inputs.
bool task_take_guess(Context *context, Task *task, const Recording *guess);
