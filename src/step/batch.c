#include "step/batch.h"

#include <stdlib.h>

#include "step/adjoint.h"

typedef struct {
    const Batch *batch;
    Context *context;
    int first_failed;
    Doubts doubts;
} Shared;

typedef struct {
    const Batch *batch;
    size_t run;
} Member;

// -1 at a stop that only an input makes.
static int row_at(const Batch *batch, double time) {
    const Rollout *rollout = batch->rollout;
    if (time >= rollout->duration)
        return batch->row_count - 1;
    int row = (int)(time * rollout->rate + 0.5);
    return row < batch->row_count - 1 && fabs(row / rollout->rate - time) <= SAME_STOP ? row : -1;
}

// Neighbouring columns of one signal share a reading.
static void observe(void *self, Simulation *simulation, bool at_stop, Slot loss) {
    const Member *member = self;
    const Batch *batch = member->batch;
    bool wanted = at_stop && (batch->outputs || simulation->tape);
    int row = wanted ? row_at(batch, simulation->state.time) : -1;
    size_t cells = (member->run * batch->row_count + row) * batch->pick_count;
    for (int first = 0, end = 0; row >= 0 && first < batch->pick_count; first = end) {
        const Signal *signal = batch->picks[first].signal;
        double slopes[4] = {0};
        bool needed = batch->outputs;
        for (; end < batch->pick_count && batch->picks[end].signal == signal; end++)
            if (!batch->outputs) {
                slopes[batch->picks[end].column] += batch->adjoints[cells + end];
                needed |= batch->adjoints[cells + end] != 0;
            }
        if (!needed)
            continue;
        Reading reading = signal_read(simulation->tape, simulation->model, simulation->state.frames,
                                      &simulation->state.nodes, signal);
        link_reading(simulation->tape, loss, signal, &reading, slopes);
        for (int k = first; batch->outputs && k < end; k++)
            batch->outputs[cells + k] = reading.value[batch->picks[k].column];
    }
}

static void run_member(Worker *worker, int run, void *argument) {
    Shared *shared = argument;
    const Batch *batch = shared->batch;
    size_t first = (size_t)run * batch->rollout->size;
    Observer observer = {observe, &(Member){batch, (size_t)run}};
    bool done = batch->outputs
                    ? rollout_run(worker, batch->rollout, batch->values + first, observer)
                    : rollout_pull(worker, batch->rollout, batch->values + first, observer,
                                   batch->gradient + first);
    Doubts doubts = worker->simulation->doubts;
#pragma omp critical(visviva_batch)
    {
        shared->doubts.approximate |= doubts.approximate;
        shared->doubts.grazing |= doubts.grazing;
        shared->doubts.tied |= doubts.tied;
        if (!done && run < shared->first_failed) {
            shared->first_failed = run;
            context_set_error(shared->context, worker->context.status, "run %d: %s", run,
                              worker->context.message);
        }
    }
}

void sweeps_free(Sweeps *sweeps) {
    for (size_t k = 0; k < sweeps->count; k++)
        sweep_free(&sweeps->items[k]);
    free(sweeps->items);
}

static bool run_with_sweeps(const Crew *crew, Shared *shared, Sweeps *sweeps) {
    if (!ARRAY_RESERVE(sweeps->items, sweeps->capacity, crew->count))
        return false;
    while (sweeps->count < (size_t)crew->count)
        sweeps->items[sweeps->count++] = (Sweep){0};
    for (int k = 0; k < crew->count; k++)
        crew->workers[k].sweep = sweeps->items[k];
    bool done = crew_run(crew, shared->batch->run_count, run_member, shared);
    for (int k = 0; k < crew->count; k++) {
        sweeps->items[k] = crew->workers[k].sweep;
        crew->workers[k].sweep = (Sweep){0};
    }
    return done;
}

bool batch_run(Context *context, const Batch *batch, Sweeps *sweeps) {
    Shared shared = {batch, context, batch->run_count, {0}};
    int threads =
        batch->run_count > 1 ? (int)smaller(context_threads(context), batch->run_count) : 1;
    Crew crew;
    bool done = crew_create(&(Context){.threads = threads, .stop = context->stop},
                            &batch->rollout->scene, 0, &crew) &&
                run_with_sweeps(&crew, &shared, sweeps);
    crew_free(&crew);
    if (!done)
        return FAIL_MEMORY(context);
    if (!batch->outputs)
        warn_of_doubts(context, shared.doubts);
    return shared.first_failed == batch->run_count;
}
