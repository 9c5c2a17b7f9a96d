// Nodes that only follow the surface make a solid too stiff, above all one that keeps its volume.
// So the inner ones are let go in some plausible shapes, and their bases are changed by least
// squares to take them where they came to rest.
#include "base/random.h"
#include "math/dense.h"
#include "math/quasi_newton.h"
#include "model/latent/chart.h"
#include "model/soft/material.h"

#include <cblas.h>

enum { FEWEST_SHAPES = 4, SHAPES_A_MODE = 4, MOST_SHAPES = 40, MOST_ITERATIONS = 20 };

// The weight of the rest shape, and of moving with the frame; and that of a small change, as a
// share of how much the columns vary.
static const double FIRM = 1e3, RIDGE = 1e-4;

// A node is still when it moves less than this share of what any node does, or any neighbour.
static const double STILL = 5e-4, STILL_BESIDE = 0.1;

typedef struct {
    Arena *scratch;
    const SoftBody *soft;
    const Tissue *tissue;
    Chart *chart;
    int *inner, inner_count;
    Vec3 *positions, *still; // [node]
    Vec3 *gradient;          // [inner node]: at the latest positions
    double energy;           // there, less that at the first
    double *columns;         // [equation][column]: three for each shape, then one
    double *moves;           // [equation][inner node]
} Relaxing;

// The energy is summed from the work of the forces, as it would cost as much again by itself.
static double find_energy(void *self, const double *point, double *gradient) {
    Relaxing *own = self;
    const Vec3 *places = (const Vec3 *)point;
    Quad *forces = own->tissue->scratch->sums[0];
    Vec3 *moves = (Vec3 *)gradient;
    for (int k = 0; k < own->inner_count; k++) {
        moves[k] = vec3_sub(places[k], own->positions[own->inner[k]]);
        own->positions[own->inner[k]] = places[k];
    }
    tissue_force(own->tissue, (NodeMotion){own->positions, own->still}, 1, forces);
    for (int k = 0; k < own->inner_count; k++) {
        Vec3 slope = vec3_scale(-1, quad_vector(forces[own->inner[k]]));
        own->energy += vec3_dot(moves[k], vec3_add(slope, own->gradient[k])) / 2;
        own->gradient[k] = slope;
    }
    memcpy(gradient, own->gradient, (size_t)own->inner_count * sizeof(Vec3));
    return own->energy;
}

// The first is the rest shape.
static Configuration choose_shape(const LatentBody *latent, int shape, int count, Random *random) {
    const Decoder *decoder = latent->decoder;
    Configuration at = {.turn = quat_identity()};
    ptrdiff_t draw = (ptrdiff_t)shape * decoder->draw_count / count;
    for (int m = 0; m < decoder->modes; m++) {
        double drawn =
            decoder->draw_count >= count
                ? decoder->draws[draw * decoder->modes + m]
                : (decoder->rest[m] + random_uniform(random, latent->low[m], latent->high[m])) / 2;
        at.z[m] = shape ? drawn : decoder->rest[m];
    }
    return at;
}

// Fills the shape's three equations.
static bool relax_shape(Relaxing *own, int shape, const Configuration *at) {
    const LatentBody *latent = own->chart->body;
    ArenaMark mark = arena_mark(own->scratch);
    ptrdiff_t size = 3 * (ptrdiff_t)own->inner_count;
    double *point = ARENA_TAKE(own->scratch, double, 5 * size);
    if (!point)
        return false;
    double *start = point + size, *lower = start + size, *upper = lower + size,
           *scales = upper + size;
    chart_make(own->chart, at, false);
    chart_place(own->chart, latent->bases, own->soft->lattice.node_count, own->positions, NULL);
    for (int k = 0; k < size; k++) {
        point[k] = start[k] = AXIS(own->positions[own->inner[k / 3]], k % 3);
        lower[k] = -INFINITY;
        upper[k] = INFINITY;
        scales[k] = 0.01 * own->soft->lattice.spacing;
    }
    Minimum minimum;
    own->energy = 0;
    bool done =
        !shape || quasi_newton_minimize(own->scratch,
                                        &(Minimization){(int)size, lower, upper, scales,
                                                        find_energy, own, MOST_ITERATIONS,
                                                        -INFINITY, 1e-3, .deadline = INFINITY},
                                        point, &minimum);
    for (int k = 0; k < size; k++)
        own->moves[(ptrdiff_t)(3 * shape + k % 3) * own->inner_count + k / 3] = point[k] - start[k];
    memcpy(&own->columns[(ptrdiff_t)shape * own->chart->length], own->chart->columns,
           (size_t)own->chart->length * sizeof(double));
    arena_release(own->scratch, mark);
    return done;
}

// In body sizes for shifts, so that all columns are alike.
static double column_unit(const Relaxing *own, int column) {
    return column < 3 * own->chart->body->columns / 4 ? 1 : own->soft->size;
}

// Returns the mean square by which a column differs from the rest shape's.
static double weigh_equations(const Relaxing *own, int shapes) {
    int count = own->chart->body->columns, length = 3 * count;
    double variance = 1e-12;
    for (int k = 0; k < shapes * length; k++) {
        own->columns[k] /= column_unit(own, k % count);
        variance += pow(own->columns[k] - own->columns[k % length], 2) / count;
    }
    for (int k = 0; k < length; k++)
        own->columns[k] *= FIRM;
    for (int k = 0; k < count; k++)
        own->columns[shapes * length + k] = k < 3 * count / 4 ? 0 : FIRM;
    return variance;
}

static bool change_bases(const Relaxing *own, int shapes) {
    const LatentBody *latent = own->chart->body;
    int count = latent->columns, equations = 3 * shapes + 1;
    double *normal = ARENA_TAKE(own->scratch, double, (count * count)),
           *changes = ARENA_TAKE(own->scratch, double, (size_t)count *(size_t)own->inner_count);
    if (!normal || !changes)
        return false;
    double ridge = RIDGE * weigh_equations(own, shapes);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, count, count, equations, 1, own->columns,
                count, own->columns, count, 0, normal, count);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, own->inner_count, count, equations, 1,
                own->moves, own->inner_count, own->columns, count, 0, changes, count);
    for (int k = 0; k < count; k++)
        normal[k * count + k] += ridge + 1e-14 * FIRM * FIRM;
    bool is_solved = cholesky_factor(normal, count);
    for (ptrdiff_t i = 0; is_solved && i < own->inner_count; i++) {
        cholesky_solve(normal, count, &changes[i * count]);
        for (int k = 0; k < count; k++)
            latent->bases[(ptrdiff_t)own->inner[i] * count + k] +=
                changes[i * count + k] / column_unit(own, k);
    }
    return true;
}

static bool relax_shapes(Relaxing *own) {
    const LatentBody *latent = own->chart->body;
    int nodes = own->soft->lattice.node_count,
        shapes = (int)smaller(FEWEST_SHAPES + SHAPES_A_MODE * latent->decoder->modes, MOST_SHAPES);
    own->inner = ARENA_TAKE(own->scratch, int, nodes);
    own->positions = ARENA_TAKE(own->scratch, Vec3, nodes);
    own->still = ARENA_NEW(own->scratch, Vec3, nodes);
    own->gradient = ARENA_NEW(own->scratch, Vec3, nodes);
    own->columns = ARENA_NEW(own->scratch, double, ((3 * shapes + 1) * latent->columns));
    own->moves = ARENA_NEW(own->scratch, double, ((3 * shapes + 1) * nodes));
    if (!own->inner || !own->positions || !own->still || !own->gradient || !own->columns ||
        !own->moves)
        return false;
    for (int i = 0; i < nodes; i++)
        if (vec3_length(own->soft->surface.normals[i]) == 0)
            own->inner[own->inner_count++] = i;
    Random random = random_stream(0, 0);
    for (int shape = 0; own->inner_count && shape < shapes; shape++) {
        Configuration at = choose_shape(latent, shape, shapes, &random);
        if (!relax_shape(own, shape, &at))
            return false;
    }
    return !own->inner_count || change_bases(own, shapes);
}

// A clamp shows as nodes that no shape moves. As pins, they do not lock a solid that keeps its
// volume.
static bool find_pins(Arena *arena, Arena *scratch, Chart *chart, SoftBody *soft) {
    const Lattice *lattice = &soft->lattice;
    int nodes = lattice->node_count;
    Vec3 *places = ARENA_TAKE(scratch, Vec3, nodes);
    double *moves = ARENA_NEW(scratch, double, nodes), furthest = 0;
    if (!places || !moves || !(soft->pinned = ARENA_NEW(arena, bool, nodes)))
        return false;
    Random random = random_stream(0, 0);
    for (int shape = 1; shape < MOST_SHAPES; shape++) {
        Configuration at = choose_shape(chart->body, shape, MOST_SHAPES, &random);
        chart_make(chart, &at, false);
        chart_place(chart, chart->body->bases, nodes, places, NULL);
        for (int i = 0; i < nodes; i++) {
            moves[i] += vec3_length(vec3_sub(places[i], lattice->nodes[i]));
            furthest = larger(furthest, moves[i]);
        }
    }
    for (int i = 0; i < nodes; i++) {
        double least = STILL * furthest;
        for (int k = soft->neighbours.starts[i]; k < soft->neighbours.starts[i + 1]; k++)
            least = larger(least, STILL_BESIDE * moves[soft->neighbours.items[k]]);
        soft->pinned[i] = moves[i] < least;
    }
    return true;
}

// In a scene of its own, as a plain soft body. How stiff that is makes no difference.
bool latent_relax_inside(Arena *arena, Arena *scratch, Chart *chart, SoftBody *soft) {
    if (!find_pins(arena, scratch, chart, soft))
        return false;
    bool is_springs = soft->material->kind == &MATERIAL_SPRINGS;
    Number numbers[] = {{.value = 0}, {.value = 1e5}, {.value = soft->latent->poisson}};
    SceneMaterial material = {.kind = is_springs ? &MATERIAL_SPRINGS : &MATERIAL_ELASTIC,
                              .numbers = {1, is_springs ? 0 : 2}};
    SoftBody plain = *soft;
    plain.body = plain.first_node = plain.stiffness = 0;
    plain.material = &material;
    plain.latent = NULL;
    SceneBody body = {.spins = true, .motion = MOTION_FIXED, .soft = &plain};
    Scene scene = {.dimensions = 3,
                   .numbers = numbers,
                   .number_count = sizeof numbers / sizeof *numbers,
                   .bodies = &body,
                   .body_count = 1,
                   .softs = &plain,
                   .soft_count = 1,
                   .node_count = soft->lattice.node_count};
    Model *model = model_create(&scene);
    bool done = model && model_evaluate(&(Context){0}, NULL, model) &&
                relax_shapes(&(Relaxing){scratch, soft, model->tissues, .chart = chart});
    model_free(model);
    return done;
}
