// A ball rolls in from outside, through the faces that are wide enough, and clears what it reaches.
// If it gets inside a cloud that samples only a surface, it leaves nodes bare, and a larger ball
// is tried.
#include <string.h>

#include "geometry/lattice/cloud.h"

enum { BALLS = 12, PEELS = 8 };

static const double BALL_GROWTH = 1.15;
static const double CAVITY = 1.5;        // radii of the ball
static const double BARE_ANGLE = 0.5;    // sr; a cube's corner has 1.57
static const double MOST_BARE = 0.04;    // of the nodes
static const double MOST_LOOSE = 0.02;   // of the nodes
static const double SLIVER = 0.2;        // its height, in local scales
static const double LONGEST_EXPOSED = 2; // local scales

typedef struct {
    const Cloud *cloud;
    const CellMesh *mesh;
    bool *kept;
    int *queue;
    double *angles; // [node]: the solid angle of its kept cells
    bool *outer;    // [node]
} Carver;

// Of the circle through a face's corners, in local scales.
static double face_radius(const Cloud *cloud, const Cell cell, int corner) {
    double edges = 1, scale = 0;
    for (int j = 0; j < 3; j++) {
        int node = cell[FACE_CORNERS[corner][j]];
        edges *= cloud_distance(cloud, node, cell[FACE_CORNERS[corner][(j + 1) % 3]]);
        scale += cloud->scales[node] / 3;
    }
    return edges / (4 * vec3_length(cell_face(cloud->points, cell, corner)) * scale + 1e-300);
}

static bool is_cavity(const Cloud *cloud, const Cell cell, double ball) {
    bool wide = cell_height(cloud->points, cell) > ball * cloud_scale(cloud, cell);
    for (int corner = 0; wide && corner < 4; corner++)
        wide = face_radius(cloud, cell, corner) > CAVITY * ball;
    return wide;
}

static void roll_ball(Carver *carver, double ball, bool from_cavities) {
    const CellMesh *mesh = carver->mesh;
    int count = 0;
    for (int c = 0; c < mesh->count; c++) {
        bool reached = from_cavities && is_cavity(carver->cloud, mesh->cells[c], ball);
        for (int corner = 0; corner < 4; corner++)
            reached |= mesh->across[c][corner] < 0 &&
                       face_radius(carver->cloud, mesh->cells[c], corner) > ball;
        carver->kept[c] = !reached;
        if (reached)
            carver->queue[count++] = c;
    }
    for (int k = 0; k < 4 * count; k++) {
        int cell = carver->queue[k / 4], beyond = mesh->across[cell][k % 4];
        if (beyond >= 0 && carver->kept[beyond] &&
            face_radius(carver->cloud, mesh->cells[cell], k % 4) > ball)
            carver->kept[carver->queue[count++] = beyond] = false;
    }
}

// Van Oosterom and Strackee's formula.
static double solid_angle(const Vec3 *points, const Cell cell, int corner) {
    Vec3 rays[3];
    for (int j = 0; j < 3; j++)
        rays[j] = direction_or(
            vec3_sub(points[cell[FACE_CORNERS[corner][j]]], points[cell[corner]]), vec3_axis(0));
    return 2 *
           atan2(fabs(vec3_dot(rays[0], vec3_cross(rays[1], rays[2]))),
                 1 + vec3_dot(rays[0], vec3_add(rays[1], rays[2])) + vec3_dot(rays[1], rays[2]));
}

static int count_bare_nodes(Carver *carver) {
    const CellMesh *mesh = carver->mesh;
    memset(carver->angles, 0, (size_t)mesh->node_count * sizeof(double));
    for (int k = 0; k < 4 * mesh->count; k++) {
        double *angle = &carver->angles[mesh->cells[k / 4][k % 4]];
        if (carver->kept[k / 4] && *angle < BARE_ANGLE)
            *angle += solid_angle(carver->cloud->points, mesh->cells[k / 4], k % 4);
    }
    int count = 0;
    for (int i = 0; i < mesh->node_count; i++)
        count += carver->angles[i] < BARE_ANGLE;
    return count;
}

static bool is_open(const Carver *carver, int cell, int corner) {
    int beyond = carver->mesh->across[cell][corner];
    return beyond < 0 || !carver->kept[beyond];
}

// Whether kept cells go all the way round the edge from node a to node b.
static bool edge_is_inner(const Carver *carver, int start, int a, int b) {
    const CellMesh *mesh = carver->mesh;
    for (int cell = start, last = -2, turns = 0; turns < mesh->count; turns++) {
        int corner = 0;
        while (corner < 4 && (mesh->cells[cell][corner] == a || mesh->cells[cell][corner] == b ||
                              mesh->across[cell][corner] == last))
            corner++;
        if (corner == 4 || is_open(carver, cell, corner))
            return false;
        last = cell, cell = mesh->across[cell][corner];
        if (cell == start)
            return true;
    }
    return false;
}

// A sliver that lies in the boundary, and does not stand on edge in it. What it would expose must
// be hidden now, or the boundary would pinch.
static bool can_peel(const Carver *carver, int c) {
    const Cloud *cloud = carver->cloud;
    const int *cell = carver->mesh->cells[c];
    int corners[4], open = 0, shut = 4; // those opposite the open faces come first
    for (int corner = 0; corner < 4; corner++)
        corners[is_open(carver, c, corner) ? open++ : --shut] = corner;
    double scale = cloud_scale(cloud, cell);
    if (open == 0 || open > 2 || cell_height(cloud->points, cell) > SLIVER * scale)
        return false;
    Vec3 normals[4];
    for (int k = 0; k < 4; k++)
        normals[k] = direction_or(cell_face(cloud->points, cell, corners[k]), vec3_axis(0));
    for (int k = 1; k < 4; k++)
        if (vec3_dot(normals[0], normals[k]) * (k < open ? 1 : -1) < 0.3)
            return false;
    int a = cell[corners[0]], b = cell[corners[1]];
    if (open == 1)
        return !carver->outer[a];
    double removed = cloud_distance(cloud, cell[corners[2]], cell[corners[3]]);
    return cloud_distance(cloud, a, b) < larger(removed, LONGEST_EXPOSED * scale) &&
           edge_is_inner(carver, c, a, b);
}

static void peel_slivers(Carver *carver) {
    const CellMesh *mesh = carver->mesh;
    for (int k = 0; k < 4 * mesh->count; k++)
        for (int j = 0; carver->kept[k / 4] && is_open(carver, k / 4, k % 4) && j < 3; j++)
            carver->outer[mesh->cells[k / 4][FACE_CORNERS[k % 4][j]]] = true;
    bool any = true;
    for (int peel = 0; any && peel < PEELS; peel++) {
        any = false;
        for (int c = 0; c < mesh->count; c++)
            if (carver->kept[c] && can_peel(carver, c)) {
                carver->kept[c] = false, any = true;
                for (int corner = 0; corner < 4; corner++)
                    carver->outer[mesh->cells[c][corner]] = true;
            }
    }
}

// Its radius, in local scales. Random samples leave wider gaps than even ones: the deviation of
// their distances to the nearest is 0.35 of the mean in a solid and 0.5 on a surface, against 0.1.
static double first_ball(const Cloud *cloud) {
    double sum = 0, squares = 0;
    for (int i = 0; i < cloud->count; i++) {
        double gap = cloud->gaps[i] / cloud->scales[i];
        sum += gap, squares += gap * gap;
    }
    return 0.85 + 3 * smaller(0.5, sqrt(larger(0, cloud->count * squares / (sum * sum) - 1)));
}

// Voxels keep their square corners. A grid with many points in no whole cube samples a round body.
static bool belongs_to_grid(const Cloud *cloud, const Cell cell) {
    if (cloud->loose_count < MOST_LOOSE * cloud->count)
        return in_whole_cube(cloud, cell);
    double longest = 0;
    for (int k = 0; k < 16; k++)
        longest = larger(longest, cloud_distance(cloud, cell[k / 4], cell[k % 4]));
    return longest < 1.9;
}

bool cloud_carve(Cloud *cloud, const CellMesh *mesh, bool *kept) {
    for (int c = 0; c < mesh->count; c++)
        kept[c] = !cloud->on_grid || belongs_to_grid(cloud, mesh->cells[c]);
    if (cloud->on_grid)
        return true;
    Carver carver = {.cloud = cloud,
                     .mesh = mesh,
                     .kept = kept,
                     .queue = ARENA_TAKE(&cloud->scratch, int, mesh->count),
                     .angles = ARENA_TAKE(&cloud->scratch, double, cloud->count),
                     .outer = ARENA_NEW(&cloud->scratch, bool, cloud->count)};
    if (!carver.queue || !carver.angles || !carver.outer)
        return false;
    double allowed = count_bare_nodes(&carver) + MOST_BARE * cloud->count;
    double first = first_ball(cloud);
    bool leaks = true;
    for (int attempt = 0; leaks && attempt < 2 * BALLS; attempt++) {
        int size = attempt / 2;
        roll_ball(&carver, first * pow(BALL_GROWTH, size), attempt % 2 == 0);
        leaks = count_bare_nodes(&carver) > allowed;
    }
    if (leaks)
        roll_ball(&carver, INFINITY, false);
    peel_slivers(&carver);
    return true;
}
