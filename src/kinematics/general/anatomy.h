// What the transformers make of one mesh: its rigid parts, their joints, and how it might bend.
#pragma once

#include "kinematics/general/transformer.h"

enum { MOST_PARTS = 24 };

// The prior of one seam's twist, in its frame.
typedef struct {
    Seam seam;
    double chances[SCREW_KINDS];
    double screws[SCREW_KINDS][TWIST_NUMBERS], spreads[SCREW_KINDS];
    double moments[TWIST_NUMBERS * TWIST_NUMBERS]; // the mean of twist twist'
} Belief;

typedef struct {
    Samples samples;
    Partition parts;          // each comes after its parent, so the first is the base
    int part_of[MOST_PIECES]; // [component]
    int parents[MOST_PARTS];
    Belief joints[MOST_PARTS]; // [part], but for the first: its twist against its parent's
    double signs[MOST_PARTS];  // -1 where the seam's twist is the parent's against it

    int bending_part; // the largest
    double bending_chance, bending_size;
    Patches patches;
    Belief *bends; // [seam between patches]
    int bend_count;
} Anatomy;

// False: out of memory. A mesh without area has no parts.
bool anatomy_find(Arena *arena, const float *network, const Poses *mesh, Anatomy *anatomy);
