// solid_law.h and volume.c have the energies. With D a cell's edges and F = D B, the forces on the
// edges' ends are -(F (rubber + 2 viscosity dE/dt) + pressure cofactor(F)) B', where
//   pressure = rubber (J - 2) + the sum of its nodes' pressures / (24 det B).
// It takes half a pack at a time, in one register of AVX2.
#include "model/soft/field/rubber.h"

#include "math/dense.h"
#include "model/soft/field/solid_law.h"

enum { HALF = PACK / 2 };
static const double SHARE = 1.0 / 24; // of det D, in the volume of each node

typedef long QuadBits __attribute__((vector_size(sizeof(Quad))));

typedef struct {
    Quad x, y, z;
} Quad3;

typedef struct {
    const Elements *elements;
    const Pack *coefficients;
    NodeStates states;
    double stiffness, damping; // of the volume
    double *pressures;         // [node]
    Quad *forces;
} RubberJob;

STAGE Quad positive(Quad a) {
    return (Quad)((a > 0) & (QuadBits)a);
}

STAGE Quad3 scaled(Quad s, Quad3 a) {
    return (Quad3){s * a.x, s * a.y, s * a.z};
}

// a + s b
STAGE Quad3 plus(Quad3 a, Quad s, Quad3 b) {
    return (Quad3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

STAGE Quad dot(Quad3 a, Quad3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

STAGE Quad3 cross(Quad3 a, Quad3 b) {
    return (Quad3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The edges to one corner; or, with `rates`, how fast they change.
STAGE Quad3 gather(NodeStates states, const unsigned *at, int corner, bool rates) {
    const char *first = (const char *)states + rates * sizeof(Quad);
    Quad own[HALF];
    for (int lane = 0; lane < HALF; lane++)
        own[lane] =
            *(const Quad *)(first + at[corner * PACK + lane]) - *(const Quad *)(first + at[lane]);
    Quad xz_low = __builtin_shufflevector(own[0], own[1], 0, 4, 2, 6);
    Quad xz_high = __builtin_shufflevector(own[2], own[3], 0, 4, 2, 6);
    Quad y_low = __builtin_shufflevector(own[0], own[1], 1, 5, 3, 7);
    Quad y_high = __builtin_shufflevector(own[2], own[3], 1, 5, 3, 7);
    return (Quad3){__builtin_shufflevector(xz_low, xz_high, 0, 1, 4, 5),
                   __builtin_shufflevector(y_low, y_high, 0, 1, 4, 5),
                   __builtin_shufflevector(xz_low, xz_high, 2, 3, 6, 7)};
}

STAGE void scatter(Quad3 force, Quad *sums, const unsigned *at) {
    Quad even = __builtin_shufflevector(force.x, force.y, 0, 4, 2, 6);
    Quad odd = __builtin_shufflevector(force.x, force.y, 1, 5, 3, 7);
    Quad odd_z = __builtin_shufflevector(force.z, force.z, 1, 1, 3, 3);
    *(Quad *)((char *)sums + at[0]) += __builtin_shufflevector(even, force.z, 0, 1, 4, 5);
    *(Quad *)((char *)sums + at[1]) += __builtin_shufflevector(odd, odd_z, 0, 1, 4, 5);
    *(Quad *)((char *)sums + at[2]) += __builtin_shufflevector(even, force.z, 2, 3, 6, 7);
    *(Quad *)((char *)sums + at[3]) += __builtin_shufflevector(odd, odd_z, 2, 3, 6, 7);
}

// Entry k, in one half of an array of Packs.
STAGE Quad half_of(const Pack *packs, ptrdiff_t k, int half) {
    return ((const Quad *)packs)[2 * k + half];
}

// SHARE, but 0 for the cells that fill up the last pack.
STAGE Quad shares_of(const Elements *elements, ptrdiff_t pack, int half) {
    return (Quad)((half_of(elements->weights, pack, half) > 0) &
                  (QuadBits)(Quad){SHARE, SHARE, SHARE, SHARE});
}

// Sums stiffness W + damping dW/dt at each node.
HOT_LOOP static double measure_kernel(const void *argument, int first, int end) {
    const RubberJob job = *(const RubberJob *)argument;
    for (ptrdiff_t k = 2 * (ptrdiff_t)first; k < 2 * (ptrdiff_t)end; k++) {
        int half = (int)(k & 1);
        ptrdiff_t pack = k >> 1, place = pack * 4 * PACK + (ptrdiff_t)half * HALF;
        const unsigned *at = &job.elements->reads[place];
        const int *nodes = &job.elements->nodes[place];
        Quad3 a = gather(job.states, at, 1, false), b = gather(job.states, at, 2, false),
              c = gather(job.states, at, 3, false), across = cross(b, c);
        Quad own = job.stiffness * dot(a, across);
        if (job.damping != 0)
            own += job.damping * (dot(across, gather(job.states, at, 1, true)) +
                                  dot(cross(c, a), gather(job.states, at, 2, true)) +
                                  dot(cross(a, b), gather(job.states, at, 3, true)));
        own *= shares_of(job.elements, pack, half);
        for (int corner = 0; corner < 4; corner++)
            for (int lane = 0; lane < HALF; lane++)
                job.pressures[nodes[corner * PACK + lane]] += own[lane];
    }
    return 0;
}

STAGE Quad sum_pressures(const double *pressures, const int *nodes) {
    Quad sum = {0};
    for (int corner = 0; corner < 4; corner++, nodes += PACK)
        sum += (Quad){pressures[nodes[0]], pressures[nodes[1]], pressures[nodes[2]],
                      pressures[nodes[3]]};
    return sum;
}

// The columns of F, or of its rate.
STAGE void gather_gradient(NodeStates states, const unsigned *at, bool rates, const Quad *b,
                           Quad3 f[3]) {
    Quad3 x = gather(states, at, 1, rates), y = gather(states, at, 2, rates);
    f[0] = scaled(b[CELL_XX], x);
    f[1] = plus(scaled(b[CELL_XY], x), b[CELL_YY], y);
    f[2] =
        plus(plus(scaled(b[CELL_XZ], x), b[CELL_YZ], y), b[CELL_ZZ], gather(states, at, 3, rates));
}

// As in cell_forces, less 1. Also sets tr E.
STAGE Quad stiffening_of(const Quad3 f[3], Quad swell, Quad alarm, Quad *trace) {
    Quad xx = dot(f[0], f[0]), yy = dot(f[1], f[1]), zz = dot(f[2], f[2]);
    Quad xy = dot(f[0], f[1]), xz = dot(f[0], f[2]), yz = dot(f[1], f[2]);
    Quad mean = (xx + yy + zz) * (1.0 / 3);
    xx -= mean, yy -= mean, zz -= mean;
    Quad square = (xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) * (2.0 / 3);
    double spread[HALF];
    memcpy(spread, &square, sizeof square);
#pragma omp simd
    for (int lane = 0; lane < HALF; lane++)
        spread[lane] = sqrt(spread[lane]);
    *trace = 1.5 * (mean - 1);
    return alarm * (positive(mean - 1 + *(Quad *)spread) + 2 * positive(CRUSHED - 1 - swell));
}

HOT_LOOP static double force_kernel(const void *argument, int first, int end) {
    const RubberJob job = *(const RubberJob *)argument;
    const Elements *elements = job.elements;
    Quad largest = {0};
    for (ptrdiff_t k = 2 * (ptrdiff_t)first; k < 2 * (ptrdiff_t)end; k++) {
        int half = (int)(k & 1);
        ptrdiff_t pack = k >> 1, place = pack * 4 * PACK + (ptrdiff_t)half * HALF;
        Quad b[CELL_SHAPES], trace;
        for (int c = 0; c < CELL_SHAPES; c++)
            b[c] = half_of(elements->shapes, pack * CELL_SHAPES + c, half);
        Quad rubber = half_of(job.coefficients, pack * SOLID_WIDTH + SOLID_RUBBER, half);
        Quad viscosity =
            half_of(job.coefficients, pack * SOLID_WIDTH + SOLID_SHEAR_VISCOSITY, half);
        Quad3 f[3], flow[3];
        gather_gradient(job.states, &elements->reads[place], false, b, f);
        gather_gradient(job.states, &elements->reads[place], true, b, flow);
        Quad xx = 2 * viscosity * dot(f[0], flow[0]), yy = 2 * viscosity * dot(f[1], flow[1]),
             zz = 2 * viscosity * dot(f[2], flow[2]);
        Quad xy = viscosity * (dot(f[0], flow[1]) + dot(f[1], flow[0]));
        Quad xz = viscosity * (dot(f[0], flow[2]) + dot(f[2], flow[0]));
        Quad yz = viscosity * (dot(f[1], flow[2]) + dot(f[2], flow[1]));
        Quad3 across = cross(f[1], f[2]);
        Quad swell = dot(f[0], across) - 1;
        largest += positive(stiffening_of(f, swell, b[CELL_ALARM], &trace) - largest);
        Quad own = rubber * (1 - SWELLING * positive(SHRUNK - trace));
        Quad pressure =
            rubber * (swell - 1) + shares_of(elements, pack, half) *
                                       sum_pressures(job.pressures, &elements->nodes[place]) /
                                       (b[CELL_XX] * b[CELL_YY] * b[CELL_ZZ]);
        Quad3 x = plus(plus(plus(scaled(pressure, across), xx + own, f[0]), xy, f[1]), xz, f[2]);
        Quad3 y = plus(plus(plus(scaled(pressure, cross(f[2], f[0])), xy, f[0]), yy + own, f[1]),
                       yz, f[2]);
        Quad3 z = plus(plus(plus(scaled(pressure, cross(f[0], f[1])), xz, f[0]), yz, f[1]),
                       zz + own, f[2]);
        x = plus(plus(scaled(-b[CELL_XX], x), -b[CELL_XY], y), -b[CELL_XZ], z);
        y = plus(scaled(-b[CELL_YY], y), -b[CELL_YZ], z);
        z = scaled(-b[CELL_ZZ], z);
        const unsigned *at = &elements->writes[place];
        scatter(x, job.forces, at + PACK);
        scatter(y, job.forces, at + 2 * PACK);
        scatter(z, job.forces, at + 3 * PACK);
        scatter((Quad3){-x.x - y.x - z.x, -x.y - y.y - z.y, -x.z - y.z - z.z}, job.forces, at);
    }
    return 1 + larger(larger(largest[0], largest[1]), larger(largest[2], largest[3]));
}

double rubber_force(const Field *solid, const Field *volume, NodeStates states, int threads,
                    Quad *forces) {
    const SoftBody *body = solid->body;
    RubberJob job = {solid->elements,
                     solid->coefficients,
                     states,
                     volume->base[FIELD_STIFFNESS].value,
                     volume->base[FIELD_DAMPING].value,
                     memset(volume->scratch, 0, (size_t)body->lattice.node_count * sizeof(double)),
                     forces};
    elements_run(job.elements, threads, measure_kernel, &job);
    for (int i = 0; i < body->lattice.node_count; i++)
        job.pressures[i] = body->pinned && body->pinned[i]
                               ? 0
                               : job.pressures[i] / body->volumes[i] - job.stiffness;
    return elements_run(job.elements, threads, force_kernel, &job);
}
