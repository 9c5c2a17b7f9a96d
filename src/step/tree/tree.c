#include "step/tree/tree.h"

#include "math/dense.h"

static int limb_of(const Tree *tree, int body) {
    int k = tree->count - 1;
    while (k >= 0 && tree->limbs[k].body != body)
        k--;
    return k;
}

static bool is_held(const Tree *tree, int body) {
    return body == WORLD || tree->step->model->bodies[body].motion == MOTION_FIXED ||
           limb_of(tree, body) >= 0;
}

static Real3 from_center(const Substep *step, int body, Real3 at) {
    return body == WORLD ? at : real3_sub(step->tape, at, step->model->bodies[body].center);
}

// The second body's rotation is the first's, then the travel, then the joint's `orientation`.
static void add_limb(Tree *tree, const SceneJoint *joint, int end) {
    const Substep *step = tree->step;
    const Joint *own = &step->model->joints[joint - step->model->scene->joints];
    Limb *limb = &tree->limbs[tree->count];
    limb->joint = joint;
    limb->body = joint->bodies[end];
    limb->carrier = joint->bodies[!end];
    limb->parent = limb_of(tree, limb->carrier);
    limb->turns = joint->kind == &JOINT_HINGE;
    limb->from = from_center(step, limb->carrier, own->at[!end]);
    limb->to = from_center(step, limb->body, own->at[end]);
    limb->rest = end ? rotation_inverse(step->tape, own->unturn) : own->unturn;
    limb->axis = end ? own->axes[0]
                     : real3_scale(step->tape, real(-1),
                                   rotation_apply(step->tape, own->unturn, own->axes[0]));
    tree->count++;
}

bool find_tree(const Substep *step, Tree *tree) {
    const Island *island = step->island;
    int count = island->joint_count;
    if (count != island->body_count || count > MOST_LIMBS || island->pair_count ||
        island->term_count || step->workspace->soft)
        return false;
    for (int k = 0; k < count; k++) {
        const SceneJoint *joint = island->joints[k];
        const SceneBody *body = &step->model->scene->bodies[island->bodies[k]];
        if ((joint->kind != &JOINT_HINGE && joint->kind != &JOINT_SLIDER) || joint->limited ||
            joint->friction || step->model->bodies[island->bodies[k]].motion != MOTION_FREE ||
            !body->spins)
            return false;
    }
    tree->step = step;
    tree->count = 0;
    for (int before = -1; before < tree->count && tree->count < count;) {
        before = tree->count;
        for (int k = 0; k < count; k++) {
            const int *ends = island->joints[k]->bodies;
            bool first_is_held = is_held(tree, ends[0]);
            if (first_is_held != is_held(tree, ends[1]))
                add_limb(tree, island->joints[k], first_is_held);
        }
    }
    return tree->count == count;
}

void tree_read_phase(const Tree *tree, Phase *phase) {
    const Substep *step = tree->step;
    phase->slot = tape_slots(step->tape, true, 2 * tree->count);
    for (int k = 0; k < tree->count; k++) {
        const SceneJoint *joint = tree->limbs[k].joint;
        Linkage linkage = linkage_at(step->tape, step->model, joint, step->frames);
        Coordinate travel = linkage_travel(&linkage, step->frames[joint->dial].angle);
        Real rate = coordinate_rate(step->tape, &travel, step->frames);
        phase->at[k] = travel.value.value;
        phase->at[tree->count + k] = rate.value;
        if (step->tape) {
            tape_link_scaled(step->tape, phase->slot + k, travel.value.slot, 1, 1);
            tape_link_scaled(step->tape, phase->slot + tree->count + k, rate.slot, 1, 1);
        }
    }
}

// In world axes, and of the centre of mass.
typedef struct {
    Rotation rotation;
    Real3 spin, velocity;
    Real3 span, parting;   // its place and velocity, less the carrier's
    Real3 linear, angular; // its velocity and spin for a unit of its joint's rate
    Real3 sliding;         // the velocity that its joint gives it
} Placing;

STAGE Real entry(const Tape *tape, const Phase *phase, int k) {
    return (Real){phase->at[k], tape ? slot_at(phase->slot, k) : 0};
}

static const Frame *carrier_frame(const Tree *tree, const Limb *limb) {
    static const Frame STILL = {.pose.rotation.value.w = 1};
    return limb->carrier == WORLD ? &STILL : &tree->step->frames[limb->carrier];
}

STAGE void place_limbs(Tape *tape, const Tree *tree, const Phase *phase, Placing *placings) {
    const Real3 zero = {0};
    for (int k = 0; k < tree->count; k++) {
        const Limb *limb = &tree->limbs[k];
        const Placing *parent = limb->parent < 0 ? NULL : &placings[limb->parent];
        Rotation carrier = parent ? parent->rotation : carrier_frame(tree, limb)->pose.rotation;
        Real travel = entry(tape, phase, k), rate = entry(tape, phase, tree->count + k);
        Real3 spin = parent ? parent->spin : zero, from = limb->from;
        Real3 axis = rotation_apply(tape, carrier, limb->axis);
        Rotation turn = limb->rest;
        if (limb->turns)
            turn = rotation_compose(tape, rotation_exp(tape, real3_scale(tape, travel, limb->axis)),
                                    turn);
        else
            from = real3_add_scaled(tape, from, travel, limb->axis);
        Placing *own = &placings[k];
        own->rotation = rotation_compose(tape, carrier, turn);
        Real3 lever = rotation_apply(tape, own->rotation, limb->to);
        own->span = real3_sub(tape, rotation_apply(tape, carrier, from), lever);
        own->linear = limb->turns ? real3_cross(tape, lever, axis) : axis;
        own->angular = limb->turns ? axis : zero;
        own->spin = limb->turns ? real3_add_scaled(tape, spin, rate, axis) : spin;
        own->sliding = real3_scale(tape, rate, own->linear);
        own->parting = parent ? real3_add(tape, own->sliding, real3_cross(tape, spin, own->span))
                              : own->sliding;
        own->velocity = real3(vec3_add(parent ? parent->velocity.value : zero.value,
                                       own->parting.value)); // only the ledger reads it
    }
}

// Euler's equation: the torque that gives a body this angular acceleration.
STAGE Real3 needed_torque(Tape *tape, const Body *body, const Placing *own, Real3 spinning_up) {
    if (body->isotropic)
        return real3_scale(tape, real3_at(body->inertia.row[2], 2), spinning_up);
    Rotation undo =
        tape ? rotation_inverse(tape, own->rotation) : rotation(quat_inverse(own->rotation.value));
    Real3 spin = rotation_apply(tape, undo, own->spin);
    Real3 torque = real33_apply(tape, &body->inertia, rotation_apply(tape, undo, spinning_up));
    Real3 gyroscopic = real3_cross(tape, spin, real33_apply(tape, &body->inertia, spin));
    return rotation_apply(tape, own->rotation, real3_add(tape, torque, gyroscopic));
}

static Real joint_effort(const Tree *tree, const Limb *limb) {
    const Load *input = &tree->step->simulation->inputs[limb->joint->dial];
    return real3_at(limb->turns ? input->torque : input->force, 2);
}

// Newton and Euler, out along the limbs and back: M q'' + bias - inputs, for given q''. Gravity
// is an upward acceleration of whatever is fixed.
STAGE void find_residuals(Tape *tape, const Tree *tree, const Phase *phase, const Placing *placings,
                          const double *accelerations, Real *residuals) {
    const Model *model = tree->step->model;
    Real3 linears[MOST_LIMBS], angulars[MOST_LIMBS];
    Load loads[MOST_LIMBS];
    for (int k = 0; k < tree->count; k++) {
        const Limb *limb = &tree->limbs[k];
        const Placing *own = &placings[k];
        Real3 linear = real3_cross(tape, own->spin, own->sliding), angular = {0};
        if (limb->parent < 0) {
            linear = real3_sub(tape, linear, model->gravity);
        } else {
            Real3 spin = placings[limb->parent].spin;
            angular = angulars[limb->parent];
            linear = real3_add(tape, linear, linears[limb->parent]);
            linear = real3_add(tape, linear, real3_cross(tape, angular, own->span));
            linear = real3_add(tape, linear, real3_cross(tape, spin, own->parting));
            angular = real3_add(tape, angular, real3_cross(tape, spin, own->spin));
        }
        linears[k] = real3_add_scaled(tape, linear, real(accelerations[k]), own->linear);
        angulars[k] = real3_add_scaled(tape, angular, real(accelerations[k]), own->angular);
        const Body *body = &model->bodies[limb->body];
        const Load *input = &tree->step->simulation->inputs[limb->body];
        loads[k].force = real3_sub(tape, real3_scale(tape, body->mass, linears[k]), input->force);
        loads[k].torque =
            real3_sub(tape, needed_torque(tape, body, own, angulars[k]), input->torque);
    }
    for (int k = tree->count - 1; k >= 0; k--) {
        const Limb *limb = &tree->limbs[k];
        Real sum = real_add(tape, real3_dot(tape, placings[k].linear, loads[k].force),
                            real3_dot(tape, placings[k].angular, loads[k].torque));
        Real damping = model->numbers[limb->joint->damping];
        sum = real_add(tape, sum, real_mul(tape, damping, entry(tape, phase, tree->count + k)));
        sum = real_add_times(tape, sum, accelerations[k], model->numbers[limb->joint->armature]);
        residuals[k] = real_sub(tape, sum, joint_effort(tree, limb));
        if (limb->parent < 0)
            continue;
        Load *carried = &loads[limb->parent];
        Real3 moment = real3_cross(tape, placings[k].span, loads[k].force);
        carried->force = real3_add(tape, carried->force, loads[k].force);
        carried->torque =
            real3_add(tape, carried->torque, real3_add(tape, loads[k].torque, moment));
    }
}

// Adds one body's J' mass J to the lower triangle of M. Only the joints that carry it move it.
static void add_mass(const Tree *tree, const Placing *placings, int limb, double *matrix) {
    const Body *body = &tree->step->model->bodies[tree->limbs[limb].body];
    Quat undo = quat_inverse(placings[limb].rotation.value);
    Vec3 reach = {0}, linears[MOST_LIMBS], angulars[MOST_LIMBS];
    for (int j = limb; j >= 0; j = tree->limbs[j].parent) {
        linears[j] =
            vec3_add(placings[j].linear.value, vec3_cross(placings[j].angular.value, reach));
        angulars[j] = quat_apply(undo, placings[j].angular.value);
        Vec3 momentum = body->isotropic
                            ? vec3_scale(body->inertia.row[2].value.z, angulars[j])
                            : real33_apply(NULL, &body->inertia, real3(angulars[j])).value;
        for (int i = limb; i >= j; i = tree->limbs[i].parent)
            matrix[i * tree->count + j] += body->mass.value * vec3_dot(linears[i], linears[j]) +
                                           vec3_dot(angulars[i], momentum);
        reach = vec3_add(reach, placings[j].span.value);
    }
}

static void find_powers(const Tree *tree, const Placing *placings, TreeMotion *motion) {
    motion->dissipated = motion->supplied = 0;
    for (int k = 0; tree->step->simulation->keeps_ledger && k < tree->count; k++) {
        const Limb *limb = &tree->limbs[k];
        const Load *input = &tree->step->simulation->inputs[limb->body];
        double rate = motion->phase.at[tree->count + k];
        motion->dissipated += tree->step->model->numbers[limb->joint->damping].value * rate * rate;
        motion->supplied += joint_effort(tree, limb).value * rate +
                            vec3_dot(input->force.value, placings[k].velocity.value) +
                            vec3_dot(input->torque.value, placings[k].spin.value);
    }
}

bool tree_find_flow(const Tree *tree, TreeMotion *motion) {
    static const double NONE[MOST_LIMBS];
    int n = tree->count;
    Placing placings[MOST_LIMBS];
    Real residuals[MOST_LIMBS];
    place_limbs(NULL, tree, &motion->phase, placings);
    find_residuals(NULL, tree, &motion->phase, placings, NONE, residuals);
    find_powers(tree, placings, motion);
    memset(motion->factor, 0, (size_t)n * (size_t)n * sizeof(double));
    for (int k = n - 1; k >= 0; k--) {
        add_mass(tree, placings, k, motion->factor);
        motion->inertias[k] = motion->factor[k * n + k] +=
            tree->step->model->numbers[tree->limbs[k].joint->armature].value;
        motion->flow.at[k] = motion->phase.at[n + k];
        motion->flow.at[n + k] = -residuals[k].value;
    }
    if (!cholesky_factor(motion->factor, n))
        return false;
    cholesky_solve(motion->factor, n, &motion->flow.at[n]);
    return true;
}

// It is compiled apart from the one without links.
static void place_on_tape(const Tree *tree, const Phase *phase, Placing *placings) {
    place_limbs(tree->step->tape, tree, phase, placings);
}

// dq'' = -M^-1 d residual, at fixed q''
void tree_link_flow(const Tree *tree, TreeMotion *motion) {
    Tape *tape = tree->step->tape;
    int n = tree->count;
    Placing placings[MOST_LIMBS];
    Real residuals[MOST_LIMBS];
    place_on_tape(tree, &motion->phase, placings);
    find_residuals(tape, tree, &motion->phase, placings, &motion->flow.at[n], residuals);
    motion->flow.slot = tape_slots(tape, true, 2 * n);
    tape_link_scaled(tape, motion->flow.slot, motion->phase.slot + n, n, 1);
    for (int k = 0; k < n; k++) {
        double column[MOST_LIMBS] = {0};
        column[k] = -1;
        cholesky_solve(motion->factor, n, column);
        tape_link(tape, motion->flow.slot + n, n, residuals[k].slot, 1, column);
    }
}

void tree_write_phase(const Tree *tree, const Phase *start, const Phase *phase) {
    const Substep *step = tree->step;
    Placing placings[MOST_LIMBS];
    double turned[MOST_LIMBS]; // about z
    place_on_tape(tree, phase, placings);
    for (int k = 0; k < tree->count; k++) {
        const Limb *limb = &tree->limbs[k];
        const Frame *carrier = carrier_frame(tree, limb);
        Frame *frame = &step->frames[limb->body], *dial = &step->frames[limb->joint->dial];
        frame->pose = (Pose){real3_add(step->tape, carrier->pose.position, placings[k].span),
                             placings[k].rotation};
        frame->velocity = limb->parent < 0
                              ? placings[k].parting
                              : real3_add(step->tape, carrier->velocity, placings[k].parting);
        frame->spin = placings[k].spin;
        turned[k] = (limb->parent < 0 ? 0 : turned[limb->parent]) +
                    (phase->at[k] - start->at[k]) * placings[k].angular.value.z;
        frame->angle += turned[k];
        if (limb->turns)
            dial->angle = phase->at[k];
    }
}
