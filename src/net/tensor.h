// Networks that run on whole batches, in single precision. A Trace records the matrices that it
// makes, and trace_pull sends slopes back through them to the weights.
// Every function gives NULL when memory runs out or it is given NULL, so only the last needs a
// check.
#pragma once

#include "base/arena.h"
#include "base/random.h"

typedef struct Tensor Tensor;

// The rows of keys that one row of queries attends to.
typedef struct {
    int first, count;
} KeyRange;

struct Tensor {
    int rows, columns;
    float *values; // [row][column]
    float *slopes; // of the loss; NULL in an input, or when the trace has none

    void (*pull)(const Tensor *self, const float *weights, float *weight_slopes);
    const Tensor *inputs[2], *earlier;
    float *kept;
    const KeyRange *ranges;
    int offset; // of its weights
};

// Layers take their weights in the order in which they are run. So a run without `weights` counts
// them, and one with `random` draws them.
typedef struct {
    Arena *arena;
    float *weights;
    float *slopes; // [weight]: added to; or NULL
    Random *random;
    int used;
    const Tensor *last;
} Trace;

enum { HEAD_WIDTH = 16 };

// Zeros, for the caller to fill.
Tensor *tensor_input(Trace *trace, int rows, int columns);
// x W + b. W is [input][output], followed by b, and is drawn with deviation gain / sqrt(inputs).
Tensor *tensor_dense(Trace *trace, const Tensor *x, int outputs, double gain);
// x (1 + x / sqrt(1 + x^2)) / 2: a smooth ramp.
Tensor *tensor_bend(Trace *trace, const Tensor *x);
Tensor *tensor_add(Trace *trace, const Tensor *a, const Tensor *b);
// Each row over its root mean square.
Tensor *tensor_normalize(Trace *trace, const Tensor *x);
// Softmax attention in heads of HEAD_WIDTH columns. A row of `pairs` is a key and then its value.
Tensor *tensor_attend(Trace *trace, const Tensor *queries, const Tensor *pairs,
                      const KeyRange *ranges);

// After the caller has set the slopes of the outputs.
void trace_pull(const Trace *trace);
