#include "net/decoder.h"

#include <cblas.h>
#include <string.h>

#include "math/dense.h"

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

static void set_column(double *map, int column, Vec3 a) {
    for (int row = 0; row < 3; row++)
        map[4 * row + column] = AXIS(a, row);
}

// Each column is u + p w x u + q w x (w x u): u is an axis or, for the shift, the velocity.
static void screw(const double *twist, int twist_stride, int directions, double *map, int stride) {
    Vec3 w = vec3(twist[0], twist[1], twist[2]);
    ScrewTerms terms = screw_terms(vec3_dot(w, w));
    for (int column = 0; column < 4; column++) {
        bool is_shift = column == 3;
        Vec3 u = is_shift ? vec3(twist[3], twist[4], twist[5]) : vec3_axis(column);
        Vec3 once = vec3_cross(w, u), twice = vec3_cross(w, once);
        double p = terms.value[is_shift], q = terms.value[is_shift + 1];
        set_column(map, column, vec3_add_scaled(vec3_add_scaled(u, p, once), q, twice));
        for (int d = 1; d <= directions; d++) {
            const double *change = &twist[d * twist_stride];
            Vec3 dw = vec3(change[0], change[1], change[2]);
            Vec3 du = is_shift ? vec3(change[3], change[4], change[5]) : vec3(0, 0, 0);
            Vec3 d_once = vec3_add(vec3_cross(dw, u), vec3_cross(w, du));
            Vec3 d_twice = vec3_add(vec3_cross(dw, once), vec3_cross(w, d_once));
            double ds = 2 * vec3_dot(w, dw);
            Vec3 sum = vec3_add_scaled(vec3_add_scaled(du, p, d_once), q, d_twice);
            sum = vec3_add_scaled(sum, ds * terms.slope[is_shift], once);
            sum = vec3_add_scaled(sum, ds * terms.slope[is_shift + 1], twice);
            set_column(&map[d * stride], column, sum);
        }
    }
}

// sum += outer inner, where inner's fourth row is (0, 0, 0, last).
static void add_product(const double *outer, const double *inner, double last, double *sum) {
    for (int row = 0; row < 3; row++) {
        for (int k = 0; k < 3; k++)
            for (int column = 0; column < 4; column++)
                sum[4 * row + column] += outer[4 * row + k] * inner[4 * k + column];
        sum[4 * row + 3] += outer[4 * row + 3] * last;
    }
}

static void carry(const double *parent, double *map, int directions, int stride) {
    for (int d = directions; d >= 0; d--) {
        double sum[MAP_NUMBERS] = {0};
        add_product(&parent[d * stride], map, 1, sum);
        if (d > 0)
            add_product(parent, &map[d * stride], 0, sum);
        memcpy(&map[d * stride], sum, sizeof sum);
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
