// What stands behind the handles that more than one file uses.
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "fit/fit.h"
#include "kinematics/train.h"
#include "step/rollout.h"
#include "visviva.h"

struct vv_scene {
    Scene *scene;
    atomic_int holders; // the caller, and each fit or fitted scene made from it
    vv_scene *source;   // NULL when it was read; otherwise `scene` points to `copy`
    Scene copy;         // of the source's, sharing all but the numbers and weights
};

struct vv_recording {
    Recording *recording;
};

struct vv_fit {
    Fit *fit;
    vv_scene *source;
    bool has_checkpoints, resumed;
    vv_parameter parameters[];
};

struct vv_kinematics {
    Kinematics *model;
    TrainingReport report;
    double seconds; // of its training; NaN when it was read
};

// Takes over the recording, which is NULL when making it failed.
bool recording_hand_over(Context *context, Recording *recording, vv_recording **handle);

// The recordings behind a caller's handles, which are checked. NULL on failure.
const Recording **recordings_take(Context *context, Arena *arena, vv_recording *const *recordings,
                                  size_t count);

json_t *describe_fit(const vv_fit *handle);

vv_scene *scene_new_handle(Scene *scene); // NULL: out of memory
bool scene_make_fitted(Context *context, const vv_scene *source, const Fit *fit, vv_scene **handle);
// Keeps the scene alive until one more vv_scene_free.
vv_scene *scene_hold(const vv_scene *scene);
// Only a scene that was read has text to write. A writer replaces every number that differs.
const Scene *scene_as_read(const vv_scene *scene);
// Refuses more rows of the scene's columns than a recording can hold.
bool scene_check_output_size(Context *context, const Scene *scene, double rows);

// One for each of the rollout's, in its arena, pointing into these flat vectors. `gradient` may be
// NULL. NULL: out of memory.
vv_variable *variables_hand_over(Rollout *rollout, const double *values, const double *gradient);

// Rows per second within trajectories, gaps aside; NaN when no trajectory has two rows.
bool recording_typical_rate(Context *context, const Recording *recording, double *rate);
