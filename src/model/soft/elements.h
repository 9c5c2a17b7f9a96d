// The cells or the springs of a soft body, laid out eight at a time for vector loops.
#pragma once

#include "geometry/lattice.h"
#include "math/pack.h"
#include "model/soft/cell.h"

// The last pack is filled up with copies of the last element that have no weight.
typedef struct {
    int count, pack_count, corners, shape_width;
    int *nodes;               // [pack][corner][PACK]
    unsigned *reads, *writes; // the same in bytes, among Packs and among Quads
    Pack *shapes;             // [pack][shape_width]; a spring's is its length
    Pack *weights;            // [pack]: a cell's volume, less for a sliver; 1 for a spring
    // Runs of packs, by colour. Those of one colour share no node, so threads may take them at
    // once.
    int *chunks, *colour_starts;
    int colour_count;
} Elements;

// False: out of memory.
bool elements_of_cells(Arena *arena, const Lattice *lattice, Elements *elements);
bool elements_of_links(Arena *arena, const Lattice *lattice, const IndexPair *links, int count,
                       Elements *elements);

// Calls the kernel on every run of packs, with the same result for any number of threads, and
// returns the largest that it returned.
typedef double ElementKernel(const void *job, int first_pack, int end_pack);
double elements_run(const Elements *elements, int threads, ElementKernel *kernel, const void *job);

STAGE const int *elements_corner(const Elements *elements, int pack, int corner) {
    return &elements->nodes[((ptrdiff_t)pack * elements->corners + corner) * PACK];
}

STAGE int element_node(const Elements *elements, int element, int corner) {
    return elements_corner(elements, element / PACK, corner)[element % PACK];
}

// The edges from an element's first node to its others are the columns of a Pack33; a spring has
// only the first. Sums go the other way: the first node takes minus what the others do.

// `pairs` has two vectors for each node, as pack_pair makes them; this gives the edges of both.
STAGE void gather_edges(const Elements *elements, int corners, int pack, const Pack *pairs,
                        Pack33 *first, Pack33 *second) {
    const unsigned *at = &elements->reads[(ptrdiff_t)pack * corners * PACK];
    Pack3 *firsts[3] = {&first->x, &first->y, &first->z},
          *seconds[3] = {&second->x, &second->y, &second->z};
#pragma GCC unroll 3
    for (int edge = 0; edge < corners - 1; edge++) {
        Pack rows[PACK];
#pragma GCC unroll 8
        for (int lane = 0; lane < PACK; lane++)
            rows[lane] = *(const Pack *)((const char *)pairs + at[(edge + 1) * PACK + lane]) -
                         *(const Pack *)((const char *)pairs + at[lane]);
        pack_transpose(rows, firsts[edge], seconds[edge]);
    }
}

STAGE void scatter_edges(const Elements *elements, int corners, int pack, Pack33 edges,
                         Quad *sums) {
    const unsigned *at = &elements->writes[(ptrdiff_t)pack * corners * PACK];
    Pack3 total = corners == 4 ? pack3_add(pack3_add(edges.x, edges.y), edges.z) : edges.x;
    pack3_scatter(edges.x, at + PACK, sums);
    if (corners == 4) {
        pack3_scatter(edges.y, at + 2 * PACK, sums);
        pack3_scatter(edges.z, at + 3 * PACK, sums);
    }
    pack3_scatter(pack3_scale(pack_of(-1), total), at, sums);
}

// The same for one element and its tangents.

STAGE Pack3 repeat_edge(const Pack *pairs, int from, int to, int half) {
    const double *a = (const double *)&pairs[from] + 4 * half,
                 *b = (const double *)&pairs[to] + 4 * half;
    return pack3_of(vec3(b[0] - a[0], b[1] - a[1], b[2] - a[2]));
}

// Of the first vector of each pair, or of the second.
STAGE Pack33 repeat_edges(const int *nodes, int corners, const Pack *pairs, int half) {
    Pack33 edges = {.x = repeat_edge(pairs, nodes[0], nodes[1], half)};
    if (corners == 4) {
        edges.y = repeat_edge(pairs, nodes[0], nodes[2], half);
        edges.z = repeat_edge(pairs, nodes[0], nodes[3], half);
    }
    return edges;
}

STAGE Pack33 tangent_edges(const int *nodes, int corners, const Pack3 *tangents) {
    Pack33 edges = {.x = pack3_sub(tangents[nodes[1]], tangents[nodes[0]])};
    if (corners == 4) {
        edges.y = pack3_sub(tangents[nodes[2]], tangents[nodes[0]]);
        edges.z = pack3_sub(tangents[nodes[3]], tangents[nodes[0]]);
    }
    return edges;
}

STAGE void add_tangent_edges(const int *nodes, int corners, Pack33 edges, Pack3 *sums) {
    Pack3 total = corners == 4 ? pack3_add(pack3_add(edges.x, edges.y), edges.z) : edges.x;
    sums[nodes[0]] = pack3_sub(sums[nodes[0]], total);
    sums[nodes[1]] = pack3_add(sums[nodes[1]], edges.x);
    if (corners == 4) {
        sums[nodes[2]] = pack3_add(sums[nodes[2]], edges.y);
        sums[nodes[3]] = pack3_add(sums[nodes[3]], edges.z);
    }
}
