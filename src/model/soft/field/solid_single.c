#include "model/soft/field/solid_single.h"

typedef float PackNumber;
typedef int PackInteger;
#include "math/dense.h"
#include "math/pack_algebra.h"
#include "model/soft/field/solid_law.h"

typedef float Half __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

// These stay within each half of a register, which is quickest.
#define LOW_PAIRS(a, b) __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define HIGH_PAIRS(a, b) __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15)
#define LOW_TWOS(a, b) __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13)
#define HIGH_TWOS(a, b) __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15)
#define LOW_HALVES(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11)
#define HIGH_HALVES(a, b) __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15)

STAGE Pack edge_state(const float *table, const unsigned *at, int corner, int lane) {
    const char *states = (const char *)table;
    return *(const Pack *)(states + at[corner * PACK + lane]) - *(const Pack *)(states + at[lane]);
}

// Four edges in the low halves, and their rates in the high ones.
STAGE Pack3 gather_four(const float *table, const unsigned *at, int corner) {
    Pack a = edge_state(table, at, corner, 0), b = edge_state(table, at, corner, 1);
    Pack c = edge_state(table, at, corner, 2), d = edge_state(table, at, corner, 3);
    Pack first = LOW_PAIRS(a, b), second = LOW_PAIRS(c, d);
    return (Pack3){LOW_TWOS(first, second), HIGH_TWOS(first, second),
                   LOW_TWOS(HIGH_PAIRS(a, b), HIGH_PAIRS(c, d))};
}

STAGE void gather_edge(const float *table, const unsigned *at, int corner, Pack3 *edge,
                       Pack3 *rate) {
    Pack3 a = gather_four(table, at, corner), b = gather_four(table, at + 4, corner);
    *edge = (Pack3){LOW_HALVES(a.x, b.x), LOW_HALVES(a.y, b.y), LOW_HALVES(a.z, b.z)};
    *rate = (Pack3){HIGH_HALVES(a.x, b.x), HIGH_HALVES(a.y, b.y), HIGH_HALVES(a.z, b.z)};
}

STAGE void add_two(Pack both, char *sums, const unsigned *at) {
    *(Half *)(sums + at[0]) += __builtin_shufflevector(both, both, 0, 1, 2, 3);
    *(Half *)(sums + at[4]) += __builtin_shufflevector(both, both, 4, 5, 6, 7);
}

STAGE void scatter(Pack3 force, char *sums, const unsigned *at) {
    Pack low = LOW_PAIRS(force.x, force.y), high = HIGH_PAIRS(force.x, force.y);
    add_two(__builtin_shufflevector(low, force.z, 0, 1, 8, 8, 4, 5, 12, 12), sums, at);
    add_two(__builtin_shufflevector(low, force.z, 2, 3, 9, 9, 6, 7, 13, 13), sums, at + 1);
    add_two(__builtin_shufflevector(high, force.z, 0, 1, 10, 10, 4, 5, 14, 14), sums, at + 2);
    add_two(__builtin_shufflevector(high, force.z, 2, 3, 11, 11, 6, 7, 15, 15), sums, at + 3);
}

STAGE void gather_cell(const SingleJob *job, const float *table, ptrdiff_t pack, Pack33 *edges,
                       Pack33 *rates) {
    const unsigned *reads = &job->reads[pack * 4 * PACK];
    gather_edge(table, reads, 1, &edges->x, &rates->x);
    gather_edge(table, reads, 2, &edges->y, &rates->y);
    gather_edge(table, reads, 3, &edges->z, &rates->z);
}

STAGE void scatter_cell(const SingleJob *job, Pack33 forces, ptrdiff_t pack, float *sums) {
    const unsigned *writes = &job->writes[pack * 4 * PACK];
    scatter(forces.x, (char *)sums, writes + PACK);
    scatter(forces.y, (char *)sums, writes + 2 * PACK);
    scatter(forces.z, (char *)sums, writes + 3 * PACK);
    scatter(pack3_scale(pack_of(-1), pack3_add(pack3_add(forces.x, forces.y), forces.z)),
            (char *)sums, writes);
}

STAGE const Pack *constants_of(const SingleJob *job, ptrdiff_t pack) {
    return (const Pack *)job->constants + pack * (CELL_SHAPES + SOLID_WIDTH);
}

HOT_LOOP double solid_single_kernel(const void *argument, int first_pack, int end_pack) {
    const SingleJob job = *(const SingleJob *)argument;
    Pack largest = {0};
    for (ptrdiff_t pack = first_pack; pack < end_pack; pack++) {
        const Pack *shape = constants_of(&job, pack);
        Pack33 edges, rates;
        gather_cell(&job, job.states, pack, &edges, &rates);
        Pack stiffening;
        Pack33 forces = cell_forces(shape, shape + CELL_SHAPES, edges, rates, &stiffening);
        largest += pack_positive(stiffening - largest);
        scatter_cell(&job, forces, pack, job.sums);
    }
    return pack_largest(largest);
}

HOT_LOOP void solid_single_pull(const SingleJob *job, int pack, const float *by_forces,
                                float *by_coefficients) {
    const SingleJob own = *job;
    const Pack *shape = constants_of(&own, pack);
    Pack33 edges, rates, by_edges, spare;
    gather_cell(&own, own.states, pack, &edges, &rates);
    gather_cell(&own, by_forces, pack, &by_edges, &spare);
    CellAdjoint adjoint = cell_pull(shape, shape + CELL_SHAPES, edges, rates, by_edges);
    scatter_cell(&own, adjoint.edges, pack, own.sums);
    scatter_cell(&own, adjoint.rates, pack, own.sums + 4);
    for (int c = 0; c < SOLID_WIDTH; c++)
        ((Pack *)by_coefficients)[c] = adjoint.coefficients[c];
}
