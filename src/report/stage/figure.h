// Triangle meshes that are ready to be drawn.
#pragma once

#include "format/mesh/mesh_colours.h"
#include "geometry/lattice.h"

// A point becomes several vertices where it lies on a crease or between colours. The vertices of
// one group share a normal.
typedef struct {
    const Vec3 *points;       // at rest; a deforming body's are those of its NAME.points
    int (*triangles)[3];      // of vertices, anticlockwise from outside
    int *point_of, *group_of; // [vertex]
    Vec3 *colours;            // [vertex], linear; or NULL, for white
    Vec3 *normals;            // [group], at rest
    int point_count, triangle_count, vertex_count, group_count;
    int number;    // within its stage
    bool is_ball;  // it stands for the unit sphere, or a part of it
    bool is_paint; // its colours are a mesh file's, and not shades of its body's
} Figure;

// Each is NULL when memory runs out. The points must outlive the figure.
Figure *figure_create(Arena *arena, const Vec3 *points, int point_count, const int (*triangles)[3],
                      int triangle_count, MeshColours colours);
// Its boundary; or where its nodes lie in one plane, the sheet between them.
Figure *figure_of_lattice(Arena *arena, const Lattice *lattice);

// Fills normals[group] for these places of its points.
void figure_normals(const Figure *figure, const Vec3 *points, Vec3 *normals);

static inline Vec3 figure_corner(const Figure *figure, const Vec3 *points, int triangle, int k) {
    return points[figure->point_of[figure->triangles[triangle][k]]];
}

// stock.c
// Each fills the cube from -1 to 1; round ones lie about z. Marked ones show that they turn.
typedef enum {
    STOCK_BALL,
    STOCK_MARKED_BALL,
    STOCK_DOME, // over z = 0
    STOCK_TUBE,
    STOCK_MARKED_CYLINDER,
    STOCK_CUBE,
    STOCK_DISK, // these three lie in z = 0
    STOCK_MARKED_DISK,
    STOCK_SQUARE,
    STOCK_COUNT
} Stock;

// `sides` is a multiple of 8.
Figure *figure_of_stock(Arena *arena, Stock stock, int sides);
