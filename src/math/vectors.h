// Long arrays of vectors on the tape. They change in place and keep their slots, so a soft body's
// run needs no more of them than its state does. What is read from one holds until it next changes.
#pragma once

#include "math/real.h"

typedef struct {
    Vec3 *values;
    Slot slot; // the first of three for each; with a tape it is never 0
    int count;
} Vectors;

STAGE Real3 vectors_at(Vectors vectors, int index) {
    return (Real3){vectors.values[index], slot_at(vectors.slot, 3 * index)};
}

STAGE Vectors vectors_part(Vectors vectors, int first, int count) {
    return (Vectors){vectors.values + first, slot_at(vectors.slot, 3 * first), count};
}

// vectors[index] += s a
STAGE void vectors_add_at(Tape *tape, Vectors vectors, int index, Real s, Real3 a) {
    vectors.values[index] = vec3_add_scaled(vectors.values[index], s.value, a.value);
    if (tape) {
        tape_link_scaled(tape, vectors.slot + 3 * index, a.slot, 3, s.value);
        tape_link(tape, vectors.slot + 3 * index, 3, s.slot, 1, &a.value);
    }
}

// vectors[index] = a, which must not have that vector's own slots.
STAGE void vectors_set_at(Tape *tape, Vectors vectors, int index, Real3 a) {
    vectors.values[index] = a.value;
    if (tape) {
        tape_link_scaled(tape, vectors.slot + 3 * index, vectors.slot + 3 * index, 3, -1);
        tape_link_scaled(tape, vectors.slot + 3 * index, a.slot, 3, 1);
    }
}

// to += scale from. The two may be the same.
void vectors_add(Tape *tape, Vectors to, double scale, Vectors from);

// A copy in `memory`, with slots of its own.
Vectors vectors_copy(Tape *tape, Vectors from, Vec3 *memory);

// to += share (from - to)
void vectors_blend(Tape *tape, Vectors to, double share, Vectors from);
