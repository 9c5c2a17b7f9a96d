// A baseline without physics: a network of two hidden layers that maps each row of a chunk to the
// change up to the next one, trained by Adam on squared error.
#pragma once

#include "support/system_fit.h"

// Its error on the check chunks, by the paper's measure.
double plain_network_error(Arena *arena, const System *system, const Chunks *chunks, int width);
