#include "geometry/candidates.h"

#include <stdint.h>

// Lengths, as shares of Candidates.size.
static const double SAME_GAP = 1e-6;
static const double SAME_POINT = 1e-3;
static const double LEVEL = 1e-4; // gaps this close to the least may all bear load

enum { MOST_FEET = 12 };

// Two meshes have too many pairs of features to number, so the name is a hash of 31 bits.
static int touch_id(const Meeting *meeting) {
    const PlacedFeature *a = meeting->features[0], *b = meeting->features[1];
    bool sense = a->local.type == FEATURE_RIM && b->local.type == FEATURE_EDGE &&
                 vec3_dot(meeting->normal,
                          vec3_cross(curve_tangent(a, meeting->points[0]), b->direction)) > 0;
    uint64_t pair = (uint64_t)(2 * a->local.id + sense) << 32 | (uint32_t)b->local.id;
    return (int)(pair * 0x9E3779B97F4A7C15u >> 33);
}

// m^2; a turn of the normal counts as the arc that it makes on a ball of the size.
static double distance_square(const Candidates *candidates, const Candidate *p,
                              const Candidate *q) {
    Vec3 offset = vec3_sub(p->point, q->point),
         turn = vec3_sub(p->meeting.normal, q->meeting.normal);
    return vec3_dot(offset, offset) + candidates->size * candidates->size * vec3_dot(turn, turn);
}

static bool is_better(const Candidates *candidates, const Candidate *p, const Candidate *q) {
    if (fabs(p->meeting.gap - q->meeting.gap) > SAME_GAP * candidates->size)
        return p->meeting.gap < q->meeting.gap;
    return p->rank != q->rank ? p->rank < q->rank : p->id < q->id;
}

void candidates_add(Candidates *candidates, const Meeting *meeting, int rank) {
    Candidate added = {{*meeting->features[0], *meeting->features[1]},
                       *meeting,
                       meeting_point(meeting),
                       touch_id(meeting),
                       rank};
    double near = SAME_POINT * candidates->size;
    for (Candidate *old = candidates->items; old < candidates->items + candidates->count; old++)
        if (old->id == added.id || distance_square(candidates, old, &added) < near * near) {
            if (is_better(candidates, &added, old))
                *old = added;
            return;
        }
    if (candidates->count == MOST_CANDIDATES)
        candidates_choose(candidates);
    candidates->items[candidates->count++] = added;
}

static int deepest_from(const Candidates *candidates, int first, double above) {
    int deepest = -1;
    for (int k = first; k < candidates->count; k++) {
        double gap = candidates->items[k].meeting.gap;
        if (gap > above && (deepest < 0 || gap < candidates->items[deepest].meeting.gap))
            deepest = k;
    }
    return deepest;
}

const Candidate *candidates_deepest(const Candidates *candidates) {
    return candidates->count ? &candidates->items[deepest_from(candidates, 0, -INFINITY)] : NULL;
}

// An unsteady candidate counts only where no steady one with its normal is as close.
static void drop_unsteady(Candidates *candidates) {
    Candidate *items = candidates->items;
    for (int k = candidates->count - 1; k >= 0; k--)
        for (int other = 0; items[k].rank == RANK_UNSTEADY && other < candidates->count; other++)
            if (items[other].rank != RANK_UNSTEADY &&
                is_better(candidates, &items[other], &items[k]) &&
                vec3_dot(items[other].meeting.normal, items[k].meeting.normal) > 0.999) {
                items[k] = items[--candidates->count];
                break;
            }
}

// The one under `level` that is furthest from those kept; ties go by name, so the choice lasts.
static int next_foot(const Candidates *candidates, int kept, double level) {
    const Candidate *items = candidates->items;
    int best = -1;
    double most = 0;
    for (int k = kept; k < candidates->count; k++) {
        if (items[k].meeting.gap > level)
            continue;
        double room = kept ? INFINITY : 1;
        for (int other = 0; other < kept; other++)
            room = smaller(room, distance_square(candidates, &items[k], &items[other]));
        if (best < 0 || room > 1.001 * most ||
            (room > 0.999 * most && items[k].id < items[best].id)) {
            best = k;
            most = room;
        }
    }
    return best;
}

static void keep(Candidates *candidates, int chosen, int *kept) {
    Candidate moved = candidates->items[*kept];
    candidates->items[(*kept)++] = candidates->items[chosen];
    candidates->items[chosen] = moved;
}

void candidates_choose(Candidates *candidates) {
    drop_unsteady(candidates);
    if (candidates->count <= MOST_TOUCHES)
        return;
    double least = candidates_deepest(candidates)->meeting.gap, held = INFINITY;
    double level = least + LEVEL * candidates->size;
    int kept = 0, next;
    while (kept < MOST_FEET && (next = next_foot(candidates, kept, level)) >= 0) {
        held = smaller(held, candidates->items[next].meeting.gap);
        keep(candidates, next, &kept);
    }
    if (least < held - SAME_GAP * candidates->size)
        keep(candidates, deepest_from(candidates, kept, -INFINITY), &kept);
    while (kept < MOST_TOUCHES && (next = deepest_from(candidates, kept, level)) >= 0) {
        keep(candidates, next, &kept);
        if (kept == MOST_TOUCHES)
            candidates->limit = smaller(candidates->limit, candidates->items[kept - 1].meeting.gap);
    }
    candidates->count = kept;
}

void candidates_touch(Tape *tape, Candidates *candidates, Manifold *manifold) {
    candidates_choose(candidates);
    manifold->count = candidates->count;
    for (int k = 0; k < candidates->count; k++) {
        Candidate *candidate = &candidates->items[k];
        for (int side = 0; side < 2; side++)
            candidate->meeting.features[side] = &candidate->features[side];
        manifold->touches[k] = meeting_touch(tape, &candidate->meeting, candidate->id);
    }
}
