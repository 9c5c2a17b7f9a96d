// The state of a latent body, what a Model keeps of it, and what is read from the two.
#pragma once

#include "model/latent/chart.h"
#include "model/soft/nodes.h"

// It is stored as if it were further nodes of its body, so it is copied as they are, and like them
// it changes in place and keeps its slots.
typedef struct {
    Configuration at;
    double rates[MOST_LATENT_FREEDOMS];
    double lag; // s: by which `at` trails the time, between the substeps of one step

    // The material's pace, in steps a second, and the box of shapes that it was measured in.
    double pace, low[MOST_MODES], high[MOST_MODES];

    // The share of its mass that each touching node has, and a mark of the set of those nodes.
    double contact_share, contact_mark;
} LatentState;

enum { LATENT_STATE_NODES = sizeof(LatentState) / sizeof(Vec3) + 1 };

// It is in Tissue.latent. A chart is made anew whenever it is not the state's.
struct LatentModel {
    ChartScratch scratch;
    Chart charts[2], *chart, *spare;
    Real *contact_inverse_masses; // [node]: the model's own, which contacts read
};

// A body and its state, at hand.
typedef struct {
    const SoftBody *soft;
    const LatentBody *body;
    const Tissue *tissue;
    LatentModel *model;
    LatentState *state;
    Nodes nodes;                // `seen` holds each one's latest contact force
    Slot place_slot, rate_slot; // one for each freedom
    int freedoms;
} Latent;

// Parts of tissues_create, tissues_evaluate and tissues_free. False: out of memory.
bool latent_model_create(Arena *arena, Tissue *tissue);
void latent_evaluate_masses(Tape *tape, const Model *model, Tissue *tissue);
void latent_model_free(LatentModel *model);

Latent latent_of(const Model *model, const Nodes *all, const SoftBody *soft);

// With a tape it has its curvatures.
Chart *latent_chart(Tape *tape, const Latent *latent);

// Sets the whole state. Each list is of the modes; a NULL one is the written start's.
void latent_set_state(Tape *tape, const Latent *latent, const Frame *frame, const Real *z,
                      const Real *rates);
Frame latent_frame(const Latent *latent);

// That of a latent body or of any other soft one, without slots.
Frame soft_frame(const Model *model, const Nodes *all, const SoftBody *soft);

// Some rates of its freedoms.
typedef struct {
    const double *values;
    Slot slot;
} Rates;

static inline Rates latent_rates(const Latent *latent) {
    return (Rates){latent->state->rates, latent->rate_slot};
}

// Adds a step in each freedom to its configuration, or to its rates.
void latent_shift(Tape *tape, const Latent *latent, Rates step, bool of_rates);

Real3 latent_position(Tape *tape, const Latent *latent, const double *basis);
Real3 latent_velocity(Tape *tape, const Latent *latent, const double *basis, Rates rates);

// Of a marker, which is `beside` the place where its blend was made.
void marker_basis(const LatentBody *body, const Blend *blend, Vec3 beside, double *basis);
Real3 latent_marker(Tape *tape, const Latent *latent, const Blend *blend, Real3 beside,
                    bool is_rate);

// Of the mesh's points.
Real3 latent_mesh_point(Tape *tape, const Latent *latent, int point, bool is_rate);
void latent_mesh_points(const Latent *latent, Vec3 *positions, Vec3 *velocities);

// Brings the nodes up to date, but not their slots.
void latent_place_nodes(const Latent *latent);

static inline const double *node_basis(const Latent *latent, int node) {
    return &latent->body->bases[(ptrdiff_t)node * latent->body->columns];
}

// What slots that change in place held is forgotten.
static inline void tape_forget(Tape *tape, Slot slot, int width) {
    if (tape)
        tape_link_scaled(tape, slot, slot, width, -1);
}
