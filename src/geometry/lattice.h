// The nodes of a soft body at rest, and the tetrahedra between them.
#pragma once

#include "base/arena.h"
#include "geometry/broad_phase.h"
#include "geometry/shape.h"

typedef struct {
    Vec3 *nodes;     // m, in the body's frame
    int (*cells)[4]; // each of positive volume; neighbours in the list are near each other
    int (*faces)[3]; // of the boundary, anticlockwise from outside
    double *shares;  // [node]: of the mass of a uniform body; they sum to 1
    int node_count, cell_count, face_count;
    double spacing; // m: the usual distance between neighbouring nodes
    double volume;  // m^3: of the shape itself, which the cells only approximate
    Mat3 to_steps;  // takes an offset to units of the spacing, which may differ by direction
    // The nodes that share a cell with node i, or a link if there are no cells, are
    // neighbours[first_neighbour[i]] up to neighbours[first_neighbour[i + 1]].
    int *first_neighbour, *neighbours;
    IndexPair coincident; // set with LATTICE_COINCIDENT
} Lattice;

typedef enum {
    LATTICE_MADE,
    LATTICE_NO_VOLUME, // the shape encloses nothing; there are no points, or one is not finite
    LATTICE_NO_MEMORY,
    LATTICE_COINCIDENT // two points are within a millionth of the cloud's radius of each other
} LatticeResult;

// Fills the union of bounded shapes with about `node_count` nodes, and at least 8. The nodes are
// those of a grid, five cells to a cube, with the outer ones moved onto the surface as far as
// leaves every cell 0.35 steps high. Thinner walls are thickened, and narrower slots may close.
// A plate has at least two layers, so its steps across may be much shorter than `spacing`.
// Nodes and cells are numbered in slabs along the longest axis.
LatticeResult lattice_fill(Arena *arena, const Shape *parts, int part_count, int node_count,
                           Lattice *lattice);

// The nodes are these points, in this order, with equal shares. Cells do not bridge hollows.
// Points in one plane or line make a lattice without cells or faces.
// A grid's cubes are cut as a filled shape's are, with a middle cell at the lowest corner of its
// box. Other clouds may have thin cells inside.
LatticeResult lattice_of_points(Arena *arena, const Vec3 *points, int count, Lattice *lattice);

// The pairs of nodes that springs join, sorted. Returns their count, or -1 when memory runs out.
int lattice_links(Arena *arena, const Lattice *lattice, IndexPair **links);

// A point as a weighted sum of the nodes near it.
enum { MOST_BLENDED = 32 };
typedef struct Blend {
    int count;
    int nodes[MOST_BLENDED];
    double weights[MOST_BLENDED]; // they sum to 1
    Vec3 slopes[MOST_BLENDED];    // of the weights, by the point's place at rest
} Blend;

// Follows any affine motion of the nodes exactly, even from outside the body; without cells, only
// within their plane or line. A point on a node follows that node. The time is linear in the nodes.
void lattice_follow(const Lattice *lattice, Vec3 at, Blend *blend);

// Spreads a load: no weight is negative, and their centre is as near to `at` as that allows.
// The slopes are zero.
void lattice_spread(const Lattice *lattice, Vec3 at, Blend *blend);
