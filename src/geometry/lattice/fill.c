// Fills a solid: chooses a grid, keeps the cells inside, tidies them and fits them to the surface.
#include <string.h>

#include "geometry/lattice/cubes.h"
#include "geometry/lattice/snap.h"

enum { MOST_WELDS = 4, PEELS = 2, CRUMB = 5 }; // a piece of fewer cells than CRUMB is dropped

static const double LEAST_SHARE = 0.1; // of the largest

typedef struct {
    Arena scratch;
    FillGrid grid;
    KeyMap cubes, numbers; // the kept cells of each cube; the number of each node
    KeyEntry *keys;        // [node]
    Vec3 *nodes;           // in steps
    CellMesh mesh;
} Filling;

// A mesh's pieces, and the largest of them at each node.
typedef struct {
    int *of_cell, *sizes, *at_node;
    int largest_size;
} Pieces;

static bool number_nodes(Filling *fill) {
    key_map_free(&fill->numbers);
    if (!nodes_of_cubes(&fill->cubes, &fill->numbers))
        return false;
    int count = fill->mesh.node_count = fill->numbers.count;
    fill->keys = key_map_sorted(&fill->scratch, &fill->numbers);
    fill->nodes = ARENA_TAKE(&fill->scratch, Vec3, count);
    for (int i = 0; fill->keys && fill->nodes && i < count; i++) {
        int *number = key_map_place(&fill->numbers, fill->keys[i].key);
        if (!number)
            return false;
        *number = i;
        fill->nodes[i] = key_point(fill->keys[i].key);
    }
    return fill->keys && fill->nodes;
}

static bool cut_cubes(Filling *fill) {
    CellMesh *mesh = &fill->mesh;
    KeyEntry *cubes = key_map_sorted(&fill->scratch, &fill->cubes);
    mesh->cells = ARENA_TAKE(&fill->scratch, Cell, CUBE_CELLS * (size_t)fill->cubes.count);
    if (!cubes || !mesh->cells || !number_nodes(fill))
        return false;
    mesh->count = 0;
    for (int k = 0; k < fill->cubes.count; k++) {
        int corners[8];
        for (int corner = 0; corner < 8; corner++)
            corners[corner] = key_map_get(&fill->numbers, key_corner(cubes[k].key, corner));
        for (int c = 0; c < CUBE_CELLS; c++)
            if (cubes[k].value >> c & 1) {
                int *cell = mesh->cells[mesh->count++];
                for (int corner = 0; corner < 4; corner++)
                    cell[corner] = corners[cube_cell_corner(cubes[k].key, c, corner)];
                cell_orient(fill->nodes, cell);
            }
    }
    return cells_match_faces(&fill->scratch, mesh);
}

static bool find_pieces(Filling *fill, Pieces *pieces) {
    const CellMesh *mesh = &fill->mesh;
    *pieces = (Pieces){.of_cell = cells_pieces(&fill->scratch, mesh, NULL),
                       .sizes = ARENA_NEW(&fill->scratch, int, mesh->count),
                       .at_node = ARENA_TAKE(&fill->scratch, int, mesh->node_count)};
    if (!pieces->of_cell || !pieces->sizes || !pieces->at_node)
        return false;
    memset(pieces->at_node, -1, (size_t)mesh->node_count * sizeof(int));
    for (int c = 0; c < mesh->count; c++)
        if (++pieces->sizes[pieces->of_cell[c]] > pieces->largest_size)
            pieces->largest_size++;
    for (int k = 0; k < 4 * mesh->count; k++) {
        int piece = pieces->of_cell[k / 4], *at = &pieces->at_node[mesh->cells[k / 4][k % 4]];
        if (*at < 0 || pieces->sizes[piece] > pieces->sizes[*at])
            *at = piece;
    }
    return true;
}

static bool fill_cubes_around(Filling *fill, GridKey node) {
    for (int corner = 0; corner < 8; corner++) {
        bool within = true;
        for (int k = 0; k < 3; k++) {
            int low = key_coordinate(node, k) - (corner >> k & 1);
            within &= low >= 0 && low < fill->grid.cubes[k];
        }
        if (!within)
            continue;
        int *kept = key_map_place(&fill->cubes, node - key_corner(0, corner));
        if (!kept)
            return false;
        *kept = WHOLE_CUBE;
    }
    return true;
}

// Where pieces meet only at a node or an edge, cubes are added and the cells are cut again.
static bool cut_and_weld(Filling *fill) {
    for (int weld = 0;; weld++) {
        ArenaMark mark = arena_mark(&fill->scratch);
        Pieces pieces;
        if (!cut_cubes(fill) || !find_pieces(fill, &pieces))
            return false;
        bool hinged = false;
        for (int k = 0; weld < MOST_WELDS && k < 4 * fill->mesh.count; k++) {
            int node = fill->mesh.cells[k / 4][k % 4], piece = pieces.of_cell[k / 4];
            if (piece == pieces.at_node[node] || pieces.sizes[piece] < CRUMB)
                continue;
            if (!fill_cubes_around(fill, fill->keys[node].key))
                return false;
            hinged = true;
        }
        if (!hinged)
            return true;
        arena_release(&fill->scratch, mark);
    }
}

// Drops crumbs, and whatever still hangs from a larger piece.
static bool drop_loose_pieces(Filling *fill) {
    CellMesh *mesh = &fill->mesh;
    ArenaMark mark = arena_mark(&fill->scratch);
    Pieces pieces;
    bool *loose = ARENA_NEW(&fill->scratch, bool, mesh->count);
    bool *kept = ARENA_TAKE(&fill->scratch, bool, mesh->count);
    if (!loose || !kept || !find_pieces(fill, &pieces))
        return false;
    for (int k = 0; k < 4 * mesh->count; k++) {
        int piece = pieces.of_cell[k / 4], size = pieces.sizes[piece];
        loose[piece] |= piece != pieces.at_node[mesh->cells[k / 4][k % 4]] ||
                        (size < CRUMB && size < pieces.largest_size);
    }
    for (int c = 0; c < mesh->count; c++)
        kept[c] = !loose[pieces.of_cell[c]];
    bool done = cells_keep(&fill->scratch, mesh, kept);
    arena_release(&fill->scratch, mark);
    return done;
}

static bool drop_unused_nodes(Filling *fill) {
    CellMesh *mesh = &fill->mesh;
    int *places = ARENA_NEW(&fill->scratch, int, mesh->node_count), count = 0;
    if (!places)
        return false;
    for (int k = 0; k < 4 * mesh->count; k++)
        places[mesh->cells[k / 4][k % 4]] = 1;
    for (int i = 0; i < mesh->node_count; i++) {
        int *number = key_map_place(&fill->numbers, fill->keys[i].key);
        if (!number)
            return false;
        *number = places[i] = places[i] ? count++ : -1;
        if (places[i] >= 0)
            fill->keys[places[i]] = fill->keys[i], fill->nodes[places[i]] = fill->nodes[i];
    }
    for (int k = 0; k < 4 * mesh->count; k++)
        mesh->cells[k / 4][k % 4] = places[mesh->cells[k / 4][k % 4]];
    mesh->node_count = count;
    return true;
}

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
    double largest = 0, total = 0;
    for (int i = 0; i < mesh->node_count; i++)
        largest = larger(largest, shares[i]);
    for (int i = 0; i < mesh->node_count; i++)
        total += shares[i] = larger(shares[i], LEAST_SHARE * largest);
    for (int i = 0; i < mesh->node_count; i++)
        shares[i] /= total;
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
    return lattice_take_cells(arena, &fill->scratch, &fill->mesh, lattice);
}

static bool make_cells(Filling *fill) {
    bool done = cut_and_weld(fill) && drop_loose_pieces(fill);
    for (int peel = 0; done && peel < PEELS; peel++)
        done = drop_flattened_cells(&fill->scratch, &fill->grid, fill->nodes, &fill->mesh);
    return done && drop_loose_pieces(fill) && drop_unused_nodes(fill) &&
           snap_to_surface(&fill->scratch, &fill->grid, &fill->mesh, fill->nodes);
}

LatticeResult lattice_fill(Arena *arena, const Shape *parts, int part_count, int node_count,
                           Lattice *lattice) {
    Solid solid;
    if (part_count < 1 || !solid_of_parts(parts, part_count, &solid))
        return LATTICE_NO_VOLUME;
    Filling fill = {0};
    LatticeResult result = LATTICE_NO_MEMORY;
    if (cubes_for_count(&solid, node_count, &fill.grid, &fill.cubes)) {
        if (!fill.cubes.count)
            result = LATTICE_NO_VOLUME;
        else if (make_cells(&fill) && hand_over(arena, &fill, lattice))
            result = LATTICE_MADE;
    }
    key_map_free(&fill.cubes);
    key_map_free(&fill.numbers);
    arena_free(&fill.scratch);
    return result;
}
