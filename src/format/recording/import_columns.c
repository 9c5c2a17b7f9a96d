// Fills a recording's columns from a sheet: those of the scene, or without one, all of them.
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "format/recording/import.h"

enum { MOST_SUGGESTIONS = 8 };

static const double QUATERNION_TOLERANCE = 0.1;

static Quantity signal_quantity(const Signal *signal) {
    switch (signal->kind) {
    case SIGNAL_POSITION:
        return QUANTITY_LENGTH;
    case SIGNAL_VELOCITY:
        return QUANTITY_SPEED;
    case SIGNAL_ANGLE:
        return QUANTITY_ANGLE;
    case SIGNAL_SPIN:
    case SIGNAL_RATE:
        return QUANTITY_SPIN;
    case SIGNAL_FORCE:
        return QUANTITY_FORCE;
    case SIGNAL_TORQUE:
        return QUANTITY_TORQUE;
    case SIGNAL_ORIENTATION:
        break;
    }
    return QUANTITY_NONE;
}

// `sign` is 1 or -1.
static bool add_column(Import *import, const char *name, const Source *source, Quantity quantity,
                       double sign) {
    double *values = recording_add_column(import->recording, name);
    if (!values)
        return FAIL_MEMORY(import->context);
    if (!import_read_source(import, source, quantity, values))
        return false;
    for (size_t row = 0; sign < 0 && row < import->sheet->row_count; row++)
        values[row] = 0 - values[row];
    return true;
}

// With `up: y`, (x, y, z) becomes (x, -z, y), and with `up: -y`, (x, z, -y). So does a quaternion's
// vector part, which turns the body's axes along with the world's. In 2D, -y is a mirror.
static bool add_signal(Import *import, const Signal *signal, const Source *sources) {
    const RecordingRules *rules = import->rules;
    bool turned = (rules->y_up || rules->y_down) && signal->width >= 3;
    int y = signal->width - 2, z = signal->width - 1;
    int negated = rules->y_down && signal->width >= 2 ? z : turned ? y : -1;
    for (int axis = 0; axis < signal->width; axis++) {
        const Source *source = &sources[turned && axis >= y ? y + z - axis : axis];
        if (source->from && !add_column(import, signal->columns[axis], source,
                                        signal_quantity(signal), axis == negated ? -1 : 1))
            return false;
    }
    return true;
}

static bool add_scene_columns(Import *import) {
    const Signals *signals = &import->signals;
    Source(*sources)[4] =
        arena_zeroed(&import->sheet->arena, (size_t)signals->count, sizeof *sources);
    if (!sources)
        return FAIL_MEMORY(import->context);
    // Exact names are all taken before any is matched in another case.
    for (int i = 0; i < signals->count; i++)
        for (int axis = 0; axis < signals->items[i].width; axis++)
            if (!import_find_source(import, signals->items[i].columns[axis], MATCH_EXACT,
                                    &sources[i][axis]))
                return false;
    for (int i = 0; i < signals->count; i++) {
        for (Source *source = sources[i]; source < sources[i] + signals->items[i].width; source++)
            if (!source->from && !sheet_find(import->context, import->sheet, source->name,
                                             MATCH_ANY_CASE, &source->from))
                return false;
        if (!add_signal(import, &signals->items[i], sources[i]))
            return false;
    }
    return true;
}

typedef struct {
    size_t numbers, others; // cells that are not missing
} Census;

static Census count_cells(const Sheet *sheet, const SheetColumn *column) {
    Census census = {0};
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value;
        CellKind kind = sheet_number(sheet, column, row, &value);
        census.others += kind == CELL_WORD;
        census.numbers += kind != CELL_WORD && kind != CELL_MISSING;
    }
    return census;
}

// Without a scene, only notes, and arrays of another shape, are left out.
static bool add_every_column(Import *import) {
    Sheet *sheet = import->sheet;
    for (SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        if (column->used || !*column->name || strcasecmp(column->name, "predicted") == 0)
            continue;
        if (!name_is_state(column->name) && !name_is_input(column->name)) {
            Census census = count_cells(sheet, column);
            if (column->fault || (census.others && census.others >= census.numbers))
                continue;
        }
        // A unit that cannot be converted stays in the name.
        bool keeps_unit = column->unit && !unit_parse(column->unit).factor;
        Source source = {.name = keeps_unit ? column->header : column->name, .from = column};
        SheetColumn *namesake; // the search refuses a duplicate
        column->used = true;
        if (!sheet_find(import->context, sheet, source.name, MATCH_EXACT, &namesake) ||
            !add_column(import, source.name, &source, QUANTITY_NONE, 1))
            return false;
    }
    return true;
}

static bool is_unused(const Sheet *sheet, const SheetColumn *column) {
    if (column->used || column->incidental || strcasecmp(column->name, "predicted") == 0 ||
        strncasecmp(column->name, "energy.", 7) == 0 ||
        fnmatch("?*.@(q05|q50|q95|run+([0-9]))", column->name, FNM_EXTMATCH) == 0)
        return false;
    if (*column->name)
        return true;
    Census census = count_cells(sheet, column); // a nameless first column is a data frame's index
    return column > sheet->columns && census.numbers + census.others > 0;
}

// The scene's column that `name` may have meant, unless the recording has that one already.
static const char *suggest_column(const Import *import, const char *name) {
    const char *nearest = import_suggest_column(import, name);
    return nearest && !recording_column(import->recording, nearest) &&
                   !recording_cloud(import->recording, nearest, NULL)
               ? nearest
               : NULL;
}

static Phrase list_unused(const Import *import) {
    const Sheet *sheet = import->sheet;
    Phrase list = {""}, item;
    for (int i = 0, listed = 0; i < sheet->column_count; i++) {
        const SheetColumn *column = &sheet->columns[i];
        if (!is_unused(sheet, column))
            continue;
        const char *meant =
            listed++ < MOST_SUGGESTIONS ? suggest_column(import, column->name) : NULL;
        if (!*column->name)
            snprintf(item.text, sizeof item.text, "column %d (it has no name)", i + 1);
        else if (meant)
            snprintf(item.text, sizeof item.text, "%s (did you mean %s?)", column->header, meant);
        else
            snprintf(item.text, sizeof item.text, "%s", column->header);
        phrase_list(&list, item.text);
    }
    return list;
}

static bool has_arrays(const Recording *recording) {
    return recording->column_count || recording->cloud_count;
}

static bool has_values(const Recording *recording) {
    for (int i = 0; i < recording->cloud_count; i++)
        if (cloud_has_values(recording, &recording->clouds[i]))
            return true;
    for (int i = 0; i < recording->column_count; i++)
        for (size_t row = 0; row < recording->row_count; row++)
            if (!isnan(recording->columns[i].values[row]))
                return true;
    return false;
}

static bool fail_unusable(Import *import) {
    const Sheet *sheet = import->sheet;
    Phrase expected = import_list_columns(import);
    if (import->scene && !*expected.text)
        return FAIL_INPUT(import->context,
                          "%s: no usable column, as nothing in %s moves; add a body to the scene",
                          sheet_header_place(sheet).text, import->scene->path);
    return FAIL_INPUT(import->context, "%s: no usable column %s: %s. Expected some of: %s. %s",
                      sheet_header_place(sheet).text,
                      has_arrays(import->recording) ? "has a value in it, of" : "among",
                      sheet_headers(sheet).text,
                      import->scene ? expected.text : "NAME.x, NAME.y, NAME.z, NAME.angle",
                      "Rename the columns, or map them in the scene: recording: {columns: "
                      "{EXPECTED: FOUND}}. `show` of the file alone prints a block to start from");
}

static bool add_predicted(Import *import) {
    Source source;
    return import_find_source(import, "predicted", MATCH_ANY_CASE, &source) &&
           (!source.from || add_column(import, source.name, &source, QUANTITY_NONE, 1));
}

bool import_columns(Import *import) {
    if (!(import->scene ? add_scene_columns(import) : add_every_column(import)))
        return false;
    Phrase unused = list_unused(import);
    // Times alone are enough to predict from the scene's own start, and empty columns to convert.
    bool needs_no_values = import->scene ? import->rules->start_from_scene && !*unused.text
                                         : has_arrays(import->recording);
    if (!needs_no_values && !has_values(import->recording))
        return fail_unusable(import);
    if (*unused.text && import->scene)
        context_warn(import->context,
                     "%s: unused columns: %s. Map them under recording.columns in the scene, or "
                     "list them under recording.ignore",
                     import->sheet->path, unused.text);
    else if (*unused.text)
        context_warn(import->context, "%s: left out, as they are not columns of numbers: %s",
                     import->sheet->path, unused.text);
    if (import->scene && import->selection->to_show && !add_every_column(import))
        return false;
    return import->mapped || add_predicted(import);
}

static bool check_rotation(Import *import, const char *name, double *const parts[4],
                           const Trajectory *trajectory) {
    for (size_t i = 0; i < trajectory->row_count; i++) {
        size_t row = trajectory->rows[i];
        double q[4] = {parts[0][row], parts[1][row], parts[2][row], parts[3][row]};
        double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
        if (fabs(length - 1) > QUATERNION_TOLERANCE)
            return FAIL_INPUT(import->context,
                              "%s: the quaternion \"%g, %g, %g, %g\" in %s, .qx, .qy and .qz has "
                              "length %.3g, not 1; correct it, or leave its cells empty if the "
                              "orientation was not measured",
                              sheet_place(import->sheet, row).text, q[0], q[1], q[2], q[3], name,
                              length);
        for (int axis = 0; isnan(length) && import->scene && axis < 4; axis++)
            parts[axis][row] = NAN;
    }
    return true;
}

bool import_check_rotations(Import *import) {
    static const char *const ENDINGS[] = {"qw", "qx", "qy", "qz"};
    Recording *recording = import->recording;
    for (const Column *column = recording->columns;
         column < recording->columns + recording->column_count; column++) {
        const char *dot = strrchr(column->name, '.');
        if (!dot || (dot[1] != 'q' && dot[1] != 'Q'))
            continue;
        double *parts[4], *first = NULL;
        int found = 0, place = (int)(column - recording->columns);
        for (int axis = 0; axis < 4; axis++) {
            parts[axis] = recording_sibling(recording, column->name, ENDINGS[axis], &place);
            first = first ? first : parts[axis];
            found += parts[axis] != NULL;
        }
        if (first != column->values)
            continue;
        if (found < 4 && import->scene)
            context_warn(import->context,
                         "%s: %s is not used, as a quaternion needs all of .qw, .qx, .qy and .qz",
                         recording->path, column->name);
        for (int axis = 0; found < 4 && import->scene && axis < 4; axis++)
            for (size_t row = 0; parts[axis] && row < recording->row_count; row++)
                parts[axis][row] = NAN;
        for (int i = 0; found == 4 && i < recording->trajectory_count; i++)
            if (!check_rotation(import, column->name, parts, &recording->trajectories[i]))
                return false;
    }
    return true;
}
