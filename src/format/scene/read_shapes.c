// A body's `shape`: one part, or a list of them.
#include <string.h>

#include "format/mesh/mesh_file.h"
#include "format/recording/recording_file.h"
#include "format/scene/paths.h"
#include "format/scene/reader.h"

enum { MOST_PART_KEYS = 32, MOST_BALLS = 10000 };

bool read_placement(Reader *reader, const Node *owner, Placement *placement) {
    const Node *orientation = node_get(owner, "orientation");
    if (!read_vector(reader, node_get(owner, "position"), "m", placement->position))
        return false;
    if (!orientation)
        return true;
    if (reader->scene->dimensions == 2)
        return read_number(reader, orientation, (Use){"rad", DOMAIN_ANY}, &placement->turn[0]);
    if (written_length(orientation) != 4)
        return FAIL_AT(reader->source, orientation,
                       "in 3D this is a quaternion; write 4 numbers, [w, x, y, z]");
    return read_numbers(reader, orientation, 4, (Use){"", DOMAIN_ANY}, placement->turn) &&
           (!all_zero(reader, placement->turn, 4) ||
            FAIL_AT(reader->source, orientation,
                    "a quaternion cannot be zero; write [1, 0, 0, 0] for no turn"));
}

static bool offer_kind(Reader *reader, const Node *node, const ShapeKind *offered,
                       const ShapeKind **kind) {
    if (!node_get(node, offered->name))
        return true;
    if (*kind)
        return FAIL_AT(reader->source, node,
                       "\"%s\" and \"%s\" are in one part; write a compound as a list of parts",
                       (*kind)->name, offered->name);
    *kind = offered;
    return true;
}

static bool find_kind(Reader *reader, const Node *node, const ShapeKind **kind) {
    const char *keys[MOST_PART_KEYS] = {0};
    int count = 0;
    if (node_get(node, "points"))
        return FAIL_AT(
            reader->source, node_get(node, "points"),
            "points are a body's whole shape, and not a part of it; remove the other parts");
    for (const ShapeKind *const *offered = SHAPE_KINDS; *offered; offered++) {
        keys[count++] = (*offered)->name;
        if (!offer_kind(reader, node, *offered, kind))
            return false;
    }
    if (!offer_kind(reader, node, &SHAPE_MESH, kind))
        return false;
    keys[count++] = SHAPE_MESH.name;
    keys[count++] = "position";
    keys[count++] = "orientation";
    if (!*kind || (*kind)->unbounded)
        keys[count++] = "offset";
    if (!*kind || has_edges(*kind))
        keys[count++] = "rounding";
    if (!*kind || *kind == &SHAPE_MESH) {
        keys[count++] = "scale";
        keys[count++] = "up";
    }
    if (!*kind)
        keys[count] = "points";
    if (node->kind == NODE_MAP && !expect_keys(reader->source, node, (Vocabulary){.known = keys}))
        return false;
    return *kind || FAIL_AT(reader->source, node,
                            "expected a shape and its size, found %s; write {sphere: 0.1}, "
                            "{box: 0.2} or the like",
                            node_description(reader->source, node));
}

static bool read_size(Reader *reader, const Node *size, ScenePart *part) {
    const Use length = {"m", DOMAIN_POSITIVE};
    int dimensions = reader->scene->dimensions;
    int count = part->kind->size_count[dimensions - 2];
    if (count == 0)
        return FAIL_AT(reader->source, size, "there is no \"%s\" in %dD; use another shape",
                       part->kind->name, dimensions);
    if (part->kind->unbounded)
        return read_vector(reader, size, "", part->size) &&
               (!all_zero(reader, part->size, 3) ||
                FAIL_AT(reader->source, size,
                        "a normal cannot be zero; point it away from the solid side"));
    bool is_cube = part->kind == &SHAPE_BOX && written_length(size) < 0;
    if (count > 1 && !is_cube)
        return read_numbers(reader, size, count, length, part->size);
    if (!read_number(reader, size, length, &part->size[0]))
        return false;
    for (int i = 1; i < count; i++)
        part->size[i] = part->size[0];
    return true;
}

// Looks back from the body that is being read, since bodies that share a file tend to be
// neighbours.
static const Mesh *find_mesh(const Scene *scene, const SceneBody *body, const char *path,
                             bool y_up) {
    bool listed = body >= scene->bodies && body < scene->bodies + scene->body_count;
    for (long b = listed ? body - scene->bodies : scene->body_count - 1; b >= 0; b--)
        for (int p = 0; p < scene->bodies[b].part_count; p++) {
            const Mesh *mesh = scene->bodies[b].parts[p].mesh;
            if (mesh && mesh->y_up == y_up && strcmp(mesh->path, path) == 0)
                return mesh;
        }
    return NULL;
}

bool fail_as_file_did(Reader *reader, const Node *file, const Context *own) {
    return own->status == STATUS_BAD_INPUT ? FAIL_AT(reader->source, file, "%s", own->message)
                                           : FAIL_RUN(reader->source->context, "%s", own->message);
}

static bool load_mesh(Reader *reader, const Node *file, const char *path, bool y_up,
                      const Mesh **mesh) {
    Context *context = reader->source->context, own = {0};
    *mesh = mesh_read(&own, &reader->scene->arena, path, y_up);
    if (!*mesh)
        return fail_as_file_did(reader, file, &own);
    if (!(*mesh)->surface.triangle_count)
        return FAIL_AT(
            reader->source, file, "the mesh has no volume and no surface: %s; use another file",
            (*mesh)->triangle_count ? "none of its faces has an area"
                                    : "it has no faces, and its points lie in one plane");
    if (!(*mesh)->triangle_count)
        context_warn(context, "%s:%d: %s has points but no faces, so its convex hull is used",
                     reader->scene->path, file->line, path);
    return true;
}

static bool read_mesh(Reader *reader, const Node *node, const SceneBody *body, ScenePart *part) {
    const Node *file = node_get(node, "mesh"), *scale = node_get(node, "scale"),
               *up = node_get(node, "up");
    const Use factor = {"", DOMAIN_POSITIVE};
    const char *written = NULL;
    if (reader->scene->dimensions == 2)
        return FAIL_AT(reader->source, file, "there is no \"mesh\" in 2D; use another shape");
    if (!read_word(reader->source, file, &written))
        return false;
    int y_up = is_gltf_path(written);
    if (!read_choice(reader->source, up, (Vocabulary){.known = WORDS("z", "y")}, &y_up) ||
        !(scale ? read_number(reader, scale, factor, part->size)
                : add_default(reader, "scale", factor, 1, part->size)))
        return false;
    if (!y_up && is_gltf_path(written))
        return FAIL_AT(reader->source, up,
                       "glTF always has y up; remove \"up\", and turn the part with `orientation`");
    const char *path = path_beside(&reader->scene->arena, reader->scene->path, written);
    if (!path)
        return FAIL_MEMORY(reader->source->context);
    part->mesh = find_mesh(reader->scene, body, path, y_up);
    return part->mesh || load_mesh(reader, file, path, y_up, &part->mesh);
}

static bool read_part(Reader *reader, const Node *node, const SceneBody *body, ScenePart *part) {
    return find_kind(reader, node, &part->kind) &&
           (part->kind == &SHAPE_MESH
                ? read_mesh(reader, node, body, part)
                : read_size(reader, node_get(node, part->kind->name), part)) &&
           read_number(reader, node_get(node, "offset"), (Use){"m", DOMAIN_ANY}, &part->offset) &&
           read_number(reader, node_get(node, "rounding"), (Use){"m", DOMAIN_NOT_NEGATIVE},
                       &part->rounding) &&
           read_placement(reader, node, &part->placement);
}

bool read_points_file(Reader *reader, const Node *file, Vec3 **points, int *count) {
    const char *written = "";
    Context own = {0};
    if (!read_word(reader->source, file, &written))
        return false;
    const char *path = path_beside(&reader->scene->arena, reader->scene->path, written);
    if (!path)
        return FAIL_MEMORY(reader->source->context);
    return points_read(&own, &reader->scene->arena, path, points, count) ||
           fail_as_file_did(reader, file, &own);
}

// A ball at each point.
static bool read_balls(Reader *reader, const Node *node, SceneBody *body) {
    const Node *file = node_get(node, "points");
    Vec3 *points;
    NumberId radius = 0;
    int count = 0;
    if (reader->scene->dimensions == 2)
        return FAIL_AT(reader->source, file, "there are no \"points\" in 2D; list some spheres");
    if (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("points", "radius")}) ||
        !require_key(reader->source, node, "radius", "0.01") ||
        !read_number(reader, node_get(node, "radius"), (Use){"m", DOMAIN_POSITIVE}, &radius) ||
        !read_points_file(reader, file, &points, &count))
        return false;
    if (count > MOST_BALLS)
        return FAIL_AT(reader->source, file,
                       "%d points are more than the %d that a rigid body takes; use a mesh", count,
                       MOST_BALLS);
    if (!READER_NEW(reader, body->parts, count))
        return false;
    for (; body->part_count < count; body->part_count++) {
        ScenePart *part = &body->parts[body->part_count];
        *part = (ScenePart){.kind = &SHAPE_SPHERE, .size = {radius}};
        for (int k = 0; k < 3; k++)
            if (!add_default(reader, "points", (Use){"m", DOMAIN_ANY},
                             AXIS(points[body->part_count], k), &part->placement.position[k]))
                return false;
    }
    return true;
}

bool read_shape(Reader *reader, const Node *node, SceneBody *body) {
    if (node_is_null(node) || strcmp(node->text, "none") == 0)
        return true;
    if (node_get(node, "points"))
        return read_balls(reader, node, body);
    body->part_count = node_item_count(node);
    if (!READER_NEW(reader, body->parts, body->part_count))
        return false;
    for (int i = 0; i < body->part_count; i++)
        if (!read_part(reader, node_item(node, i), body, &body->parts[i]))
            return false;
    return true;
}
