// The active subspace: the leading eigenvectors of J'J, where J is the slope of the surface by the
// whitened latents at the rest shape, less any rigid motion. Joints and bending are reduced apart,
// so that a joint's modes leave its parts exactly rigid.
#pragma once

#include "kinematics/general/anatomy.h"

// Handles are the parts and then the patches.
typedef struct {
    int count, width; // latents; TWIST_NUMBERS for each handle
    double *twists;   // [latent][width], in the samples' units
    double *mixes;    // [mode][latent]: orthonormal, the least first
    double *squares;  // [mode]: the mean square displacement that each gives
} Subspace;

// Each is false when memory runs out or the network's outputs are not finite.

// A joint's latents are L^-1 times its seam's twist, where L L' are its moments. `factors` gets L:
// [part][6][6].
bool subspace_of_joints(Arena *arena, const Anatomy *anatomy, double *factors, Subspace *subspace);
bool subspace_of_bending(Arena *arena, const Anatomy *anatomy, Subspace *subspace);
