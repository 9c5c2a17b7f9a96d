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
    free(recording->clouds);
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

Vec3 *recording_add_cloud(Recording *recording, const char *owner, const char *ending,
                          int point_count) {
    size_t count = recording->row_count * (size_t)point_count;
    Cloud cloud = {ending ? arena_format(&recording->arena, "%s.%s", owner, ending)
                          : arena_format(&recording->arena, "%s", owner),
                   ARENA_TAKE(&recording->arena, Vec3, count), point_count};
    if (!cloud.name || !cloud.values ||
        !ARRAY_RESERVE(recording->clouds, recording->cloud_capacity, recording->cloud_count + 1))
        return NULL;
    for (size_t k = 0; k < count; k++)
        cloud.values[k] = vec3(NAN, NAN, NAN);
    recording->clouds[recording->cloud_count++] = cloud;
    return cloud.values;
}

const Cloud *recording_cloud(const Recording *recording, const char *owner, const char *ending) {
    size_t length = strlen(owner);
    for (int k = 0; k < recording->cloud_count; k++) {
        const char *name = recording->clouds[k].name;
        if (strncmp(name, owner, length) == 0 &&
            (ending ? name[length] == '.' && strcmp(name + length + 1, ending) == 0
                    : !name[length]))
            return &recording->clouds[k];
    }
    return NULL;
}

bool cloud_has_values(const Recording *recording, const Cloud *cloud) {
    const double *values = (const double *)cloud->values;
    for (size_t k = 0; k < 3 * recording->row_count * (size_t)cloud->point_count; k++)
        if (!isnan(values[k]))
            return true;
    return false;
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
