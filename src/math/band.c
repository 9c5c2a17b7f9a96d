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

void band_factor(Band *band) {
    const double smallest_pivot = 1e-13;
    for (int k = 0; k < band->n; k++) {
        double *restrict top = band_at(band, k, k);
        double inverse = 1 / (fabs(*top) > smallest_pivot ? *top : smallest_pivot);
        int width = band->last[k] - k;
        *top = inverse;
        for (int i = 1; i <= width; i++) {
            double *restrict row = band_at(band, k + i, k);
            double factor = *row *= inverse;
            if (factor != 0)
                for (int j = 1; j <= width; j++)
                    row[j] -= factor * top[j];
        }
    }
}

void band_solve(const Band *factored, double *x) {
    for (int i = 0; i < factored->n; i++) {
        int first = factored->first[i];
        x[i] -= dense_dot(band_at(factored, i, first), &x[first], i - first);
    }
    for (int i = factored->n - 1; i >= 0; i--) {
        const double *row = band_at(factored, i, i);
        x[i] = (x[i] - dense_dot(row + 1, &x[i + 1], factored->last[i] - i)) * row[0];
    }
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
