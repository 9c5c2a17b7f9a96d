// Lowers the mean open-loop error in many unknowns at once, where a response surface would need
// too many samples. Each forecast is run at a pair of opposite random steps of its own, so that a
// round gives as many slopes as it has forecasts, and their roughness averages out.
#pragma once

#include "fit/forecast.h"

typedef struct {
    Forecasts forecasts;
    double *homes,
        *reaches;  // [unknown]: where it is drawn to, and how far from there it may well be
    double *usual; // [signal]: its mean error, as of the latest descent's start
    Random random;
} ForecastDescent;

// Moves the unknowns that are not held. Forecasts of held-out runs have no say. `rounds` is for a
// usual number of forecasts. False: interrupted, with the unknowns at their best so far.
bool descend_forecasts(ForecastDescent *descent, int rounds);
