// Small deformations of an elastic solid, from the stiffness of the soft bodies' own cells.
#pragma once

#include "geometry/lattice.h"

enum { LOW_MODES = 10 };

// The furthest apart that two nodes of one cell are in the lattice's order.
int lattice_reach(const Lattice *lattice);

// Fills [LOW_MODES][node] with the free solid's slowest modes, and their squared frequencies.
// This and the next are false when memory runs out.
bool find_low_modes(Arena *scratch, const Lattice *lattice, Vec3 *modes, double *eigenvalues);

// Fills [3][node] with its sag under gravity along each axis, when the nodes `held` are clamped.
bool find_sags(Arena *scratch, const Lattice *lattice, const bool *held, Vec3 *sags);
