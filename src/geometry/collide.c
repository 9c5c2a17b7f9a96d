// Sends each pair of shapes to the cheapest routine that can take it.
#include "geometry/collide_mesh.h"
#include "geometry/touch.h"

static void collide_spheres(Tape *tape, const Shape *a, const Shape *b, double margin,
                            Manifold *manifold) {
    Vec3 offset = vec3_sub(a->pose.position.value, b->pose.position.value);
    double distance = vec3_length(offset);
    manifold->axis = direction_or(offset, upwards(a));
    manifold->separation = distance - a->size.value.x - b->size.value.x;
    manifold->count = manifold->separation < margin;
    if (!manifold->count)
        return;
    Real3 normal = real3(manifold->axis);
    if (tape && distance > 0)
        normal.slot = real3_unit(tape, real3_sub(tape, a->pose.position, b->pose.position)).slot;
    Real3 surface = real3_add_scaled(tape, b->pose.position, real3_at(b->size, 0), normal);
    manifold->touches[0] =
        ball_touch(tape, a->pose.position, real3_at(a->size, 0), surface, normal, 0);
}

// The gap is smooth from one feature to the next, so the touch keeps one name.
static void collide_sphere(Tape *tape, const Shape *sphere, const Shape *other, double margin,
                           Manifold *manifold) {
    PlacedShape placed_other = place_shape(other);
    Nearest nearest = placed_nearest(&placed_other, sphere->pose.position.value);
    manifold->axis = nearest.normal;
    manifold->separation = nearest.distance - sphere->size.value.x;
    manifold->count = 0;
    if (!(manifold->separation < margin))
        return;
    PlacedShape placed_sphere = place_shape(sphere);
    PlacedFeature center, feature = place_feature(&placed_other, &nearest.feature);
    place_features(&placed_sphere, NULL, &center);
    Meeting meetings[MOST_MEETINGS];
    manifold->count = find_meetings(&center, &feature, nearest.normal, INFINITY, meetings);
    manifold->touches[0] = meeting_touch(tape, meetings, 0);
}

static void swap_sides(Tape *tape, Manifold *manifold) {
    manifold->axis = vec3_scale(-1, manifold->axis);
    for (int k = 0; k < manifold->count; k++)
        manifold->touches[k].normal = real3_scale(tape, real(-1), manifold->touches[k].normal);
}

static void collide_with_mesh(Tape *tape, const Shape *other, const Shape *mesh, double margin,
                              Manifold *manifold) {
    if (other->kind->unbounded) {
        collide_mesh_with_plane(tape, mesh, other, margin, manifold);
        swap_sides(tape, manifold);
    } else if (other->kind == &SHAPE_SPHERE) {
        collide_ball_with_mesh(tape, other, mesh, margin, manifold);
    } else {
        collide_surfaces(tape, other, mesh, margin, manifold);
    }
}

static void collide_sharp(Tape *tape, const Shape *a, const Shape *b, double margin,
                          Manifold *manifold) {
    if (b->mesh) {
        collide_with_mesh(tape, a, b, margin, manifold);
    } else if (a->mesh) {
        collide_with_mesh(tape, b, a, margin, manifold);
        swap_sides(tape, manifold);
    } else if (b->kind->unbounded) {
        collide_with_plane(tape, a, b, margin, manifold);
    } else if (a->kind->unbounded) {
        collide_with_plane(tape, b, a, margin, manifold);
        swap_sides(tape, manifold);
    } else if (a->kind == &SHAPE_SPHERE && b->kind == &SHAPE_SPHERE) {
        collide_spheres(tape, a, b, margin, manifold);
    } else if (a->kind == &SHAPE_SPHERE) {
        collide_sphere(tape, a, b, margin, manifold);
    } else if (b->kind == &SHAPE_SPHERE) {
        collide_sphere(tape, b, a, margin, manifold);
        swap_sides(tape, manifold);
    } else {
        collide_convex(tape, a, b, margin, manifold);
    }
}

static bool is_rounded(const Tape *tape, const Shape *shape) {
    return shape->rounding.value > 0 || (tape && shape->rounding.slot);
}

static Shape core_of(Tape *tape, const Shape *shape) {
    Shape core = *shape;
    Vec3 shrink = vec3_scale(-1, shape->kind->core);
    shrink.z *= !shape->planar;
    core.size = real3_add_scaled(tape, shape->size, shape->rounding, real3(shrink));
    return core;
}

void collide(Tape *tape, const Shape *a, const Shape *b, double margin, Manifold *manifold) {
    if (!is_rounded(tape, a) && !is_rounded(tape, b)) {
        collide_sharp(tape, a, b, margin, manifold);
        return;
    }
    Shape core_a = core_of(tape, a), core_b = core_of(tape, b);
    Real padding = real_add(tape, a->rounding, b->rounding);
    Real middle = real_times(tape, 0.5, real_sub(tape, b->rounding, a->rounding));
    collide_sharp(tape, &core_a, &core_b, margin + padding.value, manifold);
    manifold->separation -= padding.value;
    for (Touch *touch = manifold->touches; touch < manifold->touches + manifold->count; touch++) {
        touch->gap = real_sub(tape, touch->gap, padding);
        touch->point = real3_add_scaled(tape, touch->point, middle, touch->normal);
    }
}
