// Soft bodies: their nodes, pins and loads. The nodes are laid out as the scene is read, so the
// numbers that place them must be constants.
#include "format/scene/reader.h"
#include "model/latent/latent_body.h"
#include "model/part.h"
#include "model/soft/material.h"

enum { USUAL_NODES = 300, FEWEST_NODES = 8 };

static const double FAR = 1e100; // stands for infinity

static bool check_node_count(Reader *reader, const Node *node, double count) {
    return reader->scene->node_count + count <= MOST_NODES ||
           FAIL_AT(reader->source, node,
                   "%.0f nodes are too many: a scene has at most %d in all; use fewer", count,
                   MOST_NODES);
}

static bool check_lattice(Reader *reader, const Node *shape, const Lattice *lattice,
                          LatticeResult result) {
    if (result == LATTICE_NO_MEMORY)
        return FAIL_MEMORY(reader->source->context);
    if (result == LATTICE_COINCIDENT)
        return FAIL_AT(reader->source, shape,
                       "points %d and %d coincide, counting from 0; remove one of them",
                       lattice->coincident.a, lattice->coincident.b);
    return result == LATTICE_MADE || FAIL_AT(reader->source, shape,
                                             "this shape encloses no volume, so it cannot be "
                                             "filled with nodes; give it a thickness, or close it");
}

static bool read_given_points(Reader *reader, const Node *body, SoftBody *soft) {
    const Node *shape = node_get(body, "shape");
    Arena *arena = &reader->scene->arena;
    Vec3 *points;
    int count;
    if (node_get(body, "nodes"))
        return FAIL_AT(reader->source, node_get(body, "nodes"),
                       "the given points are the nodes; remove \"nodes\"");
    if (!expect_keys(reader->source, shape, (Vocabulary){.known = WORDS("points", "radius")}) ||
        !read_points_file(reader, node_get(shape, "points"), &points, &count) ||
        !read_number(reader, node_get(shape, "radius"), (Use){"m", DOMAIN_NOT_NEGATIVE},
                     &soft->radius))
        return false;
    if (count < 2)
        return FAIL_AT(reader->source, shape,
                       "a soft body needs two points or more; for one, write `kind: particle`");
    return check_node_count(reader, shape, count) &&
           check_lattice(reader, shape, &soft->lattice,
                         lattice_of_points(arena, points, count, &soft->lattice));
}

static bool check_constant(Reader *reader, const Node *shape, const NumberId *ids, int count) {
    for (const NumberId *id = ids; id < ids + count; id++)
        if (reader->scene->numbers[*id].free || reader->scene->numbers[*id].column)
            return FAIL_AT(reader->source, shape,
                           "a soft body is filled with nodes once, so %s cannot be fitted or "
                           "read from the table; write a number",
                           reader->scene->numbers[*id].name);
    return true;
}

static bool fill_shape(Reader *reader, const Node *body, SoftBody *soft) {
    const Node *shape = node_get(body, "shape"), *nodes = node_get(body, "nodes");
    SceneBody solid = {0};
    Shape *parts;
    double count = USUAL_NODES;
    if (!read_constant(reader, nodes, &count) ||
        !check_node_count(reader, nodes ? nodes : body, count) ||
        !read_shape(reader, shape, &solid) || !READER_NEW(reader, parts, solid.part_count))
        return false;
    if (count < FEWEST_NODES)
        return FAIL_AT(reader->source, nodes, "%g nodes are too few; write %d or more", count,
                       FEWEST_NODES);
    Real *numbers;
    if (!READER_NEW(reader, numbers, reader->scene->number_count))
        return false;
    for (NumberId id = 0; id < reader->scene->number_count; id++)
        numbers[id] = real(reader->scene->numbers[id].value);
    if (!solid.part_count)
        return FAIL_AT(reader->source, shape,
                       "a soft body needs a shape; write {box: 0.1} or the like");
    for (int p = 0; p < solid.part_count; p++) {
        const ScenePart *part = &solid.parts[p];
        if (part->kind->unbounded)
            return FAIL_AT(reader->source, shape, "a plane cannot be filled with nodes; use a box");
        if (!check_constant(reader, shape, part->size, 3) ||
            !check_constant(reader, shape, part->placement.position, 3) ||
            !check_constant(reader, shape, part->placement.turn, 4))
            return false;
        parts[p] = part_shape(NULL, numbers, part, false);
    }
    return check_lattice(
        reader, shape, &soft->lattice,
        lattice_fill(&reader->scene->arena, parts, solid.part_count, (int)count, &soft->lattice));
}

static bool read_point(Reader *reader, const Node *node, Vec3 *point) {
    if (node && (node->kind != NODE_LIST || node->count != 3))
        return FAIL_AT(reader->source, node,
                       "expected a point in the body's frame; write [x, y, z]");
    for (int k = 0; node && k < 3; k++)
        if (node_is_infinite(node->items[k]))
            AXIS(*point, k) = *node->items[k]->text == '-' ? -FAR : FAR;
        else if (!read_constant(reader, node->items[k], &AXIS(*point, k)))
            return false;
    return true;
}

static bool read_pin_box(Reader *reader, const Node *node, SoftBody *soft) {
    const Lattice *lattice = &soft->lattice;
    Box box = {{-FAR, -FAR, -FAR}, {FAR, FAR, FAR}}, all = {*lattice->nodes, *lattice->nodes};
    if (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("min", "max")}) ||
        !read_point(reader, node_get(node, "min"), &box.low) ||
        !read_point(reader, node_get(node, "max"), &box.high))
        return false;
    bool holds_any = false;
    for (int i = 0; i < lattice->node_count; i++) {
        bool inside = box_is_within(&box, lattice->nodes[i], 1e-5 * lattice->spacing);
        soft->pinned[i] |= inside;
        holds_any |= inside;
        all = box_around(all, lattice->nodes[i]);
    }
    return holds_any || FAIL_AT(reader->source, node,
                                "this box holds no node; in the body's own frame they lie from "
                                "[%.4g, %.4g, %.4g] to "
                                "[%.4g, %.4g, %.4g], about %.3g m apart; move or widen it",
                                all.low.x, all.low.y, all.low.z, all.high.x, all.high.y, all.high.z,
                                lattice->spacing);
}

static bool read_pins(Reader *reader, const Node *node, SoftBody *soft) {
    int count = node_is_null(node) ? 0 : node_item_count(node);
    if (count && !READER_NEW(reader, soft->pinned, soft->lattice.node_count))
        return false;
    for (int k = 0; k < count; k++)
        if (!read_pin_box(reader, node_item(node, k), soft))
            return false;
    return true;
}

// A place well off the body is in another frame or unit, and no material is there to follow.
static bool expect_on_body(Reader *reader, const Node *node, const SoftBody *soft, Vec3 at) {
    double distance = vec3_length(vec3_sub(at, soft->center));
    return distance <= 2 * soft->size ||
           FAIL_AT(reader->source, node,
                   "`at` is %.3g m from the middle of a soft body that is %.3g m across; give it "
                   "in metres, in the body's own frame",
                   distance, soft->size);
}

static bool read_loads(Reader *reader, const Node *list, SoftBody *soft) {
    soft->load_count = node_is_null(list) ? 0 : node_item_count(list);
    if (!READER_NEW(reader, soft->loads, soft->load_count))
        return false;
    for (int k = 0; k < soft->load_count; k++) {
        const Node *node = node_item(list, k);
        Vec3 at = {0};
        if (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("at", "mass")}) ||
            !require_key(reader->source, node, "mass", "0.05") ||
            !read_point(reader, node_get(node, "at"), &at) ||
            !read_number(reader, node_get(node, "mass"), (Use){"kg", DOMAIN_NOT_NEGATIVE},
                         &soft->loads[k].mass))
            return false;
        if (!expect_on_body(reader, node, soft, at))
            return false;
        lattice_spread(&soft->lattice, at, &soft->loads[k].blend);
    }
    return true;
}

static bool check_volume(Reader *reader, const Node *node, const SoftBody *soft) {
    if (soft->lattice.cell_count)
        return true;
    if (!soft->material->kind->fields[0]->of_links)
        return FAIL_AT(reader->source, node_get(node, "shape"),
                       "these points lie in one plane and have no volume, which the "
                       "material \"%s\" needs; use `kind: springs`",
                       soft->material->name);
    return !node_get(node, "density") ||
           FAIL_AT(reader->source, node_get(node, "density"),
                   "these points lie in one plane and have no volume; write `mass` instead");
}

bool read_soft_body(Reader *reader, const Node *node, SceneBody *body) {
    Scene *scene = reader->scene;
    SoftBody *soft = &scene->softs[scene->soft_count++];
    const Node *shape = node_get(node, "shape");
    int material = 0, route = ROUTE_EITHER;
    if (scene->dimensions != 3)
        return FAIL_AT(reader->source, node,
                       "a soft body needs three dimensions; remove `dimensions: 2`");
    if (!expect_keys(
            reader->source, node,
            (Vocabulary){.known = WORDS("kind", "shape", "nodes", "material", "stiffness", "mass",
                                        "density", "pinned", "loads", "route", "position",
                                        "orientation", "velocity", "spin", "fixed", "driven")}) ||
        !require_key(reader->source, node, "shape", "{box: 0.1}") ||
        !read_material_name(reader, node, &material) ||
        !read_choice(reader->source, node_get(node, "route"),
                     (Vocabulary){.known = WORDS("either", "explicit", "implicit")}, &route))
        return false;
    *soft = (SoftBody){.body = (int)(body - scene->bodies),
                       .first_node = scene->node_count,
                       .material = &scene->materials[material],
                       .route = (Route)route};
    if (!(node_get(shape, "points") ? read_given_points : fill_shape)(reader, node, soft) ||
        !check_volume(reader, node, soft) ||
        !read_number(reader, node_get(node, "stiffness"), (Use){"", DOMAIN_POSITIVE},
                     &soft->stiffness) ||
        !read_pins(reader, node_get(node, "pinned"), soft))
        return false;
    body->soft = soft;
    body->spins = true;
    body->motion = MOTION_FIXED;
    body->point_count = soft->lattice.node_count;
    scene->node_count += body->point_count;
    scene->point_count += body->point_count;
    if (!soft_body_prepare(&scene->arena, soft))
        return FAIL_MEMORY(reader->source->context);
    soft->first_probe = scene->probe_count;
    scene->probe_count += soft->surface.count_with_inner;
    return read_loads(reader, node_get(node, "loads"), soft);
}

bool read_soft_marker(Reader *reader, const Node *node, SceneMarker *marker) {
    const SoftBody *soft = marker->body == WORLD ? NULL : reader->scene->bodies[marker->body].soft;
    Blend *blend;
    if (!soft)
        return true;
    for (int k = 0; k < 3; k++) {
        double value = reader->scene->numbers[marker->at[k]].value;
        AXIS(marker->blended_at, k) = isnan(value) ? AXIS(soft->center, k) : value;
    }
    if (!expect_on_body(reader, node, soft, marker->blended_at) || !READER_NEW(reader, blend, 1))
        return false;
    if (soft->latent)
        marker->blended_at = latent_attach(soft->latent, marker->blended_at, blend);
    else
        lattice_follow(&soft->lattice, marker->blended_at, blend);
    marker->blend = blend;
    return true;
}
