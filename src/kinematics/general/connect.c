// Triangles are connected through shared points, and across borders that lie on each other, as
// where a file splits points for their normals. Closed parts that merely touch stay apart.
#include <stdlib.h>

#include "kinematics/general/samples.h"

// Sorted by `key`.
typedef struct {
    int64_t key;
    int item;
} Entry;

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->item - b->item;
}

static int run_length(const Entry *entries, int first, int count) {
    int end = first + 1;
    while (end < count && entries[end].key == entries[first].key)
        end++;
    return end - first;
}

static int root_of(int *roots, int point) {
    while (roots[point] != point)
        point = roots[point] = roots[roots[point]];
    return point;
}

static void join(int *roots, int a, int b) {
    int root = root_of(roots, b);
    roots[root_of(roots, a)] = root;
}

// `edge` is 3 face + corner. Its ends go by `names`, or by their own numbers.
static Entry edge_entry(const Poses *mesh, const int *names, int edge) {
    int a = mesh->faces[edge / 3][edge % 3], b = mesh->faces[edge / 3][(edge + 1) % 3];
    a = names ? names[a] : a;
    b = names ? names[b] : b;
    return (Entry){a < b ? (int64_t)a << 32 | b : (int64_t)b << 32 | a, edge};
}

static void name_by_place(const Poses *mesh, Entry *entries, int *names) {
    Extent extent = extent_of(mesh->points, mesh->point_count);
    for (int i = 0; i < mesh->point_count; i++) {
        Vec3 place = extent_scaled(extent, mesh->points[i]);
        entries[i] = (Entry){0, i};
        for (int axis = 0; axis < 3; axis++)
            entries[i].key = entries[i].key << 20 | lround((AXIS(place, axis) + 1) * 0x1p18);
    }
    qsort(entries, (size_t)mesh->point_count, sizeof *entries, compare_entries);
    for (int i = 0, name = 0; i < mesh->point_count; i++)
        names[entries[i].item] = name += i > 0 && entries[i].key != entries[i - 1].key;
}

static void connect_faces(const Poses *mesh, Entry *entries, int *names, int *roots) {
    int edges = 3 * mesh->face_count, borders = 0;
    name_by_place(mesh, entries, names);
    for (int i = 0; i < mesh->point_count; i++)
        roots[i] = i;
    for (int edge = 0; edge < edges; edge++) {
        entries[edge] = edge_entry(mesh, NULL, edge);
        join(roots, mesh->faces[edge / 3][edge % 3], mesh->faces[edge / 3][0]);
    }
    qsort(entries, (size_t)edges, sizeof *entries, compare_entries);
    for (int k = 0, run; k < edges; k += run)
        if ((run = run_length(entries, k, edges)) == 1)
            entries[borders++] = edge_entry(mesh, names, entries[k].item);
    qsort(entries, (size_t)borders, sizeof *entries, compare_entries);
    // Where two solids share an edge there are four borders, and a file lists one solid first.
    for (int k = 0, run; k < borders; k += run) {
        run = run_length(entries, k, borders);
        for (int n = k; run % 2 == 0 && n < k + run; n += 2)
            join(roots, mesh->faces[entries[n].item / 3][0],
                 mesh->faces[entries[n + 1].item / 3][0]);
    }
}

// Numbers the roots of the largest components; the others get -1.
static int number_largest(const Poses *mesh, int *roots, Entry *entries, int *numbers) {
    double unit = pow(extent_of(mesh->points, mesh->point_count).radius, 2);
    for (int i = 0; i < mesh->point_count; i++) {
        entries[i] = (Entry){0, i};
        numbers[i] = -1;
    }
    for (int f = 0; f < mesh->face_count; f++)
        entries[root_of(roots, mesh->faces[f][0])].key -=
            llround(1e11 * vec3_length(corners_area(mesh->points, mesh->faces[f])) / unit);
    qsort(entries, (size_t)mesh->point_count, sizeof *entries, compare_entries);
    int count = 0;
    for (; count < MOST_PIECES && count < mesh->point_count && entries[count].key < -1000; count++)
        numbers[entries[count].item] = count;
    return count;
}

// A tie goes to the smaller component, which is the later.
static int nearest_box(const Box *boxes, int count, Vec3 point) {
    int best = 0;
    double least = INFINITY;
    for (int k = 0; k < count; k++) {
        double distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance += twice_beyond(AXIS(boxes[k].low, axis), AXIS(boxes[k].high, axis),
                                     AXIS(point, axis));
        best = distance <= least ? k : best;
        least = smaller(least, distance);
    }
    return best;
}

bool mesh_components(Arena *arena, const Poses *mesh, int *point_components, int *count) {
    ArenaMark mark = arena_mark(arena);
    int points = mesh->point_count;
    Entry *entries = ARENA_TAKE(arena, Entry, points + 3 * (size_t)mesh->face_count);
    int *roots = ARENA_TAKE(arena, int, points), *numbers = ARENA_TAKE(arena, int, points);
    if (!entries || !roots || !numbers)
        return false;
    connect_faces(mesh, entries, numbers, roots);
    *count = number_largest(mesh, roots, entries, numbers);
    Box boxes[MOST_PIECES];
    for (int k = 0; k < *count; k++)
        boxes[k] = (Box){mesh->points[entries[k].item], mesh->points[entries[k].item]};
    for (int i = 0; i < points; i++) {
        int number = numbers[root_of(roots, i)];
        if (number >= 0)
            boxes[number] = box_around(boxes[number], mesh->points[i]);
    }
    for (int i = 0; i < points; i++) {
        int root = root_of(roots, i);
        if (numbers[root] < 0)
            numbers[root] = nearest_box(boxes, *count, mesh->points[root]);
        point_components[i] = numbers[root];
    }
    arena_release(arena, mark);
    return true;
}
