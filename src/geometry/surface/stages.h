// The stages of surface_make, in order. Each is false when memory runs out.
#pragma once

#include "geometry/surface/surface.h"

// One triangle's use of an edge.
typedef struct {
    int low, high; // vertices
    int triangle, side;
} HalfEdge;

static inline bool runs_upwards(const Surface *surface, const HalfEdge *half) {
    return surface->triangles[half->triangle].corners[half->side] == half->low;
}

// How many, from `half` on, lie along the same edge.
static inline int edge_uses(const HalfEdge *half, const HalfEdge *end) {
    int uses = 1;
    while (half + uses < end && half[uses].low == half->low && half[uses].high == half->high)
        uses++;
    return uses;
}

static inline void flip_triangle(Triangle *triangle) {
    int second = triangle->corners[1];
    triangle->corners[1] = triangle->corners[2];
    triangle->corners[2] = second;
    triangle->normal = vec3_scale(-1, triangle->normal);
}

// tidy.c
// Joins points that coincide, and drops triangles that collapse or repeat.
bool weld(Arena *arena, Arena *scratch, const Vec3 *points, int point_count,
          const int (*triangles)[3], int triangle_count, Surface *surface);
// Those of the triangles that are not hidden, sorted by edge. NULL: out of memory.
HalfEdge *list_half_edges(Arena *scratch, const Surface *surface, int *count);
// Turns the triangles of each connected piece the way that most of its area faces.
// Leaves in `face` the number of one triangle of the piece.
bool agree_on_sides(Arena *scratch, Surface *surface);

// moments.c; it also sets `closed`. The volume is negative where the surface is inside out.
bool measure_moments(Arena *scratch, Surface *surface, Moments *moments);

// tree.c
bool plant_tree(Arena *arena, Arena *scratch, Surface *surface);
// After triangles have been flipped or vertices moved.
void refit_tree(Surface *surface);
// Once they will change no more.
void fit_slabs(Surface *surface);

// features.c: edges, neighbours, flat faces, and what sticks out.
bool find_features(Arena *arena, Arena *scratch, Surface *surface);
