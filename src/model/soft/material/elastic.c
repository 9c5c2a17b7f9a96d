// A stable neo-Hookean solid (Smith, de Goes and Kim 2018). Lame's mu acts on cells and his lambda
// on the nodes' volumes, so that it does not lock. Viscosity is `damping` times each.
#include "model/soft/material.h"

enum { YOUNG, POISSON, DAMPING };

// Times mu, as at a Poisson ratio of 0.4. Beyond that a solid stores next to nothing in its volume,
// and damping that would only shorten the steps.
static const double MOST_DAMPED_LAMBDA = 4;

static bool evaluate(Tape *tape, const Model *model, Tissue *tissue) {
    const NumberId *numbers = tissue->soft->material->numbers;
    Real young = real_mul(tape, tissue_stiffness(model, tissue), model->numbers[numbers[YOUNG]]);
    Real poisson = model->numbers[numbers[POISSON]], damping = model->numbers[numbers[DAMPING]];
    Real mu = real_div(tape, young, real_add_times(tape, real(2), 2, poisson));
    Real lambda = real_div(tape, real_mul(tape, mu, poisson), real_sub(tape, real(0.5), poisson));
    Real damped = lambda.value < MOST_DAMPED_LAMBDA * mu.value
                      ? lambda
                      : real_times(tape, MOST_DAMPED_LAMBDA, mu);
    Real *solid = tissue->fields[0].base, *volume = tissue->fields[1].base;
    solid[SOLID_RUBBER] = mu;
    solid[SOLID_SHEAR_VISCOSITY] = real_mul(tape, damping, mu);
    volume[FIELD_STIFFNESS] = lambda;
    volume[FIELD_DAMPING] = real_mul(tape, damping, damped);
    return true;
}

const MaterialKind MATERIAL_ELASTIC = {
    .name = "elastic",
    .keys = {[YOUNG] = {"young", "Pa", DOMAIN_POSITIVE, true},
             [POISSON] = {"poisson", "", DOMAIN_NOT_NEGATIVE, false},
             [DAMPING] = {"damping", "s", DOMAIN_NOT_NEGATIVE, false}},
    .defaults = {[POISSON] = 0.3},
    .largest = {[POISSON] = 0.4999},
    .fields = {&FIELD_SOLID, &FIELD_VOLUME},
    .evaluate = evaluate,
};
