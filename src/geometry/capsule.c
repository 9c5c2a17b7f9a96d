// A capsule: a padded edge between two padded corners.
#include "geometry/shape.h"

static Vec3 long_axis(const Shape *shape) {
    return vec3_axis(shape->planar ? 1 : 2);
}

// A middle of length L and two caps. Per unit mass, with w the middle's share of the whole:
//   along the axis  <z^2> = w L^2/12 + (1 - w) (L^2/4 + c L R + k R^2)
//   across it       <x^2> = (w m + (1 - w) k) R^2
// c R is the centroid of a cap, k R^2 a ball's <x^2>, and m R^2 the middle's.
static ShapeMass mass(Tape *tape, const Shape *shape) {
    bool planar = shape->planar;
    double c = planar ? 4 / (3 * M_PI) : 3. / 8, k = planar ? 1. / 4 : 1. / 5;
    double m = planar ? 1. / 3 : 1. / 4;
    Real radius = real3_at(shape->size, 0), length = real3_at(shape->size, 1);
    Real rr = real_mul(tape, radius, radius), ll = real_mul(tape, length, length);
    Real section = planar ? real_times(tape, 2, radius) : real_times(tape, M_PI, rr);
    Real mean_length = real_add_times(tape, length, planar ? M_PI / 2 : 4. / 3, radius);
    Real share = real_div(tape, length, mean_length);

    Real caps = real_add_times(tape, real_times(tape, k, rr), 0.25, ll);
    caps = real_add_times(tape, caps, c, real_mul(tape, length, radius));
    Real middle_excess = real_sub(tape, real_times(tape, 1. / 12, ll), caps);
    Real along = real_add(tape, caps, real_mul(tape, share, middle_excess));
    Real across = real_mul(tape, rr, real_add_times(tape, real(k), m - k, share));
    Real end_over_end = real_add(tape, along, across);
    return (ShapeMass){
        real_mul(tape, section, mean_length),
        planar ? real3_join(tape, along, across, end_over_end)
               : real3_join(tape, end_over_end, end_over_end, real_times(tape, 2, across))};
}

static double outer_radius(const Shape *shape) {
    return shape->size.value.x + shape->size.value.y / 2;
}

static double inner_radius(const Shape *shape) {
    return shape->size.value.x;
}

static Real3 extents(Tape *tape, const Shape *shape) {
    return real3_scale(tape, real3_at(shape->size, 1), real3(long_axis(shape)));
}

static double reach(const Shape *shape, Vec3 direction) {
    Vec3 size = shape->size.value;
    return size.x + fabs(vec3_dot(direction, long_axis(shape))) * size.y / 2;
}

// `end` is -1 or 1, or 0 for the middle.
static Feature feature_at(const Shape *shape, int end) {
    Vec3 axis = long_axis(shape);
    return (Feature){end ? FEATURE_CORNER : FEATURE_EDGE, end + 1, true,
                     vec3_scale(0.5 * end, axis),         axis,    shape->size.value.y / 2};
}

static Nearest nearest(const Shape *shape, Vec3 point) {
    Vec3 axis = long_axis(shape);
    double along = vec3_dot(point, axis), half = shape->size.value.y / 2;
    Vec3 offset = vec3_add_scaled(point, -clamp(along, -half, half), axis);
    return (Nearest){feature_at(shape, (along > half) - (along < -half)),
                     direction_or(offset, vec3_axis(0)), vec3_length(offset) - shape->size.value.x};
}

static int features(const Shape *shape, const Vec3 *toward, Feature *list) {
    (void)toward;
    for (int k = 0; k < 3; k++)
        list[k] = feature_at(shape, k - 1);
    return 3;
}

static int directions(const Shape *shape, FeatureType type, Vec3 *list) {
    list[0] = long_axis(shape);
    return type == FEATURE_EDGE;
}

const ShapeKind SHAPE_CAPSULE = {
    .name = "capsule",
    .size_count = {2, 2},
    .mass = mass,
    .outer_radius = outer_radius,
    .inner_radius = inner_radius,
    .extents = extents,
    .reach = reach,
    .nearest = nearest,
    .features = features,
    .directions = directions,
};
