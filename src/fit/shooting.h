// Multiple shooting: every run is cut into windows, whose start states are estimated together with
// the unknowns. Windows start short, where the loss is smooth, and merge while the model allows.
#pragma once

#include "fit/start_state.h"

typedef struct {
    Context *context;
    Arena *arena;
    Estimate *estimate;
    Window *windows; // run after run, in time
    int count;
    double damping;     // of the unknowns
    bool within_noise;  // no merge has had to be forced, or given up
    bool interrupted;   // by the deadline, or for lack of memory; the unknowns are the best so far
    double progress[2]; // the shares of the whole job at which shooting begins and ends
} Shooting;

// With `from_first_row`, each run's first window starts at its trajectory's first row even if that
// measures nothing. Fails on bad input, or when no window can be simulated.
bool shooting_begin(Context *context, Arena *arena, Estimate *estimate, bool from_first_row,
                    Shooting *shooting);
// Fits the short windows, then merges and fits in turn. With `force`, windows that a smooth model
// does not quite explain merge too.
void shooting_grow(Shooting *shooting, bool force);
// Fits the present windows, and the noise, until they settle.
void shooting_polish(Shooting *shooting);

// Runs a job on `count` items, and notes an interruption.
bool shooting_run(Shooting *shooting, int count, Job *job, void *shared);

// descent.c
// Levenberg-Marquardt on the unknowns and every start state at once, until an iteration gains less
// than `tolerance` of the cost.
void shooting_descend(Shooting *shooting, int iterations, double tolerance);
// Updates every window's cost and Gauss-Newton model.
bool shooting_linearize(Shooting *shooting);
// Adds a window's model, with its start state eliminated, to the unknowns' normal equations.
void add_reduced_model(const Estimate *estimate, const Window *window, const Response *response,
                       double *gradient, double *curvature);

// noise.c
// Updates every window's cost and residuals; returns whether any met an impact.
bool shooting_survey(Shooting *shooting);
// Sets the noise from the residuals; returns the largest factor by which a deviation changed.
double shooting_update_noise(Shooting *shooting);
