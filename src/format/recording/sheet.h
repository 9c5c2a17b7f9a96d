// Named columns as a file or a caller gives them. Every layout makes a Sheet, and everything that
// gives columns a meaning starts from one.
#pragma once

#include "format/recording/cell.h"
#include "format/recording/grid.h"
#include "format/recording/recording_file.h"

enum { MOST_SHEET_CELLS = 250000000, MOST_SHEET_COLUMNS = 100000 };

typedef struct {
    const char *header; // as written
    const char *name;   // without its unit; "" when the header is empty
    const char *unit;   // or NULL
    // In a text file it is this cell of each row.
    int cell;
    // In an array it is entry (row / repeat) % period of `values` or `texts`.
    const double *values;
    const char *const *texts;
    size_t repeat, period;
    const char *fault; // why an array cannot be a column, as a whole message; or NULL
    // In an array of points that entry is `point_count` vectors.
    size_t point_count;
    const char *cloud_fault; // as `fault`, for an array that is not one of points
    bool used;
    bool taken;  // so that no other name matches it in another letter case
    bool hidden; // from everything but the scene's column rules
} SheetColumn;

// A zeroed Sheet is empty and ready.
typedef struct {
    Arena arena;
    const char *path;
    SheetColumn *columns;
    int column_count;
    SheetColumn **by_name; // sorted, ignoring case
    size_t row_count;
    Grid grid;           // of a text file
    const GridRow *rows; // its rows of data; NULL for arrays
    int header_line;
    DecimalMark mark;
    size_t axis_length; // rows for each entry of the arrays' trajectory axis; 0 without one
} Sheet;

// The layouts. Call sheet_free whatever they return.
bool sheet_from_plain_text(Context *context, const FileBytes *file, Sheet *sheet);
bool sheet_from_npz(Context *context, const FileBytes *file, Sheet *sheet);
bool sheet_from_arrays(Context *context, const char *name, const RecordingArray *arrays, int count,
                       Sheet *sheet);
// The last step of a layout: checks the size and indexes the names.
bool sheet_finish(Context *context, Sheet *sheet);
void sheet_free(Sheet *sheet);

typedef enum {
    MATCH_EXACT,    // a column that is not hidden
    MATCH_ANY_CASE, // or else one in another letter case, if it is not taken
    MATCH_RULE      // any column
} Match;

// Finds a column by its header or its name, and marks it used. `*column` is NULL when there is
// none. It is bad input when two match equally well.
bool sheet_find(Context *context, Sheet *sheet, const char *name, Match match,
                SheetColumn **column);

// The same for an array of points.
bool sheet_find_cloud(Context *context, Sheet *sheet, const char *name, Match match,
                      SheetColumn **column);
// The same for an array of any shape.
bool sheet_find_any(Context *context, Sheet *sheet, const char *name, Match match,
                    SheetColumn **column);

// How many numbers it has in each row.
static inline size_t sheet_width(const SheetColumn *column) {
    return column->point_count ? 3 * column->point_count : 1;
}

// A number in an array is spelled into `buffer`.
const char *sheet_text(const Sheet *sheet, const SheetColumn *column, size_t row,
                       char buffer[NUMBER_TEXT_SIZE]);
CellKind sheet_number(const Sheet *sheet, const SheetColumn *column, size_t row, double *value);
// Every row of a column or cloud, with no change of unit. A word or an infinity is bad input.
bool sheet_numbers(Context *context, const Sheet *sheet, const SheetColumn *column, double *values);

// For messages.
typedef struct {
    char text[MESSAGE_SIZE / 4];
} Phrase;
Phrase sheet_place(const Sheet *sheet, size_t row); // FILE:LINE
Phrase sheet_header_place(const Sheet *sheet);
Phrase sheet_headers(const Sheet *sheet); // a, b, c
// Adds to a list with commas; a full list ends with "...".
void phrase_list(Phrase *list, const char *item);
// Sets the error for a cell that is not a number, and is false.
bool sheet_fail_cell(Context *context, const Sheet *sheet, const SheetColumn *column, size_t row);
