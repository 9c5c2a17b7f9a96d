// How deep two rigid bodies are in each other, in m.
#pragma once

#include "step/simulation.h"

static inline double depth_between(const Simulation *simulation, int a, int b) {
    const Body *bodies = simulation->model->bodies;
    double depth = 0;
    for (int i = 0; i < bodies[a].part_count; i++)
        for (int j = 0; j < bodies[b].part_count; j++) {
            Shape first = place_part(NULL, &bodies[a].parts[i], &simulation->state.frames[a]);
            Shape second = place_part(NULL, &bodies[b].parts[j], &simulation->state.frames[b]);
            Manifold manifold;
            collide(NULL, &first, &second, 0, &manifold);
            depth = fmax(depth, -manifold.separation);
        }
    return depth;
}
