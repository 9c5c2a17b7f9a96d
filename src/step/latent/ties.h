// Joints, springs and drag that act on a latent body. Their kinds know only rigid frames, so each
// latent end is shown to them as one: the body's own, or one that does not turn and carries `at`
// to a point of its material.
#pragma once

#include "step/soft/soft_step.h"

typedef struct {
    Simulation *simulation;
    int bodies[2];          // either may be WORLD
    const double *bases[2]; // NULL where it is not a point of a latent body's material
    const NumberId (*at)[3];
    bool is_latent[2];
    Latent latents[2];
    Frame *frames; // [body]: of these two
    Load *loads;   // [body]: on them
} Ends;

// What a tie gives to its ends: to latent ones, and to rigid ones.
typedef struct {
    Efforts efforts[2];
    Load loads[2];
} Shares;

// tie_ends.c
// Sets their frames, taking rigid ones from `rigid`, and clears their loads. False: one is absent.
bool ends_open(Tape *tape, const Frame *rigid, Ends *ends);
void ends_set_rates(Tape *tape, const Ends *ends, int end, Rates rates);
// Takes the loads away.
Shares ends_take_loads(Tape *tape, const Ends *ends);
// Adds `scale` times the shares to the substep's forces, and with `as_losses` to its ledger too.
void ends_apply(const Ends *ends, const Shares *shares, double scale, double h, bool as_losses);

// tie_terms.c
// Within a substep, once the rigid bodies' `middles` are known.
void apply_latent_terms(Simulation *simulation, double h);
double latent_terms_energy(Simulation *simulation);
double latent_terms_pace(Simulation *simulation); // steps a second

// tie_joints.c
void apply_latent_joints(Simulation *simulation, double h);
void settle_latent_joints(Simulation *simulation, Settling *settling);
double latent_joints_pace(const Simulation *simulation);
