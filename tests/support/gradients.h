// Rollouts for tests and benchmarks, through the public interface.
#pragma once

#include "visviva.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// One run with a loss that is linear in its outputs.
typedef struct {
    vv_context *context;
    vv_rollout *rollout;
    size_t size, rows, columns;
    double *values, *gradient;  // [size]; the values start as written
    double *outputs, *adjoints; // [rows][columns]; the adjoints start at zero
    char warnings[1024];
} Probe;

// These fail the test where the library fails.
Probe *probe_create(const char *scene, double duration, double rate, const char *const *varied,
                    const char *const *columns);
void probe_free(Probe *probe);
// Fills the outputs, and returns the loss.
double probe_run(Probe *probe);
void probe_pull(Probe *probe);
// The last row's value in one column, whose gradient is left in the probe.
double probe_end(Probe *probe, size_t column);
// The central difference of the loss by one value.
double probe_difference(Probe *probe, size_t index, double step);
