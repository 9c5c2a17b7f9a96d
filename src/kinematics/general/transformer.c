#include "kinematics/general/transformer.h"

enum { WIDTH = 64, POINT_WIDTH = 32 };

static Tensor *two_layers(Trace *trace, const Tensor *x, int outputs, double gain) {
    return tensor_dense(trace, tensor_bend(trace, tensor_dense(trace, x, 2 * WIDTH, 1.4)), outputs,
                        gain);
}

// With no `context`, the tokens attend to each other.
static Tensor *block(Trace *trace, const Tensor *x, const Tensor *context, const KeyRange *ranges) {
    const Tensor *normal = tensor_normalize(trace, x);
    const Tensor *queries = tensor_dense(trace, normal, POINT_WIDTH, 1);
    const Tensor *pairs = tensor_dense(trace, context ? context : normal, 2 * POINT_WIDTH, 1);
    x = tensor_add(trace, x,
                   tensor_dense(trace, tensor_attend(trace, queries, pairs, ranges), WIDTH, 0.5));
    return tensor_add(trace, x, two_layers(trace, tensor_normalize(trace, x), WIDTH, 0.5));
}

static Tensor *head(Trace *trace, const Tensor *x, const KeyRange *ranges, int outputs) {
    return tensor_dense(trace, tensor_normalize(trace, block(trace, x, NULL, ranges)), outputs,
                        0.1);
}

static void blur(Tensor *x, Random *random) {
    for (int i = 0; i < x->rows * x->columns; i += 8) {
        uint64_t bits = random_bits(random);
        for (int k = 0; k < 8; k++)
            x->values[i + k] += (float)((int)(bits >> 8 * k & 255) - 128) * (0.12F / 128);
    }
}

static Tensor *encode(Trace *trace, const Tokens *tokens) {
    Tensor *features = tensor_input(trace, tokens->count, SEAM_FEATURES);
    Tensor *points = tensor_input(trace, tokens->count * SEAM_POINTS, POINT_FEATURES);
    KeyRange *own_points = ARENA_TAKE(trace->arena, KeyRange, tokens->count);
    if (!features || !points || !own_points)
        return NULL;
    for (int k = 0; k < tokens->count; k++) {
        const SeamView *view = tokens->views[k];
        memcpy(&features->values[k * SEAM_FEATURES], view->features, sizeof view->features);
        memcpy(&points->values[k * SEAM_POINTS * POINT_FEATURES], view->points,
               sizeof view->points);
        own_points[k] = (KeyRange){k * SEAM_POINTS, SEAM_POINTS};
    }
    if (tokens->noise) {
        blur(features, tokens->noise);
        blur(points, tokens->noise);
    }
    const Tensor *surface = tensor_bend(trace, tensor_dense(trace, points, POINT_WIDTH, 1.4));
    if (!surface)
        return NULL;
    const Tensor *x = block(trace, two_layers(trace, features, WIDTH, 1.4), surface, own_points);
    return block(trace, x, NULL, tokens->ranges);
}

bool transformer_run(Trace *trace, const Tokens *tokens, Heads *heads) {
    trace->used = 0;
    const Tensor *x = encode(trace, tokens);
    *heads = (Heads){.decoder = head(trace, x, tokens->ranges, DECODER_OUTPUTS)};
    if (!heads->decoder || !tokens->wants_prior)
        return heads->decoder;
    heads->prior = head(trace, x, tokens->ranges, SCREW_KINDS * KIND_OUTPUTS);
    if (!heads->prior || !tokens->twists)
        return heads->prior;
    Tensor *twists = tensor_input(trace, tokens->count, TWIST_NUMBERS);
    if (twists)
        memcpy(twists->values, tokens->twists, tokens->count * sizeof(float[TWIST_NUMBERS]));
    x = tensor_add(trace, x, tensor_dense(trace, twists, WIDTH, 1));
    heads->posterior = head(trace, x, tokens->ranges, POSTERIOR_OUTPUTS);
    return heads->posterior;
}

int transformer_weights(float *weights, Random *random) {
    Arena arena = {0};
    Trace trace = {&arena, weights, .random = random};
    const SeamView view = {0}, *views[] = {&view};
    const float twist[TWIST_NUMBERS] = {0};
    Tokens tokens = {1, views, &(KeyRange){0, 1}, twist, .wants_prior = true};
    Heads heads;
    bool done = transformer_run(&trace, &tokens, &heads);
    arena_free(&arena);
    return done ? trace.used : 0;
}

// Before training the kinds are turns either way about each axis, slides back along each, and rest.
// The axis passes through a place that is given in a's box, or as a share of the way to the
// contact.
ScrewKind screw_kind(Tape *tape, const float *prior, Slot slot, int kind, Vec3 half, Vec3 contact) {
    Real out[KIND_OUTPUTS];
    for (int k = 0; k < KIND_OUTPUTS; k++)
        out[k] = (Real){prior[kind * KIND_OUTPUTS + k], slot_at(slot, kind * KIND_OUTPUTS + k)};
    Real3 vectors[3];
    for (int k = 0; k < 3; k++)
        vectors[k] = (Real3){{out[3 * k].value, out[3 * k + 1].value, out[3 * k + 2].value},
                             out[3 * k].slot};
    if (kind < 6)
        AXIS(vectors[0].value, kind / 2) += kind % 2 ? -0.7 : 0.7;
    else if (kind < 9)
        AXIS(vectors[2].value, kind - 6) -= 0.8;
    Vec3 unit = vec3_scale(1 / vec3_length(half), half);
    Real3 pivot = real3_add_scaled(tape, real3_stretch(tape, unit, vectors[1]), out[9],
                                   real3(vec3_scale(1 / vec3_length(half), contact)));
    Real3 velocity = real3_add(tape, real3_cross(tape, pivot, vectors[0]),
                               real3_stretch(tape, unit, vectors[2]));
    ScrewKind screw = {real_times(tape, 2, out[10]),
                       .spread_square = real_exp(tape, real_add(tape, out[11], real(-1)))};
    for (int k = 0; k < TWIST_NUMBERS; k++) {
        screw.screw[k] = real3_at(k < 3 ? vectors[0] : velocity, k % 3);
        Real square = real_exp(tape, real_add_times(tape, real(-3), 2, out[12 + k]));
        screw.noise_squares[k] = real_add(tape, square, real(2e-4));
    }
    return screw;
}
