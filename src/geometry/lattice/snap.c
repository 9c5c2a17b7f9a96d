// Every pass moves all nodes at once, so that a symmetric solid keeps its symmetry.
#include "geometry/lattice/snap.h"

#include <string.h>

enum { ROUNDS = 3, PULLS = 6, LAST_PUSHES = 12, GENTLE_RETREATS = 40 };

static const double LEAST_HEIGHT = 0.36; // spacings; a whole corner cell has 0.577
static const double MARGIN = 1.1;        // cells are pushed to this much above the least height
static const double ANCHORING = 0.05;    // of a node to its place, against its faces' planes

// Where a node of the boundary belongs: near the tangent planes beyond its faces, which brings it
// into the surface's edges and corners.
typedef struct {
    Mat3 planes;           // the sum of n n'
    Vec3 offsets;          // the sum of n n . (the plane's point - the node)
    Vec3 outwards, facing; // the sums of its faces' normals, and of the planes'
    Vec3 target, normal;
    int faces;
} Aim;

typedef struct {
    const FillGrid *grid;
    const CellMesh *mesh;
    int *places; // [node]: in `aims`, or -1 inside
    Aim *aims;
    int *outer, outer_count; // the nodes of the boundary
} Boundary;

// The cells that may change shape, and their nodes.
typedef struct {
    Boundary boundary;
    Vec3 *nodes, *rest, *moves;
    double *loads; // [node]: how strongly cells are asking it to move
    int *cells, cell_count;
    int *movable, movable_count;
    double least_height; // steps
} Skin;

static double least_height(const FillGrid *grid) {
    double shortest = smaller(grid->pitch.x, smaller(grid->pitch.y, grid->pitch.z));
    return smaller(0.42, LEAST_HEIGHT * grid_spacing(grid) / shortest);
}

static bool find_boundary(Arena *scratch, Boundary *boundary) {
    const CellMesh *mesh = boundary->mesh;
    boundary->places = ARENA_TAKE(scratch, int, mesh->node_count);
    boundary->outer = ARENA_TAKE(scratch, int, mesh->node_count);
    if (!boundary->places || !boundary->outer)
        return false;
    memset(boundary->places, -1, (size_t)mesh->node_count * sizeof(int));
    for (int k = 0; k < 4 * mesh->count; k++)
        for (int j = 0; mesh->across[k / 4][k % 4] < 0 && j < 3; j++) {
            int node = mesh->cells[k / 4][FACE_CORNERS[k % 4][j]];
            if (boundary->places[node] < 0)
                boundary->outer[boundary->places[node] = boundary->outer_count++] = node;
        }
    return (boundary->aims = ARENA_TAKE(scratch, Aim, boundary->outer_count)) != NULL;
}

static void add_face(const Boundary *boundary, const Vec3 *nodes, const Cell cell, int corner) {
    Vec3 outwards = direction_or(cell_face(nodes, cell, corner), vec3_axis(2)), center = {0};
    for (int j = 0; j < 3; j++)
        center = vec3_add_scaled(center, 1. / 3, nodes[cell[FACE_CORNERS[corner][j]]]);
    Tangent plane = grid_surface(boundary->grid, vec3_add_scaled(center, 0.3, outwards));
    if (vec3_dot(plane.normal, outwards) < 0.2) // some other wall was nearer
        plane = grid_surface(boundary->grid, vec3_add_scaled(center, 0.8, outwards));
    bool faces_it =
        vec3_dot(plane.normal, outwards) >= 0.2 && vec3_length(vec3_sub(plane.point, center)) < 1.2;
    for (int j = 0; j < 3; j++) {
        int node = cell[FACE_CORNERS[corner][j]];
        Aim *aim = &boundary->aims[boundary->places[node]];
        aim->outwards = vec3_add(aim->outwards, outwards);
        if (!faces_it)
            continue;
        double offset = vec3_dot(plane.normal, vec3_sub(plane.point, nodes[node]));
        aim->offsets = vec3_add_scaled(aim->offsets, offset, plane.normal);
        for (int k = 0; k < 9; k++)
            aim->planes.at[k / 3][k % 3] += AXIS(plane.normal, k / 3) * AXIS(plane.normal, k % 3);
        aim->facing = vec3_add(aim->facing, plane.normal);
        aim->faces++;
    }
}

static void find_target(const FillGrid *grid, Vec3 node, Aim *aim) {
    aim->normal = direction_or(aim->facing, direction_or(aim->outwards, vec3(0, 0, 0)));
    aim->target = node;
    if (!aim->faces)
        return;
    for (int k = 0; k < 3; k++)
        aim->planes.at[k][k] += ANCHORING * aim->faces;
    Mat3 inverse = mat3_inverse(&aim->planes);
    aim->target = vec3_add(node, mat3_apply(&inverse, aim->offsets));
    Tangent surface = grid_surface(grid, aim->target);
    if (vec3_dot(surface.normal, aim->normal) > 0.1 && fabs(surface.distance) < 0.7)
        aim->target = surface.point;
}

static void take_aim(const Boundary *boundary, const Vec3 *nodes) {
    const CellMesh *mesh = boundary->mesh;
    memset(boundary->aims, 0, (size_t)boundary->outer_count * sizeof(Aim));
    for (int k = 0; k < 4 * mesh->count; k++)
        if (mesh->across[k / 4][k % 4] < 0)
            add_face(boundary, nodes, mesh->cells[k / 4], k % 4);
    for (int k = 0; k < boundary->outer_count; k++)
        find_target(boundary->grid, nodes[boundary->outer[k]], &boundary->aims[k]);
}

// Its corners must all face one way, or it is the inside of a thin wall.
static bool would_lie_flat(const Boundary *boundary, int cell) {
    Vec3 targets[4], normals = {0};
    int open = 0;
    for (int corner = 0; corner < 4; corner++) {
        int place = boundary->places[boundary->mesh->cells[cell][corner]];
        if (place < 0)
            return false;
        targets[corner] = boundary->aims[place].target;
        normals = vec3_add(normals, boundary->aims[place].normal);
        open += boundary->mesh->across[cell][corner] < 0;
    }
    return open > 0 && vec3_length(normals) > 2.9 &&
           cell_height(targets, (Cell){0, 1, 2, 3}) < 0.8 * least_height(boundary->grid);
}

bool drop_flattened_cells(Arena *scratch, const FillGrid *grid, const Vec3 *nodes, CellMesh *mesh) {
    ArenaMark mark = arena_mark(scratch);
    Boundary boundary = {.grid = grid, .mesh = mesh};
    bool *kept = ARENA_TAKE(scratch, bool, mesh->count), any = false;
    if (!kept || !find_boundary(scratch, &boundary))
        return false;
    take_aim(&boundary, nodes);
    for (int c = 0; c < mesh->count; c++)
        any |= kept[c] = !would_lie_flat(&boundary, c);
    bool done = !any || cells_keep(scratch, mesh, kept);
    arena_release(scratch, mark);
    return done;
}

// The nodes of cells that touch the boundary may move.
static bool find_skin(Arena *scratch, Skin *skin) {
    const CellMesh *mesh = skin->boundary.mesh;
    bool *movable = ARENA_NEW(scratch, bool, mesh->node_count);
    skin->rest = ARENA_TAKE(scratch, Vec3, mesh->node_count);
    skin->moves = ARENA_NEW(scratch, Vec3, mesh->node_count);
    skin->loads = ARENA_NEW(scratch, double, mesh->node_count);
    skin->movable = ARENA_TAKE(scratch, int, mesh->node_count);
    skin->cells = ARENA_TAKE(scratch, int, mesh->count);
    if (!movable || !skin->rest || !skin->moves || !skin->loads || !skin->movable || !skin->cells)
        return false;
    memcpy(skin->rest, skin->nodes, (size_t)mesh->node_count * sizeof(Vec3));
    for (int k = 0; k < 4 * mesh->count; k++)
        if (skin->boundary.places[mesh->cells[k / 4][k % 4]] >= 0)
            for (int corner = 0; corner < 4; corner++)
                movable[mesh->cells[k / 4][corner]] = true;
    for (int node = 0; node < mesh->node_count; node++)
        if (movable[node])
            skin->movable[skin->movable_count++] = node;
    for (int c = 0; c < mesh->count; c++) {
        const int *cell = mesh->cells[c];
        if (movable[cell[0]] || movable[cell[1]] || movable[cell[2]] || movable[cell[3]])
            skin->cells[skin->cell_count++] = c;
    }
    return true;
}

// Nodes slide along the surface more freely than they leave it. Returns the longest move.
static double pull_to_targets(Skin *skin) {
    double longest = 0;
    for (int k = 0; k < skin->boundary.outer_count; k++) {
        const Aim *aim = &skin->boundary.aims[k];
        Vec3 *node = &skin->nodes[skin->boundary.outer[k]], way = vec3_sub(aim->target, *node);
        Vec3 move =
            vec3_add_scaled(vec3_scale(0.3, way), 0.5 * vec3_dot(way, aim->normal), aim->normal);
        *node = vec3_add(*node, move);
        longest = larger(longest, vec3_length(move));
    }
    return longest;
}

// The least move of the corners that gives the cell the volume of one with the wanted height.
static void push_cell(Skin *skin, const Cell cell) {
    Vec3 faces[4];
    double largest = 0, total = 1e-12;
    for (int corner = 0; corner < 4; corner++) {
        faces[corner] = cell_face(skin->nodes, cell, corner);
        double square = vec3_dot(faces[corner], faces[corner]);
        largest = larger(largest, square), total += square;
    }
    double lack = MARGIN * skin->least_height * sqrt(largest) - 3 * cell_volume(skin->nodes, cell);
    for (int corner = 0; lack > 0 && corner < 4; corner++) {
        Vec3 *move = &skin->moves[cell[corner]];
        *move = vec3_add_scaled(*move, -lack * lack / total, faces[corner]);
        skin->loads[cell[corner]] += lack;
    }
}

static void push_cells_open(Skin *skin) {
    for (int k = 0; k < skin->cell_count; k++)
        push_cell(skin, skin->boundary.mesh->cells[skin->cells[k]]);
    for (int k = 0; k < skin->movable_count; k++) {
        int node = skin->movable[k];
        if (skin->loads[node] > 0)
            skin->nodes[node] =
                vec3_add_scaled(skin->nodes[node], 1.5 / skin->loads[node], skin->moves[node]);
        skin->moves[node] = vec3(0, 0, 0), skin->loads[node] = 0;
    }
}

// Draws the corners of cells that are still too low back towards the grid. False if there are none.
static bool retreat(Skin *skin, double kept_share) {
    for (int k = 0; k < skin->cell_count; k++) {
        const int *cell = skin->boundary.mesh->cells[skin->cells[k]];
        if (!(cell_height(skin->nodes, cell) >= skin->least_height))
            for (int corner = 0; corner < 4; corner++)
                skin->loads[cell[corner]] = -1;
    }
    bool any = false;
    for (int k = 0; k < skin->movable_count; k++) {
        int node = skin->movable[k];
        if (skin->loads[node] < 0) {
            Vec3 rest = skin->rest[node], move = vec3_sub(skin->nodes[node], rest);
            skin->nodes[node] = kept_share > 0 ? vec3_add_scaled(rest, kept_share, move) : rest;
            skin->loads[node] = 0, any = true;
        }
    }
    return any;
}

bool snap_to_surface(Arena *scratch, const FillGrid *grid, const CellMesh *mesh, Vec3 *nodes) {
    ArenaMark mark = arena_mark(scratch);
    Skin skin = {.boundary = {.grid = grid, .mesh = mesh},
                 .nodes = nodes,
                 .least_height = least_height(grid)};
    if (!find_boundary(scratch, &skin.boundary) || !find_skin(scratch, &skin))
        return false;
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS; round++) {
        take_aim(&skin.boundary, nodes);
        moved = round > 0;
        for (int pull = 0; pull < PULLS && pull_to_targets(&skin) > 1e-9; pull++) {
            push_cells_open(&skin);
            moved = true;
        }
    }
    for (int push = 0; moved && push < LAST_PUSHES; push++)
        push_cells_open(&skin);
    for (int pass = 0; moved; pass++)
        moved = retreat(&skin, pass < GENTLE_RETREATS ? 0.9 : 0);
    arena_release(scratch, mark);
    return true;
}
