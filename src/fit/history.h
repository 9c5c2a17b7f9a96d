// What a fit notes on its way, for its report. Nothing here bears on the result.
#pragma once

#include "fit/fit.h"
#include "model/ensemble.h"

enum { MOST_MILESTONES = 1024, MOST_SEARCH_ROUNDS = 32, MOST_CORRELATED = 24 };
enum { RESIDUAL_BINS = 41, RESIDUAL_BINS_TO_A_DEVIATION = 4 };

typedef struct {
    int iteration;
    double loss;   // minus the log-likelihood of a measurement, up to a constant
    double window; // s: the windows' mean length
} Milestone;

// A run of the fit: a trajectory, or a piece of one.
typedef struct {
    int recording, trajectory;
    double from, to; // s
    bool held_out;
} Stretch;

typedef struct {
    const char *name;             // such as "cube position"
    double counts[RESIDUAL_BINS]; // about zero; the outer two take all that lies beyond
} Histogram;

typedef struct History {
    const Recording *const *recordings; // while the fit runs
    int recording_count;
    Milestone milestones[MOST_MILESTONES];
    int milestone_count, iterations, iterations_apart;
    double search_errors[MOST_SEARCH_ROUNDS]; // open-loop, as a share of that at the start
    int search_rounds;
    Stretch *stretches;
    int stretch_count;
    // As they stood before the held-out runs joined the fit; NULL when none was held out.
    double *held_values, *held_weights; // [the fit's value], [the scene's weight]
    Variants held_variants;
    Histogram *histograms;
    int histogram_count;
    double correlations[MOST_CORRELATED][MOST_CORRELATED]; // of the fit's first values
    int correlated;
} History;
