// Gravity, the scene's terms and the inputs, and what they do to velocities.
#include "model/term.h"
#include "step/joint_rows.h"

static bool is_loaded(const Substep *step, int body) {
    return step->island->term_count || step->island->joint_count ||
           step->workspace->has_input[body];
}

void find_loads(Substep *step, const Frame *frames) {
    const Island *island = step->island;
    Load *loads = step->workspace->loads;
    for (int k = 0; k < island->body_count; k++)
        loads[island->bodies[k]] = step->simulation->inputs[island->bodies[k]];
    for (int k = 0; step->workspace->soft && k < island->body_count; k++) {
        Load *load = &loads[island->bodies[k]],
             pressing = step->workspace->pressing[island->bodies[k]];
        *load = (Load){real3_add(step->tape, load->force, pressing.force),
                       real3_add(step->tape, load->torque, pressing.torque)};
    }
    add_joint_inputs(step, frames);
    step->power = 0;
    for (const TermUse *use = island->terms; use < island->terms + island->term_count; use++) {
        for (int k = 0; use->term->kind->scope == TERM_BETWEEN && k < 2; k++) {
            int end = use->term->bodies[k];
            if (end != WORLD && step->model->bodies[end].motion == MOTION_FIXED)
                loads[end] = (Load){0};
        }
        step->power +=
            use->term->kind->apply(step->tape, step->model, use->term, use->body, frames, loads);
    }
}

double largest_acceleration(const Substep *step) {
    double largest = 0;
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        const Body *body = &step->model->bodies[b];
        Vec3 acceleration = vec3_add_scaled(step->model->gravity.value, body->joint_mobility,
                                            step->workspace->loads[b].force.value);
        if (body->motion == MOTION_DRIVEN)
            acceleration = step->workspace->drive[b].force.value;
        largest = larger(largest, vec3_dot(acceleration, acceleration));
    }
    return larger(sqrt(largest), joint_pressing(step));
}

void accelerate(const Substep *step, Frame *frames, Real duration) {
    Tape *tape = step->tape;
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        const Body *body = &step->model->bodies[b];
        const Load *load = &step->workspace->loads[b];
        Frame *frame = &frames[b];
        Load rate = {.force = step->model->gravity};
        if (body->motion == MOTION_DRIVEN) {
            rate = step->workspace->drive[b];
        } else if (is_loaded(step, b)) {
            rate.force = real3_add_scaled(tape, rate.force, body->inverse_mass, load->force);
            if (load->torque.slot || vec3_dot(load->torque.value, load->torque.value) > 0)
                rate.torque = body_spin_change(tape, body, frame->pose.rotation, load->torque);
        }
        frame->velocity = real3_add_scaled(tape, frame->velocity, duration, rate.force);
        if (rate.torque.slot || vec3_dot(rate.torque.value, rate.torque.value) > 0)
            frame->spin = real3_add_scaled(tape, frame->spin, duration, rate.torque);
    }
}
