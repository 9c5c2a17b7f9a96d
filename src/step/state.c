#include <stdlib.h>

#include "contact/soft/squeeze.h"
#include "step/simulation.h"

bool state_create(Arena *arena, const Scene *scene, int watch_count, State *state) {
    *state = (State){.frames = ARENA_NEW(arena, Frame, scene->body_count),
                     .still_steps = ARENA_NEW(arena, int, scene->body_count),
                     .paces = ARENA_NEW(arena, double, pace_count(scene)),
                     .watches = ARENA_NEW(arena, Watch, watch_count),
                     .watch_count = watch_count};
    return state->frames && state->still_steps && state->paces && state->watches;
}

bool state_add_nodes(Arena *arena, const Scene *scene, State *state) {
    int count = scene->node_count;
    Vec3 *memory = ARENA_NEW(arena, Vec3, 3 * count);
    if (!memory)
        return false;
    state->nodes =
        (Nodes){{memory, 0, count}, {memory + count, 0, count}, {memory + 2 * count, 0, count}};
    state->soft.stiffenings = ARENA_NEW(arena, double, scene->soft_count);
    state->soft.histories = ARENA_NEW(arena, ProbeHistory, scene->probe_count);
    return state->soft.stiffenings && state->soft.histories;
}

// The nodes keep their slots through a run.
static void copy_nodes(const Scene *scene, const State *from, State *to) {
    double *stiffenings = memcpy(to->soft.stiffenings, from->soft.stiffenings,
                                 (size_t)scene->soft_count * sizeof(double));
    memcpy(to->nodes.positions.values, from->nodes.positions.values,
           3 * (size_t)scene->node_count * sizeof(Vec3));
    ProbeHistory *histories = memcpy(to->soft.histories, from->soft.histories,
                                     (size_t)scene->probe_count * sizeof(ProbeHistory));
    to->soft = from->soft;
    to->soft.histories = histories;
    to->soft.stiffenings = stiffenings;
}

bool state_copy(const Scene *scene, const State *from, State *to) {
    if (from->nodes.positions.count && to->nodes.positions.count)
        copy_nodes(scene, from, to);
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
