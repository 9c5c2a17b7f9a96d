// What joints add to a substep besides rows: their inputs, their scales, and their need of steps.
#include "step/joint_rows.h"

static const double SWING_ANGLE = 0.03; // turned in a substep: the phase is right to 1e-4 a radian
// Times the usual pace: enough for a link that carries a hundred million times its weight.
static const double MOST_SHIVER = 2000;

// A joint's one input is kept as the z of its dial's force or torque.
static Real joint_input(const Substep *step, const SceneJoint *joint) {
    const Load *input = &step->simulation->inputs[joint->dial];
    return real3_at(joint->kind->travel == TRAVEL_ANGLE ? input->torque : input->force, 2);
}

void add_joint_inputs(const Substep *step, const Frame *frames) {
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!step->workspace->has_input[joint->dial])
            continue;
        Coordinate travel = joint_travel(step->tape, step, joint, frames);
        coordinate_push(step->tape, &travel, joint_input(step, joint), step->workspace->loads);
    }
}

double joint_input_power(const Substep *step, const Frame *before, const Frame *after) {
    double power = 0;
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!step->workspace->has_input[joint->dial])
            continue;
        Coordinate travel = joint_travel(NULL, step, joint, step->frames);
        power += joint_input(step, joint).value *
                 (coordinate_rate(NULL, &travel, before).value +
                  coordinate_rate(NULL, &travel, after).value) /
                 2;
    }
    return power;
}

// 1/kg, of its lightest body.
static double joint_mobility(const Substep *step, const SceneJoint *joint) {
    double mobility = 0;
    for (int end = 0; end < joint->kind->body_count; end++)
        if (joint->bodies[end] != WORLD)
            mobility = larger(mobility, step->model->bodies[joint->bodies[end]].joint_mobility);
    return mobility;
}

double joint_pressing(const Substep *step) {
    double largest = 0;
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!step->workspace->has_input[joint->dial])
            continue;
        Linkage linkage = linkage_at(NULL, step->model, joint, step->frames);
        double arm = joint->kind->travel == TRAVEL_ANGLE ? linkage_length(&linkage) : 1;
        largest = larger(largest,
                         fabs(joint_input(step, joint).value) / arm * joint_mobility(step, joint));
    }
    return largest;
}

void measure_joints(const Substep *step) {
    for (int k = 0; k < step->island->joint_count; k++) {
        const SceneJoint *joint = step->island->joints[k];
        if (!joint->limited)
            continue;
        Linkage linkage = linkage_at(NULL, step->model, joint, step->frames);
        const Real *numbers = step->model->numbers;
        double length = linkage_length(&linkage);
        bool turns = joint->kind->travel == TRAVEL_ANGLE;
        joint_scratch(step, joint)->size =
            smaller(turns ? 1 : length,
                    fabs(numbers[joint->limits[1]].value - numbers[joint->limits[0]].value));
        joint_scratch(step, joint)->slow = step->slow / (turns ? length : 1);
    }
}

// N: what its locks and limits last bore, with torques counted at its length.
static double joint_tension(const Substep *step, const SceneJoint *joint, double length) {
    int count;
    BodyPair own = {joint->dial, joint->dial, NULL};
    const Memory *memories = pair_memories(&step->workspace->memories, &own, &count);
    double square = 0;
    for (int k = 0; k < count; k++) {
        int feature = memories[k].key.feature;
        bool pulls = joint->kind->places ? feature < step->model->scene->dimensions -
                                                         (joint->kind->travel == TRAVEL_LENGTH)
                                         : feature < FEATURE_ARMATURE;
        double load = memories[k].normal / (joint->kind->body_count == 3 ? length : 1);
        square += pulls ? load * load : 0;
    }
    return sqrt(square);
}

// 1/s: of the faster of a bend's two segments. On slack cords, either may shrink to nothing.
static double bending_rate(const Substep *step, const Linkage *linkage) {
    double lengths[2], speeds[2];
    for (int k = 0; k < 2; k++) {
        Vec3 apart = {0};
        for (int end = k; end <= k + 1; end++)
            if (linkage->joint->bodies[end] != WORLD)
                apart = vec3_add_scaled(apart, end == k ? -1 : 1,
                                        step->frames[linkage->joint->bodies[end]].velocity.value);
        speeds[k] = vec3_length(apart);
        lengths[k] = vec3_length(
            vec3_sub(linkage->ends[k + 1].position.value, linkage->ends[k].position.value));
    }
    double least = (lengths[0] + lengths[1]) / 1000;
    return least > 0 ? larger(speeds[0] / larger(lengths[0], least),
                              speeds[1] / larger(lengths[1], least))
                     : 0;
}

double joint_pace(const Substep *step, const SceneJoint *joint) {
    Linkage linkage = linkage_at(NULL, step->model, joint, step->frames);
    double length = linkage_length(&linkage), spin = 0;
    Vec3 apart = {0};
    for (int end = 0; end < 2; end++)
        if (joint->bodies[end] != WORLD) {
            const Frame *frame = &step->frames[joint->bodies[end]];
            spin = larger(spin, vec3_length(frame->spin.value));
            apart = vec3_add_scaled(apart, end ? 1 : -1, frame->velocity.value);
        }
    double rate = larger(spin, joint->kind->places ? 0 : vec3_length(apart) / length);
    if (joint->kind->body_count == 3)
        rate = larger(rate, bending_rate(step, &linkage));
    double swing = sqrt(step->pressing / length);
    double shiver = sqrt(joint_tension(step, joint, length) * joint_mobility(step, joint) / length);
    double *pace = &step->simulation->state.paces[joint - step->model->scene->joints];
    double wanted = larger(rate, swing) / (SWING_ANGLE * step->simulation->haste);
    // Over a very short substep, the least correction looks like a vast tension.
    double usual = larger(wanted, 100);
    double most = smaller(8 * larger(*pace, usual), MOST_SHIVER * usual);
    wanted = larger(wanted, smaller(shiver / 0.2, most));
    return hold_pace(pace, wanted, step->longest);
}
