// The state of a scene's soft bodies, and what is read from it.
#pragma once

#include "model/soft/tissue.h"

// Of all the scene's nodes, or of one body's.
typedef struct Nodes {
    Vectors positions, velocities;
    Vectors seen; // the velocities that damping sees, which may trail the true ones
} Nodes;

static inline Nodes nodes_of(const Nodes *all, const SoftBody *soft) {
    return (Nodes){vectors_part(all->positions, soft->first_node, soft->lattice.node_count),
                   vectors_part(all->velocities, soft->first_node, soft->lattice.node_count),
                   vectors_part(all->seen, soft->first_node, soft->lattice.node_count)};
}

static inline NodeMotion nodes_motion(Nodes nodes) {
    return (NodeMotion){nodes.positions.values, nodes.velocities.values};
}

// How far a node is from its rest place, and how fast it moves, within its body's frame.
typedef struct {
    Vec3 offset, velocity;
} Deformation;

// Adds to a body's nodes `sign` times their state in this frame; `deformations` may be NULL.
// With `by_slack`, each node takes only its slack's share. Pinned nodes get no velocity.
void nodes_add_placed(Tape *tape, const SoftBody *soft, const Frame *frame,
                      const Deformation *deformations, double sign, bool by_slack, Nodes own);

// The frame that moves with a body: its material's centre and mean velocity, the rotation that
// best fits its nodes, and the spin that has their angular momentum. Like a rigid body's start, it
// is given at the body's origin. The spin is left out unless it is asked for.
Frame nodes_frame(Tape *tape, const SoftBody *soft, Nodes own, bool with_spin);

// The same frame, at rest, from any points. Those that hold a NaN are left out; false if all do.
bool fit_frame(const SoftBody *soft, const Vec3 *points, Frame *frame);

// The inverse of nodes_add_placed.
Deformation node_deformation(const SoftBody *soft, const Frame *frame, int node, Vec3 position,
                             Vec3 velocity);

// The place or the velocity of a marker. `moved` is how far its `at` is from where the blend was
// made.
Real3 nodes_blend(Tape *tape, Vectors own, const Blend *blend, Real3 moved);
