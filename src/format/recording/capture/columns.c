// Builds a sheet's rows and columns for the layouts.
#include <ctype.h>
#include <search.h>
#include <string.h>

#include "format/recording/capture/capture.h"
#include "format/recording/units.h"
#include "math/turns.h"

const char TURN_QUATERNION[] = "quaternion", TURN_HELICAL[] = "helical", TURN_MATRIX[] = "matrix";

// The name comes first, so that a pointer to a name serves as a key of the search tree.
typedef struct {
    const char *name;
    int uses;
} NameUse;

struct CaptureColumns {
    void *names;
    int capacity;
};

// A spreadsheet's #REF! in place of a frame's number is none.
static bool is_comment(const GridRow *row) {
    const char *first = row->cells[0];
    return *first == '#' && (strchr(" #", first[1]) || isnan(header_number(row, 1)));
}

size_t capture_gather(GridRow *begin, const GridRow *end) {
    size_t count = 0;
    for (const GridRow *row = begin; row < end; row++)
        if (row->filled && !is_comment(row))
            begin[count++] = *row;
    return count;
}

bool capture_take_rows(Capture *capture, GridRow *begin, const GridRow *end, int width) {
    Sheet *sheet = capture->sheet;
    sheet->rows = begin;
    sheet->row_count = capture_gather(begin, end);
    for (GridRow *row = begin; row < begin + sheet->row_count; row++)
        if (!sheet_fit_row(capture->context, sheet, row, width, capture->delimiter, capture->rules))
            return false;
    return sheet_settle_rows(capture->context, sheet, capture->delimiter, capture->rules);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void keep_name(void *use) {
    (void)use; // the sheet's arena owns it
}

void capture_free(Capture *capture) {
    if (capture->columns)
        tdestroy(capture->columns->names, keep_name);
}

static const char *full_name(Arena *arena, const char *owner, const char *ending) {
    return owner ? arena_format(arena, "%s%s%s", owner, *ending ? "." : "", ending) : ending;
}

// NULL: out of memory.
static const char *unique_name(Capture *capture, const char *owner, const char *ending) {
    Arena *arena = &capture->sheet->arena;
    NameUse *use = ARENA_NEW(arena, NameUse, 1);
    if (!use || !(use->name = full_name(arena, owner, ending)))
        return NULL;
    NameUse **found = tsearch(use, &capture->columns->names, compare_names);
    if (!found || !(*found)->uses++ || !owner)
        return found ? use->name : NULL;
    owner = arena_format(arena, "%s_%d", owner, (*found)->uses);
    return owner ? full_name(arena, owner, ending) : NULL;
}

const char *plain_spelling(Arena *arena, const char *name, const char *ending) {
    char *plain = arena_format(arena, "%s", name);
    size_t length = strlen(name) - (*ending ? strlen(ending) + 1 : 0);
    for (size_t i = 0; plain && i < length; i++)
        if (!(plain[i] & 0x80) && !isalnum((unsigned char)plain[i]))
            plain[i] = '_';
    return plain;
}

// A scene may leave out the subject in SUBJECT:NAME, and cannot have a dot in a name.
static bool add_aliases(Arena *arena, SheetColumn *column, const char *ending) {
    const char *colon = memrchr(column->name, ':', strlen(column->name) - strlen(ending));
    column->aliases[0] = plain_spelling(arena, column->name, ending);
    column->aliases[1] = colon ? colon + 1 : NULL;
    column->aliases[2] = colon ? plain_spelling(arena, colon + 1, ending) : NULL;
    return column->aliases[0] && (!colon || column->aliases[2]);
}

static bool make_room(Capture *capture) {
    Sheet *sheet = capture->sheet;
    if (!capture->columns && !(capture->columns = ARENA_NEW(&sheet->arena, CaptureColumns, 1)))
        return FAIL_MEMORY(capture->context);
    if (!sheet_check_size(capture->context, sheet, sheet->column_count + 1))
        return false;
    if (sheet->column_count < capture->columns->capacity)
        return true;
    capture->columns->capacity = 2 * sheet->column_count + 16;
    SheetColumn *columns = ARENA_TAKE(&sheet->arena, SheetColumn, capture->columns->capacity);
    for (int i = 0; columns && i < sheet->column_count; i++)
        columns[i] = sheet->columns[i];
    sheet->columns = columns;
    return columns || FAIL_MEMORY(capture->context);
}

static char *lower_case(Arena *arena, const char *text) {
    char *lower = arena_format(arena, "%s", text);
    for (char *at = lower; at && *at; at++)
        *at = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
    return lower;
}

SheetColumn *capture_add(Capture *capture, const char *owner, const char *ending, const char *unit,
                         int cell) {
    Sheet *sheet = capture->sheet;
    if (!make_room(capture))
        return NULL;
    ending = owner ? lower_case(&sheet->arena, ending) : ending;
    const char *name = ending ? unique_name(capture, owner, ending) : NULL;
    SheetColumn *column = &sheet->columns[sheet->column_count];
    *column = (SheetColumn){.header = name, .name = name, .cell = cell};
    column->unit = unit && *unit ? unit : NULL;
    if (name && column->unit && !unit_parse(unit).factor)
        column->header = arena_format(&sheet->arena, "%s (%s)", name, unit);
    if (!column->header || (owner && ending && !add_aliases(&sheet->arena, column, ending)))
        return (void)FAIL_MEMORY(capture->context), NULL;
    column->incidental = !name_is_state(name);
    sheet->column_count++;
    return column;
}

double *capture_add_values(Capture *capture, const char *owner, const char *ending,
                           const char *unit) {
    Sheet *sheet = capture->sheet;
    SheetColumn *column = capture_add(capture, owner, ending, unit, 0);
    double *values = column ? ARENA_TAKE(&sheet->arena, double, sheet->row_count) : NULL;
    if (!values)
        return (void)(column && FAIL_MEMORY(capture->context)), NULL;
    for (size_t row = 0; row < sheet->row_count; row++)
        values[row] = NAN;
    column->values = values;
    column->repeat = 1;
    column->period = sheet->row_count;
    return values;
}

double *capture_numbers(Capture *capture, int cell) {
    Sheet *sheet = capture->sheet;
    double *values = ARENA_TAKE(&sheet->arena, double, sheet->row_count);
    const char *header = arena_format(&sheet->arena, "%d", cell + 1);
    SheetColumn column = {.header = header, .name = header, .cell = cell};
    if (!values || !header)
        return (void)FAIL_MEMORY(capture->context), NULL;
    return sheet_numbers(capture->context, sheet, &column, values) ? values : NULL;
}

void capture_hide(Capture *capture, size_t row, int cell, int count) {
    const GridRow *own = &capture->sheet->rows[row];
    for (int k = cell; k < cell + count && k < own->count; k++)
        own->cells[k] = "";
}

size_t capture_hide_zeros(Capture *capture, int cell) {
    const Sheet *sheet = capture->sheet;
    size_t hidden = 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = 0;
        for (int k = 0; k < 3 && value == 0; k++)
            cell_number(grid_cell(&sheet->rows[row], cell + k), sheet->mark, &value);
        if (value == 0) {
            capture_hide(capture, row, cell, 3);
            hidden++;
        }
    }
    return hidden;
}

// Times written to the millisecond, as 0, 0.007, 0.013 at 150 Hz, would jolt every velocity. Where
// they are just the frames' times rounded, those take their place.
static void unround_times(double *times, const double *frames, size_t count, double rate) {
    const double rounding = 0.00051;
    double first = round(times[0] * rate), worst = 0;
    for (size_t row = 0; row < count; row++)
        worst = larger(worst, fabs((first + frames[row] - frames[0]) / rate - times[row]));
    for (size_t row = 0; worst < rounding && worst * rate > 0.005 && row < count; row++)
        times[row] = (first + frames[row] - frames[0]) / rate;
}

bool capture_add_time(Capture *capture, int frame_cell, int time_cell, double rate) {
    size_t count = capture->sheet->row_count;
    const double *frames = NULL, *written = NULL;
    if (frame_cell >= 0) {
        SheetColumn *column = capture_add(capture, NULL, "frame", NULL, frame_cell);
        if (!column || !(frames = capture_numbers(capture, frame_cell)))
            return false;
        column->used = true;
    }
    if (time_cell < 0 && !(rate > 0))
        return true;
    double *times = capture_add_values(capture, NULL, "t", NULL);
    if (!times || (time_cell >= 0 && !(written = capture_numbers(capture, time_cell))))
        return false;
    capture->sheet->columns[capture->sheet->column_count - 1].aliases[0] = "Time";
    for (size_t row = 0; row < count; row++)
        times[row] = written ? written[row] : (frames ? frames[row] - 1 : (double)row) / rate;
    if (written && frames && rate > 0)
        unround_times(times, frames, count, rate);
    return true;
}

static Quat read_turn(const char *sequence, const double *v, double radians_per_unit) {
    if (sequence == TURN_QUATERNION)
        return (Quat){v[3], vec3(v[0], v[1], v[2])};
    if (sequence == TURN_MATRIX)
        return quat_of_matrix(
            &(Mat3){{{v[0], v[3], v[6]}, {v[1], v[4], v[7]}, {v[2], v[5], v[8]}}});
    Vec3 angles;
    for (int k = 0; k < 3; k++)
        AXIS(angles, k) = radians_per_unit * v[sequence == TURN_HELICAL ? k : sequence[k] - 'x'];
    return sequence == TURN_HELICAL ? quat_exp(angles) : quat_of_euler(sequence, angles);
}

bool capture_add_turn(Capture *capture, const char *owner, const char *sequence, const int *cells,
                      double radians_per_unit) {
    static const char *const ENDINGS[] = {"qw", "qx", "qy", "qz"};
    Sheet *sheet = capture->sheet;
    int count = sequence == TURN_MATRIX ? 9 : sequence == TURN_QUATERNION ? 4 : 3;
    double *parts[4], *read[9];
    for (int k = 0; k < 4; k++)
        if (!(parts[k] = capture_add_values(capture, owner, ENDINGS[k], NULL)))
            return false;
    ArenaMark mark = arena_mark(&sheet->arena);
    for (int k = 0; k < count; k++)
        if (!(read[k] = capture_numbers(capture, cells[k])))
            return false;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double values[9] = {0}, size = 0;
        for (int k = 0; k < count; k++)
            size += fabs(values[k] = read[k][row]);
        if (isnan(size) || (size == 0 && count > 3)) // a gap
            continue;
        Quat q = read_turn(sequence, values, radians_per_unit);
        for (int k = 0; k < 4; k++)
            parts[k][row] = k ? AXIS(q.v, k - 1) : q.w;
    }
    arena_release(&sheet->arena, mark);
    return true;
}
