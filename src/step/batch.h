// Many runs of one rollout, spread over threads: chosen columns at its rows, and the product of a
// caller's adjoints with their Jacobian.
#pragma once

#include "step/crew.h"
#include "step/rollout.h"

// Kept from one batch to the next, since fresh pages cost more than filling them does.
// Zeroed, it is ready.
typedef struct {
    Sweep *items; // [thread]
    size_t count, capacity;
} Sweeps;

void sweeps_free(Sweeps *sweeps);

typedef struct {
    const Signal *signal;
    int column;
} Pick;

typedef struct {
    const Rollout *rollout;
    const Pick *picks;
    int pick_count, row_count, run_count;
    const double *values;   // [run][rollout->size]
    double *outputs;        // [run][row][pick]; NULL when there are adjoints
    const double *adjoints; // shaped as the outputs
    double *gradient;       // shaped as the values
} Batch;

// On failure the error is that of the first run that failed.
bool batch_run(Context *context, const Batch *batch, Sweeps *sweeps);
