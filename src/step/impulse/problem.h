// The one row format of all constraints, and the solve for their impulses p:
//   v+ = v + M^-1 J' p,   u = J v+ + bias + yield p,
//   normal row:   p >= least, u >= 0, and one of the two is tight
//   tangent rows: |p| <= friction * normal impulse; inside that disk u = 0, on its rim p opposes u.
#pragma once

#include "contact/contact.h"

// A row's part at one body: u += sign (linear . velocity + angular . spin).
typedef struct {
    int body;
    double sign;
    Real3 linear, angular;
    Vec3 push, twist; // what a unit impulse adds to the body's velocity and spin; set by the solve
} Leg;

enum { MOST_LEGS = 3 };

typedef struct {
    Leg legs[MOST_LEGS];
    int leg_count;
    Real bias;
    Real yield;      // u += yield * its own impulse
    Real gap;        // at the start of a substep; the solve does not read it
    Real impulse;    // a guess before the solve
    double mobility; // u per unit of its own impulse
    double softness; // the same without turning, if that leaves any
    double gain;     // the impulse that a unit of u asks for; one for all of a block's tangents
    double speed;    // u, after the solve
} Row;

typedef enum {
    NORMAL_PUSHES,    // as above
    NORMAL_HOLDS,     // u = 0 with any impulse
    NORMAL_PRESCRIBED // p = least
} NormalLaw;

typedef enum { FRICTION_NONE, FRICTION_STICKS, FRICTION_SLIPS } FrictionState;

// One normal row and the tangent rows that follow it.
typedef struct {
    int row, tangents;
    NormalLaw law;
    Real least, friction;
    Real restitution; // in an impact; the solve does not read it
    double elastic;   // the part of a prescribed impulse that comes from stored energy
    bool lossless;    // its work is kept as an armature's energy
    ContactKey key;
    bool tight; // after the solve: the normal row has u = 0
    FrictionState sliding;
} Block;

typedef struct {
    Row *rows;
    Block *blocks;
    int row_count, block_count;
    size_t row_capacity, block_capacity;
    bool guessed; // the impulses are those of a similar solve
    bool exact;   // after the solve: it converged, and so its derivative is right
} Problem;

// What a solve needs for each body; all of it is scratch.
typedef struct {
    Vec3 velocity, spin;
    Load impulse;
    int mark; // 0 between uses
} BodyScratch;

typedef struct {
    const Model *model;
    Arena *arena;
    BodyScratch *bodies;
} Solver;

static inline void problem_clear(Problem *problem) {
    problem->row_count = problem->block_count = 0;
    problem->guessed = false;
}

void problem_free(Problem *problem);
// With 1 + tangents rows that have no legs yet. NULL: out of memory.
Block *problem_add_block(Problem *problem, ContactKey key, int tangents);
// Its normal row pushes a from b. With `friction` NULL or always zero it has no tangent rows.
Block *problem_add_contact(Tape *tape, Problem *problem, const Model *model, const Frame *frames,
                           const Contact *contact, const Real *friction);

// J v, without the bias.
Real row_velocity(Tape *tape, const Row *row, const Frame *frames);

// Finds the impulses and adds them to the frames' velocities. False: out of memory.
bool solve_impulses(Tape *tape, const Solver *solver, Problem *problem, Frame *frames);
