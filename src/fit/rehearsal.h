// `predict`, tried on recorded runs: their first rows are observed, and the rest are compared.
#pragma once

#include "fit/outlook.h"

typedef struct {
    Data data; // a run for each forecast, which ends with its observed rows
    Unknowns none;
    Estimate estimate;
    Shooting shooting;
    Outlook outlook;
    int *sources; // [run]: the recorded run that it is cut from
} Rehearsal;

// Of at most `most` forecasts, from the held-out runs or from all, at the unknowns' present values.
// It ignores the deadline. False, here and below: memory ran out. It may have no runs.
bool rehearsal_create(Shooting *shooting, const Variants *variants, bool held_out_only, int most,
                      Rehearsal *rehearsal);
// The mean open-loop error of the most representative runs, as [run][signal]; NaN where a signal
// was not measured, or is no pose. NULL: out of memory.
double *rehearsal_errors(Rehearsal *rehearsal);
// Of a typical run and signal: `errors` over `base`.
double error_ratio(const Rehearsal *rehearsal, const double *errors, const double *base);

// What was measured at one time of a run's horizon.
static inline const double *later_cells(const Run *run, int k, const Channel *channel) {
    return &run->measured[run_cell(run, run->count + k, channel)];
}
