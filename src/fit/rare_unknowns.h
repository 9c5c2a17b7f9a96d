// A number that only a few windows feel, such as the friction of a pair that seldom meets, is still
// wrong when the noise has become fine. Its windows then count as outliers, and cannot mend it.
#pragma once

#include "fit/shooting.h"

// By the windows' latest linearisation.
bool is_rare(const Shooting *shooting, int unknown);
bool has_rare_unknowns(Shooting *shooting);
// Fits each such number again, from several guesses and a coarse noise, on the windows that feel
// it. Returns whether any improved.
bool refit_rare_unknowns(Shooting *shooting);
