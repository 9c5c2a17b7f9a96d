// Learned losses: the Rayleigh function R = sum of exp(y(q)) r(a . u) over some directions a, with
// u the rates in units of their spreads. The network gives each y; the directions and the shape of
// each r are learned constants. Each r is convex with its minimum at zero, and so is R, for any
// weights: it only ever takes energy.
#pragma once

#include "model/learned.h"

int losses_direction_count(int rates);
// The first constant is the unit of an abstract body's energy; the losses' own follow.
int losses_constant_count(int rates);
void losses_set_constants(Tape *tape, int rates, Answer weights, Real *constants);

typedef struct {
    double power;     // u . dR/du
    double stiffness; // bounds the eigenvalues of the Hessian by u
} Losses;

// Fills `efforts` with dR/du. Its unit is the part's energy times its frequency.
Losses losses_evaluate(Tape *tape, const Model *model, const Learned *learned, const Real *places,
                       const Real *speeds, Real *efforts);
