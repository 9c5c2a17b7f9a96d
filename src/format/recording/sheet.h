// Named columns as a file or a caller gives them. Every layout makes a Sheet, and everything that
// gives columns a meaning starts from one.
#pragma once

#include "format/recording/cell.h"
#include "format/recording/grid.h"
#include "format/recording/recording_file.h"

enum { MOST_SHEET_CELLS = 250000000, MOST_SHEET_COLUMNS = 100000, MOST_ALIASES = 3 };

typedef struct {
    const char *header;                // as written
    const char *name;                  // without its unit; "" when the header is empty
    const char *unit;                  // or NULL
    const char *aliases[MOST_ALIASES]; // any may be NULL. They count where no column has the name
    // In a text file it is this cell of each row.
    int cell;
    // In an array, or where a layout works it out, it is entry (row / repeat) % period of `values`
    // or `texts`.
    const double *values;
    const char *const *texts;
    size_t repeat, period;
    const char *fault; // why an array cannot be a column, as a whole message; or NULL
    // In an array of points that entry is `point_count` vectors.
    size_t point_count;
    const char *cloud_fault; // as `fault`, for an array that is not one of points
    bool used;
    bool taken;      // so that no other name matches it in another letter case
    bool hidden;     // from everything but the scene's column rules
    bool incidental; // an export's extra, which gets no warning when it is not used
} SheetColumn;

typedef struct {
    const char *text;
    SheetColumn *column;
} SheetName;

// A zeroed Sheet is empty and ready.
typedef struct {
    Arena arena;
    const char *path;
    SheetColumn *columns;
    int column_count;
    SheetName *names; // and aliases; sorted, ignoring case
    int name_count;
    size_t row_count;
    Grid grid;           // of a text file
    const GridRow *rows; // its rows of data; NULL for arrays
    int header_line;
    DecimalMark mark;
    size_t axis_length; // rows for each entry of the arrays' trajectory axis; 0 without one
    Provenance provenance;
} Sheet;

// What a scene says of how to read text.
typedef struct {
    DecimalMark mark;
    double least_likelihood; // of a tracked point; NaN when it is not written
} TextRules;
TextRules text_rules(const RecordingRules *rules); // which may be NULL

// The layouts. Call sheet_free whatever they return.
bool sheet_from_text(Context *context, const FileBytes *file, const TextRules *rules,
                     Sheet *sheet); // a capture program's, or else plain
bool sheet_from_plain_text(Context *context, const FileBytes *file, const TextRules *rules,
                           Sheet *sheet);
bool sheet_from_npz(Context *context, const FileBytes *file, Sheet *sheet);
bool sheet_from_arrays(Context *context, const char *name, const RecordingArray *arrays, int count,
                       Sheet *sheet);

// The steps of a layout of text. `sheet_read_table` takes the rest of the grid as a plain table.
bool sheet_parse(Context *context, const FileBytes *file, char delimiter, Sheet *sheet);
bool sheet_read_table(Context *context, size_t header, char delimiter, const TextRules *rules,
                      Sheet *sheet);
// A row that is wider than its header is bad input, unless the rules say how commas split numbers.
bool sheet_fit_row(Context *context, const Sheet *sheet, GridRow *row, int width, char delimiter,
                   const TextRules *rules);
// Once the rows are set: finds the decimal mark.
bool sheet_settle_rows(Context *context, Sheet *sheet, char delimiter, const TextRules *rules);
bool sheet_check_size(Context *context, const Sheet *sheet, double width);
// The last step of any layout: checks the size and indexes the names.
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
