#include <stdlib.h>

#include "step/simulation.h"

bool state_create(Arena *arena, const Scene *scene, int watch_count, State *state) {
    *state = (State){.frames = ARENA_NEW(arena, Frame, scene->body_count),
                     .still_steps = ARENA_NEW(arena, int, scene->body_count),
                     .paces = ARENA_NEW(arena, double, pace_count(scene)),
                     .watches = ARENA_NEW(arena, Watch, watch_count),
                     .watch_count = watch_count};
    return state->frames && state->still_steps && state->paces && state->watches;
}

bool state_copy(const Scene *scene, const State *from, State *to) {
    memcpy(to->frames, from->frames, (size_t)scene->body_count * sizeof(Frame));
    memcpy(to->still_steps, from->still_steps, (size_t)scene->body_count * sizeof(int));
    memcpy(to->watches, from->watches, (size_t)from->watch_count * sizeof(Watch));
    memcpy(to->paces, from->paces, (size_t)pace_count(scene) * sizeof(double));
    to->time = from->time;
    to->dissipated = from->dissipated;
    to->work = from->work;
    to->surplus = from->surplus;
    to->memories.count = 0;
    return append_memories(&to->memories, from->memories.items, from->memories.count);
}

void state_free(State *state) {
    free(state->memories.items);
}
