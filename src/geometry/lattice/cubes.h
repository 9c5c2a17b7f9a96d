// Which cells of a grid a solid holds.
#pragma once

#include "geometry/lattice/solid.h"

// A cube is cut into a middle cell and four corner cells, and its neighbours are its mirror images.
// A map of cubes has a bit for each cell that is kept.
enum { CUBE_CELLS = 5, WHOLE_CUBE = (1 << CUBE_CELLS) - 1 };

int cube_cell_corner(GridKey cube, int cell, int corner); // for `key_corner`

// Both fail only when memory runs out. The caller frees the maps in any case.
bool cubes_in_solid(const FillGrid *grid, KeyMap *cubes);
bool nodes_of_cubes(const KeyMap *cubes, KeyMap *nodes);
