#include "net/pass.h"

#include <cblas.h>

#include "math/dense.h"

// From this width on, a BLAS call does a layer's product faster than our own loop.
enum { WIDE_LAYER = 64, BLOCK = 8 };

bool pass_create(Arena *arena, const Network *network, int index, Pass *pass) {
    int inputs = network->features.input_count, rows = 1 + inputs, width = network->size.width;
    *pass = (Pass){.network = network,
                   .index = index,
                   .order = -1,
                   .inputs = ARENA_NEW(arena, double, inputs),
                   .outputs = ARENA_NEW(arena, double, (network->outputs * rows)),
                   .hessians = ARENA_NEW(arena, double, (network->outputs * inputs * inputs)),
                   .scratch = ARENA_NEW(arena, double,
                                        (network->outputs + 2) * rows + network->features.count)};
    for (int l = 0; l <= network->size.depth; l++) {
        Layer layer = network_layer(network, l);
        double *read = ARENA_NEW(arena, double, (rows * layer.reads));
        double *units = ARENA_NEW(arena, double, (2 + 3 * rows) * width);
        if (!read || !units)
            return false;
        read[layer.reads - 1] = 1;
        pass->layers[l] = (LayerPass){layer,
                                      read,
                                      .slope = units,
                                      .bend = units + width,
                                      .sum = units + 2 * width,
                                      .pull = units + (2 + rows) * width,
                                      .sum_pull = units + (2 + 2 * rows) * width};
    }
    return pass->inputs && pass->outputs && pass->hessians && pass->scratch;
}

STAGE double dot(const double *a, const double *b, int count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// Two rows and a register of columns at a time. An odd last row is done twice.
STAGE void find_sums(const LayerPass *own, const double *weights, int rows) {
    int reads = own->layer.reads, width = own->layer.columns, whole = width - width % BLOCK;
    if (width >= WIDE_LAYER) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, width, reads, 1, own->read,
                    reads, weights, width, 0, own->sum, width);
        return;
    }
    for (int r = 0; r < rows; r += 2) {
        int next = r + 1 < rows ? r + 1 : r;
        for (int first = 0; first < whole; first += BLOCK) {
            typedef double Block __attribute__((vector_size(BLOCK * sizeof(double)), aligned(8)));
            Block upper = {0}, lower = {0};
            for (int i = 0; i < reads; i++) {
                Block row = *(const Block *)&weights[i * width + first];
                upper += own->read[r * reads + i] * row;
                lower += own->read[next * reads + i] * row;
            }
            *(Block *)&own->sum[r * width + first] = upper;
            *(Block *)&own->sum[next * width + first] = lower;
        }
    }
    for (int r = 0; r < rows; r++)
        for (int j = whole; j < width; j++) {
            double sum = 0;
            for (int i = 0; i < reads; i++)
                sum += own->read[r * reads + i] * weights[i * width + j];
            own->sum[r * width + j] = sum;
        }
}

STAGE void activate(Units units, const LayerPass *own, const LayerPass *next, int rows) {
    int width = own->layer.columns;
    if (units == UNITS_TANH) {
        for (int j = 0; j < width; j++) {
            double value = next->read[j] = tanh(own->sum[j]);
            own->slope[j] = 1 - value * value;
            own->bend[j] = -2 * value * own->slope[j];
        }
    } else {
#pragma omp simd
        for (int j = 0; j < width; j++) {
            double z = own->sum[j], root = 1 / sqrt(1 + z * z);
            next->read[j] = z * root;
            own->slope[j] = root * root * root;
            own->bend[j] = -3 * z * root * root * root * root * root;
        }
    }
    for (int r = 1; r < rows; r++)
#pragma omp simd
        for (int j = 0; j < width; j++)
            next->read[r * next->layer.reads + j] = own->slope[j] * own->sum[r * width + j];
}

HOT_LOOP static void run_forward(Pass *pass, int rows) {
    const Network *network = pass->network;
    const LayerPass *first = pass->layers, *last = &pass->layers[network->size.depth];
    int reads = last->layer.reads, stride = 1 + network->features.input_count;
    features_evaluate(&network->features, pass->weights, pass->inputs, rows > 1, first->read,
                      first->layer.reads, pass->scratch);
    for (const LayerPass *own = first; own < last; own++) {
        find_sums(own, &pass->weights[own->layer.offset], rows);
        activate(network->size.units, own, own + 1, rows);
    }
    for (int r = 0; first < last && network->skips && r < rows; r++)
        memcpy(&last->read[r * reads + network->size.width], &first->read[r * first->layer.reads],
               (size_t)network->features.count * sizeof(double));
    for (int e = 0; e < network->outputs; e++)
        for (int r = 0; r < rows; r++)
            pass->outputs[e * stride + r] =
                dot(&last->read[r * reads], &pass->weights[last->layer.offset + e * reads], reads);
}

HOT_LOOP void pass_pull(Pass *pass, int output, int rows) {
    int depth = pass->network->size.depth, width = pass->network->size.width;
    for (int l = depth - 1; l >= 0; l--) {
        const LayerPass *own = &pass->layers[l], *next = own + 1;
        const double *weights = &pass->weights[next->layer.offset];
        if (l == depth - 1) // its slopes by the inputs stay zero
            memcpy(own->pull, &weights[output * next->layer.reads], (size_t)width * sizeof(double));
        for (int r = 0; l < depth - 1 && r < rows; r++)
            for (int j = 0; j < width; j++)
                own->pull[r * width + j] =
                    dot(&weights[j * width], &next->sum_pull[r * width], width);
        for (int r = 0; r < rows; r++)
#pragma omp simd
            for (int j = 0; j < width; j++)
                own->sum_pull[r * width + j] =
                    own->slope[j] * own->pull[r * width + j] +
                    (r ? own->bend[j] * own->sum[r * width + j] * own->pull[j] : 0);
    }
}

// The Hessian is a sum over everything that bends: pull * bend * dz dz' for each unit, and the
// features' own.
HOT_LOOP static void find_hessian(Pass *pass, int output, double *hessian) {
    const Network *network = pass->network;
    int n = network->features.input_count, width = network->size.width;
    const LayerPass *first = pass->layers, *last = &pass->layers[network->size.depth];
    pass_pull(pass, output, 1);
    for (int a = 0; a < n; a++)
        for (int b = 0; b <= a; b++) {
            double sum = 0;
            for (const LayerPass *own = first; own < last; own++)
#pragma omp simd reduction(+ : sum)
                for (int j = 0; j < width; j++)
                    sum += own->pull[j] * own->bend[j] * own->sum[(1 + a) * width + j] *
                           own->sum[(1 + b) * width + j];
            hessian[a * n + b] = hessian[b * n + a] = sum;
        }
    const double *direct = &pass->weights[last->layer.offset + output * last->layer.reads];
    for (int f = 0; f < 2 * network->features.wave_count; f++)
        pass->scratch[f] = first == last ? direct[f]
                                         : dot(&pass->weights[first->layer.offset + f * width],
                                               first->sum_pull, width) +
                                               (network->skips ? direct[width + f] : 0);
    features_add_curvature(&network->features, pass->weights, first->read, pass->scratch, hessian);
}

void pass_evaluate(Pass *pass, const double *inputs, int order) {
    int n = pass->network->features.input_count;
    for (int k = 0; k < n; k++) {
        pass->order = inputs[k] == pass->inputs[k] ? pass->order : -1;
        pass->inputs[k] = inputs[k];
    }
    if (order <= pass->order)
        return;
    if (pass->order < 1)
        run_forward(pass, order ? 1 + n : 1);
    for (int e = 0; order == 2 && e < pass->network->outputs; e++)
        find_hessian(pass, e, &pass->hessians[e * n * n]);
    pass->order = order;
}

Answer pass_answer(Tape *tape, Pass *pass, const Real *inputs, bool slopes) {
    int n = pass->network->features.input_count, outputs = pass->network->outputs;
    double note[2 + MOST_NETWORK_INPUTS];
    Slot active = 0;
    note[0] = pass->index;
    note[1] = slopes;
    for (int k = 0; k < n; k++) {
        note[2 + k] = inputs[k].value;
        active |= tape ? inputs[k].slot : 0;
    }
    pass_evaluate(pass, n ? &note[2] : NULL, slopes + (active != 0));
    Answer answer = {pass->outputs, 1 + n, 0, slopes ? 1 + n : 1};
    answer.slot = tape_slots(tape, active || (tape && tape->takes_notes), outputs * answer.slots);
    for (int k = 0; active && k < n; k++) {
        for (int e = 0; e < outputs; e++) {
            double *column = &pass->scratch[e * answer.slots];
            column[0] = pass->outputs[e * answer.stride + 1 + k];
            memcpy(&column[1], &pass->hessians[(e * n + k) * n],
                   (size_t)(answer.slots - 1) * sizeof(double));
        }
        tape_link(tape, answer.slot, outputs * answer.slots, inputs[k].slot, 1, pass->scratch);
    }
    if (tape && tape->takes_notes)
        tape_note(tape, answer.slot, outputs * answer.slots, note, 2 + n);
    return answer;
}
