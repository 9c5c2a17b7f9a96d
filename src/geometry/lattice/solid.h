// A union of shapes, seen from a grid that is fitted to its bounding box.
#pragma once

#include "geometry/lattice/key_map.h"
#include "geometry/shape.h"

typedef struct {
    const Shape *parts;
    int part_count;
    Vec3 axes[3];      // of the box: unit, right-handed, the longest first
    Vec3 corner, size; // the box's lowest corner, and its edges along `axes`, m
    double volume;     // m^3
} Solid;

// Points of a grid are given in steps from the box's corner.
typedef struct {
    const Solid *solid;
    int cubes[3];
    Vec3 pitch; // m
} FillGrid;

// The nearest point of the surface, and its tangent plane, in steps.
typedef struct {
    Vec3 point, normal;
    double distance; // from that plane; negative inside
    double metres;   // the true distance; negative inside
} Tangent;

bool solid_of_parts(const Shape *parts, int part_count, Solid *solid); // false if it has no volume
FillGrid fill_grid(const Solid *solid, const int cubes[3]);
Vec3 grid_to_body(const FillGrid *grid, Vec3 steps);
Tangent grid_surface(const FillGrid *grid, Vec3 steps);

static inline double grid_spacing(const FillGrid *grid) {
    return cbrt(grid->pitch.x * grid->pitch.y * grid->pitch.z);
}
