#include <stdio.h>
#include <stdlib.h>

#include "format/poses/rig.h"
#include "geometry/lattice/point_tree.h"

static const json_t *mesh_of(const Gltf *gltf, const RigNode *node) {
    return gltf_item(gltf->root, "meshes", json_object_get(node->source, "mesh"));
}

static bool read_node(Gltf *gltf, RigNode *node) {
    const json_t *mesh = mesh_of(gltf, node);
    const json_t *primitive = json_array_get(json_object_get(mesh, "primitives"), 0);
    const int widths[PROPERTY_COUNT] = {3, 4, 3, gltf_count(primitive, "targets")};
    for (int p = 0; p < PROPERTY_COUNT; p++) {
        const json_t *list = json_object_get(node->source, PROPERTY_NAMES[p]);
        list = list || p != PROPERTY_WEIGHTS ? list : json_object_get(mesh, "weights");
        node->widths[p] = widths[p];
        if (!(node->written[p] = ARENA_TAKE(&gltf->arena, double, 2 * widths[p])))
            return FAIL_MEMORY(gltf->context);
        node->values[p] = node->written[p] + widths[p];
        for (int k = 0; k < widths[p]; k++)
            node->written[p][k] = list ? json_number_value(json_array_get(list, (size_t)k))
                                       : p == PROPERTY_SCALE || (p == PROPERTY_ROTATION && k == 3);
    }
    return true;
}

// The mesh reader has checked that the nodes form trees.
static bool read_nodes(Gltf *gltf, Rig *rig) {
    for (int n = 0; n < rig->node_count; n++) {
        rig->nodes[n].source = json_array_get(json_object_get(gltf->root, "nodes"), (size_t)n);
        rig->nodes[n].parent = -1;
        if (!read_node(gltf, &rig->nodes[n]))
            return false;
    }
    size_t index;
    json_t *child;
    for (int n = 0; n < rig->node_count; n++)
        json_array_foreach(json_object_get(rig->nodes[n].source, "children"), index, child) {
            rig->nodes[json_integer_value(child)].parent = n;
        }
    int listed = 0;
    for (int n = 0; n < rig->node_count; n++)
        if (rig->nodes[n].parent < 0)
            rig->order[listed++] = n;
    for (int k = 0; k < listed; k++)
        json_array_foreach(json_object_get(rig->nodes[rig->order[k]].source, "children"), index,
                           child) {
            rig->order[listed++] = (int)json_integer_value(child);
        }
    return true;
}

static bool read_skin(Gltf *gltf, const json_t *source, RigSkin *skin) {
    skin->count = gltf_count(source, "joints");
    skin->nodes = ARENA_TAKE(&gltf->arena, int, skin->count);
    skin->inverse_binds = ARENA_TAKE(&gltf->arena, Affine, skin->count);
    skin->maps = ARENA_TAKE(&gltf->arena, Affine, skin->count);
    if (!skin->nodes || !skin->inverse_binds || !skin->maps)
        return FAIL_MEMORY(gltf->context);
    const json_t *index = json_object_get(source, "inverseBindMatrices");
    Accessor matrices = {.count = skin->count};
    if (index && !gltf_accessor(gltf, index, 16, "inverse bind matrices", &matrices))
        return false;
    for (int j = 0; j < skin->count; j++) {
        const json_t *joint = json_array_get(json_object_get(source, "joints"), (size_t)j);
        if (!gltf_item(gltf->root, "nodes", joint) || j >= matrices.count)
            return FAIL_GLTF(gltf, "joint %d of a skin has no node or no inverse bind matrix", j);
        skin->nodes[j] = (int)json_integer_value(joint);
        double matrix[16];
        for (int k = 0; k < 16; k++)
            matrix[k] = matrices.values ? matrices.values[16 * j + k] : (double)(k % 5 == 0);
        skin->inverse_binds[j] = affine_of_columns(matrix);
    }
    return true;
}

static bool read_for_points(Gltf *gltf, const RigPiece *piece, const json_t *index, int width,
                            const char *what, Accessor *accessor) {
    return gltf_accessor(gltf, index, width, what, accessor) &&
           (accessor->count == piece->places.count ||
            FAIL_GLTF(gltf, "a primitive has %d points but %d %s", piece->places.count,
                      accessor->count, what));
}

static bool read_influences(Gltf *gltf, const json_t *attributes, RigPiece *piece) {
    for (int set = 0;; piece->set_count = ++set) {
        char joints_key[32], weights_key[32];
        snprintf(joints_key, sizeof joints_key, "JOINTS_%d", set);
        snprintf(weights_key, sizeof weights_key, "WEIGHTS_%d", set);
        if (!json_object_get(attributes, joints_key))
            return true;
        if (set == MOST_JOINT_SETS)
            return FAIL_GLTF(gltf, "a point follows over %d joints", 4 * MOST_JOINT_SETS);
        Accessor *joints = &piece->joints[set], *weights = &piece->weights[set];
        if (!read_for_points(gltf, piece, json_object_get(attributes, joints_key), 4, "joints",
                             joints) ||
            !read_for_points(gltf, piece, json_object_get(attributes, weights_key), 4,
                             "skin weights", weights))
            return false;
        for (int k = 0; k < 4 * joints->count; k++)
            if (weights->values[k] > 0 &&
                !(joints->values[k] >= 0 && (double)joints->values[k] < piece->skin->count))
                return FAIL_GLTF(gltf, "a point follows joint %g, of a skin that has %d",
                                 joints->values[k], piece->skin->count);
    }
}

static bool has_weights(const RigPiece *piece, int point) {
    Influence influences[4 * MOST_JOINT_SETS];
    point_influences(piece, point, influences);
    return influences[0].joint >= 0;
}

// Exporters leave some points with weights of zero or NaN. Each follows the nearest that has any.
static bool find_leaders(Gltf *gltf, RigPiece *piece) {
    int count = piece->places.count, weighted = 0;
    for (int p = 0; p < count; p++)
        weighted += has_weights(piece, p);
    if (weighted == 0 || weighted == count)
        return true;
    Vec3 *places = ARENA_TAKE(&gltf->arena, Vec3, count);
    int *groups = ARENA_TAKE(&gltf->arena, int, count),
        *leaders = ARENA_TAKE(&gltf->arena, int, count);
    if (!places || !groups || !leaders)
        return FAIL_MEMORY(gltf->context);
    for (int p = 0; p < count; p++) {
        places[p] = accessor_vector(&piece->places, p);
        groups[p] = has_weights(piece, p);
    }
    PointTree tree;
    if (!point_tree_build(&gltf->arena, places, count, &tree))
        return FAIL_MEMORY(gltf->context);
    point_tree_group(&tree, groups);
    for (int p = 0; p < count; p++)
        leaders[p] = groups[p] ? p : points_near(&tree, p, 1, INFINITY).points[0];
    piece->leaders = leaders;
    return true;
}

static bool read_piece(Gltf *gltf, const Rig *rig, const json_t *primitive, RigPiece *piece) {
    const RigNode *node = &rig->nodes[piece->node];
    const json_t *attributes = json_object_get(primitive, "attributes");
    if (!gltf_accessor(gltf, json_object_get(attributes, "POSITION"), 3, "positions",
                       &piece->places))
        return false;
    piece->target_count =
        (int)smaller(gltf_count(primitive, "targets"), node->widths[PROPERTY_WEIGHTS]);
    if (!(piece->targets = ARENA_NEW(&gltf->arena, Accessor, piece->target_count)))
        return FAIL_MEMORY(gltf->context);
    for (int t = 0; t < piece->target_count; t++) {
        const json_t *target = json_array_get(json_object_get(primitive, "targets"), (size_t)t);
        const json_t *index = json_object_get(target, "POSITION");
        if (index && !read_for_points(gltf, piece, index, 3, "morph offsets", &piece->targets[t]))
            return false;
    }
    const json_t *skin = json_object_get(node->source, "skin");
    if (!skin)
        return true;
    if (!gltf_item(gltf->root, "skins", skin))
        return FAIL_GLTF(gltf, "the skin of node %d is missing", piece->node);
    piece->skin = &rig->skins[json_integer_value(skin)];
    return read_influences(gltf, attributes, piece) && find_leaders(gltf, piece);
}

typedef struct {
    json_int_t mesh;
    int node;
} Shown;

static int compare_shown(const void *p, const void *q) {
    const Shown *a = p, *b = q;
    return a->mesh != b->mesh ? (a->mesh > b->mesh) - (a->mesh < b->mesh) : a->node - b->node;
}

// The scene's nodes that have meshes, by mesh and then by node. Returns -1 when memory runs out.
static int list_shown(Gltf *gltf, const Rig *rig, Shown *shown) {
    bool *in_scene = ARENA_NEW(&gltf->arena, bool, rig->node_count);
    if (!in_scene)
        return -1;
    const json_t *scene =
        json_array_get(json_object_get(gltf->root, "scenes"),
                       (size_t)json_integer_value(json_object_get(gltf->root, "scene")));
    size_t index;
    json_t *top;
    json_array_foreach(json_object_get(scene, "nodes"), index, top) {
        if (gltf_item(gltf->root, "nodes", top))
            in_scene[json_integer_value(top)] = true;
    }
    int count = 0;
    for (int k = 0; k < rig->node_count; k++) {
        int n = rig->order[k];
        const RigNode *node = &rig->nodes[n];
        in_scene[n] = in_scene[n] || (node->parent >= 0 && in_scene[node->parent]);
        if (in_scene[n] && mesh_of(gltf, node))
            shown[count++] = (Shown){json_integer_value(json_object_get(node->source, "mesh")), n};
    }
    qsort(shown, (size_t)count, sizeof *shown, compare_shown);
    return count;
}

static bool read_pieces(Gltf *gltf, int point_count, Rig *rig) {
    Shown *shown = ARENA_TAKE(&gltf->arena, Shown, rig->node_count);
    int shown_count = shown ? list_shown(gltf, rig, shown) : -1;
    size_t total = 0, index;
    for (int k = 0; k < shown_count; k++)
        total += (size_t)gltf_count(mesh_of(gltf, &rig->nodes[shown[k].node]), "primitives");
    if (shown_count < 0 || !(rig->pieces = ARENA_NEW(&gltf->arena, RigPiece, total)))
        return FAIL_MEMORY(gltf->context);
    double found = 0;
    for (int k = 0; k < shown_count; k++) {
        json_t *primitive;
        json_array_foreach(json_object_get(mesh_of(gltf, &rig->nodes[shown[k].node]), "primitives"),
                           index, primitive) {
            RigPiece *piece = &rig->pieces[rig->piece_count++];
            piece->node = shown[k].node;
            if (!read_piece(gltf, rig, primitive, piece))
                return false;
            found += piece->places.count;
        }
    }
    return found == point_count ||
           FAIL_GLTF(gltf, "its nodes hold %.0f points, but its mesh has %d", found, point_count);
}

// A channel may weigh the targets of a node that has none; it is then passed over.
static bool check_widths(const Gltf *gltf, const Animation *animation, const Rig *rig) {
    for (int c = 0; c < animation->clip_count; c++)
        for (int k = 0; k < animation->clips[c].channel_count; k++) {
            const Channel *channel = &animation->clips[c].channels[k];
            int width = rig->nodes[channel->node].widths[channel->property];
            if (width && width != channel->width)
                return FAIL_GLTF(gltf, "node %d has %d morph targets, but a channel weighs %d",
                                 channel->node, width, channel->width);
        }
    return true;
}

bool rig_read(Gltf *gltf, const Animation *animation, int point_count, Rig *rig) {
    *rig = (Rig){.node_count = gltf_count(gltf->root, "nodes"),
                 .skin_count = gltf_count(gltf->root, "skins")};
    rig->nodes = ARENA_NEW(&gltf->arena, RigNode, rig->node_count);
    rig->order = ARENA_NEW(&gltf->arena, int, rig->node_count);
    rig->skins = ARENA_NEW(&gltf->arena, RigSkin, rig->skin_count);
    if (!rig->nodes || !rig->order || !rig->skins)
        return FAIL_MEMORY(gltf->context);
    for (int s = 0; s < rig->skin_count; s++)
        if (!read_skin(gltf, json_array_get(json_object_get(gltf->root, "skins"), (size_t)s),
                       &rig->skins[s]))
            return false;
    return read_nodes(gltf, rig) && check_widths(gltf, animation, rig) &&
           read_pieces(gltf, point_count, rig);
}
