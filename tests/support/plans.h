// The planning examples, for tests and benchmarks.
#pragma once

#include "support/shell.h"

// In examples/pushes: NAME.yaml and NAME_task.yaml. The optimum is that of continuous time.
typedef struct {
    const char *name;
    double optimum;
} PublishedTask;

extern const PublishedTask PUBLISHED_TASKS[]; // ends with a NULL name

// The JSON of `plan`.
json_t *plan_published_task(const PublishedTask *task);

typedef struct {
    const char *folder, *task; // in examples/
    const char *recording;     // the arguments of record_runs that follow the scene
    bool is_speed;             // its goal is a velocity
} Transfer;

extern const Transfer TRANSFERS[]; // ends with a NULL task

// Records the true scene, fits, plans on what was learned, and runs the plan on the true scene.
// Returns the distance from the target there. Use it inside a temporary folder.
double transfer_miss(const Transfer *transfer);

// Bytes of heap that the gradient of a bouncing ball holds after so many steps.
size_t gradient_memory(int steps);
