// Steps a scene that has soft bodies. A substep of length h is Verlet's, with one force:
//   drift (h/2), kick (h), drift (h/2).
// It keeps both momenta exactly. Rigid bodies then take the same substep in their own way, under
// the force that the soft ones put on them. A stiff body's own forces are taken implicitly instead.
#pragma once

#include "contact/soft/squeeze.h"
#include "step/latent/latent_step.h"
#include "step/workspace.h"

// One body's matrix M + span^2 K + span D, which is kept for as long as it serves.
typedef struct {
    NodeMatrix matrix;
    size_t capacity;
    double span; // s; 0: it must be made anew
    int waste;   // the iterations that a fresh one would have saved
} SoftFactor;

// One body's way through a substep.
typedef struct {
    bool is_implicit;
    Vectors first; // then: its velocities at the start,
    double energy; // and for the ledger its own energy
    LatentTurn latent;
} SoftTurn;

struct SoftWork {
    Nearby nearby;
    double nearby_time; // s: at which the next substep may go on with it; otherwise NaN
    Pinches pinches;
    Frame *middles;      // [body]: halfway through the substep
    Load *impulses;      // [body]
    double *crowding;    // [node, then body]
    bool *touched;       // NULL without latent bodies; or [node]
    Vectors dampings;    // [node]: the latest impulses of contacts' damping, where any touches
    Frame *tie_frames;   // [body], and
    Load *tie_loads;     // [body]: scratch for what holds latent bodies
    SoftTurn *turns;     // [soft body]
    SoftFactor *factors; // [soft body]
    Vec3 *spare[2];      // [node]: for the implicit route

    // For the ledger.
    Vec3 *start;       // [node]: positions
    Vec3 *node_losses; // [node]
    Load *body_losses; // [body]
    Frame *before;     // [body]
};

// soft_state.c: parts of simulation_create, _free, _reset and _energy. False: out of memory.
bool soft_work_create(Arena *arena, const Scene *scene, Workspace *workspace);
void soft_work_free(const Scene *scene, SoftWork *work);
void soft_reset(Simulation *simulation);
bool soft_add_energy(Simulation *simulation, Energy *energy);

// The contacts at the present positions, with no effect on anything.
bool soft_measure_contacts(Simulation *simulation, Squeeze *squeeze);

// J: of its strain, and of its motion too unless that is to be added to `kinetic`.
double soft_own_energy(const Tissue *tissue, Nodes own, double *kinetic);

// soft_buried.c: makes `deepest` the touch of a body buried in a soft one, if there is a deeper.
void soft_find_buried(const Simulation *simulation, Squeeze *deepest);

// soft_skewered.c: the same for a soft body that has nodes on both sides of a wall.
void soft_find_skewered(const Simulation *simulation, Squeeze *deepest);

// soft_settle.c
// Moves bodies that start inside soft ones, or the reverse, apart. False: out of memory.
bool soft_settle(Simulation *simulation, Settling *settling);

// soft_step.c
bool step_soft(Context *context, Simulation *simulation, double until);

// soft_pace.c
// Steps a second: for the whole scene, and what one body needs on the explicit route.
double soft_pace(Simulation *simulation, const SoftBody **hastiest);
double explicit_pace(const Simulation *simulation, const Tissue *tissue);

// The only soft body of a scene whose other shapes are fixed, and which has some; or NULL.
const Tissue *lone_tissue(const Model *model);
// How often a second its own forces must be found, if they are held in between; or infinity.
double holding_pace(const Simulation *simulation, const Tissue *tissue);

// The share of the way to the true velocities that those which damping sees may go in one step.
double damping_share(const Simulation *simulation, const Tissue *tissue, double h);

// m/s: bounds the speed of anything that could touch a soft body, or of one.
double fastest_surface(const Simulation *simulation);

// explicit_kick.c
// v += h f / m, by the body's own forces. Returns their stiffening, and leaves them in sums[0].
double explicit_kick(Tape *tape, const Tissue *tissue, Nodes own, double h, int threads);

// implicit_step.c
// Takes a body from the start of a substep to its end. `own` is as the kick by other forces left
// it, and `first` holds the velocities from before that. False: out of memory.
bool implicit_step(Simulation *simulation, const Tissue *tissue, Nodes own, Vectors first,
                   double h);

// The size of its matrix's band, in nodes.
int implicit_reach(const Tissue *tissue);
