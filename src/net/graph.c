#include "net/graph.h"

#include "math/pack.h"

#include <cblas.h>

typedef struct {
    const Operator *operator;
    Activations in, out;
    const double *weights;
    Slot slot;
    double *slopes, *scratch; // like `out`: by each unit's sum z
} LayerRecord;

static Pack push_sum(const LayerRecord *layer, PackTangents tangents, int row, int unit) {
    int reads = layer->in.width, width = layer->out.width;
    Pack sum = *pack_tangent(tangents, slot_at(layer->slot, reads * width + unit));
    for (int i = 0; i < reads; i++)
        sum += layer->weights[i * width + unit] *
                   *pack_tangent(tangents, slot_at(layer->in.slot, row * reads + i)) +
               layer->in.values[row * reads + i] *
                   *pack_tangent(tangents, slot_at(layer->slot, i * width + unit));
    return sum;
}

static bool push_layer(const void *record, double *tangents, int lanes) {
    LayerRecord layer;
    memcpy(&layer, record, sizeof layer);
    for (int lane = 0; lane < lanes; lane += PACK) {
        PackTangents group = {tangents + lane, lanes};
        for (int k = 0; k < layer.out.count * layer.out.width; k++)
            *pack_tangent(group, layer.out.slot + k) +=
                layer.slopes[k] * push_sum(&layer, group, k / layer.out.width, k % layer.out.width);
    }
    return true;
}

static bool pull_layer(const void *record, double *adjoints) {
    LayerRecord layer;
    memcpy(&layer, record, sizeof layer);
    int count = layer.out.count, reads = layer.in.width, width = layer.out.width;
    for (int k = 0; k < count * width; k++) {
        layer.scratch[k] = layer.slopes[k] * adjoints[layer.out.slot + k];
        if (layer.slot)
            adjoints[layer.slot + reads * width + k % width] += layer.scratch[k];
    }
    if (layer.slot)
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, reads, width, count, 1,
                    layer.in.values, reads, layer.scratch, width, 1, &adjoints[layer.slot], width);
    if (layer.in.slot)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, reads, width, 1, layer.scratch,
                    width, layer.weights, width, 1, &adjoints[layer.in.slot], reads);
    return true;
}

static const Operator LAYER = {push_layer, pull_layer};

double *graph_layer_draw(Random *random, int reads, int width, double *weights) {
    for (int k = 0; k < graph_layer_size(reads, width); k++)
        weights[k] = random_normal(random) * (k < reads * width ? 1.5 / sqrt(reads) : 0.3);
    return weights + graph_layer_size(reads, width);
}

Activations graph_layer(GraphPass *pass, Activations in, int width, double range) {
    size_t size = (size_t)in.count * (size_t)width;
    Activations out = {in.count, width,
                       in.values ? ARENA_TAKE(pass->arena, double, 3 * size) : NULL, 0};
    if (!out.values)
        return out;
    out.slot = tape_slots(pass->tape, in.slot | pass->slot, (int)size);
    LayerRecord layer = {
        &LAYER, in, out, pass->weights, pass->slot, out.values + size, out.values + 2 * size};
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, in.count, width, in.width, 1, in.values,
                in.width, pass->weights, width, 0, out.values, width);
    for (size_t k = 0; k < size; k++) {
        double z = out.values[k] + pass->weights[in.width * width + (int)(k % (size_t)width)];
        double root = 1 / sqrt(1 + z * z);
        out.values[k] = range > 0 ? exp(range * z * root) : z * root;
        layer.slopes[k] = root * root * root * (range > 0 ? range * out.values[k] : 1);
    }
    if (out.slot)
        tape_operator(pass->tape, &layer, sizeof layer, 0);
    pass->weights += graph_layer_size(in.width, width);
    pass->slot = slot_at(pass->slot, graph_layer_size(in.width, width));
    return out;
}

static void add_row(Tape *tape, Activations to, int at, double share, Activations from, int row) {
    for (int k = 0; k < from.width; k++)
        to.values[at + k] += share * from.values[row * from.width + k];
    if (to.slot)
        tape_link_scaled(tape, to.slot + at, slot_at(from.slot, row * from.width), from.width,
                         share);
}

Activations graph_pool(GraphPass *pass, Activations own, Activations others, const Lists *lists) {
    Activations out = {own.count, own.width + others.width, NULL, 0};
    if (own.values && others.values)
        out.values = ARENA_NEW(pass->arena, double, (size_t)out.count *(size_t)out.width);
    out.slot = tape_slots(pass->tape, own.slot | others.slot, out.count * out.width);
    for (int row = 0; out.values && row < out.count; row++) {
        add_row(pass->tape, out, row * out.width, 1, own, row);
        for (int first = lists->starts[row], end = lists->starts[row + 1], k = first; k < end; k++)
            add_row(pass->tape, out, row * out.width + own.width, 1.0 / (end - first), others,
                    lists->items[k]);
    }
    return out;
}
