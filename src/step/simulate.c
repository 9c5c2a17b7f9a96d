#include "step/simulate.h"

#include "model/numbers.h"
#include "step/output.h"

// Rows at 0, 1 / rate, ... and one at the very end.
static Recording *create_rows(const SimulateOptions *options) {
    size_t intervals = (size_t)ceil(options->duration * options->rate - 1e-6);
    Recording *recording = recording_create(intervals + 1, 1);
    size_t *rows = recording ? ARENA_TAKE(&recording->arena, size_t, intervals + 1) : NULL;
    if (!rows) {
        recording_free(recording);
        return NULL;
    }
    for (size_t k = 0; k <= intervals; k++) {
        rows[k] = k;
        recording->time[k] = smaller((double)k / options->rate, options->duration);
    }
    recording->trajectories[0] = (Trajectory){"0", rows, intervals + 1};
    return recording;
}

static bool set_numbers(Context *context, Arena *arena, Model *model, const Recording *inputs) {
    const Scene *scene = model->scene;
    double *values = ARENA_TAKE(arena, double, scene->number_count);
    if (!values)
        return FAIL_MEMORY(context);
    if (inputs && inputs->trajectory_count > 1)
        return FAIL_INPUT(context,
                          "%s: it holds %d trajectories, and a simulation follows one; choose it "
                          "with --trajectories %s",
                          inputs->path, inputs->trajectory_count, inputs->trajectories->label);
    const char *label = inputs && inputs->labelled ? inputs->trajectories->label : NULL;
    if (!numbers_for_trajectory(context, scene, label, values))
        return false;
    for (NumberId id = 0; id < scene->number_count; id++) {
        model->numbers[id] = real(values[id]);
        if (!label && scene->numbers[id].column)
            context_warn(
                context,
                "%s:%d: %s differs between trajectories; taking %g, from the table's first row",
                scene->path, scene->numbers[id].line, scene->numbers[id].name, values[id]);
    }
    return model_evaluate(context, NULL, model);
}

// Steps end at every row of the inputs, as those of the run that wrote them did.
static bool stop_at_rows(Arena *arena, const Recording *inputs, Script *script) {
    const Trajectory *trajectory = inputs->trajectories;
    double *times = ARENA_TAKE(arena, double, trajectory->row_count);
    for (size_t k = 0; times && k < trajectory->row_count; k++)
        times[k] = inputs->time[trajectory->rows[k]];
    script->changes = (Curve){.time = times, .count = trajectory->row_count};
    return times;
}

static bool run(Context *context, Arena *arena, Simulation *simulation,
                const SimulateOptions *options, Recording *recording) {
    const Scene *scene = simulation->model->scene;
    const Recording *inputs = options->inputs;
    Signals signals;
    Script *script = ARENA_NEW(arena, Script, 1);
    Output output;
    if (!set_numbers(context, arena, simulation->model, inputs))
        return false;
    if (!script || !scene_signals(arena, scene, &signals) ||
        (inputs && !script_create(arena, scene, &signals, inputs, inputs->trajectories, script)) ||
        (inputs && !stop_at_rows(arena, inputs, script)) ||
        !output_create(recording, scene, &signals, inputs, options->energy, &output))
        return FAIL_MEMORY(context);
    script->start = 0;
    simulation->script = script;
    simulation->threads = context_threads(context);
    simulation->keeps_ledger = options->energy;
    simulation->watches_ranges = true;
    warn_of_untrained(context, scene);
    simulation_reset(simulation, 0);
    if (!simulation_settle_aloud(context, simulation))
        return false;
    for (size_t row = 0; row < recording->row_count; row++) {
        if (!simulation_advance(context, simulation, recording->time[row]))
            return false;
        if (!output_store(&output, simulation, row))
            return FAIL_MEMORY(context);
        context_progress(context, "simulating", (double)(row + 1) / (double)recording->row_count);
    }
    warn_of_stray(context, scene, simulation->stray, NULL);
    return true;
}

Recording *simulate_scene(Context *context, const Scene *scene, const SimulateOptions *options) {
    Arena arena = {0};
    Recording *recording = create_rows(options);
    Simulation *simulation = simulation_create(scene, 0);
    bool done = recording && simulation ? run(context, &arena, simulation, options, recording)
                                        : FAIL_MEMORY(context);
    simulation_free(simulation);
    arena_free(&arena);
    if (done)
        return recording;
    recording_free(recording);
    return NULL;
}
