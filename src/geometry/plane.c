// A half-space, or a half-plane in 2D.
#include "geometry/shape.h"

static ShapeMass mass(Tape *tape, const Shape *shape) {
    (void)tape, (void)shape;
    return (ShapeMass){0};
}

static double radius(const Shape *shape) {
    (void)shape;
    return INFINITY;
}

const ShapeKind SHAPE_PLANE = {
    .name = "plane",
    .size_count = {2, 3},
    .unbounded = true,
    .mass = mass,
    .outer_radius = radius,
    .inner_radius = radius,
};
