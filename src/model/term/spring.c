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

static double spring_apply(Tape *tape, const Model *model, const SceneTerm *term, int body,
                           const Frame *frames, Load *loads) {
    (void)body;
    Real stiffness = model->numbers[term->numbers[STIFFNESS]];
    Real damping = model->numbers[term->numbers[DAMPING]];
    Anchor ends[2];
    Real3 span = find_span(tape, model, term, frames, ends);

    // On the first end: k span - (k length - damping dL/dt) span / L, which holds at L = 0 too.
    Real3 force = real3_scale(tape, stiffness, span);
    double power = 0;
    if (vec3_length(span.value) > 0) {
        Real3 along = real3_unit(tape, span);
        Real rate = real3_dot(tape, along, real3_sub(tape, ends[1].velocity, ends[0].velocity));
        Real preload = real_mul(tape, stiffness, model->numbers[term->numbers[LENGTH]]);
        force = real3_add_scaled(tape, force,
                                 real_sub(tape, real_mul(tape, damping, rate), preload), along);
        power = damping.value * rate.value * rate.value;
    }
    for (int k = 0; k < 2; k++) {
        if (term->bodies[k] == WORLD)
            continue;
        Load *load = &loads[term->bodies[k]];
        Real sign = real(k ? -1 : 1);
        load->force = real3_add_scaled(tape, load->force, sign, force);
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
        if (term->bodies[k] != WORLD)
            mobility += body_mobility(&model->bodies[term->bodies[k]], ends[k].lever.value);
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
