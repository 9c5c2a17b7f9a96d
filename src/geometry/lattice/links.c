#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "geometry/lattice.h"

// In steps: a grid's links reach over a face, and not through a cube.
static const double REACH = 1.45, CUBE_DIAGONAL = 1.7320508075688772;

enum { MOST_RELAYED = 64 }; // a node with more neighbours than this does not introduce them

typedef struct {
    const Lattice *lattice;
    int *seen_from; // [node]
    IndexPair *pairs;
    size_t count, capacity;
} Linker;

static Vec3 steps_between(const Lattice *lattice, int a, int b) {
    return mat3_apply(&lattice->to_steps, vec3_sub(lattice->nodes[b], lattice->nodes[a]));
}

// Whether an edge crosses a whole cube, whose six other corners brace it without that edge.
static bool crosses_braced_cube(const Lattice *lattice, int a, int b) {
    Vec3 diagonal = steps_between(lattice, a, b);
    if (fabs(vec3_length(diagonal) - CUBE_DIAGONAL) > 0.15)
        return false;
    int corners = 0;
    for (int k = lattice->first_neighbour[a]; k < lattice->first_neighbour[a + 1]; k++) {
        Vec3 offset = steps_between(lattice, a, lattice->neighbours[k]);
        double first = vec3_length(offset), second = vec3_length(vec3_sub(diagonal, offset));
        corners += fabs(smaller(first, second) - 1) < 0.1 && larger(first, second) < REACH &&
                   larger(first, second) > 1.3;
    }
    return corners >= 6;
}

static bool add_link(Linker *linker, int a, int b) {
    if (linker->count == INT_MAX ||
        !ARRAY_RESERVE(linker->pairs, linker->capacity, linker->count + 1))
        return false;
    linker->pairs[linker->count++] = (IndexPair){a, b};
    return true;
}

static int compare_seconds(const void *a, const void *b) {
    return ((const IndexPair *)a)->b - ((const IndexPair *)b)->b;
}

static bool link_to_later_nodes(Linker *linker, int a) {
    const Lattice *lattice = linker->lattice;
    const int *first = lattice->first_neighbour;
    size_t start = linker->count;
    for (int k = first[a]; k < first[a + 1]; k++) {
        int b = lattice->neighbours[k];
        linker->seen_from[b] = a;
        if (b > a && !(lattice->cell_count && crosses_braced_cube(lattice, a, b)) &&
            !add_link(linker, a, b))
            return false;
    }
    for (int k = first[a]; lattice->cell_count && k < first[a + 1]; k++) {
        int via = lattice->neighbours[k];
        if (first[via + 1] - first[via] > MOST_RELAYED)
            continue;
        for (int j = first[via]; j < first[via + 1]; j++) {
            int b = lattice->neighbours[j];
            if (b <= a || linker->seen_from[b] == a)
                continue;
            linker->seen_from[b] = a;
            if (vec3_length(steps_between(lattice, a, b)) < REACH && !add_link(linker, a, b))
                return false;
        }
    }
    if (linker->count > start)
        sort_in_place(linker->pairs + start, linker->count - start, sizeof(IndexPair),
                      compare_seconds);
    return true;
}

int lattice_links(Arena *arena, const Lattice *lattice, IndexPair **links) {
    size_t bytes = (size_t)lattice->node_count * sizeof(int);
    Linker linker = {.lattice = lattice, .seen_from = malloc(bytes)};
    bool done = linker.seen_from != NULL;
    if (done)
        memset(linker.seen_from, -1, bytes);
    for (int a = 0; done && a < lattice->node_count; a++)
        done = link_to_later_nodes(&linker, a);
    *links = done ? ARENA_TAKE(arena, IndexPair, linker.count) : NULL;
    if (*links && linker.count)
        memcpy(*links, linker.pairs, linker.count * sizeof(IndexPair));
    free(linker.seen_from);
    free(linker.pairs);
    return *links ? (int)linker.count : -1;
}
