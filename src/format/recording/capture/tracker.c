// Tracker, the video analysis tool: a plain table under the names of its tracks, each of which
// stands over its first column. With several tracks the file may begin with `#multi:`.
//       mass A     mass B
//   t   x    y     x    y
// One track's columns keep their own names, and several tracks' get the track's in front.
#include <string.h>

#include "format/recording/capture/capture.h"
#include "format/recording/units.h"

static bool is_named(const GridRow *row, int cell, const char *name) {
    return cell_starts_with(row, cell, name) && strchr(" (", row->cells[cell][strlen(name)]);
}

static bool recognise(const GridRow *first, const GridRow *row) {
    const GridRow *tracks = row_above(first, row), *above = row_above(first, tracks);
    if (!tracks || (above && !cell_starts_with(above, 0, "#multi")) || *tracks->cells[0] == '#' ||
        !is_named(row, 0, "t") || tracks->filled > row->filled ||
        (*tracks->cells[0] && *grid_cell(tracks, 1)))
        return false;
    bool placed = false;
    for (int cell = 1; cell < row->filled; cell++) {
        placed |= is_named(row, cell, "x") || is_named(row, cell, "y");
        if (strchr(row->cells[cell], '.') || is_named(row, cell, "z") ||
            is_named(row, cell, "trajectory"))
            return false;
    }
    return placed;
}

// v_{x} is vx.
static const char *without_subscript(Arena *arena, const char *name) {
    const char *mark = strstr(name, "_{");
    return mark ? arena_format(arena, "%.*s%.*s", (int)(mark - name), name,
                               (int)strcspn(mark + 2, "}"), mark + 2)
                : name;
}

// Tables that were copied side by side each have their own time.
static bool check_same_times(Capture *capture, int cell) {
    const Sheet *sheet = capture->sheet;
    for (const GridRow *row = sheet->rows; row < sheet->rows + sheet->row_count; row++)
        if (*grid_cell(row, cell) && !cell_is(row, cell, row->cells[0]))
            return FAIL_INPUT(capture->context,
                              "%s:%d: the tracks have different times in this row; export them "
                              "together, with File > Export > Data File",
                              sheet->path, row->line);
    return true;
}

static bool add_column(Capture *capture, const char *track, int cell) {
    Arena *arena = &capture->sheet->arena;
    const char *name, *unit;
    if (!header_split(arena, capture->header->cells[cell], &name, &unit) ||
        !(name = without_subscript(arena, name)))
        return FAIL_MEMORY(capture->context);
    return capture_add(capture, cell ? track : NULL, name, unit, cell);
}

// A body that is named as the track takes its columns. The others are Tracker's own workings.
static bool name_single_track(Capture *capture, const char *track) {
    Sheet *sheet = capture->sheet;
    for (SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        const char *ending = without_subscript(&sheet->arena, column->name);
        const char *name = ending ? arena_format(&sheet->arena, "%s.%s", track, ending) : NULL;
        if (!name || !(column->aliases[0] = plain_spelling(&sheet->arena, name, ending)))
            return FAIL_MEMORY(capture->context);
        column->aliases[1] = name;
        column->aliases[2] = ending;
        column->incidental = !name_is_state(name);
    }
    return true;
}

static bool read_tracker(Capture *capture) {
    const GridRow *header = capture->header, *tracks = row_above(capture->first, header);
    int track_count = 0;
    for (int cell = 0; cell < tracks->filled; cell++)
        track_count += *tracks->cells[cell] != '\0';
    if (track_count == 1) { // just as a plain table with a title is read
        if (!sheet_read_table(capture->context, (size_t)(header - capture->first),
                              capture->delimiter, capture->rules, capture->sheet))
            return false;
        return name_single_track(capture, tracks->cells[tracks->filled - 1]);
    }
    if (!capture_take_rows(capture, capture->header + 1, capture->end, header->count))
        return false;
    const char *track = "";
    for (int cell = 0; cell < header->filled; cell++) {
        track = *grid_cell(tracks, cell) ? tracks->cells[cell] : track;
        if (cell && is_named(header, cell, "t")
                ? !check_same_times(capture, cell)
                : *header->cells[cell] && !add_column(capture, track, cell))
            return false;
    }
    return true;
}

const CaptureLayout LAYOUT_TRACKER = {"Tracker", recognise, read_tracker};
