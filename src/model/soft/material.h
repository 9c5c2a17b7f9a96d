// What soft bodies are made of. A material sets the coefficients of a body's fields and of its
// skin. Each kind is a file in material/ that fills a MaterialKind.
#pragma once

#include "model/soft/tissue.h"
#include "model/term.h"
#include "net/network.h"

enum { MOST_MATERIAL_KEYS = 3, MOST_MATERIAL_NUMBERS = 12 };

typedef struct MaterialKind MaterialKind;

struct SceneMaterial {
    const char *name;
    int line;
    const MaterialKind *kind;
    NumberId numbers[MOST_MATERIAL_NUMBERS]; // in the order of the kind's keys, or its constants

    // Of a learned one. Its weights are a MaterialGauge, its constants, and then its layers'.
    NetworkSize size;
    bool loses_energy;
    int offset, weight_count; // among the scene's weights
    const double *borrowed;   // NULL; or its weights, which another scene learned
};

struct MaterialKind {
    const char *name;
    TermField keys[MOST_MATERIAL_KEYS];                               // unused ones have no key
    double defaults[MOST_MATERIAL_KEYS], largest[MOST_MATERIAL_KEYS]; // 0: no largest
    const FieldKind *fields[MOST_FIELDS];                             // unused ones are NULL
    bool is_learned;

    // Sets each field's base and gains, and the skin. False: out of memory.
    bool (*evaluate)(Tape *tape, const Model *model, Tissue *tissue);
};

extern const MaterialKind MATERIAL_SPRINGS, MATERIAL_ELASTIC, MATERIAL_NETWORK;
extern const MaterialKind *const MATERIAL_KINDS[]; // ends with NULL

// The body's `stiffness`, which is 1 unless it is written.
static inline Real tissue_stiffness(const Model *model, const Tissue *tissue) {
    return tissue->soft->stiffness ? model->numbers[tissue->soft->stiffness] : real(1);
}

// material/network.c

// The units of a learned material's constants, which are the logarithms of multiples of these.
typedef struct {
    double is_trained;
    double modulus, time; // Pa, s
    double stiffness;     // the bodies' usual `stiffness`
} MaterialGauge;

enum { MATERIAL_GAUGE_NUMBERS = sizeof(MaterialGauge) / sizeof(double) };

enum {
    LEARNED_SHEAR,
    LEARNED_BULK,
    LEARNED_BLEND,
    LEARNED_STIFFENING,
    LEARNED_SHEAR_VISCOSITY,
    LEARNED_BULK_VISCOSITY,
    LEARNED_IMPACT_LOSS,
    LEARNED_FRICTION,
    LEARNED_MODULUS_POWER, // of the body's `stiffness`, less 1
    LEARNED_VISCOSITY_POWER,
    LEARNED_CONSTANTS
};

enum { FIRST_LAYER_WEIGHT = MATERIAL_GAUGE_NUMBERS + LEARNED_CONSTANTS };

int learned_material_weight_count(NetworkSize size);

// Fills zeroed weights for a material that knows nothing yet, but about holds up a body of this
// density and size.
void learned_material_start(NetworkSize size, double density, double length, double stiffness,
                            double *weights);

static inline const double *material_weights(const SceneMaterial *material, const double *weights) {
    return material->borrowed ? material->borrowed : &weights[material->offset];
}

static inline const MaterialGauge *material_gauge(const SceneMaterial *material,
                                                  const double *weights) {
    return (const MaterialGauge *)material_weights(material, weights);
}

// Whether a fit trains it.
static inline bool material_learns(const SceneMaterial *material) {
    return material->kind->is_learned && !material->borrowed;
}
