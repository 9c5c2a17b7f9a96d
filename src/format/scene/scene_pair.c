#include "format/scene/scene_pair.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "format/output_file.h"
#include "format/scene/named_files.h"
#include "format/scene/paths.h"
#include "format/scene/weight_file.h"

static const char USUAL_ENDING[] = "weights.npz";
static const char INTERIM_ENDINGS[] = ".w+([0-9a-f]).npz"; // after the scene's whole name

const char *scene_sibling(Arena *arena, const char *path, const char *ending) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    size_t length = dot && dot > name ? (size_t)(dot - path) : strlen(path);
    return arena_format(arena, "%.*s.%s", (int)length, path, ending);
}

// Those that a kill has left, too; but not one that `reader` needs, which may be NULL.
static void remove_interim_files(Arena *arena, const char *path, const Scene *reader) {
    const char *folder = path_beside(arena, path, "."), *name = basename(path);
    DIR *listing = folder ? opendir(folder) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        bool is_interim = strncmp(entry->d_name, name, strlen(name)) == 0 &&
                          strlen(entry->d_name) == strlen(name) + WEIGHT_ID_SIZE + strlen(".npz") &&
                          fnmatch(INTERIM_ENDINGS, entry->d_name + strlen(name), FNM_EXTMATCH) == 0;
        const char *file = is_interim ? path_beside(arena, path, entry->d_name) : NULL;
        if (file && !(reader && scene_names_file(reader, file)))
            unlink(file);
    }
    closedir(listing);
}

void scene_pair_remove(const char *path) {
    Arena arena = {0};
    const char *weights = scene_sibling(&arena, path, USUAL_ENDING);
    unlink(path);
    if (weights)
        unlink(weights);
    remove_interim_files(&arena, path, NULL);
    arena_free(&arena);
}

typedef struct {
    Editor *editor;
    const Scene *scene;
    const double *weights;
    const char *path;
    char id[WEIGHT_ID_SIZE];
} Pair;

// The weights, and then the scene that names them.
static const char *write_both(Context *context, const Pair *pair, const char *weight_path) {
    Editor *editor = pair->editor;
    const char *const keys[] = {"file", "id"};
    const char *const values[] = {editor_string(editor, basename(weight_path)), pair->id};
    editor_set(editor, editor->document->root, "weights", editor_map(editor, keys, values, 2));
    const char *text = editor_finish(context, editor);
    bool is_new = access(weight_path, F_OK) != 0;
    if (!text || !weight_file_write(context, pair->scene, pair->weights, weight_path))
        return NULL;
    if (output_write(context, pair->path, text, strlen(text)))
        return text;
    if (is_new)
        unlink(weight_path);
    return NULL;
}

const char *scene_pair_write(Context *context, Editor *editor, const Scene *scene,
                             const double *weights, const char *path) {
    Pair pair = {editor, scene, weights, .path = path};
    weight_file_id(scene, weights, pair.id);
    const char *usual = scene_sibling(&editor->arena, path, USUAL_ENDING);
    const char *interim = arena_format(&editor->arena, "%s.%s.npz", path, pair.id);
    if (!usual || !interim)
        return (void)FAIL_MEMORY(context), NULL;
    const Scene *other = is_same_file(scene->path, path) ? NULL : scene; // it must keep its weights
    const char *text = NULL;
    if (access(usual, F_OK) == 0) {
        text = write_both(context, &pair, interim);
        if (!text || (other && scene_names_file(other, usual)))
            return text;
    }
    const char *last = write_both(context, &pair, usual);
    if (last)
        remove_interim_files(&editor->arena, path, other);
    else if (text)
        context_warn(context, "the weights are in %s, since %s", interim, context->message);
    return last ? last : text;
}
