// Fits the boundary of a grid's cells to a solid's surface. Nodes are given in steps.
// Both functions fail only when memory runs out.
#pragma once

#include "geometry/lattice/cells.h"
#include "geometry/lattice/solid.h"

// Drops the outer cells that would lie flat in the surface.
bool drop_flattened_cells(Arena *scratch, const FillGrid *grid, const Vec3 *nodes, CellMesh *mesh);
bool snap_to_surface(Arena *scratch, const FillGrid *grid, const CellMesh *mesh, Vec3 *nodes);
