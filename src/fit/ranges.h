// The motion that networks are trained on: it sets the scales of their inputs and outputs, and the
// ranges outside which a prediction gets a warning.
#pragma once

#include "fit/shooting.h"

// Follows every window, whatever the deadline. Each untrained part gets its scales and becomes
// measured, and every part's ranges widen to hold this motion. False: out of memory.
bool measure_ranges(Shooting *shooting);
