// Descent is local: it cannot leave a restitution of zero, where a small change does nothing, or a
// gravity so strong that the bounces fall between the rows. Large changes are tried instead.
#pragma once

#include "fit/shooting.h"

// Moves restitutions that are about zero to a half, if there are impacts. Returns whether it did.
bool revive_rebounds(Shooting *shooting);
// Changes one number at a time, and keeps what explains a sample of short windows clearly better.
// Returns whether any was kept; the shooting's windows are then out of date.
bool try_other_guesses(Shooting *shooting);

// Moves one unknown to that one of its other guesses; false if it is there already.
enum { OTHER_GUESSES = 3 };
bool take_other_guess(const Estimate *estimate, int unknown, int choice);
// Fits every window's start again from its first guess, and returns their cost.
double restart_and_cost(Shooting *sample);
