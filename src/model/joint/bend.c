// The turn from ab to bc, through three points: signed in 2D, and from 0 to pi in 3D.
#include "model/joint.h"

static int bend_lock(const Linkage *linkage, Coordinate *locks) {
    (void)linkage, (void)locks;
    return 0;
}

// A segment s turns about the normal n at the rate (n x s) . ds/dt / |s|^2.
static Real3 turning_slope(Tape *tape, Real3 normal, Real3 segment) {
    Real square = real_add(tape, real3_dot(tape, segment, segment), real(1e-100));
    return real3_scale(tape, real_div(tape, real(1), square), real3_cross(tape, normal, segment));
}

static Coordinate bend_measure(const Linkage *linkage) {
    Tape *tape = linkage->tape;
    const Anchor *ends = linkage->ends;
    Real3 first = real3_sub(tape, ends[1].position, ends[0].position);
    Real3 second = real3_sub(tape, ends[2].position, ends[1].position);
    Real3 across = real3_cross(tape, first, second), normal = real3(vec3_axis(2));
    if (linkage->model->scene->dimensions == 3) // a straight bend has no plane, and no rate
        normal = vec3_length(across.value) > 0 ? real3_unit(tape, across) : real3(vec3(0, 0, 0));
    Coordinate bend = {
        .value = real_atan2(tape, real3_dot(tape, across, normal), real3_dot(tape, first, second)),
        .is_angle = true};
    Real3 by_first = turning_slope(tape, normal, first),
          by_second = turning_slope(tape, normal, second);
    add_pull(linkage, &bend, 0, 1, by_first, ends[0].lever);
    add_pull(linkage, &bend, 1, -1, real3_add(tape, by_first, by_second), ends[1].lever);
    add_pull(linkage, &bend, 2, 1, by_second, ends[2].lever);
    return bend;
}

const JointKind JOINT_BEND = {
    .name = "bend",
    .body_count = 3,
    .keys = (const char *const[]){"limits", "restitution", "damping", "friction", NULL},
    .travel = TRAVEL_ANGLE,
    .has_columns = true,
    .lock = bend_lock,
    .measure = bend_measure,
};
