// Fills a solid: chooses a grid's cells, fits them to the surface and shares out the mass.
#include "geometry/lattice/filling.h"
#include "geometry/lattice/snap.h"

enum { MOST_TILTS = 6 };

static const double LEAST_SHARE = 0.1; // of the largest

static GridKey cube_of_cell(const Filling *fill, const Cell cell) {
    int low[3] = {KEY_RANGE, KEY_RANGE, KEY_RANGE};
    for (int k = 0; k < 12; k++) {
        int coordinate = key_coordinate(fill->keys[cell[k / 3]].key, k % 3);
        low[k % 3] = coordinate < low[k % 3] ? coordinate : low[k % 3];
    }
    return grid_key(low[0], low[1], low[2]);
}

// A cell's volume goes to all the corners of its cube: its own four would give a checkerboard.
static void share_mass(const Filling *fill, double *shares) {
    const CellMesh *mesh = &fill->mesh;
    GridKey last = -1;
    int corners[8], count = 0;
    for (int c = 0; c < mesh->count; c++) {
        GridKey cube = cube_of_cell(fill, mesh->cells[c]);
        if (cube != last) {
            last = cube, count = 0;
            for (int corner = 0; corner < 8; corner++)
                if ((corners[count] = key_map_get(&fill->numbers, key_corner(cube, corner))) >= 0)
                    count++;
        }
        double volume = cell_volume(fill->nodes, mesh->cells[c]);
        for (int k = 0; k < count; k++)
            shares[corners[k]] += volume / count;
    }
}

static void normalise_shares(double *shares, int count) {
    double largest = 0, total = 0;
    for (int i = 0; i < count; i++)
        largest = larger(largest, shares[i]);
    for (int i = 0; i < count; i++)
        total += shares[i] = larger(shares[i], LEAST_SHARE * largest);
    for (int i = 0; i < count; i++)
        shares[i] /= total;
}

// Tilts the shares towards a known centre of mass, which lost tips and thickened walls displace.
// False if they have it already.
static bool tilt_shares(Lattice *lattice, Vec3 center) {
    Vec3 miss = {0};
    Mat3 scatter = {0};
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 offset = mat3_apply(&lattice->to_steps, vec3_sub(lattice->nodes[i], center));
        miss = vec3_add_scaled(miss, lattice->shares[i], offset);
        for (int k = 0; k < 9; k++)
            scatter.at[k / 3][k % 3] +=
                lattice->shares[i] * AXIS(offset, k / 3) * AXIS(offset, k % 3);
    }
    if (vec3_length(miss) < 1e-9)
        return false;
    Mat3 inverse = mat3_inverse(&scatter);
    Vec3 tilt = mat3_apply(&inverse, miss);
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 offset = mat3_apply(&lattice->to_steps, vec3_sub(lattice->nodes[i], center));
        lattice->shares[i] *= clamp(1 - vec3_dot(tilt, offset), 0.8, 1.2);
    }
    normalise_shares(lattice->shares, lattice->node_count);
    return true;
}

static bool hand_over(Arena *arena, Filling *fill, Lattice *lattice) {
    const FillGrid *grid = &fill->grid;
    int count = fill->mesh.node_count;
    *lattice = (Lattice){.nodes = ARENA_TAKE(arena, Vec3, count),
                         .shares = ARENA_NEW(arena, double, count),
                         .node_count = count,
                         .spacing = grid_spacing(grid),
                         .volume = grid->solid->volume};
    if (!lattice->nodes || !lattice->shares)
        return false;
    for (int i = 0; i < count; i++)
        lattice->nodes[i] = grid_to_body(grid, fill->nodes[i]);
    for (int k = 0; k < 9; k++)
        lattice->to_steps.at[k / 3][k % 3] =
            AXIS(grid->solid->axes[k / 3], k % 3) / AXIS(grid->pitch, k / 3);
    share_mass(fill, lattice->shares);
    normalise_shares(lattice->shares, count);
    bool tilting = grid->solid->part_count == 1;
    for (int tilt = 0; tilting && tilt < MOST_TILTS; tilt++)
        tilting = tilt_shares(lattice, grid->solid->parts[0].pose.position.value);
    return lattice_take_cells(arena, &fill->scratch, &fill->mesh, lattice);
}

LatticeResult lattice_fill(Arena *arena, const Shape *parts, int part_count, int node_count,
                           Lattice *lattice) {
    Solid solid;
    if (part_count < 1 || !solid_of_parts(parts, part_count, &solid))
        return LATTICE_NO_VOLUME;
    Filling fill = {0};
    LatticeResult result = LATTICE_NO_MEMORY;
    if (filling_for_count(&solid, node_count, &fill)) {
        if (!fill.mesh.count)
            result = LATTICE_NO_VOLUME;
        else if (snap_to_surface(&fill.scratch, &fill.grid, &fill.mesh, fill.nodes) &&
                 hand_over(arena, &fill, lattice))
            result = LATTICE_MADE;
    }
    filling_free(&fill);
    return result;
}
