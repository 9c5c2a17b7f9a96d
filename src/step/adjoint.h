// Runs a rollout, and differentiates a loss of it in reverse. The start of a run is recorded at
// once. What does not fit a fixed amount of tape is run with checkpoints, then recorded and swept a
// stretch at a time, last first, in memory that grows as the square root of the steps.
#pragma once

#include "model/reading.h"
#include "step/crew.h"
#include "step/rollout.h"

// Whoever makes a loss, or an output, of a run. It is called at the start and after every step,
// and again for a step that is replayed. While the simulation has a tape, it links what it reads to
// the slot `loss`, through link_reading.
typedef struct {
    void (*observe)(void *self, Simulation *simulation, bool at_stop, Slot loss);
    void *self;
} Observer;

// d loss += slopes . d (the reading's columns)
void link_reading(Tape *tape, Slot loss, const Signal *signal, const Reading *reading,
                  const double slopes[4]);

// Each needs a worker made for the rollout's scene, and leaves its error in the worker's context.
// `values` and `gradient` are flat vectors.
bool rollout_run(Worker *worker, const Rollout *rollout, const double *values, Observer observer);
bool rollout_pull(Worker *worker, const Rollout *rollout, const double *values, Observer observer,
                  double *gradient);

// Says why a gradient may not be the true one, if there is a reason.
void warn_of_doubts(Context *context, Doubts doubts);
