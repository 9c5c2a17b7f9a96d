// An OBJ's colours are its points' or its materials' Kd, a PLY's its points', and a glTF's its
// materials' base colours times its points'. Textures are not read.
#include "format/mesh/mesh_colours.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "format/mesh/draft.h"
#include "format/poses/gltf_data.h"
#include "format/scene/paths.h"

enum { MOST_MATERIALS = 256, MOST_MATERIAL_BYTES = 16 << 20 };
static const Vec3 UNPAINTED = {0.6, 0.6, 0.6};

struct Paint {
    const Mesh *mesh;
    Vec3 *of_points, *of_triangles;
    bool has_points, has_triangles;
    const char *names[MOST_MATERIALS];
    Vec3 colours[MOST_MATERIALS];
    int material_count;
};

void draft_paint_point(const Draft *draft, Vec3 colour) {
    Paint *paint = draft->paint;
    if (!paint || draft->point_count > paint->mesh->point_count)
        return;
    bool in_bytes = larger(colour.x, larger(colour.y, colour.z)) > 1.5;
    paint->of_points[draft->point_count - 1] =
        colour_from_srgb(vec3_scale(in_bytes ? 1.0 / 255 : 1, colour));
    paint->has_points = true;
}

static const char *trimmed(Arena *arena, const char *text) {
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return arena_format(arena, "%.*s", (int)length, text);
}

static void read_material_line(Draft *draft, char *line, const char **name) {
    Paint *paint = draft->paint;
    const char *keyword = strtok_r(line, " \t", &line);
    if (keyword && strcmp(keyword, "newmtl") == 0)
        *name = trimmed(&draft->scratch, line);
    if (!keyword || strcmp(keyword, "Kd") != 0 || !*name || paint->material_count == MOST_MATERIALS)
        return;
    Vec3 colour;
    for (int k = 0; k < 3; k++) {
        const char *word = strtok_r(NULL, " \t", &line);
        if (!word || !text_to_number(word, &AXIS(colour, k)))
            return;
    }
    paint->names[paint->material_count] = *name;
    paint->colours[paint->material_count++] = colour_from_srgb(colour);
}

// Meshes are often passed on without this file, so its absence is no fault.
void draft_read_materials(Draft *draft, const char *file) {
    const char *written = draft->paint ? trimmed(&draft->scratch, file) : NULL, *name = NULL;
    const char *path = written ? path_beside(&draft->scratch, draft->path, written) : NULL;
    struct stat status;
    FileBytes bytes = {0};
    Context quiet = {0};
    char *text = NULL;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= MOST_MATERIAL_BYTES && file_bytes_read(&quiet, path, &bytes) &&
        bytes.size)
        text = arena_format(&draft->scratch, "%.*s", (int)bytes.size, bytes.bytes);
    free(bytes.bytes);
    for (char *line; text && (line = strsep(&text, "\r\n"));)
        read_material_line(draft, line, &name);
}

void draft_paint_triangles(const Draft *draft, int first, const char *material) {
    Paint *paint = draft->paint;
    if (!paint || !material || draft->triangle_count > paint->mesh->triangle_count)
        return;
    material += strspn(material, " \t");
    for (int m = 0; m < paint->material_count; m++) {
        size_t length = strlen(paint->names[m]);
        if (strncmp(material, paint->names[m], length) != 0 ||
            material[length + strspn(material + length, " \t")])
            continue;
        for (int t = first; t < draft->triangle_count; t++)
            paint->of_triangles[t] = paint->colours[m];
        paint->has_triangles = true;
    }
}

// Counts how often each mesh is shown. The mesh reader has checked that the nodes form trees.
static void count_instances(const Gltf *gltf, const json_t *indices, int depth, int *instances) {
    size_t k;
    json_t *index;
    json_array_foreach(indices, k, index) {
        const json_t *node = gltf_item(gltf->root, "nodes", index);
        const json_t *mesh = json_object_get(node, "mesh");
        if (gltf_item(gltf->root, "meshes", mesh))
            instances[json_integer_value(mesh)]++;
        if (depth < 256)
            count_instances(gltf, json_object_get(node, "children"), depth + 1, instances);
    }
}

// `painted` counts the points so far.
static bool paint_primitive(Gltf *gltf, const json_t *primitive, Paint *paint, int *painted) {
    const json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *places =
        gltf_item(gltf->root, "accessors", json_object_get(attributes, "POSITION"));
    const json_t *own = json_object_get(attributes, "COLOR_0");
    const json_t *material =
        json_object_get(gltf_item(gltf->root, "materials", json_object_get(primitive, "material")),
                        "pbrMetallicRoughness");
    const json_t *base = json_object_get(material, "baseColorFactor");
    json_int_t count = json_integer_value(json_object_get(places, "count"));
    Accessor colours = {0};
    int width =
        strcmp(gltf_text(gltf_item(gltf->root, "accessors", own), "type"), "VEC3") == 0 ? 3 : 4;
    if (own && !gltf_accessor(gltf, own, width, "colours", &colours))
        return false;
    if (json_object_get(material, "baseColorTexture"))
        base = NULL;
    for (int p = 0; p < count && *painted < paint->mesh->point_count; p++, ++*painted)
        for (int k = 0; (base || own) && k < 3; k++) {
            double value = (base ? json_number_value(json_array_get(base, (size_t)k)) : 1) *
                           (p < colours.count ? colours.values[p * width + k] : 1);
            AXIS(paint->of_points[*painted], k) = fmin(fmax(value, 0), 1);
            paint->has_points = true;
        }
    return true;
}

static bool paint_primitives(Gltf *gltf, Paint *paint) {
    const json_t *meshes = json_object_get(gltf->root, "meshes");
    const json_t *scene =
        json_array_get(json_object_get(gltf->root, "scenes"),
                       (size_t)json_integer_value(json_object_get(gltf->root, "scene")));
    int *instances = ARENA_NEW(&gltf->arena, int, json_array_size(meshes)), painted = 0;
    if (!instances)
        return FAIL_MEMORY(gltf->context);
    count_instances(gltf, json_object_get(scene, "nodes"), 0, instances);
    size_t m, p;
    json_t *mesh, *primitive;
    json_array_foreach(meshes, m, mesh) {
        for (int k = 0; k < instances[m]; k++)
            json_array_foreach(json_object_get(mesh, "primitives"), p, primitive) {
                if (!paint_primitive(gltf, primitive, paint, &painted))
                    return false;
            }
    }
    return true;
}

static bool read_paint(Context *context, Paint *paint) {
    bool done;
    if (is_gltf_path(paint->mesh->path)) {
        Gltf gltf;
        done = gltf_open(context, paint->mesh->path, &gltf) && paint_primitives(&gltf, paint);
        gltf_close(&gltf);
    } else {
        Draft draft = {context, paint->mesh->path, .paint = paint};
        done = draft_read(&draft);
        draft_free(&draft);
    }
    return done;
}

MeshColours mesh_colours(Context *context, Arena *arena, const Mesh *mesh) {
    Paint paint = {mesh, .of_points = ARENA_TAKE(arena, Vec3, mesh->point_count),
                   .of_triangles = ARENA_TAKE(arena, Vec3, mesh->triangle_count)};
    if (!paint.of_points || !paint.of_triangles)
        return (MeshColours){0};
    for (int p = 0; p < mesh->point_count; p++)
        paint.of_points[p] = UNPAINTED;
    for (int t = 0; t < mesh->triangle_count; t++)
        paint.of_triangles[t] = UNPAINTED;
    Context own = {0};
    if (read_paint(&own, &paint))
        return (MeshColours){paint.has_points ? paint.of_points : NULL,
                             paint.has_triangles ? paint.of_triangles : NULL};
    context_warn(context, "a mesh is drawn without its colours: %s", own.message);
    return (MeshColours){0};
}
