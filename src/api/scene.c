#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "format/robot/robot_file.h"
#include "format/scene/scene_file.h"

vv_scene *scene_new_handle(Scene *scene) {
    vv_scene *handle = calloc(1, sizeof *handle);
    if (handle) {
        handle->scene = scene;
        atomic_init(&handle->holders, 1);
    }
    return handle;
}

static bool scene_hand_over(Context *context, Scene *scene, vv_scene **handle) {
    if (!scene)
        return false;
    *handle = scene_new_handle(scene);
    if (!*handle) {
        scene_free(scene);
        return FAIL_MEMORY(context);
    }
    return true;
}

vv_scene *scene_hold(const vv_scene *scene) {
    vv_scene *held = (vv_scene *)scene;
    atomic_fetch_add(&held->holders, 1);
    return held;
}

const Scene *scene_as_read(const vv_scene *scene) {
    while (scene->source)
        scene = scene->source;
    return scene->scene;
}

vv_status vv_scene_read(vv_context *context, const char *path, vv_scene **scene) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, scene) && GIVEN(call, path) &&
                              scene_hand_over(call,
                                              is_robot_path(path) ? robot_file_read(call, path)
                                                                  : scene_read(call, path),
                                              scene));
}

vv_status vv_scene_parse(vv_context *context, const char *text, const char *path,
                         vv_scene **scene) {
    Context *call = call_begin(context);
    const char *name = path ? path : "scene";
    return call_end(call, RESULT(call, scene) && GIVEN(call, text) &&
                              scene_hand_over(call, scene_parse(call, text, name), scene));
}

void vv_scene_free(vv_scene *scene) {
    if (!scene || atomic_fetch_sub(&scene->holders, 1) > 1)
        return;
    if (scene->source)
        arena_free(&scene->copy.arena);
    else
        scene_free(scene->scene);
    vv_scene_free(scene->source);
    free(scene);
}
