// What each run's observed rows say of its future: its latest state, and the chance of each
// variant. From those come the most representative run, and runs drawn at random.
#pragma once

#include "fit/shooting.h"

// The times to be predicted, all after a run's observed rows.
typedef struct {
    const double *times;
    int count;
} Horizon;

typedef struct {
    Shooting *shooting; // it has no unknowns
    const Variants *variants;
    const Horizon *horizons; // [run]
    int *first_windows;      // [run + 1]
    Window *latest;          // [run]: the rows that give the state to go on from
    double *misfits;         // [run][variant]: minus the log likelihood, but for a constant
} Outlook;

// Every signal at each time of a horizon: [time][signal].
typedef double Cells4[4];

// Estimates the states. False: no run can be simulated, or the work was interrupted.
bool outlook_create(Shooting *shooting, const Variants *variants, const Horizon *horizons,
                    Outlook *outlook);
void outlook_chances(const Outlook *outlook, int run, double trust, double *chances);

// Gives the run the numbers whose future is nearest to those of its variants, and refits its states
// to them.
void outlook_commit(Worker *worker, const Outlook *outlook, int run);
// These fill a trace, with NaN from where the run fails. The first goes on from the latest state.
void outlook_trace(Worker *worker, const Outlook *outlook, int run, Cells4 *trace);
// `traces` has one after another. They depend on the seed and on no other run.
void outlook_sample(Worker *worker, const Outlook *outlook, int run, const Scatter *scatter,
                    int count, Cells4 *traces);

// The value that another sample would fall below with this chance. It reorders the values, and
// leaves out NaN.
double sample_quantile(double *values, int count, double chance);

// m or rad, over the cells that both have; NaN when there is none.
double signal_distance(const Signal *signal, const double *a, const double *b);

static inline size_t trace_size(const Outlook *outlook, int run) {
    return (size_t)outlook->horizons[run].count *
           (size_t)outlook->shooting->estimate->data->signals.count;
}

static inline bool signal_is_pose(const Signal *signal) {
    return !signal_is_rate(signal) && !signal_is_input(signal);
}

// variant_costs.c
// Fills costs[run][variant]: that of the run's windows, each with its start refitted.
bool variant_costs(Shooting *shooting, const Variants *variants, double *costs);
// A copy of the window, whose run is a copy too and may be given other numbers.
bool window_detach(Worker *worker, const Estimate *estimate, const Window *from, Window *to);
