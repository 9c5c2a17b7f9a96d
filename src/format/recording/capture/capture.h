// The exports of capture software. Each program's layout is a file that fills a CaptureLayout, and
// a row of CAPTURE_LAYOUTS. It turns the file's header into columns named as a scene's are.
#pragma once

#include "format/recording/sheet.h"

typedef struct CaptureColumns CaptureColumns;

typedef struct {
    Context *context;
    Sheet *sheet;
    const TextRules *rules;
    char delimiter;
    GridRow *first, *header, *end; // the file's rows; `header` is the one that was recognised
    CaptureColumns *columns;
} Capture;

typedef struct {
    const char *name;
    // Whether `row` is this program's last line of headers. `first` is the file's first row.
    bool (*recognise)(const GridRow *first, const GridRow *row);
    bool (*read)(Capture *capture);
} CaptureLayout;

extern const CaptureLayout LAYOUT_VICON, LAYOUT_QUALISYS, LAYOUT_MOTIVE, LAYOUT_DEEPLABCUT,
    LAYOUT_TRC, LAYOUT_TRACKER;

extern const char *const AXIS_ENDINGS[4]; // x y z w

bool cell_is(const GridRow *row, int cell, const char *word); // in any letter case
bool cell_starts_with(const GridRow *row, int cell, const char *word);
// The nearest row above `row` that is not empty; and the nearest that starts with `word`. Or NULL.
const GridRow *row_above(const GridRow *first, const GridRow *row);
const GridRow *row_above_with(const GridRow *first, const GridRow *row, const char *word);
const GridRow *row_below(const GridRow *row, const GridRow *end); // likewise; or `end`
// The first cell that is `word`; or else the one after the last.
int find_cell(const GridRow *row, const char *word);
// NaN unless the cell is a number, as in a header. `row` may be NULL.
double header_number(const GridRow *row, int cell);

// Moves the rows of data from `begin` to `end` together, and returns how many there are.
size_t capture_gather(GridRow *begin, const GridRow *end);
// The same, and makes them the sheet's. A row with more than `width` cells is bad input.
bool capture_take_rows(Capture *capture, GridRow *begin, const GridRow *end, int width);

// Adds OWNER.ENDING, or ENDING alone for a NULL owner, from this cell of each row. An owner that
// has that ending already gets a number. The result lasts until the next call; NULL on failure.
SheetColumn *capture_add(Capture *capture, const char *owner, const char *ending, const char *unit,
                         int cell);
// The same for a column that the layout works out. Its values, one for each row, start as NaN.
double *capture_add_values(Capture *capture, const char *owner, const char *ending,
                           const char *unit);
// OWNER.ENDING with _ for all in the owner but letters and digits. NULL: out of memory.
const char *plain_spelling(Arena *arena, const char *name, const char *ending);
// The numbers of this cell of each row. NULL on failure.
double *capture_numbers(Capture *capture, int cell);
// Marks cells of a row as not measured.
void capture_hide(Capture *capture, size_t row, int cell, int count);
// Hides three cells wherever all are zero, which is how some programs write a gap. Counts those
// rows.
size_t capture_hide_zeros(Capture *capture, int cell);

// Adds `frame` and `t`, from either cell or both; -1 for one that the file lacks. With no `rate`
// and no times there is no `t`.
bool capture_add_time(Capture *capture, int frame_cell, int time_cell, double rate);

// `sequence` is an Euler sequence as in math/turns.h, or one of these three.
extern const char TURN_QUATERNION[]; // x y z w
extern const char TURN_HELICAL[];    // the axis times the angle
extern const char TURN_MATRIX[];     // column after column
// Adds OWNER.qw to .qz. `cells` are in that order, or for angles in the order of x, y and z.
bool capture_add_turn(Capture *capture, const char *owner, const char *sequence, const int *cells,
                      double radians_per_unit);

void capture_free(Capture *capture);
