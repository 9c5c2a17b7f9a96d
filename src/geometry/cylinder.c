// A cylinder: a padded edge for its side, and at each end a face and a rim. A cap that lies flat
// stands on "feet", corners fixed around its rim.
#include "geometry/shape.h"

enum { FEET = 6 };

// V = pi R^2 L; I/m = R^2/4 + L^2/12 across the axis, and R^2/2 about it.
static ShapeMass mass(Tape *tape, const Shape *shape) {
    Real radius = real3_at(shape->size, 0), length = real3_at(shape->size, 1);
    Real rr = real_mul(tape, radius, radius), ll = real_mul(tape, length, length);
    Real3 disk = real3_scale(tape, rr, real3(vec3(0.25, 0.25, 0.5)));
    return (ShapeMass){real_times(tape, M_PI, real_mul(tape, rr, length)),
                       real3_add_scaled(tape, disk, ll, real3(vec3(1. / 12, 1. / 12, 0)))};
}

static double outer_radius(const Shape *shape) {
    return hypot(shape->size.value.x, shape->size.value.y / 2);
}

static double inner_radius(const Shape *shape) {
    return smaller(shape->size.value.x, shape->size.value.y / 2);
}

static Real3 extents(Tape *tape, const Shape *shape) {
    Real radius = real3_at(shape->size, 0);
    return real3_join(tape, radius, radius, real3_at(shape->size, 1));
}

static Vec3 radial_part(Vec3 a) {
    return vec3(a.x, a.y, 0);
}

static double reach(const Shape *shape, Vec3 direction) {
    Vec3 size = shape->size.value;
    return size.x * vec3_length(radial_part(direction)) + size.y / 2 * fabs(direction.z);
}

static Feature side(const Shape *shape) {
    return (Feature){FEATURE_EDGE, 0, true, vec3(0, 0, 0), vec3_axis(2), shape->size.value.y / 2};
}

// The face or the rim at `end`, which is -1 or 1.
static Feature cap(FeatureType type, int end) {
    return (Feature){.type = type,
                     .id = (type == FEATURE_RIM ? 1 : 3) + (end > 0),
                     .anchor = vec3(0, 0, 0.5 * end),
                     .direction = vec3(0, 0, end)};
}

static Nearest nearest(const Shape *shape, Vec3 point) {
    int end = point.z < 0 ? -1 : 1;
    Vec3 radial = direction_or(radial_part(point), vec3_axis(0));
    double past_side = vec3_length(radial_part(point)) - shape->size.value.x;
    double past_cap = fabs(point.z) - shape->size.value.y / 2;
    if (past_side > 0 && past_cap > 0) {
        Vec3 offset = vec3_add_scaled(vec3(0, 0, end * past_cap), past_side, radial);
        return (Nearest){cap(FEATURE_RIM, end), direction_or(offset, radial), vec3_length(offset)};
    }
    if (past_side > past_cap)
        return (Nearest){side(shape), radial, past_side};
    return (Nearest){cap(FEATURE_FACE, end), vec3(0, 0, end), past_cap};
}

// Feet near a tilted rim's lowest point are left out: it would bump over them as it rolls.
static int list_feet(Vec3 toward, Feature *list) {
    static const double SINE = 0.86602540378443865; // of 60 degrees
    const double around[FEET][2] = {{1, 0},  {0.5, SINE},   {-0.5, SINE},
                                    {-1, 0}, {-0.5, -SINE}, {0.5, -SINE}};
    double tilt = vec3_length(radial_part(toward));
    int count = 0;
    for (int k = 0; k < FEET; k++) {
        Vec3 anchor = vec3(around[k][0], around[k][1], copysign(0.5, toward.z));
        if (tilt < 2 * FLAT_TILT || vec3_dot(radial_part(anchor), toward) < M_SQRT1_2 * tilt)
            list[count++] = (Feature){
                .type = FEATURE_CORNER, .id = 5 + 2 * k + (toward.z > 0), .anchor = anchor};
    }
    return count;
}

static int features(const Shape *shape, const Vec3 *toward, Feature *list) {
    int count = 0;
    list[count++] = side(shape);
    for (int end = -1; end <= 1; end += 2) {
        list[count++] = cap(FEATURE_RIM, end);
        if (!toward || end * toward->z > 0)
            list[count++] = cap(FEATURE_FACE, end);
    }
    if (toward && fabs(toward->z) > M_SQRT1_2)
        count += list_feet(*toward, &list[count]);
    return count;
}

static int directions(const Shape *shape, FeatureType type, Vec3 *list) {
    (void)shape, (void)type;
    list[0] = vec3_axis(2);
    return 1;
}

const ShapeKind SHAPE_CYLINDER = {
    .name = "cylinder",
    .size_count = {0, 2},
    .core = {1, 2, 0},
    .mass = mass,
    .outer_radius = outer_radius,
    .inner_radius = inner_radius,
    .extents = extents,
    .reach = reach,
    .nearest = nearest,
    .features = features,
    .directions = directions,
};
