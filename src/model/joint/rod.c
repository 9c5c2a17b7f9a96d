// Two points keep their distance, or keep it within limits.
#include "model/joint.h"

// Points that coincide are taken to part downwards.
static Coordinate rod_measure(const Linkage *linkage) {
    Tape *tape = linkage->tape;
    Real3 span = real3_sub(tape, linkage->ends[1].position, linkage->ends[0].position);
    Coordinate length = {.value = real3_length(tape, span)};
    Real3 along = length.value.value > 0
                      ? real3_scale(tape, real_div(tape, real(1), length.value), span)
                      : real3(vec3_scale(-1, vec3_axis(linkage->model->scene->dimensions - 1)));
    for (int end = 0; end < 2; end++)
        add_pull(linkage, &length, end, end ? 1 : -1, along, linkage->ends[end].lever);
    return length;
}

static int rod_lock(const Linkage *linkage, Coordinate *locks) {
    if (!linkage->joint->length)
        return 0;
    *locks = rod_measure(linkage);
    locks->value =
        real_sub(linkage->tape, locks->value, linkage->model->numbers[linkage->joint->length]);
    return 1;
}

const JointKind JOINT_ROD = {
    .name = "rod",
    .body_count = 2,
    .keys = (const char *const[]){"length", "limits", "restitution", "damping", "friction", NULL},
    .travel = TRAVEL_LENGTH,
    .lock = rod_lock,
    .measure = rod_measure,
};
