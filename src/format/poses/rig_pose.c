#include <string.h>

#include "format/poses/rig.h"

Affine affine_of_columns(const double *m) {
    return (Affine){{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}},
                    {m[12], m[13], m[14]}};
}

static Vec3 affine_apply(const Affine *map, Vec3 point) {
    return vec3_add(mat3_apply(&map->linear, point), map->shift);
}

static Affine affine_compose(const Affine *outer, const Affine *inner) {
    return (Affine){mat3_multiply(&outer->linear, &inner->linear),
                    affine_apply(outer, inner->shift)};
}

static Vec3 vector_at(const double *values) {
    return vec3(values[0], values[1], values[2]);
}

static Affine local_map(const RigNode *node) {
    const json_t *list = node->moved ? NULL : json_object_get(node->source, "matrix");
    if (list) {
        double matrix[16];
        for (size_t k = 0; k < 16; k++)
            matrix[k] = json_number_value(json_array_get(list, k));
        return affine_of_columns(matrix);
    }
    const double *rotation = node->values[PROPERTY_ROTATION];
    Mat3 turn = quat_matrix(quat_normalize((Quat){rotation[3], vector_at(rotation)}));
    Mat3 scale = mat3_diagonal(vector_at(node->values[PROPERTY_SCALE]));
    return (Affine){mat3_multiply(&turn, &scale), vector_at(node->values[PROPERTY_TRANSLATION])};
}

void rig_set(const Rig *rig, const AnimationClip *clip, double time) {
    for (RigNode *node = rig->nodes; node < rig->nodes + rig->node_count; node++) {
        for (int p = 0; p < PROPERTY_COUNT; p++)
            memcpy(node->values[p], node->written[p], (size_t)node->widths[p] * sizeof(double));
        node->moved = false;
    }
    for (int k = 0; clip && k < clip->channel_count; k++) {
        const Channel *channel = &clip->channels[k];
        RigNode *node = &rig->nodes[channel->node];
        if (node->widths[channel->property])
            channel_evaluate(channel, time, node->values[channel->property]);
        node->moved = node->moved || channel->property != PROPERTY_WEIGHTS;
    }
    for (int k = 0; k < rig->node_count; k++) {
        RigNode *node = &rig->nodes[rig->order[k]];
        Affine local = local_map(node);
        node->world =
            node->parent < 0 ? local : affine_compose(&rig->nodes[node->parent].world, &local);
    }
    for (const RigSkin *skin = rig->skins; skin < rig->skins + rig->skin_count; skin++)
        for (int j = 0; j < skin->count; j++)
            skin->maps[j] =
                affine_compose(&rig->nodes[skin->nodes[j]].world, &skin->inverse_binds[j]);
}

// A skinned point ignores its own node, unless its whole piece has no weights.
int point_influences(const RigPiece *piece, int point, Influence influences[4 * MOST_JOINT_SETS]) {
    int count = 0;
    double total = 0;
    point = piece->leaders ? piece->leaders[point] : point;
    for (int k = 0; k < 4 * piece->set_count; k++) {
        double weight = piece->weights[k / 4].values[4 * point + k % 4];
        if (weight > 0) {
            int joint = (int)piece->joints[k / 4].values[4 * point + k % 4];
            influences[count++] = (Influence){joint, piece->skin->nodes[joint], weight};
            total += weight;
        }
    }
    for (int k = 0; k < count; k++)
        influences[k].weight /= total;
    if (!count)
        influences[count++] = (Influence){-1, piece->node, 1};
    return count;
}

static void add_places(const Accessor *places, double weight, Vec3 *points) {
    for (int p = 0; weight != 0 && p < places->count; p++)
        points[p] = vec3_add_scaled(points[p], weight, accessor_vector(places, p));
}

static Vec3 carry(const Rig *rig, const RigPiece *piece, int point, Vec3 own) {
    Influence influences[4 * MOST_JOINT_SETS];
    Vec3 sum = {0, 0, 0};
    for (int k = point_influences(piece, point, influences) - 1; k >= 0; k--) {
        int joint = influences[k].joint;
        const Affine *map = joint < 0 ? &rig->nodes[piece->node].world : &piece->skin->maps[joint];
        sum = vec3_add_scaled(sum, influences[k].weight, affine_apply(map, own));
    }
    return vec3(sum.x, 0 - sum.z, sum.y);
}

void rig_points(const Rig *rig, bool morphed, Vec3 *points) {
    for (const RigPiece *piece = rig->pieces; piece < rig->pieces + rig->piece_count; piece++) {
        memset(points, 0, (size_t)piece->places.count * sizeof *points);
        add_places(&piece->places, 1, points);
        for (int t = 0; morphed && t < piece->target_count; t++)
            add_places(&piece->targets[t], rig->nodes[piece->node].values[PROPERTY_WEIGHTS][t],
                       points);
        for (int p = 0; p < piece->places.count; p++)
            points[p] = carry(rig, piece, p, points[p]);
        points += piece->places.count;
    }
}
