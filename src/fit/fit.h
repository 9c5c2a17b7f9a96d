// Learns a scene's free numbers from recordings.
#pragma once

#include "model/recording.h"
#include "model/scene.h"

typedef struct Fit Fit;

typedef struct {
    double time_limit; // s of wall time; infinity: none
    bool uncertainty;  // measures the scatter of forecasts, as a learned contact law always does
    // Is given the values so far, at least `checkpoint_interval` seconds apart; or NULL.
    void (*save)(Context *context, const Fit *fit, void *listener);
    void *listener;
    double checkpoint_interval;
} FitOptions;

typedef struct {
    const char *name; // the number's name, followed by [GROUP] where it has one for each group
    NumberId number;
    bool determined;
    const char *group; // or NULL
    double guess, value;
    double interval[2]; // 95%, when determined
    const char *reason; // why it is not determined
} FittedValue;

typedef struct {
    const char *name; // of a column, or BODY.rotation
    const char *unit;
    double deviation; // of the residuals, robustly
} FittedNoise;

typedef struct {
    const char *name; // its path in the scene
    int weights;
    bool active; // false: held-out data showed nothing for it to learn, and it gives zero
} FittedNetwork;

// Mean open-loop error of one body or marker; NaN where it was not measured.
typedef struct {
    const char *name;
    double position, rotation; // m, rad
} ForecastError;

// What came of `law: network`.
typedef struct {
    bool was_asked, is_kept;
    int forecasts;      // held out for the comparison; 0: there were too few runs, or time ran out
    double error_ratio; // of their open-loop errors: learned over plain
} ContactVerdict;

struct Fit {
    Arena arena; // owns everything here
    FittedValue *values;
    int value_count;
    double *weights; // all of the scene's; NULL when it has no networks
    FittedNetwork *networks;
    int network_count;
    Variants *variants; // NULL: none were looked for
    Scatter *scatter;   // NULL: it was not measured
    ContactVerdict contact;
    FittedNoise *noise;
    int noise_count;
    ForecastError *held_out; // over `held_out_trajectories`, before they joined the fit
    int held_out_count, held_out_trajectories;
    int trajectories;
    size_t rows;
    double seconds;
    bool within_noise; // the model follows whole trajectories about as closely as short pieces
    bool cut_short;    // by the time limit
    struct History *history;
};

// NULL on failure.
Fit *fit_scene(Context *context, const Scene *scene, const Recording *const *recordings,
               int recording_count, const FitOptions *options);
void fit_free(Fit *fit);
