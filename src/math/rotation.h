// Rotations, poses and 3 x 3 matrices on the tape. A rotation has three slots: the small turn,
// about the outer (world) axes, that follows it. So no derivative ever meets a singular chart.
#pragma once

#include "math/real.h"

typedef struct {
    Quat value;
    Slot slot;
} Rotation;

typedef struct {
    Real3 position;
    Rotation rotation;
} Pose;

typedef struct {
    Real3 row[3];
} Real33;

STAGE Rotation rotation(Quat value) {
    return (Rotation){value, 0};
}

STAGE void tape_link_rotated(Tape *tape, Slot out, Slot in, Quat q) {
    if (in) {
        Mat3 jacobian = quat_matrix(q);
        tape_link(tape, out, 3, in, 3, &jacobian);
    }
}

STAGE Real3 rotation_apply(Tape *tape, Rotation r, Real3 a) {
    Real3 out = {quat_apply(r.value, a.value), tape_slots(tape, r.slot | a.slot, 3)};
    if (out.slot) {
        tape_link_rotated(tape, out.slot, a.slot, r.value);
        tape_link_cross(tape, out.slot, r.slot, vec3_scale(-1, out.value));
    }
    return out;
}

// First b, then a.
STAGE Rotation rotation_compose(Tape *tape, Rotation a, Rotation b) {
    Rotation out = {quat_multiply(a.value, b.value), tape ? a.slot : 0};
    if (tape && b.slot) {
        out.slot = tape_slots(tape, true, 3);
        tape_link_scaled(tape, out.slot, a.slot, 3, 1);
        tape_link_rotated(tape, out.slot, b.slot, a.value);
    }
    return out;
}

Rotation rotation_inverse(Tape *tape, Rotation r);
// The turn by |turn| radians about `turn`, and back.
Rotation rotation_exp(Tape *tape, Real3 turn);
Real3 rotation_log(Tape *tape, Rotation r);
// The J of exp(turn + d) = exp(J d) exp(turn).
Mat3 left_jacobian(Vec3 turn);
// From a quaternion of any length but zero.
Rotation rotation_from_quaternion(Tape *tape, Real w, Real3 v);

STAGE Real3 rotation_undo(Tape *tape, Rotation r, Real3 a) {
    if (!tape)
        return real3(quat_apply(quat_inverse(r.value), a.value));
    return rotation_apply(tape, rotation_inverse(tape, r), a);
}

// From the pose's own frame to the outer one, and back.
STAGE Real3 pose_apply(Tape *tape, const Pose *pose, Real3 point) {
    return real3_add(tape, pose->position, rotation_apply(tape, pose->rotation, point));
}

STAGE Real3 pose_undo(Tape *tape, const Pose *pose, Real3 point) {
    return rotation_undo(tape, pose->rotation, real3_sub(tape, point, pose->position));
}

STAGE Real3 real33_apply(Tape *tape, const Real33 *m, Real3 a) {
    Mat3 value;
    for (int i = 0; i < 3; i++)
        memcpy(value.at[i], &m->row[i].value, sizeof(Vec3));
    int active = a.slot | m->row[0].slot | m->row[1].slot | m->row[2].slot;
    Real3 out = {mat3_apply(&value, a.value), tape_slots(tape, active, 3)};
    if (out.slot) {
        tape_link(tape, out.slot, 3, a.slot, 3, &value);
        for (int i = 0; i < 3; i++)
            tape_link(tape, out.slot + i, 1, m->row[i].slot, 3, &a.value);
    }
    return out;
}

// Of a symmetric matrix.
Real33 real33_inverse(Tape *tape, const Real33 *m);
