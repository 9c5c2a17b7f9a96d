// A body's `shape`: one part, or a list of them.
#include <string.h>

#include "format/scene/reader.h"

enum { MOST_PART_KEYS = 32 };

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

static bool find_kind(Reader *reader, const Node *node, const ShapeKind **kind) {
    const char *keys[MOST_PART_KEYS] = {0};
    int count = 0;
    for (const ShapeKind *const *offered = SHAPE_KINDS; *offered; offered++) {
        keys[count++] = (*offered)->name;
        if (!node_get(node, (*offered)->name))
            continue;
        if (*kind)
            return FAIL_AT(reader->source, node,
                           "\"%s\" and \"%s\" are in one part; write a compound as a list of parts",
                           (*kind)->name, (*offered)->name);
        *kind = *offered;
    }
    keys[count++] = "position";
    keys[count++] = "orientation";
    if (!*kind || (*kind)->unbounded)
        keys[count] = "offset";
    if (node->kind == NODE_MAP &&
        !expect_keys(reader->source, node, (Vocabulary){keys, WORDS("mesh", "points")}))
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

static bool read_part(Reader *reader, const Node *node, ScenePart *part) {
    return find_kind(reader, node, &part->kind) &&
           read_size(reader, node_get(node, part->kind->name), part) &&
           read_number(reader, node_get(node, "offset"), (Use){"m", DOMAIN_ANY}, &part->offset) &&
           read_placement(reader, node, &part->placement);
}

bool read_shape(Reader *reader, const Node *node, SceneBody *body) {
    if (node_is_null(node) || strcmp(node->text, "none") == 0)
        return true;
    body->part_count = node_item_count(node);
    if (!READER_NEW(reader, body->parts, body->part_count))
        return false;
    for (int i = 0; i < body->part_count; i++)
        if (!read_part(reader, node_item(node, i), &body->parts[i]))
            return false;
    return true;
}
