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

// The same for one forecast, over that share of its predicted rows.
void forecast_errors(Worker *worker, const Forecasts *forecasts, const Forecast *forecast,
                     const double *coordinates, double share, double *errors);
// A window of all its rows, whose start has followed the coordinates. False: out of memory.
bool forecast_window(Worker *worker, const Forecasts *forecasts, const Forecast *forecast,
                     const double *coordinates, Window *whole);

// Each signal's mean error. NaN: it does not count, as a rate does not beside a measured pose.
bool find_usual_errors(const Forecasts *forecasts, const double *coordinates, double *usual);
// The mean of a forecast's errors in those units. One that fails counts as a bad one.
double relative_error(const Forecasts *forecasts, const double *usual, const double *errors);

// Fills the fit's held-out errors, at the present coordinates.
bool report_held_out(Shooting *shooting, Fit *fit);
// The same from errors[forecast][signal]. False: out of memory.
bool store_held_out(const Data *data, const double *errors, int count, Fit *fit);

static inline bool is_held_out(int run) {
    const int every = 5;
    return run % every == every - 1;
}

// finish.c
// Moves the unknowns to where open-loop error is least, and widens their intervals to match.
void finish_on_forecasts(Shooting *shooting, Uncertainty *uncertainty, Fit *fit);
