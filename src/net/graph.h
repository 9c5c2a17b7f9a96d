// The stages of a graph network, each on a whole table of nodes or cells at once.
#pragma once

#include "base/lists.h"
#include "base/random.h"
#include "math/tape.h"

typedef struct {
    int count, width;
    double *values; // [count][width]; NULL once memory has run out
    Slot slot;
} Activations;

// The weights of the layers that are still to come. Each has a row for each thing that it reads,
// and then one for a constant 1.
typedef struct {
    Tape *tape;
    Arena *arena; // holds the tables, which the tape refers to
    const double *weights;
    Slot slot;
} GraphPass;

static inline int graph_layer_size(int reads, int width) {
    return (reads + 1) * width;
}

// Draws a hidden layer, and returns the weights after it.
double *graph_layer_draw(Random *random, int reads, int width, double *weights);

// Units z / sqrt(1 + z^2). With a `range`, gains exp(range * unit), which are 1 for zero weights.
Activations graph_layer(GraphPass *pass, Activations in, int width, double range);

// A layer that reads each row of `own`, followed by the mean of the rows of `others` that it lists.
Activations graph_pooling_layer(GraphPass *pass, Activations own, Activations others,
                                const Lists *lists, int width);
