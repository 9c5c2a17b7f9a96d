// The cells of a grid that a solid holds, tidied but not yet moved onto its surface.
#pragma once

#include "geometry/lattice/cells.h"
#include "geometry/lattice/solid.h"

typedef struct {
    Arena scratch;
    FillGrid grid;
    KeyMap cubes, numbers; // the kept cells of each cube; the number of each node
    KeyEntry *keys;        // [node]
    Vec3 *nodes;           // in steps
    CellMesh mesh;
    int piece_count;
} Filling;

// Both fail only when memory runs out. The caller frees the filling in any case.
bool filling_of_grid(const FillGrid *grid, Filling *fill);
bool filling_for_count(const Solid *solid, int node_count, Filling *fill); // `fill` starts zeroed
void filling_free(Filling *fill);
