// Eight numbers at once, and vectors and matrices of them. Whoever includes this first defines
// PackNumber, and PackInteger of the same size; math/pack.h does so for doubles.
#pragma once

#include "math/real.h"

enum { PACK = TAPE_LANE_GROUP };

typedef PackNumber Pack
    __attribute__((vector_size(PACK * sizeof(PackNumber)), aligned(sizeof(PackNumber))));

typedef struct {
    Pack x, y, z;
} Pack3;

typedef struct {
    Pack3 x, y, z; // columns
} Pack33;

STAGE Pack pack_of(PackNumber a) {
    return (Pack){a, a, a, a, a, a, a, a};
}

STAGE double pack_sum(Pack a) {
    return ((a[0] + a[1]) + (a[2] + a[3])) + ((a[4] + a[5]) + (a[6] + a[7]));
}

STAGE double pack_largest(Pack a) {
    double largest = a[0];
    for (int lane = 1; lane < PACK; lane++)
        largest = larger(largest, a[lane]);
    return largest;
}

typedef PackInteger PackBits __attribute__((vector_size(sizeof(Pack))));

// `a` where `test` is not negative, and zero elsewhere.
STAGE Pack pack_where(Pack test, Pack a) {
    return (Pack)(~((PackBits)test >> (8 * sizeof(PackInteger) - 1)) & (PackBits)a);
}

STAGE Pack pack_positive(Pack a) {
    return pack_where(a, a);
}

STAGE Pack pack_sqrt(Pack a) {
    PackNumber roots[PACK];
    memcpy(roots, &a, sizeof a);
#pragma omp simd simdlen(PACK)
    for (int k = 0; k < PACK; k++)
        roots[k] = _Generic(roots[k], float : sqrtf, default : sqrt)(roots[k]);
    memcpy(&a, roots, sizeof a);
    return a;
}

STAGE Pack3 pack3_add(Pack3 a, Pack3 b) {
    return (Pack3){a.x + b.x, a.y + b.y, a.z + b.z};
}

STAGE Pack3 pack3_sub(Pack3 a, Pack3 b) {
    return (Pack3){a.x - b.x, a.y - b.y, a.z - b.z};
}

STAGE Pack3 pack3_scale(Pack s, Pack3 a) {
    return (Pack3){s * a.x, s * a.y, s * a.z};
}

// a + s b
STAGE Pack3 pack3_add_scaled(Pack3 a, Pack s, Pack3 b) {
    return (Pack3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

STAGE Pack pack3_dot(Pack3 a, Pack3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

STAGE Pack3 pack3_cross(Pack3 a, Pack3 b) {
    return (Pack3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

STAGE Pack33 pack33_scale(Pack s, Pack33 a) {
    return (Pack33){pack3_scale(s, a.x), pack3_scale(s, a.y), pack3_scale(s, a.z)};
}

// a + s b
STAGE Pack33 pack33_add_scaled(Pack33 a, Pack s, Pack33 b) {
    return (Pack33){pack3_add_scaled(a.x, s, b.x), pack3_add_scaled(a.y, s, b.y),
                    pack3_add_scaled(a.z, s, b.z)};
}

STAGE Pack33 pack33_add_diagonal(Pack33 a, Pack s) {
    a.x.x += s;
    a.y.y += s;
    a.z.z += s;
    return a;
}

STAGE Pack pack33_trace(Pack33 a) {
    return a.x.x + a.y.y + a.z.z;
}

STAGE Pack pack33_dot(Pack33 a, Pack33 b) {
    return pack3_dot(a.x, b.x) + pack3_dot(a.y, b.y) + pack3_dot(a.z, b.z);
}

// sum + a b
STAGE Pack3 pack33_add_applied(Pack3 sum, Pack33 a, Pack3 b) {
    return pack3_add_scaled(pack3_add_scaled(pack3_add_scaled(sum, b.x, a.x), b.y, a.y), b.z, a.z);
}

// sum + a b
STAGE Pack33 pack33_add_product(Pack33 sum, Pack33 a, Pack33 b) {
    return (Pack33){pack33_add_applied(sum.x, a, b.x), pack33_add_applied(sum.y, a, b.y),
                    pack33_add_applied(sum.z, a, b.z)};
}

// (a' b + b' a) / 2
STAGE Pack33 pack33_symmetric(Pack33 a, Pack33 b) {
    Pack xy = (pack3_dot(a.x, b.y) + pack3_dot(b.x, a.y)) / 2;
    Pack xz = (pack3_dot(a.x, b.z) + pack3_dot(b.x, a.z)) / 2;
    Pack yz = (pack3_dot(a.y, b.z) + pack3_dot(b.y, a.z)) / 2;
    return (Pack33){{pack3_dot(a.x, b.x), xy, xz},
                    {xy, pack3_dot(a.y, b.y), yz},
                    {xz, yz, pack3_dot(a.z, b.z)}};
}

// The slope of the determinant.
STAGE Pack33 pack33_cofactor(Pack33 a) {
    return (Pack33){pack3_cross(a.y, a.z), pack3_cross(a.z, a.x), pack3_cross(a.x, a.y)};
}

// How the cofactor of `a` changes along `b`; it is symmetric in the two.
STAGE Pack33 pack33_cofactor_change(Pack33 a, Pack33 b) {
    return (Pack33){pack3_add(pack3_cross(a.y, b.z), pack3_cross(b.y, a.z)),
                    pack3_add(pack3_cross(a.z, b.x), pack3_cross(b.z, a.x)),
                    pack3_add(pack3_cross(a.x, b.y), pack3_cross(b.x, a.y))};
}
