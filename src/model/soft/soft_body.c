#include "model/soft/material.h"

#include <stdlib.h>

void soft_body_measure(SoftBody *soft) {
    const Lattice *lattice = &soft->lattice;
    for (int i = 0; i < lattice->node_count; i++)
        soft->center = vec3_add_scaled(soft->center, lattice->shares[i], lattice->nodes[i]);
    for (int i = 0; i < lattice->node_count; i++)
        soft->size = larger(soft->size, 2 * vec3_length(vec3_sub(lattice->nodes[i], soft->center)));
    for (int c = 0; c < lattice->cell_count; c++) {
        const int *cell = lattice->cells[c];
        double six = vec3_dot(face_area(lattice->nodes, cell),
                              vec3_sub(lattice->nodes[cell[3]], lattice->nodes[cell[0]]));
        for (int k = 0; k < 4; k++)
            soft->volumes[cell[k]] += six / 24;
    }
}

// Neighbouring cells share nodes, and sums into one node wait for each other. So each pack takes
// its cells from all over a stretch of the list.
static void deal_cells(const Lattice *lattice) {
    enum { STRETCH = 16 * PACK };
    int dealt[STRETCH][4];
    for (int first = 0; first < lattice->cell_count; first += STRETCH) {
        int packs = (int)smaller(STRETCH, lattice->cell_count - first) / PACK;
        for (int k = 0; k < packs * PACK; k++)
            memcpy(dealt[k], lattice->cells[first + k % PACK * packs + k / PACK], sizeof *dealt);
        memcpy(lattice->cells + first, dealt, (size_t)packs * PACK * sizeof *dealt);
    }
}

static bool connect(Arena *arena, SoftBody *soft) {
    const Lattice *lattice = &soft->lattice;
    deal_cells(lattice);
    soft->neighbours = (Lists){lattice->first_neighbour, lattice->neighbours};
    if (!lists_of_groups(arena, lattice->node_count, (const int *)lattice->cells,
                         lattice->cell_count, 4, &soft->node_cells))
        return false;
    if (!soft->material->kind->fields[0]->of_links)
        return elements_of_cells(arena, lattice, &soft->elements);
    IndexPair *links;
    int count = lattice_links(arena, lattice, &links);
    return count >= 0 && elements_of_links(arena, lattice, links, count, &soft->elements);
}

// The square of the number of edges to the nearest pin: about the shape of a cantilever's swing.
static void find_slack(SoftBody *soft, int *queue) {
    int count = 0, nodes = soft->lattice.node_count;
    double furthest = 1;
    for (int i = 0; i < nodes; i++) {
        soft->slack[i] = soft->pinned && soft->pinned[i] ? 0 : -1;
        if (soft->slack[i] == 0)
            queue[count++] = i;
    }
    for (int next = 0; next < count; next++)
        for (int k = soft->neighbours.starts[queue[next]];
             k < soft->neighbours.starts[queue[next] + 1]; k++)
            if (soft->slack[soft->neighbours.items[k]] < 0) {
                furthest = soft->slack[soft->neighbours.items[k]] = soft->slack[queue[next]] + 1;
                queue[count++] = soft->neighbours.items[k];
            }
    for (int i = 0; i < nodes; i++)
        soft->slack[i] = soft->slack[i] < 0 ? 1 : pow(soft->slack[i] / furthest, 2);
}

static int compare_along(const void *left, const void *right, void *coordinates) {
    int a = *(const int *)left, b = *(const int *)right;
    double first = ((const Vec3 *)coordinates)[a].x, second = ((const Vec3 *)coordinates)[b].x;
    return first != second ? (first > second) - (first < second) : a - b;
}

// Orders the nodes along an axis, and returns how far apart that puts neighbours.
static int order_along(const SoftBody *soft, int axis, int *order) {
    int nodes = soft->lattice.node_count, reach = 0;
    for (int i = 0; i < nodes; i++)
        order[i] = i;
    qsort_r(order, (size_t)nodes, sizeof *order, compare_along, &AXIS(*soft->lattice.nodes, axis));
    for (int i = 0; i < nodes; i++)
        soft->places[order[i]] = i;
    for (int e = 0; e < soft->elements.count; e++)
        for (int i = 0; i < soft->elements.corners; i++)
            for (int j = 0; j < i; j++)
                reach = (int)larger(reach, abs(soft->places[element_node(&soft->elements, e, i)] -
                                               soft->places[element_node(&soft->elements, e, j)]));
    return reach;
}

bool soft_body_prepare(Arena *arena, SoftBody *soft) {
    int nodes = soft->lattice.node_count;
    soft->slack = ARENA_TAKE(arena, double, nodes);
    soft->volumes = ARENA_NEW(arena, double, nodes);
    soft->places = ARENA_TAKE(arena, int, nodes);
    int *scratch = ARENA_TAKE(arena, int, nodes);
    if (!soft->slack || !soft->volumes || !soft->places || !scratch || !connect(arena, soft))
        return false;
    soft_body_measure(soft);
    find_slack(soft, scratch);
    Vec3 reaches = {order_along(soft, 0, scratch), order_along(soft, 1, scratch),
                    order_along(soft, 2, scratch)};
    int axis = reaches.y < reaches.x;
    soft->reach = order_along(soft, reaches.z < AXIS(reaches, axis) ? 2 : axis, scratch);
    return soft_surface_create(arena, &soft->lattice, &soft->surface);
}
