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

STAGE Pack edge_state(const SingleJob *job, const unsigned *at, int corner, int lane) {
    const char *states = (const char *)job->states;
    return *(const Pack *)(states + at[corner * PACK + lane]) - *(const Pack *)(states + at[lane]);
}

// Four edges in the low halves, and their rates in the high ones.
STAGE Pack3 gather_four(const SingleJob *job, const unsigned *at, int corner) {
    Pack a = edge_state(job, at, corner, 0), b = edge_state(job, at, corner, 1);
    Pack c = edge_state(job, at, corner, 2), d = edge_state(job, at, corner, 3);
    Pack first = LOW_PAIRS(a, b), second = LOW_PAIRS(c, d);
    return (Pack3){LOW_TWOS(first, second), HIGH_TWOS(first, second),
                   LOW_TWOS(HIGH_PAIRS(a, b), HIGH_PAIRS(c, d))};
}

STAGE void gather_edge(const SingleJob *job, const unsigned *at, int corner, Pack3 *edge,
                       Pack3 *rate) {
    Pack3 a = gather_four(job, at, corner), b = gather_four(job, at + 4, corner);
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

HOT_LOOP double solid_single_kernel(const void *argument, int first_pack, int end_pack) {
    const SingleJob job = *(const SingleJob *)argument;
    Pack largest = {0};
    for (ptrdiff_t pack = first_pack; pack < end_pack; pack++) {
        const unsigned *reads = &job.reads[pack * 4 * PACK], *writes = &job.writes[pack * 4 * PACK];
        const Pack *shape = (const Pack *)job.constants + pack * (CELL_SHAPES + SOLID_WIDTH);
        Pack33 edges, rates;
        gather_edge(&job, reads, 1, &edges.x, &rates.x);
        gather_edge(&job, reads, 2, &edges.y, &rates.y);
        gather_edge(&job, reads, 3, &edges.z, &rates.z);
        Pack stiffening;
        Pack33 forces = cell_forces(shape, shape + CELL_SHAPES, edges, rates, &stiffening);
        largest += pack_positive(stiffening - largest);
        scatter(forces.x, (char *)job.sums, writes + PACK);
        scatter(forces.y, (char *)job.sums, writes + 2 * PACK);
        scatter(forces.z, (char *)job.sums, writes + 3 * PACK);
        scatter(pack3_scale(pack_of(-1), pack3_add(pack3_add(forces.x, forces.y), forces.z)),
                (char *)job.sums, writes);
    }
    return pack_largest(largest);
}
