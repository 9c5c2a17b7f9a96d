// The poses of rigid bodies, in closed form, from where their markers were seen.
#pragma once

#include "fit/data.h"

// x -> turn x + shift
typedef struct {
    Quat turn;
    Vec3 shift;
} MarkerPose;

// In least squares. A point of weight 0 must still be finite. In a plane the turn is about z.
MarkerPose marker_pose(const Vec3 *from, const Vec3 *to, const double *weights, int count,
                       bool planar);

// Whether the channel holds the position of a marker on this body.
bool is_marker_channel(const Channel *channel, int body);
// False where any axis was not measured.
bool read_marker(const Channel *channel, const double *cells, Vec3 *point);

// Turns each free body that the row gives no rotation for, and moves its origin, as little as fits
// its markers. A descent from the scene's pose could stall half a turn away. False: out of memory.
bool place_by_markers(Arena *scratch, const Model *model, const Run *run, const double *cells,
                      Frame *frames);
