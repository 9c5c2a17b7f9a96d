// Nodes that never move against each other form a group. The base is the first group that carries
// any surface, going down from the top of the scene towards most of the surface: a chest's box, a
// door's frame. A body that is skinned all over has too little that is rigid, and so has none.
#include "format/poses/rig.h"

static const double STILL = 1e-4;      // a change of a property that counts as none
static const double LEAST_BASE = 0.05; // of the surface
static const double RIGID_WEIGHT = 0.999;

// The top of the scene is the node after the last.
typedef struct {
    bool moves;
    int group, heaviest; // its group's top node; the child with most area below it, or -1
    double area, below;  // carried by the group that it heads; by it and its descendants
} Branch;

static bool channel_moves(const Channel *channel, const double *written) {
    int stride = channel->interpolation == INTERPOLATE_SPLINE ? 3 : 1;
    for (int key = 0; key < channel->times.count; key++) {
        const float *value = &channel->values[(key * stride + stride / 2) * channel->width];
        double apart = 0, opposed = 0, size = 0; // q and -q are one rotation
        for (int k = 0; k < channel->width; k++) {
            apart += fabs(value[k] - written[k]);
            opposed += fabs(value[k] + written[k]);
            size += fabs(written[k]);
        }
        if ((channel->property == PROPERTY_ROTATION ? smaller(apart, opposed) : apart) >
            STILL * (size + 0.01))
            return true;
    }
    return false;
}

static int parent_of(const Rig *rig, int node) {
    return rig->nodes[node].parent < 0 ? rig->node_count : rig->nodes[node].parent;
}

static void find_groups(const Rig *rig, const Animation *animation, Branch *branches) {
    for (int n = 0; n <= rig->node_count; n++)
        branches[n] = (Branch){.group = n, .heaviest = -1};
    for (int c = 0; c < animation->clip_count; c++)
        for (int k = 0; k < animation->clips[c].channel_count; k++) {
            const Channel *channel = &animation->clips[c].channels[k];
            if (channel->property != PROPERTY_WEIGHTS &&
                channel_moves(channel, rig->nodes[channel->node].written[channel->property]))
                branches[channel->node].moves = true;
        }
    for (int k = 0; k < rig->node_count; k++) {
        int n = rig->order[k];
        if (!branches[n].moves)
            branches[n].group = branches[parent_of(rig, n)].group;
    }
}

static void weigh_branches(const Rig *rig, const double *areas, Branch *branches) {
    Influence influences[4 * MOST_JOINT_SETS];
    for (const RigPiece *piece = rig->pieces; piece < rig->pieces + rig->piece_count; piece++)
        for (int p = 0; p < piece->places.count; p++, areas++)
            for (int k = point_influences(piece, p, influences) - 1; k >= 0; k--) {
                Branch *own = &branches[influences[k].node];
                own->below += influences[k].weight * *areas;
                branches[own->group].area += influences[k].weight * *areas;
            }
    for (int k = rig->node_count - 1; k >= 0; k--) {
        int n = rig->order[k];
        Branch *parent = &branches[parent_of(rig, n)];
        parent->below += branches[n].below;
        if (parent->heaviest < 0 || branches[n].below >= branches[parent->heaviest].below)
            parent->heaviest = n;
    }
}

// Returns the area of the points that follow the group alone; if `clearing`, the others get none.
static double rigid_area(const Rig *rig, const Branch *branches, int group, bool clearing,
                         double *areas) {
    Influence influences[4 * MOST_JOINT_SETS];
    double total = 0;
    for (const RigPiece *piece = rig->pieces; piece < rig->pieces + rig->piece_count; piece++)
        for (int p = 0; p < piece->places.count; p++, areas++) {
            double weight = 0;
            for (int k = point_influences(piece, p, influences) - 1; k >= 0; k--)
                weight += branches[influences[k].node].group == group ? influences[k].weight : 0;
            if (weight > RIGID_WEIGHT)
                total += *areas;
            else if (clearing)
                *areas = 0;
        }
    return total;
}

bool keep_base(Arena *scratch, const Rig *rig, const Animation *animation, double *areas) {
    Branch *branches = ARENA_TAKE(scratch, Branch, rig->node_count + 1);
    if (!branches)
        return false;
    find_groups(rig, animation, branches);
    weigh_branches(rig, areas, branches);
    int top = rig->node_count;
    while (branches[top].area == 0 && branches[top].heaviest >= 0)
        top = branches[top].heaviest;
    if (rigid_area(rig, branches, top, false, areas) > LEAST_BASE * branches[rig->node_count].below)
        rigid_area(rig, branches, top, true, areas);
    return true;
}
