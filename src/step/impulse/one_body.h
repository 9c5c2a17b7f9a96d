// Most solves are of one body at up to four points. Those take a lane each, and Newton's equation
// shrinks to the body's six velocities. The law and the thresholds are those of system.h.
#pragma once

#include "step/impulse/problem.h"

enum { ONE_BODY_BLOCKS = 4 };

// Sets the impulses and the blocks' states, and adds the impulses to the frames' values.
// `yielding` gets, by row, the impulses that hold with COMPLIANCE. False, with nothing changed,
// for any other problem, or one that needs more care.
bool one_body_solve(const Model *model, Problem *problem, Frame *frames, double *yielding);
