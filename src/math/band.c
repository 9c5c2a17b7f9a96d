#include "math/band.h"

#include <math.h>

#include "math/dense.h"

bool band_create(Arena *arena, Band *band, int n, const int *first) {
    *band = (Band){.n = n,
                   .first = first,
                   .last = ARENA_TAKE(arena, int, n),
                   .start = ARENA_TAKE(arena, ptrdiff_t, n)};
    if (!band->last || !band->start)
        return false;
    for (int i = 0, last = 0; i < n; i++) {
        while (last + 1 < n && first[last + 1] <= i)
            last++;
        band->last[i] = last;
        band->start[i] = (ptrdiff_t)band->entry_count - first[i];
        band->entry_count += (size_t)(last - first[i] + 1);
    }
    return band_twin(arena, band, band);
}

bool band_twin(Arena *arena, const Band *band, Band *twin) {
    *twin = *band;
    twin->entries = ARENA_TAKE(arena, double, band->entry_count);
    return twin->entries;
}

// Each kernel takes `size`: 0 for any band, or the size of a full matrix. That is a constant where
// it is inlined, and the loops then unroll, which trebles the speed of one body's contacts.
#define KERNEL static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 12")
#define FOR_SIZE(band, kernel, ...)                                                                \
    switch ((band)->first[(band)->n - 1] ? 0 : (band)->n) {                                        \
    case 3:                                                                                        \
        kernel(3, __VA_ARGS__);                                                                    \
        break;                                                                                     \
    case 6:                                                                                        \
        kernel(6, __VA_ARGS__);                                                                    \
        break;                                                                                     \
    case 12:                                                                                       \
        kernel(12, __VA_ARGS__);                                                                   \
        break;                                                                                     \
    default:                                                                                       \
        kernel(0, __VA_ARGS__);                                                                    \
    }

typedef struct {
    double *entries; // of column 0, whether or not that is stored
    int first, last;
} BandRow;

KERNEL BandRow row_of(int size, const Band *band, int i) {
    if (size)
        return (BandRow){&band->entries[i * size], 0, size - 1};
    return (BandRow){band_at(band, i, 0), band->first[i], band->last[i]};
}

KERNEL void factor(int size, Band *band) {
    const double smallest_pivot = 1e-13;
    int n = size ? size : band->n;
    UNROLLED for (int k = 0; k < n; k++) {
        BandRow pivot = row_of(size, band, k);
        double *restrict top = pivot.entries;
        double inverse = top[k] = 1 / (fabs(top[k]) > smallest_pivot ? top[k] : smallest_pivot);
        for (int i = k + 1; i <= pivot.last; i++) {
            double *restrict row = row_of(size, band, i).entries;
            double multiple = row[k] *= inverse;
            for (int j = k + 1; j <= pivot.last; j++)
                row[j] -= multiple * top[j];
        }
    }
}

KERNEL void solve(int size, const Band *factored, double *restrict x) {
    int n = size ? size : factored->n;
    UNROLLED for (int i = 0; i < n; i++) {
        BandRow row = row_of(size, factored, i);
        double sum = x[i];
        for (int j = row.first; j < i; j++)
            sum -= row.entries[j] * x[j];
        x[i] = sum;
    }
    UNROLLED for (int i = n - 1; i >= 0; i--) {
        BandRow row = row_of(size, factored, i);
        double sum = x[i];
        for (int j = row.last; j > i; j--)
            sum -= row.entries[j] * x[j];
        x[i] = sum * row.entries[i];
    }
}

KERNEL void add_product(int size, const Band *symmetric, double scale, const double *restrict x,
                        double *restrict y) {
    int n = size ? size : symmetric->n;
    for (int i = 0; i < n; i++) {
        BandRow row = row_of(size, symmetric, i);
        for (int j = row.first; j <= row.last; j++)
            y[j] += scale * x[i] * row.entries[j];
    }
}

KERNEL void mix_rows(int size, const Band *from, int first, int count, const double (*weights)[3],
                     Band *to) {
    for (int r = 0; r < count; r++) {
        BandRow row = row_of(size, to, first + r);
        double *restrict sum = row.entries;
        const double *restrict a = row_of(size, from, first).entries;
        const double *restrict b = row_of(size, from, first + (count > 1)).entries;
        const double *restrict c = row_of(size, from, first + count - 1).entries;
        for (int j = row.first; j <= row.last; j++)
            sum[j] = weights[r][0] * a[j] + weights[r][1] * b[j] + weights[r][2] * c[j];
    }
}

HOT_LOOP void band_factor(Band *band){FOR_SIZE(band, factor, band)}

HOT_LOOP void band_solve(const Band *factored, double *x){FOR_SIZE(factored, solve, factored, x)}

HOT_LOOP void band_add_product(const Band *symmetric, double scale, const double *x,
                               double *y){FOR_SIZE(symmetric, add_product, symmetric, scale, x, y)}

HOT_LOOP void band_mix_rows(const Band *from, int first, int count, const double (*weights)[3],
                            Band *to) {
    FOR_SIZE(from, mix_rows, from, first, count, weights, to)
}

// d out += scale row . d in, leaving out the zeros at both ends of the row.
static void link_row(Tape *tape, Slot out, Slot in, const double *row, int count, double scale,
                     double *scratch) {
    while (count > 0 && row[count - 1] == 0)
        count--;
    for (; count > 0 && *row == 0; count--, in++)
        row++;
    for (int j = 0; j < count; j++)
        scratch[j] = scale * row[j];
    if (count)
        tape_link(tape, out, 1, in, count, scratch);
}

Slot band_solve_on_tape(Tape *tape, const Band *factored, Slot right, double *scratch) {
    for (int i = 0; i < factored->n; i++) {
        int first = factored->first[i];
        link_row(tape, right + i, right + first, band_at(factored, i, first), i - first, -1,
                 scratch);
    }
    Slot x = tape_slots(tape, true, factored->n);
    for (int i = factored->n - 1; i >= 0; i--) {
        const double *row = band_at(factored, i, i);
        tape_link_scaled(tape, x + i, right + i, 1, -row[0]);
        link_row(tape, x + i, x + i + 1, row + 1, factored->last[i] - i, -row[0], scratch);
    }
    return x;
}
