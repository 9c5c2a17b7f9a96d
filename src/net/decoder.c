#include "net/decoder.h"

#include <cblas.h>
#include <string.h>

#include "math/dense.h"
#include "math/pack.h"

// Each array of numbers here is [1 + directions][width]: the values, then their slopes by each z.

// x (1 + x / sqrt(1 + x^2)) / 2, as in tensor_bend.
HOT_LOOP static void bend(double *numbers, int width, int directions, double *gains) {
    for (int i = 0; i < width; i++) {
        double x = numbers[i], r = 1 / sqrt(1 + x * x), gate = (1 + x * r) / 2;
        numbers[i] = x * gate;
        gains[i] = gate + x * r * r * r / 2;
    }
    for (int d = 1; d <= directions; d++)
        for (int i = 0; i < width; i++)
            numbers[d * width + i] *= gains[i];
}

static double *apply_layer(Arena *scratch, const DecoderLayer *layer, const double *seed, int modes,
                           const double *in, int directions) {
    int width = layer->outputs, rows = 1 + directions;
    double *out = ARENA_NEW(scratch, double, (rows + 1) * width);
    if (!out)
        return NULL;
    if (layer->bias)
        memcpy(out, layer->bias, (size_t)width * sizeof *out);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, width, layer->inputs, 1, in,
                layer->inputs, layer->weights, width, 1, out, width);
    if (layer->skip)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, width, modes, 1, seed, modes,
                    layer->skip, width, 1, out, width);
    if (layer->bent)
        bend(out, width, directions, &out[rows * width]);
    return out;
}

// With t = |turn|: sin t / t, (1 - cos t) / t^2, (t - sin t) / t^3, and their slopes by t^2.
typedef struct {
    double value[3], slope[3];
} ScrewTerms;

static ScrewTerms screw_terms(double s) {
    if (s > 0.25) {
        double t = sqrt(s), a = sin(t) / t, b = (1 - cos(t)) / s, c = (1 - a) / s;
        return (ScrewTerms){{a, b, c}, {(c - b) / 2, (a - 2 * b) / (2 * s), (b - 3 * c) / (2 * s)}};
    }
    ScrewTerms terms = {{1, 1. / 2, 1. / 6}, {0}};
    for (int k = 0; k < 3; k++) { // the sum of (-s)^n / (2n + k + 1)!
        double factor = terms.value[k];
        for (int n = 1; n < 8; n++) {
            factor /= -(2 * n + k) * (2 * n + k + 1);
            terms.slope[k] += n * factor;
            factor *= s;
            terms.value[k] += factor;
        }
    }
    return terms;
}

// The rows of a map, so that its four columns are worked at once.
typedef struct {
    Quad x, y, z;
} Rows;

STAGE Rows cross_rows(const double w[3], Rows u) {
    return (Rows){w[1] * u.z - w[2] * u.y, w[2] * u.x - w[0] * u.z, w[0] * u.y - w[1] * u.x};
}

STAGE Rows add_rows(Rows a, Quad factors, Rows b) {
    return (Rows){a.x + factors * b.x, a.y + factors * b.y, a.z + factors * b.z};
}

// A term for the three axes, and the next for the shift.
STAGE Quad by_column(const double *terms) {
    return (Quad){terms[0], terms[0], terms[0], terms[1]};
}

// Each column is u + p w x u + q w x (w x u): u is an axis or, for the shift, the velocity.
HOT_LOOP static void screw(const double *w, int twist_stride, int directions, double *map,
                           int stride) {
    ScrewTerms terms = screw_terms(dense_dot(w, w, 3));
    Quad p = by_column(terms.value), q = by_column(terms.value + 1), ones = {1, 1, 1, 1};
    Rows u = {{1, 0, 0, w[3]}, {0, 1, 0, w[4]}, {0, 0, 1, w[5]}};
    Rows once = cross_rows(w, u), twice = cross_rows(w, once);
    *(Rows *)map = add_rows(add_rows(u, p, once), q, twice);
    for (int d = 1; d <= directions; d++) {
        const double *dw = &w[d * twist_stride];
        Rows du = {{0, 0, 0, dw[3]}, {0, 0, 0, dw[4]}, {0, 0, 0, dw[5]}};
        Rows d_once = add_rows(cross_rows(dw, u), ones, cross_rows(w, du));
        Rows d_twice = add_rows(cross_rows(dw, once), ones, cross_rows(w, d_once));
        double ds = 2 * (w[0] * dw[0] + w[1] * dw[1] + w[2] * dw[2]);
        Rows sum = add_rows(add_rows(du, p, d_once), q, d_twice);
        sum = add_rows(sum, ds * by_column(terms.slope), once);
        *(Rows *)&map[d * stride] = add_rows(sum, ds * by_column(terms.slope + 1), twice);
    }
}

// A row of outer inner, where inner's fourth row is (0, 0, 0, last).
STAGE Quad times_rows(const double outer[4], Rows inner, double last) {
    return outer[0] * inner.x + outer[1] * inner.y + outer[2] * inner.z +
           outer[3] * (Quad){0, 0, 0, last};
}

HOT_LOOP static void carry(const double *parent, double *map, int directions, int stride) {
    Rows own = *(Rows *)map;
    for (int d = 0; d <= directions; d++) {
        Rows change = d ? *(Rows *)&map[d * stride] : (Rows){0};
        for (int row = 0; row < MAP_NUMBERS; row += 4)
            *(Quad *)&map[d * stride + row] =
                times_rows(&parent[d * stride + row], own, 1) + times_rows(&parent[row], change, 0);
    }
}

static double *chain_screws(Arena *scratch, const Decoder *decoder, const double *twists,
                            int directions) {
    int count = decoder->handle_count, stride = count * MAP_NUMBERS;
    double *maps = ARENA_TAKE(scratch, double, (1 + directions) * stride);
    for (int b = 0; maps && b < count; b++) {
        int parent = decoder->layers->parents[b];
        double *map = &maps[b * MAP_NUMBERS];
        screw(&twists[b * TWIST_NUMBERS], count * TWIST_NUMBERS, directions, map, stride);
        if (parent >= 0)
            carry(&maps[parent * MAP_NUMBERS], map, directions, stride);
    }
    return maps;
}

static double *run_layers(Arena *scratch, const Decoder *decoder, const double *z, int directions) {
    int modes = decoder->modes;
    double *seed = ARENA_NEW(scratch, double, (1 + directions) * modes), *numbers = seed;
    if (!seed)
        return NULL;
    memcpy(seed, z, (size_t)modes * sizeof *z);
    for (int d = 0; d < directions; d++)
        seed[(1 + d) * modes + d] = 1;
    for (int k = 0; numbers && k < decoder->layers->count; k++)
        numbers =
            apply_layer(scratch, &decoder->layers->items[k], seed, modes, numbers, directions);
    return numbers;
}

bool decoder_outputs(Arena *scratch, const Decoder *decoder, const double *z, double *outputs) {
    ArenaMark mark = arena_mark(scratch);
    const DecoderLayer *last = &decoder->layers->items[decoder->layers->count - 1];
    const double *numbers = run_layers(scratch, decoder, z, 0);
    if (numbers)
        memcpy(outputs, numbers, (size_t)last->outputs * sizeof *outputs);
    arena_release(scratch, mark);
    return numbers;
}

bool decoder_evaluate(Arena *scratch, const Decoder *decoder, const double *z, double *maps,
                      double *slopes) {
    ArenaMark mark = arena_mark(scratch);
    const DecoderLayers *layers = decoder->layers;
    int modes = decoder->modes, directions = slopes ? modes : 0;
    double *numbers = run_layers(scratch, decoder, z, directions);
    if (numbers && layers->parents)
        numbers = chain_screws(scratch, decoder, numbers, directions);
    size_t size = (size_t)decoder->handle_count * MAP_NUMBERS;
    if (numbers)
        memcpy(maps, numbers, size * sizeof *maps);
    if (numbers && slopes)
        memcpy(slopes, numbers + size, (size_t)modes * size * sizeof *slopes);
    arena_release(scratch, mark);
    return numbers;
}

// Central differences of the exact slopes, which are good to about 9 digits as z is of order 1.
bool decoder_curvatures(Arena *scratch, const Decoder *decoder, const double *z,
                        double *curvatures) {
    const double step = 1e-5;
    ArenaMark mark = arena_mark(scratch);
    int modes = decoder->modes, size = decoder->handle_count * MAP_NUMBERS;
    double *maps = ARENA_TAKE(scratch, double, (1 + modes) * size), moved[MOST_MODES];
    bool done = maps;
    memcpy(moved, z, (size_t)modes * sizeof *z);
    for (int k = 0; done && k < modes; k++) {
        double *row = &curvatures[k * modes * size];
        moved[k] = z[k] + step;
        done = decoder_evaluate(scratch, decoder, moved, maps, row);
        moved[k] = z[k] - step;
        done = done && decoder_evaluate(scratch, decoder, moved, maps, maps + size);
        moved[k] = z[k];
        for (int i = 0; done && i < modes * size; i++)
            row[i] = (row[i] - maps[size + i]) / (2 * step);
    }
    arena_release(scratch, mark);
    return done;
}
