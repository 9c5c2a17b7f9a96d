#include "kinematics/generator/assembly.h"

#include <stdlib.h>

static const double PART_OPEN_CHANCE = 0.2; // of an object, at rest
static const double UNMOVED_CHANCE = 0.25;  // of one of several joints, in a frame

static Style draw_style(Assembly *a) {
    Style style = {.cell = INFINITY, .divisions = 1};
    double kind = between(a, 0, 1);
    if (kind < 0.4)
        style.cell = scale_between(a, 0.07, 0.4);
    else if (kind < 0.6)
        style.divisions = count_between(a, 2, 4);
    style.unevenness = chance(a, 0.35) ? between(a, 0.2, 0.9) : 0;
    style.sides = 2 * count_between(a, 3, 10);
    style.gap = chance(a, 0.3) ? 0 : scale_between(a, 0.0007, 0.03);
    style.panels = chance(a, 0.55);
    style.overlaps = chance(a, 0.3);
    style.sheets = chance(a, 0.08);
    style.hinges = chance(a, 0.35);
    style.handles = chance(a, 0.45);
    return style;
}

void assembly_start(Assembly *a, Random random) {
    *a = (Assembly){.random = random, .member_count = 1};
    a->style = draw_style(a);
}

void assembly_free(Assembly *a) {
    free(a->points);
    free(a->owners);
    free(a->faces);
    arena_free(&a->scratch);
}

Vec3 any_direction(Assembly *a) {
    double z = between(a, -1, 1), angle = between(a, 0, 2 * M_PI), radius = sqrt(1 - z * z);
    return vec3(radius * cos(angle), radius * sin(angle), z);
}

int add_point(Assembly *a, Vec3 point) {
    if (a->out_of_memory || !ARRAY_RESERVE(a->points, a->point_capacity, a->point_count + 1) ||
        !ARRAY_RESERVE(a->owners, a->owner_capacity, a->point_count + 1)) {
        a->out_of_memory = true;
        return 0;
    }
    a->points[a->point_count] = point;
    a->owners[a->point_count] = a->current;
    return a->point_count++;
}

void add_triangle(Assembly *a, int p, int q, int r) {
    if (p == q || q == r || r == p)
        return;
    if (a->out_of_memory || !ARRAY_RESERVE(a->faces, a->face_capacity, a->face_count + 1))
        a->out_of_memory = true;
    else
        memcpy(a->faces[a->face_count++], (int[3]){p, q, r}, sizeof *a->faces);
}

void add_quad(Assembly *a, int p, int q, int r, int s) {
    bool other_diagonal = a->style.unevenness > 0 && chance(a, 0.5);
    add_triangle(a, p, q, other_diagonal ? s : r);
    add_triangle(a, other_diagonal ? q : p, r, s);
}

void turn_points(Assembly *a, int first, Vec3 pivot, Vec3 turn) {
    Quat q = quat_exp(turn);
    for (int p = first; p < a->point_count; p++)
        a->points[p] = vec3_add(pivot, quat_apply(q, vec3_sub(a->points[p], pivot)));
}

// With no room for a part, what follows is fixed to its parent.
static int begin_member(Assembly *a, Member member) {
    if (a->member_count == MOST_MEMBERS)
        return a->current = member.parent;
    a->members[a->member_count] = member;
    return a->current = a->member_count++;
}

int begin_hinged(Assembly *a, int parent, Vec3 pivot, Vec3 axis, double low, double high) {
    return begin_member(a, (Member){parent, false, pivot, axis, low, high, 0});
}

int begin_sliding(Assembly *a, int parent, Vec3 axis, double low, double high) {
    return begin_member(
        a, (Member){.parent = parent, .slides = true, .axis = axis, .low = low, .high = high});
}

static void place_members(const Assembly *a, const double *coordinates, Vec3 *points) {
    Quat turns[MOST_MEMBERS] = {quat_identity()};
    Vec3 shifts[MOST_MEMBERS] = {{0, 0, 0}};
    for (int m = 1; m < a->member_count; m++) {
        const Member *member = &a->members[m];
        Vec3 move = vec3_scale(coordinates[member->mirrors ? member->mirrors : m], member->axis);
        Quat turn = member->slides ? quat_identity() : quat_exp(move);
        Vec3 shift =
            member->slides ? move : vec3_sub(member->pivot, quat_apply(turn, member->pivot));
        turns[m] = quat_multiply(turns[member->parent], turn);
        shifts[m] = vec3_add(shifts[member->parent], quat_apply(turns[member->parent], shift));
    }
    for (int p = 0; p < a->point_count; p++)
        points[p] = vec3_add(quat_apply(turns[a->owners[p]], a->points[p]), shifts[a->owners[p]]);
}

// Each frame takes its turn's joint from its own stretch of the range, and the others anywhere.
void pose_joints(Assembly *a, int frames, Vec3 *points) {
    double rest[MOST_MEMBERS] = {0}, coordinates[MOST_MEMBERS] = {0};
    int free_members[MOST_MEMBERS] = {0}, free_count = 0;
    bool part_open = chance(a, PART_OPEN_CHANCE);
    for (int m = 1; m < a->member_count; m++) {
        if (!a->members[m].mirrors)
            free_members[free_count++] = m;
        if (part_open)
            rest[m] = 0.7 * between(a, a->members[m].low, a->members[m].high);
    }
    place_members(a, rest, points);
    int start = random_below(&a->random, frames);
    for (int frame = 1; frame < frames; frame++) {
        for (int k = 0; k < free_count; k++) {
            const Member *member = &a->members[free_members[k]];
            bool leads = k == (start + frame) % free_count;
            double share = between(a, 0, 1);
            if (leads)
                share = ((start + frame) % (frames - 1) + share) / (frames - 1);
            coordinates[free_members[k]] = leads || !chance(a, UNMOVED_CHANCE)
                                               ? member->low + share * (member->high - member->low)
                                               : rest[free_members[k]];
        }
        place_members(a, coordinates, &points[(ptrdiff_t)frame * a->point_count]);
    }
}
