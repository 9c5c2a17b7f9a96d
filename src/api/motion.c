// Simulating and predicting.
#include "api/call.h"
#include "api/handles.h"
#include "fit/predict.h"
#include "model/signal.h"
#include "step/simulate.h"

static const double LONGEST_DURATION = 1e7; // s
static const double HIGHEST_RATE = 1e9;     // Hz
static const double MOST_SAMPLES = 5000;

static bool check_duration(Context *context, double duration) {
    return call_check_range(context, "the duration", duration, 0, LONGEST_DURATION);
}

bool scene_check_output_size(Context *context, const Scene *scene, double rows) {
    Arena arena = {0};
    Signals signals;
    bool listed = scene_signals(&arena, scene, &signals);
    double columns = 1 + 6.0 * scene->point_count;
    for (int i = 0; listed && i < signals.count; i++)
        columns += signal_is_input(&signals.items[i]) ? 0 : signals.items[i].width;
    arena_free(&arena);
    return listed ? call_check_size(context, rows, columns) : FAIL_MEMORY(context);
}

vv_status vv_simulate(vv_context *context, const vv_scene *scene, double duration,
                      const vv_simulate_options *options, vv_recording **motion) {
    Context *call = call_begin(context);
    vv_simulate_options chosen = VV_SIMULATE_DEFAULTS;
    if (!RESULT(call, motion) || !GIVEN(call, scene) ||
        !call_take_options(call, &chosen, options) || !check_duration(call, duration) ||
        !call_check_positive(call, "the rate", chosen.rate, HIGHEST_RATE) ||
        !scene_check_output_size(call, scene->scene, duration * chosen.rate + 1))
        return call_end(call, false);
    SimulateOptions inner = {.duration = duration,
                             .rate = chosen.rate,
                             .inputs = chosen.inputs ? chosen.inputs->recording : NULL,
                             .energy = chosen.energy};
    Recording *made = simulate_scene(call, scene->scene, &inner);
    return call_end(call, recording_hand_over(call, made, motion));
}

static bool check_predicted_size(Context *context, const Scene *scene, const Recording *recording,
                                 const vv_predict_options *options) {
    double rate;
    if (!recording_typical_rate(context, recording, &rate))
        return false;
    if (isnan(rate))
        rate = VV_SIMULATE_DEFAULTS.rate;
    double rows = options->duration * rate * recording->trajectory_count;
    if (options->samples)
        rows = (rows + (double)recording->row_count) * (double)(options->samples + 4);
    return scene_check_output_size(context, scene, rows);
}

vv_status vv_predict(vv_context *context, const vv_scene *scene, const vv_recording *recording,
                     const vv_predict_options *options, vv_recording **prediction) {
    Context *call = call_begin(context);
    vv_predict_options chosen = VV_PREDICT_DEFAULTS;
    if (!RESULT(call, prediction) || !GIVEN(call, scene) || !GIVEN(call, recording) ||
        !call_take_options(call, &chosen, options) || !check_duration(call, chosen.duration) ||
        !call_check_range(call, "the time to observe", chosen.observe, 0, INFINITY) ||
        !call_check_range(call, "the number of samples", (double)chosen.samples, 0, MOST_SAMPLES) ||
        !check_predicted_size(call, scene->scene, recording->recording, &chosen))
        return call_end(call, false);
    PredictOptions inner = {.observe = chosen.observe,
                            .duration = chosen.duration,
                            .energy = chosen.energy,
                            .samples = (int)chosen.samples};
    Recording *made = predict_recording(call, scene->scene, recording->recording, &inner);
    if (is_halted(call->stop)) { // its estimates were cut off
        recording_free(made);
        made = NULL;
    }
    return call_end(call, recording_hand_over(call, made, prediction));
}
