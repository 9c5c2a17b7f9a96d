#include "step/output.h"

#include "model/joint.h"
#include "model/reading.h"

bool output_create(Recording *recording, const Signals *signals, const Recording *inputs,
                   bool energy, Output *output) {
    static const char *const LEDGER[] = {"energy.kinetic", "energy.potential", "energy.dissipated",
                                         "energy.work"};
    *output =
        (Output){signals,
                 arena_zeroed(&recording->arena, (size_t)signals->count, sizeof *output->columns),
                 {0}};
    if (!output->columns)
        return false;
    for (int s = 0; s < signals->count; s++) {
        const Signal *signal = &signals->items[s];
        for (int c = 0; c < signal->width; c++) {
            if (signal_is_input(signal) &&
                !(inputs && recording_column(inputs, signal->columns[c])))
                continue;
            output->columns[s][c] = recording_add_column(recording, signal->columns[c]);
            if (!output->columns[s][c])
                return false;
        }
    }
    for (int k = 0; energy && k < 4; k++) {
        output->ledger[k] = recording_add_column(recording, LEDGER[k]);
        if (!output->ledger[k])
            return false;
    }
    return true;
}

// The input that holds from now on.
static Reading read_input(const Simulation *simulation, const Signal *signal) {
    Load input = simulation->inputs[signal->body];
    for (int k = 0; simulation->script && k < simulation->script->cue_count; k++)
        if (simulation->script->cues[k].body == signal->body)
            input = cue_input(&simulation->script->cues[k], simulation->state.time);
    Vec3 value = signal->kind == SIGNAL_FORCE ? input.force.value : input.torque.value;
    return (Reading){{signal->width == 1 ? value.z : value.x, value.y, value.z}, 0};
}

static bool is_absent(const Model *model, const Signal *signal) {
    const int *bodies = signal->joint ? signal->joint->bodies : &signal->body;
    for (int k = 0; k < (signal->joint ? signal->joint->kind->body_count : 1); k++)
        if (bodies[k] != WORLD && model->bodies[bodies[k]].absent)
            return true;
    return false;
}

bool output_store(const Output *output, Simulation *simulation, size_t row) {
    for (int s = 0; s < output->signals->count; s++) {
        const Signal *signal = &output->signals->items[s];
        double *const *columns = output->columns[s];
        if (!(columns[0] || columns[1] || columns[2]) || is_absent(simulation->model, signal))
            continue;
        Reading reading = signal_is_input(signal) ? read_input(simulation, signal)
                                                  : signal_read(NULL, simulation->model,
                                                                simulation->state.frames, signal);
        for (int c = 0; c < signal->width; c++)
            if (columns[c])
                columns[c][row] = reading.value[c] + 0.0; // -0 is written as 0
    }
    if (!output->ledger[0])
        return true;
    Energy energy;
    if (!simulation_energy(simulation, &energy))
        return false;
    const double ledger[4] = {energy.kinetic, energy.potential, simulation->state.dissipated,
                              simulation->state.work};
    for (int k = 0; k < 4; k++)
        output->ledger[k][row] = ledger[k];
    return true;
}
