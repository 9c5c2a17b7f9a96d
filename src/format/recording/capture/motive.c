// OptiTrack Motive. Older versions do not label the rows, and newer ones add `Parent`:
//   Format Version,1.23,...,Export Frame Rate,100,...,Rotation Type,Quaternion,Length Units,Meters
//         Type  Rigid Body  ...  Marker
//         Name  box              box:Marker1
//         ID    ...
//               Rotation         Position
//   Frame Time  X                X
#include <string.h>

#include "format/recording/capture/capture.h"

typedef struct {
    const GridRow *types, *names, *measures, *axes;
    const char *unit, *sequence;
} Header;

static bool recognise(const GridRow *first, const GridRow *row) {
    return cell_is(row, 0, "Frame") && cell_starts_with(row, 1, "Time") &&
           row_above_with(first, row, "Format Version");
}

// A value follows its key.
static int find_setting(const GridRow *settings, const char *key) {
    return find_cell(settings, key) + 1;
}

// Euler angles are in degrees, about axes that turn along. NULL: it is none that is known.
static const char *find_sequence(const char *type) {
    static const char *const ORDERS[] = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx", NULL};
    const char *const *order = ORDERS;
    while (*order && !strcasestr(type, *order))
        order++;
    return !*type || strcasestr(type, "quaternion") ? TURN_QUATERNION : *order;
}

// Moves `*cell` to the last of the rotation's.
static bool add_rotation(Capture *capture, const Header *header, const char *owner, int *cell) {
    int count = header->sequence == TURN_QUATERNION ? 4 : 3, cells[4] = {-1, -1, -1, -1};
    for (int k = *cell; k < *cell + count; k++)
        for (int axis = 0; axis < count; axis++)
            if (cell_is(header->axes, k, AXIS_ENDINGS[axis]) &&
                cell_is(header->measures, k, "Rotation"))
                cells[axis] = k;
    for (int axis = 0; axis < count; axis++)
        if (cells[axis] < 0 || !header->sequence)
            return FAIL_INPUT(capture->context,
                              "%s:%d: the rotation of %.80s is not of the header's Rotation Type; "
                              "export it again, as Quaternion",
                              capture->sheet->path, header->axes->line, owner);
    *cell += count - 1;
    return capture_add_turn(capture, owner, header->sequence, cells, M_PI / 180);
}

// A `Rigid Body Marker` or `Bone Marker` is where the solved pose puts a marker. It may share its
// name with the measured one, so it is added later, and then gets the number.
static bool add_columns(Capture *capture, const Header *header, bool solved) {
    const char *owner = "";
    for (int cell = 2; cell < header->measures->filled; cell++) {
        const char *measure = header->measures->cells[cell];
        owner = *grid_cell(header->names, cell) ? header->names->cells[cell] : owner;
        if (!*measure || !*owner ||
            solved != (strcasestr(grid_cell(header->types, cell), " Marker") != NULL))
            continue;
        bool added;
        if (strcasecmp(measure, "Rotation") == 0)
            added = add_rotation(capture, header, owner, &cell);
        else if (strcasecmp(measure, "Position") == 0)
            added = capture_add(capture, owner, grid_cell(header->axes, cell), header->unit, cell);
        else if (strcasestr(measure, "Error"))
            added = capture_add(capture, owner, "error", header->unit, cell);
        else
            added = capture_add(capture, owner, measure, NULL, cell);
        if (!added)
            return false;
    }
    return true;
}

static bool read_motive(Capture *capture) {
    const GridRow *axes = capture->header;
    const GridRow *settings = row_above_with(capture->first, axes, "Format Version");
    Header header = {
        .types = row_below(settings, axes),
        .measures = row_above(capture->first, axes),
        .axes = axes,
        .unit = grid_cell(settings, find_setting(settings, "Length Units")),
        .sequence = find_sequence(grid_cell(settings, find_setting(settings, "Rotation Type")))};
    for (const GridRow *row = header.types; row < axes; row++)
        header.types = cell_is(row, 0, "Type") || cell_is(row, 1, "Type") ? row : header.types;
    header.names = row_below(header.types, axes);
    if (header.names >= header.measures)
        return FAIL_INPUT(capture->context,
                          "%s:%d: the rows of types and names are missing above this one; export "
                          "the take again, with its header",
                          capture->sheet->path, axes->line);
    if (cell_is(settings, find_setting(settings, "Coordinate Space"), "Local"))
        context_warn(capture->context,
                     "%s:%d: in Local coordinates a bone's pose is relative to its parent's; "
                     "export with Global to use it as a body's",
                     capture->sheet->path, settings->line);
    capture->sheet->provenance.usually_y_up = true;
    int width = axes->count > header.measures->filled ? axes->count : header.measures->filled;
    return capture_take_rows(capture, capture->header + 1, capture->end, width) &&
           capture_add_time(capture, 0, 1,
                            header_number(settings, find_setting(settings, "Export Frame Rate"))) &&
           add_columns(capture, &header, false) && add_columns(capture, &header, true);
}

const CaptureLayout LAYOUT_MOTIVE = {"Motive", recognise, read_motive};
