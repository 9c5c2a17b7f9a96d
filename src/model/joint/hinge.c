// Two points stay together, and the bodies turn about one axis.
#include "model/joint.h"

// One of linkage_axes, at the second body.
static Real3 second_axis(const Linkage *linkage, int which) {
    const Joint *own = &linkage->model->joints[linkage->joint - linkage->model->scene->joints];
    return rotation_apply(linkage->tape, linkage_rotation(linkage, 1), own->axes[which]);
}

static int hinge_lock(const Linkage *linkage, Coordinate *locks) {
    int count = lock_points(linkage, locks);
    if (linkage->model->scene->dimensions == 2)
        return count;
    Real3 first[3];
    linkage_axes(linkage, linkage_rotation(linkage, 0), first);
    Real3 swing = real3_cross(linkage->tape, first[0], second_axis(linkage, 0));
    for (int k = 1; k < 3; k++)
        locks[count++] =
            relative_turn(linkage, real3_dot(linkage->tape, first[k], swing), first[k]);
    return count;
}

static Coordinate hinge_measure(const Linkage *linkage) {
    Tape *tape = linkage->tape;
    Real3 first[3];
    linkage_axes(linkage, linkage_rotation(linkage, 0), first);
    Real3 across = second_axis(linkage, 1);
    Real angle =
        real_atan2(tape, real3_dot(tape, across, first[2]), real3_dot(tape, across, first[1]));
    return relative_turn(linkage, angle, first[0]);
}

const JointKind JOINT_HINGE = {
    .name = "hinge",
    .body_count = 2,
    .keys = (const char *const[]){"axis", "orientation", "angle", "rate", "limits", "restitution",
                                  "damping", "friction", "armature", NULL},
    .travel = TRAVEL_ANGLE,
    .has_columns = true,
    .places_rigidly = true,
    .places = true,
    .lock = hinge_lock,
    .measure = hinge_measure,
};
