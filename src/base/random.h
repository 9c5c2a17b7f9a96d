// Seeded random numbers (SplitMix64). Work that runs in parallel takes one stream per item.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static inline Random random_stream(uint64_t seed, uint64_t stream) {
    Random mixer = {seed};
    mixer.state = random_bits(&mixer) + stream;
    return (Random){random_bits(&mixer)};
}

// In [low, high).
static inline double random_uniform(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline int random_below(Random *random, int count) {
    return (int)(random_bits(random) % (uint64_t)count);
}

// Mean 0, variance 1 (Box and Muller).
static inline double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random, 0, 1)));
    return radius * cos(random_uniform(random, 0, 2 * M_PI));
}

// Mixes the numbers' bits into a hash.
static inline uint64_t hash_numbers(uint64_t hash, const double *numbers, int count) {
    for (int k = 0; k < count; k++) {
        uint64_t bits;
        memcpy(&bits, &numbers[k], sizeof bits);
        hash = random_bits(&(Random){hash}) ^ bits;
    }
    return hash;
}
