// First guesses for where markers lie on their bodies, from the tracks themselves.
#pragma once

#include "fit/marker_poses.h"
#include "fit/unknowns.h"

// The tracks give the shape of each body's cluster of markers. It is laid over the written guesses,
// or where those say nothing, such as all zeros, put where the motion says that the body is.
bool start_marker_places(Context *context, const Data *data, const Unknowns *unknowns);

// The cluster at one row.
typedef struct {
    const Run *run;
    double time;
    MarkerPose pose;
} ClusterPose;

typedef struct {
    const Model *model;
    int body, marker_count;
    Vec3 *shape;   // [marker]: about their mean, in the cluster's own axes
    Vec3 *written; // [marker]: its place or its guess, in the body's frame
    bool *known;   // [marker]: its place is not fitted
    double size;   // the root mean square of `shape`
    double noise;  // m: the usual distance of a marker from its place in the cluster
    ClusterPose *poses;
    int pose_count;
} Cluster;

// marker_frame.c: from the cluster's frame to the body's. False: out of memory.
bool find_cluster_frame(Arena *arena, const Cluster *cluster, MarkerPose *frame);
