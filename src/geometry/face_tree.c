#include "geometry/face_tree.h"

#include <stdlib.h>

typedef struct {
    double key;
    Vec3 center;
    int face;
} Entry;

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->face - b->face;
}

// Halves the faces along their longest spread.
static void grow(FaceTree *tree, Entry *entries, int count) {
    Branch *branch = &tree->branches[tree->branch_count++];
    branch->face = count == 1 ? entries->face : -1;
    if (count > 1) {
        Box box = {entries->center, entries->center};
        for (int k = 0; k < count; k++)
            box = box_around(box, entries[k].center);
        Vec3 spread = vec3_sub(box.high, box.low);
        int axis = spread.y > spread.x;
        axis = spread.z > AXIS(spread, axis) ? 2 : axis;
        for (int k = 0; k < count; k++)
            entries[k].key = AXIS(entries[k].center, axis);
        qsort(entries, (size_t)count, sizeof *entries, compare_entries);
        grow(tree, entries, count / 2);
        grow(tree, entries + count / 2, count - count / 2);
    }
    branch->after = tree->branch_count;
}

bool face_tree_create(Arena *arena, const Vec3 *points, int (*faces)[3], int count,
                      FaceTree *tree) {
    *tree = (FaceTree){faces, ARENA_TAKE(arena, Branch, 2 * count), 0};
    ArenaMark mark = arena_mark(arena);
    Entry *entries = ARENA_TAKE(arena, Entry, count);
    if (!tree->branches || !entries)
        return false;
    for (int k = 0; k < count; k++)
        entries[k] = (Entry){
            0, vec3_add(points[faces[k][0]], vec3_add(points[faces[k][1]], points[faces[k][2]])),
            k};
    if (count)
        grow(tree, entries, count);
    arena_release(arena, mark);
    return true;
}

void face_tree_fit(const FaceTree *tree, const Vec3 *points, Box *boxes) {
    for (int k = tree->branch_count - 1; k >= 0; k--) {
        if (tree->branches[k].face < 0) {
            const Box *second = &boxes[tree->branches[k + 1].after];
            boxes[k] = box_around(box_around(boxes[k + 1], second->low), second->high);
        } else {
            const int *face = tree->faces[tree->branches[k].face];
            boxes[k] =
                box_around(box_around((Box){points[face[0]], points[face[0]]}, points[face[1]]),
                           points[face[2]]);
        }
    }
}

int face_tree_near(const FaceTree *tree, const Box *boxes, Vec3 point, double reach, int *faces) {
    int count = 0;
    for (int k = 0; k < tree->branch_count;) {
        bool near = box_is_within(&boxes[k], point, reach);
        if (near && tree->branches[k].face >= 0 && !faces)
            return 1;
        if (near && tree->branches[k].face >= 0)
            faces[count++] = tree->branches[k].face;
        k = near ? k + 1 : tree->branches[k].after;
    }
    return count;
}

// The share of the way along an edge at which it is nearest, from (offset . edge) / |edge|^2.
static double share_along(double along, double square) {
    return along <= 0 ? 0 : (along >= square ? 1 : along / square);
}

// Outside the triangle, the nearest point is on the nearest of the edges that face the point.
Vec3 triangle_weights(Vec3 a, Vec3 b, Vec3 c, Vec3 point) {
    Vec3 u = vec3_sub(b, a), v = vec3_sub(c, a), p = vec3_sub(point, a);
    double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v);
    double pu = vec3_dot(p, u), pv = vec3_dot(p, v);
    double area = uu * vv - uv * uv, s = vv * pu - uv * pv, t = uu * pv - uv * pu;
    if (s > 0 && t > 0 && s + t < area)
        return vec3((area - s - t) / area, s / area, t / area);
    double on_u = share_along(pu, uu), on_v = share_along(pv, vv);
    double across = uu - 2 * uv + vv, along = pv - pu - uv + uu,
           on_far = share_along(along, across);
    double to_u = on_u * (on_u * uu - 2 * pu), to_v = on_v * (on_v * vv - 2 * pv);
    double to_far = uu - 2 * pu + on_far * (on_far * across - 2 * along);
    if (to_far < smaller(to_u, to_v))
        return vec3(0, 1 - on_far, on_far);
    return to_u <= to_v ? vec3(1 - on_u, on_u, 0) : vec3(1 - on_v, 0, on_v);
}
