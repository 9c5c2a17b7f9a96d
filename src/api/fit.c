#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/fit_checkpoint.h"
#include "api/handles.h"
#include "api/json.h"
#include "format/output_file.h"
#include "format/robot/robot_file.h"
#include "format/scene/scene_file.h"

static bool fit_hand_over(Context *context, Fit *fit, const vv_scene *source,
                          const FitCheckpoint *checkpoint, vv_fit **handle) {
    if (!fit)
        return false;
    if (is_halted(context->stop)) { // its last runs were cut off
        fit_free(fit);
        return false;
    }
    *handle = malloc(sizeof **handle + (size_t)fit->value_count * sizeof(vv_parameter));
    if (!*handle) {
        fit_free(fit);
        return FAIL_MEMORY(context);
    }
    (*handle)->fit = fit;
    (*handle)->source = scene_hold(source);
    (*handle)->has_checkpoints = checkpoint->path;
    (*handle)->resumed = checkpoint->resumed;
    for (int i = 0; i < fit->value_count; i++) {
        const FittedValue *value = &fit->values[i];
        bool determined = value->determined;
        (*handle)->parameters[i] = (vv_parameter){
            .name = value->name,
            .unit = source->scene->numbers[value->number].unit,
            .guess = value->guess,
            .value = value->value,
            .determined = determined,
            .interval = {determined ? value->interval[0] : NAN,
                         determined ? value->interval[1] : NAN},
            .reason = determined ? NULL : value->reason,
        };
    }
    return true;
}

const Recording **recordings_take(Context *context, Arena *arena, vv_recording *const *recordings,
                                  size_t count) {
    if (!GIVEN(context, recordings) ||
        !call_check_positive(context, "the number of recordings", (double)count, INT_MAX))
        return NULL;
    const Recording **data = ARENA_TAKE(arena, const Recording *, count);
    bool ready = data || FAIL_MEMORY(context);
    for (size_t i = 0; ready && i < count; i++) {
        ready = GIVEN(context, recordings[i]);
        data[i] = ready ? recordings[i]->recording : NULL;
    }
    return ready ? data : NULL;
}

vv_status vv_fit_scene(vv_context *context, const vv_scene *scene, vv_recording *const *recordings,
                       size_t count, const vv_fit_options *options, vv_fit **fit) {
    Context *call = call_begin_search(context);
    vv_fit_options chosen = VV_FIT_DEFAULTS;
    if (!RESULT(call, fit) || !GIVEN(call, scene) || !call_take_options(call, &chosen, options) ||
        !call_check_positive(call, "the time limit", chosen.time_limit, INFINITY))
        return call_end(call, false);
    Arena arena = {0};
    const Recording **data = recordings_take(call, &arena, recordings, count);
    FitOptions inner = {.time_limit = chosen.time_limit, .uncertainty = chosen.uncertainty != 0};
    FitCheckpoint checkpoint = {0};
    bool ready = data && fit_checkpoint_start(call, scene, &chosen, &checkpoint, &inner);
    const vv_scene *start = checkpoint.resumed ? checkpoint.resumed : scene;
    Fit *made = ready ? fit_scene(call, start->scene, data, (int)count, &inner) : NULL;
    bool done = fit_hand_over(call, made, start, &checkpoint, fit);
    fit_checkpoint_free(&checkpoint);
    arena_free(&arena);
    return call_end(call, done);
}

size_t vv_fit_parameter_count(const vv_fit *fit) {
    return fit ? (size_t)fit->fit->value_count : 0;
}

const vv_parameter *vv_fit_parameter(const vv_fit *fit, size_t index) {
    return index < vv_fit_parameter_count(fit) ? &fit->parameters[index] : NULL;
}

const vv_parameter *vv_fit_find_parameter(const vv_fit *fit, const char *name) {
    for (size_t i = 0; name && i < vv_fit_parameter_count(fit); i++)
        if (strcmp(fit->parameters[i].name, name) == 0)
            return &fit->parameters[i];
    return NULL;
}

vv_status vv_fit_make_scene(vv_context *context, const vv_fit *fit, vv_scene **fitted) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, fitted) && GIVEN(call, fit) &&
                              scene_make_fitted(call, fit->source, fit->fit, fitted));
}

// The fit of a robot's file would otherwise replace that with YAML.
static bool check_name(Context *context, const char *path) {
    return !is_robot_path(path) ||
           FAIL_INPUT(context,
                      "%s names a robot's file, but the result is YAML; end the name in .yaml, "
                      "and then use `convert`",
                      path);
}

vv_status vv_fit_write(vv_context *context, const vv_fit *fit, const char *path) {
    Context *call = call_begin(context);
    bool written = GIVEN(call, fit) && GIVEN(call, path) && check_name(call, path) &&
                   scene_write_fitted(call, scene_as_read(fit->source), fit->fit, path);
    if (written && fit->has_checkpoints)
        fit_checkpoint_remove(fit->source, path);
    return call_end(call, written);
}

vv_status vv_fit_check_output(vv_context *context, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, path) && check_name(call, path) && output_check(call, path));
}

static json_t *describe_parameter(const vv_parameter *parameter) {
    json_t *interval =
        parameter->determined ? json_finite_array(parameter->interval, 2) : json_null();
    return json_pack("{so so sb ss* ss so}", "value", json_finite(parameter->value), "interval",
                     interval, "determined", parameter->determined, "reason", parameter->reason,
                     "unit", parameter->unit, "guess", json_finite(parameter->guess));
}

static json_t *describe_noise(const Fit *fit) {
    json_t *noise = json_object();
    for (int i = 0; i < fit->noise_count; i++)
        json_put(&noise, fit->noise[i].name,
                 json_pack("{so ss}", "deviation", json_finite(fit->noise[i].deviation), "unit",
                           fit->noise[i].unit));
    return noise;
}

static json_t *describe_networks(const Fit *fit) {
    json_t *networks = json_object();
    for (int i = 0; i < fit->network_count; i++)
        json_put(&networks, fit->networks[i].name,
                 json_pack("{si sb}", "weights", fit->networks[i].weights, "active",
                           fit->networks[i].active));
    return networks;
}

static json_t *describe_held_out(const Fit *fit) {
    json_t *errors = json_object();
    for (int i = 0; i < fit->held_out_count; i++) {
        json_t *entry = json_object();
        json_put_known(&entry, "position", fit->held_out[i].position);
        json_put_known(&entry, "rotation", fit->held_out[i].rotation);
        json_put(&errors, fit->held_out[i].name, entry);
    }
    return json_pack("{si so}", "trajectories", fit->held_out_trajectories, "errors", errors);
}

static json_t *describe_contact_law(const Fit *fit) {
    const ContactVerdict *verdict = &fit->contact;
    if (!verdict->was_asked)
        return json_null();
    return json_pack("{sb si so si}", "learned", verdict->is_kept, "forecasts", verdict->forecasts,
                     "error_ratio", json_finite(verdict->error_ratio), "variants",
                     fit->variants->count);
}

json_t *describe_fit(const vv_fit *handle) {
    const Fit *fit = handle->fit;
    json_t *parameters = json_object();
    for (int i = 0; i < fit->value_count; i++)
        json_put(&parameters, fit->values[i].name, describe_parameter(&handle->parameters[i]));
    return json_pack("{so so so so so si sI so sb sb sb}", "parameters", parameters, "contact",
                     describe_contact_law(fit), "networks", describe_networks(fit), "noise",
                     describe_noise(fit), "held_out", describe_held_out(fit), "trajectories",
                     fit->trajectories, "rows", (json_int_t)fit->rows, "seconds",
                     json_finite(fit->seconds), "within_noise", fit->within_noise, "cut_short",
                     fit->cut_short, "resumed", handle->resumed);
}

vv_status vv_fit_describe(vv_context *context, const vv_fit *fit, char **json) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, json) && GIVEN(call, fit) &&
                              json_hand_over(call, describe_fit(fit), json));
}

void vv_fit_free(vv_fit *fit) {
    if (!fit)
        return;
    fit_free(fit->fit);
    vv_scene_free(fit->source);
    free(fit);
}
