// The same spring and damper between each node and its neighbours.
#include "model/soft/material.h"

enum { STIFFNESS, DAMPING };

static bool evaluate(Tape *tape, const Model *model, Tissue *tissue) {
    const NumberId *numbers = tissue->soft->material->numbers;
    Real *base = tissue->fields[0].base;
    base[FIELD_STIFFNESS] =
        real_mul(tape, tissue_stiffness(model, tissue), model->numbers[numbers[STIFFNESS]]);
    base[FIELD_DAMPING] = model->numbers[numbers[DAMPING]];
    return true;
}

const MaterialKind MATERIAL_SPRINGS = {
    .name = "springs",
    .keys = {[STIFFNESS] = {"stiffness", "N/m", DOMAIN_POSITIVE, true},
             [DAMPING] = {"damping", "N s/m", DOMAIN_NOT_NEGATIVE, false}},
    .fields = {&FIELD_SPRINGS},
    .evaluate = evaluate,
};
