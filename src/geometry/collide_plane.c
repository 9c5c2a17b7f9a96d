// A shape meets a plane at its corners and at the lowest points of its rims.
#include "geometry/touch.h"

STAGE Real3 plane_normal(Tape *tape, const Shape *plane) {
    return rotation_apply(tape, plane->pose.rotation, plane->size);
}

STAGE void touch_sphere(Tape *tape, const Shape *sphere, const Shape *plane, double height,
                        double margin, Manifold *manifold) {
    manifold->separation = height - sphere->size.value.x;
    if (manifold->separation < margin)
        manifold->touches[manifold->count++] =
            ball_touch(tape, sphere->pose.position, real3_at(sphere->size, 0), plane->pose.position,
                       plane_normal(tape, plane), 0);
}

// The bits of a corner's number are its signs on x, y and z.
STAGE void touch_box(Tape *tape, const Shape *box, const Shape *plane, double height, double margin,
                     Manifold *manifold) {
    static const Vec3 CORNERS[8] = {{-.5, -.5, -.5}, {.5, -.5, -.5}, {-.5, .5, -.5}, {.5, .5, -.5},
                                    {-.5, -.5, .5},  {.5, -.5, .5},  {-.5, .5, .5},  {.5, .5, .5}};
    Mat3 turn = quat_matrix(box->pose.rotation.value);
    Vec3 rise; // of each edge, along the normal
    for (int k = 0; k < 3; k++)
        AXIS(rise, k) = vec3_dot(manifold->axis, mat3_column(&turn, k)) * AXIS(box->size.value, k);
    manifold->separation = height - (fabs(rise.x) + fabs(rise.y) + fabs(rise.z)) / 2;
    if (!(manifold->separation < margin))
        return;
    Real3 normal = plane_normal(tape, plane);
    for (int k = 0; k < (box->planar ? 4 : 8); k++)
        if (height + vec3_dot(rise, CORNERS[k]) < margin) {
            Real3 corner = anchor_point(tape, &box->pose, &turn, CORNERS[k], box->size);
            manifold->touches[manifold->count++] =
                ball_touch(tape, corner, real(0), plane->pose.position, normal, k);
        }
}

// center - R unit(normal - (normal . axis) axis)
static Real3 lowest_on_rim(Tape *tape, const Shape *shape, const Feature *rim, Real3 center,
                           Real3 normal) {
    Real3 axis = rotation_apply(tape, shape->pose.rotation, real3(rim->direction));
    Real3 downhill = real3_cross(tape, axis, real3_cross(tape, axis, normal));
    return real3_add_scaled(tape, center, real3_at(shape->size, 0), real3_unit(tape, downhill));
}

static void touch_features(Tape *tape, const Shape *shape, const Shape *plane, double height,
                           double margin, Manifold *manifold) {
    Quat orientation = shape->pose.rotation.value;
    Vec3 down = quat_apply(quat_inverse(orientation), vec3_scale(-1, manifold->axis));
    manifold->separation = height - shape->kind->reach(shape, down);
    if (!(manifold->separation < margin))
        return;
    Mat3 turn = quat_matrix(orientation);
    Real3 normal = plane_normal(tape, plane), extents = shape->kind->extents(tape, shape);
    Feature features[MOST_FEATURES];
    int count = shape->kind->features(shape, &down, features);
    for (int k = 0; k < count && manifold->count < MOST_TOUCHES; k++) {
        const Feature *feature = &features[k];
        bool rim = feature->type == FEATURE_RIM;
        double tilt = rim ? vec3_length(vec3_cross(feature->direction, down)) : 0;
        if (feature->type != FEATURE_CORNER && tilt < FLAT_TILT)
            continue;
        Real padding = feature_padding(shape, feature);
        double drop = vec3_dot(down, anchor_offset(feature->anchor, extents.value));
        if (!(height - drop - padding.value - tilt * shape->size.value.x < margin))
            continue;
        Real3 point = anchor_point(tape, &shape->pose, &turn, feature->anchor, extents);
        if (rim)
            point = lowest_on_rim(tape, shape, feature, point, normal);
        manifold->touches[manifold->count++] =
            ball_touch(tape, point, padding, plane->pose.position, normal, feature->id);
    }
}

void collide_with_plane(Tape *tape, const Shape *shape, const Shape *plane, double margin,
                        Manifold *manifold) {
    manifold->count = 0;
    manifold->axis = plane_normal(NULL, plane).value;
    Vec3 offset = vec3_sub(shape->pose.position.value, plane->pose.position.value);
    double height = vec3_dot(manifold->axis, offset);
    if (shape->kind == &SHAPE_BOX && !tape) // compiled apart, without the links
        touch_box(NULL, shape, plane, height, margin, manifold);
    else if (shape->kind == &SHAPE_BOX)
        touch_box(tape, shape, plane, height, margin, manifold);
    else if (shape->kind == &SHAPE_SPHERE)
        touch_sphere(tape, shape, plane, height, margin, manifold);
    else if (!shape->kind->unbounded)
        touch_features(tape, shape, plane, height, margin, manifold);
    else
        manifold->separation = INFINITY;
}
