// How a fit fills its History. Whatever returns bool is false when memory runs out.
#pragma once

#include "fit/history.h"
#include "fit/uncertainty.h"

bool history_start(Fit *fit, const Recording *const *recordings, int count, Estimate *estimate);
// Notes the windows' present cost.
void history_note_loss(const Shooting *shooting);
void history_note_search(const Shooting *shooting, const double *errors, int count);
bool history_note_held_out(const Shooting *shooting, Fit *fit);
// The fit has its values.
bool history_finish(const Shooting *shooting, const Uncertainty *uncertainty, Fit *fit);
