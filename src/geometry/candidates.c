#include "geometry/candidates.h"

#include <stdint.h>

// Lengths, as shares of Candidates.size.
static const double SAME_GAP = 1e-6;
static const double SAME_POINT = 1e-3;
static const double TOUCHING = 1e-4; // a smaller gap may bear load

// Feet are candidates that touch.
enum { SPREAD_FEET = 12, MOST_FEET = MOST_CANDIDATES - MOST_TOUCHES };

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

static bool is_foot(const Candidates *candidates, const Candidate *candidate) {
    return candidate->meeting.gap < TOUCHING * candidates->size;
}

static int count_feet(const Candidates *candidates) {
    int feet = 0;
    for (int k = 0; k < candidates->count; k++)
        feet += is_foot(candidates, &candidates->items[k]);
    return feet;
}

// With `sign` 1 the least gap, and with -1 the largest.
static int extreme(const Candidates *candidates, int sign) {
    int found = 0;
    for (int k = 1; k < candidates->count; k++)
        if (sign * candidates->items[k].meeting.gap < sign * candidates->items[found].meeting.gap)
            found = k;
    return found;
}

const Candidate *candidates_deepest(const Candidates *candidates) {
    return candidates->count ? &candidates->items[extreme(candidates, 1)] : NULL;
}

static void drop(Candidates *candidates, int k) {
    candidates->items[k] = candidates->items[--candidates->count];
}

// The foot that is furthest from the first `kept`; ties go by name, so the choice lasts.
static int next_foot(const Candidates *candidates, int kept) {
    const Candidate *items = candidates->items;
    double rooms[MOST_CANDIDATES], most = 0;
    for (int k = kept; k < candidates->count; k++) {
        rooms[k] = is_foot(candidates, &items[k]) ? INFINITY : -1;
        for (int other = 0; other < kept; other++)
            rooms[k] = smaller(rooms[k], distance_square(candidates, &items[k], &items[other]));
        most = larger(most, rooms[k]);
    }
    int best = -1;
    for (int k = kept; k < candidates->count; k++)
        if (rooms[k] >= 0.999 * most && (best < 0 || items[k].id < items[best].id))
            best = k;
    return best;
}

static void keep(Candidates *candidates, int chosen, int *kept) {
    Candidate moved = candidates->items[*kept];
    candidates->items[(*kept)++] = candidates->items[chosen];
    candidates->items[chosen] = moved;
}

// Leaves some that are far apart, and the deepest if it has sunk below those.
static void thin_feet(Candidates *candidates) {
    double held = INFINITY;
    int kept = 0;
    while (kept < SPREAD_FEET) {
        keep(candidates, next_foot(candidates, kept), &kept);
        held = smaller(held, candidates->items[kept - 1].meeting.gap);
    }
    if (candidates_deepest(candidates)->meeting.gap < held - SAME_GAP * candidates->size)
        keep(candidates, extreme(candidates, 1), &kept);
    for (int k = candidates->count - 1; k >= kept; k--)
        if (is_foot(candidates, &candidates->items[k]))
            drop(candidates, k);
}

void candidates_begin(Candidates *candidates, double size, double margin) {
    candidates->size = size;
    candidates->margin = margin;
    candidates->limit = larger(margin, TOUCHING * size);
    candidates->count = 0;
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
    candidates->items[candidates->count++] = added;
    int feet = count_feet(candidates);
    if (candidates->count - feet >= MOST_TOUCHES) {
        int widest = extreme(candidates, -1);
        candidates->limit = smaller(candidates->limit, candidates->items[widest].meeting.gap);
        drop(candidates, widest);
    }
    if (feet >= MOST_FEET)
        thin_feet(candidates);
}

// An unsteady candidate counts only where no steady one with its normal is as close.
static void drop_unsteady(Candidates *candidates) {
    Candidate *items = candidates->items;
    for (int k = candidates->count - 1; k >= 0; k--)
        for (int other = 0; items[k].rank == RANK_UNSTEADY && other < candidates->count; other++)
            if (items[other].rank != RANK_UNSTEADY &&
                is_better(candidates, &items[other], &items[k]) &&
                vec3_dot(items[other].meeting.normal, items[k].meeting.normal) > 0.999) {
                drop(candidates, k);
                break;
            }
}

void candidates_choose(Candidates *candidates) {
    drop_unsteady(candidates);
    if (count_feet(candidates) > SPREAD_FEET + 1)
        thin_feet(candidates);
    while (candidates->count > MOST_TOUCHES)
        drop(candidates, extreme(candidates, -1));
    for (int k = candidates->count - 1; k >= 0; k--)
        if (!(candidates->items[k].meeting.gap < candidates->margin))
            drop(candidates, k);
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
