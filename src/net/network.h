// A smooth network: `depth` layers of `width` units, then a linear one.
// Only its shape is here. Its weights are a stretch of the scene's one flat list.
#pragma once

#include "base/random.h"
#include "net/features.h"

enum { WIDEST_NETWORK = 1024, DEEPEST_NETWORK = 8 };

typedef enum { UNITS_ROOT, UNITS_TANH } Units; // z / sqrt(1 + z^2), or tanh z

typedef struct {
    int width, depth;
    Units units;
} NetworkSize;

// One with no inputs and no depth is a list of learned constants.
typedef struct Network {
    Features features;
    NetworkSize size;
    int outputs;
    bool skips;    // the last layer reads the features too
    double spread; // of its weights, as believed before any data
    int offset;    // of its weights
} Network;

// Weights are `rows` x `columns`. A hidden layer has a row for each thing that it reads, and the
// last layer has one for each output. What a layer reads ends with a constant 1.
typedef struct {
    int offset, rows, columns;
    int reads;
} Layer;

// Layer `depth` is the last.
Layer network_layer(const Network *network, int layer);
int network_weight_count(const Network *network);
// Until its hidden layers are drawn they are zero, and it is linear in its features.
bool network_is_linear(const Network *network, const double *weights);
// Draws them. The last layer does not read them yet, so it gives what it gave before.
void network_randomize(const Network *network, Random *random, double *weights);
