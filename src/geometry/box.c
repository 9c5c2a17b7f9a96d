// A box, or a rectangle in 2D, whose sides count as faces.
#include "geometry/shape.h"

static int dimensions(const Shape *shape) {
    return shape->planar ? 2 : 3;
}

// I_x/m = (y^2 + z^2)/12, and likewise about y and z.
static ShapeMass mass(Tape *tape, const Shape *shape) {
    Real volume = real(1);
    Real3 gyration = real3(vec3(0, 0, 0));
    for (int k = 0; k < dimensions(shape); k++) {
        Real edge = real3_at(shape->size, k);
        Vec3 other_axes = vec3_scale(1. / 12, vec3_sub(vec3(1, 1, 1), vec3_axis(k)));
        volume = real_mul(tape, volume, edge);
        gyration = real3_add_scaled(tape, gyration, real_mul(tape, edge, edge), real3(other_axes));
    }
    return (ShapeMass){volume, gyration};
}

static double outer_radius(const Shape *shape) {
    return vec3_length(shape->size.value) / 2;
}

static double inner_radius(const Shape *shape) {
    Vec3 size = shape->size.value;
    return smaller(smaller(size.x, size.y), shape->planar ? INFINITY : size.z) / 2;
}

static Real3 extents(Tape *tape, const Shape *shape) {
    return tape ? shape->size : real3(shape->size.value);
}

static double reach(const Shape *shape, Vec3 direction) {
    Vec3 magnitudes = vec3(fabs(direction.x), fabs(direction.y), fabs(direction.z));
    return vec3_dot(magnitudes, shape->size.value) / 2;
}

// Each sign says where the feature lies on one axis: at either end, or (0) all along it.
static Feature feature_at(const Shape *shape, const int signs[3]) {
    Vec3 outwards = vec3(signs[0], signs[1], signs[2]);
    Feature feature = {.type = FEATURE_CORNER,
                       .id = 13 + signs[0] + 3 * signs[1] + 9 * signs[2],
                       .anchor = vec3_scale(0.5, outwards)};
    int ends = (signs[0] != 0) + (signs[1] != 0) + (signs[2] != 0);
    if (ends == 1) {
        feature.type = FEATURE_FACE;
        feature.direction = outwards;
    } else if (ends < dimensions(shape)) {
        int along = !signs[0] ? 0 : (!signs[1] ? 1 : 2);
        feature.type = FEATURE_EDGE;
        feature.direction = vec3_axis(along);
        feature.half_length = AXIS(shape->size.value, along) / 2;
    }
    return feature;
}

static int largest_axis(const Shape *shape, Vec3 a) {
    int axis = a.y > a.x;
    return !shape->planar && a.z > AXIS(a, axis) ? 2 : axis;
}

static Nearest nearest(const Shape *shape, Vec3 point) {
    Vec3 beyond = vec3(0, 0, 0), outside = beyond;
    int signs[3] = {0};
    for (int k = 0; k < dimensions(shape); k++) {
        AXIS(beyond, k) = fabs(AXIS(point, k)) - AXIS(shape->size.value, k) / 2;
        if (AXIS(beyond, k) > 0) {
            signs[k] = AXIS(point, k) < 0 ? -1 : 1;
            AXIS(outside, k) = signs[k] * AXIS(beyond, k);
        }
    }
    double distance = vec3_length(outside);
    if (distance > 0)
        return (Nearest){feature_at(shape, signs), vec3_scale(1 / distance, outside), distance};
    int axis = largest_axis(shape, beyond);
    signs[axis] = AXIS(point, axis) < 0 ? -1 : 1;
    Feature face = feature_at(shape, signs);
    return (Nearest){face, face.direction, AXIS(beyond, axis)};
}

// The face that is turned most nearly `toward`, with its edges and corners.
static int features(const Shape *shape, const Vec3 *toward, Feature *list) {
    int low[3] = {-1, -1, -!shape->planar}, high[3] = {1, 1, !shape->planar}, count = 0;
    if (toward) {
        int axis = largest_axis(shape, vec3(fabs(toward->x), fabs(toward->y), fabs(toward->z)));
        low[axis] = high[axis] = AXIS(*toward, axis) < 0 ? -1 : 1;
    }
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                if (x || y || z)
                    list[count++] = feature_at(shape, (int[3]){x, y, z});
    return count;
}

static int directions(const Shape *shape, FeatureType type, Vec3 *list) {
    int count = type == FEATURE_EDGE && shape->planar ? 0 : dimensions(shape);
    for (int k = 0; k < count; k++)
        list[k] = vec3_axis(k);
    return count;
}

const ShapeKind SHAPE_BOX = {
    .name = "box",
    .size_count = {2, 3},
    .core = {2, 2, 2},
    .mass = mass,
    .outer_radius = outer_radius,
    .inner_radius = inner_radius,
    .extents = extents,
    .reach = reach,
    .nearest = nearest,
    .features = features,
    .directions = directions,
};
