// Levenberg and Marquardt's method in z, on some spots of a mesh, from one start. After each step
// the rigid motion is solved exactly, and the goals are matched anew.
#pragma once

#include "kinematics/nearest_pose.h"
#include "kinematics/spots.h"

// Spots, with what turns the decoder's maps into their places.
typedef struct {
    const Decoder *decoder;
    const PoseTargets *targets;
    const Spot *spots;
    int count;
    double *basis; // [spot][handle][4]
    double size;   // m: of the mesh
} Probe;

// Each is false when memory runs out.
bool probe_make(Arena *arena, const Poses *mesh, Probe *probe); // after the first fields are set
bool probe_shape(Arena *scratch, const Probe *probe, const double *z, Vec3 *places);

// Some of one target's points: one for each spot, or any number of a cloud.
typedef struct {
    const Vec3 *points;
    int count;
} Goal;

// The mean distance between the placed spots and the goal; NaN when memory runs out.
double probe_error(Arena *scratch, const Probe *probe, const Vec3 *places,
                   const RigidFit *placement, Goal goal);
// Improves the pose, and sets its error on these spots.
bool pose_descend(Arena *scratch, const Probe *probe, Goal goal, int steps, NearestPose *pose);
