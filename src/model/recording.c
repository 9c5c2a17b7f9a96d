#include "model/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Recording *recording_create(size_t row_count, int trajectory_count) {
    Recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return NULL;
    recording->path = "recording";
    recording->row_count = row_count;
    recording->trajectory_count = trajectory_count;
    recording->time = ARENA_NEW(&recording->arena, double, row_count);
    recording->trajectories = ARENA_NEW(&recording->arena, Trajectory, trajectory_count);
    if (!recording->time || !recording->trajectories) {
        recording_free(recording);
        return NULL;
    }
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording)
        return;
    free(recording->columns);
    arena_free(&recording->arena);
    free(recording);
}

double *recording_add_column(Recording *recording, const char *name) {
    Column column = {arena_format(&recording->arena, "%s", name),
                     ARENA_TAKE(&recording->arena, double, recording->row_count)};
    if (!column.name || !column.values ||
        !ARRAY_RESERVE(recording->columns, recording->column_capacity, recording->column_count + 1))
        return NULL;
    for (size_t row = 0; row < recording->row_count; row++)
        column.values[row] = NAN;
    recording->columns[recording->column_count++] = column;
    return column.values;
}

double *recording_column(const Recording *recording, const char *name) {
    for (int i = 0; i < recording->column_count; i++)
        if (strcmp(recording->columns[i].name, name) == 0)
            return recording->columns[i].values;
    return NULL;
}

double *recording_sibling(const Recording *recording, const char *name, const char *ending,
                          int *place) {
    enum { LOOK_BACK = 16 }; // more than the columns of one body
    size_t owner_length = (size_t)(strrchr(name, '.') + 1 - name);
    double *found = NULL;
    int count = recording->column_count, start = *place > LOOK_BACK ? *place - LOOK_BACK : 0;
    for (int i = start; i < start + count; i++) {
        const Column *column = &recording->columns[i < count ? i : i - count];
        if (strncasecmp(column->name, name, owner_length) != 0 ||
            strcasecmp(column->name + owner_length, ending) != 0)
            continue;
        found = column->values;
        *place = (int)(column - recording->columns);
        if (strncmp(column->name, name, owner_length) == 0)
            break;
    }
    return found;
}

int table_row(const Table *table, const char *label) {
    for (int low = 0, high = table->row_count; low < high;) {
        int middle = (low + high) / 2, row = table->by_label[middle];
        int order = strcmp(table->labels[row], label);
        if (order == 0)
            return row;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

int table_column(const Table *table, const char *name) {
    int in_another_case = -1;
    for (int i = 0; i < table->column_count; i++) {
        if (strcmp(table->names[i], name) == 0)
            return i;
        if (strcasecmp(table->names[i], name) == 0)
            in_another_case = i;
    }
    return in_another_case;
}
