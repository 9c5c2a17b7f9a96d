// A network of one output, on many points at once and in single precision: its slopes by its
// features, of which a force is made, and their derivatives by the weights and the features.
#pragma once

#include "net/network.h"
#include "net/panels.h"

// The weights in the order in which the products read them, padded with zeros to whole panels.
typedef struct {
    const Network *network;
    int panel, count;
    float *weights;
    int offsets[DEEPEST_NETWORK + 1]; // of each layer's
    Panels transposes[DEEPEST_NETWORK];
} Packed;

// For a network with hidden layers. False: out of memory.
bool packed_create(Arena *arena, const Network *network, int panel, Packed *packed);
// From, and to, the scene's list. `numbers` are the packed weights, or slopes by them.
void packed_load(const Packed *packed, const double *weights);
void packed_store(const Packed *packed, const float *numbers, double *weights);
// After any change of the weights.
void packed_refresh(const Packed *packed);

typedef struct {
    const Packed *packed;
    int count;
    Panels reads[DEEPEST_NETWORK + 1]; // [layer]: the features, or the units before it
    Panels pulls[DEEPEST_NETWORK];     // [layer]: d output / d z, for its units' sums z
} NetBatch;

// Tables are [point][feature]. False, here and below: out of memory.
bool batch_slopes(Arena *arena, const Packed *packed, const float *features, int count,
                  NetBatch *batch, float *slopes);
// From a loss's derivatives by those slopes, adds to its derivatives by the packed weights, and
// gives those by the features unless `by_features` is NULL.
bool batch_pull(Arena *arena, const NetBatch *batch, const float *by_slopes, float *by_weights,
                float *by_features);
