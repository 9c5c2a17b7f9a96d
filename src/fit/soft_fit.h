// The order of work where a scene has soft bodies. A row tells little of how their nodes move, and
// a step is dear. So each run is one window from its first row, which grows outwards from the first
// contact; the constants are fitted on a few runs, and then the materials' networks on all.
#pragma once

#include "fit/fit.h"
#include "fit/uncertainty.h"

// Cuts long runs whose points were measured into pieces. False: out of memory.
bool cut_for_soft_bodies(Arena *arena, Data *data);

// `shooting` has no windows yet.
bool fit_soft_scene(Shooting *shooting, Unknowns *unknowns, Fit *fit, Uncertainty *uncertainty);

// soft_train.c
// Steps count from 0. `moments` is [2][weight], and starts at zero.
void take_adam_step(int count, const double *gradient, int step, double rate, double *moments,
                    double *weights);
// Adam on the materials' weights and constants, until `end` on the clock at the latest. It ends
// at those that did best. Returns whether the time was too short.
// `calm_rows` is [window]: how many come before its first contact.
bool train_materials(Shooting *shooting, Unknowns *unknowns, const int *calm_rows, double end);
