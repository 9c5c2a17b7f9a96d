#include "step/crew.h"

#include <omp.h>
#include <stdlib.h>

void sweep_free(Sweep *sweep) {
    tape_free(&sweep->tape);
    free(sweep->adjoints);
}

bool crew_create(const Context *context, const Scene *scene, int watch_count, Crew *crew) {
    int count = context_threads(context);
    *crew = (Crew){calloc((size_t)count, sizeof(Worker)), 0, INFINITY};
    while (crew->workers && crew->count < count) {
        crew->workers[crew->count].context.stop = context->stop;
        crew->workers[crew->count].simulation = simulation_create(scene, watch_count);
        if (!crew->workers[crew->count++].simulation)
            return false;
    }
    return crew->workers;
}

void crew_free(Crew *crew) {
    for (int k = 0; k < crew->count; k++) {
        simulation_free(crew->workers[k].simulation);
        tangents_free(&crew->workers[k].tangents);
        sweep_free(&crew->workers[k].sweep);
        arena_free(&crew->workers[k].scratch);
    }
    free(crew->workers);
}

bool crew_is_out_of_memory(const Crew *crew) {
    for (int k = 0; k < crew->count; k++)
        if (crew->workers[k].out_of_memory)
            return true;
    return false;
}

bool crew_run(const Crew *crew, int item_count, Job *job, void *shared) {
    int skipped = 0;
#pragma omp parallel for num_threads(crew->count) schedule(dynamic) reduction(+ : skipped) if (item_count > 1)
    for (int item = 0; item < item_count; item++) {
        Worker *worker = &crew->workers[omp_get_thread_num()];
        if (worker->out_of_memory || is_past(worker->context.stop, crew->deadline)) {
            skipped++;
            continue;
        }
        job(worker, item, shared);
        arena_release(&worker->scratch, (ArenaMark){0});
    }
    return !skipped && !crew_is_out_of_memory(crew);
}
