// The learned law is a network with one fixed layer of bounded units, each of a quantity in the
// contact's own frame, and a learned last layer that adds to the written coefficients. It only
// chooses coefficients that Coulomb and Poisson allow, so their laws hold for any weights.
#include "contact/coefficients.h"

static const double WEIGHT_UNIT = 0.1; // what a weight of 1 adds to a coefficient
static const double MOST_ADDED_FRICTION = 2;
static const double MOST_LEARNED_REBOUND = 0.97; // so that speeds it never saw still die away
static const double SLOW = 0.25;                 // of the law's speed

typedef struct {
    Tape *tape;
    const Real *numbers; // the law's
    double speed;
    Real closing, slip_square;
    Real3 slip;
} Inputs;

static Inputs observe(Tape *tape, const Model *model, const Frame *frames, const Contact *contact) {
    const Touch *touch = &contact->touch;
    Real3 velocity =
        relative_velocity(tape, &frames[contact->key.a], &frames[contact->key.b], touch->point);
    Inputs inputs = {.tape = tape, .numbers = &model->numbers[contact->rule->network]};
    inputs.speed = larger(inputs.numbers[LAW_SPEED].value, 1e-9);
    inputs.closing = real_times(tape, -1, real3_dot(tape, velocity, touch->normal));
    inputs.slip = real3_add_scaled(tape, velocity, inputs.closing, touch->normal);
    inputs.slip_square = real3_dot(tape, inputs.slip, inputs.slip);
    return inputs;
}

// x / (x + half), and 0 below 0
static Real ramp(Tape *tape, Real x, double half) {
    double sum = x.value + half;
    return x.value > 0 ? real_function(tape, x.value / sum, x, half / (sum * sum), real(0), 0)
                       : real(0);
}

static Real slip_unit(const Inputs *inputs, double share) {
    double half = share * inputs->speed;
    return ramp(inputs->tape, inputs->slip_square, half * half);
}

static Real add_units(const Inputs *inputs, Real sum, int first, const Real *units, int count) {
    for (int k = 0; k < count; k++) {
        Real weight = inputs->numbers[first + k];
        sum = real_add(inputs->tape, sum,
                       real_function(inputs->tape, WEIGHT_UNIT * weight.value * units[k].value,
                                     weight, WEIGHT_UNIT * units[k].value, units[k],
                                     WEIGHT_UNIT * weight.value));
    }
    return sum;
}

static Real add_sliding(const Inputs *inputs, Real friction) {
    const Real units[] = {real(1), slip_unit(inputs, SLOW), slip_unit(inputs, 1)};
    return add_units(inputs, friction, LAW_SLIDING, units, LAW_IMPACT - LAW_SLIDING);
}

Real learned_sliding_friction(Tape *tape, const Model *model, const Frame *frames,
                              const Contact *contact) {
    Inputs inputs = observe(tape, model, frames, contact);
    Real written = model->numbers[contact->rule->friction];
    return real_clamp(add_sliding(&inputs, written), 0, written.value + MOST_ADDED_FRICTION);
}

// How the bodies stand to the blow, each from -1 to 1. `centrality` is 1 when the normal passes
// through their centres of mass, and `lead` is positive when the point runs ahead of those.
static void measure_stance(const Inputs *inputs, const Model *model, const Frame *frames,
                           const Contact *contact, Real *centrality, Real *lead) {
    Tape *tape = inputs->tape;
    Real shifting = real(1e-300), turning = real(0), ahead = real(0), lengths = real(1e-300);
    for (int side = 0; side < 2; side++) {
        int b = side ? contact->key.b : contact->key.a;
        const Body *body = &model->bodies[b];
        if (body->motion != MOTION_FREE)
            continue;
        Real3 lever = real3_sub(tape, contact->touch.point, frames[b].pose.position);
        Real3 moment = real3_cross(tape, lever, contact->touch.normal);
        Real3 spin = body_spin_change(tape, body, frames[b].pose.rotation, moment);
        shifting = real_add(tape, shifting, body->inverse_mass);
        turning = real_add(tape, turning, real3_dot(tape, moment, spin));
        ahead = real_add_times(tape, ahead, side ? -1 : 1, real3_dot(tape, lever, inputs->slip));
        lengths = real_add(tape, lengths, real3_length(tape, lever));
    }
    Real slip =
        real_sqrt(tape, real_add(tape, inputs->slip_square, real(pow(SLOW * inputs->speed, 2))));
    *centrality =
        real_div(tape, real_sub(tape, shifting, turning), real_add(tape, shifting, turning));
    *lead = real_div(tape, ahead, real_mul(tape, lengths, slip));
}

// What the blow adds to friction vanishes with the closing speed, where it becomes sliding.
Coefficients learned_impact(Tape *tape, const Model *model, const Frame *frames,
                            const Contact *contact) {
    Inputs inputs = observe(tape, model, frames, contact);
    Real gentle = ramp(tape, inputs.closing, SLOW * inputs.speed);
    Real hard = ramp(tape, inputs.closing, inputs.speed), slipping = slip_unit(&inputs, 1);
    Real centrality, lead;
    measure_stance(&inputs, model, frames, contact, &centrality, &lead);
    const Real of_friction[] = {gentle, hard, real_mul(tape, gentle, slipping),
                                real_mul(tape, gentle, centrality), real_mul(tape, gentle, lead)};
    const Real of_rebound[] = {real(1),  gentle,     hard, slip_unit(&inputs, SLOW),
                               slipping, centrality, lead};
    Real written = model->numbers[contact->rule->impact_friction];
    Real friction = add_units(&inputs, add_sliding(&inputs, written), LAW_IMPACT, of_friction,
                              LAW_REBOUND - LAW_IMPACT);
    Real elastic = model->numbers[contact->rule->restitution];
    Real restitution =
        add_units(&inputs, elastic, LAW_REBOUND, of_rebound, LAW_NUMBERS - LAW_REBOUND);
    return (Coefficients){real_clamp(friction, 0, written.value + MOST_ADDED_FRICTION),
                          real_clamp(restitution, 0, larger(elastic.value, MOST_LEARNED_REBOUND))};
}
