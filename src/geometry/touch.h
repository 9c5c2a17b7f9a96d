// Stages that every way of finding touches shares.
#pragma once

#include "geometry/collide.h"

STAGE Vec3 anchor_offset(Vec3 anchor, Vec3 extents) {
    return vec3(anchor.x * extents.x, anchor.y * extents.y, anchor.z * extents.z);
}

// position + turn (anchor * extents), where `turn` is the matrix of the pose's rotation.
STAGE Real3 anchor_point(Tape *tape, const Pose *pose, const Mat3 *turn, Vec3 anchor,
                         Real3 extents) {
    Vec3 arm = mat3_apply(turn, anchor_offset(anchor, extents.value));
    Real3 out = {vec3_add(pose->position.value, arm),
                 tape_slots(tape, pose->position.slot | pose->rotation.slot | extents.slot, 3)};
    if (out.slot) {
        tape_link_scaled(tape, out.slot, pose->position.slot, 3, 1);
        tape_link_cross(tape, out.slot, pose->rotation.slot, vec3_scale(-1, arm));
        if (extents.slot) {
            Vec3 by_extents[3];
            for (int i = 0; i < 3; i++)
                by_extents[i] = anchor_offset(anchor, mat3_row(turn, i));
            tape_link(tape, out.slot, 3, extents.slot, 3, by_extents);
        }
    }
    return out;
}

STAGE Real feature_padding(const Shape *shape, const Feature *feature) {
    return feature->padded ? real3_at(shape->size, 0) : real(0);
}

// A ball, perhaps of no radius, against the half-space through `origin`:
//   gap = normal . (center - origin) - radius,  point = center - (radius + gap/2) normal.
STAGE Touch ball_touch(Tape *tape, Real3 center, Real radius, Real3 origin, Real3 normal,
                       int feature) {
    Vec3 offset = vec3_sub(center.value, origin.value), n = normal.value;
    double gap = vec3_dot(n, offset) - radius.value, depth = radius.value + gap / 2;
    Slot slots = tape_slots(tape, center.slot | radius.slot | origin.slot | normal.slot, 4);
    Touch touch = {{gap, slots},
                   {n, tape ? normal.slot : 0},
                   {vec3_add_scaled(center.value, -depth, n), slot_at(slots, 1)},
                   feature};
    if (slots) {
        Vec3 inwards = vec3_scale(-1, n), half_inwards = vec3_scale(-0.5, n);
        tape_link(tape, touch.gap.slot, 1, center.slot, 3, &n);
        tape_link(tape, touch.gap.slot, 1, origin.slot, 3, &inwards);
        tape_link(tape, touch.gap.slot, 1, normal.slot, 3, &offset);
        tape_link_scaled(tape, touch.gap.slot, radius.slot, 1, -1);
        tape_link_scaled(tape, touch.point.slot, center.slot, 3, 1);
        tape_link_scaled(tape, touch.point.slot, normal.slot, 3, -depth);
        tape_link(tape, touch.point.slot, 3, radius.slot, 1, &inwards);
        tape_link(tape, touch.point.slot, 3, touch.gap.slot, 1, &half_inwards);
    }
    return touch;
}

// Each fills the whole manifold, with normals from the second shape towards the first.
void collide_with_plane(Tape *tape, const Shape *shape, const Shape *plane, double margin,
                        Manifold *manifold);
void collide_convex(Tape *tape, const Shape *a, const Shape *b, double margin, Manifold *manifold);
