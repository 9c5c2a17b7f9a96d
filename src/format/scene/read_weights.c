// The scene's one list of weights, and the `weights` key that names their file.
#include "format/scene/paths.h"
#include "format/scene/reader.h"
#include "format/scene/weight_file.h"
#include "model/numbers.h"

enum { MOST_WEIGHTS = 50000000 };

double *add_weights(Reader *reader, const Node *owner, const char *signature, int count) {
    Scene *scene = reader->scene;
    WeightBlock block = {node_path(&scene->arena, owner), signature, scene->weight_count, count};
    if (count > MOST_WEIGHTS - block.offset) {
        source_set_error(reader->source, owner,
                         "the scene's networks have over %d weights; make them smaller",
                         MOST_WEIGHTS);
        return NULL;
    }
    if (!block.name || !signature ||
        !ARRAY_RESERVE(scene->weights, reader->weight_capacity, block.offset + count) ||
        !ARRAY_RESERVE(scene->weight_blocks, reader->block_capacity,
                       scene->weight_block_count + 1)) {
        (void)FAIL_MEMORY(reader->source->context);
        return NULL;
    }
    scene->weight_blocks[scene->weight_block_count++] = block;
    scene->weight_count += count;
    return memset(&scene->weights[block.offset], 0, (size_t)count * sizeof(double));
}

bool read_weights(Reader *reader, const Node *node) {
    Scene *scene = reader->scene;
    if (!node || !scene->weight_count)
        return true;
    const char *file = NULL, *id = NULL;
    bool is_map = node->kind == NODE_MAP;
    if (is_map && (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("file", "id")}) ||
                   !require_key(reader->source, node, "file", "FILE.npz")))
        return false;
    if (!read_word(reader->source, is_map ? node_get(node, "file") : node, &file) ||
        !read_word(reader->source, node_get(node, "id"), &id))
        return false;
    const char *path = path_beside(&scene->arena, scene->path, file);
    const char *place = arena_format(&scene->arena, "%s:%d", scene->path, node->line);
    if (!path || !place)
        return FAIL_MEMORY(reader->source->context);
    if (!weight_file_read(reader->source->context, scene, path, id, place))
        return false;
    numbers_take_weights(scene);
    return true;
}
