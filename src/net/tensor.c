#include "net/tensor.h"

#include <cblas.h>

#include "math/dense.h"

static float *zeroed_floats(Arena *arena, size_t count) {
    float *numbers = ARENA_LINES(arena, float, count);
    return numbers ? memset(numbers, 0, count * sizeof *numbers) : NULL;
}

static size_t size_of(const Tensor *x) {
    return (size_t)x->rows * (size_t)x->columns;
}

Tensor *tensor_input(Trace *trace, int rows, int columns) {
    Tensor *x = ARENA_TAKE(trace->arena, Tensor, 1);
    if (!x)
        return NULL;
    *x = (Tensor){rows, columns, .values = zeroed_floats(trace->arena, (size_t)rows * columns)};
    return x->values ? x : NULL;
}

// Completes and records a result, with room to keep some numbers for its pull.
static Tensor *record(Trace *trace, Tensor plan, size_t kept) {
    Tensor *x = ARENA_TAKE(trace->arena, Tensor, 1);
    plan.values = ARENA_LINES(trace->arena, float, size_of(&plan));
    plan.kept = ARENA_LINES(trace->arena, float, kept);
    plan.slopes = trace->slopes ? zeroed_floats(trace->arena, size_of(&plan)) : NULL;
    if (!x || !plan.values || !plan.kept || (trace->slopes && !plan.slopes))
        return NULL;
    plan.earlier = trace->last;
    *x = plan;
    trace->last = x;
    return x;
}

HOT_LOOP static void add_into(float *restrict sum, const float *restrict x, size_t count) {
    for (size_t i = 0; sum && i < count; i++)
        sum[i] += x[i];
}

static void pull_dense(const Tensor *y, const float *weights, float *weight_slopes) {
    const Tensor *x = y->inputs[0];
    int inputs = x->columns, outputs = y->columns;
    float *slopes = &weight_slopes[y->offset];
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, inputs, outputs, y->rows, 1, x->values,
                inputs, y->slopes, outputs, 1, slopes, outputs);
    for (int row = 0; row < y->rows; row++)
        add_into(&slopes[inputs * outputs], &y->slopes[row * outputs], (size_t)outputs);
    if (x->slopes)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, y->rows, inputs, outputs, 1, y->slopes,
                    outputs, &weights[y->offset], outputs, 1, x->slopes, inputs);
}

Tensor *tensor_dense(Trace *trace, const Tensor *x, int outputs, double gain) {
    if (!x)
        return NULL;
    int inputs = x->columns, offset = trace->used;
    trace->used += (inputs + 1) * outputs;
    if (!trace->weights)
        return tensor_input(trace, x->rows, outputs);
    float *weights = &trace->weights[offset];
    for (int i = 0; trace->random && i < (inputs + 1) * outputs; i++)
        weights[i] = i < inputs * outputs ? gain / sqrt(inputs) * random_normal(trace->random) : 0;
    Tensor *y = record(
        trace, (Tensor){x->rows, outputs, .pull = pull_dense, .inputs = {x}, .offset = offset}, 0);
    if (!y)
        return NULL;
    for (int row = 0; row < x->rows; row++)
        memcpy(&y->values[row * outputs], &weights[inputs * outputs], outputs * sizeof *weights);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, x->rows, outputs, inputs, 1, x->values,
                inputs, weights, outputs, 1, y->values, outputs);
    return y;
}

HOT_LOOP static void bend(const float *restrict x, float *restrict y, float *restrict gains,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        float r = 1 / sqrtf(1 + x[i] * x[i]), gate = (1 + x[i] * r) / 2;
        y[i] = x[i] * gate;
        gains[i] = gate + x[i] * r * r * r / 2;
    }
}

HOT_LOOP static void add_products(float *restrict sum, const float *a, const float *b,
                                  size_t count) {
    for (size_t i = 0; sum && i < count; i++)
        sum[i] += a[i] * b[i];
}

#define NO_WEIGHTS                                                                                 \
    const float *weights __attribute__((unused)), float *weight_slopes __attribute__((unused))

static void pull_bend(const Tensor *y, NO_WEIGHTS) {
    add_products(y->inputs[0]->slopes, y->slopes, y->kept, size_of(y));
}

Tensor *tensor_bend(Trace *trace, const Tensor *x) {
    if (!x)
        return NULL;
    Tensor *y =
        record(trace, (Tensor){x->rows, x->columns, .pull = pull_bend, .inputs = {x}}, size_of(x));
    if (y)
        bend(x->values, y->values, y->kept, size_of(x));
    return y;
}

static void pull_add(const Tensor *y, NO_WEIGHTS) {
    add_into(y->inputs[0]->slopes, y->slopes, size_of(y));
    add_into(y->inputs[1]->slopes, y->slopes, size_of(y));
}

Tensor *tensor_add(Trace *trace, const Tensor *a, const Tensor *b) {
    if (!a || !b)
        return NULL;
    Tensor *y = record(trace, (Tensor){a->rows, a->columns, .pull = pull_add, .inputs = {a, b}}, 0);
    if (y) {
        memcpy(y->values, a->values, size_of(a) * sizeof(float));
        add_into(y->values, b->values, size_of(a));
    }
    return y;
}

static inline float dot(const float *a, const float *b, int count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_scaled(float *restrict sum, float scale, const float *restrict x,
                              int count) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        sum[i] += scale * x[i];
}

HOT_LOOP static void pull_normalize(const Tensor *y, NO_WEIGHTS) {
    int n = y->columns;
    for (int row = 0; y->inputs[0]->slopes && row < y->rows; row++) {
        const float *value = &y->values[row * n], *slope = &y->slopes[row * n];
        float *sum = &y->inputs[0]->slopes[row * n], scale = y->kept[row];
        add_scaled(sum, scale, slope, n);
        add_scaled(sum, -scale * dot(value, slope, n) / n, value, n);
    }
}

HOT_LOOP static void normalize(const Tensor *x, Tensor *y) {
    int n = x->columns;
    for (int row = 0; row < x->rows; row++) {
        const float *value = &x->values[row * n];
        float scale = y->kept[row] = 1 / sqrtf(dot(value, value, n) / n + 1e-4F);
        for (int i = 0; i < n; i++)
            y->values[row * n + i] = scale * value[i];
    }
}

Tensor *tensor_normalize(Trace *trace, const Tensor *x) {
    if (!x)
        return NULL;
    Tensor *y = record(trace, (Tensor){x->rows, x->columns, .pull = pull_normalize, .inputs = {x}},
                       (size_t)x->rows);
    if (y)
        normalize(x, y);
    return y;
}

static const float SCORE_SCALE = 0.25F; // 1 / sqrt(HEAD_WIDTH)

// `kept` holds the attention: [row][head][key].
HOT_LOOP static void attend(const Tensor *y) {
    int n = y->columns;
    float *shares = y->kept;
    memset(y->values, 0, size_of(y) * sizeof(float));
    for (int row = 0; row < y->rows; row++)
        for (int head = 0; head < n; head += HEAD_WIDTH) {
            KeyRange range = y->ranges[row];
            const float *query = &y->inputs[0]->values[row * n + head];
            const float *keys = &y->inputs[1]->values[range.first * 2 * n + head];
            float top = -INFINITY, sum = 0;
            for (int k = 0; k < range.count; k++) {
                shares[k] = SCORE_SCALE * dot(query, &keys[2 * n * k], HEAD_WIDTH);
                top = shares[k] > top ? shares[k] : top;
            }
            for (int k = 0; k < range.count; k++) // subnormal numbers are slow
                sum += shares[k] = shares[k] > top - 30 ? expf(shares[k] - top) : 0;
            for (int k = 0; k < range.count; k++) {
                shares[k] /= sum;
                add_scaled(&y->values[row * n + head], shares[k], &keys[2 * n * k + n], HEAD_WIDTH);
            }
            shares += range.count;
        }
}

HOT_LOOP static void pull_attend(const Tensor *y, NO_WEIGHTS) {
    int n = y->columns;
    const Tensor *queries = y->inputs[0], *pairs = y->inputs[1];
    const float *shares = y->kept;
    for (int row = 0; row < y->rows; row++)
        for (int head = 0; head < n; head += HEAD_WIDTH) {
            KeyRange range = y->ranges[row];
            int own = row * n + head;
            const float *slope = &y->slopes[own];
            float mean = dot(slope, &y->values[own], HEAD_WIDTH);
            for (int k = 0; k < range.count; k++) {
                int key = (range.first + k) * 2 * n + head;
                float by_score = SCORE_SCALE * shares[k] *
                                 (dot(slope, &pairs->values[key + n], HEAD_WIDTH) - mean);
                add_scaled(&pairs->slopes[key + n], shares[k], slope, HEAD_WIDTH);
                add_scaled(&pairs->slopes[key], by_score, &queries->values[own], HEAD_WIDTH);
                add_scaled(&queries->slopes[own], by_score, &pairs->values[key], HEAD_WIDTH);
            }
            shares += range.count;
        }
}

Tensor *tensor_attend(Trace *trace, const Tensor *queries, const Tensor *pairs,
                      const KeyRange *ranges) {
    if (!queries || !pairs)
        return NULL;
    size_t shares = 0;
    for (int row = 0; row < queries->rows; row++)
        shares += (size_t)ranges[row].count * (size_t)(queries->columns / HEAD_WIDTH);
    Tensor *y = record(trace,
                       (Tensor){queries->rows, queries->columns, .pull = pull_attend,
                                .inputs = {queries, pairs}, .ranges = ranges},
                       shares);
    if (y)
        attend(y);
    return y;
}

void trace_pull(const Trace *trace) {
    for (const Tensor *x = trace->last; x; x = x->earlier)
        x->pull(x, trace->weights, trace->slopes);
}
