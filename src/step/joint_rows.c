#include "step/joint_rows.h"

// A lock is held to this share of its joint's size at the end of each drift.
static const double LOCK_TOLERANCE = 1e-11, HASTY_LOCK_TOLERANCE = 1e-4;
static const double MOST_CLOSED = 1e-3; // of that size, in one substep

Coordinate joint_travel(Tape *tape, const Substep *step, const SceneJoint *joint,
                        const Frame *frames) {
    Linkage linkage = linkage_at(tape, step->model, joint, frames);
    return linkage_travel(&linkage, step->frames[joint->dial].angle);
}

Coordinate limit_gap(Tape *tape, const Model *model, const SceneJoint *joint, Coordinate travel,
                     int side) {
    Real limit = model->numbers[joint->limits[side]];
    travel.value = side ? real_sub(tape, limit, travel.value) : real_sub(tape, travel.value, limit);
    for (int k = 0; side && k < travel.grip_count; k++)
        travel.grips[k].sign = -travel.grips[k].sign;
    return travel;
}

static void set_legs(Row *row, const Coordinate *coordinate) {
    row->leg_count = coordinate->grip_count;
    for (int k = 0; k < coordinate->grip_count; k++) {
        row->legs[k].body = coordinate->grips[k].body;
        row->legs[k].sign = coordinate->grips[k].sign;
        row->legs[k].linear = coordinate->grips[k].linear;
        row->legs[k].angular = coordinate->grips[k].angular;
    }
}

Block *problem_add_coordinate(Problem *problem, ContactKey key, const Coordinate *coordinate,
                              NormalLaw law) {
    Block *block = problem_add_block(problem, key, 0);
    if (block) {
        block->law = law;
        set_legs(&problem->rows[block->row], coordinate);
    }
    return block;
}

typedef enum { FIRST_KICK, SECOND_KICK, IMPACT } Phase;

typedef struct {
    const Substep *step;
    Problem *problem;
    Phase phase;
    Real duration;    // of the kick
    Real share;       // of the first kick that was kept
    double lookahead; // of an impact
} Solve;

static bool is_set(const Solve *solve, NumberId id) {
    Real number = solve->step->model->numbers[id];
    return number.value > 0 || (solve->step->tape && number.slot);
}

static bool is_touching_limit(const Substep *step, const SceneJoint *joint, double gap, int side) {
    gap /= joint_scratch(step, joint)->size;
    return gap < GAP_TOUCHING ||
           (gap < GAP_HELD &&
            find_memory(&step->workspace->memories, joint_key(joint, FEATURE_LIMITS + side)));
}

static bool limit_rebounds(const Substep *step, const SceneJoint *joint, double rate) {
    return -rate * step->model->numbers[joint->restitution].value >
           joint_scratch(step, joint)->slow;
}

static bool limit_takes_part(const Solve *solve, const SceneJoint *joint, double gap, double rate,
                             int side) {
    const Substep *step = solve->step;
    const JointScratch *scratch = joint_scratch(step, joint);
    bool touching = is_touching_limit(step, joint, gap, side);
    if (solve->phase == IMPACT)
        return touching || gap + solve->lookahead * rate < 0;
    if (solve->phase == SECOND_KICK)
        return touching && first_kick_block(step, joint_key(joint, FEATURE_LIMITS + side));
    return step->pile ? gap < 0.2 * scratch->size + 2 * step->h.value * fabs(rate)
                      : touching && fabs(rate) <= scratch->slow;
}

static bool add_limits(const Solve *solve, const SceneJoint *joint, const Coordinate *travel) {
    const Substep *step = solve->step;
    for (int side = 0; side < 2; side++) {
        Coordinate gap = limit_gap(NULL, step->model, joint, *travel, side);
        double rate = coordinate_rate(NULL, &gap, step->frames).value;
        ContactKey key = joint_key(joint, FEATURE_LIMITS + side);
        if (!limit_takes_part(solve, joint, gap.value.value, rate, side))
            continue;
        gap = limit_gap(step->tape, step->model, joint, *travel, side);
        const Block *before = solve->phase == SECOND_KICK ? first_kick_block(step, key) : NULL;
        Block *block = problem_add_coordinate(solve->problem, key, &gap, NORMAL_PUSHES);
        if (!block)
            return false;
        solve->problem->rows[block->row].gap = gap.value;
        if (solve->phase == IMPACT && limit_rebounds(step, joint, rate))
            block->restitution = step->model->numbers[joint->restitution];
        if (before && before->tight)
            block->least = real_times(step->tape, -1,
                                      real_mul(step->tape, solve->share,
                                               step->workspace->first.rows[before->row].impulse));
    }
    return true;
}

// The row's impulse is -weight (u + kept * the rate before), with u the rate after.
static Block *add_resistance(const Solve *solve, const SceneJoint *joint, const Coordinate *travel,
                             int feature, Real weight, double kept) {
    Tape *tape = solve->step->tape;
    Block *block =
        problem_add_coordinate(solve->problem, joint_key(joint, feature), travel, NORMAL_HOLDS);
    if (block) {
        Row *row = &solve->problem->rows[block->row];
        row->yield = real_div(tape, real(1), real_add(tape, weight, real(1e-18)));
        row->bias = real_times(tape, kept, joint_scratch(solve->step, joint)->rate);
    }
    return block;
}

// Armature resists a change of rate, and damping the mean rate, by the trapezoid rule.
static bool add_resistances(const Solve *solve, const SceneJoint *joint, const Coordinate *travel) {
    Tape *tape = solve->step->tape;
    const Real *numbers = solve->step->model->numbers;
    if (is_set(solve, joint->armature)) {
        Block *block =
            add_resistance(solve, joint, travel, FEATURE_ARMATURE, numbers[joint->armature], -1);
        if (!block)
            return false;
        block->lossless = true;
    }
    if (solve->phase == IMPACT)
        return true;
    if (is_set(solve, joint->damping) &&
        !add_resistance(
            solve, joint, travel, FEATURE_DAMPING,
            real_mul(tape, real_times(tape, 0.5, solve->duration), numbers[joint->damping]), 1))
        return false;
    if (!is_set(solve, joint->friction))
        return true;
    // Dry friction is that of a contact whose normal row grips nothing and pushes for the duration.
    Block *block = problem_add_block(solve->problem, joint_key(joint, FEATURE_FRICTION), 1);
    if (block) {
        block->law = NORMAL_PRESCRIBED;
        block->least = solve->duration;
        block->friction = numbers[joint->friction];
        solve->problem->rows[block->row].impulse.value = solve->duration.value;
        set_legs(&solve->problem->rows[block->row + 1], travel);
    }
    return block;
}

static bool uses_travel(const SceneJoint *joint) {
    return joint->limited || joint->armature || joint->damping || joint->friction;
}

static bool add_joint(const Solve *solve, const SceneJoint *joint) {
    const Substep *step = solve->step;
    Linkage linkage = linkage_at(step->tape, step->model, joint, step->frames);
    Coordinate locks[MOST_LOCKS];
    int count = joint->kind->lock(&linkage, locks);
    for (int k = 0; k < count; k++) {
        const Block *block =
            problem_add_coordinate(solve->problem, joint_key(joint, k), &locks[k], NORMAL_HOLDS);
        if (!block)
            return false;
        solve->problem->rows[block->row].gap = locks[k].value;
    }
    if (!uses_travel(joint))
        return true;
    Coordinate travel = linkage_travel(&linkage, step->frames[joint->dial].angle);
    if (solve->phase != SECOND_KICK)
        joint_scratch(step, joint)->rate = coordinate_rate(step->tape, &travel, step->frames);
    return (!joint->limited || add_limits(solve, joint, &travel)) &&
           add_resistances(solve, joint, &travel);
}

static bool add_joints(const Solve *solve) {
    for (int k = 0; k < solve->step->island->joint_count; k++)
        if (!add_joint(solve, solve->step->island->joints[k]))
            return false;
    return true;
}

bool add_joints_to_first_kick(const Substep *step, Problem *problem, Real half) {
    return add_joints(
        &(Solve){.step = step, .problem = problem, .phase = FIRST_KICK, .duration = half});
}

bool add_joints_to_second_kick(const Substep *step, Problem *problem, Real half, Real share) {
    return add_joints(&(Solve){step, problem, SECOND_KICK, half, share, 0});
}

bool add_joints_to_impact(const Substep *step, Problem *problem, double lookahead) {
    return add_joints(
        &(Solve){.step = step, .problem = problem, .phase = IMPACT, .lookahead = lookahead});
}

void find_limit_hits(const Substep *step, double lookahead, bool *closing, bool *rebounding) {
    Solve solve = {.step = step, .phase = IMPACT, .lookahead = lookahead};
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!joint->limited)
            continue;
        Coordinate travel = joint_travel(NULL, step, joint, step->frames);
        for (int side = 0; side < 2; side++) {
            Coordinate gap = limit_gap(NULL, step->model, joint, travel, side);
            double rate = coordinate_rate(NULL, &gap, step->frames).value;
            if (!limit_takes_part(&solve, joint, gap.value.value, rate, side))
                continue;
            *closing |= rate < 0;
            *rebounding |= limit_rebounds(step, joint, rate);
            step->simulation->impacts += -rate > joint_scratch(step, joint)->slow;
        }
    }
}

// The row's speed should be (its gap after the drift - its aim) / h. An error is closed in one
// usual substep, as a contact's is, so the aim is what is left of it after this one.
// Closing more than `most` at once would take a force that asks for ever shorter steps; so would
// closing, in a very short substep, what is only the `rounding` of places far from the origin.
static double correct_bias(const Substep *step, const Block *block, Row *row, Real later,
                           double most, double rounding, const Frame *frames) {
    Tape *tape = step->tape;
    Real aim = real(0);
    if (!step->pile || block->law == NORMAL_HOLDS) {
        Real spent =
            real_times(tape, 1 / (step->usual * step->usual), real_mul(tape, step->h, step->h));
        Real closed = fabs(row->gap.value) > most ? real(copysign(most, row->gap.value)) : row->gap;
        aim = real_sub(tape, row->gap, real_mul(tape, closed, spent));
    }
    Real bias = real_sub(tape, real_div(tape, real_sub(tape, later, aim), step->h),
                         row_velocity(tape, row, frames));
    if (fabs(bias.value) * step->h.value < rounding)
        bias.value = 0;
    double error = fabs(bias.value - row->bias.value) * step->h.value;
    row->bias = bias;
    return block->tight ? error : 0;
}

bool correct_joint_biases(const Substep *step, Problem *problem, const Frame *frames) {
    Frame *probe = step->workspace->probe;
    copy_frames(step->island, frames, probe);
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        drift(step->tape, &step->model->bodies[b], &probe[b], step->h);
    }
    bool wrong = false;
    double tolerance = step->simulation->haste > 1 ? HASTY_LOCK_TOLERANCE : LOCK_TOLERANCE;
    const Block *block = problem->blocks, *end = problem->blocks + problem->block_count;
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        Linkage linkage = linkage_at(step->tape, step->model, joint, probe);
        Coordinate locks[MOST_LOCKS];
        joint->kind->lock(&linkage, locks);
        double length = linkage_length(&linkage);
        double rounding = 1e-15 * vec3_length(linkage.ends[1].position.value);
        for (; block < end && block->key.a <= joint->dial; block++) {
            int feature = block->key.feature;
            if (block->key.a < joint->dial || feature >= FEATURE_ARMATURE)
                continue;
            Coordinate limit;
            const Coordinate *later = feature < FEATURE_LIMITS ? &locks[feature] : &limit;
            if (later == &limit)
                limit = limit_gap(step->tape, step->model, joint,
                                  linkage_travel(&linkage, step->frames[joint->dial].angle),
                                  feature - FEATURE_LIMITS);
            double size = later->is_angle ? 1 : length;
            double blur = rounding * size / length;
            wrong |= correct_bias(step, block, &problem->rows[block->row], later->value,
                                  MOST_CLOSED * size, blur, frames) > tolerance * size + blur;
        }
    }
    return wrong;
}

void note_joint_rates(const Substep *step, const Frame *frames) {
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!joint->armature && !joint->damping)
            continue;
        Coordinate travel = joint_travel(step->tape, step, joint, step->frames);
        joint_scratch(step, joint)->rate = coordinate_rate(step->tape, &travel, frames);
    }
}

void note_joint_angles(const Substep *step) {
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (joint->kind->travel == TRAVEL_ANGLE)
            step->frames[joint->dial].angle =
                joint_travel(NULL, step, joint, step->frames).value.value;
    }
}
