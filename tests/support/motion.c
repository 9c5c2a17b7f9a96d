#include "support/motion.h"

#include <stdio.h>

#include "format/scene/scene_file.h"
#include "step/simulate.h"
#include "support/check.h"
#include "support/recordings.h"

static const double ROWS_PER_SECOND = 100;

static void add_formatted(Text *text, const char *format, va_list arguments) {
    size_t room = sizeof text->chars - text->length;
    size_t length = (size_t)vsnprintf(text->chars + text->length, room, format, arguments);
    assert_true(length < room);
    text->length += length;
}

void text_add(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void text_add_random_list(Text *text, Random *random, int count, double low, double high) {
    for (int k = 0; k < count; k++)
        text_add(text, "%s%.4f", k ? ", " : "[", random_uniform(random, low, high));
    text_add(text, "]");
}

Scene *scene_from_text(const char *text) {
    Context context = {0};
    Scene *scene = scene_parse(&context, text, "scene.yaml");
    if (!scene)
        fail_msg("%s\n%s", context.message, text);
    return scene;
}

Recording *try_simulating(Context *context, double duration, double rate, const char *scene_text,
                          const char *inputs) {
    Scene *scene = scene_from_text(scene_text);
    Recording *script = inputs ? recording_from_text(context, inputs, scene_text, NULL) : NULL;
    Recording *run = NULL;
    if (script || !inputs)
        run = simulate_scene(context, scene, &(SimulateOptions){duration, rate, script, true});
    recording_free(script);
    scene_free(scene);
    return run;
}

Recording *simulate_with_inputs(double duration, const char *scene_text, const char *inputs) {
    Context context = {0};
    Recording *run = try_simulating(&context, duration, ROWS_PER_SECOND, scene_text, inputs);
    if (!run)
        fail_msg("%s", context.message);
    return run;
}

Recording *simulate_text(double duration, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return simulate_with_inputs(duration, text.chars, NULL);
}

const double *values_of(const Recording *run, const char *column) {
    const double *values = recording_column(run, column);
    if (!values)
        fail_msg("there is no column %s", column);
    return values;
}

static size_t row_at(const Recording *run, double time) {
    for (size_t row = 0; row < run->row_count; row++)
        if (fabs(run->time[row] - time) < 1e-9)
            return row;
    fail_msg("there is no row at t = %g", time);
    return 0;
}

double value_at(const Recording *run, const char *column, double time) {
    return values_of(run, column)[row_at(run, time)];
}

double final_value(const Recording *run, const char *column) {
    return values_of(run, column)[run->row_count - 1];
}

static double larger_or_nan(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

double farthest_from(const Recording *run, const char *column, double value, double time) {
    const double *values = values_of(run, column);
    double farthest = 0;
    for (size_t row = row_at(run, time); row < run->row_count; row++)
        farthest = larger_or_nan(farthest, fabs(values[row] - value));
    return farthest;
}

static double energy_less_work(const Recording *run, size_t row) {
    return values_of(run, "energy.kinetic")[row] + values_of(run, "energy.potential")[row] -
           values_of(run, "energy.work")[row];
}

double energy_gain(const Recording *run) {
    double lowest = INFINITY, gain = 0;
    for (size_t row = 0; row < run->row_count; row++) {
        double energy = energy_less_work(run, row);
        lowest = fmin(lowest, energy);
        gain = larger_or_nan(gain, energy - lowest);
    }
    return gain;
}

double ledger_error(const Recording *run) {
    const double *dissipated = values_of(run, "energy.dissipated");
    double start = energy_less_work(run, 0), error = 0;
    for (size_t row = 0; row < run->row_count; row++)
        error = larger_or_nan(error, fabs(energy_less_work(run, row) + dissipated[row] - start));
    return error;
}
