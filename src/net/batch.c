// With units a = s(z) and p = d output / d z, the slopes come from
//     z[l] = a[l-1] W[l] + b[l],    p[l-1] = s' (p[l] W[l]').
// A loss's derivative by them is a direction t of the features, so it needs the derivatives of the
// output's rate along t. With dots for such rates, and q = d rate / d z,
//     zdot[l] = adot[l-1] W[l],     q[l-1] = s' (q[l] W[l]') + (s'' / s') p zdot,
//     d rate / d W[l] = adot[l-1]' p[l] + a[l-1]' q[l].
// Each product is made a panel at a time, and finished while that is still in the cache.
#include "net/batch.h"

#include "math/dense.h"
#include "math/real.h"

// A hidden layer's: a row for each thing that it reads, padded, and then the biases.
static Panels layer_of(const Packed *packed, float *numbers, int layer) {
    const Network *network = packed->network;
    int reads = layer ? network->size.width : network->features.count;
    return (Panels){numbers + packed->offsets[layer], round_up(reads, packed->panel) + 1,
                    network->size.width, packed->panel};
}

static float *biases_of(Panels layer, int column) {
    return panels_cell(layer, layer.rows - 1, column);
}

// The last layer's for the features follow those for the units. Its constant moves no slope.
static int skips_offset(const Packed *packed) {
    const NetworkSize *size = &packed->network->size;
    return packed->offsets[size->depth] + round_up(size->width, packed->panel);
}

static Panels new_panels(Arena *arena, int rows, int columns, int panel) {
    return (Panels){ARENA_LINES(arena, float, (size_t)rows *(size_t)round_up(columns, panel)), rows,
                    columns, panel};
}

bool packed_create(Arena *arena, const Network *network, int panel, Packed *packed) {
    int width = network->size.width;
    *packed = (Packed){.network = network, .panel = panel};
    for (int l = 0; l < network->size.depth; l++) {
        int reads = l ? width : network->features.count;
        packed->offsets[l + 1] =
            packed->offsets[l] + (round_up(reads, panel) + 1) * round_up(width, panel);
        packed->transposes[l] = new_panels(arena, width, reads, panel);
        if (!packed->transposes[l].values)
            return false;
    }
    packed->count = skips_offset(packed) + network->features.count;
    return (packed->weights = ARENA_LINES(arena, float, packed->count));
}

// Where one of the scene's weights is among the packed ones.
static ptrdiff_t packed_place(const Packed *packed, int l, int row, int column) {
    const NetworkSize *size = &packed->network->size;
    if (l == size->depth)
        return column < size->width ? packed->offsets[l] + column
                                    : skips_offset(packed) + column - size->width;
    Panels layer = layer_of(packed, packed->weights, l);
    bool is_bias = row == (l ? size->width : packed->network->features.count);
    return panels_cell(layer, is_bias ? layer.rows - 1 : row, column) - packed->weights;
}

// One of `from` and `to` is NULL, and stands for the scene's list.
static void copy_weights(const Packed *packed, const float *from, float *to, double *weights) {
    for (int l = 0; l <= packed->network->size.depth; l++) {
        Layer layer = network_layer(packed->network, l);
        int columns = layer.columns - (l == packed->network->size.depth);
        for (int i = 0; i < layer.rows; i++)
            for (int j = 0; j < columns; j++) {
                double *own = &weights[layer.offset + i * layer.columns + j];
                if (to)
                    to[packed_place(packed, l, i, j)] = (float)*own;
                else
                    *own = from[packed_place(packed, l, i, j)];
            }
    }
}

void packed_load(const Packed *packed, const double *weights) {
    memset(packed->weights, 0, (size_t)packed->count * sizeof(float));
    copy_weights(packed, NULL, packed->weights, (double *)weights);
    packed_refresh(packed);
}

void packed_store(const Packed *packed, const float *numbers, double *weights) {
    copy_weights(packed, numbers, NULL, weights);
}

void packed_refresh(const Packed *packed) {
    int panel = packed->panel;
    for (int l = 0; l < packed->network->size.depth; l++) {
        Panels layer = layer_of(packed, packed->weights, l), transpose = packed->transposes[l];
        for (int first = 0; first < transpose.columns; first += panel)
            for (int unit = 0; unit < transpose.rows; unit++) {
                const float *from = panels_cell(layer, first, unit);
                float *to = panels_cell(transpose, unit, first);
                for (int k = 0; k < panel; k++)
                    to[k] = from[k * panel];
            }
    }
}

typedef union {
    float value;
    int32_t bits;
} FloatBits;

// 1 - 2 / (1 + 2^y), within 2e-7: a whole power of two, times Pade's approximant (even + odd) /
// (even - odd) for the rest. The bound is on the bits, since a branch would keep it from vectors.
STAGE float quick_tanh(float z) {
    const float rounder = 0x1.8p23F, ln2 = (float)M_LN2;
    FloatBits y = {fabsf(z) * (2 / ln2)}, farthest = {60};
    y.bits = y.bits < farthest.bits ? y.bits : farthest.bits;
    FloatBits power = {y.value + rounder};
    float x = y.value - (power.value - rounder);
    float even = 1 + x * x * (ln2 * ln2 / 10),
          odd = x * (ln2 / 2 + x * x * (ln2 * ln2 * ln2 / 120));
    power.bits = (int32_t)(((uint32_t)power.bits + 127) << 23);
    float above = power.value * (even + odd), below = even - odd;
    return copysignf((above - below) / (above + below), z);
}

STAGE float unit_value(Units units, float z) {
    return units == UNITS_TANH ? quick_tanh(z) : z / sqrtf(1 + z * z);
}

// s' and s'' / s', both from the unit's value.
STAGE float unit_slope(Units units, float a) {
    float rest = fabsf(1 - a * a);
    return units == UNITS_TANH ? rest : rest * sqrtf(rest);
}

STAGE float unit_bend(Units units, float a) {
    return units == UNITS_TANH ? -2 * a : -3 * a * sqrtf(fabsf(1 - a * a));
}

// What finishes one panel of a product, which is `values`.
typedef enum { FINISH_UNITS, FINISH_LAST_PULLS, FINISH_PULLS, FINISH_RATES, FINISH_Q } Finish;

typedef struct {
    float *values;
    float *row;         // the biases, the last layer's weights, or sums over the points
    const float *a, *p; // of this layer
    float *bent;        // (s'' / s') p zdot, which becomes q
} Strip;

STAGE void finish_cells(Finish finish, Units units, int rows, int panel, Strip strip) {
    for (int first = 0; first < rows * panel; first += panel)
#pragma omp simd
        for (int j = 0; j < panel; j++) {
            int k = first + j;
            if (finish == FINISH_UNITS) {
                strip.values[k] = unit_value(units, strip.values[k] + strip.row[j]);
            } else if (finish == FINISH_LAST_PULLS) {
                strip.values[k] = strip.row[j] * unit_slope(units, strip.a[k]);
            } else if (finish == FINISH_PULLS) {
                strip.values[k] *= unit_slope(units, strip.a[k]);
            } else if (finish == FINISH_RATES) {
                strip.bent[k] = unit_bend(units, strip.a[k]) * strip.p[k] * strip.values[k];
                strip.values[k] *= unit_slope(units, strip.a[k]);
            } else {
                strip.bent[k] += unit_slope(units, strip.a[k]) * strip.values[k];
            }
        }
}

// Each case is compiled for itself.
STAGE void finish_panel(Finish finish, const NetBatch *batch, Strip strip) {
    int rows = batch->reads[0].rows;
    bool is_wide = batch->packed->panel == WIDE_PANEL;
    if (batch->packed->network->size.units == UNITS_TANH)
        is_wide ? finish_cells(finish, UNITS_TANH, rows, WIDE_PANEL, strip)
                : finish_cells(finish, UNITS_TANH, rows, NARROW_PANEL, strip);
    else
        is_wide ? finish_cells(finish, UNITS_ROOT, rows, WIDE_PANEL, strip)
                : finish_cells(finish, UNITS_ROOT, rows, NARROW_PANEL, strip);
}

STAGE void add_rows(Panels table, int column, float *restrict sums) {
    const float *values = panel_at(table, column);
    for (int first = 0; first < table.panel; first += NARROW_PANEL) {
        float own[NARROW_PANEL] = {0};
        for (int row = 0; row < table.rows; row++)
#pragma omp simd
            for (int j = 0; j < NARROW_PANEL; j++)
                own[j] += values[row * table.panel + first + j];
        for (int j = 0; j < NARROW_PANEL; j++)
            sums[first + j] += own[j];
    }
}

static Panels take_table(Arena *arena, const Packed *packed, const float *table, int count) {
    int n = packed->network->features.count;
    Panels own = new_panels(arena, round_up(count, ROWS_AT_ONCE), n, packed->panel);
    if (!own.values)
        return own;
    memset(own.values, 0, (size_t)own.rows * (size_t)round_up(n, own.panel) * sizeof(float));
    for (int first = 0; first < n; first += own.panel)
        for (int row = 0; row < count; row++)
            for (int f = first; f < n && f < first + own.panel; f++)
                panel_at(own, first)[row * own.panel + f - first] = table[row * n + f];
    return own;
}

// table = by_sums W[0]', by way of one spare panel.
static void give_table(const NetBatch *batch, Panels by_sums, float *spare, float *table) {
    Panels transpose = batch->packed->transposes[0];
    int n = transpose.columns, panel = transpose.panel;
    for (int first = 0; first < n; first += panel) {
        panel_multiply(by_sums, panel_at(transpose, first), spare);
        for (int row = 0; row < batch->count; row++)
            for (int f = first; f < n && f < first + panel; f++)
                table[row * n + f] = spare[row * panel + f - first];
    }
}

HOT_LOOP static void find_units(const NetBatch *batch, int l) {
    Panels layer = layer_of(batch->packed, batch->packed->weights, l), units = batch->reads[l + 1];
    for (int j = 0; j < units.columns; j += units.panel) {
        panel_multiply(batch->reads[l], panel_at(layer, j), panel_at(units, j));
        finish_panel(FINISH_UNITS, batch, (Strip){panel_at(units, j), .row = biases_of(layer, j)});
    }
}

HOT_LOOP static void find_pulls(const NetBatch *batch, int l) {
    const Packed *packed = batch->packed;
    Panels pulls = batch->pulls[l];
    for (int j = 0; j < pulls.columns; j += pulls.panel) {
        Strip strip = {panel_at(pulls, j), .a = panel_at(batch->reads[l + 1], j)};
        if (l + 1 == packed->network->size.depth) {
            strip.row = &packed->weights[packed->offsets[l + 1] + j];
            finish_panel(FINISH_LAST_PULLS, batch, strip);
        } else {
            panel_multiply(batch->pulls[l + 1], panel_at(packed->transposes[l + 1], j),
                           strip.values);
            finish_panel(FINISH_PULLS, batch, strip);
        }
    }
}

bool batch_slopes(Arena *arena, const Packed *packed, const float *features, int count,
                  NetBatch *batch, float *slopes) {
    const Network *network = packed->network;
    int depth = network->size.depth, n = network->features.count;
    *batch = (NetBatch){packed, count, .reads = {take_table(arena, packed, features, count)}};
    int rows = batch->reads[0].rows;
    float *spare = new_panels(arena, rows, 1, packed->panel).values;
    bool ready = spare && batch->reads[0].values;
    for (int l = 0; l < depth; l++) {
        batch->reads[l + 1] = new_panels(arena, rows, network->size.width, packed->panel);
        batch->pulls[l] = new_panels(arena, rows, network->size.width, packed->panel);
        ready = ready && batch->reads[l + 1].values && batch->pulls[l].values;
    }
    if (!ready)
        return false;
    for (int l = 0; l < depth; l++)
        find_units(batch, l);
    for (int l = depth - 1; l >= 0; l--)
        find_pulls(batch, l);
    give_table(batch, batch->pulls[0], spare, slopes);
    for (int row = 0; network->skips && row < count; row++)
        for (int f = 0; f < n; f++)
            slopes[row * n + f] += packed->weights[skips_offset(packed) + f];
    return true;
}

// From the rates of what a layer reads to those of its units.
HOT_LOOP static void find_rates(const NetBatch *batch, int l, Panels before, Panels rates,
                                Panels bent, float *by_weights) {
    const Packed *packed = batch->packed;
    Panels layer = layer_of(packed, packed->weights, l), sums = layer_of(packed, by_weights, l);
    for (int j = 0; j < rates.columns; j += rates.panel) {
        Strip strip = {panel_at(rates, j), NULL, panel_at(batch->reads[l + 1], j),
                       panel_at(batch->pulls[l], j), panel_at(bent, j)};
        panel_add_outer(before, strip.p, panel_at(sums, j));
        panel_multiply(before, panel_at(layer, j), strip.values);
        finish_panel(FINISH_RATES, batch, strip);
        if (l + 1 == packed->network->size.depth)
            add_rows(rates, j, &by_weights[packed->offsets[l + 1] + j]);
    }
}

// Completes q[l] from q[l + 1], and adds its part of the derivatives by the weights.
HOT_LOOP static void find_q(const NetBatch *batch, int l, const Panels *q, float *spare,
                            float *by_weights) {
    const Packed *packed = batch->packed;
    Panels sums = layer_of(packed, by_weights, l);
    for (int j = 0; l + 1 < packed->network->size.depth && j < sums.columns; j += sums.panel) {
        panel_multiply(q[l + 1], panel_at(packed->transposes[l + 1], j), spare);
        finish_panel(
            FINISH_Q, batch,
            (Strip){spare, .a = panel_at(batch->reads[l + 1], j), .bent = panel_at(q[l], j)});
    }
    for (int j = 0; j < sums.columns; j += sums.panel) {
        panel_add_outer(batch->reads[l], panel_at(q[l], j), panel_at(sums, j));
        add_rows(q[l], j, biases_of(sums, j));
    }
}

bool batch_pull(Arena *arena, const NetBatch *batch, const float *by_slopes, float *by_weights,
                float *by_features) {
    const Packed *packed = batch->packed;
    const Network *network = packed->network;
    int depth = network->size.depth, rows = batch->reads[0].rows, n = network->features.count;
    ArenaMark mark = arena_mark(arena);
    Panels before = take_table(arena, packed, by_slopes, batch->count);
    Panels spare[DEEPEST_NETWORK + 2] = {0}, *q = &spare[2];
    bool ready = before.values;
    for (int k = 0; k < depth + 2; k++) {
        spare[k] = new_panels(arena, rows, network->size.width, packed->panel);
        ready = ready && spare[k].values;
    }
    for (int l = 0; ready && l < depth; before = spare[l++ % 2])
        find_rates(batch, l, before, spare[l % 2], q[l], by_weights);
    for (int l = depth - 1; ready && l >= 0; l--)
        find_q(batch, l, q, spare->values, by_weights);
    for (int row = 0; network->skips && row < batch->count; row++)
        for (int f = 0; f < n; f++)
            by_weights[skips_offset(packed) + f] += by_slopes[row * n + f];
    if (ready && by_features && depth > 0)
        give_table(batch, q[0], spare->values, by_features);
    arena_release(arena, mark);
    return ready;
}
