// Convex shapes. Each kind is a file that fills one ShapeKind.
#pragma once

#include "math/rotation.h"

typedef struct ShapeKind ShapeKind;

// `size` holds the numbers as a scene writes them, unused ones zero:
//   sphere (R), box (full edges; z is 0 in 2D), capsule and cylinder (R, LENGTH),
//   plane (its unit normal, with the pose's position on the surface).
// A capsule or cylinder lies along z, a capsule in 2D along y. LENGTH leaves out a capsule's caps.
typedef struct {
    const ShapeKind *kind;
    Real3 size;
    Pose pose;   // of its centre
    bool planar; // in a 2D scene: everything lies in z = 0 and turns about z
} Shape;

// Solid and uniform, about the centre and in the shape's own axes, which are principal.
typedef struct {
    Real volume;    // the area in 2D
    Real3 gyration; // moments of inertia per unit mass, m^2; in 2D only z counts
} ShapeMass;

struct ShapeKind {
    const char *name;  // its key in a scene
    int size_count[2]; // how many numbers it takes in 2D and in 3D; 0: not offered there
    bool unbounded;    // a plane: it has no mass and cannot move
    bool round;        // turning it about its centre changes nothing
    ShapeMass (*mass)(Tape *tape, const Shape *shape);
    double (*outer_radius)(const Shape *shape); // of the least ball about its centre that holds it
    double (*inner_radius)(const Shape *shape); // of the largest ball (disk) that it holds
};

extern const ShapeKind SHAPE_SPHERE, SHAPE_BOX, SHAPE_CAPSULE, SHAPE_CYLINDER, SHAPE_PLANE;
extern const ShapeKind *const SHAPE_KINDS[]; // ends with NULL
