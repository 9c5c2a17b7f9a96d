// What one trajectory of a recording imposes on a scene: inputs, and the motion of driven bodies.
#pragma once

#include "model/model.h"
#include "model/recording.h"
#include "model/signal.h"

// One column without its gaps.
typedef struct {
    double *time, *value;
    double *slope; // for smooth curves only
    size_t count;
} Curve;

typedef struct {
    int body;
    Curve force[3], torque[3];
    Curve position[3];
    Curve turn[4]; // a quaternion; in 2D, turn[0] is the angle
} Cue;

typedef struct {
    Cue *cues; // one for each body that has any
    int cue_count;
    Curve changes; // the times at which a step must end
    double start;  // s: when a driven body that has no columns is in its written state
} Script;

bool script_create(Arena *arena, const Scene *scene, const Signals *signals,
                   const Recording *recording, const Trajectory *trajectory, Script *script);

// The first change after `time`, or infinity.
double script_next_change(const Script *script, double time);
// Each value holds until the next, and starts at zero.
Load cue_input(const Cue *cue, double time);
// Cubic between the rows, and at rest outside them. What was not recorded keeps its written
// velocity from `start` on. `cue` may be NULL.
Frame cue_frame(const Cue *cue, const Model *model, int body, double start, double time);
