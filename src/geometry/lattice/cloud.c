// Makes a lattice of given points.
#include "geometry/lattice/cloud.h"

#include <stdlib.h>
#include <string.h>

#include "math/dense.h"

enum { SCALE_NEIGHBOURS = 6, SCALE_SMOOTHINGS = 2 };

static const double COINCIDENT = 1e-6; // of the cloud's radius
static const double SHEET = 0.02;      // spacings: no point is further from its plane
static const double NO_HEIGHT = 1e-9;  // local scales

typedef int Neighbours[SCALE_NEIGHBOURS];

// Returns the unit, m; it is not finite if a point is not.
static double normalise(const Vec3 *given, int count, Vec3 *points) {
    Vec3 mean = {0};
    for (int i = 0; i < count; i++)
        mean = vec3_add_scaled(mean, 1.0 / count, vec3_sub(given[i], given[0]));
    double radius = 0;
    for (int i = 0; i < count; i++) {
        points[i] = vec3_sub(vec3_sub(given[i], given[0]), mean);
        radius = larger(radius, vec3_length(points[i]));
    }
    radius = radius < 1e-100 ? 1 : radius;
    for (int i = 0; i < count; i++)
        points[i] = vec3_scale(1 / radius, points[i]);
    return radius;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void smooth_scales(Cloud *cloud, Neighbours *neighbours, double *old) {
    int count = cloud->count > SCALE_NEIGHBOURS ? SCALE_NEIGHBOURS : cloud->count - 1;
    memcpy(old, cloud->scales, (size_t)cloud->count * sizeof *old);
    for (int i = 0; i < cloud->count; i++) {
        for (int k = 0; k < count; k++)
            cloud->scales[i] += old[neighbours[i][k]];
        cloud->scales[i] /= count + 1;
    }
}

static LatticeResult coincident(const Cloud *cloud, int a, Lattice *lattice) {
    int b = points_near(&cloud->tree, a, 1, INFINITY).points[0];
    lattice->coincident = a < b ? (IndexPair){a, b} : (IndexPair){b, a};
    return LATTICE_COINCIDENT;
}

static LatticeResult measure_distances(Cloud *cloud, Lattice *lattice) {
    Arena *scratch = &cloud->scratch;
    Neighbours *neighbours = ARENA_TAKE(scratch, Neighbours, cloud->count);
    double *seconds = ARENA_TAKE(scratch, double, cloud->count);
    cloud->gaps = ARENA_TAKE(scratch, double, cloud->count);
    cloud->scales = ARENA_NEW(scratch, double, cloud->count);
    if (!neighbours || !seconds || !cloud->gaps || !cloud->scales ||
        !point_tree_build(scratch, cloud->points, cloud->count, &cloud->tree))
        return LATTICE_NO_MEMORY;
    for (int i = 0; i < cloud->count; i++) {
        NearPoints near = points_near(&cloud->tree, i, SCALE_NEIGHBOURS, INFINITY);
        if (near.count && near.distances[0] < COINCIDENT)
            return coincident(cloud, i, lattice);
        cloud->gaps[i] = near.distances[0];
        seconds[i] = near.count ? near.distances[cloud->count > 4] : 1;
        memcpy(neighbours[i], near.points, sizeof *neighbours);
        for (int k = 0; k < near.count; k++)
            cloud->scales[i] += near.distances[k] / near.count;
    }
    qsort(seconds, (size_t)cloud->count, sizeof *seconds, compare_numbers);
    cloud->spacing = seconds[(cloud->count - 1) / 2];
    for (int pass = 0; pass < SCALE_SMOOTHINGS; pass++)
        smooth_scales(cloud, neighbours, seconds);
    return LATTICE_MADE;
}

// The direction in which the points spread least.
static Vec3 thinnest_direction(const Cloud *cloud) {
    double scatter[9] = {0}, variances[3];
    for (int i = 0; i < cloud->count; i++)
        for (int k = 0; k < 9; k++)
            scatter[k] += AXIS(cloud->points[i], k / 3) * AXIS(cloud->points[i], k % 3);
    return symmetric_eigen(scatter, 3, variances) ? vec3(scatter[0], scatter[1], scatter[2])
                                                  : vec3_axis(2);
}

static double extent_along(const Cloud *cloud, Vec3 direction) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < cloud->count; i++) {
        low = smaller(low, vec3_dot(direction, cloud->points[i]));
        high = larger(high, vec3_dot(direction, cloud->points[i]));
    }
    return high - low;
}

typedef struct {
    int slabs[3];
    Cell cell;
} PlacedCell;

static int compare_cells(const void *first, const void *second) {
    const PlacedCell *a = first, *b = second;
    for (int k = 0; k < 7; k++) {
        int x = k < 3 ? a->slabs[k] : a->cell[k - 3], y = k < 3 ? b->slabs[k] : b->cell[k - 3];
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

static bool sort_into_slabs(Cloud *cloud, CellMesh *mesh) {
    ArenaMark mark = arena_mark(&cloud->scratch);
    PlacedCell *placed = ARENA_TAKE(&cloud->scratch, PlacedCell, mesh->count);
    if (!placed)
        return false;
    int longest = 0;
    for (int k = 1; k < 3; k++)
        if (extent_along(cloud, vec3_axis(k)) > extent_along(cloud, vec3_axis(longest)))
            longest = k;
    double width = cloud->on_grid ? 1 : cloud->spacing;
    for (int c = 0; c < mesh->count; c++) {
        Vec3 center = {0};
        for (int corner = 0; corner < 4; corner++)
            center = vec3_add_scaled(center, 0.25 / width, cloud->points[mesh->cells[c][corner]]);
        for (int k = 0; k < 3; k++)
            placed[c].slabs[k] = (int)floor(AXIS(center, (longest + k) % 3));
        memcpy(placed[c].cell, mesh->cells[c], sizeof(Cell));
    }
    qsort(placed, (size_t)mesh->count, sizeof *placed, compare_cells);
    for (int c = 0; c < mesh->count; c++)
        memcpy(mesh->cells[c], placed[c].cell, sizeof(Cell));
    arena_release(&cloud->scratch, mark);
    return true;
}

static LatticeResult find_cells(Cloud *cloud, CellMesh *mesh, Lattice *lattice) {
    if (cloud->on_grid && !cloud->loose_count)
        return cloud_cut_cubes(cloud, mesh) ? LATTICE_MADE : LATTICE_NO_MEMORY;
    int lost;
    if (!cloud_delaunay(cloud, mesh, &lost))
        return LATTICE_NO_MEMORY;
    if (lost >= 0)
        return coincident(cloud, lost, lattice);
    bool *kept = ARENA_TAKE(&cloud->scratch, bool, mesh->count);
    if (!kept || !cloud_carve(cloud, mesh, kept) || !cloud_mend(cloud, mesh, kept))
        return LATTICE_NO_MEMORY;
    for (int c = 0; c < mesh->count; c++) {
        const int *cell = mesh->cells[c];
        kept[c] &= cell_height(cloud->points, cell) > NO_HEIGHT * cloud_scale(cloud, cell) &&
                   cell_volume(lattice->nodes, cell) > 0;
    }
    return cells_keep(&cloud->scratch, mesh, kept) ? LATTICE_MADE : LATTICE_NO_MEMORY;
}

static void set_spacing(const Cloud *cloud, double unit, Lattice *lattice) {
    double spacing = cloud->spacing;
    Mat3 steps = cloud->on_grid ? cloud->steps : mat3_diagonal(vec3(spacing, spacing, spacing));
    for (int k = 0; k < 9; k++)
        steps.at[k / 3][k % 3] *= unit;
    lattice->to_steps = mat3_inverse(&steps);
    lattice->spacing =
        cbrt(vec3_dot(mat3_row(&steps, 0), vec3_cross(mat3_row(&steps, 1), mat3_row(&steps, 2))));
}

static LatticeResult connect(Arena *arena, Cloud *cloud, Lattice *lattice) {
    double unit = normalise(lattice->nodes, cloud->count, cloud->points);
    if (!(unit < 1e100))
        return LATTICE_NO_VOLUME;
    LatticeResult result = measure_distances(cloud, lattice);
    if (result != LATTICE_MADE)
        return result;
    bool flat = extent_along(cloud, thinnest_direction(cloud)) < 2 * SHEET * cloud->spacing;
    if (!flat && !cloud_find_grid(cloud))
        return LATTICE_NO_MEMORY;
    set_spacing(cloud, unit, lattice);
    if (flat)
        return cloud_link_sheet(arena, cloud, lattice) ? LATTICE_MADE : LATTICE_NO_MEMORY;
    CellMesh mesh;
    if ((result = find_cells(cloud, &mesh, lattice)) != LATTICE_MADE)
        return result;
    for (int c = 0; c < mesh.count; c++)
        lattice->volume += cell_volume(lattice->nodes, mesh.cells[c]);
    bool done = sort_into_slabs(cloud, &mesh) && cells_match_faces(&cloud->scratch, &mesh) &&
                lattice_take_cells(arena, &cloud->scratch, &mesh, lattice);
    return done ? LATTICE_MADE : LATTICE_NO_MEMORY;
}

LatticeResult lattice_of_points(Arena *arena, const Vec3 *points, int count, Lattice *lattice) {
    if (count < 1)
        return LATTICE_NO_VOLUME;
    *lattice = (Lattice){.nodes = ARENA_TAKE(arena, Vec3, count),
                         .shares = ARENA_TAKE(arena, double, count),
                         .node_count = count};
    Cloud cloud = {.count = count};
    cloud.points = ARENA_TAKE(&cloud.scratch, Vec3, count);
    LatticeResult result = LATTICE_NO_MEMORY;
    if (lattice->nodes && lattice->shares && cloud.points) {
        for (int i = 0; i < count; i++)
            lattice->nodes[i] = points[i], lattice->shares[i] = 1.0 / count;
        result = connect(arena, &cloud, lattice);
    }
    key_map_free(&cloud.numbers);
    key_map_free(&cloud.cubes);
    arena_free(&cloud.scratch);
    return result;
}
