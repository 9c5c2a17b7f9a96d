// Vicon Nexus and Vicon Tracker. A file has one or more sections, each with a rate of its own:
//   Trajectories                 or Segments, Objects, Joints, Model Outputs, Devices
//   100
//                    box:a
//   Frame Sub Frame  X  Y  Z     or RX RY RZ TX TY TZ
//                    mm mm mm
// The slowest gives the rows. A faster one has several sub frames to a frame, and is averaged over
// each, which keeps a force's impulse.
#include <string.h>

#include "format/recording/capture/capture.h"
#include "format/recording/units.h"

enum { MOST_SECTIONS = 32, FIRST_CELL = 2 };

typedef struct {
    const GridRow *title, *names, *units; // `units` may be NULL
    GridRow *axes, *rows;
    size_t row_count;
    double rate;
} Section;

static bool recognise(const GridRow *first, const GridRow *row) {
    return cell_is(row, 0, "Frame") &&
           (cell_is(row, 1, "Sub Frame") || cell_is(row, 1, "SubFrame")) &&
           header_number(row_above(first, row_above(first, row)), 0) > 0 &&
           row_above(first, row_above(first, row_above(first, row)));
}

static bool find_sections(Capture *capture, Section *sections, int *count) {
    for (GridRow *row = capture->header; row < capture->end; row++) {
        if (!recognise(capture->first, row))
            continue;
        if (*count == MOST_SECTIONS)
            return FAIL_INPUT(capture->context, "%s:%d: a file may have %d sections; split it",
                              capture->sheet->path, row->line, MOST_SECTIONS);
        const GridRow *names = row_above(capture->first, row);
        const GridRow *rate = row_above(capture->first, names);
        GridRow *next = row + 1;
        while (next < capture->end && !next->filled)
            next++;
        bool has_units = next < capture->end && !*next->cells[0];
        sections[(*count)++] = (Section){.title = row_above(capture->first, rate),
                                         .names = names,
                                         .units = has_units ? next : NULL,
                                         .axes = row,
                                         .rows = next + has_units,
                                         .rate = header_number(rate, 0)};
    }
    for (int k = 0; k < *count; k++) {
        const GridRow *end = k + 1 < *count ? sections[k + 1].title : capture->end, *row;
        for (row = sections[k].rows;
             row < end &&
             (row->filled != 1 || !isnan(header_number(row, 0)) || *row->cells[0] == '#');)
            row++; // up to the title of a section of another kind, such as Events
        if (row < end)
            context_warn(capture->context,
                         "%s:%d: the section %.40s is not of frames, and is left out",
                         capture->sheet->path, row->line, row->cells[0]);
        sections[k].row_count = capture_gather(sections[k].rows, row);
    }
    return true;
}

static const char *unit_at(const Section *section, int cell) {
    return section->units ? grid_cell(section->units, cell) : "";
}

static const char *ending_of(const char *axis) {
    static const char *const ENDINGS[][2] = {{"TX", "x"},   {"TY", "y"},   {"TZ", "z"},
                                             {"X'", "vx"},  {"Y'", "vy"},  {"Z'", "vz"},
                                             {"X''", "ax"}, {"Y''", "ay"}, {"Z''", "az"}};
    for (size_t k = 0; k < sizeof ENDINGS / sizeof *ENDINGS; k++)
        if (strcasecmp(axis, ENDINGS[k][0]) == 0)
            return ENDINGS[k][1];
    return axis;
}

// Tracker writes "Global Angle box:box", or "Global Angle (Quaternion) box:box".
static const char *owner_of(const char *name) {
    static const char PREFIX[] = "Global Angle ";
    if (strncasecmp(name, PREFIX, strlen(PREFIX)) != 0)
        return name;
    name += strlen(PREFIX);
    const char *closing = *name == '(' ? strstr(name, ") ") : NULL;
    return closing ? closing + 2 : name;
}

static bool is_rotation(const Section *section, int cell) {
    return !cell_is(section->title, 0, "Joints") && cell_is(section->axes, cell, "RX") &&
           cell_is(section->axes, cell + 1, "RY") && cell_is(section->axes, cell + 2, "RZ");
}

// Moves `*cell` to the last of the rotation's.
static bool add_rotation(Capture *capture, const Section *section, const char *name, int *cell,
                         bool *assumed) {
    int cells[4] = {*cell, *cell + 1, *cell + 2, *cell + 3};
    Unit unit = unit_parse(unit_at(section, *cell));
    const char *sequence = cell_is(section->axes, cells[3], "RW") ? TURN_QUATERNION
                           : strcasestr(name, "(Euler")           ? "xyz"
                                                                  : TURN_HELICAL;
    *assumed |= sequence == TURN_HELICAL && !strcasestr(name, "(Helical");
    *cell += sequence == TURN_QUATERNION ? 3 : 2;
    return capture_add_turn(capture, owner_of(name), sequence, cells,
                            unit.quantity == QUANTITY_ANGLE ? unit.factor : 1);
}

// From the sheet's rows, which are the section's.
static bool add_columns(Capture *capture, const Section *section) {
    const char *name = "";
    bool assumed = false;
    for (int cell = FIRST_CELL; cell < section->axes->filled; cell++) {
        const char *axis = section->axes->cells[cell];
        name = *grid_cell(section->names, cell) ? section->names->cells[cell] : name;
        if (*axis &&
            !(is_rotation(section, cell) ? add_rotation(capture, section, name, &cell, &assumed)
                                         : capture_add(capture, owner_of(name), ending_of(axis),
                                                       unit_at(section, cell), cell) != NULL))
            return false;
    }
    if (assumed)
        context_warn(
            capture->context,
            "%s:%d: RX, RY and RZ are read as a helical axis, Vicon's default; if they are "
            "Euler angles, export quaternions instead",
            capture->sheet->path, section->axes->line);
    return true;
}

static bool take_section(Capture *capture, const Section *section) {
    capture->sheet->header_line = section->axes->line;
    return capture_take_rows(capture, section->rows, section->rows + section->row_count,
                             section->axes->count);
}

// Both lists of frames rise.
static void average_frames(const double *values, const double *own_frames, size_t own_count,
                           const double *frames, size_t count, double *means) {
    for (size_t row = 0, own = 0; row < count; row++) {
        double sum = 0, found = 0;
        for (; own < own_count && !(own_frames[own] > frames[row]); own++)
            if (own_frames[own] == frames[row] && !isnan(values[own])) {
                sum += values[own];
                found++;
            }
        means[row] = found ? sum / found : NAN;
    }
}

static bool join_section(Capture *capture, const Section *section, const double *frames,
                         size_t count) {
    Sheet *sheet = capture->sheet;
    int first = sheet->column_count;
    if (!take_section(capture, section) || !add_columns(capture, section))
        return false;
    const double *own_frames = capture_numbers(capture, 0);
    double *values = ARENA_TAKE(&sheet->arena, double, sheet->row_count);
    for (int k = first; own_frames && k < sheet->column_count; k++) {
        SheetColumn *column = &sheet->columns[k];
        double *means = ARENA_TAKE(&sheet->arena, double, count);
        if (!values || !means)
            return FAIL_MEMORY(capture->context);
        if (!sheet_numbers(capture->context, sheet, column, values))
            return false;
        average_frames(values, own_frames, sheet->row_count, frames, count, means);
        column->values = means;
        column->repeat = 1;
        column->period = count;
    }
    return own_frames;
}

// Frame 1 is at time 0.
static bool add_time(Capture *capture, const Section *section, const double *frames,
                     double *parts) {
    const double *sub_frames = capture_numbers(capture, 1);
    double *times = sub_frames && capture_add_time(capture, 0, -1, NAN)
                        ? capture_add_values(capture, NULL, "t", NULL)
                        : NULL;
    for (size_t row = 0; times && row < section->row_count; row++)
        *parts = fmax(*parts, sub_frames[row] + 1);
    for (size_t row = 0; times && row < section->row_count; row++)
        times[row] = ((frames[row] - 1) * *parts + fmax(sub_frames[row], 0)) / section->rate;
    return times;
}

static bool read_vicon(Capture *capture) {
    Section sections[MOST_SECTIONS] = {0};
    int count = 0;
    if (!find_sections(capture, sections, &count))
        return false;
    if (!count) // the first was recognised in a sample of the file
        return FAIL_INPUT(capture->context, "%s has no section of frames; export it again",
                          capture->sheet->path);
    const Section *base = sections;
    for (const Section *section = sections; section < sections + count; section++)
        if (section->row_count && (!base->row_count || section->rate < base->rate))
            base = section;
    double parts = 1;
    const double *frames = take_section(capture, base) ? capture_numbers(capture, 0) : NULL;
    if (!frames || !add_time(capture, base, frames, &parts) || !add_columns(capture, base))
        return false;
    for (const Section *section = sections; section < sections + count; section++) {
        if (section == base || !section->row_count)
            continue;
        if (parts > 1 || section->rate != base->rate)
            context_warn(
                capture->context, "%s:%d: the section %.40s, at %g Hz, is %s at %g Hz",
                capture->sheet->path, section->title->line, section->title->cells[0], section->rate,
                parts > 1 ? "left out, as the rows are another's" : "averaged over each frame",
                base->rate);
        if (parts == 1 && !join_section(capture, section, frames, base->row_count))
            return false;
    }
    return take_section(capture, base);
}

const CaptureLayout LAYOUT_VICON = {"Vicon", recognise, read_vicon};
