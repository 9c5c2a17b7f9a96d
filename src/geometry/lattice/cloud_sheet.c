// Links points that lie in one plane or line.
#include <stdlib.h>

#include "geometry/lattice/cloud.h"

static const double REACH = 2.1; // spacings

typedef struct {
    IndexPair *pairs; // each link is there from both of its ends, perhaps twice
    size_t count;
    int *sets, set_count;
} Sheet;

static void add_link(Sheet *sheet, int a, int b) {
    sheet->pairs[sheet->count++] = (IndexPair){a, b};
    sheet->pairs[sheet->count++] = (IndexPair){b, a};
    sheet->set_count -= sets_join(sheet->sets, a, b);
}

// Where the points are sparse, the reach goes by their own second nearest neighbour.
static void link_near_points(const Cloud *cloud, Sheet *sheet) {
    for (int a = 0; a < cloud->count; a++) {
        NearPoints near = points_near(&cloud->tree, a, NEAR_COUNT, INFINITY);
        double reach = larger(REACH * cloud->spacing, near.distances[near.count > 1] * 1.001);
        for (int k = 0; k < near.count && near.distances[k] < reach; k++)
            add_link(sheet, a, near.points[k]);
    }
}

// Boruvka's method: each piece takes its shortest link to another, until one is left.
static bool link_pieces(Cloud *cloud, Sheet *sheet) {
    int *groups = ARENA_TAKE(&cloud->scratch, int, cloud->count);
    double *lengths = ARENA_TAKE(&cloud->scratch, double, cloud->count);
    IndexPair *shortest = ARENA_NEW(&cloud->scratch, IndexPair, cloud->count);
    if (!groups || !lengths || !shortest)
        return false;
    while (sheet->set_count > 1) {
        for (int i = 0; i < cloud->count; i++)
            groups[i] = set_of(sheet->sets, i), lengths[i] = INFINITY;
        point_tree_group(&cloud->tree, groups);
        for (int i = 0; i < cloud->count; i++) {
            NearPoints near = points_near(&cloud->tree, i, 1, lengths[groups[i]]);
            if (near.count) {
                lengths[groups[i]] = near.distances[0];
                shortest[groups[i]] = (IndexPair){i, near.points[0]};
            }
        }
        for (int i = 0; i < cloud->count; i++)
            if (set_of(sheet->sets, shortest[i].a) != set_of(sheet->sets, shortest[i].b))
                add_link(sheet, shortest[i].a, shortest[i].b);
    }
    return true;
}

static int compare_pairs(const void *first, const void *second) {
    const IndexPair *a = first, *b = second;
    return a->a != b->a ? a->a - b->a : a->b - b->b;
}

bool cloud_link_sheet(Arena *arena, Cloud *cloud, Lattice *lattice) {
    size_t most = 2 * (size_t)cloud->count * (NEAR_COUNT + 1), count = 0;
    Sheet sheet = {.pairs = ARENA_TAKE(&cloud->scratch, IndexPair, most),
                   .sets = sets_new(&cloud->scratch, cloud->count),
                   .set_count = cloud->count};
    if (!sheet.pairs || !sheet.sets)
        return false;
    link_near_points(cloud, &sheet);
    if (!link_pieces(cloud, &sheet))
        return false;
    qsort(sheet.pairs, sheet.count, sizeof *sheet.pairs, compare_pairs);
    for (size_t k = 0; k < sheet.count; k++)
        if (!count || compare_pairs(&sheet.pairs[count - 1], &sheet.pairs[k]))
            sheet.pairs[count++] = sheet.pairs[k];
    lattice->first_neighbour = ARENA_NEW(arena, int, cloud->count + 1);
    lattice->neighbours = ARENA_TAKE(arena, int, count);
    if (!lattice->first_neighbour || !lattice->neighbours)
        return false;
    for (size_t k = 0; k < count; k++) {
        lattice->first_neighbour[sheet.pairs[k].a + 1] = (int)k + 1;
        lattice->neighbours[k] = sheet.pairs[k].b;
    }
    return true;
}
