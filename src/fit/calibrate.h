// Measures how widely sampled runs must scatter for their 90% band to hold 90% of the measurements.
#pragma once

#include "fit/uncertainty.h"

// The band lies between these quantiles.
static const double BAND[2] = {0.05, 0.95};

// What `scatter` points to goes into `kept`. False: out of memory.
bool calibrate_scatter(Shooting *shooting, const Uncertainty *uncertainty, const Variants *variants,
                       Arena *kept, Scatter *scatter);
