// The second point moves along an axis through the first, and the bodies turn together.
#include "model/joint.h"

// The second point's distance from the first, along one of the first body's axes.
static Coordinate offset_along(const Linkage *linkage, int which) {
    Tape *tape = linkage->tape;
    Real3 axes[3], span = real3_sub(tape, linkage->ends[1].position, linkage->ends[0].position);
    linkage_axes(linkage, linkage_rotation(linkage, 0), axes);
    Coordinate offset = {.value = real3_dot(tape, axes[which], span)};
    add_pull(linkage, &offset, 0, -1, axes[which], real3_add(tape, linkage->ends[0].lever, span));
    add_pull(linkage, &offset, 1, 1, axes[which], linkage->ends[1].lever);
    return offset;
}

static int slider_lock(const Linkage *linkage, Coordinate *locks) {
    int count = linkage->model->scene->dimensions - 1;
    for (int k = 0; k < count; k++)
        locks[k] = offset_along(linkage, k + 1);
    return count + lock_rotations(linkage, &locks[count]);
}

static Coordinate slider_measure(const Linkage *linkage) {
    return offset_along(linkage, 0);
}

const JointKind JOINT_SLIDER = {
    .name = "slider",
    .body_count = 2,
    .keys = (const char *const[]){"axis", "orientation", "offset", "rate", "limits", "restitution",
                                  "damping", "friction", "armature", NULL},
    .travel = TRAVEL_LENGTH,
    .has_columns = true,
    .places_rigidly = true,
    .places = true,
    .lock = slider_lock,
    .measure = slider_measure,
};
