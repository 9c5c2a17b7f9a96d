// A seam is where two pieces meet, and is one token of the transformers. It is described in a frame
// of its own, so nothing depends on how the mesh is placed, turned or scaled.
#pragma once

#include "kinematics/general/samples.h"

typedef enum {
    LEVEL_COMPONENTS, // do these two move apart? A last seam, of the largest with itself: does it
                      // bend?
    LEVEL_PARTS,      // is this a joint, and how does it move?
    LEVEL_PATCHES,    // how does it bend here?
    LEVEL_COUNT
} SeamLevel;

enum { SEAM_FEATURES = 96, SEAM_POINTS = 16, POINT_FEATURES = 12, MOST_SEAMS = 160 };

// A seam's twist is that of `a` against `b`, in its frame: the turn, and the velocity of the
// origin over |half|.
typedef struct {
    int a, b;     // `a` is the smaller
    Mat3 axes;    // rows; they may be left-handed
    Vec3 origin;  // the centre of a's box; between patches, where they touch
    Vec3 half;    // of a's box
    Vec3 contact; // where they touch, in the frame
} Seam;

typedef struct {
    float features[SEAM_FEATURES];
    float points[SEAM_POINTS][POINT_FEATURES]; // of the surface around it
} SeamView;

typedef struct {
    int count;
    Seam *items;
    SeamView *views;
} Seams;

// They connect all the pieces. `patches` is NULL at the other levels. False: out of memory.
bool seams_find(Arena *arena, const Samples *samples, const Partition *partition, SeamLevel level,
                const Patches *patches, Random *random, Seams *seams);

// The tree of seams with the least cost, grown from `root` (Prim). `order` lists the pieces as
// they are reached, and `through[piece]` is the seam that reaches each.
void seams_span(const Seams *seams, const double *costs, int piece_count, int root, int *order,
                int *through);

// A twist, from the seam's frame to that of the samples, and back.
void seam_twist_out(const Seam *seam, const double *own, double *outer);
void seam_twist_in(const Seam *seam, const double *outer, double *own);
