// The top level of a scene: its own few keys, and the order in which its blocks are read.
#include "format/scene/scene_file.h"

#include <stdlib.h>
#include <string.h>

#include "format/scene/reader.h"

static bool read_dimensions(Reader *reader, const Node *node) {
    double dimensions = 3;
    if (!read_constant(reader, node, &dimensions))
        return false;
    reader->scene->dimensions = dimensions == 2 ? 2 : 3;
    return dimensions == reader->scene->dimensions ||
           FAIL_AT(reader->source, node, "\"%s\" is impossible; write 2 or 3", node->text);
}

static bool read_gravity(Reader *reader, const Node *node) {
    Scene *scene = reader->scene;
    const Use acceleration = {"m/s^2", DOMAIN_ANY};
    scene->gravity_is_number = written_length(node) < 0;
    if (!node)
        return add_default(reader, "gravity", acceleration, 9.81, &scene->gravity[0]);
    if (!scene->gravity_is_number)
        return read_vector(reader, node, acceleration.unit, scene->gravity);
    if (!read_number(reader, node, acceleration, &scene->gravity[0]))
        return false;
    if (scene->numbers[scene->gravity[0]].value < 0)
        context_warn(reader->source->context,
                     "%s:%d: a negative gravity pulls upwards; write 9.81 to pull down",
                     scene->path, node->line);
    return true;
}

static bool read_step(Reader *reader, const Node *node) {
    return read_number(reader, node, (Use){"s", DOMAIN_POSITIVE}, &reader->scene->step) &&
           (!reader->scene->numbers[reader->scene->step].free ||
            FAIL_AT(reader->source, node, "the time step cannot be fitted; write a number"));
}

// A 2D scene's camera may stand off its plane.
static bool read_camera_point(Reader *reader, const Node *node, Vec3 *point) {
    int count = node_item_count(node);
    *point = vec3(NAN, NAN, NAN);
    if (node && count != 3 && count != reader->scene->dimensions)
        return FAIL_AT(reader->source, node, "expected a point; write [x, y, z]");
    for (int i = 0; i < count; i++)
        if (!read_constant(reader, node_item(node, i), &AXIS(*point, i)))
            return false;
    return true;
}

static bool read_camera(Reader *reader, const Node *node) {
    const Node *view = node_get(node, "fov_degrees");
    SceneCamera *camera = &reader->scene->camera;
    *camera = (SceneCamera){.fov_degrees = 40, .line = node ? node->line : 0};
    return expect_keys(reader->source, node,
                       (Vocabulary){.known = WORDS("position", "target", "fov_degrees")}) &&
           read_camera_point(reader, node_get(node, "position"), &camera->position) &&
           read_camera_point(reader, node_get(node, "target"), &camera->target) &&
           read_constant(reader, view, &camera->fov_degrees) &&
           ((camera->fov_degrees > 0 && camera->fov_degrees < 180) ||
            FAIL_AT(reader->source, view, "\"%s\" is impossible; make it between 0 and 180",
                    view->text));
}

// Each may rely on those above it.
static const struct {
    const char *key;
    bool (*read)(Reader *reader, const Node *value);
    bool for_materials;
} BLOCKS[] = {
    {"recording", read_table, true}, // numbers name its columns
    {"parameters", read_parameters, true},
    {"dimensions", read_dimensions, false},
    {"gravity", read_gravity, false},
    {"step", read_step, false},
    {"materials", read_materials, true},
    {"bodies", read_bodies, false},
    {"markers", read_markers, false},
    {"contact", read_contact, false},
    {"joints", read_joints, false},
    {"forces", read_forces, false},
    {"weights", read_weights, true},
    {"variants", read_variants, false},
    {"uncertainty", read_uncertainty, false},
    {"camera", read_camera, false},
    {"recording", read_recording_rules, false},
};
enum { BLOCK_COUNT = sizeof BLOCKS / sizeof *BLOCKS };

static void warn_of_unused_parameters(Context *context, const StoredScene *stored) {
    for (NumberId id = 1; id < stored->scene.number_count; id++) {
        const Number *number = &stored->scene.numbers[id];
        if (number->free && !stored->origins[id].used)
            context_warn(context, "%s:%d: nothing uses the parameter \"%s\", so no fit can find it",
                         stored->scene.path, number->line, number->name);
    }
}

static bool read_scene(Context *context, StoredScene *stored, Borrowing borrowing) {
    Source source = {context, &stored->document};
    Reader reader = {
        .source = &source, .stored = stored, .scene = &stored->scene, .borrowing = borrowing};
    const Node *root = stored->document.root;
    stored->scene.path = stored->document.path;
    if (root->kind != NODE_MAP)
        return FAIL_AT(&source, root, "expected a scene, found %s; a scene is YAML with `bodies:`",
                       node_description(&source, root));
    const char *keys[BLOCK_COUNT] = {0};
    for (int i = 1; i < BLOCK_COUNT; i++) // the first key comes again
        keys[i - 1] = BLOCKS[i].key;
    NumberId zero;
    if (!expect_keys(&source, root, (Vocabulary){.known = keys}) ||
        !add_default(&reader, "zero", (Use){"", DOMAIN_ANY}, 0, &zero))
        return false;
    for (int i = 0; i < BLOCK_COUNT; i++)
        if ((BLOCKS[i].for_materials || !borrowing.depth) &&
            !BLOCKS[i].read(&reader, node_get(root, BLOCKS[i].key)))
            return false;
    warn_of_unused_parameters(context, stored);
    return true;
}

// With no `text`, reads the file.
static Scene *load(Context *context, const char *text, const char *path, Borrowing borrowing) {
    StoredScene *stored = calloc(1, sizeof *stored);
    if (!stored) {
        (void)FAIL_MEMORY(context);
        return NULL;
    }
    bool parsed = text ? document_parse(context, &stored->document, text, strlen(text), path)
                       : document_read(context, &stored->document, path);
    if (parsed && read_scene(context, stored, borrowing))
        return &stored->scene;
    scene_free(&stored->scene);
    return NULL;
}

Scene *scene_read(Context *context, const char *path) {
    return load(context, NULL, path, (Borrowing){0, &(int){0}});
}

Scene *scene_read_materials(Context *context, const char *path, Borrowing borrowing) {
    return load(context, NULL, path, borrowing);
}

Scene *scene_parse(Context *context, const char *text, const char *path) {
    return load(context, text, path, (Borrowing){0, &(int){0}});
}

void scene_free(Scene *scene) {
    StoredScene *stored = (StoredScene *)scene;
    if (!stored)
        return;
    free(scene->numbers);
    free(scene->weights);
    free(scene->weight_blocks);
    free(stored->origins);
    arena_free(&scene->arena);
    document_free(&stored->document);
    free(stored);
}
