// The columns in which a run is written: every signal of the scene, and the ledger if asked.
#pragma once

#include "step/simulation.h"

typedef struct {
    const Signals *signals;
    double *(*columns)[4]; // [signal]; NULL for inputs that are not written
    Vec3 *(*clouds)[3];    // [soft body]: its points, velocities and forces; the last may be NULL
    double *ledger[4];     // NULL without it
} Output;

// Inputs get columns only where `inputs`, which may be NULL, has them.
bool output_create(Recording *recording, const Scene *scene, const Signals *signals,
                   const Recording *inputs, bool energy, Output *output);
// Writes the present state. Bodies that are absent stay NaN. False: out of memory.
bool output_store(const Output *output, Simulation *simulation, size_t row);
