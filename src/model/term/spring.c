// A spring and a damper between two points: V = k (L - length)^2 / 2, R = damping (dL/dt)^2 / 2.
#include "model/model.h"
#include "model/term.h"

enum { STIFFNESS, LENGTH, DAMPING };

static Real3 find_span(Tape *tape, const Model *model, const SceneTerm *term, const Frame *frames,
                       Anchor ends[2]) {
    for (int k = 0; k < 2; k++)
        ends[k] = model_anchor(tape, model, frames, term->bodies[k],
                               model_vector(tape, model, term->at[k]));
    return real3_sub(tape, ends[1].position, ends[0].position);
}

// On the first end: k span + (damping dL/dt - k length) span / L, which holds at L = 0 too.
static Real3 spring_force(Tape *tape, Real stiffness, Real rest, Real damping, Real3 span,
                          Real3 velocity, double *power) {
    double length = vec3_length(span.value), inverse = length > 0 ? 1 / length : 0;
    Vec3 along = vec3_scale(inverse, span.value);
    double rate = vec3_dot(along, velocity.value);
    double pull = damping.value * rate - stiffness.value * rest.value;
    *power = damping.value * rate * rate;
    Real3 force = {
        vec3_add_scaled(vec3_scale(stiffness.value, span.value), pull, along),
        tape_slots(tape, span.slot | velocity.slot | stiffness.slot | rest.slot | damping.slot, 3)};
    if (!force.slot)
        return force;
    Vec3 sideways = vec3_add_scaled(velocity.value, -rate, along);
    Vec3 swing = vec3_add_scaled(vec3_scale(damping.value, sideways), -pull, along);
    Mat3 by_span, by_velocity;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            by_span.at[i][j] = inverse * AXIS(along, i) * AXIS(swing, j) +
                               (i == j ? stiffness.value + inverse * pull : 0);
            by_velocity.at[i][j] = damping.value * AXIS(along, i) * AXIS(along, j);
        }
    Vec3 by_stiffness = vec3_add_scaled(span.value, -rest.value, along);
    Vec3 by_rest = vec3_scale(-stiffness.value, along), by_damping = vec3_scale(rate, along);
    tape_link(tape, force.slot, 3, span.slot, 3, &by_span);
    tape_link(tape, force.slot, 3, damping.value != 0 ? velocity.slot : 0, 3, &by_velocity);
    tape_link(tape, force.slot, 3, stiffness.slot, 1, &by_stiffness);
    tape_link(tape, force.slot, 3, rest.slot, 1, &by_rest);
    tape_link(tape, force.slot, 3, damping.slot, 1, &by_damping);
    return force;
}

static double spring_apply(Tape *tape, const Model *model, const SceneTerm *term, int body,
                           const Frame *frames, Load *loads) {
    (void)body;
    const Real *numbers = model->numbers;
    Anchor ends[2];
    double power;
    Real3 span = find_span(tape, model, term, frames, ends);
    Real3 force = spring_force(tape, numbers[term->numbers[STIFFNESS]],
                               numbers[term->numbers[LENGTH]], numbers[term->numbers[DAMPING]],
                               span, real3_sub(tape, ends[1].velocity, ends[0].velocity), &power);
    for (int k = 0; k < 2; k++) {
        if (term->bodies[k] == WORLD)
            continue;
        Load *load = &loads[term->bodies[k]];
        Real sign = real(k ? -1 : 1);
        load->force = real3_add_scaled(tape, load->force, sign, force);
        if (ends[k].lever.slot || vec3_dot(ends[k].lever.value, ends[k].lever.value) > 0)
            load->torque =
                real3_add_scaled(tape, load->torque, sign, real3_cross(tape, ends[k].lever, force));
    }
    return power;
}

static double spring_energy(const Model *model, const SceneTerm *term, const Frame *frames) {
    Anchor ends[2];
    double stretch = vec3_length(find_span(NULL, model, term, frames, ends).value) -
                     model->numbers[term->numbers[LENGTH]].value;
    return model->numbers[term->numbers[STIFFNESS]].value * stretch * stretch / 2;
}

static double spring_rate(const Model *model, const SceneTerm *term, int body,
                          const Frame *frames) {
    (void)body;
    Anchor ends[2];
    find_span(NULL, model, term, frames, ends);
    double mobility = 0; // 1/kg, in the most yielding direction
    for (int k = 0; k < 2; k++)
        if (term->bodies[k] != WORLD) {
            const Body *own = &model->bodies[term->bodies[k]];
            mobility += own->joint_mobility < own->inverse_mass.value
                            ? own->joint_mobility
                            : body_mobility(own, ends[k].lever.value);
        }
    return sqrt(model->numbers[term->numbers[STIFFNESS]].value * mobility) +
           model->numbers[term->numbers[DAMPING]].value * mobility;
}

const TermKind TERM_SPRING = {
    .name = "spring",
    .scope = TERM_BETWEEN,
    .fields = {[STIFFNESS] = {"stiffness", "N/m", DOMAIN_NOT_NEGATIVE, true},
               [LENGTH] = {"length", "m", DOMAIN_NOT_NEGATIVE, false},
               [DAMPING] = {"damping", "N s/m", DOMAIN_NOT_NEGATIVE, false}},
    .apply = spring_apply,
    .energy = spring_energy,
    .rate = spring_rate,
};
