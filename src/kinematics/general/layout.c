#include "kinematics/general/layout.h"

enum { TRIED_NORMALS = 12 };
static const double FAR = 0.15; // beyond which a box stands for its piece

Box piece_bounds(const Samples *samples, const Piece *piece, const Mat3 *axes) {
    Vec3 first = mat3_apply(axes, samples->places[piece->members[0]]);
    Box box = {first, first};
    for (int k = 1; k < piece->count; k++)
        box = box_around(box, mat3_apply(axes, samples->places[piece->members[k]]));
    return box;
}

static double area_facing(const Samples *samples, const Piece *piece, Vec3 direction) {
    double sum = 0;
    for (int k = 0; k < piece->count; k++) {
        int i = piece->members[k];
        sum += fabs(vec3_dot(samples->normals[i], direction)) > 0.99 ? samples->areas[i] : 0;
    }
    return sum;
}

// The commonest of some of its normals, made square to `other`; or else `fallback`.
static Vec3 commonest_normal(const Samples *samples, const Piece *piece, Vec3 other,
                             Vec3 fallback) {
    double most = 0;
    for (int k = 0, tried = 0; k < piece->count && tried < TRIED_NORMALS; k++) {
        Vec3 normal = samples->normals[piece->members[(k * 7919) % piece->count]];
        normal = vec3_add_scaled(normal, -vec3_dot(normal, other), other);
        if (vec3_length(normal) < 0.9)
            continue;
        tried++;
        normal = vec3_scale(1 / vec3_length(normal), normal);
        double area = area_facing(samples, piece, normal);
        fallback = area > most ? normal : fallback;
        most = larger(most, area);
    }
    return fallback;
}

static Mat3 axes_by_normals(const Samples *samples, const Piece *piece, const Mat3 *principal) {
    Vec3 rows[3] = {commonest_normal(samples, piece, vec3(0, 0, 0), mat3_row(principal, 2))};
    Vec3 across = vec3_cross(rows[0], mat3_row(principal, 0));
    if (vec3_length(across) < 0.5)
        across = vec3_cross(rows[0], mat3_row(principal, 1));
    rows[1] =
        commonest_normal(samples, piece, rows[0], vec3_scale(1 / vec3_length(across), across));
    rows[2] = vec3_cross(rows[0], rows[1]);
    Mat3 axes;
    memcpy(&axes, rows, sizeof axes);
    return axes;
}

static double padded_volume(Box box) {
    Vec3 size = vec3_sub(box.high, box.low);
    double pad = 0.02 * vec3_length(size);
    return (size.x + pad) * (size.y + pad) * (size.z + pad);
}

// Along its flat faces, unless its principal axes give a clearly smaller box.
static void fit_box(const Samples *samples, Vec3 *scratch, Piece *piece) {
    for (int k = 0; k < piece->count; k++) {
        scratch[k] = samples->places[piece->members[k]];
        piece->area += samples->areas[piece->members[k]];
    }
    Mat3 principal = principal_axes(scratch, piece->count, &piece->mean);
    Mat3 axes = axes_by_normals(samples, piece, &principal);
    if (padded_volume(piece_bounds(samples, piece, &principal)) <
        0.9 * padded_volume(piece_bounds(samples, piece, &axes)))
        axes = principal;
    Box box = piece_bounds(samples, piece, &axes);
    Vec3 half = vec3_scale(0.5, vec3_sub(box.high, box.low));
    for (int k = 0; k < 3; k++) {
        int rank = 0;
        for (int other = 0; other < 3; other++)
            rank +=
                other < k ? AXIS(half, other) >= AXIS(half, k) : AXIS(half, other) > AXIS(half, k);
        Vec3 axis = mat3_row(&axes, k);
        memcpy(piece->axes.at[rank], &axis, sizeof axis);
        AXIS(piece->half, rank) = AXIS(half, k);
        piece->center = vec3_add_scaled(piece->center, AXIS(box.low, k) + AXIS(half, k), axis);
        piece->squareness += area_facing(samples, piece, axis) / (piece->area + 1e-12);
    }
}

// Two bounds from below: the distance to its box, and that to its samples less their spacing.
static double distance_to(const Samples *samples, const Piece *piece, Vec3 place) {
    Vec3 own = mat3_apply(&piece->axes, vec3_sub(place, piece->center));
    double to_box = vec3_length(vec3(larger(fabs(own.x) - piece->half.x, 0),
                                     larger(fabs(own.y) - piece->half.y, 0),
                                     larger(fabs(own.z) - piece->half.z, 0)));
    if (to_box > FAR)
        return to_box;
    double spacing = 0.8 * sqrt(piece->area / piece->count), least = INFINITY;
    double enough = pow(to_box + spacing, 2);
    for (int k = 0; k < piece->count && least > enough; k++) {
        Vec3 way = vec3_sub(samples->places[piece->members[k]], place);
        least = smaller(least, vec3_dot(way, way));
    }
    return larger(to_box, sqrt(least) - spacing);
}

// Floyd and Warshall's, with the widest gap of a chain as its length.
static void measure_clearances(Layout *layout) {
    int count = layout->partition->count;
    for (int a = 0; a < count; a++)
        memcpy(layout->clearances[a], layout->gaps[a], (size_t)count * sizeof layout->gaps[a][0]);
    for (int k = 0; k < count; k++)
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                layout->clearances[a][b] =
                    smaller(layout->clearances[a][b],
                            larger(layout->clearances[a][k], layout->clearances[k][b]));
}

bool layout_measure(Arena *arena, Layout *layout) {
    const Samples *samples = layout->samples;
    const int *owners = layout->partition->pieces;
    int count = layout->partition->count, *members = ARENA_TAKE(arena, int, samples->count);
    Vec3 *scratch = ARENA_TAKE(arena, Vec3, samples->count);
    layout->distances = ARENA_NEW(arena, float, count * samples->count);
    if (!members || !scratch || !layout->distances)
        return false;
    for (int k = 0; k < count; k++) {
        Piece *piece = &layout->pieces[k];
        *piece = (Piece){.members = members};
        for (int i = 0; i < samples->count; i++)
            if (owners[i] == k)
                members[piece->count++] = i;
        members += piece->count;
        fit_box(samples, scratch, piece);
        layout->area += piece->area;
        for (int other = 0; other < count; other++)
            layout->gaps[k][other] = other == k ? 0 : INFINITY;
    }
    for (int i = 0; i < samples->count; i++)
        for (int k = 0, own = owners[i]; own >= 0 && k < count; k++) {
            float distance =
                k == own ? 0 : (float)distance_to(samples, &layout->pieces[k], samples->places[i]);
            layout->distances[i * count + k] = distance;
            layout->gaps[own][k] = layout->gaps[k][own] = smaller(layout->gaps[own][k], distance);
        }
    measure_clearances(layout);
    return true;
}
