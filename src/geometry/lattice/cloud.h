// The stages from given points to a lattice. Those that return a bool fail only when memory runs
// out.
#pragma once

#include "geometry/lattice/cells.h"
#include "geometry/lattice/key_map.h"
#include "geometry/lattice/point_tree.h"

typedef struct {
    Arena scratch;
    int count;
    Vec3 *points; // about their mean and in units of their greatest distance from it; or in steps
    PointTree tree;
    double *gaps;   // [point]: to the nearest other
    double *scales; // [point]: the usual distance between neighbours around it
    double spacing; // the median distance to a second nearest neighbour

    // Set if the points are those of a grid, and most are corners of whole cubes.
    bool on_grid;
    int loose_count; // of points in no whole cube
    Mat3 steps;      // its columns are the grid's steps, in the units that `points` had before
    KeyMap numbers, cubes;
} Cloud;

// If the points are those of a grid, turns them to whole numbers of steps.
bool cloud_find_grid(Cloud *cloud);
bool cloud_cut_cubes(Cloud *cloud, CellMesh *mesh);
bool in_whole_cube(const Cloud *cloud, const Cell cell);

// Cuts up the convex hull, but for flat cells on its outside. `lost` is a point that could not be
// told from its neighbour, or -1.
bool cloud_delaunay(Cloud *cloud, CellMesh *mesh, int *lost);
// Marks the cells that are not in a hollow.
bool cloud_carve(Cloud *cloud, const CellMesh *mesh, bool *kept);
// Marks more, so that every node is in a cell and pieces that touch share faces.
bool cloud_mend(Cloud *cloud, const CellMesh *mesh, bool *kept);

// Gives a lattice without cells its nodes' neighbours.
bool cloud_link_sheet(Arena *arena, Cloud *cloud, Lattice *lattice);

static inline double cloud_scale(const Cloud *cloud, const Cell cell) {
    const double *scales = cloud->scales;
    return (scales[cell[0]] + scales[cell[1]] + scales[cell[2]] + scales[cell[3]]) / 4;
}

static inline double cloud_distance(const Cloud *cloud, int a, int b) {
    return vec3_length(vec3_sub(cloud->points[a], cloud->points[b]));
}
