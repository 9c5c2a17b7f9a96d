// The conditional variational autoencoder. Each seam is a token, which attends to the surface
// points around it and then to the other seams of its mesh. Three transformers share that start:
//   decoder:   what holds together, and the gain from a seam's six latents to its twist
//   prior:     a mixture over those latents, each kind a screw of uncertain size
//   posterior: their Gaussian, given the twists of one pose (in training only)
#pragma once

#include "kinematics/general/seams.h"
#include "math/real.h"
#include "net/decoder.h"
#include "net/tensor.h"

// The decoder's outputs.
enum {
    OUT_VERDICT, // the logit of its level's question
    OUT_MOVER,   // the logit that `a`, and not `b`, is the one that moves
    OUT_GAIN,    // its logarithm; for the seam of a piece with itself, that of how far it bends
    DECODER_OUTPUTS
};

enum { SCREW_KINDS = 10, KIND_OUTPUTS = 18, POSTERIOR_OUTPUTS = 2 * TWIST_NUMBERS };

typedef struct {
    int count;
    const SeamView *const *views;
    const KeyRange *ranges; // [seam]: those of its mesh
    const float *twists;    // [seam][TWIST_NUMBERS], for the posterior; or NULL
    bool wants_prior;
    Random *noise; // blurs the features in training; or NULL
} Tokens;

typedef struct {
    Tensor *decoder, *prior, *posterior; // NULL where not wanted
} Heads;

// Each is false, or 0, when memory runs out.
bool transformer_run(Trace *trace, const Tokens *tokens, Heads *heads);
// The number of weights. Where they are given, it draws them.
int transformer_weights(float *weights, Random *random);

// One kind of the prior: latents = screw (1 + spread n) + noise, for a standard normal n.
typedef struct {
    Real logit, screw[TWIST_NUMBERS], spread_square, noise_squares[TWIST_NUMBERS];
} ScrewKind;

// `half` and `contact` are the seam's. `slot` is that of the first output, or 0.
ScrewKind screw_kind(Tape *tape, const float *prior, Slot slot, int kind, Vec3 half, Vec3 contact);

static const double GAIN_SCALE = 0.2;

static inline double output_gain(const float *decoder) {
    return exp(GAIN_SCALE * decoder[OUT_GAIN]);
}

// The root mean square of a bending piece's displacements, in the samples' units.
static inline double output_bending(const float *decoder) {
    return 0.1 * exp((double)decoder[OUT_GAIN]);
}

// Twists between patches are small, and are multiplied by this.
static inline double twist_unit(SeamLevel level) {
    return level == LEVEL_PATCHES ? 6 : 1;
}
