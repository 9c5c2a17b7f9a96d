// A network evaluated at one point, with its slopes by its inputs, as a stage on the tape. A force
// is such a slope, so its links are the network's Hessian.
#pragma once

#include "math/real.h"
#include "net/network.h"

// Each table has a row for the values, then one for their slopes by each input.
typedef struct {
    Layer layer;
    double *read;         // table of what it reads
    double *sum;          // table of its units' sums z
    double *slope, *bend; // [unit]: the activation's first and second derivative
    double *pull;         // table of d output / d activation, for one output
    double *sum_pull;     // table of d output / d z
} LayerPass;

// One thread's memory for a network. It remembers its latest point.
typedef struct Pass {
    const Network *network;
    int index;             // among the scene's networks
    const double *weights; // all of the scene's
    LayerPass layers[DEEPEST_NETWORK + 1];
    int order;        // of the derivatives that are known at `inputs`; -1: nothing is
    double *inputs;   // [input]
    double *outputs;  // [output][1 + input]: each value, and its slopes
    double *hessians; // [output][input][input]
    double *scratch;
} Pass;

bool pass_create(Arena *arena, const Network *network, int index, Pass *pass);

static inline void pass_use_weights(Pass *pass, const double *weights) {
    pass->weights = weights;
    pass->order = -1;
}

// Brings the outputs up to date, with their derivatives up to `order`, which is 0, 1 or 2.
void pass_evaluate(Pass *pass, const double *inputs, int order);
// Fills the first `rows` rows of every hidden layer's pulls, for one output.
void pass_pull(Pass *pass, int output, int rows);

// It holds until its network is evaluated again.
typedef struct {
    const double *outputs;
    int stride;
    Slot slot;
    int slots; // of each output
} Answer;

enum { MOST_NETWORK_INPUTS = 64 };

// On a tape that takes notes it leaves one: its index, whether it gave slopes, and its inputs.
Answer pass_answer(Tape *tape, Pass *pass, const Real *inputs, bool slopes);

static inline Real answer_value(Answer answer, int output) {
    return (Real){answer.outputs[output * answer.stride],
                  slot_at(answer.slot, output * answer.slots)};
}

static inline Real answer_slope(Answer answer, int output, int input) {
    return (Real){answer.outputs[output * answer.stride + 1 + input],
                  slot_at(answer.slot, output * answer.slots + 1 + input)};
}

// weight_slopes.c
// How one output (part 0), or its slope by an input (part 1 + input), varies with the weights.
// `columns` has an entry for each row of each layer: where in `slopes` it goes, or -1 for nowhere.
// The pass must have been pulled for this output.
void pass_weight_slopes(const Pass *pass, int output, int part, const int *columns, double *slopes);
