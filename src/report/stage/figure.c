#include "report/stage/figure.h"

#include <stdlib.h>

#include "geometry/mesh.h"

// Faces that differ by more than 50 degrees meet in a crease.
static const double SMOOTH_COSINE = 0.64;
enum { MOST_GROUPS_AT_A_PLACE = 16 };

typedef struct {
    Vec3 place;
    int corner; // 3 * triangle + k
} Corner;

static int compare_places(Vec3 a, Vec3 b) {
    for (int k = 0; k < 3; k++)
        if (AXIS(a, k) != AXIS(b, k))
            return AXIS(a, k) < AXIS(b, k) ? -1 : 1;
    return 0;
}

static int compare_corners(const void *left, const void *right) {
    const Corner *a = left, *b = right;
    int order = compare_places(a->place, b->place);
    return order ? order : a->corner - b->corner;
}

typedef struct {
    Figure *figure;
    const int (*triangles)[3];
    MeshColours colours;
} Builder;

static Vec3 corner_colour(const Builder *builder, int triangle, int point) {
    if (builder->colours.of_points)
        return builder->colours.of_points[point];
    return builder->colours.of_triangles ? builder->colours.of_triangles[triangle] : vec3(1, 1, 1);
}

// Looks among the latest few vertices at this place, which start at `first`.
static int find_vertex(const Builder *builder, int first, int point, int group, Vec3 colour) {
    Figure *figure = builder->figure;
    for (int v = figure->vertex_count - 1; v >= first && v >= figure->vertex_count - 16; v--)
        if (figure->point_of[v] == point && figure->group_of[v] == group &&
            (!figure->colours || compare_places(figure->colours[v], colour) == 0))
            return v;
    figure->point_of[figure->vertex_count] = point;
    figure->group_of[figure->vertex_count] = group;
    if (figure->colours)
        figure->colours[figure->vertex_count] = colour;
    return figure->vertex_count++;
}

// Corners at one place, which may be of several points, share a normal unless a crease parts them.
static void add_vertices(const Builder *builder, const Corner *corner, const Corner *end) {
    Figure *figure = builder->figure;
    Vec3 leaders[MOST_GROUPS_AT_A_PLACE];
    int groups = 0, first = figure->vertex_count;
    for (; corner < end; corner++) {
        int triangle = corner->corner / 3, k = corner->corner % 3, group = 0;
        const int *own = builder->triangles[triangle];
        Vec3 normal = direction_or(
            vector_area(figure->points[own[0]], figure->points[own[1]], figure->points[own[2]]),
            groups ? leaders[0] : vec3_axis(2));
        while (group < groups && group < MOST_GROUPS_AT_A_PLACE - 1 &&
               vec3_dot(leaders[group], normal) < SMOOTH_COSINE)
            group++;
        if (group == groups)
            leaders[groups++] = normal;
        figure->triangles[triangle][k] =
            find_vertex(builder, first, own[k], figure->group_count + group,
                        corner_colour(builder, triangle, own[k]));
    }
    figure->group_count += groups;
}

Figure *figure_create(Arena *arena, const Vec3 *points, int point_count, const int (*triangles)[3],
                      int triangle_count, MeshColours colours) {
    int count = 3 * triangle_count;
    bool has_colours = colours.of_points || colours.of_triangles;
    Figure *figure = ARENA_NEW(arena, Figure, 1);
    if (!figure)
        return NULL;
    *figure = (Figure){points,
                       arena_take(arena, (size_t)triangle_count, sizeof *figure->triangles),
                       ARENA_TAKE(arena, int, count),
                       ARENA_TAKE(arena, int, count),
                       has_colours ? ARENA_TAKE(arena, Vec3, count) : NULL,
                       .point_count = point_count,
                       .triangle_count = triangle_count};
    ArenaMark mark = arena_mark(arena);
    Corner *corners = ARENA_TAKE(arena, Corner, count);
    if (!figure->triangles || !figure->point_of || !figure->group_of || !corners ||
        (has_colours && !figure->colours))
        return NULL;
    for (int c = 0; c < count; c++)
        corners[c] = (Corner){points[triangles[c / 3][c % 3]], c};
    qsort(corners, (size_t)count, sizeof *corners, compare_corners);
    Builder builder = {figure, triangles, colours};
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_places(corners[first].place, corners[end].place) == 0)
            end++;
        add_vertices(&builder, &corners[first], &corners[end]);
    }
    arena_release(arena, mark);
    figure->normals = ARENA_TAKE(arena, Vec3, figure->group_count);
    if (!figure->normals)
        return NULL;
    figure_normals(figure, points, figure->normals);
    return figure;
}

// A face counts by its area over the squares of its two edges there, which is exact on a sphere
// (Max 1999).
void figure_normals(const Figure *figure, const Vec3 *points, Vec3 *normals) {
    memset(normals, 0, (size_t)figure->group_count * sizeof *normals);
    for (int t = 0; t < figure->triangle_count; t++) {
        Vec3 edges[3];
        for (int k = 0; k < 3; k++)
            edges[k] = vec3_sub(figure_corner(figure, points, t, (k + 1) % 3),
                                figure_corner(figure, points, t, k));
        Vec3 area = vec3_cross(edges[0], edges[1]);
        for (int k = 0; k < 3; k++) {
            Vec3 *normal = &normals[figure->group_of[figure->triangles[t][k]]];
            double squares =
                vec3_dot(edges[k], edges[k]) * vec3_dot(edges[(k + 2) % 3], edges[(k + 2) % 3]);
            if (squares > 0)
                *normal = vec3_add_scaled(*normal, 1 / squares, area);
        }
    }
    for (int g = 0; g < figure->group_count; g++)
        normals[g] = direction_or(normals[g], vec3_axis(2));
}

static bool are_linked(const Lattice *lattice, int a, int b) {
    for (int k = lattice->first_neighbour[a]; k < lattice->first_neighbour[a + 1]; k++)
        if (lattice->neighbours[k] == b)
            return true;
    return false;
}

// Every three nodes that are linked to each other, all facing one way. `triangles` may be NULL.
static int list_sheet(const Lattice *lattice, int (*triangles)[3]) {
    const int *first = lattice->first_neighbour;
    Vec3 side = {0};
    int count = 0;
    for (int a = 0; a < lattice->node_count; a++)
        for (int i = first[a]; i < first[a + 1]; i++)
            for (int j = first[a]; j < first[a + 1]; j++) {
                int b = lattice->neighbours[i], c = lattice->neighbours[j];
                Vec3 area = vector_area(lattice->nodes[a], lattice->nodes[b], lattice->nodes[c]);
                if (b < a || c < a || vec3_length(area) < 0.01 * pow(lattice->spacing, 2) ||
                    !are_linked(lattice, b, c))
                    continue;
                side = count ? side : area;
                if (vec3_dot(side, area) < 0)
                    continue;
                if (triangles)
                    memcpy(triangles[count], (int[3]){a, b, c}, sizeof *triangles);
                count++;
            }
    return count;
}

Figure *figure_of_lattice(Arena *arena, const Lattice *lattice) {
    int count = lattice->face_count, (*triangles)[3] = lattice->faces;
    if (!count) {
        triangles = arena_take(arena, (size_t)list_sheet(lattice, NULL), sizeof *triangles);
        if (!triangles)
            return NULL;
        count = list_sheet(lattice, triangles);
    }
    return figure_create(arena, lattice->nodes, lattice->node_count, triangles, count,
                         (MeshColours){0});
}
