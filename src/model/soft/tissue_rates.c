// How fast a body's modes are at rest, which sets its time step.
#include "model/soft/tissue.h"

#include "base/random.h"
#include "math/dense.h"

enum { ROUNDS = 20 };

// At rest a solid's stiffness has the form of its viscosity, with Lame's constants. A viscous force
// is linear and needs no small nudge, so single precision then finds either.
static void make_viscous(const Field *field, bool damping) {
    typedef float Singles
        __attribute__((vector_size(PACK * sizeof(float)), aligned(sizeof(float))));
    for (ptrdiff_t pack = 0; pack < field->elements->pack_count; pack++) {
        const Pack *k = &field->coefficients[pack * SOLID_WIDTH];
        Singles *shape = (Singles *)field->singles + pack * (CELL_SHAPES + SOLID_WIDTH),
                *own = shape + CELL_SHAPES;
        for (int c = 0; c < CELL_SHAPES; c++)
            shape[c] =
                __builtin_convertvector(field->elements->shapes[pack * CELL_SHAPES + c], Singles);
        memset(own, 0, SOLID_WIDTH * sizeof *own);
        own[SOLID_SHEAR_VISCOSITY] = __builtin_convertvector(
            damping ? k[SOLID_SHEAR_VISCOSITY] : k[SOLID_RUBBER] + k[SOLID_SHEAR], Singles);
        own[SOLID_BULK_VISCOSITY] = __builtin_convertvector(
            damping ? k[SOLID_BULK_VISCOSITY] : k[SOLID_BULK] + k[SOLID_TRACE], Singles);
    }
}

// Leaves in scratch->sums[0] minus the stiffness, or the damping, times M^-1/2 `mode`.
static const Quad *resist(const Tissue *tissue, const Vec3 *mode, bool damping) {
    const Lattice *lattice = &tissue->soft->lattice;
    Vec3 *positions = tissue->scratch->vectors[0], *velocities = tissue->scratch->vectors[1];
    Quad *forces = tissue->scratch->sums[0];
    double nudge = damping ? 1 : 1e-6 * lattice->spacing * sqrt(tissue->node_mass.value);
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 move = vec3_scale(nudge * sqrt(tissue->inverse_masses[i].value), mode[i]);
        positions[i] =
            vec3_add_scaled(vec3_sub(lattice->nodes[i], tissue->soft->center), !damping, move);
        velocities[i] = vec3_scale(damping, move);
    }
    tissue_quick_force(tissue, (NodeMotion){positions, velocities}, 1, forces);
    for (int i = 0; i < lattice->node_count; i++)
        forces[i] *= sqrt(tissue->inverse_masses[i].value) / nudge;
    return forces;
}

static double normalize(Vec3 *mode, int count) {
    double length = sqrt(dense_dot((double *)mode, (double *)mode, 3 * count));
    for (int i = 0; length > 0 && i < count; i++)
        mode[i] = vec3_scale(1 / length, mode[i]);
    return length;
}

// By Lanczos's method, which finds a lone stiff corner far sooner than the power method does.
static double largest_eigenvalue(const Tissue *tissue, bool damping) {
    int count = tissue->soft->lattice.node_count;
    Vec3 *mode = tissue->scratch->vectors[2], *earlier = tissue->scratch->vectors[3];
    if (tissue->fields->singles) {
        make_viscous(tissue->fields, damping);
        damping = true;
    }
    Random random = random_stream(0, 0);
    for (int i = 0; i < count; i++) {
        earlier[i] = vec3(0, 0, 0);
        for (int c = 0; c < 3; c++)
            AXIS(mode[i], c) = random_uniform(&random, -1, 1);
    }
    normalize(mode, count);
    double matrix[ROUNDS][ROUNDS] = {0}, values[ROUNDS], beside = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const Quad *forces = resist(tissue, mode, damping);
        double diagonal = 0;
        for (int i = 0; i < count; i++)
            diagonal -= vec3_dot(quad_vector(forces[i]), mode[i]);
        for (int i = 0; i < count; i++) {
            Vec3 known = vec3_add_scaled(vec3_scale(diagonal, mode[i]), beside, earlier[i]);
            earlier[i] = mode[i];
            mode[i] = vec3_scale(-1, vec3_add(quad_vector(forces[i]), known));
        }
        matrix[round][round] = diagonal;
        beside = normalize(mode, count);
        if (round + 1 == ROUNDS || !(beside > 1e-4 * matrix[0][0]))
            break;
        matrix[round][round + 1] = matrix[round + 1][round] = beside;
    }
    return symmetric_eigen(*matrix, ROUNDS, values) ? larger(0, values[ROUNDS - 1]) : INFINITY;
}

// The Rayleigh quotient of a shear in all three planes, with the pins let go.
static double shear_eigenvalue(const Tissue *tissue) {
    const Lattice *lattice = &tissue->soft->lattice;
    Vec3 *positions = tissue->scratch->vectors[0], *velocities = tissue->scratch->vectors[1];
    double inertia = 0;
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 at = vec3_sub(lattice->nodes[i], tissue->soft->center);
        Vec3 move = vec3_scale(1e-4, vec3(at.y + at.z, at.x + at.z, at.x + at.y));
        positions[i] = vec3_add(at, move);
        velocities[i] = vec3(0, 0, 0);
        inertia += tissue->masses[i].value * vec3_dot(move, move);
    }
    return inertia > 0
               ? larger(0, 2 * tissue_energy(tissue, (NodeMotion){positions, velocities}) / inertia)
               : 0;
}

void tissue_find_rates(Tissue *tissue) {
    tissue->frequency = sqrt(largest_eigenvalue(tissue, false));
    tissue->decay = largest_eigenvalue(tissue, true);
    tissue->shear_frequency = sqrt(shear_eigenvalue(tissue));
}
