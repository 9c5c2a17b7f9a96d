// The inside of an impulse solve: a range of blocks written as an equation F(p) = 0, in the form of
// Alart and Curnier, with the Newton matrix that also gives the solution's derivative.
#pragma once

#include "math/band.h"
#include "step/impulse/problem.h"

// Every row yields by this share of its own softness,
// so that redundant rows, such as a cube's four corners, share their load in one definite way:
// as equal springs would, whatever their levers, so that derivatives need not follow the weights.
static const double COMPLIANCE = 1e-7;

// dF = by_impulse dp + by_speed du + by_friction d(friction) + by_least d(least), for one block.
typedef struct {
    double by_impulse[3][3], by_speed[3][3];
    double by_friction[3], by_least;
} BlockSlope;

typedef struct {
    Problem *problem;
    int block_count, n;
    Block **blocks; // in an order that keeps the band narrow
    Row **rows;     // [n], in the same order
    double work;    // of one factorisation, in multiplications
    int *first;     // [n]: the band's outline
    Band mobility;  // J M^-1 J'
    Band newton;    // dF/dp
    BlockSlope *slopes;
    bool states_changed;                       // a block's did, in the latest linearisation
    double *impulse, *speed, *best, *residual; // [n]
} System;

// Orders the blocks and works out `work`, allocating nothing of the band's size.
bool system_outline(const Solver *solver, Problem *problem, int first_block, int block_count,
                    System *system);
// Takes the rows' impulses and speeds.
bool system_assemble(const Solver *solver, System *system);
// Sets the residual, the slopes and each block's state. Returns the largest residual as a speed.
double system_linearize(System *system);
void system_factor(System *system, double compliance);

// These work on the velocities in solver->bodies, which include the rows' present impulses.
void measure_speeds(const Solver *solver, Problem *problem);
// Returns the largest change of speed in its last sweep.
double gauss_seidel(const Solver *solver, Problem *problem, int sweeps, double tolerance);
// False if it did not converge. The system is left linearised at its result.
bool newton_solve(const Solver *solver, System *system, double scale);

static inline void push_bodies(BodyScratch *bodies, const Row *row, double impulse) {
    for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
        BodyScratch *body = &bodies[leg->body];
        body->velocity = vec3_add_scaled(body->velocity, impulse, leg->push);
        body->spin = vec3_add_scaled(body->spin, impulse, leg->twist);
    }
}

static inline void set_impulse(BodyScratch *bodies, Row *row, double impulse) {
    push_bodies(bodies, row, impulse - row->impulse.value);
    row->impulse.value = impulse;
}
