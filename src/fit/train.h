// Trains a scene's networks together with its constants, by multiple shooting on windows that grow.
// Held-out runs decide whether the networks are needed at all, and when training stops.
#pragma once

#include "fit/fit.h"
#include "fit/uncertainty.h"

// Cuts the runs into pieces, so that windows have a bounded length and some can be held out.
bool cut_for_training(Arena *arena, Data *data);
// Whether the constants alone describe no motion, as with an untrained abstract body.
bool needs_training_first(const Scene *scene);

typedef enum { TRAINING_FAILED, TRAINING_NOT_NEEDED, TRAINING_DONE } Training;

// `plain` is the fit of the constants alone, where there is one. When training is done it becomes
// the trained one, and `uncertainty` is filled. When none is needed, it is left as it was.
Training train_networks(Shooting *plain, Unknowns *unknowns, Fit *fit, Uncertainty *uncertainty);
