// Adds sampled runs, and their quantiles, to a prediction.
#pragma once

#include "fit/outlook.h"

// Each column NAME of the bodies, joints and markers gets NAME.run0, NAME.run1, ... and, but for a
// quaternion's, NAME.q05, NAME.q50 and NAME.q95. The last rows of each trajectory are its
// horizon's, and the earlier ones repeat the prediction. False: out of memory.
bool add_samples(const Outlook *outlook, int count, Recording *prediction);
