#include "format/scene/named_files.h"

#include <string.h>

#include "format/output_file.h"
#include "format/scene/paths.h"
#include "format/scene/stored_scene.h"

bool named_files_visit(const Node *root, bool (*visit)(const Node *path, void *state),
                       void *state) {
#define VISIT(map, key) (!node_get(map, key) || visit(node_get(map, key), state))
    const Node *bodies = node_get(root, "bodies"), *materials = node_get(root, "materials");
    for (int b = 0; b < bodies->count; b++) {
        const Node *body = bodies->items[b], *shape = node_get(body, "shape");
        const Node *kinematics = node_get(body, "kinematics");
        if ((kinematics && strcmp(kinematics->text, "builtin") != 0 && !visit(kinematics, state)) ||
            !VISIT(body, "pose"))
            return false;
        for (int p = 0; p < node_item_count(shape); p++)
            if (!VISIT(node_item(shape, p), "mesh") || !VISIT(node_item(shape, p), "points"))
                return false;
    }
    for (int m = 0; materials && m < materials->count; m++)
        if (!VISIT(materials->items[m], "from"))
            return false;
    return VISIT(node_get(root, "recording"), "table");
#undef VISIT
}

const Node *named_weight_file(const Node *root) {
    const Node *weights = node_get(root, "weights");
    return weights && weights->kind == NODE_MAP ? node_get(weights, "file") : weights;
}

typedef struct {
    const char *scene_path, *wanted;
    bool is_found, is_out_of_memory;
} Search;

static bool look_at(const Node *written, void *state) {
    Search *search = state;
    Arena arena = {0};
    const char *path = path_beside(&arena, search->scene_path, written->text);
    search->is_out_of_memory |= !path;
    search->is_found |= is_same_file(path, search->wanted);
    arena_free(&arena);
    return !search->is_found;
}

static Search look_for(const Scene *scene, const char *path) {
    const Node *root = ((const StoredScene *)scene)->document.root;
    Search search = {.scene_path = scene->path, .wanted = path};
    if (named_files_visit(root, look_at, &search) && named_weight_file(root))
        look_at(named_weight_file(root), &search);
    return search;
}

bool scene_names_file(const Scene *scene, const char *path) {
    Search search = look_for(scene, path);
    return search.is_found || search.is_out_of_memory;
}

bool scene_check_output(Context *context, const Scene *scene, const char *path) {
    Search search = look_for(scene, path);
    if (search.is_out_of_memory)
        return FAIL_MEMORY(context);
    return !search.is_found ||
           FAIL_INPUT(context,
                      "the output would replace the input %s, which %s names; give it "
                      "another name",
                      path, scene->path);
}
