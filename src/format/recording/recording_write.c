#include <csv.h>
#include <math.h>
#include <string.h>

#include "format/output_file.h"
#include "format/recording/npz.h"
#include "format/recording/sheet.h"

static bool has_labels(const Recording *recording) {
    return recording->labelled || recording->trajectory_count > 1;
}

// The cell that a spreadsheet, and our reader, take for this text. NULL: out of memory.
static const char *text_cell(Arena *arena, const char *text) {
    if (cell_needs_guard(text))
        text = arena_format(arena, "'%s", text);
    if (!text || !strpbrk(text, ",;|\" \t\r\n"))
        return text;
    size_t size = csv_write(NULL, 0, text, strlen(text));
    char *quoted = arena_zeroed(arena, size + 1, 1);
    if (quoted)
        csv_write(quoted, size, text, strlen(text));
    return quoted;
}

// False: out of memory.
static bool write_header(Arena *arena, const Recording *recording, FILE *stream) {
    fputs(has_labels(recording) ? "trajectory,t" : "t", stream);
    for (int i = 0; i < recording->column_count; i++) {
        const char *name = text_cell(arena, recording->columns[i].name);
        if (!name)
            return false;
        fprintf(stream, ",%s", name);
    }
    fputc('\n', stream);
    return true;
}

// False: out of memory.
static bool write_rows(Arena *arena, const Recording *recording, FILE *stream) {
    const char **labels = ARENA_NEW(arena, const char *, recording->row_count);
    char *line = arena_take(arena, (size_t)recording->column_count + 2, NUMBER_TEXT_SIZE + 1);
    if (!labels || !line)
        return false;
    for (int i = 0; has_labels(recording) && i < recording->trajectory_count; i++) {
        const Trajectory *trajectory = &recording->trajectories[i];
        const char *label = text_cell(arena, trajectory->label);
        if (!label)
            return false;
        for (size_t place = 0; place < trajectory->row_count; place++)
            labels[trajectory->rows[place]] = label;
    }
    for (size_t row = 0; row < recording->row_count && !ferror(stream); row++) {
        char *end = line;
        if (labels[row]) {
            fputs(labels[row], stream);
            *end++ = ',';
        }
        end += text_from_number(recording->time[row], end);
        for (int i = 0; i < recording->column_count; i++) {
            *end++ = ',';
            if (!isnan(recording->columns[i].values[row]))
                end += text_from_number(recording->columns[i].values[row], end);
        }
        *end++ = '\n';
        fwrite(line, 1, (size_t)(end - line), stream);
    }
    return true;
}

static bool has_column_values(const Recording *recording) {
    for (int i = 0; i < recording->column_count; i++) {
        const Column *column = &recording->columns[i];
        for (size_t row = 0; row < recording->row_count; row++)
            if (!isnan(column->values[row]) && strcmp(column->name, "predicted") != 0)
                return true;
    }
    return false;
}

static bool leave_out_clouds(Context *context, const Recording *recording, const char *path) {
    Phrase names = {""};
    for (int i = 0; i < recording->cloud_count; i++)
        phrase_list(&names, recording->clouds[i].name);
    if (!has_column_values(recording))
        return FAIL_INPUT(context,
                          "%s: CSV cannot hold arrays of points, and there is nothing else to "
                          "write (%s); end the name in .npz",
                          path, names.text);
    context_warn(context,
                 "%s: the points are left out (%s), as CSV cannot hold them; .npz keeps them", path,
                 names.text);
    return true;
}

static bool write_csv(Context *context, Arena *arena, const Recording *recording,
                      const char *path) {
    OutputFile file;
    if ((recording->cloud_count && !leave_out_clouds(context, recording, path)) ||
        !output_open(context, &file, path))
        return false;
    if (write_header(arena, recording, file.stream) && write_rows(arena, recording, file.stream))
        return output_commit(context, &file);
    output_abandon(&file);
    return FAIL_MEMORY(context);
}

// Whether the rows already lie as (trajectories, length).
static bool is_regular(const Recording *recording, size_t length) {
    for (size_t i = 0; i < (size_t)recording->trajectory_count; i++) {
        const Trajectory *trajectory = &recording->trajectories[i];
        for (size_t place = 0; place < length; place++)
            if (trajectory->row_count != length || trajectory->rows[place] != i * length + place)
                return false;
    }
    return true;
}

// The values as (trajectories, length), or with points as (trajectories, length, points, 3), padded
// with NaN. `values` is NULL when memory runs out.
static NpzArray pad_column(Arena *arena, const Recording *recording, const char *name,
                           const double *values, size_t length, size_t points, bool regular) {
    size_t count = (size_t)recording->trajectory_count, width = points ? 3 * points : 1;
    double *padded = regular ? NULL : arena_take(arena, count * length, width * sizeof *padded);
    for (size_t i = 0; padded && i < count; i++) {
        const Trajectory *trajectory = &recording->trajectories[i];
        for (size_t place = 0; place < length; place++)
            for (size_t k = 0; k < width; k++)
                padded[(i * length + place) * width + k] =
                    place < trajectory->row_count ? values[trajectory->rows[place] * width + k]
                                                  : NAN;
    }
    NpzArray array = {.name = name, .values = regular ? values : padded};
    if (has_labels(recording))
        array.shape[array.axis_count++] = count;
    array.shape[array.axis_count++] = length;
    if (points) {
        array.shape[array.axis_count++] = points;
        array.shape[array.axis_count++] = 3;
    }
    return array;
}

// Drops the trajectory axis when it only repeats.
static void share_times(NpzArray *time) {
    size_t length = time->shape[1];
    for (size_t i = 0; i < time->shape[0] * length; i++)
        if (time->values[i] != time->values[i % length])
            return;
    time->axis_count = 1;
    time->shape[0] = length;
}

// Integers where they all are, otherwise text. False: out of memory.
static bool label_array(Arena *arena, const Recording *recording, NpzArray *array) {
    size_t count = (size_t)recording->trajectory_count;
    double *numbers = ARENA_TAKE(arena, double, count);
    const char **texts = ARENA_TAKE(arena, const char *, count);
    if (!numbers || !texts)
        return false;
    bool integers = true;
    for (size_t i = 0; i < count; i++) {
        texts[i] = recording->trajectories[i].label;
        integers = integers && text_to_number(texts[i], &numbers[i]) && fabs(numbers[i]) < 1e15 &&
                   numbers[i] == round(numbers[i]);
    }
    *array = (NpzArray){"trajectory", 1, {count}, numbers, integers ? NULL : texts, integers};
    return true;
}

static bool write_npz(Context *context, Arena *arena, const Recording *recording,
                      const char *path) {
    size_t length = 0;
    for (int i = 0; i < recording->trajectory_count; i++)
        if (recording->trajectories[i].row_count > length)
            length = recording->trajectories[i].row_count;
    int count = recording->column_count + 1;
    double width = count + 1;
    for (int i = 0; i < recording->cloud_count; i++)
        width += 3.0 * recording->clouds[i].point_count;
    if ((double)length * recording->trajectory_count * width > MOST_SHEET_CELLS)
        return FAIL_INPUT(context,
                          "%s would hold more than %d numbers, with every trajectory padded to the "
                          "longest; write %s, or fewer trajectories at a time",
                          path, MOST_SHEET_CELLS, recording->cloud_count ? "fewer rows" : "CSV");
    NpzArray *arrays = ARENA_TAKE(arena, NpzArray, count + recording->cloud_count + 1);
    if (!arrays)
        return FAIL_MEMORY(context);
    bool regular = is_regular(recording, length);
    for (int i = 0; i < count; i++) {
        Column column = i ? recording->columns[i - 1] : (Column){"t", recording->time};
        arrays[i] = pad_column(arena, recording, column.name, column.values, length, 0, regular);
        if (!arrays[i].values)
            return FAIL_MEMORY(context);
    }
    for (int i = 0; i < recording->cloud_count; i++) {
        const Cloud *cloud = &recording->clouds[i];
        arrays[count] = pad_column(arena, recording, cloud->name, (const double *)cloud->values,
                                   length, (size_t)cloud->point_count, regular);
        if (!arrays[count++].values)
            return FAIL_MEMORY(context);
    }
    if (has_labels(recording)) {
        share_times(&arrays[0]);
        if (!label_array(arena, recording, &arrays[count++]))
            return FAIL_MEMORY(context);
    }
    return npz_write(context, path, arrays, count);
}

// Any name will do for CSV, except one that promises another format.
static bool check_extension(Context *context, const char *path) {
    static const char *const OTHERS[] = {".glb", ".gltf", ".h5",      ".html", ".json", ".mat",
                                         ".mp4", ".npy",  ".parquet", ".tsv",  ".xls",  ".xlsx",
                                         ".xml", ".yaml", ".yml",     NULL};
    const char *dot = strrchr(path, '.');
    for (const char *const *other = OTHERS; dot && *other; other++)
        if (strcasecmp(dot, *other) == 0)
            return FAIL_INPUT(
                context, "%s: a recording cannot be written as %s; end the name in .csv or .npz",
                path, dot);
    return true;
}

bool recording_write(Context *context, const Recording *recording, const char *path) {
    if (!check_extension(context, path))
        return false;
    Arena arena = {0};
    bool written = npz_is_named(path) ? write_npz(context, &arena, recording, path)
                                      : write_csv(context, &arena, recording, path);
    arena_free(&arena);
    return written;
}

bool recording_check_output(Context *context, const char *path) {
    return check_extension(context, path) && output_check(context, path);
}
