// Matrices in single precision, cut into panels of a few columns: [panel][row][column of it].
// Either factor of a product is then read in order, transposed or not, and nothing is repacked.
#pragma once

#include <stddef.h>

enum { NARROW_PANEL = 16, WIDE_PANEL = 32, ROWS_AT_ONCE = 4 };

// The values start on a cache line, and fill whole panels.
typedef struct {
    float *values;
    int rows, columns; // the first is a multiple of ROWS_AT_ONCE
    int panel;         // its columns: two vector registers
} Panels;

// The one that suits this processor.
int best_panel(void);

static inline int round_up(int count, int unit) {
    return (count + unit - 1) / unit * unit;
}

// The panel that starts at this column.
static inline float *panel_at(Panels a, int column) {
    return &a.values[(ptrdiff_t)column * a.rows];
}

static inline float *panels_cell(Panels a, int row, int column) {
    return &panel_at(a, column - column % a.panel)[row * a.panel + column % a.panel];
}

// product = a b, where both b and the product are one panel.
void panel_multiply(Panels a, const float *b, float *product);
// sum += a' b, likewise. The sum has a row for each column of a's whole panels.
void panel_add_outer(Panels a, const float *b, float *sum);
