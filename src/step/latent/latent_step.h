// A latent body's part in the soft bodies' substep. With F its shape and J the slopes of F, the
// drifts and the kick between them together solve
//   J(q_k)' M [F(q_k+1) - 2 F(q_k) + F(q_k-1)] = h^2 J(q_k)' f,
// which is variational, and needs no second derivative of the decoder. Contacts and the material
// act on its nodes, as on any soft body's, and their forces are gathered onto its freedoms.
#pragma once

#include "model/latent/latent_state.h"
#include "step/simulation.h"

// Forces on a body, as they act on its freedoms.
typedef struct {
    double values[MOST_LATENT_FREEDOMS];
    Slot slot;
} Efforts;

// Gathers forces on points into efforts.
typedef struct {
    Tape *tape;
    const Latent *latent;
    Slot slot;
    double loads[3 * MOST_COLUMNS]; // on its columns
} Gathering;

// One body's way through a substep.
typedef struct LatentTurn {
    Efforts own;            // all but its contacts
    Efforts inputs, losses; // for the ledger: parts of those
    bool is_touched;
    Real contact_mass; // kg: of each node that touches
} LatentTurn;

// latent_step.c: parts of soft_reset, of a substep, in their order, and of soft_add_energy.
void latent_reset(Simulation *simulation, const SoftBody *soft);
void latent_begin(Simulation *simulation, const SoftBody *soft, double h, LatentTurn *turn);
// Readies the nodes that `touched`, which is [scene's node], marks for the contacts' kick.
void latent_meet(Simulation *simulation, const SoftBody *soft, double h, const bool *touched,
                 LatentTurn *turn);
// False: out of memory.
bool latent_end(Simulation *simulation, const SoftBody *soft, double h, const bool *touched,
                const LatentTurn *turn);
// One substep's last drift is left for the next one's first. This takes it when none follows, and
// brings every latent body's nodes, and its entry of the state's frames, up to date.
void latent_catch_up(Simulation *simulation);
void latent_add_energy(const Simulation *simulation, const SoftBody *soft, Energy *energy);

// latent_drift.c
// Moves it without forces.
void latent_drift(Tape *tape, const Latent *latent, double duration);
// Steps a second that its present rates need.
double latent_motion_pace(const Latent *latent);
// d out += matrix^-1 d in. The matrix is overwritten.
void link_solution(Tape *tape, int freedoms, FreedomMatrix matrix, Slot out, Slot in);

// latent_kick.c
void gathering_begin(Tape *tape, const Latent *latent, Gathering *gathering);
void gathering_add(Gathering *gathering, const double *basis, Real3 force);
void gathering_add_nodes(Gathering *gathering, Vectors forces);
Efforts gathering_end(const Gathering *gathering);
// a + s b
Efforts efforts_add_scaled(Tape *tape, int freedoms, const Efforts *a, Real s, const Efforts *b);
// The rates after a kick, in `memory`. No mode is left fast enough to pass its range within h.
Rates latent_kick(Tape *tape, const Latent *latent, const Efforts *efforts, double h,
                  double *memory);

// The change of its rates that some impulses would make, were there no end to its range.
Efforts latent_response(Tape *tape, const Latent *latent, const Efforts *impulses);

// latent_forces.c
// Sets the turn's efforts, and brings the nodes up to date.
void latent_find_efforts(Simulation *simulation, const Latent *latent, LatentTurn *turn);
// 1/s: the most that its own losses slow it.
double latent_loss_rate(const Model *model, const Latent *latent);

// latent_pace.c
// Steps a second, but for what its contacts need.
double latent_pace(const Simulation *simulation, const SoftBody *soft);
