// Keeps the rows that the caller's selection and the scene's `begin` ask for.
#include <math.h>
#include <string.h>

#include "format/recording/import.h"

static const double TIME_SLACK = 1e-9; // s; so that a bound of 0.3 keeps the row at 3 * 0.1

// Marks the trajectories that one item of the list names: a label, a number or a range.
static bool choose_item(Import *import, char *item, bool *chosen) {
    const Recording *recording = import->recording;
    double low = NAN, high = NAN, number;
    char *dash = *item ? strchr(item + 1, '-') : NULL;
    if (text_to_number(item, &low)) {
        high = low;
    } else if (dash) {
        *dash = '\0';
        if (!text_to_number(item, &low) || !text_to_number(dash + 1, &high))
            low = high = NAN;
        *dash = '-';
    }
    bool matched = false;
    for (int i = 0; i < recording->trajectory_count; i++) {
        const char *label = recording->trajectories[i].label;
        if (strcmp(label, item) == 0 ||
            (text_to_number(label, &number) && number >= low && number <= high))
            matched = chosen[i] = true;
    }
    if (matched)
        return true;
    if (!*item || low > high)
        return FAIL_INPUT(import->context,
                          "--trajectories \"%s\" has %s; write labels and rising ranges, such as "
                          "0-99,120",
                          import->selection->trajectories,
                          *item ? "a range that runs backwards" : "an empty item");
    context_warn(import->context, "%s has no trajectory %s", recording->path, item);
    return true;
}

static bool choose_trajectories(Import *import, bool *chosen) {
    char *list = arena_format(&import->sheet->arena, "%s", import->selection->trajectories);
    if (!list)
        return FAIL_MEMORY(import->context);
    for (char *item; (item = strsep(&list, ","));) {
        item += strspn(item, " ");
        for (size_t length = strlen(item); length && item[length - 1] == ' ';)
            item[--length] = '\0';
        if (!choose_item(import, item, chosen))
            return false;
    }
    if (import->selection->may_miss)
        return true;
    Phrase labels = {""};
    for (int i = 0; i < import->recording->trajectory_count; i++) {
        if (chosen[i])
            return true;
        phrase_list(&labels, import->recording->trajectories[i].label);
    }
    return FAIL_INPUT(import->context,
                      "%s: --trajectories \"%s\" selects nothing; choose among: %s",
                      import->recording->path, import->selection->trajectories, labels.text);
}

static bool find_begin(Import *import, const char *label, double *begin) {
    const char *name = import->rules->begin_column;
    *begin = import->rules->begin;
    if (!name)
        return true;
    const Table *table = import->scene->table;
    int column = table ? table_column(table, name) : -1;
    if (column < 0)
        return FAIL_INPUT(import->context,
                          "%s: recording.begin needs a recording.table with the column \"%s\"",
                          import->scene->path, name);
    int row = table_row(table, label);
    if (row < 0)
        return FAIL_INPUT(import->context,
                          "%s has no row for trajectory %s of %s; add one, or leave that "
                          "trajectory out with --trajectories",
                          table->path, label, import->recording->path);
    size_t cell = (size_t)row * (size_t)table->column_count + (size_t)column;
    *begin = *table->cells[cell] ? table->numbers[cell] : -INFINITY;
    return !isnan(*begin) ||
           FAIL_INPUT(import->context,
                      "%s:%d: \"%.80s\" in column %s is not a time; write seconds, or leave it "
                      "empty to keep every row",
                      table->path, table->lines[row], table->cells[cell], name);
}

// Gives the row at place `first` what earlier rows say about it: the last value, or with
// `interpolate`, the value on the way from that one to the next.
static void carry_value(const double *time, const Trajectory *trajectory, size_t first,
                        bool interpolate, double *values) {
    const size_t *rows = trajectory->rows;
    size_t before = first, after = first;
    while (before > 0 && isnan(values[rows[before]]))
        before--;
    while (interpolate && after + 1 < trajectory->row_count && isnan(values[rows[after]]))
        after++;
    double value = values[rows[before]], change = values[rows[after]] - value;
    if (after > first && !isnan(change))
        value += change * (time[rows[first]] - time[rows[before]]) /
                 (time[rows[after]] - time[rows[before]]);
    values[rows[first]] = value;
}

typedef enum { CARRY_NOTHING, CARRY_LAST_VALUE, CARRY_INTERPOLATED } Carry;

// Inputs, and the columns of driven bodies, still hold after the rows that gave them.
static void choose_carries(const Import *import, Carry *carries) {
    const Recording *recording = import->recording;
    for (int i = 0; i < recording->column_count; i++)
        carries[i] = name_is_input(recording->columns[i].name) ? CARRY_LAST_VALUE : CARRY_NOTHING;
    for (int i = 0; i < import->signals.count; i++) {
        const Signal *signal = &import->signals.items[i];
        if (signal->marker >= 0 || signal->body == WORLD ||
            import->scene->bodies[signal->body].motion != MOTION_DRIVEN)
            continue;
        bool wraps = signal->kind == SIGNAL_ORIENTATION || signal->kind == SIGNAL_ANGLE;
        for (int axis = 0; axis < signal->width; axis++)
            for (int column = 0; column < recording->column_count; column++)
                if (strcmp(recording->columns[column].name, signal->columns[axis]) == 0)
                    carries[column] = wraps ? CARRY_LAST_VALUE : CARRY_INTERPOLATED;
    }
}

static void carry_forces(const Trajectory *trajectory, size_t first, const Cloud *cloud) {
    size_t width = 3 * (size_t)cloud->point_count;
    double *values = (double *)cloud->values, *kept = values + trajectory->rows[first] * width;
    for (size_t before = first; before-- > 0;)
        for (size_t k = 0; k < width; k++)
            if (isnan(kept[k]))
                kept[k] = values[trajectory->rows[before] * width + k];
}

static void narrow(Recording *recording, const Carry *carries, double from, double to,
                   Trajectory *trajectory) {
    size_t first = 0, end = trajectory->row_count;
    while (first < end && recording->time[trajectory->rows[first]] < from - TIME_SLACK)
        first++;
    while (first < end && recording->time[trajectory->rows[end - 1]] > to + TIME_SLACK)
        end--;
    for (int i = 0; first > 0 && first < end && i < recording->column_count; i++)
        if (carries[i] != CARRY_NOTHING)
            carry_value(recording->time, trajectory, first, carries[i] == CARRY_INTERPOLATED,
                        recording->columns[i].values);
    for (int i = 0; first < end && i < recording->cloud_count; i++)
        if (name_is_cloud_input(recording->clouds[i].name))
            carry_forces(trajectory, first, &recording->clouds[i]);
    trajectory->rows += first;
    trajectory->row_count = end - first;
}

bool import_select(Import *import) {
    Recording *recording = import->recording;
    const Selection *selection = import->selection;
    bool *chosen = ARENA_NEW(&import->sheet->arena, bool, recording->trajectory_count);
    Carry *carries = ARENA_TAKE(&import->sheet->arena, Carry, recording->column_count);
    if (!chosen || !carries)
        return FAIL_MEMORY(import->context);
    if (selection->trajectories && !choose_trajectories(import, chosen))
        return false;
    choose_carries(import, carries);
    int kept = 0;
    double earliest = INFINITY, latest = -INFINITY, begin;
    for (int i = 0; i < recording->trajectory_count; i++) {
        Trajectory trajectory = recording->trajectories[i];
        if (selection->trajectories && !chosen[i])
            continue;
        if (!find_begin(import, trajectory.label, &begin))
            return false;
        earliest = fmin(earliest, recording->time[trajectory.rows[0]]);
        latest = fmax(latest, recording->time[trajectory.rows[trajectory.row_count - 1]]);
        narrow(recording, carries, fmax(begin, selection->from), selection->to, &trajectory);
        if (trajectory.row_count)
            recording->trajectories[kept++] = trajectory;
    }
    recording->trajectory_count = kept;
    bool missed = earliest > latest;
    return kept || missed ||
           FAIL_INPUT(import->context,
                      "%s: no rows are selected, as t runs from %.10g to %.10g s; widen "
                      "--from and --to, or the scene's recording.begin",
                      recording->path, earliest, latest);
}

bool import_drop_unlisted_rows(Import *import) {
    Recording *recording = import->recording;
    Trajectory *end = recording->trajectories + recording->trajectory_count;
    size_t **entries = ARENA_NEW(&import->sheet->arena, size_t *, recording->row_count);
    if (!entries)
        return FAIL_MEMORY(import->context);
    for (Trajectory *trajectory = recording->trajectories; trajectory < end; trajectory++)
        for (size_t i = 0; i < trajectory->row_count; i++)
            entries[trajectory->rows[i]] = &trajectory->rows[i];
    size_t kept = 0;
    for (size_t row = 0; row < recording->row_count; row++) {
        if (!entries[row])
            continue;
        recording->time[kept] = recording->time[row];
        for (int i = 0; kept < row && i < recording->column_count; i++)
            recording->columns[i].values[kept] = recording->columns[i].values[row];
        for (int i = 0; kept < row && i < recording->cloud_count; i++) {
            Vec3 *values = recording->clouds[i].values;
            size_t count = (size_t)recording->clouds[i].point_count;
            memcpy(values + kept * count, values + row * count, count * sizeof *values);
        }
        *entries[row] = kept++;
    }
    recording->row_count = kept;
    return true;
}
