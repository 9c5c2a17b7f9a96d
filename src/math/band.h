// A square matrix whose row i is nonzero in columns first[i] to last[i] only. A chain's matrix is
// narrow, so it factors in time linear in its length; a small dense matrix is the widest case.
#pragma once

#include "base/arena.h"
#include "math/tape.h"

typedef struct {
    int n;
    const int *first; // never falls from row to row
    int *last;        // the mirror image of `first`
    ptrdiff_t *start;
    size_t entry_count;
    double *entries;
} Band;

// The entries are left unset. `first` is kept, not copied.
bool band_create(Arena *arena, Band *band, int n, const int *first);
// Another matrix of the same outline.
bool band_twin(Arena *arena, const Band *band, Band *twin);

static inline double *band_at(const Band *band, int row, int column) {
    return &band->entries[band->start[row] + column];
}

// y += scale A x
void band_add_product(const Band *symmetric, double scale, const double *x, double *y);

// A = L U in place, without pivoting, which suits the nearly positive definite matrices of
// constraint solves; the diagonal of U is stored inverted. Rows should be scaled to about one.
void band_factor(Band *band);
void band_solve(const Band *factored, double *x);
// The slots of -A^-1 times the n slots at `right`, which nothing else may read.
Slot band_solve_on_tape(Tape *tape, const Band *factored, Slot right, double *scratch);
