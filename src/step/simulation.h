// One thread's running copy of a scene: its model, its state and the stepper's workspace.
#pragma once

#include "base/random.h"
#include "model/learned.h"
#include "model/soft/nodes.h"
#include "step/impulse/problem.h"
#include "step/script.h"

// Keeps a body's frame from just after the count-th impact between a and b.
typedef struct {
    int a, b, count, body;
    int seen;
    double time;
    Frame frame;
    bool read; // by its owner, who sets this
} Watch;

// What sets the soft bodies' substeps. Most is as the latest one left it.
typedef struct {
    double step, pace; // s, and steps a second
    double speed;      // m/s: of the fastest surface
    double travel;     // m: since the contact graph was last due
    double crowding;   // 1/s^2: bounds the squared frequencies that contacts give

    double *stiffenings;            // [soft body]
    struct ProbeHistory *histories; // [probe]
    long step_count;
    bool is_near; // something was near a soft body then
    bool touches;
    bool struggles; // an implicit solve has failed
} SoftState;

// Everything that the future depends on, so a copy is a checkpoint.
typedef struct {
    double time;
    Frame *frames;    // [body]
    int *still_steps; // [body]: for how many steps it has been at rest
    double *paces;    // the steps a second that each joint, then each learned part, has asked for
    Memories memories;
    double dissipated, work; // J, when the ledger is kept
    double surplus;          // J that contacts have added by error and not yet taken back
    Nodes nodes;             // empty in a copy that is made for the rigid bodies alone
    SoftState soft;
    Watch *watches;
    int watch_count;
} State;

// Why a derivative of the run so far may not be the true one.
typedef struct {
    bool approximate; // a pile, or a solve that did not converge
    bool grazing;     // an impact at almost no closing speed, where there is no derivative
    bool tied;        // impacts of different pairs at one instant, whose order would matter
} Doubts;

// What a sampled run has drawn, and draws from. Such a run is not differentiated.
typedef struct {
    double sliding; // 1; or a factor on all sliding friction
    double impacts; // 0; or the relative deviation of each impact's coefficients
    Random random;
} Luck;
#define NO_LUCK ((Luck){.sliding = 1})

typedef struct Workspace Workspace;

typedef struct {
    Model *model;
    State state;
    Load *inputs;         // [body]; change them through simulation_set_input
    const Script *script; // or NULL
    Tape *tape;           // or NULL
    int threads;          // for the elements of a large soft body
    bool keeps_ledger;
    // Set when this run, or a replay of it, is differentiated: bodies then sleep only where
    // friction would also hold them against a small disturbance.
    bool differentiable;
    bool watches_ranges; // that the networks were trained on
    Stray stray;         // the first, when they are watched
    Doubts doubts;
    Luck luck; // simulation_reset clears it
    long impacts;
    double haste; // 1; or how many times further jointed and tumbling bodies may turn in a step
    Workspace *workspace;
} Simulation;

Simulation *simulation_create(const Scene *scene, int watch_count); // NULL: out of memory
void simulation_free(Simulation *simulation);

// To start a run: evaluate the model, call simulation_reset, change any free body's frame, and call
// simulation_settle, which pushes overlapping bodies apart.
void simulation_reset(Simulation *simulation, double time);
typedef struct {
    double depth; // m, of the deepest overlap; 0 when it was too slight to mention
    int a, b;
    bool seated;                // some contact was
    const SceneJoint *violated; // the joint that was furthest out, or NULL
    const SceneJoint *open;     // one that could not be closed, or NULL
} Settling;
// Contacts with a gap under `seat` m are closed too, and lose their normal velocity.
bool simulation_settle(Context *context, Simulation *simulation, double seat, Settling *settling);
// The same, with a warning about what was moved.
bool simulation_settle_aloud(Context *context, Simulation *simulation);

void simulation_set_input(Simulation *simulation, int body, Load input);
// Steps to `until`, following the script. Fails when the run diverges.
bool simulation_advance(Context *context, Simulation *simulation, double until);
// s: simulation_advance takes steps no longer than this.
double simulation_longest_step(const Simulation *simulation);
// How many equal steps it takes over a span in which no input changes.
double simulation_step_count(const Simulation *simulation, double span);

typedef struct {
    double kinetic, potential;
} Energy;
bool simulation_energy(Simulation *simulation, Energy *energy); // false: out of memory

static inline int pace_count(const Scene *scene) {
    return scene->joint_count + scene->learned_count;
}

bool state_create(Arena *arena, const Scene *scene, int watch_count, State *state);
bool state_add_nodes(Arena *arena, const Scene *scene, State *state);
bool state_copy(const Scene *scene, const State *from, State *to);
void state_free(State *state); // what is not in the arena

// The slots of a frame's position, rotation, velocity and spin: three each.
enum { FRAME_VECTORS = 4, FRAME_SLOTS = 12 };
static inline Slot *frame_slot(Frame *frame, int vector) {
    Slot *slots[FRAME_VECTORS] = {&frame->pose.position.slot, &frame->pose.rotation.slot,
                                  &frame->velocity.slot, &frame->spin.slot};
    return slots[vector];
}
