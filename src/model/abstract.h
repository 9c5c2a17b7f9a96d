// The mechanics of an abstract body, whose mass matrix, potential and losses are all learned.
// With u its rates in units of their spreads, its energy is unit * (u' M u / 2 + V), and its
// momenta are p = M u. A network gives a symmetric S, which is M in the Lagrangian form and its
// inverse in the Hamiltonian one. Where a pivot of S is nearly zero or less, it is raised: so M is
// positive definite for any weights, and yet a linkage's M is linear in the network's features.
#pragma once

#include "model/learned.h"

enum { MOST_COORDINATES = 16 };

// `phase` is the places and then the momenta.
void abstract_read_phase(Tape *tape, const Model *model, const Learned *body, const Frame *frames,
                         Real *phase);
void abstract_write_phase(Tape *tape, const Model *model, const Learned *body, const Real *phase,
                          Frame *frames);

typedef struct {
    double dissipated, supplied; // W
} Powers;

// Hamilton's equations: fills `flow` with the rate of change of `phase`. `inputs` is [body].
Powers abstract_flow(Tape *tape, const Model *model, const Learned *body, const Load *inputs,
                     const Real *phase, Real *flow);
// Adds to both, in J.
void abstract_add_energy(const Model *model, const Learned *body, const Frame *frames,
                         double *kinetic, double *potential);
