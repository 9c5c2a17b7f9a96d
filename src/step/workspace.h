// What the files of the stepper share. One substep of an island, of length h, is RATTLE's:
//   kick (h/2, with impulses that keep the constraints at the end), drift (h), kick (h/2).
// An event cuts it short at its own time, and an impact follows.
#pragma once

#include "step/simulation.h"

typedef struct JointScratch JointScratch;
typedef struct SoftWork SoftWork;

struct Workspace {
    Arena arena;   // lasts as long as the simulation
    Arena scratch; // within one solve
    Arena island_arena;
    Islands islands;
    IndexPair *ties;          // each watch's bodies share an island
    bool islands_are_current; // and stay so, wherever the bodies go
    bool any_driven;
    SoftWork *soft; // NULL without soft bodies
    State before;   // the step, should it have to be redone
    Solver solver;
    Problem first, second; // of the two kicks; an impact reuses both
    Contacts contacts, other_contacts;
    Memories memories; // of the island being stepped
    Memories next_memories;
    // All of these are [body]. Fixed bodies have their frames in each array.
    Frame *kicked, *probe;
    Load *loads;
    Load *pressing;       // by soft bodies
    Load *drive;          // a driven body's acceleration and angular acceleration
    JointScratch *joints; // [joint]
    const Cue **cues;
    bool *has_input;
    double *reach, *travel; // m: allowed and made within the step
};

typedef struct {
    Simulation *simulation;
    Workspace *workspace;
    Tape *tape;
    const Model *model;
    const Island *island;
    Frame *frames;
    double time;     // s, at its start
    double longest;  // s: the step that this motion allows
    double usual;    // s: a substep that no event cuts short
    double pressing; // m/s^2: the largest acceleration by applied forces
    double slow;     // m/s: slower contacts are resting ones
    double power;    // W, dissipated by the terms
    double bending;  // of the first kick: the largest centripetal bias, as a share of the speed
    bool pile;       // too many contacts or impacts to give each its own time
    int impacts, stickings; // in this step so far
    Real h;
} Substep;

// forces.c
// Fills workspace->loads from the terms and inputs, and sets `power`.
void find_loads(Substep *step, const Frame *frames);
double largest_acceleration(const Substep *step);
void accelerate(const Substep *step, Frame *frames, Real duration);

// drift.c
void drift(Tape *tape, const Body *body, Frame *frame, Real duration);
// A body's frame after `time` of the substep, with its velocities halfway there.
Frame frame_after(Tape *tape, const Substep *step, int body, Real time);

// Moves the velocities of `frame` a share of the way to those of `towards`.
void blend_velocities(Tape *tape, Frame *frame, const Frame *towards, Real share);

// step_size.c
// Sets *hastiest to the body that asks for it.
double longest_substep(const Substep *step, int *hastiest);
// Updates a pace, in steps a second, after `elapsed` seconds, and returns it.
double hold_pace(double *pace, double wanted, double elapsed);
double *learned_pace(const Simulation *simulation, const Learned *learned);
// m/s: bounds the speed of the contact's surfaces relative to each other.
double surface_speed(const Substep *step, const Contact *contact);

// kick.c
bool is_resting(const Substep *step, const Contact *contact, const Frame *frames);
bool is_touching(const Substep *step, const Contact *contact);
// From `frames` to workspace->kicked, holding workspace->contacts.
bool first_kick(Substep *step);
const Block *first_kick_block(const Substep *step, ContactKey key); // or NULL
// Drifts for `duration` and kicks again.
bool finish_substep(Substep *step, Real duration, bool ends_in_impact);

// event.c
// The time at which a slip turns to sticking, if that is before *duration. Sets *too_early
// instead when it stuck within the first kick, which must then be redone with a shorter one.
bool find_sticking(const Substep *step, Real *duration, bool *too_early);
// Shortens *duration to the first impact and sets *found. False: out of memory.
bool find_impact(const Substep *step, Real *duration, bool *found);

// coincidence.c
// Of the hits of several pairs at once, removes those that do not affect the first. They are found
// again in the next substep. False: out of memory.
bool postpone_independent_hits(const Substep *step, const Frame *frames, Contacts *contacts);

// impact.c
// Contacts that would close within `lookahead` s take part, as well as those that touch.
bool resolve_impact(const Substep *step, double lookahead);

// ledger.c
// J: the work of `share` of the impulses, between two sets of velocities; and its part that was
// done on driven bodies.
typedef struct {
    double total, on_driven;
} Work;
Work impulse_work(const Substep *step, const Problem *problem, double share, const Frame *before,
                  const Frame *after);
void book_gain(State *state, double gain);
double mean_power(Real3 linear, Real3 angular, const Frame *before, const Frame *after);
// Slows the island by what its impulses gained, unless that is slight. Returns the J taken.
double take_back(const Substep *step, double gain);
void book_impulses(const Substep *step, Work work);
void book_loads(const Substep *step, double duration, const Frame *before, const Frame *after);

// simulation.c
// From the present frames and `reach`.
bool update_islands(Simulation *simulation);

// Takes every body but the soft ones, and the time, to `end` in one step.
bool step_rigid(Context *context, Simulation *simulation, double end);
void simulation_set_pressing(Simulation *simulation, int body, Load pressing);

// island_step.c
bool step_island(Context *context, Simulation *simulation, const Island *island, double duration);

// abstract_step.c
bool step_abstract(Context *context, Simulation *simulation, const Learned *body, double duration);

static inline void copy_frames(const Island *island, const Frame *from, Frame *to) {
    for (int k = 0; k < island->body_count; k++)
        to[island->bodies[k]] = from[island->bodies[k]];
}

static inline double contact_rate(const Contact *contact, const Frame *frames) {
    return touch_rate(&contact->touch, &frames[contact->key.a], &frames[contact->key.b]);
}
