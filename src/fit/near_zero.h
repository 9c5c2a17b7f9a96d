// Slopes mislead where a coefficient may be about zero. A tiny restitution has none, as slow
// rebounds stop, though a large one is ruled out. A tiny friction has a steep one for a body at
// rest, which it lets drift with the noise, though any large one does as well.
#pragma once

#include "fit/uncertainty.h"

// Judges such unknowns by finite changes. An undetermined one goes back to its guess, if the data
// allow.
void assess_near_zero(Shooting *shooting, Uncertainty *uncertainty);
