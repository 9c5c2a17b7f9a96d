#include "step/output.h"

#include "model/joint.h"
#include "model/latent/latent_state.h"
#include "model/reading.h"

static bool add_clouds(Recording *recording, const Scene *scene, const Recording *inputs,
                       Output *output) {
    static const char *const ENDINGS[] = {"points", "velocities", "forces"};
    output->clouds =
        arena_zeroed(&recording->arena, (size_t)scene->soft_count, sizeof *output->clouds);
    for (int k = 0; output->clouds && k < scene->soft_count; k++) {
        const SceneBody *body = &scene->bodies[scene->softs[k].body];
        for (int c = 0; c < (inputs && recording_cloud(inputs, body->name, ENDINGS[2]) ? 3 : 2);
             c++)
            if (!(output->clouds[k][c] =
                      recording_add_cloud(recording, body->name, ENDINGS[c], body->point_count)))
                return false;
    }
    return output->clouds;
}

bool output_create(Recording *recording, const Scene *scene, const Signals *signals,
                   const Recording *inputs, bool energy, Output *output) {
    static const char *const LEDGER[] = {"energy.kinetic", "energy.potential", "energy.dissipated",
                                         "energy.work"};
    *output =
        (Output){signals,
                 arena_zeroed(&recording->arena, (size_t)signals->count, sizeof *output->columns),
                 NULL,
                 {0}};
    if (!output->columns || !add_clouds(recording, scene, inputs, output))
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

// Also brings each soft body's frame up to date, so that its signals share the work.
static void store_clouds(const Output *output, Simulation *simulation, size_t row) {
    const Scene *scene = simulation->model->scene;
    State *state = &simulation->state;
    for (int k = 0; k < scene->soft_count; k++) {
        const SoftBody *soft = &scene->softs[k];
        if (simulation->model->bodies[soft->body].absent)
            continue;
        Nodes own = nodes_of(&state->nodes, soft);
        const Vec3 *sources[3] = {own.positions.values, own.velocities.values,
                                  script_pushes(simulation->script, soft->body, state->time)};
        size_t count = (size_t)scene->bodies[soft->body].point_count;
        for (int c = soft->latent ? 2 : 0; c < 3 && output->clouds[k][c]; c++)
            for (size_t i = 0; i < count; i++)
                output->clouds[k][c][row * count + i] = sources[c] ? sources[c][i] : vec3(0, 0, 0);
        if (soft->latent) {
            Latent latent = latent_of(simulation->model, &state->nodes, soft);
            latent_mesh_points(&latent, &output->clouds[k][0][row * count],
                               &output->clouds[k][1][row * count]);
        }
        state->frames[soft->body] = soft_frame(simulation->model, &state->nodes, soft);
    }
}

bool output_store(const Output *output, Simulation *simulation, size_t row) {
    store_clouds(output, simulation, row);
    for (int s = 0; s < output->signals->count; s++) {
        const Signal *signal = &output->signals->items[s];
        double *const *columns = output->columns[s];
        if (!(columns[0] || columns[1] || columns[2]) || is_absent(simulation->model, signal))
            continue;
        Reading reading =
            signal_is_input(signal)
                ? read_input(simulation, signal)
                : signal_read(NULL, simulation->model, simulation->state.frames,
                              signal->marker < 0 ? NULL : &simulation->state.nodes, signal);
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
