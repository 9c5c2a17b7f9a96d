// A mesh as the transformers see it: points on its surface, each in a piece. Places are measured
// from the centre of the surface, in its greatest distance from there.
#pragma once

#include "kinematics/extent.h"
#include "kinematics/spots.h"

enum { MOST_PIECES = 48, PATCH_COUNT = 24 };

typedef struct {
    int count;
    Extent extent;
    Spot *spots;
    Vec3 *places, *normals; // outward; zero for the corners that mark a component's bounds
    double *areas;          // that each stands for; zero for those corners
    int *components;        // [sample]
    int *point_components;  // [point of the mesh]
    int component_count;
} Samples;

// Samples divided into pieces.
typedef struct {
    int *pieces; // [sample]; -1: left out
    int count;
} Partition;

// Each is false when memory runs out.

// Numbers the connected components, the largest first. Beyond MOST_PIECES, and without area, they
// join the nearest. There are none in a mesh without area.
bool mesh_components(Arena *arena, const Poses *mesh, int *point_components, int *count);
bool samples_take(Arena *arena, const Poses *mesh, Random *random, Samples *samples);

// One piece cut into patches, each around a seed.
typedef struct {
    Partition partition;
    int seeds[PATCH_COUNT];
    double *distances; // [patch][sample]: from its seed, along the surface
    double reach;      // of the widest
    bool touches[MOST_PIECES][MOST_PIECES];
} Patches;

bool patches_cut(Arena *arena, const Samples *samples, const Partition *parts, int part,
                 Patches *patches);
// Smooth weights, which sum to 1, of a place on or near the piece.
void patches_weigh(const Samples *samples, const Patches *patches, Vec3 place, double *weights);

// Makes groups `a` and `b` one in `group_of[MOST_PIECES]`, leaving no number unused. False: they
// were one already.
bool groups_join(int *group_of, int a, int b);
// The piece with the most area.
int partition_largest(const Samples *samples, const Partition *partition);
