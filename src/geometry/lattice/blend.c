// Points as weighted sums of nodes. Offsets are in steps from the point.
#include "geometry/lattice.h"
#include "math/dense.h"

enum { SPANNING = 3, NEAREST = MOST_BLENDED - SPANNING, MOST_RELAYS = 64, NEWTON_STEPS = 30 };

static const double ON_NODE = 1e-9; // steps
static const double FLAT = 1e-8;    // a variance below this share of the largest counts as none

// The nodes near a point, nearest first.
typedef struct {
    int count;
    int nodes[MOST_BLENDED];
    Vec3 offsets[MOST_BLENDED];
    double squares[MOST_BLENDED], weights[MOST_BLENDED];
    double left_out; // the least squared distance of a node for which there was no room
} Patch;

static Vec3 offset_to(const Lattice *lattice, int node, Vec3 at) {
    return mat3_apply(&lattice->to_steps, vec3_sub(lattice->nodes[node], at));
}

static int place_in(const Patch *patch, int node) {
    int place = 0;
    while (place < patch->count && patch->nodes[place] != node)
        place++;
    return place;
}

static void offer(Patch *patch, int node, Vec3 offset) {
    double square = vec3_dot(offset, offset);
    if (square >= patch->left_out || place_in(patch, node) < patch->count)
        return;
    int k = patch->count++;
    for (; k > 0 && patch->squares[k - 1] > square; k--) {
        patch->nodes[k] = patch->nodes[k - 1];
        patch->offsets[k] = patch->offsets[k - 1];
        patch->squares[k] = patch->squares[k - 1];
    }
    patch->nodes[k] = node, patch->offsets[k] = offset, patch->squares[k] = square;
    if (patch->count > NEAREST)
        patch->left_out = patch->squares[--patch->count];
}

static int nearest_node(const Lattice *lattice, Vec3 at) {
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 offset = offset_to(lattice, i, at);
        if (vec3_dot(offset, offset) < least)
            least = vec3_dot(offset, offset), nearest = i;
    }
    return nearest;
}

// Only nodes within two edges of the nearest, so none from across a gap.
static void gather(const Lattice *lattice, Vec3 at, Patch *patch) {
    int seed = nearest_node(lattice, at);
    Vec3 offset = offset_to(lattice, seed, at);
    *patch = (Patch){.count = 1,
                     .nodes = {seed},
                     .offsets = {offset},
                     .squares = {vec3_dot(offset, offset)},
                     .left_out = INFINITY};
    const int *first = lattice->first_neighbour;
    for (int k = first[seed]; k < first[seed + 1]; k++) {
        int via = lattice->neighbours[k];
        offer(patch, via, offset_to(lattice, via, at));
        for (int j = first[via]; k - first[seed] < MOST_RELAYS && j < first[via + 1]; j++)
            offer(patch, lattice->neighbours[j], offset_to(lattice, lattice->neighbours[j], at));
    }
}

// Adds weight to the nearest node's neighbours that reach furthest in three directions.
static void add_spanning_nodes(const Lattice *lattice, Vec3 at, Patch *patch) {
    Vec3 found[SPANNING] = {{0}};
    int seed = patch->nodes[0];
    for (int axis = 0; axis < SPANNING; axis++) {
        int best = -1;
        Vec3 furthest = {0};
        for (int k = lattice->first_neighbour[seed]; k < lattice->first_neighbour[seed + 1]; k++) {
            Vec3 way = offset_to(lattice, lattice->neighbours[k], lattice->nodes[seed]);
            for (int j = 0; j < axis; j++)
                way = vec3_add_scaled(way, -vec3_dot(way, found[j]), found[j]);
            if (vec3_dot(way, way) > vec3_dot(furthest, furthest))
                furthest = way, best = lattice->neighbours[k];
        }
        if (best < 0)
            return;
        found[axis] = direction_or(furthest, furthest);
        int place = place_in(patch, best);
        if (place == patch->count) {
            patch->nodes[patch->count++] = best;
            patch->offsets[place] = offset_to(lattice, best, at);
            patch->weights[place] = 0;
        }
        patch->weights[place] += 0.1 / (1 + vec3_dot(furthest, furthest));
    }
}

// Returns the weights' sum. The mean is measured from the first node, whose weight may be huge.
static double moments(const Patch *patch, const double *weights, Vec3 *mean, Mat3 *scatter) {
    double total = 0;
    *mean = vec3(0, 0, 0), *scatter = (Mat3){0};
    for (int k = 0; k < patch->count; k++) {
        total += weights[k];
        *mean = vec3_add_scaled(*mean, weights[k], vec3_sub(patch->offsets[k], patch->offsets[0]));
    }
    *mean = vec3_scale(1 / total, *mean);
    for (int k = 0; k < patch->count; k++) {
        Vec3 way = vec3_sub(vec3_sub(patch->offsets[k], patch->offsets[0]), *mean);
        for (int j = 0; j < 9; j++)
            scatter->at[j / 3][j % 3] += weights[k] * AXIS(way, j / 3) * AXIS(way, j % 3);
    }
    return total;
}

// The pseudo-inverse. Returns the least eigenvalue as a share of the largest.
static double invert_scatter(Mat3 scatter, Mat3 *inverse) {
    double values[3];
    *inverse = (Mat3){0};
    if (!symmetric_eigen((double *)&scatter, 3, values) || !(values[2] > 0))
        return 0;
    for (int e = 0; e < 3; e++)
        for (int j = 0; values[e] > FLAT * values[2] && j < 9; j++)
            inverse->at[j / 3][j % 3] += scatter.at[e][j / 3] * scatter.at[e][j % 3] / values[e];
    return values[0] / values[2];
}

// A Gaussian, lowered to vanish at the first node left out. Dividing by the squared distance makes
// the fit pass through the nodes.
static void weigh_for_fit(Patch *patch) {
    double nearest = patch->squares[0];
    double width = 2 * larger(1, patch->squares[patch->count > 3 ? 3 : patch->count - 1]);
    double edge = 0.999 * exp((nearest - patch->left_out) / width);
    for (int k = 0; k < patch->count; k++)
        patch->weights[k] = (exp((nearest - patch->squares[k]) / width) - edge) * (1 + nearest) /
                            (patch->squares[k] + ON_NODE * ON_NODE);
}

// Moving least squares: slope_i = w_i S^-1 (x_i - mean), weight_i = w_i/W + slope_i . (at - mean).
void lattice_follow(const Lattice *lattice, Vec3 at, Blend *blend) {
    Patch patch;
    Vec3 mean;
    Mat3 scatter, inverse;
    gather(lattice, at, &patch);
    weigh_for_fit(&patch);
    double total = moments(&patch, patch.weights, &mean, &scatter);
    if (invert_scatter(scatter, &inverse) < 0.02 && lattice->cell_count) {
        add_spanning_nodes(lattice, at, &patch);
        total = moments(&patch, patch.weights, &mean, &scatter);
        invert_scatter(scatter, &inverse);
    }
    *blend = (Blend){.count = patch.count, .nodes = {patch.nodes[0]}, .weights = {1}};
    Vec3 center = vec3_add(patch.offsets[0], mean);
    for (int k = 1; k < patch.count; k++) {
        Vec3 slope =
            vec3_scale(patch.weights[k], mat3_apply(&inverse, vec3_sub(patch.offsets[k], center)));
        blend->nodes[k] = patch.nodes[k];
        if (!(patch.squares[0] < ON_NODE * ON_NODE))
            blend->weights[k] = patch.weights[k] / total - vec3_dot(slope, center);
        for (int axis = 0; axis < 3; axis++)
            AXIS(blend->slopes[k], axis) = vec3_dot(slope, mat3_column(&lattice->to_steps, axis));
        blend->weights[0] -= blend->weights[k];
        blend->slopes[0] = vec3_sub(blend->slopes[0], blend->slopes[k]);
    }
}

// Sets weights_i = prior_i exp(tilt . x_i)/Z, and returns log Z + softness |tilt|^2/2.
static double tilted(const Patch *patch, Vec3 tilt, double softness, double *weights) {
    double highest = -INFINITY, total = 0;
    for (int k = 0; k < patch->count; k++)
        highest = larger(highest, vec3_dot(tilt, patch->offsets[k]));
    for (int k = 0; k < patch->count; k++)
        total += weights[k] = patch->weights[k] * exp(vec3_dot(tilt, patch->offsets[k]) - highest);
    for (int k = 0; k < patch->count; k++)
        weights[k] /= total;
    return highest + log(total) + softness * vec3_dot(tilt, tilt) / 2;
}

// Newton's method on that convex function. At its minimum the centre is -softness tilt.
static Vec3 best_tilt(const Patch *patch, Vec3 tilt, double softness, double *weights) {
    double value = tilted(patch, tilt, softness, weights);
    for (int iteration = 0; iteration < NEWTON_STEPS; iteration++) {
        Vec3 mean;
        Mat3 curvature;
        moments(patch, weights, &mean, &curvature);
        Vec3 slope = vec3_add_scaled(vec3_add(mean, patch->offsets[0]), softness, tilt);
        for (int k = 0; k < 3; k++)
            curvature.at[k][k] += softness;
        Vec3 step = slope;
        if (vec3_length(slope) < 1e-9 || !cholesky_factor((double *)&curvature, 3))
            break;
        cholesky_solve((double *)&curvature, 3, (double *)&step);
        double next = INFINITY;
        for (int halving = 0; halving < 40 && !(next <= value); halving++) {
            step = vec3_scale(halving ? 0.5 : 1, step);
            next = tilted(patch, vec3_sub(tilt, step), softness, weights);
        }
        if (!(next < value))
            break;
        tilt = vec3_sub(tilt, step), value = next;
    }
    tilted(patch, tilt, softness, weights);
    return tilt;
}

// Maximum entropy. As the softness falls, the centre nears the closest point of the nodes' hull.
void lattice_spread(const Lattice *lattice, Vec3 at, Blend *blend) {
    Patch patch;
    gather(lattice, at, &patch);
    double fourth = patch.squares[patch.count > 3 ? 3 : patch.count - 1];
    double reach = larger(sqrt(patch.squares[0] + 4), sqrt(fourth) + 1);
    double rim = smaller(reach * reach, 1.001 * patch.left_out);
    while (patch.count > 1 && !(patch.squares[patch.count - 1] < rim))
        patch.count--;
    for (int k = 0; k < patch.count; k++)
        patch.weights[k] = rim - patch.squares[k];
    *blend = (Blend){.count = patch.count};
    Vec3 tilt = {0};
    for (int stage = 0; stage <= 8; stage++)
        tilt = best_tilt(&patch, tilt, pow(0.1, stage), blend->weights);
    for (int k = 0; k < patch.count; k++)
        blend->nodes[k] = patch.nodes[k];
}
