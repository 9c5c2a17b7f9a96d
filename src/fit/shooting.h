// Multiple shooting: every run is cut into windows, whose start states are estimated together with
// the unknowns. Windows start short, where the loss is smooth, and merge while the model allows.
#pragma once

#include "fit/start_state.h"

typedef struct {
    Context *context;
    Arena *arena;
    Estimate *estimate;
    Window *windows; // a run's follow one another, in time
    int count;
    double damping;     // of the unknowns
    double stiffness;   // its part in training: how many times the prior holds a step back
    bool within_noise;  // no merge has had to be forced, or given up
    bool interrupted;   // by the deadline, or for lack of memory; the unknowns are the best so far
    double progress[2]; // the shares of the whole job at which shooting begins and ends
} Shooting;

// It has no windows yet. False: out of memory.
bool shooting_create(Context *context, Arena *arena, Estimate *estimate, Shooting *shooting);
// Cuts a run into short windows. With `even_if_empty`, a run that measures nothing gets one, which
// starts from the written state.
bool shooting_add_run(Shooting *shooting, Run *run, bool even_if_empty);
// Guesses the start states of the windows added since `first`. Fails when none can be simulated.
bool shooting_guess(Shooting *shooting, int first);
// Fits the short windows, then merges and fits in turn. With `force`, windows that a smooth model
// does not quite explain merge too.
void shooting_grow(Shooting *shooting, bool force);
// Makes, guesses and grows the windows of every run that is marked as having them. Freedoms that
// no column bears on would chase the noise, so it first tries with those held as the scene writes
// them, and starts again with them free only if the rows ask for it.
bool shooting_cover(Shooting *shooting, bool predicting);
// Merges pairs of neighbouring windows, and returns the share that did. `shifted` pairs them off
// the other way.
double shooting_merge(Shooting *shooting, bool shifted, bool force);
// Gives a new start to windows that fit far worse than the noise allows.
void shooting_repair(Shooting *shooting);
// Fits the present windows, and the noise, until they settle.
void shooting_polish(Shooting *shooting);

// Notes that memory ran out, which interrupts it. Returns false.
static inline bool shooting_lacks_memory(Shooting *shooting) {
    shooting->estimate->crew.workers->out_of_memory = shooting->interrupted = true;
    return false;
}

// Runs a job on `count` items, and notes an interruption. Every rank runs them all, so the runs
// must not be shared out; errand.h spreads them.
bool shooting_run(Shooting *shooting, int count, Job *job, void *shared);

// descent.c
// Levenberg-Marquardt on the unknowns and every start state at once, until an iteration gains less
// than `tolerance` of the cost; it then returns true. Selected weights move too. The windows of
// held-out runs follow, but have no say.
bool shooting_descend(Shooting *shooting, int iterations, double tolerance);

// noise.c
// Updates every window's cost and residuals; returns whether any met an impact.
bool shooting_survey(Shooting *shooting);
// Surveys, and sums the windows' costs.
double shooting_total_cost(Shooting *shooting);
// Sets the noise from the residuals; returns the largest factor by which a deviation changed.
double shooting_update_noise(Shooting *shooting);
