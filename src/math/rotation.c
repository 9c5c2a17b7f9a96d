#include "math/rotation.h"

// identity + linear [t]x + quadratic [t]x^2
static Mat3 cross_polynomial(Vec3 t, double linear, double quadratic) {
    Mat3 m = mat3_cross(vec3_scale(linear, t));
    double diagonal = 1 - quadratic * vec3_dot(t, t);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            m.at[i][j] += quadratic * AXIS(t, i) * AXIS(t, j);
        m.at[i][i] += diagonal;
    }
    return m;
}

// J = 1 + (1 - cos a)/a^2 [t]x + (a - sin a)/a^3 [t]x^2
Mat3 left_jacobian(Vec3 turn) {
    double s = vec3_dot(turn, turn);
    if (s < 0.04)
        return cross_polynomial(
            turn, 1. / 2 + s * (-1. / 24 + s * (1. / 720 + s * (-1. / 40320 + s / 3628800))),
            1. / 6 + s * (-1. / 120 + s * (1. / 5040 - s / 362880)));
    double angle = sqrt(s);
    return cross_polynomial(turn, (1 - cos(angle)) / s, (angle - sin(angle)) / (s * angle));
}

Rotation rotation_exp(Tape *tape, Real3 turn) {
    Rotation out = {quat_exp(turn.value), tape_slots(tape, turn.slot, 3)};
    if (out.slot) {
        Mat3 jacobian = left_jacobian(turn.value);
        tape_link(tape, out.slot, 3, turn.slot, 3, &jacobian);
    }
    return out;
}

Real3 rotation_log(Tape *tape, Rotation r) {
    Real3 out = {quat_log(r.value), tape_slots(tape, r.slot, 3)};
    if (out.slot) {
        Mat3 forward = left_jacobian(out.value);
        Mat3 jacobian = mat3_inverse(&forward);
        tape_link(tape, out.slot, 3, r.slot, 3, &jacobian);
    }
    return out;
}

Rotation rotation_inverse(Tape *tape, Rotation r) {
    Rotation out = {quat_inverse(r.value), tape_slots(tape, r.slot, 3)};
    if (out.slot) {
        Mat3 jacobian = quat_matrix(out.value);
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                jacobian.at[i][j] = -jacobian.at[i][j];
        tape_link(tape, out.slot, 3, r.slot, 3, &jacobian);
    }
    return out;
}

// The turn is the vector part of 2 dq q* / |q|^2.
Rotation rotation_from_quaternion(Tape *tape, Real w, Real3 v) {
    Rotation out = {quat_normalize((Quat){w.value, v.value}), tape_slots(tape, w.slot | v.slot, 3)};
    if (out.slot) {
        double scale = 2 / (w.value * w.value + vec3_dot(v.value, v.value));
        Vec3 by_w = vec3_scale(-scale, v.value);
        tape_link(tape, out.slot, 3, w.slot, 1, &by_w);
        tape_link_scaled(tape, out.slot, v.slot, 3, scale * w.value);
        tape_link_cross(tape, out.slot, v.slot, vec3_scale(scale, v.value));
    }
    return out;
}

Real33 real33_inverse(Tape *tape, const Real33 *m) {
    Real33 inverse;
    for (int i = 0; i < 3; i++)
        inverse.row[i] = real3_cross(tape, m->row[(i + 1) % 3], m->row[(i + 2) % 3]);
    Real scale = real_div(tape, real(1), real3_dot(tape, m->row[0], inverse.row[0]));
    for (int i = 0; i < 3; i++)
        inverse.row[i] = real3_scale(tape, scale, inverse.row[i]);
    return inverse;
}
