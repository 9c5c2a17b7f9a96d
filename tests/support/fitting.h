// Fits through the public header, for tests and benchmarks. Any failure ends the test.
#pragma once

#include "support/disks.h"
#include "visviva.h"

typedef struct {
    vv_context *context;
    vv_scene *scene; // the fitted one
    vv_fit *fit;
    double seconds;
} Fitted;

// `trajectories` may be NULL.
Fitted fit_with(const char *scene, const char *recording, const char *trajectories, double seconds,
                uint64_t seed);
Fitted fit_files(const char *scene, const char *recording, const char *trajectories);
Fitted fit_within(double seconds, const char *scene, const char *recording);
vv_parameter fitted_parameter(const Fitted *fitted, const char *name);
// Predicts from `start`, observing that many seconds.
vv_recording *predict_file(const Fitted *fitted, const char *start, double observe);
// The same, and scores one body or joint against `truth`.
vv_error prediction_error(const Fitted *fitted, const char *start, double observe,
                          const char *truth, const char *name);
// Degrees: the root-mean-square error of each trajectory's predicted rows, averaged. `truth` has
// the same rows as `start`. `columns` pairs each predicted column with a true one, and ends with
// NULL.
double swing_error(const Fitted *fitted, const char *start, double observe, const char *truth,
                   const char *const *columns);
// m: the median distance from the truth, at that row of each trajectory, of a body in 2D that is
// predicted from the first row.
double median_miss(const Fitted *fitted, const char *truth, const char *body, int row);
// The share of the measured values of each column that the 90% band of so many samples holds.
void band_coverage(const Fitted *fitted, const char *start, double observe, const char *truth,
                   int samples, const char *const *columns, double *shares);
void fitted_free(Fitted *fitted);

// Two mass ratios, friction and restitution.
enum { DISK_CONSTANT_COUNT = 4 };
typedef struct {
    double worst; // relative error
    int covered;  // how many intervals hold the truth
} DiskErrors;

// Records the disks and fits them, by way of files in the working directory.
DiskErrors fit_disks(const DiskWorld *world, const DiskCamera *camera);
