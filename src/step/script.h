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

// The forces on one body's nodes, each holding until the next.
typedef struct {
    Curve times;
    const Vec3 **forces; // [knot]; NULL where all are zero
} Pushes;

typedef struct {
    Pushes *pushes; // [body]; NULL when no body has any
    Cue *cues;      // one for each body that has any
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

// The number of knots at or before `time`.
size_t curve_knots_until(const Curve *curve, double time);

// pushes.c
// A part of script_create. It marks the trajectory's rows at which a force changes.
bool script_read_pushes(Arena *arena, const Scene *scene, const Recording *recording,
                        const Trajectory *trajectory, bool *changes_at, Script *script);

// [node]; NULL when there are none, or no script.
const Vec3 *script_pushes(const Script *script, int body, double time);
