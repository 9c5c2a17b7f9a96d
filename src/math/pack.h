// Packs of doubles: either eight elements of a soft body, or eight tangents of one element. This is
// how they come from arrays of nodes and from the tape, and go back.
#pragma once

typedef double PackNumber;
typedef long PackInteger;
#include "math/pack_algebra.h"

// A Vec3 and a spare number, so that a sum into it is one instruction.
typedef double Quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));

STAGE Vec3 quad_vector(Quad q) {
    return vec3(q[0], q[1], q[2]);
}

STAGE Pack pack_pair(Vec3 first, Vec3 second) {
    return (Pack){first.x, first.y, first.z, 0, second.x, second.y, second.z, 0};
}

STAGE Pack3 pack3_of(Vec3 a) {
    return (Pack3){pack_of(a.x), pack_of(a.y), pack_of(a.z)};
}

// Turns eight Packs that each hold two vectors, [x y z _ u v w _], into two vectors of Packs.
STAGE void pack_transpose(const Pack rows[PACK], Pack3 *first, Pack3 *second) {
    Pack xz[2], uw[2], yv[2];
    for (int half = 0; half < 2; half++) {
        const Pack *row = &rows[4 * half];
        Pack even_a = __builtin_shufflevector(row[0], row[1], 0, 8, 2, 10, 4, 12, 6, 14);
        Pack even_b = __builtin_shufflevector(row[2], row[3], 0, 8, 2, 10, 4, 12, 6, 14);
        Pack odd_a = __builtin_shufflevector(row[0], row[1], 1, 9, 3, 11, 5, 13, 7, 15);
        Pack odd_b = __builtin_shufflevector(row[2], row[3], 1, 9, 3, 11, 5, 13, 7, 15);
        xz[half] = __builtin_shufflevector(even_a, even_b, 0, 1, 2, 3, 8, 9, 10, 11);
        uw[half] = __builtin_shufflevector(even_a, even_b, 4, 5, 6, 7, 12, 13, 14, 15);
        yv[half] = __builtin_shufflevector(odd_a, odd_b, 0, 1, 4, 5, 8, 9, 12, 13);
    }
    *first = (Pack3){__builtin_shufflevector(xz[0], xz[1], 0, 1, 4, 5, 8, 9, 12, 13),
                     __builtin_shufflevector(yv[0], yv[1], 0, 1, 4, 5, 8, 9, 12, 13),
                     __builtin_shufflevector(xz[0], xz[1], 2, 3, 6, 7, 10, 11, 14, 15)};
    *second = (Pack3){__builtin_shufflevector(uw[0], uw[1], 0, 1, 4, 5, 8, 9, 12, 13),
                      __builtin_shufflevector(yv[0], yv[1], 2, 3, 6, 7, 10, 11, 14, 15),
                      __builtin_shufflevector(uw[0], uw[1], 2, 3, 6, 7, 10, 11, 14, 15)};
}

STAGE void pack_part(Pack both, Quad *sums, unsigned low, unsigned high) {
    *(Quad *)((char *)sums + low) += __builtin_shufflevector(both, both, 0, 1, 2, 3);
    *(Quad *)((char *)sums + high) += __builtin_shufflevector(both, both, 4, 5, 6, 7);
}

// Adds to the sums at these offsets in bytes; their spare numbers become meaningless.
STAGE void pack3_scatter(Pack3 a, const unsigned *at, Quad *sums) {
    Pack xz_low = __builtin_shufflevector(a.x, a.z, 0, 1, 8, 9, 2, 3, 10, 11);
    Pack xz_high = __builtin_shufflevector(a.x, a.z, 4, 5, 12, 13, 6, 7, 14, 15);
    pack_part(__builtin_shufflevector(xz_low, a.y, 0, 8, 2, 2, 4, 10, 6, 6), sums, at[0], at[2]);
    pack_part(__builtin_shufflevector(xz_low, a.y, 1, 9, 3, 3, 5, 11, 7, 7), sums, at[1], at[3]);
    pack_part(__builtin_shufflevector(xz_high, a.y, 0, 12, 2, 2, 4, 14, 6, 6), sums, at[4], at[6]);
    pack_part(__builtin_shufflevector(xz_high, a.y, 1, 13, 3, 3, 5, 15, 7, 7), sums, at[5], at[7]);
}

// One group of lanes of a forward sweep's tangents.
typedef struct {
    double *first; // of slot 0, which has zeros
    int lanes;
} PackTangents;

STAGE Pack *pack_tangent(PackTangents tangents, Slot slot) {
    return (Pack *)&tangents.first[(ptrdiff_t)slot * tangents.lanes];
}

STAGE Pack3 pack3_tangent(PackTangents tangents, Slot slot) {
    return (Pack3){*pack_tangent(tangents, slot), *pack_tangent(tangents, slot + 1),
                   *pack_tangent(tangents, slot + 2)};
}

STAGE void pack3_set_tangent(PackTangents tangents, Slot slot, Pack3 a) {
    *pack_tangent(tangents, slot) = a.x;
    *pack_tangent(tangents, slot + 1) = a.y;
    *pack_tangent(tangents, slot + 2) = a.z;
}
