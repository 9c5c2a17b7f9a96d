#include "support/plain_network.h"

#include <math.h>
#include <string.h>

enum { LAYERS = 3, BATCH = 32, EPOCHS = 300 };
static const double FIRST_RATE = 0.01;

typedef struct {
    int inputs, outputs;
    double *weights, *slopes, *mean, *square; // [output][input + 1]; the last two are Adam's
    double *values, *errors;                  // [output]
} Dense;

typedef struct {
    int size;
    Dense layers[LAYERS];
    double *input;
    double *center, *spread, *change_spread; // [column]
} Plain;

static Dense dense_create(Arena *arena, int inputs, int outputs, Dice *dice) {
    ptrdiff_t count = (ptrdiff_t)outputs * (inputs + 1);
    double *memory = ARENA_NEW(arena, double, 4 * count + 2L * outputs);
    for (int k = 0; k < count; k++)
        memory[k] = dice_gaussian(dice) / sqrt(inputs + 1);
    return (Dense){inputs,
                   outputs,
                   memory,
                   memory + count,
                   memory + 2 * count,
                   memory + 3 * count,
                   memory + 4 * count,
                   memory + 4 * count + outputs};
}

static const double *pair_at(const Plain *plain, const double *chunks, ptrdiff_t pair) {
    return &chunks[(pair + pair / (CHUNK_ROWS - 1)) * plain->size];
}

static void find_scales(Plain *plain, const double *chunks, int pairs) {
    for (int c = 0; c < plain->size; c++) {
        double sum = 0, squares = 0, changes = 0;
        for (int pair = 0; pair < pairs; pair++) {
            const double *cell = pair_at(plain, chunks, pair) + c;
            sum += *cell;
            squares += *cell * *cell;
            changes += pow(cell[plain->size] - *cell, 2);
        }
        plain->center[c] = sum / pairs;
        plain->spread[c] = sqrt(fabs(squares / pairs - pow(sum / pairs, 2))) + 1e-9;
        plain->change_spread[c] = sqrt(changes / pairs) + 1e-9;
    }
}

// The change of each column, in its spread.
static const double *forward(const Plain *plain, const double *row) {
    const double *below = plain->input;
    for (int c = 0; c < plain->size; c++)
        plain->input[c] = (row[c] - plain->center[c]) / plain->spread[c];
    for (int l = 0; l < LAYERS; below = plain->layers[l++].values) {
        const Dense *layer = &plain->layers[l];
        for (int i = 0; i < layer->outputs; i++) {
            const double *weights = &layer->weights[i * (layer->inputs + 1)];
            double sum = weights[layer->inputs];
            for (int j = 0; j < layer->inputs; j++)
                sum += weights[j] * below[j];
            layer->values[i] = l < LAYERS - 1 ? sum / sqrt(1 + sum * sum) : sum;
        }
    }
    return below;
}

static void add_slopes(const Plain *plain, const double *row) {
    const double *change = forward(plain, row);
    for (int c = 0; c < plain->size; c++)
        plain->layers[LAYERS - 1].errors[c] =
            change[c] - (row[plain->size + c] - row[c]) / plain->change_spread[c];
    for (int l = LAYERS - 1; l >= 0; l--) {
        const Dense *layer = &plain->layers[l];
        const double *below = l ? layer[-1].values : plain->input;
        for (int i = 0; i < layer->outputs; i++) {
            double *slopes = &layer->slopes[i * (layer->inputs + 1)];
            for (int j = 0; j < layer->inputs; j++)
                slopes[j] += layer->errors[i] * below[j];
            slopes[layer->inputs] += layer->errors[i];
        }
        for (int j = 0; l && j < layer->inputs; j++) {
            double sum = 0, flatness = 1 - below[j] * below[j];
            for (int i = 0; i < layer->outputs; i++)
                sum += layer->errors[i] * layer->weights[i * (layer->inputs + 1) + j];
            layer[-1].errors[j] = sum * flatness * sqrt(flatness);
        }
    }
}

static void take_step(const Dense *layer, double rate, int step) {
    rate *= sqrt(1 - pow(0.999, step)) / (1 - pow(0.9, step));
    for (int k = 0; k < layer->outputs * (layer->inputs + 1); k++) {
        layer->mean[k] += 0.1 * (layer->slopes[k] - layer->mean[k]);
        layer->square[k] += 0.001 * (layer->slopes[k] * layer->slopes[k] - layer->square[k]);
        layer->weights[k] -= rate * layer->mean[k] / (sqrt(layer->square[k]) + 1e-8);
        layer->slopes[k] = 0;
    }
}

static void train(Plain *plain, const Chunks *chunks, Dice *dice) {
    int pairs = chunks->count * (CHUNK_ROWS - 1), steps = EPOCHS * pairs / BATCH;
    find_scales(plain, chunks->train, pairs);
    for (int step = 1; step <= steps; step++) {
        for (int k = 0; k < BATCH; k++)
            add_slopes(plain, pair_at(plain, chunks->train, (int)dice_uniform(dice, 0, pairs)));
        for (int l = 0; l < LAYERS; l++)
            take_step(&plain->layers[l], FIRST_RATE * (steps - step) / steps, step);
    }
}

double plain_network_error(Arena *arena, const System *system, const Chunks *chunks, int width) {
    Dice dice = dice_seeded(3);
    int size = system->column_count;
    Plain plain = {size, .input = ARENA_TAKE(arena, double, size),
                   .center = ARENA_TAKE(arena, double, size),
                   .spread = ARENA_TAKE(arena, double, size),
                   .change_spread = ARENA_TAKE(arena, double, size)};
    for (int l = 0; l < LAYERS; l++)
        plain.layers[l] =
            dense_create(arena, l ? width : size, l < LAYERS - 1 ? width : size, &dice);
    train(&plain, chunks, &dice);
    double *cells = ARENA_TAKE(arena, double, CHECK_CHUNKS *CHUNK_ROWS *size);
    memcpy(cells, chunks->check, sizeof(double) * CHECK_CHUNKS * CHUNK_ROWS * (size_t)size);
    for (int row = 0; row < CHECK_CHUNKS * CHUNK_ROWS; row++) {
        if (row % CHUNK_ROWS == 0)
            continue;
        const double *before = &cells[(row - 1) * size], *change = forward(&plain, before);
        for (int c = 0; c < size; c++)
            cells[row * size + c] = before[c] + change[c] * plain.change_spread[c];
    }
    return chunk_error(system, cells, chunks->check, CHECK_CHUNKS);
}
