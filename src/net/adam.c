#include "net/adam.h"

#include <cblas.h>

#include "math/dense.h"

bool adam_start(Arena *arena, Adam *adam) {
    adam->mean = ARENA_LINES(arena, float, adam->count);
    adam->square = ARENA_LINES(arena, float, adam->count);
    bool ready = adam->mean && adam->square;
    for (int k = 0; k < adam->shards; k++)
        ready &= (adam->slopes[k] = ARENA_LINES(arena, float, adam->count)) != NULL;
    if (ready)
        adam_forget(adam);
    return ready;
}

void adam_forget(Adam *adam) {
    adam->steps = 0;
    memset(adam->mean, 0, (size_t)adam->count * sizeof(float));
    memset(adam->square, 0, (size_t)adam->count * sizeof(float));
}

HOT_LOOP static void update(const Adam *adam, float scale, float rate) {
    const float keep_mean = 0.9F, keep_square = 0.99F;
    const float least = 1e-12F; // keeps the sums of unused weights from becoming subnormal
    float shrink = 1 - rate * (float)adam->decay;
    rate *= sqrtf(1 - powf(keep_square, adam->steps)) / (1 - powf(keep_mean, adam->steps));
    float *weights = adam->weights, *mean = adam->mean, *square = adam->square;
    const float *slopes = adam->slopes[0];
    int count = adam->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float slope = scale * slopes[i] + least;
        mean[i] = keep_mean * mean[i] + (1 - keep_mean) * slope;
        square[i] = keep_square * square[i] + (1 - keep_square) * slope * slope;
        weights[i] = shrink * weights[i] - rate * mean[i] / (sqrtf(square[i]) + 1e-8F);
    }
}

static void move_shard(Parcel *parcel, int shard, void *self) {
    Adam *adam = self;
    PARCEL_MOVE(parcel, adam->losses[shard]);
    parcel_move(parcel, adam->slopes[shard], (size_t)adam->count * sizeof(float));
}

double adam_step(Adam *adam, double rate, Random *random) {
    enum { WARM_UP = 30 };
    double sum = 0;
    Handover shards = {adam->shards, move_shard, .self = adam};
    uint64_t seed = random_bits(random);
    int threads = adam->threads < adam->shards ? adam->threads : adam->shards;
#pragma omp parallel for num_threads(threads) schedule(dynamic) if (threads > 1)
    for (int k = 0; k < adam->shards; k++) {
        if (!is_own_item(adam->ranks, &shards, k))
            continue;
        Random own = random_stream(seed, (uint64_t)k);
        Trace trace = {&adam->scratch[k], adam->weights, .slopes = adam->slopes[k]};
        memset(trace.slopes, 0, (size_t)adam->count * sizeof(float));
        arena_release(trace.arena, (ArenaMark){0});
        adam->losses[k] = adam->loss(adam->problem, k, &trace, &own);
    }
    ranks_hand_over(adam->ranks, &shards, 0);
    for (int k = 0; k < adam->shards; k++) {
        sum += adam->losses[k];
        if (k > 0)
            cblas_saxpy(adam->count, 1, adam->slopes[k], 1, adam->slopes[0], 1);
    }
    // Slopes of unit length, so that one odd batch cannot throw the weights.
    float length = sqrtf(cblas_sdot(adam->count, adam->slopes[0], 1, adam->slopes[0], 1));
    if (!isfinite(sum + length))
        return NAN;
    adam->steps++;
    update(adam, 1 / (length + 1e-20F), (float)(rate * fmin(1, (double)adam->steps / WARM_UP)));
    return sum / adam->shards;
}

void adam_free(Adam *adam) {
    for (int k = 0; k < MOST_SHARDS; k++)
        arena_free(&adam->scratch[k]);
}
