#include "kinematics/general/layout.h"

static const double TOUCHING = 0.04;

static void add_seam(Layout *layout, bool (*joined)[MOST_PIECES], int a, int b, Seams *seams) {
    if (joined[a][b] || seams->count == MOST_SEAMS)
        return;
    joined[a][b] = joined[b][a] = true;
    layout->pieces[a].degree++;
    layout->pieces[b].degree++;
    bool swaps = vec3_length(layout->pieces[a].half) > vec3_length(layout->pieces[b].half);
    seams->items[seams->count++] = (Seam){swaps ? b : a, .b = swaps ? a : b};
}

static double gap_between(const Layout *layout, const Patches *patches, int a, int b) {
    return layout->gaps[a][b] + (patches ? (patches->touches[a][b] ? -1 : 1) : 0);
}

// First a tree of the narrowest gaps, then every other pair that touches.
static void choose_pairs(Layout *layout, const Patches *patches, Seams *seams) {
    int count = layout->partition->count;
    bool joined[MOST_PIECES][MOST_PIECES] = {0}, reached[MOST_PIECES] = {true};
    for (int grown = 1; grown < count; grown++) {
        int from = 0, to = -1;
        for (int a = 0; a < count; a++)
            for (int b = 0; reached[a] && b < count; b++)
                if (!reached[b] && (to < 0 || gap_between(layout, patches, a, b) <
                                                  gap_between(layout, patches, from, to)))
                    from = a, to = b;
        if (to >= 0) {
            reached[to] = true;
            add_seam(layout, joined, from, to, seams);
        }
    }
    for (int b = 1; b < count; b++)
        for (int a = 0; a < b; a++)
            if (gap_between(layout, patches, a, b) < TOUCHING)
                add_seam(layout, joined, a, b, seams);
}

bool seams_find(Arena *arena, const Samples *samples, const Partition *partition, SeamLevel level,
                const Patches *patches, Random *random, Seams *seams) {
    Layout *layout = ARENA_NEW(arena, Layout, 1);
    double *touch = ARENA_TAKE(arena, double, samples->count);
    *seams = (Seams){.items = ARENA_TAKE(arena, Seam, MOST_SEAMS + 1)};
    if (!layout || !touch || !seams->items)
        return false;
    layout->samples = samples;
    layout->partition = partition;
    layout->level = level;
    if (!layout_measure(arena, layout))
        return false;
    choose_pairs(layout, patches, seams);
    if (level == LEVEL_COMPONENTS) {
        int largest = partition_largest(samples, partition);
        seams->items[seams->count++] = (Seam){largest, .b = largest};
    }
    seams->views = ARENA_NEW(arena, SeamView, seams->count);
    for (int k = 0; seams->views && k < seams->count; k++)
        seam_describe(layout, random, touch, &seams->items[k], &seams->views[k]);
    return seams->views;
}

void seams_span(const Seams *seams, const double *costs, int piece_count, int root, int *order,
                int *through) {
    bool reached[MOST_PIECES] = {0};
    reached[order[0] = root] = true;
    through[root] = -1;
    for (int grown = 1; grown < piece_count; grown++) {
        int best = -1;
        for (int k = 0; k < seams->count; k++)
            if (reached[seams->items[k].a] != reached[seams->items[k].b] &&
                (best < 0 || costs[k] < costs[best]))
                best = k;
        const Seam *seam = &seams->items[best];
        order[grown] = reached[seam->a] ? seam->b : seam->a;
        reached[order[grown]] = true;
        through[order[grown]] = best;
    }
}

// A turn changes its sign in a mirror.
static double handedness(const Mat3 *axes) {
    return vec3_dot(mat3_row(axes, 0), vec3_cross(mat3_row(axes, 1), mat3_row(axes, 2)));
}

void seam_twist_out(const Seam *seam, const double *own, double *outer) {
    Vec3 twist[2] = {0};
    for (int k = 0; k < 3; k++) {
        Vec3 axis = mat3_row(&seam->axes, k);
        twist[0] = vec3_add_scaled(twist[0], handedness(&seam->axes) * own[k], axis);
        twist[1] = vec3_add_scaled(twist[1], vec3_length(seam->half) * own[3 + k], axis);
    }
    twist[1] = vec3_sub(twist[1], vec3_cross(twist[0], seam->origin));
    memcpy(outer, twist, sizeof twist);
}

void seam_twist_in(const Seam *seam, const double *outer, double *own) {
    Vec3 twist[2];
    memcpy(twist, outer, sizeof twist);
    twist[1] = vec3_add(twist[1], vec3_cross(twist[0], seam->origin));
    twist[0] = vec3_scale(handedness(&seam->axes), mat3_apply(&seam->axes, twist[0]));
    twist[1] = vec3_scale(1 / vec3_length(seam->half), mat3_apply(&seam->axes, twist[1]));
    memcpy(own, twist, sizeof twist);
}
