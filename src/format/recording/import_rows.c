// Groups a sheet's rows into trajectories, and gives each row its time.
#include <fnmatch.h>
#include <math.h>
#include <search.h>
#include <string.h>

#include "format/recording/import.h"

enum { SECONDS_PER_DAY = 86400 };

// A trajectory while its rows are being counted. The label comes first, so that a pointer to a
// label serves as a key of the search tree.
typedef struct {
    const char *label;
    int index;
} Group;

typedef struct {
    void *tree;
    int count;
    const Group **of_row; // NULL for a row that is left out
} Groups;

static int compare_labels(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void keep_group(void *group) {
    (void)group; // the sheet's arena owns it
}

// NULL: out of memory.
static const Group *group_of(Arena *arena, Groups *groups, const char *label) {
    Group **found = tfind(&label, &groups->tree, compare_labels);
    if (found)
        return *found;
    Group *group = ARENA_TAKE(arena, Group, 1);
    if (!group)
        return NULL;
    *group = (Group){arena_format(arena, "%s", label), groups->count++};
    return group->label && tsearch(group, &groups->tree, compare_labels) ? group : NULL;
}

static bool is_missing(const Sheet *sheet, const SheetColumn *column, size_t row) {
    double value;
    return sheet_number(sheet, column, row, &value) == CELL_MISSING;
}

// An empty row of a file, or the padding of an array. Without time or labels to go by, an empty
// row is a frame in which nothing was measured.
static bool is_filler(const Sheet *sheet, const SheetColumn *time, const SheetColumn *labels,
                      size_t row) {
    if (sheet->rows)
        return !sheet->rows[row].filled && (time || labels);
    return time && sheet->axis_length && time->period > sheet->axis_length &&
           is_missing(sheet, time, row);
}

static bool group_rows(Import *import, const SheetColumn *time, const SheetColumn *labels,
                       Groups *groups) {
    Sheet *sheet = import->sheet;
    const Group *group = NULL;
    for (size_t row = 0; row < sheet->row_count; row++) {
        if (is_filler(sheet, time, labels, row))
            continue;
        char cell[NUMBER_TEXT_SIZE], spelling[NUMBER_TEXT_SIZE];
        const char *label = "0";
        if (labels) {
            const char *text = sheet_text(sheet, labels, row, cell);
            if (!*text || strcasecmp(text, "nan") == 0)
                return FAIL_INPUT(import->context,
                                  "%s: the cell in column %s is empty; give every row the label of "
                                  "its trajectory",
                                  sheet_place(sheet, row).text, labels->header);
            label = cell_label(text, sheet->mark, spelling);
        } else if (sheet->axis_length) {
            size_t index = row / sheet->axis_length;
            text_from_number((double)index, spelling);
            label = spelling;
        }
        if (!group || strcmp(group->label, label) != 0)
            group = group_of(&sheet->arena, groups, label);
        if (!group)
            return FAIL_MEMORY(import->context);
        groups->of_row[row] = group;
    }
    return groups->count ||
           FAIL_INPUT(import->context, "%s: every time is NaN; give the time of each row",
                      sheet->path);
}

// False: out of memory.
static bool list_rows(const Groups *groups, Recording *recording) {
    size_t *rows = ARENA_TAKE(&recording->arena, size_t, recording->row_count);
    if (!rows)
        return false;
    for (size_t row = 0; row < recording->row_count; row++)
        if (groups->of_row[row])
            recording->trajectories[groups->of_row[row]->index].row_count++;
    for (size_t row = 0; row < recording->row_count; row++) {
        const Group *group = groups->of_row[row];
        if (!group)
            continue;
        Trajectory *trajectory = &recording->trajectories[group->index];
        if (!trajectory->rows) {
            size_t count = trajectory->row_count;
            *trajectory =
                (Trajectory){arena_format(&recording->arena, "%s", group->label), rows, 0};
            rows += count;
            if (!trajectory->label)
                return false;
        }
        trajectory->rows[trajectory->row_count++] = row;
    }
    return true;
}

// A spreadsheet's last row may sum up the others, with its title where the labels are.
static void warn_of_summary(const Import *import) {
    const Recording *recording = import->recording;
    const Trajectory *last = &recording->trajectories[recording->trajectory_count - 1];
    if (last->row_count == 1 && fnmatch("?(grand )@(total|sum|mean|average)?(s|:)", last->label,
                                        FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        context_warn(import->context,
                     "%s: \"%s\" is read as a trajectory; if the row is a summary, remove it",
                     sheet_place(import->sheet, last->rows[0]).text, last->label);
}

static bool create_recording(Import *import, const SheetColumn *time, const SheetColumn *labels) {
    Sheet *sheet = import->sheet;
    Groups groups = {.of_row = ARENA_NEW(&sheet->arena, const Group *, sheet->row_count)};
    if (!groups.of_row)
        return FAIL_MEMORY(import->context);
    bool grouped = group_rows(import, time, labels, &groups);
    tdestroy(groups.tree, keep_group);
    if (!grouped)
        return false;
    Recording *recording = import->recording = recording_create(sheet->row_count, groups.count);
    if (!recording || !list_rows(&groups, recording))
        return FAIL_MEMORY(import->context);
    warn_of_summary(import);
    recording->labelled = labels || sheet->axis_length;
    recording->path = arena_format(&recording->arena, "%s", sheet->path);
    return recording->path || FAIL_MEMORY(import->context);
}

// Seconds from the trajectory's first row.
static bool read_clock_times(Import *import, const Source *time, const Trajectory *trajectory) {
    const Sheet *sheet = import->sheet;
    char first_buffer[NUMBER_TEXT_SIZE], buffer[NUMBER_TEXT_SIZE];
    const char *first_text = sheet_text(sheet, time->from, trajectory->rows[0], first_buffer);
    Clock first = {0}, clock;
    int64_t previous = 0;
    for (size_t i = 0; i < trajectory->row_count; i++) {
        size_t row = trajectory->rows[i];
        const char *text = sheet_text(sheet, time->from, row, buffer);
        bool read = cell_clock(text, &clock);
        if (i == 0)
            first = clock;
        if (!read || clock.dated != first.dated)
            return FAIL_INPUT(import->context,
                              "%s: \"%.80s\" in column %s is not a time like the others; write "
                              "them all as seconds, as 10:30:05.25 or as 2024-05-01T10:30:05.25",
                              sheet_place(sheet, row).text, text, time->from->header);
        if (clock.other_date_length != first.other_date_length ||
            strncmp(text, first_text, (size_t)first.other_date_length) != 0)
            return FAIL_INPUT(import->context,
                              "%s: the date in \"%.80s\" is ambiguous, as the day or the month may "
                              "come first; write it as 2024-05-01",
                              sheet_place(sheet, row).text, text);
        int64_t seconds = clock.seconds - first.seconds;
        while (!clock.dated && seconds < previous - SECONDS_PER_DAY / 2) // past midnight
            seconds += SECONDS_PER_DAY;
        previous = seconds;
        double t = ((double)seconds * 1e9 + (double)(clock.nanoseconds - first.nanoseconds)) / 1e9;
        import->recording->time[row] = time->rule ? time->rule->scale * t + time->rule->offset : t;
    }
    return true;
}

// `frames` is a column of frame numbers, already in the recording's `time`; or NULL.
static void count_frames(Import *import, const SheetColumn *frames, const Trajectory *trajectory) {
    double *time = import->recording->time, first = time[trajectory->rows[0]];
    double rate = import->sheet->provenance.in_frames ? 1 : import->rules->rate;
    for (size_t i = 0; i < trajectory->row_count; i++) {
        size_t row = trajectory->rows[i];
        time[row] = (frames ? time[row] - first : (double)i) / rate;
    }
}

// Times since 1970 in ms, us or ns differ a thousandfold, so their size tells their unit. Like
// other clocks, they count from the trajectory's first row.
static void count_from_epoch(double *time, const Trajectory *trajectory) {
    double first = time[trajectory->rows[0]], per_second = 1e3;
    if (!(first > 1e11))
        return;
    while (first / per_second > 1e11)
        per_second *= 1e3;
    for (size_t i = 0; i < trajectory->row_count; i++)
        time[trajectory->rows[i]] = (time[trajectory->rows[i]] - first) / per_second;
}

static bool check_times(Import *import, const SheetColumn *column, const Trajectory *trajectory) {
    const Sheet *sheet = import->sheet;
    const double *time = import->recording->time;
    for (size_t i = 0; i < trajectory->row_count; i++) {
        size_t row = trajectory->rows[i], before = trajectory->rows[i ? i - 1 : 0];
        char buffers[2][NUMBER_TEXT_SIZE];
        if (isnan(time[row]))
            return FAIL_INPUT(import->context,
                              "%s: this row has no time in column %s; give it one, or remove the "
                              "row",
                              sheet_place(sheet, row).text, column->header);
        if (i == 0 || time[row] > time[before])
            continue;
        return FAIL_INPUT(
            import->context, "%s: time %s: \"%.80s\" in column %s follows \"%.80s\" (%s); %s",
            sheet_place(sheet, row).text, time[row] < time[before] ? "runs backwards" : "repeats",
            sheet_text(sheet, column, row, buffers[0]), column->header,
            sheet_text(sheet, column, before, buffers[1]), sheet_place(sheet, before).text,
            time[row] < time[before]
                ? "sort the rows by time, and give each run its own label in a `trajectory` column"
                : "remove one of the rows, or save the times with more digits");
    }
    return true;
}

static bool read_times(Import *import, const Source *time, const SheetColumn *frames) {
    Recording *recording = import->recording;
    char buffer[NUMBER_TEXT_SIZE];
    size_t first_row = recording->trajectories[0].rows[0];
    bool clocks =
        time->from && strchr(sheet_text(import->sheet, time->from, first_row, buffer), ':');
    if (time->from && !clocks && !import_read_source(import, time, QUANTITY_TIME, recording->time))
        return false;
    if (frames && !sheet_numbers(import->context, import->sheet, frames, recording->time))
        return false;
    const SheetColumn *column = time->from ? time->from : frames;
    for (int i = 0; i < recording->trajectory_count; i++) {
        const Trajectory *trajectory = &recording->trajectories[i];
        if (!time->from)
            count_frames(import, frames, trajectory);
        else if (!clocks)
            count_from_epoch(recording->time, trajectory);
        if ((clocks && !read_clock_times(import, time, trajectory)) ||
            (column && !check_times(import, column, trajectory)))
            return false;
    }
    return true;
}

bool import_rows(Import *import) {
    Sheet *sheet = import->sheet;
    Source time = {0}, labels;
    SheetColumn *frames = NULL;
    for (const char *const *name = TIME_NAMES; *name && !time.from; name++)
        if (!import_find_source(import, *name, MATCH_ANY_CASE, &time))
            return false;
    time.name = "t";
    sheet->provenance.in_frames = !time.from && !import->scene && sheet->provenance.format;
    if (sheet->provenance.in_frames)
        context_warn(
            import->context,
            "%s gives no rate, so t counts frames; a scene's `recording: {rate: HZ}` makes "
            "it seconds",
            sheet->path);
    else if (!time.from && !(import->rules->rate > 0))
        return FAIL_INPUT(import->context,
                          "%s: there is no time column among: %s. Name it t; or in the scene write "
                          "recording: {columns: {t: NAME}}, or recording: {rate: HZ} for evenly "
                          "spaced rows",
                          sheet_header_place(sheet).text, sheet_headers(sheet).text);
    return (time.from || sheet_find(import->context, sheet, "frame", MATCH_ANY_CASE, &frames)) &&
           import_find_source(import, "trajectory", MATCH_ANY_CASE, &labels) &&
           create_recording(import, time.from ? time.from : frames, labels.from) &&
           read_times(import, &time, frames);
}
