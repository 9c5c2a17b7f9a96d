// Solving one set of rows several times over, with other biases. The matrix and its factors are
// kept.
#pragma once

#include "step/impulse/problem.h"

// Called after each solve that converged. For another, it changes the biases, gives the frames
// their first velocities back, and returns true.
typedef bool Revision(void *self);

// As solve_impulses.
bool solve_in_rounds(Tape *tape, const Solver *solver, Problem *problem, Frame *frames,
                     Revision *revise, void *self);
