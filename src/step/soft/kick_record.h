// What a kick by a body's own forces, v += span f / m, leaves on the tape, on either route.
#pragma once

#include "step/soft/soft_step.h"

// After it come the positions and velocities at which the force was taken, and the force.
typedef struct {
    const Operator *operator;
    const Tissue *tissue;
    Simulation *simulation;           // on the implicit route
    double span;                      // s
    Slot positions, velocities, seen; // the last are the velocities that the force reads
} KickRecord;

typedef struct {
    KickRecord head;
    int count;
    NodeMotion motion;
    const Vec3 *forces; // only where the masses vary
} Kick;

void kick_record(Tape *tape, KickRecord head, NodeMotion motion, const Quad *forces);
Kick kick_recall(const void *record);

// Copies one group of the state's tangents. False when those and the numbers' are all zero.
bool kick_take_tangents(const Kick *kick, PackTangents tangents, Pack3 *positions,
                        Pack3 *velocities);

// How one node's change of velocity varies: span (df / m + f d(1 / m)).
STAGE Pack3 kick_tangent(const Kick *kick, PackTangents tangents, int node, Pack3 force) {
    Real inverse = kick->head.tissue->inverse_masses[node];
    Pack3 change = pack3_scale(pack_of(kick->head.span * inverse.value), force);
    if (inverse.slot)
        change = pack3_add_scaled(change, kick->head.span * *pack_tangent(tangents, inverse.slot),
                                  pack3_of(kick->forces[node]));
    return change;
}

// From the adjoints of the new velocities to those of the force, in `pulled`, and of the masses.
void kick_pull_velocities(const Kick *kick, double *adjoints, Vec3 *pulled);
