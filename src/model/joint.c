#include "model/joint.h"

const JointKind *const JOINT_KINDS[] = {&JOINT_HINGE, &JOINT_SLIDER, &JOINT_BALL, &JOINT_WELD,
                                        &JOINT_ROD,   &JOINT_BEND,   NULL};

static const Frame WORLD_FRAME = {.pose.rotation.value.w = 1};

static const Frame *end_frame(const SceneJoint *joint, const Frame *frames, int end) {
    return joint->bodies[end] == WORLD ? &WORLD_FRAME : &frames[joint->bodies[end]];
}

static const Joint *derived(const Model *model, const SceneJoint *joint) {
    return &model->joints[joint - model->scene->joints];
}

Linkage linkage_at(Tape *tape, const Model *model, const SceneJoint *joint, const Frame *frames) {
    Linkage linkage; // clearing these large structs would cost as much as filling them
    linkage.tape = tape;
    linkage.model = model;
    linkage.joint = joint;
    linkage.frames = frames;
    for (int end = 0; end < joint->kind->body_count; end++)
        linkage.ends[end] =
            model_point(tape, model, frames, joint->bodies[end], derived(model, joint)->at[end]);
    return linkage;
}

Coordinate linkage_travel(const Linkage *linkage, double near) {
    Coordinate travel = linkage->joint->kind->measure(linkage);
    const Real *numbers = linkage->model->numbers;
    double low = numbers[linkage->joint->limits[0]].value,
           high = numbers[linkage->joint->limits[1]].value;
    if (linkage->joint->limited && high - low < 6)
        near = (low + high) / 2;
    if (travel.is_angle && linkage->joint->kind->places)
        travel.value.value = near + remainder(travel.value.value - near, 2 * M_PI);
    return travel;
}

Real coordinate_rate(Tape *tape, const Coordinate *coordinate, const Frame *frames) {
    Real rate = real(0);
    for (const Grip *grip = coordinate->grips; grip < coordinate->grips + coordinate->grip_count;
         grip++) {
        rate = real_add_times(tape, rate, grip->sign,
                              real3_dot(tape, grip->linear, frames[grip->body].velocity));
        rate = real_add_times(tape, rate, grip->sign,
                              real3_dot(tape, grip->angular, frames[grip->body].spin));
    }
    return rate;
}

static bool is_nothing(Real3 a) {
    return !a.slot && vec3_dot(a.value, a.value) == 0;
}

void coordinate_push(Tape *tape, const Coordinate *coordinate, Real effort, Load *loads) {
    for (const Grip *grip = coordinate->grips; grip < coordinate->grips + coordinate->grip_count;
         grip++) {
        Load *load = &loads[grip->body];
        Real own = grip->sign == 1 ? effort : real_times(tape, grip->sign, effort);
        if (!is_nothing(grip->linear))
            load->force = real3_add_scaled(tape, load->force, own, grip->linear);
        if (!is_nothing(grip->angular))
            load->torque = real3_add_scaled(tape, load->torque, own, grip->angular);
    }
}

double linkage_length(const Linkage *linkage) {
    const SceneJoint *joint = linkage->joint;
    double length = 0;
    for (int end = 0; end < joint->kind->body_count; end++) {
        const Body *body =
            joint->bodies[end] == WORLD ? NULL : &linkage->model->bodies[joint->bodies[end]];
        if (body && body->motion == MOTION_FREE &&
            linkage->model->scene->bodies[joint->bodies[end]].spins)
            length = larger(length, sqrt(vec3_dot(linkage->ends[end].lever.value,
                                                  linkage->ends[end].lever.value) +
                                         body->inertia.row[2].value.z * body->inverse_mass.value));
    }
    double span =
        vec3_length(vec3_sub(linkage->ends[1].position.value, linkage->ends[0].position.value));
    const Real *numbers = linkage->model->numbers;
    if (joint->limited && joint->kind->travel == TRAVEL_LENGTH &&
        numbers[joint->limits[0]].value == 0) // the ends of a slack cord may meet
        span = larger(span, numbers[joint->limits[1]].value / 4);
    if (joint->kind->body_count == 3) // and so may those of a bend's segment
        span = larger(span, vec3_length(vec3_sub(linkage->ends[2].position.value,
                                                 linkage->ends[1].position.value)) /
                                4);
    length = !joint->kind->places && span > 0 ? span : length;
    return length > 0 ? length : 1;
}

Rotation linkage_rotation(const Linkage *linkage, int end) {
    Rotation own = end_frame(linkage->joint, linkage->frames, end)->pose.rotation;
    return end ? rotation_compose(linkage->tape, own,
                                  derived(linkage->model, linkage->joint)->unturn)
               : own;
}

void linkage_axes(const Linkage *linkage, Rotation rotation, Real3 axes[3]) {
    for (int k = 0; k < 3; k++)
        axes[k] = rotation_apply(linkage->tape, rotation,
                                 derived(linkage->model, linkage->joint)->axes[k]);
}

STAGE void add_grip(const Linkage *linkage, Coordinate *coordinate, int end, double sign,
                    Real3 linear, Real3 angular) {
    int body = linkage->joint->bodies[end];
    if (is_soft(linkage->model->scene, body) ||
        (body != WORLD && linkage->model->bodies[body].motion != MOTION_FIXED))
        coordinate->grips[coordinate->grip_count++] = (Grip){body, sign, linear, angular};
}

void add_pull(const Linkage *linkage, Coordinate *coordinate, int end, double sign, Real3 direction,
              Real3 lever) {
    add_grip(linkage, coordinate, end, sign, direction,
             real3_cross(linkage->tape, lever, direction));
}

STAGE void begin_coordinate(Coordinate *coordinate, Real value, bool is_angle) {
    coordinate->value = value;
    coordinate->grip_count = 0;
    coordinate->is_angle = is_angle;
}

Coordinate relative_turn(const Linkage *linkage, Real value, Real3 axis) {
    Coordinate turn;
    begin_coordinate(&turn, value, true);
    for (int end = 0; end < 2; end++)
        add_grip(linkage, &turn, end, end ? 1 : -1, real3(vec3(0, 0, 0)), axis);
    return turn;
}

int lock_points(const Linkage *linkage, Coordinate *locks) {
    Real3 span = real3_sub(linkage->tape, linkage->ends[1].position, linkage->ends[0].position);
    int count = linkage->model->scene->dimensions;
    for (int k = 0; k < count; k++) {
        Real3 axis = real3(vec3_axis(k));
        begin_coordinate(&locks[k], real3_at(span, k), false);
        for (int end = 0; end < 2; end++)
            add_grip(linkage, &locks[k], end, end ? 1 : -1, axis,
                     real3_cross(linkage->tape, linkage->ends[end].lever, axis));
    }
    return count;
}

int lock_rotations(const Linkage *linkage, Coordinate *locks) {
    Tape *tape = linkage->tape;
    Rotation between = rotation_compose(tape, linkage_rotation(linkage, 1),
                                        rotation_inverse(tape, linkage_rotation(linkage, 0)));
    Real3 turn = rotation_log(tape, between);
    int count = 0;
    for (int k = linkage->model->scene->dimensions == 2 ? 2 : 0; k < 3; k++)
        locks[count++] = relative_turn(linkage, real3_at(turn, k), real3(vec3_axis(k)));
    return count;
}

// The second body's rotation is the first's, then the travel, then the joint's `orientation`.
static void place_rotation(Tape *tape, const Model *model, const SceneJoint *joint, Real angle,
                           const Frame *parent, Frame *child) {
    const Joint *own = derived(model, joint);
    Rotation turn =
        rotation_compose(tape, rotation_exp(tape, real3_scale(tape, angle, own->axes[0])),
                         rotation_inverse(tape, own->unturn));
    child->pose.rotation = rotation_compose(
        tape, parent->pose.rotation, joint->placed_end ? turn : rotation_inverse(tape, turn));
    if (model->scene->dimensions == 2)
        child->angle =
            parent->angle + (joint->placed_end ? 1 : -1) *
                                (angle.value + model->numbers[joint->turn.turn[0]].value);
    child->spin = parent->spin;
}

void joint_place(Tape *tape, const Model *model, const SceneJoint *joint, Real travel, Real rate,
                 Frame *frames) {
    const Joint *own = derived(model, joint);
    int end = joint->placed_end, body = joint->bodies[end];
    const Frame *parent = end_frame(joint, frames, !end);
    Frame *child = &frames[body];
    bool turns = joint->kind->travel == TRAVEL_ANGLE;
    if (joint->kind->places_rigidly && model->scene->bodies[body].spins)
        place_rotation(tape, model, joint, turns ? travel : real(0), parent, child);
    Real3 axis = rotation_apply(tape, end_frame(joint, frames, 0)->pose.rotation, own->axes[0]);
    axis = real3_scale(tape, real(end ? 1 : -1), axis);
    Anchor anchor = model_anchor(tape, model, frames, joint->bodies[!end], own->at[!end]);
    if (turns) {
        child->spin = real3_add_scaled(tape, child->spin, rate, axis);
    } else if (joint->kind->travel == TRAVEL_LENGTH) {
        anchor.position = real3_add_scaled(tape, anchor.position, travel, axis);
        anchor.velocity =
            real3_add_scaled(tape, real3_add_scaled(tape, anchor.velocity, rate, axis), travel,
                             real3_cross(tape, parent->spin, axis));
    }
    Real3 lever = model_point(tape, model, frames, body, own->at[end]).lever;
    child->pose.position = real3_sub(tape, anchor.position, lever);
    child->velocity = real3_sub(tape, anchor.velocity, real3_cross(tape, child->spin, lever));
}
