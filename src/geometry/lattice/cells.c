#include "geometry/lattice/cells.h"

#include <string.h>

// The corners at node i are corners[first[i]] up to corners[first[i + 1]], each as 4 cell + corner.
typedef struct {
    int *first, *corners;
} Stars;

// A face that awaits its twin, in a chain of those with the same two lowest nodes.
typedef struct {
    int highest, side, next; // side: 4 cell + corner
} OpenFace;

double cell_height(const Vec3 *nodes, const Cell cell) {
    double largest = 1e-300;
    for (int corner = 0; corner < 4; corner++) {
        Vec3 face = cell_face(nodes, cell, corner);
        largest = larger(largest, vec3_dot(face, face));
    }
    return 3 * cell_volume(nodes, cell) / sqrt(largest);
}

void cell_orient(const Vec3 *nodes, Cell cell) {
    if (cell_volume(nodes, cell) < 0) {
        int last = cell[3];
        cell[3] = cell[2], cell[2] = last;
    }
}

int *sets_new(Arena *arena, int count) {
    int *sets = ARENA_TAKE(arena, int, count);
    for (int i = 0; sets && i < count; i++)
        sets[i] = i;
    return sets;
}

static bool find_stars(Arena *scratch, const CellMesh *mesh, Stars *stars) {
    int *first = stars->first = ARENA_NEW(scratch, int, mesh->node_count + 2);
    stars->corners = ARENA_TAKE(scratch, int, 4 * (size_t)mesh->count);
    if (!first || !stars->corners)
        return false;
    for (int k = 0; k < 4 * mesh->count; k++)
        first[mesh->cells[k / 4][k % 4] + 2]++;
    for (int i = 0; i < mesh->node_count; i++)
        first[i + 2] += first[i + 1];
    for (int k = 0; k < 4 * mesh->count; k++)
        stars->corners[first[mesh->cells[k / 4][k % 4] + 1]++] = k;
    return true;
}

// Matches the faces whose lowest node is `node`. `chains` is all -1 before and after.
static void match_faces_at(CellMesh *mesh, const Stars *stars, int node, int *chains,
                           OpenFace *open) {
    int count = 0;
    for (int k = stars->first[node]; k < stars->first[node + 1]; k++) {
        int cell = stars->corners[k] / 4;
        const int *others = FACE_CORNERS[stars->corners[k] % 4];
        for (int j = 0; j < 3; j++) {
            int a = mesh->cells[cell][others[(j + 1) % 3]];
            int b = mesh->cells[cell][others[(j + 2) % 3]];
            int middle = a < b ? a : b, highest = a < b ? b : a, twin = chains[middle];
            if (middle < node)
                continue;
            while (twin >= 0 && open[twin].highest != highest)
                twin = open[twin].next;
            if (twin >= 0) {
                mesh->across[cell][others[j]] = open[twin].side / 4;
                mesh->across[open[twin].side / 4][open[twin].side % 4] = cell;
            } else {
                open[count] = (OpenFace){highest, 4 * cell + others[j], chains[middle]};
                chains[middle] = count++;
            }
        }
    }
    for (int k = 0; k < count; k++)
        for (int corner = 0; corner < 4; corner++)
            chains[mesh->cells[open[k].side / 4][corner]] = -1;
}

bool cells_match_faces(Arena *scratch, CellMesh *mesh) {
    mesh->across = ARENA_TAKE(scratch, Cell, mesh->count);
    ArenaMark mark = arena_mark(scratch);
    Stars stars;
    if (!mesh->across || !find_stars(scratch, mesh, &stars))
        return false;
    int most = 0;
    for (int i = 0; i < mesh->node_count; i++)
        if (stars.first[i + 1] - stars.first[i] > most)
            most = stars.first[i + 1] - stars.first[i];
    int *chains = ARENA_TAKE(scratch, int, mesh->node_count);
    OpenFace *open = ARENA_NEW(scratch, OpenFace, 3 * (size_t)most);
    if (!chains || !open)
        return false;
    memset(mesh->across, -1, (size_t)mesh->count * sizeof(Cell));
    memset(chains, -1, (size_t)mesh->node_count * sizeof(int));
    for (int node = 0; node < mesh->node_count; node++)
        match_faces_at(mesh, &stars, node, chains, open);
    arena_release(scratch, mark);
    return true;
}

bool cells_keep(Arena *scratch, CellMesh *mesh, const bool *kept) {
    ArenaMark mark = arena_mark(scratch);
    int *places = ARENA_TAKE(scratch, int, mesh->count), count = 0;
    if (!places)
        return false;
    for (int c = 0; c < mesh->count; c++)
        places[c] = kept[c] ? count++ : -1;
    for (int c = 0; c < mesh->count; c++)
        for (int corner = 0; kept[c] && corner < 4; corner++) {
            int beyond = mesh->across[c][corner];
            mesh->cells[places[c]][corner] = mesh->cells[c][corner];
            mesh->across[places[c]][corner] = beyond < 0 ? -1 : places[beyond];
        }
    mesh->count = count;
    arena_release(scratch, mark);
    return true;
}

int *cells_pieces(Arena *scratch, const CellMesh *mesh, const bool *kept) {
    int *pieces = sets_new(scratch, mesh->count);
    if (!pieces)
        return NULL;
    for (int c = 0; c < mesh->count; c++)
        for (int corner = 0; corner < 4; corner++) {
            int beyond = mesh->across[c][corner];
            if (beyond > c && (!kept || (kept[c] && kept[beyond])))
                sets_join(pieces, c, beyond);
        }
    for (int c = 0; c < mesh->count; c++)
        pieces[c] = set_of(pieces, c);
    return pieces;
}

static bool list_faces(Arena *arena, const CellMesh *mesh, Lattice *lattice) {
    int count = 0;
    for (int k = 0; k < 4 * mesh->count; k++)
        count += mesh->across[k / 4][k % 4] < 0;
    if (!(lattice->faces = arena_take(arena, (size_t)count, sizeof *lattice->faces)))
        return false;
    lattice->face_count = 0;
    for (int k = 0; k < 4 * mesh->count; k++)
        if (mesh->across[k / 4][k % 4] < 0) {
            int *face = lattice->faces[lattice->face_count++];
            for (int j = 0; j < 3; j++)
                face[j] = mesh->cells[k / 4][FACE_CORNERS[k % 4][j]];
        }
    return true;
}

// The first pass counts them, and the second stores them.
static bool list_neighbours(Arena *arena, Arena *scratch, const CellMesh *mesh, Lattice *lattice) {
    Stars stars;
    int *seen_from = ARENA_TAKE(scratch, int, mesh->node_count);
    lattice->first_neighbour = ARENA_NEW(arena, int, mesh->node_count + 1);
    if (!seen_from || !lattice->first_neighbour || !find_stars(scratch, mesh, &stars))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        int count = 0;
        memset(seen_from, -1, (size_t)mesh->node_count * sizeof(int));
        for (int node = 0; node < mesh->node_count; node++) {
            seen_from[node] = node;
            for (int k = 4 * stars.first[node]; k < 4 * stars.first[node + 1]; k++) {
                int other = mesh->cells[stars.corners[k / 4] / 4][k % 4];
                if (pass && seen_from[other] != node)
                    lattice->neighbours[count] = other;
                count += seen_from[other] != node;
                seen_from[other] = node;
            }
            lattice->first_neighbour[node + 1] = count;
        }
        if (!pass && !(lattice->neighbours = ARENA_TAKE(arena, int, count)))
            return false;
    }
    return true;
}

bool lattice_take_cells(Arena *arena, Arena *scratch, const CellMesh *mesh, Lattice *lattice) {
    if (!(lattice->cells = ARENA_TAKE(arena, Cell, mesh->count)))
        return false;
    memcpy(lattice->cells, mesh->cells, (size_t)mesh->count * sizeof(Cell));
    lattice->cell_count = mesh->count;
    return list_faces(arena, mesh, lattice) && list_neighbours(arena, scratch, mesh, lattice);
}
