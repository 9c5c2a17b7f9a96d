// An animated glTF 2 binary. Each mount is a node with a key at every row; a deforming body has a
// morph target for each. glTF has y up, so (x, y, z) is written as (x, z, -y).
#include <stdlib.h>

#include "base/json.h"
#include "report/render/film.h"

enum { FLOAT = 5126, UNSIGNED_INT = 5125, VERTEX_DATA = 34962, INDEX_DATA = 34963 };
// The weights of morph targets grow as the square of their count.
enum { MOST_TARGETS = 1000 };
static const double MOST_TARGET_BYTES = 1e9, MOST_BYTES = 2e9;

typedef struct {
    const Take *take;
    Arena *arena;
    float *words; // the binary chunk
    size_t word_count, capacity;
    json_t *nodes, *meshes, *materials, *accessors, *views, *samplers, *channels;
    int stride;       // of the rows that become morph targets
    json_int_t times; // the accessor of every row's time; -1 until it is needed
    bool failed;
} Glb;

static Vec3 y_up(Vec3 a) {
    return vec3(a.x, a.z, -a.y);
}

static void put(Glb *glb, double value) {
    glb->failed = glb->failed || (double)glb->word_count > MOST_BYTES / sizeof(float) ||
                  !ARRAY_RESERVE(glb->words, glb->capacity, glb->word_count + 1);
    if (!glb->failed)
        glb->words[glb->word_count++] = (float)value;
}

static void put_vector(Glb *glb, Vec3 a) {
    for (int k = 0; k < 3; k++)
        put(glb, AXIS(a, k));
}

static void put_index(Glb *glb, int index) {
    put(glb, 0);
    if (!glb->failed)
        memcpy(&glb->words[glb->word_count - 1], &index, sizeof index);
}

// Returns the new item's index.
static json_int_t append(json_t **list, json_t *item) {
    json_push(list, item);
    return (json_int_t)json_array_size(*list) - 1;
}

// Of the words that were put since `first`. `use` is 0 for an animation's.
static json_int_t add_accessor(Glb *glb, size_t first, int width, int use) {
    static const char *const TYPES[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4"};
    json_int_t words = (json_int_t)(glb->word_count - first);
    json_t *view = json_pack("{si sI sI}", "buffer", 0, "byteOffset", 4 * (json_int_t)first,
                             "byteLength", 4 * words);
    if (use)
        json_put(&view, "target", json_integer(use));
    json_t *accessor = json_pack("{sI si sI ss}", "bufferView", append(&glb->views, view),
                                 "componentType", use == INDEX_DATA ? UNSIGNED_INT : FLOAT, "count",
                                 words / width, "type", TYPES[width]);
    double low[4] = {INFINITY, INFINITY, INFINITY, INFINITY}, high[4];
    for (size_t k = 0; use != INDEX_DATA && k < (size_t)words; k++) {
        low[k % width] = smaller(low[k % width], glb->words[first + k]);
        high[k % width] =
            larger(k < (size_t)width ? -INFINITY : high[k % width], glb->words[first + k]);
    }
    if (use != INDEX_DATA && !glb->failed) {
        json_put(&accessor, "min", json_finite_array(low, width));
        json_put(&accessor, "max", json_finite_array(high, width));
    }
    return append(&glb->accessors, accessor);
}

static json_int_t add_material(Glb *glb, const Piece *piece) {
    Vec3 c = piece->colour;
    return append(&glb->materials,
                  json_pack("{so sb s{s[ffff] sf sf}}", "name",
                            json_text(glb->take->stage->mounts[piece->mount].name), "doubleSided",
                            true, "pbrMetallicRoughness", "baseColorFactor", c.x, c.y, c.z, 1.0,
                            "metallicFactor", 0.0, "roughnessFactor", 0.6));
}

static int target_count(const Glb *glb) {
    return (glb->take->row_count + glb->stride - 2) / glb->stride + 1;
}

static int target_row(const Glb *glb, int target) {
    return (int)smaller(target * glb->stride, glb->take->row_count - 1);
}

// Its vertices are the recording's points, in their order, and it rests as in the first row.
static void add_morphs(Glb *glb, const Figure *figure, const Course *course, json_t **primitive,
                       json_t **attributes) {
    json_t *targets = json_array();
    for (int target = 0; target < target_count(glb); target++) {
        size_t first = glb->word_count;
        for (int p = 0; p < figure->point_count; p++)
            put_vector(glb, y_up(vec3_sub(course->points[target_row(glb, target)][p],
                                          target ? course->points[0][p] : vec3(0, 0, 0))));
        json_t *accessor = json_integer(add_accessor(glb, first, 3, VERTEX_DATA));
        if (target)
            json_push(&targets, json_pack("{so}", "POSITION", accessor));
        else
            json_put(attributes, "POSITION", accessor);
    }
    if (target_count(glb) > 1)
        json_put(primitive, "targets", json_incref(targets));
    json_decref(targets);
}

static void add_vertices(Glb *glb, const Piece *piece, json_t **attributes) {
    const Figure *figure = piece->figure;
    for (int normals = 0; normals < 2; normals++) {
        size_t first = glb->word_count;
        for (int v = 0; v < figure->vertex_count; v++)
            put_vector(glb,
                       y_up(normals ? piece_normal(piece, figure->normals[figure->group_of[v]])
                                    : piece_point(piece, figure->points[figure->point_of[v]])));
        json_put(attributes, normals ? "NORMAL" : "POSITION",
                 json_integer(add_accessor(glb, first, 3, VERTEX_DATA)));
    }
}

static json_int_t add_colours(Glb *glb, const Figure *figure, bool by_point) {
    size_t first = glb->word_count;
    for (int k = 0; k < (by_point ? figure->point_count : figure->vertex_count); k++)
        put_vector(glb, by_point ? vec3(1, 1, 1) : figure->colours[k]);
    for (int v = 0; by_point && !glb->failed && v < figure->vertex_count; v++)
        for (int k = 0; k < 3; k++)
            glb->words[first + 3 * (size_t)figure->point_of[v] + (size_t)k] =
                (float)AXIS(figure->colours[v], k);
    return add_accessor(glb, first, 3, VERTEX_DATA);
}

static json_t *make_primitive(Glb *glb, const Piece *piece) {
    const Figure *figure = piece->figure;
    const Course *course = &glb->take->courses[piece->mount];
    json_t *attributes = json_object(),
           *primitive = json_pack("{sI}", "material", add_material(glb, piece));
    if (course->points)
        add_morphs(glb, figure, course, &primitive, &attributes);
    else
        add_vertices(glb, piece, &attributes);
    if (figure->colours)
        json_put(&attributes, "COLOR_0", json_integer(add_colours(glb, figure, course->points)));
    size_t first = glb->word_count;
    for (int k = 0; k < 3 * figure->triangle_count; k++) {
        int vertex = figure->triangles[k / 3][k % 3];
        put_index(glb, course->points ? figure->point_of[vertex] : vertex);
    }
    json_put(&primitive, "indices", json_integer(add_accessor(glb, first, 1, INDEX_DATA)));
    json_put(&primitive, "attributes", attributes);
    return primitive;
}

// From the take's first row. They must rise, even in single precision.
static json_int_t add_times(Glb *glb, int stride) {
    const Take *take = glb->take;
    size_t first = glb->word_count;
    float time = -1;
    for (int row = 0; row < take->row_count + stride - 1; row += stride) {
        double exact = take->time[(int)smaller(row, take->row_count - 1)] - take->time[0];
        put(glb, time = fmaxf((float)exact, nextafterf(time, INFINITY)));
    }
    return add_accessor(glb, first, 1, 0);
}

static void add_channel(Glb *glb, const char *property, size_t first, int width, int stride) {
    json_int_t values = add_accessor(glb, first, width, 0);
    if (stride == 1 && glb->times < 0)
        glb->times = add_times(glb, 1);
    json_int_t sampler =
        append(&glb->samplers,
               json_pack("{sI sI ss}", "input", stride == 1 ? glb->times : add_times(glb, stride),
                         "output", values, "interpolation", "LINEAR"));
    json_push(&glb->channels, json_pack("{sI s{sI ss}}", "sampler", sampler, "target", "node",
                                        (json_int_t)json_array_size(glb->nodes), "path", property));
}

static void animate_weights(Glb *glb) {
    size_t first = glb->word_count;
    for (int key = 0; key < target_count(glb); key++)
        for (int target = 1; target < target_count(glb); target++)
            put(glb, key == target);
    if (target_count(glb) > 1)
        add_channel(glb, "weights", first, 1, glb->stride);
}

static const char *const PROPERTIES[] = {"translation", "rotation", "scale"};

// Returns how many values it has.
static int property_of(Place place, int property, double values[4]) {
    Vec3 vector = property == 0   ? y_up(place.position)
                  : property == 1 ? y_up(place.turn.v)
                                  : vec3(place.stretch, 1, 1);
    memcpy(values, &vector, sizeof vector);
    values[3] = place.turn.w;
    return property == 1 ? 4 : 3;
}

static void animate_property(Glb *glb, const Course *course, int property) {
    size_t first = glb->word_count;
    double last[4] = {0}, values[4];
    int width = property_of(course->places[0], property, last);
    for (int row = 0; row < glb->take->row_count; row++) {
        double agreement = 0;
        property_of(course->places[row], property, values);
        for (int k = 0; width == 4 && k < 4; k++)
            agreement += last[k] * values[k];
        for (int k = 0; k < width; k++)
            put(glb, last[k] = agreement < 0 ? -values[k] : values[k]);
    }
    add_channel(glb, PROPERTIES[property], first, width, 1);
}

// A marker is an empty node.
static void add_node(Glb *glb, int index) {
    const Take *take = glb->take;
    const Mount *mount = &take->stage->mounts[index];
    const Course *course = &take->courses[index];
    json_t *primitives = json_array();
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++)
        if (piece->mount == index && piece->role != ROLE_MARKER)
            json_push(&primitives, make_primitive(glb, piece));
    glb->failed |= !primitives;
    bool has_mesh = json_array_size(primitives);
    if (has_mesh || (mount->kind == MOUNT_MARKER && !course->absent)) {
        json_t *node = json_pack("{so}", "name", json_text(mount->name));
        if (has_mesh)
            json_put(&node, "mesh",
                     json_integer(
                         append(&glb->meshes, json_pack("{so sO}", "name", json_text(mount->name),
                                                        "primitives", primitives))));
        bool is_link = mount->kind == MOUNT_ROD || mount->kind == MOUNT_SPRING;
        for (int property = 0; !course->points && property < 2 + is_link; property++) {
            double values[4];
            int width = property_of(course_row(course, 0), property, values);
            json_put(&node, PROPERTIES[property], json_finite_array(values, width));
            if (course->places)
                animate_property(glb, course, property);
        }
        if (course->points)
            animate_weights(glb);
        json_push(&glb->nodes, node);
    }
    json_decref(primitives);
}

static json_t *make_root(Glb *glb) {
    json_t *shown = json_array();
    for (size_t n = 0; n < json_array_size(glb->nodes); n++)
        json_push(&shown, json_integer((json_int_t)n));
    json_t *root = json_pack("{s{ss ss} si s[{so}] so so so so so s[{sI}]}", "asset", "version",
                             "2.0", "generator", "visviva", "scene", 0, "scenes", "nodes", shown,
                             "nodes", glb->nodes, "meshes", glb->meshes, "materials",
                             glb->materials, "accessors", glb->accessors, "bufferViews", glb->views,
                             "buffers", "byteLength", 4 * (json_int_t)glb->word_count);
    bool moves = !glb->channels || json_array_size(glb->channels);
    json_t *animations = json_pack("[{so so so}]", "name", json_text(glb->take->trajectory->label),
                                   "samplers", glb->samplers, "channels", glb->channels);
    if (moves)
        json_put(&root, "animations", json_incref(animations));
    json_decref(animations);
    return root;
}

static NamedBytes pack_chunks(const Glb *glb, const json_t *root) {
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    size_t length = json_dumpb(root, NULL, 0, JSON_COMPACT), padded = (length + 3) / 4 * 4;
    size_t binary = 4 * glb->word_count, size = HEADER + 2 * CHUNK_HEADER + padded + binary;
    char *bytes = length && glb->words && !glb->failed ? ARENA_TAKE(glb->arena, char, size) : NULL;
    if (bytes) {
        const uint32_t head[] = {0x46546C67, 2, (uint32_t)size, (uint32_t)padded, 0x4E4F534A},
                       second[] = {(uint32_t)binary, 0x004E4942};
        char *text = memset(mempcpy(bytes, head, sizeof head), ' ', padded);
        json_dumpb(root, text, length, JSON_COMPACT);
        memcpy(mempcpy(text + padded, second, sizeof second), glb->words, binary);
    }
    return (NamedBytes){"motion.glb", bytes, size};
}

static int choose_stride(const Film *film) {
    const Take *take = &film->take;
    double points = 0;
    for (int m = 0; m < take->stage->mount_count; m++)
        if (take->courses[m].points)
            points += take->stage->mounts[m].figure->point_count + MOST_TARGETS / 3.0;
    double most = clamp(MOST_TARGET_BYTES / (12 * points + 1), 1, MOST_TARGETS);
    int stride = points > 0 ? (int)larger(1, ceil((take->row_count - 1) / most)) : 1;
    if (stride > 1)
        context_warn(film->context,
                     "deforming bodies keep one row in %d of the %d; for all of them, write a part "
                     "at a time with --from and --to",
                     stride, take->row_count);
    return stride;
}

static bool make(Film *film) {
    Glb glb = {&film->take, film->arena, .stride = choose_stride(film), .times = -1};
    json_t **lists[] = {&glb.nodes, &glb.meshes,   &glb.materials, &glb.accessors,
                        &glb.views, &glb.samplers, &glb.channels};
    for (size_t k = 0; k < sizeof lists / sizeof *lists; k++)
        *lists[k] = json_array();
    for (int m = 0; m < film->take.stage->mount_count && !glb.failed; m++)
        add_node(&glb, m);
    json_t *root = make_root(&glb);
    NamedBytes file = pack_chunks(&glb, root);
    json_decref(root);
    free(glb.words);
    film->frames = film->take.row_count;
    if ((double)glb.word_count > MOST_BYTES / sizeof(float))
        return FAIL_INPUT(film->context,
                          "the .glb would be over %g GB; choose a part with --from and --to",
                          MOST_BYTES / 1e9);
    return film_add(film, file);
}

const RenderFormat FORMAT_GLB = {"glb", .make = make};
