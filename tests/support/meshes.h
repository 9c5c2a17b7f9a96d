// Small OBJ files for tests, written in the working directory.
#pragma once

#include "math/vector.h"

// Corner k of the unit cube has the bits of k as x, y and z. Faces run anticlockwise from outside.
extern const int CUBE_FACES[6][4];

void write_box_mesh(const char *path, Vec3 low, Vec3 high);
// Quadrilaterals over u and v in [0, 1], which face along (d/du) x (d/dv).
void write_grid_mesh(const char *path, Vec3 (*place)(double u, double v), int along_u, int along_v);

#define TORUS_RING 0.1
#define TORUS_TUBE 0.03
Vec3 on_torus(double u, double v); // about z
// The lower half of a sphere of radius 0.5, whose lowest point is the origin.
Vec3 on_bowl(double u, double v);
Vec3 on_square(double u, double v); // 4 m wide, in z = 0
