// Finding things among the rows of a header.
#include <string.h>

#include "format/recording/capture/capture.h"

const char *const AXIS_ENDINGS[4] = {"x", "y", "z", "w"};

bool cell_is(const GridRow *row, int cell, const char *word) {
    return strcasecmp(grid_cell(row, cell), word) == 0;
}

bool cell_starts_with(const GridRow *row, int cell, const char *word) {
    return strncasecmp(grid_cell(row, cell), word, strlen(word)) == 0;
}

const GridRow *row_above(const GridRow *first, const GridRow *row) {
    while (row && row > first)
        if ((--row)->filled)
            return row;
    return NULL;
}

const GridRow *row_below(const GridRow *row, const GridRow *end) {
    while (row < end && ++row < end && !row->filled)
        continue;
    return row;
}

const GridRow *row_above_with(const GridRow *first, const GridRow *row, const char *word) {
    while ((row = row_above(first, row)) && !cell_is(row, 0, word))
        continue;
    return row;
}

int find_cell(const GridRow *row, const char *word) {
    int cell = 0;
    while (cell < row->filled && !cell_is(row, cell, word))
        cell++;
    return cell;
}

// No program groups thousands here, so either mark is a decimal one.
double header_number(const GridRow *row, int cell) {
    const char *text = row ? grid_cell(row, cell) : "";
    double value;
    cell_number(text, strchr(text, ',') ? MARK_COMMA : MARK_POINT, &value);
    return value;
}
