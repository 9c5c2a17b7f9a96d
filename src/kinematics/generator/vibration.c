#include "kinematics/generator/vibration.h"

#include "base/random.h"
#include "math/dense.h"
#include "model/soft/field.h"

// The shear modulus and the density are 1, and the solid is about 1 long.
static const double LAMBDA = 1.5; // Lame's, for a Poisson ratio of 0.3
static const double CLAMP_STIFFNESS = 1e3;
// Squared frequencies far under the slowest, which keep K + shift M from being singular.
static const double SHIFT = 0.01, CLAMPED_SHIFT = 1e-4;

enum { RIGID_MODES = 6, BASIS = 2 * PACK, ITERATIONS = 4 };

int lattice_reach(const Lattice *lattice) {
    int reach = 0;
    for (int c = 0; c < lattice->cell_count; c++)
        for (int k = 0; k < 16; k++) {
            int apart = lattice->cells[c][k / 4] - lattice->cells[c][k % 4];
            reach = apart > reach ? apart : reach;
        }
    return reach;
}

// K + shift M, with stiff springs on the nodes held.
static bool factor_stiffness(Arena *scratch, const Lattice *lattice, const bool *held,
                             NodeMatrix *matrix) {
    Elements elements;
    if (!elements_of_cells(scratch, lattice, &elements))
        return false;
    int *places = ARENA_TAKE(scratch, int, lattice->node_count);
    Pack *states = ARENA_LINES(scratch, Pack, lattice->node_count);
    *matrix = (NodeMatrix){lattice->node_count, places, lattice_reach(lattice), NULL};
    matrix->entries = ARENA_NEW(scratch, double, node_matrix_size(matrix));
    Field field = {.kind = &FIELD_SOLID,
                   .elements = &elements,
                   .coefficients = ARENA_LINES(scratch, Pack, elements.pack_count * SOLID_WIDTH)};
    if (!places || !states || !matrix->entries || !field.coefficients)
        return false;
    for (int k = 0; k < elements.pack_count * SOLID_WIDTH; k++) {
        double modulus = k % SOLID_WIDTH == SOLID_RUBBER ? 1
                         : k % SOLID_WIDTH == SOLID_BULK ? LAMBDA
                                                         : 0;
        field.coefficients[k] = modulus * elements.weights[k / SOLID_WIDTH];
    }
    for (int i = 0; i < lattice->node_count; i++) {
        places[i] = i;
        states[i] = pack_pair(lattice->nodes[i], vec3(0, 0, 0));
        double own = (held ? CLAMPED_SHIFT : SHIFT) * lattice->volume * lattice->shares[i];
        own += held && held[i] ? CLAMP_STIFFNESS : 0;
        Mat3 block = mat3_diagonal(vec3(own, own, own));
        node_matrix_add(matrix, i, i, &block);
    }
    FIELD_SOLID.stiffen(&field, states, 1, matrix);
    node_matrix_factor(matrix);
    return true;
}

static double mass_product(const Lattice *lattice, const Vec3 *u, const Vec3 *v) {
    double sum = 0;
    for (int i = 0; i < lattice->node_count; i++)
        sum += lattice->shares[i] * vec3_dot(u[i], v[i]);
    return sum;
}

// Gram and Schmidt's, in the mass's inner product.
static void orthonormalise(const Lattice *lattice, Vec3 *vectors, int count) {
    ptrdiff_t n = lattice->node_count;
    for (Vec3 *own = vectors; own < vectors + count * n; own += n) {
        for (const Vec3 *other = vectors; other < own; other += n) {
            double along = mass_product(lattice, own, other);
            for (int i = 0; i < n; i++)
                own[i] = vec3_add_scaled(own[i], -along, other[i]);
        }
        double scale = 1 / sqrt(mass_product(lattice, own, own) + 1e-300);
        for (int i = 0; i < n; i++)
            own[i] = vec3_scale(scale, own[i]);
    }
}

// to = (K + SHIFT M)^-1 M from, for PACK vectors. `packs` is [2][node].
static void respond(const Lattice *lattice, const NodeMatrix *matrix, const Vec3 *from, Vec3 *to,
                    Pack3 *packs) {
    ptrdiff_t n = lattice->node_count;
    for (int k = 0; k < PACK; k++)
        for (int i = 0; i < n; i++) {
            Vec3 load = vec3_scale(lattice->volume * lattice->shares[i], from[k * n + i]);
            packs[i].x[k] = load.x, packs[i].y[k] = load.y, packs[i].z[k] = load.z;
        }
    node_matrix_solve_packs(matrix, packs, packs + n);
    for (int k = 0; k < PACK; k++)
        for (int i = 0; i < n; i++)
            to[k * n + i] = vec3(packs[i].x[k], packs[i].y[k], packs[i].z[k]);
}

// The rigid motions, and then noise.
static void start_vectors(const Lattice *lattice, Vec3 *vectors) {
    Random random = {1};
    for (int k = 0; k < RIGID_MODES + BASIS; k++)
        for (int i = 0; i < lattice->node_count; i++, vectors++) {
            *vectors = k < 3 ? vec3_axis(k) : vec3_cross(vec3_axis(k % 3), lattice->nodes[i]);
            for (int axis = 0; k >= RIGID_MODES && axis < 3; axis++)
                AXIS(*vectors, axis) = random_uniform(&random, -1, 1);
        }
}

// Rayleigh and Ritz: the basis's best modes, each taken one iteration further.
static bool extract_modes(const Lattice *lattice, const Vec3 *basis, const Vec3 *responses,
                          Vec3 *modes, double *eigenvalues) {
    ptrdiff_t n = lattice->node_count;
    double small[BASIS][BASIS], compliances[BASIS];
    for (int j = 0; j < BASIS; j++)
        for (int k = 0; k <= j; k++)
            small[j][k] = small[k][j] = mass_product(lattice, &basis[j * n], &responses[k * n]);
    if (!symmetric_eigen((double *)small, BASIS, compliances))
        return false;
    for (int m = 0; m < LOW_MODES; m++) {
        double stiffness = 1 / compliances[BASIS - 1 - m];
        eigenvalues[m] = stiffness - SHIFT;
        for (int i = 0; i < n; i++) {
            Vec3 sum = {0, 0, 0};
            for (int k = 0; k < BASIS; k++)
                sum =
                    vec3_add_scaled(sum, stiffness * small[BASIS - 1 - m][k], responses[k * n + i]);
            modes[m * n + i] = sum;
        }
    }
    return true;
}

// Subspace iteration.
bool find_low_modes(Arena *scratch, const Lattice *lattice, Vec3 *modes, double *eigenvalues) {
    ptrdiff_t n = lattice->node_count;
    NodeMatrix matrix;
    Vec3 *vectors = ARENA_TAKE(scratch, Vec3, (RIGID_MODES + BASIS) * n);
    Vec3 *responses = ARENA_TAKE(scratch, Vec3, BASIS * n);
    Pack3 *packs = ARENA_LINES(scratch, Pack3, 2 * n);
    if (!vectors || !responses || !packs || !factor_stiffness(scratch, lattice, NULL, &matrix))
        return false;
    Vec3 *basis = vectors + RIGID_MODES * n;
    start_vectors(lattice, vectors);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        if (iteration)
            memcpy(basis, responses, BASIS * (size_t)n * sizeof *basis);
        orthonormalise(lattice, vectors, RIGID_MODES + BASIS);
        for (int k = 0; k < BASIS; k += PACK)
            respond(lattice, &matrix, &basis[k * n], &responses[k * n], packs);
    }
    return extract_modes(lattice, basis, responses, modes, eigenvalues);
}

bool find_sags(Arena *scratch, const Lattice *lattice, const bool *held, Vec3 *sags) {
    NodeMatrix matrix;
    Vec3 *spare = ARENA_TAKE(scratch, Vec3, lattice->node_count);
    if (!spare || !factor_stiffness(scratch, lattice, held, &matrix))
        return false;
    for (int axis = 0; axis < 3; axis++, sags += lattice->node_count) {
        for (int i = 0; i < lattice->node_count; i++)
            sags[i] = vec3_scale(lattice->volume * lattice->shares[i], vec3_axis(axis));
        node_matrix_solve(&matrix, sags, spare);
    }
    return true;
}
