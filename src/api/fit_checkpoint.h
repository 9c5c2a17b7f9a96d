// A fit's checkpoint is a fitted scene beside its output: NAME.checkpoint.yaml, with its weights.
#pragma once

#include "api/handles.h"

typedef struct {
    Arena arena;
    const char *path; // NULL: none is kept
    const vv_scene *scene;
    vv_scene *resumed; // the scene with an earlier run's values; or NULL
    bool has_failed;
} FitCheckpoint;

// Fills a zeroed one, which needs fit_checkpoint_free even after a failure, and has `inner` save
// it.
bool fit_checkpoint_start(Context *context, const vv_scene *scene, const vv_fit_options *options,
                          FitCheckpoint *checkpoint, FitOptions *inner);
void fit_checkpoint_free(FitCheckpoint *checkpoint);
// Once the output has been written, unless the fit was started from that very scene.
void fit_checkpoint_remove(const vv_scene *scene, const char *output);
