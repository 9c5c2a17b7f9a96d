// Learned losses on some bodies and joints: force = -dR/dv, with R as in model/losses.h.
#include "model/losses.h"
#include "model/term.h"

// Of a spring's pace: a decay has no phase to keep.
static const double PACE_SHARE = 0.05;

static Losses find_efforts(Tape *tape, const Model *model, const Learned *learned,
                           const Frame *frames, Real *efforts) {
    const LearnedModel *own = learned_model(model, learned);
    const Scale *scales = quantity_scales(&learned->rates, model->weights);
    Real places[MOST_NETWORK_INPUTS], speeds[MOST_NETWORK_INPUTS];
    learned_observe(tape, model, learned, frames);
    coordinate_values(own->places, learned->places.count, places);
    for (int k = 0; k < learned->rates.count; k++)
        speeds[k] = real_times(tape, 1 / scales[k].spread, own->rates[k].value);
    return losses_evaluate(tape, model, learned, places, speeds, efforts);
}

// W
static Real power_unit(Tape *tape, const Model *model, const Learned *learned) {
    return real_times(tape, learned_gauge(learned, model->weights)->frequency,
                      learned_energy_unit(tape, model, learned));
}

static double dissipation_apply(Tape *tape, const Model *model, const SceneTerm *term, int body,
                                const Frame *frames, Load *loads) {
    (void)body;
    const Learned *learned = term->learned;
    if (!learned_is_active(model, learned))
        return 0;
    const Scale *scales = quantity_scales(&learned->rates, model->weights);
    Real efforts[MOST_NETWORK_INPUTS], unit = power_unit(tape, model, learned);
    Losses losses = find_efforts(tape, model, learned, frames, efforts);
    for (int k = 0; k < learned->rates.count; k++)
        coordinate_push(tape, &learned_model(model, learned)->rates[k],
                        real_times(tape, -1 / scales[k].spread, real_mul(tape, unit, efforts[k])),
                        loads);
    return unit.value * losses.power;
}

static double dissipation_rate(const Model *model, const SceneTerm *term, int body,
                               const Frame *frames) {
    (void)body;
    const Learned *learned = term->learned;
    if (!learned_is_active(model, learned))
        return 0;
    const Scale *scales = quantity_scales(&learned->rates, model->weights);
    Real efforts[MOST_NETWORK_INPUTS];
    double stiffness = find_efforts(NULL, model, learned, frames, efforts).stiffness, mobility = 0;
    for (int k = 0; k < learned->rates.count; k++)
        mobility =
            larger(mobility, coordinate_mobility(model, &learned_model(model, learned)->rates[k]) /
                                 (scales[k].spread * scales[k].spread));
    return PACE_SHARE * power_unit(NULL, model, learned).value * stiffness * mobility;
}

const TermKind TERM_DISSIPATION = {
    .name = "dissipation",
    .scope = TERM_TOGETHER,
    .apply = dissipation_apply,
    .rate = dissipation_rate,
};
