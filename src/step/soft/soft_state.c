// The soft bodies' part of a simulation's memory, of its start, and of its energy.
#include "step/latent/ties.h"

#include <stdlib.h>

bool soft_work_create(Arena *arena, const Scene *scene, Workspace *workspace) {
    int nodes = scene->node_count, bodies = scene->body_count;
    SoftWork *work = workspace->soft = ARENA_NEW(arena, SoftWork, 1);
    if (!work)
        return false;
    *work = (SoftWork){.middles = ARENA_NEW(arena, Frame, bodies),
                       .impulses = ARENA_NEW(arena, Load, bodies),
                       .crowding = ARENA_NEW(arena, double, nodes + bodies),
                       .tie_frames = ARENA_NEW(arena, Frame, bodies),
                       .tie_loads = ARENA_NEW(arena, Load, bodies),
                       .turns = ARENA_NEW(arena, SoftTurn, scene->soft_count),
                       .factors = ARENA_NEW(arena, SoftFactor, scene->soft_count),
                       .spare = {ARENA_TAKE(arena, Vec3, nodes), ARENA_TAKE(arena, Vec3, nodes)},
                       .start = ARENA_TAKE(arena, Vec3, nodes),
                       .node_losses = ARENA_TAKE(arena, Vec3, nodes),
                       .body_losses = ARENA_TAKE(arena, Load, bodies),
                       .dampings = {ARENA_TAKE(arena, Vec3, nodes), 0, scene->node_count},
                       .before = ARENA_TAKE(arena, Frame, bodies)};
    for (int k = 0; k < scene->soft_count && !work->touched; k++)
        if (scene->softs[k].latent && !(work->touched = ARENA_NEW(arena, bool, nodes)))
            return false;
    return work->middles && work->impulses && work->crowding && work->turns && work->factors &&
           work->spare[0] && work->spare[1] && work->start && work->node_losses &&
           work->body_losses && work->before && work->tie_frames && work->tie_loads &&
           work->dampings.values;
}

void soft_work_free(const Scene *scene, SoftWork *work) {
    for (int k = 0; work->factors && k < scene->soft_count; k++)
        free(work->factors[k].matrix.entries);
    nearby_free(&work->nearby);
    free(work->pinches.items);
}

void soft_reset(Simulation *simulation) {
    const Model *model = simulation->model;
    const Scene *scene = model->scene;
    State *state = &simulation->state;
    SoftWork *work = simulation->workspace->soft;
    state->nodes.positions.slot = model->node_slot;
    state->nodes.velocities.slot = slot_at(model->node_slot, 3 * scene->node_count);
    state->nodes.seen.slot = slot_at(model->node_slot, 6 * scene->node_count);
    memset(state->nodes.positions.values, 0, 3 * (size_t)scene->node_count * sizeof(Vec3));
    state->soft =
        (SoftState){.stiffenings = state->soft.stiffenings,
                    .histories = memset(state->soft.histories, 0,
                                        (size_t)scene->probe_count * sizeof(ProbeHistory)),
                    .travel = INFINITY};
    work->nearby_time = NAN;
    for (int b = 0; b < scene->body_count; b++)
        work->middles[b] = state->frames[b];
    for (int k = 0; k < scene->soft_count; k++) {
        const SoftBody *soft = &scene->softs[k];
        state->soft.stiffenings[k] = work->factors[k].span = 0;
        if (!model->bodies[soft->body].absent && soft->latent)
            latent_reset(simulation, soft);
        else if (!model->bodies[soft->body].absent)
            nodes_add_placed(simulation->tape, soft, &model->bodies[soft->body].start, NULL, 1,
                             false, nodes_of(&state->nodes, soft));
    }
}

double soft_own_energy(const Tissue *tissue, Nodes own, double *kinetic) {
    double twice = 0;
    for (int i = 0; i < own.velocities.count; i++)
        twice +=
            tissue->masses[i].value * vec3_dot(own.velocities.values[i], own.velocities.values[i]);
    if (kinetic)
        *kinetic += twice / 2;
    return tissue_energy(tissue, nodes_motion(own)) + (kinetic ? 0 : twice / 2);
}

bool soft_measure_contacts(Simulation *simulation, Squeeze *squeeze) {
    State *state = &simulation->state;
    SoftWork *work = simulation->workspace->soft;
    *squeeze = (Squeeze){simulation->model,
                         state->nodes,
                         state->frames,
                         .pinches = &work->pinches,
                         .histories = state->soft.histories,
                         .step = state->soft.step_count,
                         .closing = 2 * state->soft.speed * state->soft.step};
    work->nearby_time = NAN;
    return nearby_find(&simulation->workspace->scratch, simulation->model, &state->nodes,
                       state->frames, &work->nearby) &&
           squeeze_contacts(NULL, &work->nearby, squeeze);
}

bool soft_add_energy(Simulation *simulation, Energy *energy) {
    const Model *model = simulation->model;
    for (const Tissue *tissue = model->tissues; tissue < model->tissues + model->scene->soft_count;
         tissue++) {
        if (!tissue_is_absent(model, tissue) && tissue->latent)
            latent_add_energy(simulation, tissue->soft, energy);
        if (tissue_is_absent(model, tissue) || tissue->latent)
            continue;
        Nodes own = nodes_of(&simulation->state.nodes, tissue->soft);
        energy->potential += soft_own_energy(tissue, own, &energy->kinetic);
        for (int i = 0; i < own.positions.count; i++)
            energy->potential -=
                tissue->masses[i].value * vec3_dot(model->gravity.value, own.positions.values[i]);
    }
    Squeeze squeeze;
    if (!soft_measure_contacts(simulation, &squeeze))
        return false;
    energy->potential += squeeze.energy + latent_terms_energy(simulation);
    return true;
}
