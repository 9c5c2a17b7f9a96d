// What a Model keeps of one soft body: its masses, its fields and its skin, from one set of
// numbers.
#pragma once

#include "math/vectors.h"
#include "model/model.h"
#include "model/soft/field.h"

#include <stdint.h>

enum { MOST_FIELDS = 2 };

// Factors on the stiffness, damping and friction of the body's contacts.
enum { SKIN_STIFFNESS, SKIN_DAMPING, SKIN_FRICTION, SKIN_WIDTH };
typedef struct {
    Real base[SKIN_WIDTH];
    const double *gains; // [node][factor]; or NULL, for ones
    Slot gain_slot;
} Skin;

// Memory that the model's tissues use in turn, as large as the largest needs.
typedef struct {
    Quad *sums[2];
    Vec3 *vectors[4];
    Pack *pairs[2];
    Pack3 *packs[5];
    Pack *fields;
} TissueScratch;

typedef struct LatentModel LatentModel;

struct Tissue {
    const SoftBody *soft;
    const TissueScratch *scratch;
    Real *masses, *inverse_masses; // [node], loads included; a pinned node's inverse is 0
    Real mass, node_mass;          // of the whole, and the mean of its material at a node
    bool masses_vary;              // they have slots
    Field fields[MOST_FIELDS];
    int field_count;
    Skin skin;
    LatentModel *latent; // or NULL

    // At rest, in 1/s: the frequency and the decay rate of its fastest modes, and the frequency of
    // a uniform shear.
    double frequency, decay, shear_frequency;

    // What the rates and the gains were last found from, as hashes.
    uint64_t rate_inputs, gain_inputs;
    Arena gain_arena;
};

// tissue.c: parts of model_create, model_evaluate and model_free. False: out of memory.
bool tissues_create(Arena *arena, Model *model);
bool tissues_evaluate(Tape *tape, Model *model);
void tissues_free(Model *model);

typedef struct {
    const Vec3 *positions, *velocities;
} NodeMotion;

// In scratch->pairs[0], which the four below use too.
NodeStates tissue_states(const Tissue *tissue, NodeMotion motion);

// The sums over its fields; the first returns their stiffening. A pull leaves the adjoints of the
// positions and of the velocities in scratch->sums, and adds those of its numbers to `tape`, if
// any.
double tissue_force(const Tissue *tissue, NodeMotion motion, int threads, Quad *forces);
void tissue_push(const Tissue *tissue, NodeMotion motion, const FieldTangents *tangents);
void tissue_pull(const Tissue *tissue, NodeMotion motion, const Vec3 *forces, double *tape);
double tissue_energy(const Tissue *tissue, NodeMotion motion);

// The same, but in single precision for a learned material. The second needs a tape.
double tissue_quick_force(const Tissue *tissue, NodeMotion motion, int threads, Quad *forces);
void tissue_quick_pull(const Tissue *tissue, NodeMotion motion, const Vec3 *forces, double *tape);

// tissue_rates.c
// It overwrites the fields' `singles`.
void tissue_find_rates(Tissue *tissue);

static inline bool tissue_is_absent(const Model *model, const Tissue *tissue) {
    return model->bodies[tissue->soft->body].absent;
}

static inline Tissue *model_tissue(const Model *model, int body) {
    const SoftBody *soft = model->scene->bodies[body].soft;
    return soft ? &model->tissues[soft - model->scene->softs] : NULL;
}

STAGE Real skin_gain(const Skin *skin, int node, int factor) {
    int at = node * SKIN_WIDTH + factor;
    return (Real){skin->gains ? skin->gains[at] : 1, slot_at(skin->gain_slot, at)};
}
