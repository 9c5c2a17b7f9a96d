// Numbers and vectors that carry their slots on the tape, and the small stages between them.
// Each stage computes its value and, when an input has a slot, links its local Jacobian.
#pragma once

#include "math/tape.h"
#include "math/vector.h"

// Checked code that is inlined everywhere takes minutes to compile.
#if __SANITIZE_ADDRESS__ || __SANITIZE_THREAD__
#define STAGE static inline
#else
#define STAGE static inline __attribute__((always_inline))
#endif

typedef struct {
    double value;
    Slot slot;
} Real;

typedef struct {
    Vec3 value;
    Slot slot; // the first of three
} Real3;

STAGE Real real(double value) {
    return (Real){value, 0};
}

STAGE Real3 real3(Vec3 value) {
    return (Real3){value, 0};
}

// Any function of two numbers, given its value and partial derivatives.
STAGE Real real_function(Tape *tape, double value, Real a, double by_a, Real b, double by_b) {
    Real out = {value, tape_slots(tape, a.slot | b.slot, 1)};
    if (out.slot) {
        tape_link_scaled(tape, out.slot, a.slot, 1, by_a);
        tape_link_scaled(tape, out.slot, b.slot, 1, by_b);
    }
    return out;
}

STAGE Real real_add(Tape *tape, Real a, Real b) {
    return real_function(tape, a.value + b.value, a, 1, b, 1);
}

STAGE Real real_sub(Tape *tape, Real a, Real b) {
    return real_function(tape, a.value - b.value, a, 1, b, -1);
}

// a + s b
STAGE Real real_add_times(Tape *tape, Real a, double s, Real b) {
    return real_function(tape, a.value + s * b.value, a, 1, b, s);
}

STAGE Real real_times(Tape *tape, double s, Real a) {
    return real_function(tape, s * a.value, a, s, real(0), 0);
}

STAGE Real real_mul(Tape *tape, Real a, Real b) {
    return real_function(tape, a.value * b.value, a, b.value, b, a.value);
}

STAGE Real real_div(Tape *tape, Real a, Real b) {
    double ratio = a.value / b.value;
    return real_function(tape, ratio, a, 1 / b.value, b, -ratio / b.value);
}

STAGE Real real_sqrt(Tape *tape, Real a) {
    double root = sqrt(a.value);
    return real_function(tape, root, a, root > 0 ? 0.5 / root : 0, real(0), 0);
}

STAGE Real real_exp(Tape *tape, Real a) {
    double value = exp(a.value);
    return real_function(tape, value, a, value, real(0), 0);
}

STAGE Real real_log(Tape *tape, Real a) {
    return real_function(tape, log(a.value), a, 1 / a.value, real(0), 0);
}

STAGE Real real_clamp(Real a, double low, double high) {
    return a.value < low ? real(low) : a.value > high ? real(high) : a;
}

STAGE Real real_atan2(Tape *tape, Real y, Real x) {
    double scale = 1 / (x.value * x.value + y.value * y.value + 1e-300);
    return real_function(tape, atan2(y.value, x.value), y, scale * x.value, x, -scale * y.value);
}

STAGE Real real3_at(Real3 a, int axis) {
    return (Real){AXIS(a.value, axis), slot_at(a.slot, axis)};
}

STAGE Real3 real3_join(Tape *tape, Real x, Real y, Real z) {
    Real3 out = {vec3(x.value, y.value, z.value), tape_slots(tape, x.slot | y.slot | z.slot, 3)};
    if (out.slot) {
        tape_link_scaled(tape, out.slot, x.slot, 1, 1);
        tape_link_scaled(tape, out.slot + 1, y.slot, 1, 1);
        tape_link_scaled(tape, out.slot + 2, z.slot, 1, 1);
    }
    return out;
}

// a + s b
STAGE Real3 real3_add_scaled(Tape *tape, Real3 a, Real s, Real3 b) {
    Real3 out = {vec3_add_scaled(a.value, s.value, b.value), a.slot};
    if (!tape)
        out.slot = 0;
    if (tape && (s.slot | b.slot)) { // otherwise it varies exactly as `a` does
        out.slot = tape_slots(tape, true, 3);
        tape_link_scaled(tape, out.slot, a.slot, 3, 1);
        tape_link_scaled(tape, out.slot, b.slot, 3, s.value);
        tape_link(tape, out.slot, 3, s.slot, 1, &b.value);
    }
    return out;
}

STAGE Real3 real3_add(Tape *tape, Real3 a, Real3 b) {
    return real3_add_scaled(tape, a, real(1), b);
}

STAGE Real3 real3_sub(Tape *tape, Real3 a, Real3 b) {
    return real3_add_scaled(tape, a, real(-1), b);
}

STAGE Real3 real3_scale(Tape *tape, Real s, Real3 a) {
    Real3 out = {vec3_scale(s.value, a.value), tape_slots(tape, s.slot | a.slot, 3)};
    if (out.slot) {
        tape_link_scaled(tape, out.slot, a.slot, 3, s.value);
        tape_link(tape, out.slot, 3, s.slot, 1, &a.value);
    }
    return out;
}

// Entry by entry.
STAGE Real3 real3_stretch(Tape *tape, Vec3 scales, Real3 a) {
    Real3 out = {vec3(scales.x * a.value.x, scales.y * a.value.y, scales.z * a.value.z),
                 tape_slots(tape, a.slot, 3)};
    for (int k = 0; out.slot && k < 3; k++)
        tape_link_scaled(tape, out.slot + k, a.slot + k, 1, AXIS(scales, k));
    return out;
}

STAGE Real real3_dot(Tape *tape, Real3 a, Real3 b) {
    Real out = {vec3_dot(a.value, b.value), tape_slots(tape, a.slot | b.slot, 1)};
    if (out.slot) {
        tape_link(tape, out.slot, 1, a.slot, 3, &b.value);
        tape_link(tape, out.slot, 1, b.slot, 3, &a.value);
    }
    return out;
}

// d out += axis x d in
STAGE void tape_link_cross(Tape *tape, Slot out, Slot in, Vec3 axis) {
    if (in) {
        Mat3 jacobian = mat3_cross(axis);
        tape_link(tape, out, 3, in, 3, &jacobian);
    }
}

STAGE Real3 real3_cross(Tape *tape, Real3 a, Real3 b) {
    Real3 out = {vec3_cross(a.value, b.value), tape_slots(tape, a.slot | b.slot, 3)};
    if (out.slot) {
        tape_link_cross(tape, out.slot, a.slot, vec3_scale(-1, b.value));
        tape_link_cross(tape, out.slot, b.slot, a.value);
    }
    return out;
}

// At the zero vector the derivative is taken as zero.
STAGE Real real3_length(Tape *tape, Real3 a) {
    Real out = {vec3_length(a.value), tape_slots(tape, a.slot, 1)};
    if (out.slot && out.value > 0) {
        Vec3 direction = vec3_scale(1 / out.value, a.value);
        tape_link(tape, out.slot, 1, a.slot, 3, &direction);
    }
    return out;
}

// `a` must not be zero.
STAGE Real3 real3_unit(Tape *tape, Real3 a) {
    return real3_scale(tape, real_div(tape, real(1), real3_length(tape, a)), a);
}
