#include "step/crew.h"

#include <omp.h>
#include <stdlib.h>

void sweep_free(Sweep *sweep) {
    tape_free(&sweep->tape);
    free(sweep->adjoints);
}

bool crew_create(const Context *context, const Scene *scene, int watch_count, Crew *crew) {
    int count = context_threads(context);
    *crew = (Crew){calloc((size_t)count, sizeof(Worker)), 0, INFINITY, context->ranks};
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

bool crew_spread(const Crew *crew, const Handover *handover, Job *job, void *shared) {
    enum { UNDONE = 1, OUT_OF_MEMORY = 2 };
    int skipped = 0, item_count = handover->count;
#pragma omp parallel for num_threads(crew->count) schedule(dynamic) reduction(+ : skipped) if (item_count > 1)
    for (int item = 0; item < item_count; item++) {
        Worker *worker = &crew->workers[omp_get_thread_num()];
        if (handover->move && !is_own_item(crew->ranks, handover, item))
            continue;
        if (worker->out_of_memory || is_past(worker->context.stop, crew->deadline)) {
            skipped++;
            continue;
        }
        job(worker, item, shared);
        arena_release(&worker->scratch, (ArenaMark){0});
    }
    unsigned faults =
        ranks_hand_over(crew->ranks, handover,
                        (skipped ? UNDONE : 0) | (crew_is_out_of_memory(crew) ? OUT_OF_MEMORY : 0));
    if (faults & OUT_OF_MEMORY)
        crew->workers->out_of_memory = true;
    return !faults;
}

bool crew_run(const Crew *crew, int item_count, Job *job, void *shared) {
    return crew_spread(crew, &(Handover){.count = item_count}, job, shared);
}
