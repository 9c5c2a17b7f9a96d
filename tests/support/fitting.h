// Fits through the public header, for tests and benchmarks. Any failure ends the test.
#pragma once

#include "support/disks.h"
#include "visviva.h"

typedef struct {
    vv_context *context;
    vv_scene *scene; // the fitted one
    vv_fit *fit;
} Fitted;

// `trajectories` may be NULL.
Fitted fit_files(const char *scene, const char *recording, const char *trajectories);
vv_parameter fitted_parameter(const Fitted *fitted, const char *name);
// Predicts from `start`, observing that many seconds, and scores one body or joint against `truth`.
vv_error prediction_error(const Fitted *fitted, const char *start, double observe,
                          const char *truth, const char *name);
void fitted_free(Fitted *fitted);

// Two mass ratios, friction and restitution.
enum { DISK_CONSTANT_COUNT = 4 };
typedef struct {
    double worst; // relative error
    int covered;  // how many intervals hold the truth
} DiskErrors;

// Records the disks and fits them, by way of files in the working directory.
DiskErrors fit_disks(const DiskWorld *world, const DiskCamera *camera);
