// A learned energy: V = unit * network(places) - sum of mass * field . centre. The uniform field
// is learned first, with the scene's constants, so plain gravity is found exactly.
#include "model/learned.h"
#include "model/term.h"

// Of a spring's pace: the network's own error is far above the stepper's.
static const double PACE_SHARE = 0.3;

static bool has_weight(const Model *model, int body) {
    return model->bodies[body].motion == MOTION_FREE && !model->bodies[body].absent;
}

static Answer ask_network(Tape *tape, const Model *model, const Learned *learned,
                          const Frame *frames) {
    Real places[MOST_NETWORK_INPUTS];
    learned_observe(tape, model, learned, frames);
    coordinate_values(learned_model(model, learned)->places, learned->places.count, places);
    return pass_answer(tape, learned_pass(model, learned, NET_POTENTIAL), places, true);
}

static double potential_apply(Tape *tape, const Model *model, const SceneTerm *term, int body,
                              const Frame *frames, Load *loads) {
    (void)body;
    const Learned *learned = term->learned;
    Real3 field = model_vector(tape, model, term->numbers);
    for (const int *b = term->bodies; b < term->bodies + term->body_count; b++)
        if (has_weight(model, *b))
            loads[*b].force =
                real3_add_scaled(tape, loads[*b].force, model->bodies[*b].mass, field);
    if (!learned_is_active(model, learned))
        return 0;
    Answer energy = ask_network(tape, model, learned, frames);
    Real unit = real_times(tape, -1, learned_energy_unit(tape, model, learned));
    for (int k = 0; k < learned->places.count; k++)
        coordinate_push(tape, &learned_model(model, learned)->places[k],
                        real_mul(tape, unit, answer_slope(energy, 0, k)), loads);
    return 0;
}

static double potential_energy(const Model *model, const SceneTerm *term, const Frame *frames) {
    Vec3 field = model_vector(NULL, model, term->numbers).value;
    double energy = 0;
    for (const int *b = term->bodies; b < term->bodies + term->body_count; b++)
        if (has_weight(model, *b))
            energy -=
                model->bodies[*b].mass.value * vec3_dot(field, frames[*b].pose.position.value);
    if (learned_is_active(model, term->learned))
        energy += learned_energy_unit(NULL, model, term->learned).value *
                  answer_value(ask_network(NULL, model, term->learned, frames), 0).value;
    return energy;
}

// The squared frequencies are at most the Frobenius norm of the Hessian, weighted by mobility. A
// torque also swings a body as gravity does a pendulum, and a body that races crosses the field's
// features quickly.
static double potential_rate(const Model *model, const SceneTerm *term, int body,
                             const Frame *frames) {
    (void)body;
    const Learned *learned = term->learned;
    if (!learned_is_active(model, learned))
        return 0;
    Answer energy = ask_network(NULL, model, learned, frames);
    Pass *pass = learned_pass(model, learned, NET_POTENTIAL);
    pass_evaluate(pass, pass->inputs, 2);
    const Coordinate *places = learned_model(model, learned)->places;
    const Scale *scales = quantity_scales(&learned->places, model->weights);
    int n = learned->places.count;
    double mobilities[MOST_NETWORK_INPUTS], square = 0, swing = 0, crossing = 0;
    for (int i = 0; i < n; i++) {
        mobilities[i] = coordinate_mobility(model, &places[i]);
        for (int j = 0; j <= i; j++)
            square += (j < i ? 2 : 1) * mobilities[i] * mobilities[j] * pass->hessians[i * n + j] *
                      pass->hessians[i * n + j];
        if (learned->places.kinds[i] == INPUT_COSINE)
            swing += mobilities[i] * fabs(answer_slope(energy, 0, i).value);
        crossing = larger(crossing,
                          fabs(coordinate_rate(NULL, &places[i], frames).value) / scales[i].spread);
    }
    double unit = learned_energy_unit(NULL, model, learned).value;
    return PACE_SHARE * larger(sqrt(unit * (sqrt(square) + swing)), crossing);
}

const TermKind TERM_POTENTIAL = {
    .name = "potential",
    .scope = TERM_TOGETHER,
    .apply = potential_apply,
    .energy = potential_energy,
    .rate = potential_rate,
};
