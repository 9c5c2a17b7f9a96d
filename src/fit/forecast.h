// Open-loop error: a start state is estimated from the first rows of a run, as `predict` would, and
// the model runs on alone through the rest.
#pragma once

#include "fit/fit.h"
#include "fit/uncertainty.h"

typedef struct {
    Window lead;       // the rows that are observed
    bool calm;         // the lead has no impact
    int end;           // the row of the run after its last
    Window *start;     // the part of the lead that gives the state
    Response response; // of that state to the unknowns
} Forecast;

typedef struct {
    Shooting *shooting;
    Forecast *items;
    int count;
    double *origin; // [unknown]: the coordinates at which the start states were estimated
} Forecasts;

// Of the held-out runs, or of all. False here and below: interrupted.
bool forecasts_create(Shooting *shooting, bool held_out_only, Forecasts *forecasts);

// Fills errors[set][forecast][signal] for `sets` sets of coordinates: the mean distance or angle
// over the predicted rows; NaN where the signal was not measured, infinite where the run failed.
bool forecasts_evaluate(const Forecasts *forecasts, const double *coordinates, int sets,
                        double *errors);

// Fills the fit's held-out errors, at the present coordinates.
bool report_held_out(Shooting *shooting, Fit *fit);

// finish.c
// Moves the unknowns to where open-loop error is least, and widens their intervals to match.
void finish_on_forecasts(Shooting *shooting, Uncertainty *uncertainty, Fit *fit);
