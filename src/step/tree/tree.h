// A small mechanism that hangs from something fixed by hinges and sliders, in the coordinates of
// its joints q:   M(q) q'' + bias(q, q') = inputs.
#pragma once

#include "model/joint.h"
#include "step/workspace.h"

enum { MOST_LIMBS = 16 }; // M is dense

// A body, and the joint that carries it. Vectors are in the carrier's axes unless noted.
typedef struct {
    const SceneJoint *joint;
    int body, carrier; // the carrier may be WORLD
    int parent;        // the carrier's limb, which is an earlier one; -1 when it is fixed
    bool turns;
    Real3 axis;    // of the body's own motion
    Real3 from;    // the carrier's centre of mass to the joint
    Real3 to;      // the body's centre of mass to the joint, in its own axes
    Rotation rest; // of the body, where the coordinate is zero
} Limb;

typedef struct {
    const Substep *step;
    int count;
    Limb limbs[MOST_LIMBS];
} Tree;

// The limbs' coordinates, then their rates; or how fast both change.
typedef struct {
    double at[2 * MOST_LIMBS];
    Slot slot; // the first of as many
} Phase;

typedef struct {
    Phase phase, flow;
    double inertias[MOST_LIMBS];            // the diagonal of M
    double factor[MOST_LIMBS * MOST_LIMBS]; // of M, by Cholesky
    double dissipated, supplied;            // W
} TreeMotion;

// False unless the island is such a mechanism, with no limits, dry friction, terms or contacts.
bool find_tree(const Substep *step, Tree *tree);
// From the step's frames, and back to them; `start` is what was read.
void tree_read_phase(const Tree *tree, Phase *phase);
void tree_write_phase(const Tree *tree, const Phase *start, const Phase *phase);

// Fills in what follows from the phase, in values alone. False where M is singular.
bool tree_find_flow(const Tree *tree, TreeMotion *motion);
// Then gives the flow its slots.
void tree_link_flow(const Tree *tree, TreeMotion *motion);

// Takes the island through a whole step. False, with its state unchanged, when that is left to
// constraint rows.
bool step_tree(Substep *step, double duration);
