// A simulation for each thread, and loops that spread items over them. An item's result must not
// depend on which worker takes it; sums are then made in the items' order, outside the loop, so
// that results are the same to the bit for any number of threads.
#pragma once

#include "base/ranks.h"
#include "step/tangents.h"

// The memory of reverse differentiation. A zeroed Sweep is ready.
typedef struct {
    Tape tape;
    double *adjoints; // [slot]
    size_t capacity;
} Sweep;

void sweep_free(Sweep *sweep);

typedef struct {
    Context context;
    Simulation *simulation;
    Tangents tangents;
    Sweep sweep;
    Settling settling; // of its latest start
    Arena scratch;     // released after each item
    bool out_of_memory;
} Worker;

typedef struct {
    Worker *workers;
    int count;
    double deadline; // on the clock of wall_seconds; infinity: none
    const Ranks *ranks;
} Crew;

bool crew_create(const Context *context, const Scene *scene, int watch_count, Crew *crew);
void crew_free(Crew *crew);

typedef void Job(Worker *worker, int item, void *shared);

// False when items were left undone, since the deadline passed or memory ran out. Every rank runs
// every item, and all get the same answer.
bool crew_run(const Crew *crew, int item_count, Job *job, void *shared);
// The same, but a rank runs only its own items, and then hands their results over. With no
// `move`, it is crew_run.
bool crew_spread(const Crew *crew, const Handover *handover, Job *job, void *shared);
bool crew_is_out_of_memory(const Crew *crew);

// Both set an error and are false. The second makes the worker's error the caller's.
static inline bool worker_lacks_memory(Worker *worker) {
    worker->out_of_memory = true;
    return FAIL_MEMORY(&worker->context);
}

static inline bool worker_pass_error(const Worker *worker, Context *context) {
    context_set_error(context, worker->context.status, "%s", worker->context.message);
    return false;
}
