// Large deformations from small ones, in rotation-strain coordinates: a
// cell whose small displacement gradient is W + S, skew plus symmetric, is asked to have the
// gradient exp(W) (1 + S), and the nodes fit that in least squares. Bars then bend along arcs.
#include "kinematics/generator/objects.h"
#include "kinematics/generator/vibration.h"
#include "math/band.h"
#include "math/rigid_fit.h"

enum { SAGS = 3, FIELDS = LOW_MODES + SAGS, SIMPLE_NODES = 160, NODES_PER_LIMB = 8 };

// Root mean squares over the solid, at which a deformation counts as full.
static const double FULL_TURN = 0.5, FULL_STRAIN = 0.16;

typedef struct {
    Vec3 slopes[4]; // of each corner's share
    double volume;
} CellShape;

typedef struct {
    Lattice lattice;
    CellShape *cells;
    Band laplacian; // factored
    Vec3 *fields;   // [FIELDS][node]: the modes, then the sags
    double eigenvalues[LOW_MODES];
    Blend *blends; // [point]
    Vec3 *nodes;   // [node], in the latest frame
    double *loads; // [axis][node]
} Elastic;

static Shape shape_of(const Limb *limb) {
    Vec3 size = block_size(limb->ends);
    Shape shape = {.kind = &SHAPE_BOX,
                   .size = real3(size),
                   .pose = {real3(block_center(limb->ends)), rotation(quat_identity())}};
    if (limb->radius > 0) {
        Vec3 way = direction_or(size, UP);
        way = way.z < 0 ? opposite(way) : way;
        shape.kind = &SHAPE_CAPSULE;
        shape.size = real3(vec3(limb->radius, vec3_length(size), 0));
        shape.pose.rotation = rotation(quat_normalize((Quat){1 + way.z, vec3_cross(UP, way)}));
    }
    return shape;
}

static CellShape cell_shape(const Vec3 *nodes, const int cell[4]) {
    Mat3 edges;
    for (int k = 0; k < 9; k++)
        edges.at[k / 3][k % 3] = AXIS(nodes[cell[k % 3 + 1]], k / 3) - AXIS(nodes[cell[0]], k / 3);
    Mat3 inverse = mat3_inverse(&edges);
    CellShape shape = {.volume = vec3_dot(mat3_row(&edges, 0),
                                          vec3_cross(mat3_row(&edges, 1), mat3_row(&edges, 2))) /
                                 6};
    for (int k = 1; k < 4; k++) {
        shape.slopes[k] = mat3_row(&inverse, k - 1);
        shape.slopes[0] = vec3_sub(shape.slopes[0], shape.slopes[k]);
    }
    return shape;
}

static bool factor_laplacian(Arena *arena, Elastic *e) {
    const Lattice *lattice = &e->lattice;
    int *first = ARENA_TAKE(arena, int, lattice->node_count), reach = lattice_reach(lattice);
    for (int i = 0; first && i < lattice->node_count; i++)
        first[i] = i > reach ? i - reach : 0;
    if (!first || !band_create(arena, &e->laplacian, lattice->node_count, first))
        return false;
    memset(e->laplacian.entries, 0, e->laplacian.entry_count * sizeof(double));
    for (int c = 0; c < lattice->cell_count; c++) {
        const int *cell = lattice->cells[c];
        const CellShape *shape = &e->cells[c];
        e->cells[c] = cell_shape(lattice->nodes, cell);
        for (int k = 0; k < 16; k++)
            *band_at(&e->laplacian, cell[k / 4], cell[k % 4]) +=
                shape->volume * vec3_dot(shape->slopes[k / 4], shape->slopes[k % 4]);
    }
    for (int i = 0; i < lattice->node_count; i++) // so that the mean displacement is zero
        *band_at(&e->laplacian, i, i) += 1e-6 * lattice->shares[i];
    band_factor(&e->laplacian);
    return true;
}

// Returns W as a turn, and sets S.
static Vec3 split_gradient(const Elastic *e, const Vec3 *field, int cell, Mat3 *strain) {
    Mat3 g = {0};
    for (int k = 0; k < 4; k++)
        mat3_add_outer(&g, 0.5, field[e->lattice.cells[cell][k]], e->cells[cell].slopes[k]);
    for (int k = 0; k < 9; k++)
        strain->at[k / 3][k % 3] = g.at[k / 3][k % 3] + g.at[k % 3][k / 3];
    return vec3(g.at[2][1] - g.at[1][2], g.at[0][2] - g.at[2][0], g.at[1][0] - g.at[0][1]);
}

// As a share of a full deformation.
static double field_size(const Elastic *e, const Vec3 *field) {
    double turns = 0, strains = 0, volume = 0;
    Vec3 mean = {0, 0, 0};
    for (int c = 0; c < e->lattice.cell_count; c++) {
        Mat3 strain;
        Vec3 turn = split_gradient(e, field, c, &strain);
        double own = e->cells[c].volume;
        mean = vec3_add_scaled(mean, own, turn);
        turns += own * vec3_dot(turn, turn);
        for (int k = 0; k < 3; k++)
            strains += own * vec3_dot(mat3_row(&strain, k), mat3_row(&strain, k));
        volume += own;
    }
    turns -= vec3_dot(mean, mean) / volume;
    return sqrt(larger(turns / (FULL_TURN * FULL_TURN), strains / (FULL_STRAIN * FULL_STRAIN)) /
                volume);
}

static Block bounds_of(const Lattice *lattice) {
    Block bounds = {lattice->nodes[0], lattice->nodes[0]};
    for (int i = 0; i < lattice->node_count; i++)
        for (int k = 0; k < 3; k++) {
            AXIS(bounds.low, k) = smaller(AXIS(bounds.low, k), AXIS(lattice->nodes[i], k));
            AXIS(bounds.high, k) = larger(AXIS(bounds.high, k), AXIS(lattice->nodes[i], k));
        }
    return bounds;
}

// The nodes at one end, along one of the solid's longer axes.
static bool *draw_held(Assembly *a, const Lattice *lattice) {
    Block bounds = bounds_of(lattice);
    Vec3 way = RIGHT;
    for (int axis = 1; axis < 3; axis++)
        if (between(a, 0.5, 2) * block_length(bounds, vec3_axis(axis)) > block_length(bounds, way))
            way = vec3_axis(axis);
    way = either_way(a, way);
    double depth = larger(between(a, 0.02, 0.2) * block_length(bounds, way), lattice->spacing);
    double edge = vec3_dot(way, block_point(bounds, way)) - depth;
    bool *held = ARENA_TAKE(&a->scratch, bool, lattice->node_count);
    for (int i = 0; held && i < lattice->node_count; i++)
        held[i] = vec3_dot(way, lattice->nodes[i]) > edge;
    return held;
}

static bool prepare(Assembly *a, Elastic *e) {
    Arena *arena = &a->scratch;
    Shape parts[MOST_LIMBS];
    for (int k = 0; k < a->limb_count; k++)
        parts[k] = shape_of(&a->limbs[k]);
    if (lattice_fill(arena, parts, a->limb_count, SIMPLE_NODES + NODES_PER_LIMB * a->limb_count,
                     &e->lattice) != LATTICE_MADE)
        return false;
    ptrdiff_t n = e->lattice.node_count;
    const bool *held = draw_held(a, &e->lattice);
    e->cells = ARENA_TAKE(arena, CellShape, e->lattice.cell_count);
    e->fields = ARENA_TAKE(arena, Vec3, FIELDS * n);
    e->blends = ARENA_TAKE(arena, Blend, a->point_count);
    e->nodes = ARENA_TAKE(arena, Vec3, n);
    e->loads = ARENA_TAKE(arena, double, 3 * n);
    if (!held || !e->cells || !e->fields || !e->blends || !e->nodes || !e->loads ||
        !factor_laplacian(arena, e) ||
        !find_low_modes(arena, &e->lattice, e->fields, e->eigenvalues) ||
        !find_sags(arena, &e->lattice, held, &e->fields[LOW_MODES * n]))
        return false;
    for (int p = 0; p < a->point_count; p++)
        lattice_follow(&e->lattice, a->points[p], &e->blends[p]);
    return true;
}

// A sag under gravity from any side, or modes with about equal energies.
static void draw_displacement(Assembly *a, Elastic *e) {
    ptrdiff_t n = e->lattice.node_count;
    bool sagging = chance(a, 0.3);
    memset(e->nodes, 0, (size_t)n * sizeof *e->nodes);
    for (int f = sagging ? LOW_MODES : 0; f < (sagging ? FIELDS : LOW_MODES); f++) {
        double amount = random_normal(&a->random);
        amount *= sagging ? 1 : 1 / sqrt(larger(e->eigenvalues[f], 1e-3));
        for (int i = 0; i < n; i++)
            e->nodes[i] = vec3_add_scaled(e->nodes[i], amount, e->fields[f * n + i]);
    }
    double scale = between(a, 0.2, 1.1) / (field_size(e, e->nodes) + 1e-300);
    for (int i = 0; i < n; i++)
        e->nodes[i] = vec3_scale(scale, e->nodes[i]);
}

// Replaces the small displacements in `nodes` with large ones.
static void enlarge(Elastic *e) {
    ptrdiff_t n = e->lattice.node_count;
    memset(e->loads, 0, 3 * (size_t)n * sizeof *e->loads);
    for (int c = 0; c < e->lattice.cell_count; c++) {
        Mat3 strain;
        Quat turn = quat_exp(split_gradient(e, e->nodes, c, &strain));
        for (int k = 0; k < 4; k++) {
            Vec3 slope = vec3_scale(e->cells[c].volume, e->cells[c].slopes[k]);
            Vec3 load =
                vec3_sub(quat_apply(turn, vec3_add(slope, mat3_apply(&strain, slope))), slope);
            for (int axis = 0; axis < 3; axis++)
                e->loads[axis * n + e->lattice.cells[c][k]] += AXIS(load, axis);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        band_solve(&e->laplacian, &e->loads[axis * n]);
        for (int i = 0; i < n; i++)
            AXIS(e->nodes[i], axis) = e->loads[axis * n + i];
    }
}

bool pose_elastic(Assembly *a, int frames, Vec3 *points) {
    Elastic e;
    if (!prepare(a, &e))
        return false;
    memcpy(points, a->points, (size_t)a->point_count * sizeof *points);
    for (int frame = 1; frame < frames; frame++) {
        points += a->point_count;
        draw_displacement(a, &e);
        enlarge(&e);
        for (int p = 0; p < a->point_count; p++) {
            points[p] = a->points[p];
            for (int k = 0; k < e.blends[p].count; k++)
                points[p] = vec3_add_scaled(points[p], e.blends[p].weights[k],
                                            e.nodes[e.blends[p].nodes[k]]);
        }
        remove_rigid_motion(points, a->points, NULL, a->point_count);
    }
    return true;
}
