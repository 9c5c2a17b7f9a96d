// Showing and converting a file of any kind, which its name and then its contents tell.
#include <fnmatch.h>

#include "api/call.h"
#include "api/json.h"
#include "format/mesh/mesh_file.h"

typedef enum { FILE_SCENE, FILE_MESH, FILE_POSES, FILE_RECORDING } FileKind;

static bool is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static FileKind kind_of(const char *path, const vv_read_options *options) {
    if (is_named(path, "*.@(yaml|yml|json|urdf|xml|mjcf|xacro)"))
        return FILE_SCENE;
    if (is_named(path, "*.@(obj|stl|ply|gltf|glb)"))
        return FILE_MESH;
    return !options->scene && vv_is_poses_archive(path) ? FILE_POSES : FILE_RECORDING;
}

// `output` and `json` may each be NULL.
static vv_status pass_scene(vv_context *context, const char *path, const char *output,
                            char **json) {
    vv_scene *scene;
    vv_status status = vv_scene_read(context, path, &scene);
    if (status == VV_OK && output)
        status = vv_scene_write(context, scene, NULL, output);
    if (status == VV_OK && json)
        status = vv_scene_describe(context, scene, json);
    vv_scene_free(scene);
    return status;
}

static json_t *take_json(char **text) {
    json_t *value = json_loads(*text, 0, NULL);
    vv_text_free(*text);
    *text = NULL;
    return value;
}

// An animation that cannot be read leaves the mesh usable, so it is only noted.
static vv_status describe_mesh(vv_context *context, const char *path, char **json) {
    vv_status status = vv_mesh_describe(context, path, json);
    if (status != VV_OK || !is_gltf_path(path))
        return status;
    json_t *mesh = take_json(json);
    if (vv_poses_describe(context, path, json) == VV_OK) {
        json_t *animation = take_json(json), *value;
        const char *key;
        if (json_array_size(json_object_get(animation, "clips")))
            json_object_foreach(animation, key, value) json_put(&mesh, key, json_incref(value));
        json_decref(animation);
    } else {
        json_put(&mesh, "animation_error", json_text(vv_context_message(context)));
    }
    Context *call = call_begin(context);
    return call_end(call, json_hand_over(call, mesh, json));
}

// As pass_scene.
static vv_status pass_recording(vv_context *context, const char *path, const char *output,
                                const vv_read_options *options, char **json) {
    vv_recording *recording = NULL;
    vv_status status = output ? vv_recording_check_output(context, output) : VV_OK;
    if (status == VV_OK)
        status = vv_recording_read(context, path, options, &recording);
    if (status == VV_OK && output)
        status = vv_recording_write(context, recording, output);
    if (status == VV_OK && json)
        status = vv_recording_describe(context, recording, json);
    vv_recording_free(recording);
    return status;
}

static vv_status animate_recording(vv_context *context, const char *path, const char *output,
                                   vv_read_options options, char **json) {
    Context *call = call_begin(context);
    if (!options.scene)
        return call_end(call, FAIL_INPUT(call, "a .glb needs the bodies' shapes; name their scene "
                                               "with --scene"));
    vv_recording *recording;
    options.to_show = 1;
    vv_status status = vv_recording_read(context, path, &options, &recording);
    if (status == VV_OK)
        status = vv_render(context, options.scene, recording, output, NULL, json);
    vv_recording_free(recording);
    return status;
}

vv_status vv_file_describe(vv_context *context, const char *path, const vv_read_options *options,
                           char **json) {
    Context *call = call_begin(context);
    vv_read_options chosen = VV_READ_DEFAULTS;
    if (!RESULT(call, json) || !GIVEN(call, path) || !call_take_options(call, &chosen, options))
        return call_end(call, false);
    FileKind kind = kind_of(path, &chosen);
    if (kind == FILE_RECORDING)
        return pass_recording(context, path, NULL, options, json);
    if (chosen.scene)
        return call_end(call, FAIL_INPUT(call, "%s is a %s; --scene goes with a recording", path,
                                         kind == FILE_MESH ? "mesh" : "scene"));
    if (kind == FILE_POSES)
        return vv_poses_describe(context, path, json);
    return kind == FILE_MESH ? describe_mesh(context, path, json)
                             : pass_scene(context, path, NULL, json);
}

vv_status vv_file_convert(vv_context *context, const char *path, const char *output,
                          const vv_read_options *options, char **json) {
    Context *call = call_begin(context);
    vv_read_options chosen = VV_READ_DEFAULTS;
    if (json)
        *json = NULL;
    if (!GIVEN(call, path) || !GIVEN(call, output) || !call_take_options(call, &chosen, options))
        return call_end(call, false);
    FileKind kind = kind_of(path, &chosen);
    if (kind == FILE_RECORDING && is_named(output, "*.glb"))
        return animate_recording(context, path, output, chosen, json);
    if (kind == FILE_RECORDING)
        return pass_recording(context, path, output, options, json);
    if (chosen.scene || chosen.trajectories || isfinite(chosen.from) || isfinite(chosen.to))
        return call_end(
            call,
            FAIL_INPUT(call, "%s %s; --scene, --trajectories, --from and --to go with a recording",
                       path, kind == FILE_SCENE ? "is a scene" : "gives poses"));
    return (kind == FILE_SCENE ? pass_scene : vv_poses_convert)(context, path, output, json);
}
