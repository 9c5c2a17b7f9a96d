#include "step/tangents.h"

#include <stdlib.h>

void tangents_free(Tangents *tangents) {
    tape_free(&tangents->tape);
    free(tangents->values);
    free(tangents->carried);
}

void tangents_begin(Tangents *tangents, int directions) {
    tape_clear(&tangents->tape);
    tangents->lanes = tape_lanes(directions);
    tangents->swept = (TapeMark){0};
}

bool tangents_sweep(Tangents *tangents) {
    Tape *tape = &tangents->tape;
    size_t lanes = (size_t)tangents->lanes;
    if (tape->out_of_memory ||
        !vectors_reserve(&tangents->values, &tangents->capacity, (size_t)tape->end.slots * lanes))
        return false;
    memset(tangents_of(tangents, tangents->swept.slots), 0,
           (size_t)(tape->end.slots - tangents->swept.slots) * lanes * sizeof(double));
    tape_push(tape, tangents->swept, tangents->values, tangents->lanes);
    tangents->swept = tape->end;
    return !tape->out_of_memory;
}

Slot tangents_input(Tangents *tangents, int width) {
    Slot slot = tape_slots(&tangents->tape, true, width);
    return tangents_sweep(tangents) ? slot : 0;
}

bool tangents_carry(Tangents *tangents, Simulation *simulation) {
    int bodies = simulation->model->scene->body_count, count = 0;
    size_t vector = 3 * (size_t)tangents->lanes;
    if (!tangents_sweep(tangents) || !ARRAY_RESERVE(tangents->carried, tangents->carried_capacity,
                                                    (size_t)bodies * FRAME_VECTORS * vector))
        return false;
    for (int k = 0; k < bodies * FRAME_VECTORS; k++) {
        Slot *slot = frame_slot(&simulation->state.frames[k / FRAME_VECTORS], k % FRAME_VECTORS);
        if (*slot < tangents->model.slots)
            continue;
        memcpy(&tangents->carried[(size_t)count * vector], tangents_of(tangents, *slot),
               vector * sizeof(double));
        *slot = tangents->model.slots + 3 * count++;
    }
    tape_rewind(&tangents->tape, tangents->model);
    tangents->swept = tangents->model;
    Slot first = tangents_input(tangents, 3 * count);
    if (first)
        memcpy(tangents_of(tangents, first), tangents->carried,
               (size_t)count * vector * sizeof(double));
    return first;
}
