#include "geometry/lattice/filling.h"

#include <string.h>

#include "geometry/lattice/cubes.h"
#include "geometry/lattice/snap.h"

enum { MOST_WELDS = 4, PEELS = 3, CRUMB = 5 }; // a piece of fewer cells than CRUMB is dropped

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
    fill->piece_count = 0;
    for (int c = 0; c < mesh->count; c++) {
        kept[c] = !loose[pieces.of_cell[c]];
        fill->piece_count += kept[c] && pieces.of_cell[c] == c;
    }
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

bool filling_of_grid(const FillGrid *grid, Filling *fill) {
    *fill = (Filling){.grid = *grid};
    bool done = cubes_in_solid(grid, &fill->cubes) && cut_and_weld(fill) && drop_loose_pieces(fill);
    int uncut = fill->mesh.count;
    for (int peel = 0, before = -1; done && peel < PEELS && fill->mesh.count != before; peel++) {
        before = fill->mesh.count;
        done = drop_flattened_cells(&fill->scratch, grid, fill->nodes, &fill->mesh);
    }
    return done && (fill->mesh.count == uncut || drop_loose_pieces(fill)) &&
           drop_unused_nodes(fill);
}

void filling_free(Filling *fill) {
    key_map_free(&fill->cubes);
    key_map_free(&fill->numbers);
    arena_free(&fill->scratch);
}
