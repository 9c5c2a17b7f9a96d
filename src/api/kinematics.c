#include <stdlib.h>
#include <unistd.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"
#include "format/kinematics_file.h"
#include "format/output_file.h"
#include "format/poses/poses_file.h"
#include "format/recording/npz.h"

// Takes over the model, which is NULL when making it failed.
static bool hand_over(Context *context, vv_kinematics made, vv_kinematics **handle) {
    if (!made.model)
        return false;
    if (!(*handle = malloc(sizeof made))) {
        kinematics_free(made.model);
        return FAIL_MEMORY(context);
    }
    **handle = made;
    return true;
}

static bool save_checkpoint(Context *context, const Kinematics *model, const void *path) {
    return kinematics_write(context, model, path);
}

static Kinematics *train(Context *context, Training *training, const char *checkpoint,
                         TrainingReport *report) {
    bool exists = checkpoint && access(checkpoint, F_OK) == 0;
    Kinematics *earlier = exists ? kinematics_read(&(Context){0}, checkpoint) : NULL;
    training->checkpoint = earlier;
    training->save = checkpoint ? save_checkpoint : NULL;
    training->listener = checkpoint;
    training->checkpoint_interval = CHECKPOINT_INTERVAL;
    Kinematics *model = kinematics_train(context, training, report);
    if (model && is_halted(context->stop)) {
        kinematics_free(model);
        model = NULL;
    }
    if (model && exists && !report->resumed)
        context_warn(context, "%s was damaged or of another training, so this one started anew",
                     checkpoint);
    kinematics_free(earlier);
    return model;
}

vv_status vv_kinematics_train(vv_context *context, const char *const *paths, size_t count,
                              const vv_training_options *options, vv_kinematics **model) {
    Context *call = call_begin_search(context);
    vv_training_options chosen = VV_TRAINING_DEFAULTS;
    if (!RESULT(call, model) || (count && !GIVEN(call, paths)) ||
        !call_take_options(call, &chosen, options) ||
        !call_check_range(call, "the number of modes", chosen.modes, 1, MOST_MODES) ||
        !call_check_range(call, "the number of generated objects", chosen.generated, 0,
                          MOST_GENERATED) ||
        !call_check_range(call, "the number of files of poses", (double)count, !chosen.generated,
                          MOST_GENERATED) ||
        !call_check_positive(call, "the time limit", chosen.time_limit, INFINITY) ||
        (chosen.checkpoint && !output_check(call, chosen.checkpoint)))
        return call_end(call, false);
    double started = wall_seconds();
    Arena arena = {0};
    Poses *objects = ARENA_TAKE(&arena, Poses, count);
    bool ready = objects || FAIL_MEMORY(call);
    for (size_t i = 0; ready && i < count; i++)
        ready = GIVEN(call, paths[i]) && poses_read_animated(call, &arena, paths[i], &objects[i]);
    Training training = {{objects, (int)count, .generated_count = chosen.generated},
                         chosen.modes,
                         chosen.time_limit - (wall_seconds() - started),
                         .start = chosen.start ? chosen.start->model : NULL};
    vv_kinematics made = {0};
    made.model = ready ? train(call, &training, chosen.checkpoint, &made.report) : NULL;
    made.seconds = wall_seconds() - started;
    arena_free(&arena);
    return call_end(call, hand_over(call, made, model));
}

vv_status vv_kinematics_read(vv_context *context, const char *path, vv_kinematics **model) {
    Context *call = call_begin(context);
    return call_end(
        call,
        RESULT(call, model) && GIVEN(call, path) &&
            hand_over(call, (vv_kinematics){kinematics_read(call, path), .seconds = NAN}, model));
}

vv_status vv_kinematics_check_output(vv_context *context, const char *path) {
    Context *call = call_begin(context);
    return call_end(call,
                    GIVEN(call, path) &&
                        (npz_is_named(path) ||
                         FAIL_INPUT(call, "%s: the output is an npz file; name it so", path)) &&
                        output_check(call, path));
}

vv_status vv_kinematics_write(vv_context *context, const vv_kinematics *model, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, model) && GIVEN(call, path) &&
                              kinematics_write(call, model->model, path));
}

static json_t *describe_model(const vv_kinematics *handle) {
    const Kinematics *model = handle->model;
    json_t *meshes = json_array();
    for (const KnownMesh *own = model->known; own < model->known + model->known_count; own++)
        json_push(&meshes, json_pack("{si si si}", "points", own->mesh.point_count, "frames",
                                     own->code_count, "handles", own->handle_count));
    json_t *description = json_pack("{si so}", "modes", model->modes, "meshes", meshes);
    if (isnan(handle->seconds))
        return description;
    json_put(&description, "objects", json_integer(handle->report.object_count));
    json_put(&description, "seconds", json_finite(handle->seconds));
    json_put(&description, "resumed", json_boolean(handle->report.resumed));
    json_put(&description, "cut_short", json_boolean(handle->report.cut_short));
    return description;
}

vv_status vv_kinematics_describe(vv_context *context, const vv_kinematics *model, char **json) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, json) && GIVEN(call, model) &&
                              json_hand_over(call, describe_model(model), json));
}

void vv_kinematics_free(vv_kinematics *model) {
    if (model)
        kinematics_free(model->model);
    free(model);
}
