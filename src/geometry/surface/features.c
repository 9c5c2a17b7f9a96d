// The edges and flat faces of a surface, and which of its edges and vertices stick out: only those
// can touch a flat or sharp neighbour, so the seams between triangles catch on nothing.
#include "geometry/surface/stages.h"

static const double FLAT = 1e-6; // rad: a smaller bend is rounding

static Vec3 unit_from(const Surface *surface, int from, int to) {
    Vec3 offset = vec3_sub(surface->vertices[to], surface->vertices[from]);
    return vec3_scale(1 / vec3_length(offset), offset);
}

static bool are_level(const Triangle *a, const Triangle *b) {
    return vec3_length(vec3_sub(a->normal, b->normal)) < FLAT;
}

// A sheet's groove is a ridge from the other side.
static Edge make_edge(const Surface *surface, const HalfEdge *half, int uses) {
    const HalfEdge *other = &half[uses > 1];
    const Triangle *a = &surface->triangles[half->triangle],
                   *b = &surface->triangles[other->triangle];
    Edge edge = {{half->low, half->high},
                 {a->corners[(half->side + 2) % 3], b->corners[(other->side + 2) % 3]},
                 uses != 2};
    double rise = vec3_dot(a->normal, unit_from(surface, half->low, edge.wings[1]));
    edge.sharp |= !are_level(a, b) && (!surface->solid || rise < FLAT * FLAT);
    return edge;
}

// `across` gets, for each side of each triangle, the one other triangle there, plus 1.
static void list_edges(Surface *surface, const HalfEdge *halves, int count, int (*across)[3]) {
    Triangle *triangles = surface->triangles;
    for (int i = 0, uses, e = 0; i < count; i += uses, e++) {
        const HalfEdge *half = &halves[i];
        uses = edge_uses(half, halves + count);
        surface->edges[e] = make_edge(surface, half, uses);
        triangles[half->triangle].own_edges |= surface->edges[e].sharp << half->side;
        for (int k = 0; k < uses; k++) {
            triangles[half[k].triangle].edges[half[k].side] = e;
            if (uses == 2)
                across[half[k].triangle][half[k].side] = half[!k].triangle + 1;
        }
    }
}

static void name_faces(Surface *surface, int (*across)[3], int *queue) {
    Triangle *triangles = surface->triangles;
    for (int t = 0; t < surface->triangle_count; t++)
        triangles[t].face = -1;
    for (int seed = 0; seed < surface->triangle_count; seed++) {
        if (triangles[seed].face >= 0)
            continue;
        triangles[seed].face = queue[0] = seed;
        for (int i = 0, count = 1; i < count; i++)
            for (int k = 0; k < 3; k++) {
                int next = across[queue[i]][k] - 1;
                if (next >= 0 && triangles[next].face < 0 &&
                    are_level(&triangles[seed], &triangles[next])) {
                    triangles[next].face = seed;
                    queue[count++] = next;
                }
            }
    }
}

static void list_neighbours(Surface *surface) {
    int *first = surface->first_neighbour;
    for (int e = 0; e < surface->edge_count; e++)
        for (int k = 0; k < 2; k++)
            first[surface->edges[e].ends[k]]++;
    for (int v = 0; v < surface->vertex_count; v++)
        first[v + 1] += first[v];
    for (int e = 0; e < surface->edge_count; e++)
        for (int k = 0; k < 2; k++)
            surface->neighbours[--first[surface->edges[e].ends[k]]] = surface->edges[e].ends[!k];
}

// A vertex sticks out where a sharp edge ends or bends: their directions from it do not cancel.
static void own_corners(Surface *surface, Vec3 *pulls) {
    for (const Edge *edge = surface->edges; edge < surface->edges + surface->edge_count; edge++)
        for (int k = 0; edge->sharp && k < 2; k++)
            pulls[edge->ends[k]] =
                vec3_add(pulls[edge->ends[k]], unit_from(surface, edge->ends[k], edge->ends[!k]));
    for (int t = 0; t < surface->triangle_count; t++) {
        Triangle *triangle = &surface->triangles[t];
        for (int k = 0; k < 3 && !triangle->hidden; k++) {
            triangle->own_corners |= (vec3_length(pulls[triangle->corners[k]]) > FLAT) << k;
            pulls[triangle->corners[k]] = vec3(0, 0, 0);
        }
    }
}

bool find_features(Arena *arena, Arena *scratch, Surface *surface) {
    int count;
    const HalfEdge *halves = list_half_edges(scratch, surface, &count);
    if (!halves)
        return false;
    for (int i = 0; i < count; i += edge_uses(&halves[i], halves + count))
        surface->edge_count++;
    surface->edges = ARENA_TAKE(arena, Edge, surface->edge_count);
    surface->first_neighbour = ARENA_NEW(arena, int, surface->vertex_count + 1);
    surface->neighbours = ARENA_TAKE(arena, int, 2 * surface->edge_count);
    int(*across)[3] = arena_zeroed(scratch, (size_t)surface->triangle_count, sizeof *across);
    int *queue = ARENA_TAKE(scratch, int, surface->triangle_count);
    Vec3 *pulls = ARENA_NEW(scratch, Vec3, surface->vertex_count);
    if (!surface->edges || !surface->first_neighbour || !surface->neighbours || !across || !queue ||
        !pulls)
        return false;
    list_edges(surface, halves, count, across);
    name_faces(surface, across, queue);
    list_neighbours(surface);
    own_corners(surface, pulls);
    return true;
}
