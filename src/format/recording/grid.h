// A delimited text file as rows of trimmed cells, with no meaning given to them yet.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path;
    char *bytes; // malloc'd
    size_t size;
} FileBytes;

// Reads a whole file or pipe; UTF-16 with a byte-order mark becomes UTF-8. Free `bytes` either way.
bool file_bytes_read(Context *context, const char *path, FileBytes *file);

// How many bytes of whole lines, from the start, show what kind of file it is.
size_t grid_sample_size(const FileBytes *file);

typedef struct {
    const char **cells;
    int count;
    int filled; // up to the last cell that is not empty
    int line;
} GridRow;

// Lines that hold nothing at all have no row.
typedef struct {
    GridRow *rows;
    size_t row_count;
    int open_quote_line; // of a quotation mark that is never closed; otherwise 0
    char *text;
    const char **cells;
} Grid;

// With the delimiter ' ', a run of spaces is one separator. False: out of memory.
// Call grid_free either way.
bool grid_parse(const char *bytes, size_t size, char delimiter, Grid *grid);
void grid_free(Grid *grid);

static inline const char *grid_cell(const GridRow *row, int column) {
    return column < row->count ? row->cells[column] : "";
}
