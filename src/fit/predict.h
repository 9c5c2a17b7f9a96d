// Continues each trajectory of a recording from the state that its measured rows imply.
#pragma once

#include "model/recording.h"
#include "model/scene.h"

typedef struct {
    double observe;  // s after a trajectory's first row; infinity: everything that was measured
    double duration; // s of rows to append
    bool energy;
    int samples; // runs to draw beside each prediction
} PredictOptions;

// NULL on failure.
Recording *predict_recording(Context *context, const Scene *scene, const Recording *recording,
                             const PredictOptions *options);
