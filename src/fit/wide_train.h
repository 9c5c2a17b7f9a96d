// Trains all weights of a wide potential at once, by Adam on batches of lessons, where
// Levenberg-Marquardt could only take turns.
#pragma once

#include "fit/shooting.h"

bool is_wide_potential(const Scene *scene, int network);

// One round, on the present windows, which ends by `end` and notes whether that cut it short. It
// changes only that network's weights, and the caller judges them. False: interrupted.
bool train_wide_potential(Shooting *shooting, int network, double end, bool *hurried);
