// glTF 2, as text or as .glb. assimp lists meshes in the order that it meets them, and fails on
// textures that have gone missing; so it is handed only the geometry, with each node named by its
// place in the file.
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/mesh/import.h"

// A .glb is "glTF", its version and length, then chunks: a length, a type, and the bytes.
enum { GLB_HEADER = 12, CHUNK_HEADER = 8, JSON_START = GLB_HEADER + CHUNK_HEADER };
enum { DEEPEST_NODE = 256 };

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void keep_only(json_t *object, const char *const *keys) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value) {
        const char *const *kept = keys;
        while (*kept && strcmp(*kept, key) != 0)
            kept++;
        if (!*kept)
            json_object_del(object, key);
    }
}

static bool check_extensions(const Draft *draft, const json_t *root) {
    size_t index;
    json_t *name;
    json_array_foreach(json_object_get(root, "extensionsRequired"), index, name) {
        const char *text = json_string_value(name);
        if (text && (strstr(text, "compression") || strstr(text, "quantization")))
            return FAIL_INPUT(
                draft->context,
                "%s: it needs %.60s, which is not read; export it without compression", draft->path,
                text);
    }
    return true;
}

static bool check_accessor(const Draft *draft, const json_t *root, const json_t *index,
                           bool places) {
    const json_t *accessor =
        json_array_get(json_object_get(root, "accessors"), (size_t)json_integer_value(index));
    const char *type = json_string_value(json_object_get(accessor, "type"));
    json_int_t component = json_integer_value(json_object_get(accessor, "componentType"));
    json_int_t count = json_integer_value(json_object_get(accessor, "count"));
    enum { BYTE = 5121, SHORT = 5123, INTEGER = 5125, FLOAT = 5126 };
    int width = places ? 12 : component == BYTE ? 1 : component == SHORT ? 2 : 4;
    if (!json_is_integer(index) || !type || strcmp(type, places ? "VEC3" : "SCALAR") != 0 ||
        (places ? component != FLOAT
                : component != BYTE && component != SHORT && component != INTEGER) ||
        count < 1)
        return FAIL_DAMAGED(draft, "a primitive's %s are missing or of the wrong type",
                            places ? "positions" : "indices");
    if (count > MOST_MESH_POINTS)
        return FAIL_INPUT(draft->context,
                          "%s: it has over %d points or %d triangles; simplify the mesh",
                          draft->path, MOST_MESH_POINTS, MOST_MESH_TRIANGLES);
    const json_t *view_index = json_object_get(accessor, "bufferView");
    const json_t *view = json_array_get(json_object_get(root, "bufferViews"),
                                        (size_t)json_integer_value(view_index));
    const json_t *buffer =
        json_array_get(json_object_get(root, "buffers"),
                       (size_t)json_integer_value(json_object_get(view, "buffer")));
    double stride = json_number_value(json_object_get(view, "byteStride"));
    double start = json_number_value(json_object_get(accessor, "byteOffset"));
    double view_start = json_number_value(json_object_get(view, "byteOffset"));
    double view_length = json_number_value(json_object_get(view, "byteLength"));
    bool fits =
        json_is_integer(view_index) && json_is_integer(json_object_get(view, "buffer")) &&
        start >= 0 && view_start >= 0 &&
        start + larger(stride, width) * (double)(count - 1) + width <= view_length &&
        view_start + view_length <= json_number_value(json_object_get(buffer, "byteLength"));
    return fits || FAIL_DAMAGED(draft, "a primitive's values lie outside their buffer");
}

static bool strip_meshes(const Draft *draft, json_t *root) {
    size_t m, p;
    json_t *mesh, *primitive;
    json_array_foreach(json_object_get(root, "meshes"), m, mesh) {
        keep_only(mesh, KEYS("primitives"));
        json_array_foreach(json_object_get(mesh, "primitives"), p, primitive) {
            json_t *attributes = json_object_get(primitive, "attributes");
            const json_t *indices = json_object_get(primitive, "indices");
            keep_only(primitive, KEYS("attributes", "indices", "mode"));
            keep_only(attributes, KEYS("POSITION"));
            if (!check_accessor(draft, root, json_object_get(attributes, "POSITION"), true) ||
                (indices && !check_accessor(draft, root, indices, false)))
                return false;
        }
    }
    return true;
}

// assimp recurses through the nodes, so they must form shallow trees.
static bool check_hierarchy(Draft *draft, const json_t *nodes) {
    size_t count = json_array_size(nodes), n, c;
    size_t *parents = ARENA_NEW(&draft->scratch, size_t, count); // plus 1
    if (!parents)
        return FAIL_MEMORY(draft->context);
    json_t *node, *child;
    json_array_foreach(nodes, n, node) {
        json_array_foreach(json_object_get(node, "children"), c, child) {
            size_t index = (size_t)json_integer_value(child);
            if (index >= count || parents[index])
                return FAIL_DAMAGED(draft, "a child of node %zu is missing or has two parents", n);
            parents[index] = n + 1;
        }
    }
    for (n = 0; n < count; n++)
        for (size_t above = parents[n], depth = 0; above; above = parents[above - 1])
            if (++depth > DEEPEST_NODE)
                return FAIL_DAMAGED(draft, "its nodes form a loop, or nest over %d deep",
                                    DEEPEST_NODE);
    return true;
}

// The name sorts by mesh, then by node.
static bool name_nodes(Draft *draft, const json_t *nodes) {
    size_t n;
    json_t *node;
    json_array_foreach(nodes, n, node) {
        keep_only(node, KEYS("children", "mesh", "matrix", "translation", "rotation", "scale"));
        json_int_t mesh = json_integer_value(json_object_get(node, "mesh"));
        if (json_object_set_new(node, "name", json_sprintf("%012lld %012zu", mesh, n)))
            return FAIL_DAMAGED(draft, "node %zu is not an object", n);
    }
    return check_hierarchy(draft, nodes);
}

// A buffer's file is named as in a URI, relative to the mesh's own.
static bool anchor_buffers(Draft *draft, const json_t *buffers) {
    const char *slash = strrchr(draft->path, '/');
    int folder = slash ? (int)(slash - draft->path) + 1 : 0;
    size_t b;
    json_t *buffer;
    json_array_foreach(buffers, b, buffer) {
        const char *uri = json_string_value(json_object_get(buffer, "uri"));
        if (!(json_number_value(json_object_get(buffer, "byteLength")) <= MOST_MESH_BYTES))
            return FAIL_INPUT(draft->context, "%s: a buffer is over %d MB; simplify the mesh",
                              draft->path, MOST_MESH_BYTES >> 20);
        if (!uri || strncmp(uri, "data:", 5) == 0)
            continue;
        char *path = arena_format(&draft->scratch, "%.*s%s", folder, draft->path, uri);
        if (!path)
            return FAIL_MEMORY(draft->context);
        char *out = path + folder;
        for (; *uri; uri++) {
            bool escaped = *uri == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2;
            *out++ = escaped ? (char)strtol((char[3]){uri[1], uri[2], 0}, NULL, 16) : *uri;
            uri += escaped ? 2 : 0;
        }
        *out = 0;
        if (json_object_set_new(buffer, "uri", json_string(path)))
            return FAIL_DAMAGED(draft, "the path of a buffer is not UTF-8");
    }
    return true;
}

// What follows the JSON in a .glb is kept as it is.
static const struct aiScene *import_edited(Draft *draft, const json_t *root, const char *rest,
                                           size_t rest_size) {
    size_t length = json_dumpb(root, NULL, 0, JSON_COMPACT), padded = (length + 3) / 4 * 4;
    size_t size = JSON_START + padded + rest_size;
    char *bytes = ARENA_TAKE(&draft->scratch, char, size);
    if (!bytes) {
        (void)FAIL_MEMORY(draft->context);
        return NULL;
    }
    const uint32_t header[] = {0x46546C67, 2, (uint32_t)size, (uint32_t)padded, 0x4E4F534A};
    memcpy(bytes, header, sizeof header);
    memset(bytes + JSON_START, ' ', padded);
    json_dumpb(root, bytes + JSON_START, length, JSON_COMPACT);
    memcpy(bytes + JSON_START + padded, rest, rest_size);
    return rest_size ? import_scene(draft, bytes, size, "glb")
                     : import_scene(draft, bytes + JSON_START, length, "gltf");
}

typedef struct {
    const struct aiNode *node;
    Transform transform;
} Instance;

typedef struct {
    Instance *items;
    size_t count, capacity;
} Instances;

static bool list_instances(const struct aiNode *node, const Transform *outer,
                           Instances *instances) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    Mat3 turn = {{{m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}}};
    Transform own = {mat3_multiply(&outer->turn, &turn),
                     vec3_add(outer->shift, mat3_apply(&outer->turn, vec3(m->a4, m->b4, m->c4)))};
    if (!ARRAY_RESERVE(instances->items, instances->capacity, instances->count + 1))
        return false;
    instances->items[instances->count++] = (Instance){node, own};
    for (unsigned k = 0; k < node->mNumChildren; k++)
        if (!list_instances(node->mChildren[k], &own, instances))
            return false;
    return true;
}

static int compare_instances(const void *p, const void *q) {
    return strcmp(((const Instance *)p)->node->mName.data, ((const Instance *)q)->node->mName.data);
}

static bool add_instances(Draft *draft, const struct aiScene *scene) {
    const Transform unchanged = {.turn = mat3_diagonal(vec3(1, 1, 1))};
    Instances instances = {0};
    bool added = !scene->mRootNode || list_instances(scene->mRootNode, &unchanged, &instances) ||
                 FAIL_MEMORY(draft->context);
    if (instances.items)
        qsort(instances.items, instances.count, sizeof(Instance), compare_instances);
    for (size_t i = 0; added && instances.items && i < instances.count; i++) {
        const struct aiNode *node = instances.items[i].node;
        for (unsigned k = 0; added && k < node->mNumMeshes; k++)
            added = add_imported_mesh(draft, scene->mMeshes[node->mMeshes[k]],
                                      &instances.items[i].transform);
    }
    free(instances.items);
    return added;
}

static bool read_document(Draft *draft, json_t *root, const char *rest, size_t rest_size) {
    const char *version =
        json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    if (!version || *version != '2')
        return FAIL_DAMAGED(draft, "it is not glTF 2");
    if (!check_extensions(draft, root))
        return false;
    keep_only(root, KEYS("asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews",
                         "buffers"));
    if (!strip_meshes(draft, root) || !name_nodes(draft, json_object_get(root, "nodes")) ||
        !anchor_buffers(draft, json_object_get(root, "buffers")))
        return false;
    const struct aiScene *scene = import_edited(draft, root, rest, rest_size);
    if (!scene)
        return false;
    bool added = add_instances(draft, scene);
    aiReleaseImport(scene);
    return added;
}

static uint32_t word_at(const Draft *draft, size_t offset) {
    uint32_t word = UINT32_MAX;
    if (offset + sizeof word <= draft->size)
        memcpy(&word, draft->bytes + offset, sizeof word);
    return word;
}

bool read_gltf(Draft *draft) {
    bool binary = strncmp(draft->bytes, "glTF", 4) == 0;
    size_t start = binary ? JSON_START : 0;
    size_t end = binary ? start + word_at(draft, GLB_HEADER) : draft->size;
    if (end > draft->size ||
        (end < draft->size && end + CHUNK_HEADER + word_at(draft, end) > draft->size))
        return FAIL_DAMAGED(draft, "it is cut short");
    json_error_t error;
    json_t *root = json_loadb(draft->bytes + start, end - start, JSON_DISABLE_EOF_CHECK, &error);
    if (!root)
        return FAIL_DAMAGED(draft, "line %d of its JSON: %s", error.line, error.text);
    bool done = read_document(draft, root, draft->bytes + end, draft->size - end);
    json_decref(root);
    return done;
}
