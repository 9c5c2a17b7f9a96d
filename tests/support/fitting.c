#include "support/fitting.h"

#include <string.h>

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

Fitted fit_files(const char *scene, const char *recording, const char *trajectories) {
    Fitted fitted = {.context = vv_context_create()};
    vv_scene *guess;
    require(fitted.context, vv_scene_read(fitted.context, scene, &guess));
    vv_recording *data = read_with(fitted.context, guess, recording, trajectories);
    require(fitted.context, vv_fit_scene(fitted.context, guess, &data, 1, NULL, &fitted.fit));
    require(fitted.context, vv_fit_make_scene(fitted.context, fitted.fit, &fitted.scene));
    vv_recording_free(data);
    vv_scene_free(guess);
    return fitted;
}

vv_parameter fitted_parameter(const Fitted *fitted, const char *name) {
    const vv_parameter *parameter = vv_fit_find_parameter(fitted->fit, name);
    assert_non_null(parameter);
    return parameter ? *parameter : (vv_parameter){0};
}

vv_error prediction_error(const Fitted *fitted, const char *start, double observe,
                          const char *truth, const char *name) {
    vv_context *context = fitted->context;
    vv_recording *past = read_with(context, fitted->scene, start, NULL), *prediction;
    vv_recording *measured = read_with(context, fitted->scene, truth, NULL);
    vv_predict_options options = VV_PREDICT_DEFAULTS;
    vv_score *score;
    options.observe = observe;
    require(context, vv_predict(context, fitted->scene, past, &options, &prediction));
    require(context, vv_score_prediction(context, prediction, measured, &score));
    vv_error error = {name, NAN, NAN, NAN};
    for (size_t k = 0; k < vv_score_error_count(score); k++)
        if (strcmp(vv_score_error(score, k)->name, name) == 0)
            error = *vv_score_error(score, k);
    error.name = name;
    vv_score_free(score);
    vv_recording_free(prediction);
    vv_recording_free(measured);
    vv_recording_free(past);
    return error;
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
