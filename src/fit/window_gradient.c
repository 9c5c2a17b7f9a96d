// The gradient of a window's cost by every weight, in one reverse sweep: the window is a rollout
// that stops at its rows.
#include "fit/window.h"

#include "step/adjoint.h"

typedef struct {
    Worker *worker;
    const Estimate *estimate;
    const Window *window;
} Pulled;

static bool start(void *self, Tape *tape, Slot values) {
    const Pulled *pulled = self;
    return window_start(pulled->worker, pulled->estimate, pulled->window,
                        &(Trial){pulled->estimate->unknowns->coordinates, pulled->window->offset,
                                 .tape = tape, .weight_slot = values});
}

static void observe(void *self, Simulation *simulation, bool at_stop, Slot loss) {
    const Pulled *pulled = self;
    const Window *window = pulled->window;
    for (int row = window->first;
         at_stop && simulation->tape && row < window->first + window->count; row++)
        if (fabs(window->run->time[row] - simulation->state.time) <= SAME_STOP)
            link_row_cost(simulation, pulled->estimate->data, window->run, row, loss);
}

bool window_gradient(Worker *worker, const Estimate *estimate, const Window *window,
                     double *gradient) {
    const Scene *scene = estimate->data->scene;
    const double *times = &window->run->time[window->first];
    Rollout rollout = {.scene = *scene,
                       .duration = times[window->count - 1],
                       .rate = 1e-12,
                       .pauses = times,
                       .pause_count = window->count,
                       .script = window->run->script,
                       .size = scene->weight_count,
                       .recorded_at_once = RECORDED_AT_ONCE,
                       .start = start};
    return rollout_pull(worker, &rollout, estimate->unknowns->weights,
                        (Observer){observe, &(Pulled){worker, estimate, window}}, gradient);
}
