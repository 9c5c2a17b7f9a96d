// A simulation for each thread, and loops that spread items over them. An item's result must not
// depend on which worker takes it; sums are then made in the items' order, outside the loop, so
// that results are the same to the bit for any number of threads.
#pragma once

#include "step/tangents.h"

typedef struct {
    Context context;
    Simulation *simulation;
    Tangents tangents;
    Arena scratch; // released after each item
    bool out_of_memory;
} Worker;

typedef struct {
    Worker *workers;
    int count;
    double deadline; // on the clock of wall_seconds; infinity: none
} Crew;

bool crew_create(const Context *context, const Scene *scene, int watch_count, Crew *crew);
void crew_free(Crew *crew);

typedef void Job(Worker *worker, int item, void *shared);

// False when items were left undone, since the deadline passed or memory ran out.
bool crew_run(const Crew *crew, int item_count, Job *job, void *shared);
bool crew_is_out_of_memory(const Crew *crew);
