#include "fuzz/readers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "api/call.h"
#include "api/handles.h"
#include "format/task/task_file.h"

// For a task that comes with no scene.
static const char USUAL_SCENE[] =
    "dimensions: 2\n"
    "parameters: {mu: 0.2}\n"
    "bodies: {floor: {shape: {plane: [0, 1]}}, arm: {}, cue: {shape: {sphere: 0.1}},\n"
    "  ball: {shape: {sphere: 0.1}, position: [1, 1]}}\n"
    "joints: {pin: {kind: hinge, between: [world, arm]}}\n"
    "markers: {tip: {body: arm}}\n"
    "contact: {friction: mu}\n";

static void insist(bool done) {
    if (!done)
        abort();
}

// Returns what comes before the mark, and leaves what follows it.
static Bytes cut(Bytes *rest, const char *mark) {
    const char *found = rest->size ? memmem(rest->bytes, rest->size, mark, strlen(mark)) : NULL;
    Bytes part = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->size};
    size_t taken = part.size + (found ? strlen(mark) : 0);
    *rest = (Bytes){rest->bytes + taken, rest->size - taken};
    return part;
}

static const char *stored(const char *path, Bytes content) {
    FILE *file = fopen(path, "wb");
    insist(file && fwrite(content.bytes, 1, content.size, file) == content.size && !fclose(file));
    return path;
}

static const char *zipped(const char *path, Bytes entries) {
    stored(path, entries);
    if (entries.size >= 2 && memcmp(entries.bytes, "PK", 2) == 0)
        return path;
    zip_t *archive = zip_open(path, ZIP_TRUNCATE, NULL);
    insist(archive);
    while (entries.size) {
        Bytes entry = cut(&entries, "\n%\n"), line = cut(&entry, "\n");
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)line.size, line.bytes);
        zip_source_t *source = zip_source_buffer(archive, entry.bytes, entry.size, 0);
        zip_int64_t index = zip_file_add(archive, name, source, 0);
        if (index < 0)
            zip_source_free(source);
        else
            zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
    }
    insist(zip_close(archive) == 0);
    return path;
}

static vv_status parse_scene(vv_context *context, Bytes text, vv_scene **scene) {
    char *copy = strndup(text.bytes, text.size);
    vv_status status = vv_scene_parse(context, copy, "scene.yaml", scene);
    free(copy);
    return status;
}

// Describes the scene, writes it in each format, and frees it.
static vv_status use_scene(vv_context *context, vv_status status, vv_scene *scene) {
    static const char *const OUTPUTS[] = {"out.yaml", "out.xml", "out.urdf"};
    char *json = NULL;
    if (status == VV_OK)
        status = vv_scene_describe(context, scene, &json);
    for (int i = 0; i < 3 && status == VV_OK; i++)
        status = vv_scene_write(context, scene, NULL, OUTPUTS[i]) == VV_FAILED ? VV_FAILED : VV_OK;
    vv_text_free(json);
    vv_scene_free(scene);
    return status;
}

static vv_status read_scene(vv_context *context, Bytes file, Bytes table) {
    vv_scene *scene;
    stored("index.csv", table);
    vv_status status = parse_scene(context, file, &scene);
    return use_scene(context, status, scene);
}

static vv_status read_task(vv_context *context, Bytes file, Bytes scene_text) {
    vv_scene *scene;
    if (parse_scene(context, scene_text, &scene) != VV_OK)
        insist(vv_scene_parse(context, USUAL_SCENE, NULL, &scene) == VV_OK);
    char *text = strndup(file.bytes, file.size);
    Context *call = call_begin(context);
    Task task = {0};
    vv_status status = call_end(call, task_read(call, scene->scene, text, "task.yaml", &task));
    task_free(&task);
    free(text);
    vv_scene_free(scene);
    return status;
}

static vv_status read_recording(vv_context *context, const char *path, Bytes scene_text) {
    vv_scene *scene;
    parse_scene(context, scene_text, &scene);
    vv_read_options options = VV_READ_DEFAULTS;
    options.scene = scene;
    char *json;
    vv_status status = vv_file_describe(context, path, &options, &json);
    vv_text_free(json);
    vv_scene_free(scene);
    return status;
}

static vv_status read_text(vv_context *context, Bytes file, Bytes scene_text) {
    return read_recording(context, stored("index.csv", file), scene_text);
}

static vv_status read_npz(vv_context *context, Bytes file, Bytes scene_text) {
    return read_recording(context, zipped("in.npz", file), scene_text);
}

static vv_status read_weights(vv_context *context, Bytes file, Bytes scene_text) {
    vv_scene *scene;
    zipped("fitted.weights.npz", file);
    vv_status status = parse_scene(context, scene_text, &scene);
    return use_scene(context, status, scene);
}

static vv_status read_robot(vv_context *context, const char *path, const char *updated) {
    vv_scene *scene;
    vv_status status = vv_scene_read(context, path, &scene);
    if (status == VV_OK && vv_scene_write(context, scene, path, updated) == VV_FAILED)
        status = VV_FAILED;
    return use_scene(context, status, scene);
}

static vv_status read_urdf(vv_context *context, Bytes file, Bytes unused) {
    (void)unused;
    return read_robot(context, stored("in.urdf", file), "out.urdf");
}

static vv_status read_mjcf(vv_context *context, Bytes file, Bytes included) {
    stored("crane_boom.xml", included);
    return read_robot(context, stored("in.xml", file), "out.xml");
}

static vv_status read_mesh(vv_context *context, Bytes file, Bytes unused) {
    (void)unused;
    const char *path = file.size && *file.bytes == 'p'   ? "in.ply"
                       : file.size && *file.bytes == 's' ? "in.stl"
                                                         : "in.obj";
    char *json;
    vv_status status = vv_mesh_describe(context, stored(path, file), &json);
    vv_text_free(json);
    return status;
}

const FuzzedReader FUZZED_READERS[] = {
    {"scene", read_scene}, {"task", read_task},       {"csv", read_text},
    {"npz", read_npz},     {"weights", read_weights}, {"urdf", read_urdf},
    {"mjcf", read_mjcf},   {"mesh", read_mesh},       {NULL, NULL}};

vv_status fuzz_read(const FuzzedReader *reader, vv_context *context, Bytes input) {
    Bytes file = cut(&input, "\n%%\n");
    return reader->read(context, file, input);
}
