// How deep a probe is in a rigid part, which may be a wall that is thin enough to cross.
#pragma once

#include "contact/soft/meeting.h"
#include "geometry/touch.h"

// Sets the depth under the part's tangent plane nearest to `point + back`, and its normal. Returns
// the gap, which leaves the pinch unset unless it is under `margin`.
STAGE double measure_on_part(Tape *tape, const Meeting *meeting, Real3 point, Vec3 back,
                             double margin, Pinch *pinch) {
    Shape ball = ball_shape(real3_add(tape, point, real3(back)),
                            real3_join(tape, meeting->radius, real(0), real(0)));
    Manifold manifold;
    collide(tape, &ball, &meeting->shape, margin, &manifold);
    if (!manifold.count)
        return larger(manifold.separation, margin);
    const Touch *deepest = manifold.touches;
    for (const Touch *touch = manifold.touches; touch < manifold.touches + manifold.count; touch++)
        deepest = touch->gap.value < deepest->gap.value ? touch : deepest;
    pinch->normal = deepest->normal;
    pinch->depth = real_sub(tape, real3_dot(tape, deepest->normal, real3(back)), deepest->gap);
    return -pinch->depth.value;
}

// Past the middle of a thin part, a probe would be pushed out on the far side. So it is measured
// from the side that it came from.
STAGE double measure_on_wall(Tape *tape, const Squeeze *squeeze, const Meeting *meeting, int probe,
                             Real3 point, Pinch *pinch) {
    const NearPair *pair = meeting->pair;
    WallSide *side =
        history_wall(history_of(squeeze, meeting, probe), squeeze->step, pair->b, pair->part);
    bool was_near = side && wall_side_is_fresh(side, squeeze->step);
    double margin = larger(was_near ? 4 * pair->foresight : pair->foresight, meeting->imminent);
    double gap = measure_on_part(tape, meeting, point, vec3(0, 0, 0), margin, pinch);
    if (was_near && gap < margin) {
        Vec3 before = vec3(side->normal[0], side->normal[1], side->normal[2]);
        double back = larger(side->depth, 0) + squeeze->closing + meeting->law.onset;
        if (vec3_dot(before, pinch->normal.value) < 0)
            gap = measure_on_part(tape, meeting, point, vec3_scale(back, before), margin + back,
                                  pinch);
    }
    if (side && squeeze->duration > 0 && gap < pair->foresight) {
        Vec3 normal = pinch->normal.value;
        *side = (WallSide){pair->b,
                           pair->part,
                           (unsigned)squeeze->step + 1,
                           (float)-gap,
                           {(float)normal.x, (float)normal.y, (float)normal.z}};
    }
    return gap;
}
