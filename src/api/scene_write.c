#include <fnmatch.h>

#include "api/call.h"
#include "api/handles.h"
#include "format/robot/robot_file.h"
#include "format/scene/named_files.h"
#include "format/scene/scene_file.h"

// A scene that a fit made has no text of its own, but its source's with other numbers.
static bool write_yaml(Context *context, const vv_scene *handle, const char *path) {
    const Scene *scene = handle->scene, *read = scene_as_read(handle);
    size_t most = 0;
    for (NumberId id = 1; id < scene->number_count; id++)
        most += 1 + (size_t)scene->numbers[id].group_value_count;
    Arena arena = {0};
    NumberChange *numbers = ARENA_TAKE(&arena, NumberChange, most);
    SceneChanges changes = {.numbers = numbers,
                            .weights = scene->weights != read->weights ? scene->weights : NULL};
    for (NumberId id = 1; numbers && scene != read && id < scene->number_count; id++) {
        const Number *number = &scene->numbers[id];
        if (!number->free || number->weight)
            continue;
        numbers[changes.number_count++] = (NumberChange){id, NULL, number->value};
        for (int k = 0; k < number->group_value_count; k++)
            numbers[changes.number_count++] =
                (NumberChange){id, number->group_values[k].group, number->group_values[k].value};
    }
    bool written =
        numbers ? scene_write_changed(context, read, &changes, path) : FAIL_MEMORY(context);
    arena_free(&arena);
    return written;
}

static bool is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool write_scene(Context *context, const vv_scene *scene, const char *original,
                        const char *path) {
    if (is_named(path, "*.@(urdf|xml|mjcf)"))
        return robot_file_write(context, scene->scene, original, path);
    if (original || !is_named(path, "*.@(yaml|yml)"))
        return FAIL_INPUT(context, "%s is a scene, which %s cannot hold; end the name in %s",
                          scene->scene->path, path,
                          original ? "the original's extension" : ".yaml, .urdf or .xml");
    return write_yaml(context, scene, path);
}

vv_status vv_scene_write(vv_context *context, const vv_scene *scene, const char *original,
                         const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, scene) && GIVEN(call, path) &&
                              write_scene(call, scene, original, path));
}

vv_status vv_scene_check_output(vv_context *context, const vv_scene *scene, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, scene) && GIVEN(call, path) &&
                              scene_check_output(call, scene_as_read(scene), path));
}
