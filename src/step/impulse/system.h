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
// Index 0 is the normal row. Entries past the block's own rows mean nothing.
typedef struct {
    double by_impulse[3][3], by_speed[3][3];
    double by_friction[3], by_least;
} BlockSlope;

// Of a block that slips, with z and R as in system.c.
typedef struct {
    double along[2]; // z / |z|
    double ratio;    // R / |z|
    double normal;   // impulse
} Slip;

typedef struct {
    Problem *problem;
    int block_count, n;
    bool is_of_one_body;                       // every row acts on it alone
    Block **blocks;                            // in an order that keeps the band narrow
    Row **rows;                                // [n], in the same order
    double work;                               // of one factorisation, in multiplications
    int *first;                                // [n]: the band's outline
    Band mobility;                             // J M^-1 J'
    Band newton;                               // dF/dp, factored
    bool has_factors;                          // undamped ones, for the blocks' present states
    bool is_linear;                            // no block slips, so such factors are exact
    Slip *slips;                               // [block]
    double *impulse, *speed, *best, *residual; // [n]
    double *unpushed;                          // [n]: the speed with no impulses
} System;

// Orders the blocks and works out `work`, allocating nothing of the band's size.
bool system_outline(const Solver *solver, Problem *problem, int first_block, int block_count,
                    System *system);
bool system_assemble(const Solver *solver, System *system);
// Takes the rows' impulses, and finds the speeds that they make of `unpushed`.
void system_take_impulses(System *system);
// Sets the residual and each block's state. Returns the largest residual as a speed.
double system_linearize(System *system);
// These use the slopes of the latest linearisation. `row` is the block's first.
BlockSlope system_slope(const System *system, int block, int row);
void system_factor(const System *system, double compliance, Band *newton);
// Takes the part that COMPLIANCE makes out of the residual.
void system_drop_compliance(System *system);

// Both improve the rows' impulses, which the frames do not yet hold. False: out of memory.
// The sweeps end when none changes a speed by more than the tolerance.
bool gauss_seidel(const Solver *solver, Problem *problem, const Frame *frames, int sweeps,
                  double tolerance);
// Sets problem->exact, and leaves the system linearised at its result.
bool newton_solve(const Solver *solver, System *system, const Frame *frames, double scale);
