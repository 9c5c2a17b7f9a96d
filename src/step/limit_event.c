// The time, within a substep, at which a joint hits a limit.
#include "step/joint_rows.h"

static Coordinate gap_after(Tape *tape, const Substep *step, const SceneJoint *joint, int side,
                            Real time) {
    for (int end = 0; end < joint->kind->body_count; end++)
        if (joint->bodies[end] != WORLD)
            step->workspace->probe[joint->bodies[end]] =
                frame_after(tape, step, joint->bodies[end], time);
    return limit_gap(tape, step->model, joint,
                     joint_travel(tape, step, joint, step->workspace->probe), side);
}

// A substep is short, so the gap is nearly a parabola; its first root is then polished by the
// secant rule, within a bracket. A gap that starts below zero counts from there.
static double hit_time(const Substep *step, const SceneJoint *joint, int side, double limit) {
    Coordinate start =
        limit_gap(NULL, step->model, joint, joint_travel(NULL, step, joint, step->frames), side);
    double zero = GAP_ZERO * joint_scratch(step, joint)->size,
           floor = smaller(start.value.value, 0);
    double gap = start.value.value - floor,
           rate = coordinate_rate(NULL, &start, step->frames).value;
    if (gap <= zero && rate < 0)
        return 0;
    double low = 0, high = limit, at_low = gap;
    double at_high = gap_after(NULL, step, joint, side, real(high)).value.value - floor;
    double bend = (at_high - gap - rate * limit) / (limit * limit), turning = -rate / (2 * bend);
    if (turning > 0 && turning < limit) {
        double at_turning = gap_after(NULL, step, joint, side, real(turning)).value.value - floor;
        *(bend > 0 ? &high : &low) = turning;
        *(bend > 0 ? &at_high : &at_low) = at_turning;
    }
    if (!(at_high < 0))
        return INFINITY;
    for (int iteration = 0; iteration < 60 && at_low > 0; iteration++) {
        double time = low + (high - low) * at_low / (at_low - at_high);
        double value = gap_after(NULL, step, joint, side, real(time)).value.value - floor;
        if (fabs(value) <= zero)
            return time;
        *(value > 0 ? &low : &high) = time;
        *(value > 0 ? &at_low : &at_high) = value;
        *(value > 0 ? &at_high : &at_low) *= 0.5 + 0.5 * (iteration % 2); // so that both ends move
    }
    return high;
}

bool find_limit_hit(const Substep *step, Real *duration) {
    const SceneJoint *first = NULL;
    double earliest = duration->value;
    int first_side = 0;
    for (int k = 0; k < 2 * step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k / 2];
        if (!joint->limited || first_kick_block(step, joint_key(joint, FEATURE_LIMITS + k % 2)))
            continue;
        double time = hit_time(step, joint, k % 2, earliest);
        if (time <= earliest) {
            earliest = time;
            first = joint;
            first_side = k % 2;
        }
    }
    if (!first)
        return false;
    TapeMark unknown = tape_mark(step->tape);
    *duration = (Real){earliest, tape_slots(step->tape, true, 1)};
    if (step->tape) {
        Coordinate gap = gap_after(step->tape, step, first, first_side, *duration);
        double rate = coordinate_rate(NULL, &gap, step->workspace->probe).value;
        bool closes = fabs(rate) > 1e-2 * joint_scratch(step, first)->slow;
        duration->slot = closes ? tape_root(step->tape, unknown, gap.value.slot, 1) : 0;
    }
    return true;
}
