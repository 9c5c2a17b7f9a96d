#include "support/fitting.h"

#include <string.h>

#include "base/arena.h"
#include "base/context.h"
#include "math/statistics.h"
#include "support/check.h"

static void require(const vv_context *context, vv_status status) {
    if (status != VV_OK)
        fail_msg("%s", vv_context_message(context));
}

static vv_recording *read_with(vv_context *context, const vv_scene *scene, const char *path,
                               const char *trajectories) {
    vv_read_options options = VV_READ_DEFAULTS;
    vv_recording *recording;
    options.scene = scene;
    options.trajectories = trajectories;
    require(context, vv_recording_read(context, path, &options, &recording));
    return recording;
}

Fitted fit_with(const char *scene, const char *recording, const char *trajectories, double seconds,
                uint64_t seed) {
    Fitted fitted = {.context = vv_context_create()};
    double start = wall_seconds();
    vv_fit_options options = VV_FIT_DEFAULTS;
    options.time_limit = seconds;
    vv_context_options seeded = VV_CONTEXT_DEFAULTS;
    seeded.seed = seed;
    require(fitted.context, vv_context_configure(fitted.context, &seeded));
    vv_scene *guess;
    require(fitted.context, vv_scene_read(fitted.context, scene, &guess));
    vv_recording *data = read_with(fitted.context, guess, recording, trajectories);
    require(fitted.context, vv_fit_scene(fitted.context, guess, &data, 1, &options, &fitted.fit));
    require(fitted.context, vv_fit_make_scene(fitted.context, fitted.fit, &fitted.scene));
    vv_recording_free(data);
    vv_scene_free(guess);
    fitted.seconds = wall_seconds() - start;
    return fitted;
}

Fitted fit_files(const char *scene, const char *recording, const char *trajectories) {
    return fit_with(scene, recording, trajectories, INFINITY, 0);
}

Fitted fit_within(double seconds, const char *scene, const char *recording) {
    return fit_with(scene, recording, NULL, seconds, 0);
}

vv_parameter fitted_parameter(const Fitted *fitted, const char *name) {
    const vv_parameter *parameter = vv_fit_find_parameter(fitted->fit, name);
    assert_non_null(parameter);
    return parameter ? *parameter : (vv_parameter){0};
}

vv_recording *predict_file(const Fitted *fitted, const char *start, double observe) {
    vv_recording *past = read_with(fitted->context, fitted->scene, start, NULL), *prediction;
    vv_predict_options options = VV_PREDICT_DEFAULTS;
    options.observe = observe;
    require(fitted->context,
            vv_predict(fitted->context, fitted->scene, past, &options, &prediction));
    vv_recording_free(past);
    return prediction;
}

vv_error prediction_error(const Fitted *fitted, const char *start, double observe,
                          const char *truth, const char *name) {
    vv_context *context = fitted->context;
    vv_recording *prediction = predict_file(fitted, start, observe);
    vv_recording *measured = read_with(context, fitted->scene, truth, NULL);
    vv_score *score;
    require(context, vv_score_prediction(context, prediction, measured, &score));
    vv_error error = {name, NAN, NAN, NAN};
    for (size_t k = 0; k < vv_score_error_count(score); k++)
        if (strcmp(vv_score_error(score, k)->name, name) == 0)
            error = *vv_score_error(score, k);
    error.name = name;
    vv_score_free(score);
    vv_recording_free(prediction);
    vv_recording_free(measured);
    return error;
}

static void count_held(const vv_recording *band, const vv_recording *measured, const char *column,
                       double *share) {
    Arena arena = {0};
    const double *low = vv_recording_column(band, arena_format(&arena, "%s.q05", column));
    const double *high = vv_recording_column(band, arena_format(&arena, "%s.q95", column));
    const double *truth = vv_recording_column(measured, column),
                 *predicted = vv_recording_column(band, "predicted");
    double held = 0, count = 0;
    for (size_t row = 0; row < vv_recording_row_count(band); row++) {
        held += predicted[row] * (low[row] <= truth[row] && truth[row] <= high[row]);
        count += predicted[row];
    }
    *share = held / count;
    arena_free(&arena);
}

void band_coverage(const Fitted *fitted, const char *start, double observe, const char *truth,
                   int samples, const char *const *columns, double *shares) {
    vv_recording *past = read_with(fitted->context, fitted->scene, start, NULL), *band;
    vv_recording *measured = read_with(fitted->context, fitted->scene, truth, NULL);
    vv_predict_options options = VV_PREDICT_DEFAULTS;
    options.observe = observe;
    options.samples = samples;
    require(fitted->context, vv_predict(fitted->context, fitted->scene, past, &options, &band));
    assert_int_equal(vv_recording_row_count(band), vv_recording_row_count(measured));
    for (int c = 0; columns[c]; c++)
        count_held(band, measured, columns[c], &shares[c]);
    vv_recording_free(past);
    vv_recording_free(band);
    vv_recording_free(measured);
}

static double difference(const vv_recording *prediction, const char *column,
                         const vv_recording *measured, const char *true_column, size_t row) {
    return vv_recording_column(prediction, column)[row] -
           vv_recording_column(measured, true_column)[row];
}

double swing_error(const Fitted *fitted, const char *start, double observe, const char *truth,
                   const char *const *columns) {
    vv_recording *prediction = predict_file(fitted, start, observe);
    vv_recording *measured = read_with(fitted->context, NULL, truth, NULL);
    size_t runs = vv_recording_trajectory_count(measured), count;
    double sum = 0;
    for (size_t run = 0; run < runs; run++) {
        const size_t *rows = vv_recording_trajectory_rows(measured, run, &count);
        double squares = 0, cells = 0;
        for (const size_t *row = rows; row < rows + count; row++)
            for (int c = 0; columns[c] && vv_recording_column(prediction, "predicted")[*row] > 0;
                 c += 2) {
                cells++;
                double off = difference(prediction, columns[c], measured, columns[c + 1], *row);
                squares += pow(remainder(off, 2 * M_PI), 2);
            }
        sum += sqrt(squares / cells);
    }
    vv_recording_free(prediction);
    vv_recording_free(measured);
    return sum / (double)runs * 180 / M_PI;
}

double median_miss(const Fitted *fitted, const char *truth, const char *body, int row) {
    Arena arena = {0};
    vv_recording *prediction = predict_file(fitted, truth, 0);
    vv_recording *measured = read_with(fitted->context, NULL, truth, NULL);
    const char *x = arena_format(&arena, "%s.x", body), *y = arena_format(&arena, "%s.y", body);
    size_t runs = vv_recording_trajectory_count(measured), count;
    double *misses = ARENA_TAKE(&arena, double, runs);
    for (size_t run = 0; run < runs; run++) {
        size_t at = vv_recording_trajectory_rows(measured, run, &count)[row];
        misses[run] = hypot(difference(prediction, x, measured, x, at),
                            difference(prediction, y, measured, y, at));
    }
    double median = quantile(misses, runs, 0.5);
    vv_recording_free(prediction);
    vv_recording_free(measured);
    arena_free(&arena);
    return median;
}

void fitted_free(Fitted *fitted) {
    vv_fit_free(fitted->fit);
    vv_scene_free(fitted->scene);
    vv_context_free(fitted->context);
}

static const char *const DISK_CONSTANTS[DISK_CONSTANT_COUNT] = {
    "bodies.b.mass", "bodies.c.mass", "contact.friction", "contact.restitution"};

DiskErrors fit_disks(const DiskWorld *world, const DiskCamera *camera) {
    const double truth[] = {world->mass[1] / world->mass[0], world->mass[2] / world->mass[0],
                            world->friction, world->restitution};
    record_disks(world, camera, "disks.csv");
    write_disk_scene(world, "1", "disks.yaml");
    Fitted fitted = fit_files("disks.yaml", "disks.csv", NULL);
    DiskErrors errors = {0};
    for (int k = 0; k < DISK_CONSTANT_COUNT; k++) {
        vv_parameter parameter = fitted_parameter(&fitted, DISK_CONSTANTS[k]);
        double error = parameter.determined ? fabs(parameter.value / truth[k] - 1) : INFINITY;
        errors.worst = error <= errors.worst ? errors.worst : error;
        errors.covered += parameter.interval[0] <= truth[k] && truth[k] <= parameter.interval[1];
    }
    fitted_free(&fitted);
    return errors;
}
