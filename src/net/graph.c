#include "net/graph.h"

#include "math/dense.h"
#include "math/pack.h"

#include <cblas.h>

enum { BLOCK_ROWS = 96 }; // are finished while they are in the cache

// z = in weights + biases + the mean of the listed rows of `mixed`. With no biases, out = z.
typedef struct {
    const Operator *operator;
    Activations in, out, mixed;
    Lists lists;
    const double *weights, *biases;
    Slot slot, bias_slot;
    double *slopes;  // like `out`: by each unit's sum z
    double *scratch; // [BLOCK_ROWS][width]
} LayerRecord;

static Pack push_sum(const LayerRecord *layer, PackTangents tangents, int row, int unit) {
    int reads = layer->in.width, width = layer->out.width;
    Pack sum = *pack_tangent(tangents, slot_at(layer->bias_slot, unit));
    for (int i = 0; i < reads; i++)
        sum += layer->weights[i * width + unit] *
                   *pack_tangent(tangents, slot_at(layer->in.slot, row * reads + i)) +
               layer->in.values[row * reads + i] *
                   *pack_tangent(tangents, slot_at(layer->slot, i * width + unit));
    const int *starts = layer->lists.starts;
    for (int k = layer->mixed.slot ? starts[row] : 0; layer->mixed.slot && k < starts[row + 1]; k++)
        sum += *pack_tangent(tangents, layer->mixed.slot + layer->lists.items[k] * width + unit) /
               (double)(starts[row + 1] - starts[row]);
    return sum;
}

static bool push_layer(const void *record, double *tangents, int lanes) {
    LayerRecord layer;
    memcpy(&layer, record, sizeof layer);
    for (int lane = 0; lane < lanes; lane += PACK) {
        PackTangents group = {tangents + lane, lanes};
        for (int k = 0; k < layer.out.count * layer.out.width; k++)
            *pack_tangent(group, layer.out.slot + k) +=
                (layer.biases ? layer.slopes[k] : 1) *
                push_sum(&layer, group, k / layer.out.width, k % layer.out.width);
    }
    return true;
}

STAGE void add_row(double *restrict to, double share, const double *restrict from, int width) {
#pragma omp simd
    for (int j = 0; j < width; j++)
        to[j] += share * from[j];
}

// Fills the scratch with the adjoints of z, and passes them on to the biases and to `mixed`.
HOT_LOOP static void pull_units(const LayerRecord *layer, int first, int count, double *adjoints) {
    ptrdiff_t width = layer->out.width;
    for (int row = first; row < first + count; row++) {
        double *by_sums = &layer->scratch[(row - first) * width];
        const double *slopes = &layer->slopes[row * width],
                     *by_units = &adjoints[layer->out.slot + row * width];
#pragma omp simd
        for (int j = 0; j < width; j++)
            by_sums[j] = slopes[j] * by_units[j];
        if (layer->bias_slot)
            add_row(&adjoints[layer->bias_slot], 1, by_sums, (int)width);
        if (!layer->mixed.slot)
            continue;
        for (int start = layer->lists.starts[row], end = layer->lists.starts[row + 1], k = start;
             k < end; k++)
            add_row(&adjoints[layer->mixed.slot + layer->lists.items[k] * width],
                    1.0 / (end - start), by_sums, (int)width);
    }
}

static bool pull_layer(const void *record, double *adjoints) {
    LayerRecord layer;
    memcpy(&layer, record, sizeof layer);
    int reads = layer.in.width, width = layer.out.width;
    for (int first = 0; first < layer.out.count; first += BLOCK_ROWS) {
        int count = (int)smaller(BLOCK_ROWS, layer.out.count - first);
        const double *by_sums =
            layer.biases ? layer.scratch : &adjoints[layer.out.slot + first * width];
        if (layer.biases)
            pull_units(&layer, first, count, adjoints);
        if (layer.slot)
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, reads, width, count, 1,
                        &layer.in.values[first * reads], reads, by_sums, width, 1,
                        &adjoints[layer.slot], width);
        if (layer.in.slot)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, reads, width, 1, by_sums,
                        width, layer.weights, width, 1, &adjoints[layer.in.slot + first * reads],
                        reads);
    }
    return true;
}

static const Operator LAYER = {push_layer, pull_layer};

double *graph_layer_draw(Random *random, int reads, int width, double *weights) {
    for (int k = 0; k < graph_layer_size(reads, width); k++)
        weights[k] = random_normal(random) * (k < reads * width ? 1.5 / sqrt(reads) : 0.3);
    return weights + graph_layer_size(reads, width);
}

// From the products in `out` to the units.
HOT_LOOP static void find_units(const LayerRecord *layer, int first, int count, double range) {
    ptrdiff_t width = layer->out.width;
    for (int row = first; row < first + count; row++) {
        double *values = &layer->out.values[row * width], *slopes = &layer->slopes[row * width];
        if (layer->mixed.values)
            for (int start = layer->lists.starts[row], end = layer->lists.starts[row + 1],
                     k = start;
                 k < end; k++)
                add_row(values, 1.0 / (end - start),
                        &layer->mixed.values[layer->lists.items[k] * width], (int)width);
#pragma omp simd
        for (int j = 0; j < width; j++) {
            double z = values[j] + layer->biases[j], root = 1 / sqrt(1 + z * z);
            values[j] = z * root;
            slopes[j] = root * root * root;
        }
        for (int j = 0; range > 0 && j < width; j++) {
            values[j] = exp(range * values[j]);
            slopes[j] *= range * values[j];
        }
    }
}

// Makes `out` for a layer whose inputs and weights are filled.
static Activations run_layer(GraphPass *pass, LayerRecord layer, int width, double range) {
    Activations in = layer.in, *out = &layer.out;
    size_t size = (size_t)in.count * (size_t)width;
    size_t room = layer.biases ? 2 * size + (size_t)BLOCK_ROWS * (size_t)width : size;
    *out =
        (Activations){in.count, width, in.values ? ARENA_TAKE(pass->arena, double, room) : NULL, 0};
    if (!out->values)
        return *out;
    out->slot = tape_slots(pass->tape, in.slot | layer.mixed.slot | layer.slot, (int)size);
    if (layer.biases) {
        layer.slopes = out->values + size;
        layer.scratch = layer.slopes + size;
    }
    for (int first = 0; first < in.count; first += BLOCK_ROWS) {
        int count = (int)smaller(BLOCK_ROWS, in.count - first);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, width, in.width, 1,
                    &in.values[first * in.width], in.width, layer.weights, width, 0,
                    &out->values[first * width], width);
        if (layer.biases)
            find_units(&layer, first, count, range);
    }
    if (out->slot)
        tape_operator(pass->tape, &layer, sizeof layer, 0);
    return *out;
}

// Takes the pass's next weights.
static LayerRecord next_layer(GraphPass *pass, Activations in, int reads, int width) {
    LayerRecord layer = {&LAYER,
                         in,
                         .weights = pass->weights,
                         .biases = pass->weights + reads * width,
                         .slot = pass->slot,
                         .bias_slot = slot_at(pass->slot, reads * width)};
    pass->weights += graph_layer_size(reads, width);
    pass->slot = slot_at(pass->slot, graph_layer_size(reads, width));
    return layer;
}

Activations graph_layer(GraphPass *pass, Activations in, int width, double range) {
    return run_layer(pass, next_layer(pass, in, in.width, width), width, range);
}

// The weights act before the mean is taken, since there are four times as many cells as nodes.
Activations graph_pooling_layer(GraphPass *pass, Activations own, Activations others,
                                const Lists *lists, int width) {
    LayerRecord layer = next_layer(pass, own, own.width + others.width, width);
    LayerRecord mixing = {&LAYER, others, .weights = layer.weights + own.width * width,
                          .slot = slot_at(layer.slot, own.width * width)};
    layer.mixed = run_layer(pass, mixing, width, 0);
    layer.lists = *lists;
    return layer.mixed.values ? run_layer(pass, layer, width, 0) : layer.mixed;
}
