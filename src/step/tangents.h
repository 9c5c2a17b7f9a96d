// Forward differentiation of a run, many directions at once, in memory that does not grow with
// its length: the tape is swept and then cut back to the model after each stretch.
#pragma once

#include "step/simulation.h"

// A zeroed Tangents is ready.
typedef struct {
    Tape tape;
    int lanes;
    double *values; // [slot][lanes]
    double *carried;
    size_t capacity, carried_capacity;
    TapeMark swept; // values are right for the slots before it
    TapeMark model; // where the model's part of the tape ends
} Tangents;

void tangents_free(Tangents *tangents);
void tangents_begin(Tangents *tangents, int directions);
// `width` new slots with zero tangents, to be seeded through tangents_of. 0: out of memory.
Slot tangents_input(Tangents *tangents, int width);
// Brings every slot's tangents up to date. False: out of memory.
bool tangents_sweep(Tangents *tangents);
// Drops all of the tape after `model` but the state's tangents.
bool tangents_carry(Tangents *tangents, Simulation *simulation);

// Slot 0 has zeros.
static inline double *tangents_of(const Tangents *tangents, Slot slot) {
    return &tangents->values[(ptrdiff_t)slot * tangents->lanes];
}
