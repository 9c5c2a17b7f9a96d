#include "math/band.h"

#include <math.h>

#include "math/dense.h"
#include "math/four.h"

bool band_create(Arena *arena, Band *band, int n, const int *first) {
    *band = (Band){.n = n,
                   .first = first,
                   .last = ARENA_TAKE(arena, int, n),
                   .start = ARENA_TAKE(arena, ptrdiff_t, n)};
    if (!band->last || !band->start)
        return false;
    size_t count = 0;
    for (int i = 0, last = 0; i < n; i++) {
        while (last + 1 < n && first[last + 1] <= i)
            last++;
        band->last[i] = last;
        band->start[i] = (ptrdiff_t)count - first[i];
        count += (size_t)(last - first[i] + 1);
    }
    band->entry_count = count;
    return (band->entries = ARENA_TAKE(arena, double, count));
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
    case 8:                                                                                        \
        kernel(8, __VA_ARGS__);                                                                    \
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

// A load waits long for stores that it overlaps only in part. So a row's Fours are counted from its
// end, where they stay from one pivot to the next, and the compiler must not add any of its own.
KERNEL void factor(int size, Band *band) {
    const double smallest_pivot = 1e-13;
    int n = size ? size : band->n;
    UNROLLED for (int k = 0; k < n; k++) {
        BandRow pivot = row_of(size, band, k);
        double *restrict top = pivot.entries;
        double inverse = top[k] = 1 / (fabs(top[k]) > smallest_pivot ? top[k] : smallest_pivot);
        int singles = k + (pivot.last - k) % 4;
        for (int i = k + 1; i <= pivot.last; i++) {
            double *restrict row = row_of(size, band, i).entries;
            double multiple = row[k] *= inverse;
            for (int j = k + 1; j <= singles; j++)
                row[j] -= multiple * top[j];
            for (int j = singles + 1; j <= pivot.last; j += 4)
                *(Four *)&row[j] -= multiple * *(const Four *)&top[j];
        }
    }
}

// Of `count` products, a `stride` apart, in two chains. The last is the least waited for.
KERNEL double sum_less_products(double sum, const double *a, const double *x, int count,
                                ptrdiff_t stride) {
    double other = 0;
    if (count < 1)
        return sum;
    for (; count > 2; count -= 2, a += 2 * stride, x += 2 * stride) {
        other -= a[0] * x[0];
        sum -= a[stride] * x[stride];
    }
    if (count == 2)
        return sum + (other - a[0] * x[0]) - a[stride] * x[stride];
    return sum + other - a[0] * x[0];
}

KERNEL void solve(int size, const Band *factored, double *restrict x) {
    int n = size ? size : factored->n;
    UNROLLED for (int i = 0; i < n; i++) {
        BandRow row = row_of(size, factored, i);
        x[i] = sum_less_products(x[i], &row.entries[row.first], &x[row.first], i - row.first, 1);
    }
    UNROLLED for (int i = n - 1; i >= 0; i--) {
        BandRow row = row_of(size, factored, i);
        x[i] = row.entries[i] *
               sum_less_products(x[i], &row.entries[row.last], &x[row.last], row.last - i, -1);
    }
}

KERNEL void add_product(int size, const Band *symmetric, double scale, const double *restrict x,
                        double *restrict y) {
    int n = size ? size : symmetric->n, done = size / 4 * 4;
    for (int j = 0; j < done; j += 4) {
        Four sum = {0};
        UNROLLED for (int i = 0; i < size; i++) sum +=
            x[i] * *(const Four *)&symmetric->entries[i * size + j];
        *(Four *)&y[j] += scale * sum;
    }
    for (int i = done; i < n; i++) {
        BandRow row = row_of(size, symmetric, i);
        y[i] -= scale * sum_less_products(0, &row.entries[row.first], &x[row.first],
                                          row.last - row.first + 1, 1);
    }
}

HOT_LOOP void band_factor(Band *band) {
    FOR_SIZE(band, factor, band);
}

HOT_LOOP void band_solve(const Band *factored, double *x) {
    FOR_SIZE(factored, solve, factored, x);
}

HOT_LOOP void band_add_product(const Band *symmetric, double scale, const double *x, double *y) {
    FOR_SIZE(symmetric, add_product, symmetric, scale, x, y);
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
