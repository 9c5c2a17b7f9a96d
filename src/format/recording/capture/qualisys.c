// Qualisys Track Manager's TSV, in millimetres. The row that names the columns, the two columns of
// time, and a marker's fourth column, which says how it was found, are each optional:
//   FREQUENCY     120
//   MARKER_NAMES  knee ankle
//   Frame Time    knee X  knee Y  knee Z  ankle X ...
// A 6D file has BODY_NAMES, and for each body X Y Z, three Euler angles, a residual, the rotation
// matrix and an empty cell. The matrix is used, as the angles follow the project's own definition.
#include <string.h>

#include "format/recording/capture/capture.h"

enum { BODY_CELLS = 16, RESIDUAL_CELL = 6, MATRIX_CELL = 7, MOST_LEADING_CELLS = 5 };

static bool recognise(const GridRow *first, const GridRow *row) {
    return (cell_is(row, 0, "MARKER_NAMES") || cell_is(row, 0, "BODY_NAMES")) && row->filled > 1 &&
           row_above_with(first, row, "FREQUENCY");
}

// Where the first marker or body starts in a row, and how far apart they are.
typedef struct {
    int lead, stride, frame, time;
} Spacing;

static bool names_axis(const GridRow *titles, int cell, int axis) {
    const char *text = grid_cell(titles, cell), *space = strrchr(text, ' ');
    return strcasecmp(space ? space + 1 : text, AXIS_ENDINGS[axis]) == 0;
}

static Spacing read_spacing(const GridRow *titles) {
    Spacing spacing = {-1, 0, -1, -1};
    for (int cell = 0; cell < titles->filled && !spacing.stride; cell++) {
        if (names_axis(titles, cell, 0) && spacing.lead >= 0)
            spacing.stride = cell - spacing.lead;
        else if (names_axis(titles, cell, 0))
            spacing.lead = cell;
        else if (spacing.lead < 0 && cell_is(titles, cell, "Frame"))
            spacing.frame = cell;
        else if (spacing.lead < 0 && cell_is(titles, cell, "Time"))
            spacing.time = cell;
    }
    return spacing;
}

// By the width of the rows. A gap may be written as nothing, so the fullest row decides.
static Spacing infer_spacing(const Sheet *sheet, int count, bool bodies) {
    int filled = 0;
    bool typed = false;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const GridRow *own = &sheet->rows[row];
        filled = own->filled > filled ? own->filled : filled;
        typed |= cell_is(own, own->filled - 1, "Measured");
    }
    int stride = bodies ? BODY_CELLS + (filled >= count * (BODY_CELLS + 1) - 1) : 3 + typed;
    int lead = filled - count * stride + (stride > BODY_CELLS);
    return (Spacing){lead == 1 || lead > MOST_LEADING_CELLS ? -1 : lead, stride, lead ? 0 : -1,
                     lead ? 1 : -1};
}

static bool add_owner(Capture *capture, const char *name, int cell, bool is_body) {
    const Sheet *sheet = capture->sheet;
    if (!is_body)
        capture_hide_zeros(capture, cell);
    for (size_t row = 0; is_body && row < sheet->row_count; row++) {
        double size = 0; // of the matrix's first column: zero, or not a number, in a gap
        for (int k = 0; k < 3; k++)
            size += fabs(header_number(&sheet->rows[row], cell + MATRIX_CELL + k));
        if (!(size > 0) || header_number(&sheet->rows[row], cell + RESIDUAL_CELL) < 0)
            capture_hide(capture, row, cell, BODY_CELLS);
    }
    for (int axis = 0; axis < 3; axis++)
        if (!capture_add(capture, name, AXIS_ENDINGS[axis], "mm", cell + axis))
            return false;
    if (!is_body)
        return true;
    int matrix[9];
    for (int k = 0; k < 9; k++)
        matrix[k] = cell + MATRIX_CELL + k;
    return capture_add_turn(capture, name, TURN_MATRIX, matrix, 1) &&
           capture_add(capture, name, "residual", "mm", cell + RESIDUAL_CELL);
}

// More keys may follow the names. They are in capitals, with an underscore.
static bool is_key(const GridRow *row) {
    const char *text = row->cells[0];
    return cell_is(row, 0, "EVENT") ||
           (strchr(text, '_') && !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")]);
}

static bool read_qualisys(Capture *capture) {
    const GridRow *names = capture->header;
    bool bodies = cell_is(names, 0, "BODY_NAMES");
    int count = names->filled - 1;
    GridRow *data = capture->header + 1;
    while (data < capture->end && (!data->filled || is_key(data)))
        data++;
    Spacing spacing = data < capture->end ? read_spacing(data) : (Spacing){.lead = -1};
    bool titled = spacing.lead >= 0;
    if (!capture_take_rows(capture, data + titled, capture->end,
                           titled ? data->count : MOST_SHEET_COLUMNS))
        return false;
    if (!titled)
        spacing = infer_spacing(capture->sheet, count, bodies);
    if (spacing.lead < 0 || (titled && !names_axis(data, spacing.lead + 1, 1)) ||
        (count > 1 && spacing.stride < (bodies ? BODY_CELLS : 3)))
        return FAIL_INPUT(capture->context,
                          "%s:%d: the rows do not have the columns of these %d names; export the "
                          "file again, with its column header",
                          capture->sheet->path, names->line, count);
    double rate = header_number(row_above_with(capture->first, names, "FREQUENCY"), 1);
    if (!capture_add_time(capture, spacing.frame, spacing.time, rate))
        return false;
    for (int k = 0; k < count; k++)
        if (!add_owner(capture, names->cells[k + 1], spacing.lead + k * spacing.stride, bodies))
            return false;
    return true;
}

const CaptureLayout LAYOUT_QUALISYS = {"Qualisys", recognise, read_qualisys};
