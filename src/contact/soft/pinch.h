// One contact of a soft body, and its law. At a depth d it stores
//   V = stiffness (d^2 / 2 + (d^4 + BOTTOMING e^4) / (4 give^2)), with e = max(0, d - bottom).
// Damping and Coulomb friction are impulses that are solved for, one contact after another. So they
// are stable at any step, only ever slow the slip, and let a node stick. They act on both bodies at
// one point.
#pragma once

#include "contact/soft/squeeze.h"

// Some nodes of a soft body, or a point of a rigid one. The elastic force goes by `weights`. The
// other impulses act off a face, where its material would move at the sum of
// reach * velocity + velocity x lean.
typedef struct {
    int body, count; // of nodes
    int nodes[3];
    Real weights[3], reaches[3];
    Real3 leans[3];
    bool leans_out, is_moving_body;
    Real3 lever;
} Side;

typedef struct {
    Real stiffness, damping, friction;
    double give;   // m
    double onset;  // m: the depth at which damping is half on; it starts from nothing, with no jump
    double bottom; // m: past this it is far harder, so that a heavy load pushes nothing through
} Law;

static const double BOTTOMING = 1000;

struct Pinch {
    Side a, b;
    Real depth;
    Real3 normal; // towards a
    Law law;
    Real pressing; // N s
};

STAGE Real body_point_mobility(Tape *tape, const Body *body, Real3 lever) {
    Real turning = body->inverse_moment;
    for (int k = 0; !body->isotropic && k < 3; k++)
        turning = real_add(tape, turning, real3_at(body->inverse_inertia.row[k], k));
    return real_add(tape, body->inverse_mass,
                    real_mul(tape, turning, real3_dot(tape, lever, lever)));
}

// 1/kg: at least the speed that a unit impulse gives to it.
STAGE Real side_mobility(Tape *tape, const Model *model, const Side *side) {
    if (side->is_moving_body)
        return body_point_mobility(tape, &model->bodies[side->body], side->lever);
    Real sum = real(0);
    for (int k = 0; k < side->count; k++) {
        Real square = real_mul(tape, side->reaches[k], side->reaches[k]);
        if (side->leans_out)
            square = real_add(tape, square, real3_dot(tape, side->leans[k], side->leans[k]));
        sum =
            real_add(tape, sum, real_mul(tape, square, model->inverse_node_masses[side->nodes[k]]));
    }
    return sum;
}

STAGE Real3 side_velocity(Tape *tape, const Squeeze *squeeze, const Side *side) {
    if (side->is_moving_body) {
        const Frame *frame = &squeeze->frames[side->body];
        return real3_add(tape, frame->velocity, real3_cross(tape, frame->spin, side->lever));
    }
    Real3 sum = {0};
    for (int k = 0; k < side->count; k++) {
        Real3 velocity = vectors_at(squeeze->nodes.velocities, side->nodes[k]);
        sum = real3_add_scaled(tape, sum, side->reaches[k], velocity);
        if (side->leans_out)
            sum = real3_add(tape, sum, real3_cross(tape, velocity, side->leans[k]));
    }
    return sum;
}

STAGE Load add_impulse(Tape *tape, Load sum, Real3 impulse, Real3 moment) {
    return (Load){real3_add(tape, sum.force, impulse), real3_add(tape, sum.torque, moment)};
}

STAGE void crowd(Squeeze *squeeze, int index, double square) {
    squeeze->most_crowding = larger(squeeze->most_crowding, squeeze->crowding[index] += square);
}

STAGE void crowd_side(Squeeze *squeeze, const Side *side, double stiffness) {
    const Model *model = squeeze->model;
    for (int k = 0; k < side->count; k++)
        crowd(squeeze, side->nodes[k],
              stiffness * side->weights[k].value *
                  model->inverse_node_masses[side->nodes[k]].value);
    if (side->is_moving_body)
        crowd(squeeze, model->scene->node_count + side->body,
              stiffness * body_mobility(&model->bodies[side->body], side->lever.value));
}

STAGE double past_bottom(const Pinch *pinch) {
    return larger(pinch->depth.value - pinch->law.bottom, 0);
}

// N/m: of its force by its depth.
STAGE double pinch_slope(const Pinch *pinch) {
    double depth = larger(pinch->depth.value, 0), past = past_bottom(pinch);
    return pinch->law.stiffness.value * (1 + 3 * (depth * depth + BOTTOMING * past * past) /
                                                 (pinch->law.give * pinch->law.give));
}

// Each side's row of Gershgorin's bound has both sides' weights in it.
STAGE void pinch_crowd(Squeeze *squeeze, const Pinch *pinch) {
    double slope = pinch_slope(pinch) * (pinch->b.count || pinch->b.is_moving_body ? 2 : 1);
    crowd_side(squeeze, &pinch->a, slope);
    crowd_side(squeeze, &pinch->b, slope);
}

STAGE void pinch_arrive(Squeeze *squeeze, const Pinch *pinch) {
    double parting =
        vec3_dot(pinch->normal.value, vec3_sub(side_velocity(NULL, squeeze, &pinch->a).value,
                                               side_velocity(NULL, squeeze, &pinch->b).value));
    const Tissue *tissue =
        model_tissue(squeeze->model, pinch->a.count ? pinch->a.body : pinch->b.body);
    if (parting < 0)
        squeeze->arrival += pinch->law.stiffness.value * parting * parting /
                            (tissue->node_mass.value * tissue->soft->lattice.node_count);
}

STAGE void press_side(Tape *tape, Squeeze *squeeze, const Side *side, Real3 impulse) {
    for (int k = 0; k < side->count; k++)
        vectors_add_at(
            tape, squeeze->nodes.velocities, side->nodes[k],
            real_mul(tape, side->weights[k], squeeze->model->inverse_node_masses[side->nodes[k]]),
            impulse);
    if (side->is_moving_body)
        squeeze->impulses[side->body] = add_impulse(tape, squeeze->impulses[side->body], impulse,
                                                    real3_cross(tape, side->lever, impulse));
}

STAGE void rub_side(Tape *tape, const Squeeze *squeeze, const Side *side, Real3 impulse) {
    for (int k = 0; k < side->count; k++) {
        Real3 own = real3_scale(tape, side->reaches[k], impulse);
        if (side->leans_out)
            own = real3_add(tape, own, real3_cross(tape, side->leans[k], impulse));
        vectors_add_at(tape, squeeze->nodes.velocities, side->nodes[k],
                       squeeze->model->inverse_node_masses[side->nodes[k]], own);
        if (squeeze->node_losses)
            squeeze->node_losses[side->nodes[k]] =
                vec3_add(squeeze->node_losses[side->nodes[k]], own.value);
    }
    if (!side->is_moving_body)
        return;
    const Body *body = &squeeze->model->bodies[side->body];
    Frame *frame = &squeeze->frames[side->body];
    Real3 moment = real3_cross(tape, side->lever, impulse);
    squeeze->impulses[side->body] =
        add_impulse(tape, squeeze->impulses[side->body], impulse, moment);
    frame->velocity = real3_add_scaled(tape, frame->velocity, body->inverse_mass, impulse);
    frame->spin =
        real3_add(tape, frame->spin, body_spin_change(tape, body, frame->pose.rotation, moment));
    if (squeeze->body_losses)
        squeeze->body_losses[side->body] =
            add_impulse(NULL, squeeze->body_losses[side->body], impulse, moment);
}

STAGE void note_damping_of(Tape *tape, const Squeeze *squeeze, const Pinch *pinch, Real relief) {
    Real3 impulse = real3_scale(tape, relief, pinch->normal); // on b
    for (int k = 0; k < pinch->a.count; k++)
        vectors_add_at(tape, squeeze->dampings, pinch->a.nodes[k],
                       real_times(tape, -1, pinch->a.reaches[k]), impulse);
    for (int k = 0; k < pinch->b.count; k++)
        vectors_add_at(tape, squeeze->dampings, pinch->b.nodes[k], pinch->b.reaches[k], impulse);
}

STAGE void pinch_measure(Squeeze *squeeze, const Pinch *pinch) {
    double depth = pinch->depth.value, square = depth * depth;
    double past = past_bottom(pinch) * past_bottom(pinch);
    squeeze->touches++;
    for (int k = 0; squeeze->touched && k < pinch->a.count + pinch->b.count; k++)
        squeeze
            ->touched[k < pinch->a.count ? pinch->a.nodes[k] : pinch->b.nodes[k - pinch->a.count]] =
            true;
    squeeze->energy +=
        pinch->law.stiffness.value * (square / 2 + (square * square + BOTTOMING * past * past) /
                                                       (4 * pinch->law.give * pinch->law.give));
    if (depth > squeeze->depth) {
        squeeze->depth = depth;
        squeeze->a = pinch->a.body;
        squeeze->b = pinch->b.body;
        squeeze->normal = pinch->normal.value;
    }
}

STAGE void pinch_press(Tape *tape, Squeeze *squeeze, Pinch *pinch) {
    double depth = pinch->depth.value, past = past_bottom(pinch), h = squeeze->duration;
    double stretch = depth + (depth * depth * depth + BOTTOMING * past * past * past) /
                                 (pinch->law.give * pinch->law.give);
    pinch->pressing = real_function(tape, h * pinch->law.stiffness.value * stretch, pinch->depth,
                                    h * pinch_slope(pinch), pinch->law.stiffness, h * stretch);
    Real3 impulse = real3_scale(tape, pinch->pressing, pinch->normal);

    press_side(tape, squeeze, &pinch->a, impulse);
    press_side(tape, squeeze, &pinch->b, real3_scale(tape, real(-1), impulse));
}

// Damping never pulls.
STAGE void pinch_rub(Tape *tape, const Squeeze *squeeze, const Pinch *pinch) {
    Real mobility = real_add(tape, side_mobility(tape, squeeze->model, &pinch->a),
                             side_mobility(tape, squeeze->model, &pinch->b));
    if (!(mobility.value > 0))
        return;
    Real3 velocity = real3_sub(tape, side_velocity(tape, squeeze, &pinch->a),
                               side_velocity(tape, squeeze, &pinch->b));
    Real parting = real3_dot(tape, velocity, pinch->normal);
    Real drag =
        real_mul(tape, real_times(tape, squeeze->duration, pinch->law.damping), pinch->depth);
    drag = real_div(tape, drag,
                    real_add(tape, real_add(tape, pinch->depth, real(pinch->law.onset)),
                             real_mul(tape, drag, mobility)));
    Real relief = real_mul(tape, drag, parting);
    relief = relief.value < pinch->pressing.value ? relief : pinch->pressing;
    Real3 slip = real3_add_scaled(tape, velocity, real_times(tape, -1, parting), pinch->normal);
    Real speed = real3_length(tape, slip),
         most = real_mul(tape, pinch->law.friction, real_sub(tape, pinch->pressing, relief));
    Real grip = speed.value < most.value * mobility.value ? real_div(tape, real(1), mobility)
                : speed.value > 0                         ? real_div(tape, most, speed)
                                                          : real(0);
    Real3 impulse =
        real3_add_scaled(tape, real3_scale(tape, grip, slip), relief, pinch->normal); // on b
    rub_side(tape, squeeze, &pinch->a, real3_scale(tape, real(-1), impulse));
    rub_side(tape, squeeze, &pinch->b, impulse);
    if (squeeze->dampings.count)
        note_damping_of(tape, squeeze, pinch, relief);
}
