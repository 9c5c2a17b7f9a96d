// Runs a scene from its written state.
#pragma once

#include "model/recording.h"
#include "model/scene.h"

typedef struct {
    double duration, rate;   // s, Hz
    const Recording *inputs; // forces, torques and driven bodies; or NULL
    bool energy;
} SimulateOptions;

// NULL on failure.
Recording *simulate_scene(Context *context, const Scene *scene, const SimulateOptions *options);
