// Tetrahedra, and how they meet. Functions that take an arena fail only when memory runs out.
#pragma once

#include "geometry/lattice.h"

typedef int Cell[4];

typedef struct {
    Cell *cells;
    Cell *across; // [cell][corner]: the cell beyond the face opposite that corner, or -1
    int count, node_count;
} CellMesh;

// The corners of the face opposite each corner, anticlockwise from outside.
static const int FACE_CORNERS[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

// Outwards, and as long as the face's area.
static inline Vec3 cell_face(const Vec3 *nodes, const Cell cell, int corner) {
    const int *face = FACE_CORNERS[corner];
    Vec3 first = nodes[cell[face[0]]];
    return vec3_scale(0.5, vec3_cross(vec3_sub(nodes[cell[face[1]]], first),
                                      vec3_sub(nodes[cell[face[2]]], first)));
}

static inline double cell_volume(const Vec3 *nodes, const Cell cell) {
    return vec3_dot(cell_face(nodes, cell, 3), vec3_sub(nodes[cell[0]], nodes[cell[3]])) / 3;
}

double cell_height(const Vec3 *nodes, const Cell cell); // the least; negative if it is inverted
void cell_orient(const Vec3 *nodes, Cell cell);         // so that its volume is not negative

bool cells_match_faces(Arena *scratch, CellMesh *mesh); // sets `across`
bool cells_keep(Arena *scratch, CellMesh *mesh, const bool *kept);
// Names each cell's piece by one cell of it. Pieces hold together by faces. NULL keeps them all.
int *cells_pieces(Arena *scratch, const CellMesh *mesh, const bool *kept);

// Gives the lattice these cells, their boundary and its nodes' neighbours.
bool lattice_take_cells(Arena *arena, Arena *scratch, const CellMesh *mesh, Lattice *lattice);

// Disjoint sets, each named by its lowest member.
int *sets_new(Arena *arena, int count);

static inline int set_of(int *sets, int member) {
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

// False if they were one already.
static inline bool sets_join(int *sets, int a, int b) {
    a = set_of(sets, a), b = set_of(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
    return a != b;
}
