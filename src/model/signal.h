// The quantities of a scene that a recording can hold, and the names of their columns.
#pragma once

#include "model/scene.h"

typedef enum {
    SIGNAL_POSITION,    // .x .y .z
    SIGNAL_ORIENTATION, // .qw .qx .qy .qz
    SIGNAL_ANGLE,       // .angle, in 2D
    SIGNAL_VELOCITY,    // .vx .vy .vz
    SIGNAL_SPIN,        // .wx .wy .wz
    SIGNAL_RATE,        // .rate, in 2D
    SIGNAL_FORCE,       // .fx .fy .fz, an input
    SIGNAL_TORQUE       // .tx .ty .tz, an input; .tz alone in 2D
} SignalKind;

typedef struct {
    SignalKind kind;
    const char *owner;       // the name of its body or marker
    int body;                // or WORLD
    int marker;              // -1 for the body itself
    const SceneJoint *joint; // or NULL. A joint's signals have one column, and its dial as `body`
    int width;
    const char *columns[4];
    bool is_scalar; // of a joint or an abstract body's coordinate: its one column names it
    int node; // 0; or it is one point of a cloud, has no columns, and this is 1 + its node in the
              // scene
} Signal;

typedef struct {
    Signal *items;
    int count;
} Signals;

// For each body that is not fixed, each joint that has columns and each marker, in the order that
// outputs are written.
bool scene_signals(Arena *arena, const Scene *scene, Signals *signals);

static inline bool signal_is_input(const Signal *signal) {
    return signal->kind == SIGNAL_FORCE || signal->kind == SIGNAL_TORQUE;
}

static inline bool signal_is_rate(const Signal *signal) {
    return signal->kind == SIGNAL_VELOCITY || signal->kind == SIGNAL_SPIN ||
           signal->kind == SIGNAL_RATE;
}
