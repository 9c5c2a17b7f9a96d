// Adam (Kingma and Ba 2015) over a batch that is cut into a fixed number of shards. Ranks and
// threads take shards, and slopes are summed in order, so results do not depend on either.
#pragma once

#include "base/ranks.h"
#include "net/tensor.h"

enum { MOST_SHARDS = 4 };

// Runs one shard on the trace and pulls it. The loss is NaN when memory runs out.
typedef double ShardLoss(const void *problem, int shard, Trace *trace, Random *random);

typedef struct {
    float *weights;
    int count, shards, threads;
    double decay; // of the weights, times the rate
    ShardLoss *loss;
    const void *problem;
    const Ranks *ranks; // to which the shards are dealt; or NULL

    int steps;
    double losses[MOST_SHARDS];
    float *mean, *square, *slopes[MOST_SHARDS];
    Arena scratch[MOST_SHARDS];
} Adam;

// After the first fields are filled. False: out of memory. Call adam_free either way.
bool adam_start(Arena *arena, Adam *adam);
void adam_forget(Adam *adam);
// The mean of the shards' losses. Unless it is finite, the weights are left as they were.
double adam_step(Adam *adam, double rate, Random *random);
void adam_free(Adam *adam);
