// A sphere, or a disk in 2D: one padded corner.
#include "geometry/shape.h"

static const Feature CENTER = {.type = FEATURE_CORNER, .padded = true};

// Sphere: V = 4/3 pi R^3, I/m = 2/5 R^2. Disk: A = pi R^2, I/m = R^2/2 about z.
static ShapeMass mass(Tape *tape, const Shape *shape) {
    Real radius = real3_at(shape->size, 0), square = real_mul(tape, radius, radius);
    if (shape->planar)
        return (ShapeMass){real_times(tape, M_PI, square),
                           real3_scale(tape, square, real3(vec3(0.25, 0.25, 0.5)))};
    return (ShapeMass){real_times(tape, 4 * M_PI / 3, real_mul(tape, square, radius)),
                       real3_scale(tape, square, real3(vec3(0.4, 0.4, 0.4)))};
}

static double radius(const Shape *shape) {
    return shape->size.value.x;
}

static Real3 extents(Tape *tape, const Shape *shape) {
    (void)tape, (void)shape;
    return real3(vec3(0, 0, 0));
}

static double reach(const Shape *shape, Vec3 direction) {
    (void)direction;
    return radius(shape);
}

static Nearest nearest(const Shape *shape, Vec3 point) {
    return (Nearest){CENTER, direction_or(point, vec3_axis(0)), vec3_length(point) - radius(shape)};
}

static int features(const Shape *shape, const Vec3 *toward, Feature *list) {
    (void)shape, (void)toward;
    list[0] = CENTER;
    return 1;
}

static int directions(const Shape *shape, FeatureType type, Vec3 *list) {
    (void)shape, (void)type, (void)list;
    return 0;
}

const ShapeKind SHAPE_SPHERE = {
    .name = "sphere",
    .size_count = {1, 1},
    .round = true,
    .mass = mass,
    .outer_radius = radius,
    .inner_radius = radius,
    .extents = extents,
    .reach = reach,
    .nearest = nearest,
    .features = features,
    .directions = directions,
};
