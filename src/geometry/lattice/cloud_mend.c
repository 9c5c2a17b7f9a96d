// Puts cleared cells back, along the cheapest paths of faces from the kept ones.
#include <stdlib.h>
#include <string.h>

#include "geometry/lattice/cloud.h"

enum { CRUMB = 4 }; // cells

static const double TOUCHING = 1.5;       // local scales
static const double LONGEST_BRIDGE = 1e4; // in costs

typedef struct {
    double cost;
    int a, b; // cells with a face in common
} Bridge;

typedef struct {
    Cloud *cloud;
    const CellMesh *mesh;
    bool *kept;
    int *pieces;           // sets of cells
    double *costs;         // [cell]: of the path to it
    int *previous, *roots; // [cell]: the cell before it on that path, and the kept one at its start
} Mender;

// Long cells and thin ones cost more.
static double cell_cost(const Cloud *cloud, const Cell cell) {
    double squares = 0, scale = cloud_scale(cloud, cell);
    for (int k = 0; k < 16; k++)
        if (k / 4 < k % 4)
            squares += pow(cloud_distance(cloud, cell[k / 4], cell[k % 4]) / scale, 2);
    return squares * (1 + 0.1 * scale / larger(1e-9 * scale, cell_height(cloud->points, cell)));
}

// A few cells that are not the largest piece are better reached afresh.
static bool clear_crumbs(Mender *mender) {
    const CellMesh *mesh = mender->mesh;
    int *sizes = ARENA_NEW(&mender->cloud->scratch, int, mesh->count), largest = 0;
    if (!sizes)
        return false;
    for (int c = 0; c < mesh->count; c++)
        if (mender->kept[c] && ++sizes[mender->pieces[c]] > sizes[largest])
            largest = mender->pieces[c];
    for (int c = 0; c < mesh->count; c++)
        mender->kept[c] &= sizes[mender->pieces[c]] >= CRUMB;
    mender->kept[largest] |= sizes[largest] < CRUMB;
    return true;
}

// Bellman and Ford's method, with a queue.
static bool find_paths(Mender *mender) {
    const CellMesh *mesh = mender->mesh;
    Arena *scratch = &mender->cloud->scratch;
    int *queue = ARENA_TAKE(scratch, int, mesh->count), waiting = 0;
    bool *queued = ARENA_TAKE(scratch, bool, mesh->count);
    double *own = ARENA_TAKE(scratch, double, mesh->count);
    if (!queue || !queued || !own)
        return false;
    for (int c = 0; c < mesh->count; c++) {
        queued[c] = mender->kept[c];
        own[c] = queued[c] ? 0 : cell_cost(mender->cloud, mesh->cells[c]);
        mender->costs[c] = queued[c] ? 0 : INFINITY;
        mender->previous[c] = -1, mender->roots[c] = c;
        if (queued[c])
            queue[waiting++] = c;
    }
    for (int head = 0; waiting > 0; head = (head + 1) % mesh->count, waiting--) {
        int cell = queue[head];
        for (int corner = 0; corner < 4; corner++) {
            int next = mesh->across[cell][corner];
            if (next < 0 || !(mender->costs[cell] + own[next] < mender->costs[next]))
                continue;
            mender->costs[next] = mender->costs[cell] + own[next];
            mender->previous[next] = cell, mender->roots[next] = mender->roots[cell];
            if (!queued[next])
                queued[queue[(head + waiting++) % mesh->count] = next] = true;
        }
        queued[cell] = false;
    }
    return true;
}

static void restore_path(Mender *mender, int cell) {
    for (; cell >= 0 && !mender->kept[cell]; cell = mender->previous[cell])
        mender->kept[cell] = true;
}

static bool reach_every_node(Mender *mender) {
    const CellMesh *mesh = mender->mesh;
    int *cheapest = ARENA_TAKE(&mender->cloud->scratch, int, mesh->node_count);
    if (!cheapest)
        return false;
    memset(cheapest, -1, (size_t)mesh->node_count * sizeof(int));
    for (int k = 0; k < 4 * mesh->count; k++) {
        int *best = &cheapest[mesh->cells[k / 4][k % 4]];
        if (*best < 0 || mender->costs[k / 4] < mender->costs[*best])
            *best = k / 4;
    }
    for (int i = 0; i < mesh->node_count; i++)
        restore_path(mender, cheapest[i]);
    return true;
}

// Sets of the nodes that share a kept cell or are close together.
static int *find_bodies(const Mender *mender) {
    const CellMesh *mesh = mender->mesh;
    const double *scales = mender->cloud->scales;
    int *bodies = sets_new(&mender->cloud->scratch, mesh->node_count);
    for (int c = 0; bodies && c < mesh->count; c++)
        for (int k = 0; k < 16; k++) {
            int a = mesh->cells[c][k / 4], b = mesh->cells[c][k % 4];
            if (a < b && (mender->kept[c] || cloud_distance(mender->cloud, a, b) <
                                                 TOUCHING * (scales[a] + scales[b]) / 2))
                sets_join(bodies, a, b);
        }
    return bodies;
}

static int compare_bridges(const void *first, const void *second) {
    const Bridge *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->a != b->a ? a->a - b->a : a->b - b->b;
}

// Kruskal's method, over the faces where paths from two pieces of one body meet.
static bool join_pieces(Mender *mender) {
    const CellMesh *mesh = mender->mesh;
    const int *roots = mender->roots;
    int *bodies = find_bodies(mender);
    Bridge *bridges = NULL;
    size_t count = 0, capacity = 0;
    bool done = bodies != NULL;
    for (int k = 0; done && k < 4 * mesh->count; k++) {
        int a = k / 4, b = mesh->across[a][k % 4];
        if (b < a || mender->pieces[roots[a]] == mender->pieces[roots[b]] ||
            set_of(bodies, mesh->cells[roots[a]][0]) != set_of(bodies, mesh->cells[roots[b]][0]))
            continue;
        double cost = mender->costs[a] + mender->costs[b];
        if (cost < LONGEST_BRIDGE && (done = ARRAY_RESERVE(bridges, capacity, count + 1)))
            bridges[count++] = (Bridge){cost, a, b};
    }
    if (count)
        qsort(bridges, count, sizeof *bridges, compare_bridges);
    for (size_t k = 0; k < count; k++)
        if (sets_join(mender->pieces, roots[bridges[k].a], roots[bridges[k].b])) {
            restore_path(mender, bridges[k].a);
            restore_path(mender, bridges[k].b);
        }
    free(bridges);
    return done;
}

bool cloud_mend(Cloud *cloud, const CellMesh *mesh, bool *kept) {
    Mender mender = {.cloud = cloud,
                     .mesh = mesh,
                     .kept = kept,
                     .pieces = cells_pieces(&cloud->scratch, mesh, kept),
                     .costs = ARENA_TAKE(&cloud->scratch, double, mesh->count),
                     .previous = ARENA_TAKE(&cloud->scratch, int, mesh->count),
                     .roots = ARENA_TAKE(&cloud->scratch, int, mesh->count)};
    return mender.pieces && mender.costs && mender.previous && mender.roots &&
           clear_crumbs(&mender) && find_paths(&mender) && reach_every_node(&mender) &&
           join_pieces(&mender);
}
