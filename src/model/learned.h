// A part of a scene that networks describe: a `potential`, a `dissipation` or an abstract body.
// Its networks read the coordinates ("places") and the rates of some bodies and joints.
#pragma once

#include "model/joint.h"
#include "net/pass.h"

// Its weights are a Gauge, a Scale for each place and each rate, and then its networks'.
typedef struct {
    double stage;     // a TrainingStage
    double energy;    // J, or for a term J/kg: the size of its networks' energies
    double frequency; // 1/s: how fast its motion is
} Gauge;
enum { GAUGE_NUMBERS = sizeof(Gauge) / sizeof(double) };

// A measured one has its scales and ranges, but its networks give nothing and are not run.
typedef enum { STAGE_UNTRAINED, STAGE_MEASURED, STAGE_ACTIVE } TrainingStage;

typedef enum { NET_POTENTIAL, NET_MASS, NET_GAINS, NET_CONSTANTS, NET_ROLES } NetworkRole;

typedef struct {
    int count;
    InputKind *kinds;
    const char **names;
    int scales; // where the first Scale is among the weights
} Quantities;

struct Learned {
    const char *name; // its path in the scene
    int line;
    const int *bodies; // a joint is named by its dial
    int body_count;
    bool is_abstract, is_hamiltonian;
    bool has_rates, loses_energy;
    Quantities places, rates;
    int gauge;               // where it is among the weights
    int networks[NET_ROLES]; // among the scene's; -1 for none
};

// One thread's memory for it, in a Model.
struct LearnedModel {
    Coordinate *places, *rates; // the value of a rate's Coordinate is the rate
    Real *constants;
};

static inline const Gauge *learned_gauge(const Learned *learned, const double *weights) {
    return (const Gauge *)&weights[learned->gauge];
}

static inline const Scale *quantity_scales(const Quantities *quantities, const double *weights) {
    return (const Scale *)&weights[quantities->scales];
}

static inline bool learned_is_active(const Model *model, const Learned *learned) {
    return learned_gauge(learned, model->weights)->stage == STAGE_ACTIVE;
}

static inline LearnedModel *learned_model(const Model *model, const Learned *learned) {
    return &model->learned[learned - model->scene->learned];
}

static inline Pass *learned_pass(const Model *model, const Learned *learned, NetworkRole role) {
    return &model->passes[learned->networks[role]];
}

// learned.c
// Lists its places and rates, from its bodies. False: out of memory.
bool learned_list_quantities(Arena *arena, const Scene *scene, Learned *learned);
int learned_weight_count(const Scene *scene, const Learned *learned); // of its networks
// Fills the LearnedModel's places, and its rates if it has any.
void learned_observe(Tape *tape, const Model *model, const Learned *learned, const Frame *frames);
// Their values, for a network.
void coordinate_values(const Coordinate *coordinates, int count, Real *values);
// 1/kg or 1/(kg m^2): at least the acceleration along it that a unit effort gives.
double coordinate_mobility(const Model *model, const Coordinate *coordinate);
// The bodies that it reads, one after another; a body may come again. WORLD after the last.
int learned_next_body(const Scene *scene, const Learned *learned, int *cursor);
// J: the unit of a term's energy. It grows with the masses, so their common scale stays free.
Real learned_energy_unit(Tape *tape, const Model *model, const Learned *learned);

// learned_model.c
// Parts of model_create and model_evaluate.
bool learned_create_models(Arena *arena, Model *model);
void learned_evaluate_models(Tape *tape, const Model *model);

// A place or a rate that is outside what its network was trained on.
typedef struct {
    const Learned *learned; // NULL: none is
    const char *name;
    double value, low, high;
    double time;
} Stray;
Stray find_stray(const Model *model, const Frame *frames);
// `label` is its trajectory's, or NULL.
void warn_of_stray(Context *context, const Scene *scene, Stray stray, const char *label);
void warn_of_untrained(Context *context, const Scene *scene);
