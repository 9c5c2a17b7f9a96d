// Sends each pair of shapes to the cheapest routine that can take it.
#include "geometry/touch.h"

static void collide_spheres(Tape *tape, const Shape *a, const Shape *b, double margin,
                            Manifold *manifold) {
    Vec3 offset = vec3_sub(a->pose.position.value, b->pose.position.value);
    double distance = vec3_length(offset);
    manifold->axis = direction_or(offset, vec3_axis(a->planar ? 1 : 2));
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

static void swap_sides(Tape *tape, Manifold *manifold) {
    manifold->axis = vec3_scale(-1, manifold->axis);
    for (int k = 0; k < manifold->count; k++)
        manifold->touches[k].normal = real3_scale(tape, real(-1), manifold->touches[k].normal);
}

void collide(Tape *tape, const Shape *a, const Shape *b, double margin, Manifold *manifold) {
    if (b->kind->unbounded) {
        collide_with_plane(tape, a, b, margin, manifold);
    } else if (a->kind->unbounded) {
        collide_with_plane(tape, b, a, margin, manifold);
        swap_sides(tape, manifold);
    } else {
        collide_spheres(tape, a, b, margin, manifold);
    }
}
