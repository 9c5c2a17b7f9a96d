// Motion without forces. A body with unequal moments turns, in its own axes, by the t that solves
//   t = h I^-1 (L + exp(-t) L) / 2,
// which keeps its energy and its angular momentum exactly (Simo and Wong).
#include "step/workspace.h"

STAGE Rotation turn_by(Tape *tape, Real3 turn) {
    return tape ? rotation_exp(tape, turn) : rotation(quat_exp(turn.value));
}

STAGE Real3 turn_residual(Tape *tape, const Body *body, Real3 momentum, Real duration, Real3 turn) {
    Real3 after = rotation_undo(tape, turn_by(tape, turn), momentum);
    Real3 spins = real33_apply(tape, &body->inverse_inertia, real3_add(tape, momentum, after));
    return real3_add_scaled(tape, turn, real_times(tape, -0.5, duration), spins);
}

// Newton's method, with the slope 1 - h I^-1 [L]x / 2 that holds for small turns. Its error falls
// by one factor in each iteration, which tells when the next would change nothing.
static Vec3 solve_turn(const Body *body, Real3 spin, Real3 momentum, Real duration) {
    Mat3 slope;
    for (int i = 0; i < 3; i++) {
        Vec3 row = vec3_add_scaled(vec3_axis(i), -duration.value / 2,
                                   vec3_cross(body->inverse_inertia.row[i].value, momentum.value));
        memcpy(slope.at[i], &row, sizeof row);
    }
    Mat3 inverse = mat3_inverse(&slope);
    Vec3 turn = mat3_apply(&inverse, vec3_scale(duration.value, spin.value));
    double size = vec3_dot(turn, turn), previous = 0;
    for (int iteration = 0; iteration < 30; iteration++) {
        Vec3 change =
            mat3_apply(&inverse, turn_residual(NULL, body, momentum, duration, real3(turn)).value);
        double square = vec3_dot(change, change);
        turn = vec3_sub(turn, change);
        if (square <= 1e-24 * size || square * square <= 1e-30 * size * previous)
            break;
        previous = square;
    }
    return turn;
}

// d t = S^-1 d residual, where S = h I^-1 exp(-t) [L]x J(t) / 2 - 1 is minus its slope by t.
static Slot differentiate_turn(Tape *tape, const Body *body, Real3 momentum, Real duration,
                               Vec3 turn) {
    Quat change = quat_exp(turn);
    Mat3 rows, jacobian = left_jacobian(turn);
    for (int i = 0; i < 3; i++) {
        Vec3 turned = quat_apply(change, body->inverse_inertia.row[i].value);
        Vec3 row = vec3_scale(duration.value / 2, vec3_cross(turned, momentum.value));
        memcpy(rows.at[i], &row, sizeof row);
    }
    Mat3 slope = mat3_multiply(&rows, &jacobian);
    for (int i = 0; i < 3; i++)
        slope.at[i][i] -= 1;
    Mat3 inverse = mat3_inverse(&slope);
    Slot residual = turn_residual(tape, body, momentum, duration, real3(turn)).slot;
    Slot slot = tape_slots(tape, true, 3);
    tape_link(tape, slot, 3, residual, 3, &inverse);
    return slot;
}

STAGE void tumble(Tape *tape, const Body *body, Frame *frame, Real duration) {
    Real3 spin = rotation_undo(tape, frame->pose.rotation, frame->spin);
    Real3 momentum = real33_apply(tape, &body->inertia, spin);
    Real3 turn = real3(solve_turn(body, spin, momentum, duration));
    if (tape && (momentum.slot | duration.slot))
        turn.slot = differentiate_turn(tape, body, momentum, duration, turn.value);
    Rotation change = turn_by(tape, turn);
    frame->pose.rotation = rotation_compose(tape, frame->pose.rotation, change);
    spin = real33_apply(tape, &body->inverse_inertia, rotation_undo(tape, change, momentum));
    frame->spin = rotation_apply(tape, frame->pose.rotation, spin);
}

STAGE void move_freely(Tape *tape, const Body *body, Frame *frame, Real duration) {
    frame->pose.position = real3_add_scaled(tape, frame->pose.position, duration, frame->velocity);
    if (!(tape && frame->spin.slot) && vec3_dot(frame->spin.value, frame->spin.value) == 0)
        return;
    frame->angle += duration.value * frame->spin.value.z;
    if (body->isotropic) {
        Rotation change = turn_by(tape, real3_scale(tape, duration, frame->spin));
        frame->pose.rotation = rotation_compose(tape, change, frame->pose.rotation);
    } else {
        tumble(tape, body, frame, duration);
    }
    Quat *q = &frame->pose.rotation.value; // one Newton step keeps it of unit length
    double scale = 1.5 - 0.5 * (q->w * q->w + vec3_dot(q->v, q->v));
    *q = (Quat){scale * q->w, vec3_scale(scale, q->v)};
}

// It is compiled apart without the links.
void drift(Tape *tape, const Body *body, Frame *frame, Real duration) {
    if (tape)
        move_freely(tape, body, frame, duration);
    else
        move_freely(NULL, body, frame, duration);
}

Frame frame_after(Tape *tape, const Substep *step, int body, Real time) {
    Frame frame = step->frames[body];
    if (step->model->bodies[body].motion == MOTION_FIXED)
        return frame;
    blend_velocities(tape, &frame, &step->workspace->kicked[body], real_div(tape, time, step->h));
    drift(tape, &step->model->bodies[body], &frame, time);
    return frame;
}

void blend_velocities(Tape *tape, Frame *frame, const Frame *towards, Real share) {
    frame->velocity = real3_add_scaled(tape, frame->velocity, share,
                                       real3_sub(tape, towards->velocity, frame->velocity));
    if (frame->spin.slot != towards->spin.slot ||
        vec3_length(vec3_sub(frame->spin.value, towards->spin.value)) > 0)
        frame->spin =
            real3_add_scaled(tape, frame->spin, share, real3_sub(tape, towards->spin, frame->spin));
}
