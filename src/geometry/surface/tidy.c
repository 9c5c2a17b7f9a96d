// Mends what files leave untidy: split vertices, repeated triangles, triangles that face inwards.
#include <stdlib.h>
#include <string.h>

#include "geometry/surface/stages.h"

// Points are one when they share a cell of this share of the mesh's size: ten times the rounding of
// the 32-bit numbers that most files hold.
static const double WELDING_CELL = 1e-6;

typedef struct {
    int cell[3];
    int index;
} Keyed;

static int compare_cells(const Keyed *p, const Keyed *q) {
    for (int k = 0; k < 3; k++)
        if (p->cell[k] != q->cell[k])
            return p->cell[k] < q->cell[k] ? -1 : 1;
    return 0;
}

static int compare_keyed(const void *p, const void *q) {
    int order = compare_cells(p, q);
    return order ? order : ((const Keyed *)p)->index - ((const Keyed *)q)->index;
}

// `vertex_of` is 1 at the points in use, and becomes their vertex.
static bool weld_points(Arena *arena, Arena *scratch, const Vec3 *points, int point_count,
                        int *vertex_of, Surface *surface) {
    Keyed *keyed = ARENA_TAKE(scratch, Keyed, point_count);
    if (!keyed)
        return false;
    int count = 0;
    double size = 1e-100;
    for (int p = 0; p < point_count; p++)
        if (vertex_of[p]) {
            keyed[count++].index = p;
            size = larger(size, vec3_length(vec3_sub(points[p], points[keyed->index])));
        }
    for (int i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(points[keyed[i].index], points[keyed->index]);
        for (int k = 0; k < 3; k++)
            keyed[i].cell[k] = (int)lround(AXIS(offset, k) / (WELDING_CELL * size));
    }
    qsort(keyed, (size_t)count, sizeof *keyed, compare_keyed);
    for (int i = 0; i < count; i++) {
        surface->vertex_count += !i || compare_cells(&keyed[i - 1], &keyed[i]);
        vertex_of[keyed[i].index] = surface->vertex_count - 1;
    }
    surface->vertices = ARENA_TAKE(arena, Vec3, surface->vertex_count);
    for (int i = count - 1; surface->vertices && i >= 0; i--)
        surface->vertices[vertex_of[keyed[i].index]] = points[keyed[i].index];
    return surface->vertices;
}

// The cell is the corners in order, and the index tells whether sorting them flipped the triangle.
static Keyed key_triangle(int a, int b, int c) {
    Keyed key = {{a, b, c}, 0};
    for (int step = 0; step < 3; step++) {
        int *pair = &key.cell[step % 2], first = pair[0];
        if (first > pair[1]) {
            pair[0] = pair[1], pair[1] = first;
            key.index = !key.index;
        }
    }
    return key;
}

// Two triangles back to back are a fin, or a wall between two solids, and cancel as they should.
// Where most are so, the file holds both sides of its surface, and one is enough.
static void keep_distinct(const Keyed *keyed, int count, Surface *surface) {
    int places = 0, backed = 0;
    for (int i = 0; i < count; i++) {
        bool same_place = i && !compare_cells(&keyed[i - 1], &keyed[i]);
        places += !same_place;
        backed += same_place && keyed[i - 1].index != keyed[i].index;
    }
    for (int i = 0; i < count; i++) {
        if (i && !compare_cells(&keyed[i - 1], &keyed[i]) &&
            (2 * backed > places || keyed[i - 1].index == keyed[i].index))
            continue;
        Triangle *triangle = &surface->triangles[surface->triangle_count++];
        memcpy(triangle->corners, keyed[i].cell, sizeof triangle->corners);
        Vec3 area = triangle_area(surface, triangle);
        double length = vec3_length(area);
        triangle->normal = vec3_scale(length > 0 ? 1 / length : 0, area);
        if (keyed[i].index)
            flip_triangle(triangle);
    }
}

bool weld(Arena *arena, Arena *scratch, const Vec3 *points, int point_count,
          const int (*triangles)[3], int triangle_count, Surface *surface) {
    int *vertex_of = ARENA_NEW(scratch, int, point_count), count = 0;
    Keyed *keyed = ARENA_TAKE(scratch, Keyed, triangle_count);
    surface->triangles = ARENA_NEW(arena, Triangle, triangle_count);
    if (!vertex_of || !keyed || !surface->triangles)
        return false;
    for (int t = 0; t < triangle_count; t++)
        for (int k = 0; k < 3; k++)
            vertex_of[triangles[t][k]] = 1;
    if (!weld_points(arena, scratch, points, point_count, vertex_of, surface))
        return false;
    for (int t = 0; t < triangle_count; t++) {
        const int *corners = triangles[t];
        Keyed key =
            key_triangle(vertex_of[corners[0]], vertex_of[corners[1]], vertex_of[corners[2]]);
        if (key.cell[0] != key.cell[1] && key.cell[1] != key.cell[2])
            keyed[count++] = key;
    }
    qsort(keyed, (size_t)count, sizeof *keyed, compare_keyed);
    keep_distinct(keyed, count, surface);
    return true;
}

static int compare_half_edges(const void *left, const void *right) {
    const HalfEdge *p = left, *q = right;
    if (p->low != q->low)
        return p->low - q->low;
    return p->high != q->high ? p->high - q->high : p->triangle - q->triangle;
}

HalfEdge *list_half_edges(Arena *scratch, const Surface *surface, int *count) {
    HalfEdge *halves = ARENA_TAKE(scratch, HalfEdge, 3 * surface->triangle_count);
    if (!halves)
        return NULL;
    *count = 0;
    for (int t = 0; t < surface->triangle_count; t++)
        for (int k = 0; k < 3 && !surface->triangles[t].hidden; k++) {
            int a = surface->triangles[t].corners[k],
                b = surface->triangles[t].corners[(k + 1) % 3];
            halves[(*count)++] = (HalfEdge){a < b ? a : b, a < b ? b : a, t, k};
        }
    qsort(halves, (size_t)*count, sizeof *halves, compare_half_edges);
    return halves;
}

typedef struct {
    int across[3];   // the one other triangle at each edge, plus 1; or 0
    bool opposed[3]; // it faces the other way
    bool seen, against_seed;
} Links;

static void agree_within_piece(Surface *surface, Links *links, int *queue, int seed) {
    int count = 1;
    double agreement = 0;
    queue[0] = seed;
    links[seed].seen = true;
    for (int i = 0; i < count; i++) {
        const Links *own = &links[queue[i]];
        double area = vec3_length(triangle_area(surface, &surface->triangles[queue[i]]));
        agreement += own->against_seed ? -area : area;
        for (int k = 0; k < 3; k++) {
            int next = own->across[k] - 1;
            if (next < 0 || links[next].seen)
                continue;
            links[next].seen = true;
            links[next].against_seed = own->against_seed != own->opposed[k];
            queue[count++] = next;
        }
    }
    for (int i = 0; i < count; i++) {
        surface->triangles[queue[i]].face = seed;
        if (links[queue[i]].against_seed != (agreement < 0))
            flip_triangle(&surface->triangles[queue[i]]);
    }
}

bool agree_on_sides(Arena *scratch, Surface *surface) {
    int count;
    const HalfEdge *halves = list_half_edges(scratch, surface, &count);
    Links *links = ARENA_NEW(scratch, Links, surface->triangle_count);
    int *queue = ARENA_TAKE(scratch, int, surface->triangle_count);
    if (!halves || !links || !queue)
        return false;
    for (int i = 0, uses; i < count; i += uses) {
        const HalfEdge *pair = &halves[i];
        uses = edge_uses(pair, halves + count);
        for (int k = 0; uses == 2 && k < 2; k++) {
            Links *own = &links[pair[k].triangle];
            own->across[pair[k].side] = pair[!k].triangle + 1;
            own->opposed[pair[k].side] =
                runs_upwards(surface, pair) == runs_upwards(surface, pair + 1);
        }
    }
    for (int t = 0; t < surface->triangle_count; t++)
        if (!links[t].seen)
            agree_within_piece(surface, links, queue, t);
    return true;
}
