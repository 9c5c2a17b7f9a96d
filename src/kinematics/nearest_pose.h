// The shape of a decoder that is nearest to given points.
#pragma once

#include "kinematics/poses.h"
#include "math/rigid_fit.h"
#include "net/decoder.h"

typedef struct {
    const Vec3 *points; // [target][point]
    int count, point_count;
    bool unordered; // they are clouds on the surface, not the mesh's points in order
    bool moves;     // fit a rigid motion too
    bool in_range;  // keep z between the decoder's low and high, not merely within its reach
} PoseTargets;

typedef struct {
    double z[MOST_MODES];
    RigidFit placement;
    // m: the mean distance between like points, or from a cloud to the surface
    double error;
} NearestPose;

// Fills `nearest[target]`. `mesh` is the decoder's.
bool nearest_poses(Context *context, const Decoder *decoder, const Poses *mesh,
                   const PoseTargets *targets, NearestPose *nearest);

// Fills `points[point]`. `placement` may be NULL. False: out of memory.
bool decoder_shape(Arena *scratch, const Decoder *decoder, const Vec3 *rest, const double *z,
                   const RigidFit *placement, Vec3 *points);
