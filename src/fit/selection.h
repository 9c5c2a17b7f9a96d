// Which weights an iteration of training moves. Its work grows as the square of their number, so
// large networks take turns by rows.
#pragma once

#include "fit/unknowns.h"

// False: out of memory.
bool selection_create(Arena *arena, const Scene *scene, uint64_t seed, WeightSelection *selection);
// Every weight of the active networks or, where they are too many, a new random share.
void selection_draw(const Scene *scene, const double *weights, WeightSelection *selection);
// What the selected weights add to the cost, under a normal prior about zero.
double prior_cost(const Unknowns *unknowns);
