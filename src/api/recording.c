#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/call.h"
#include "api/handles.h"
#include "format/recording/recording_file.h"

bool recording_hand_over(Context *context, Recording *recording, vv_recording **handle) {
    if (!recording)
        return false;
    if (!recording->trajectory_count) { // the selection was allowed to miss
        recording_free(recording);
        *handle = NULL;
        return true;
    }
    *handle = malloc(sizeof **handle);
    if (!*handle) {
        recording_free(recording);
        return FAIL_MEMORY(context);
    }
    (*handle)->recording = recording;
    return true;
}

typedef struct {
    const Scene *scene;
    Selection selection;
} Reading;

static bool take_reading(Context *context, const vv_read_options *options, Reading *reading) {
    vv_read_options chosen = VV_READ_DEFAULTS;
    if (!call_take_options(context, &chosen, options))
        return false;
    if (!(chosen.from <= chosen.to))
        return FAIL_INPUT(context, "no time lies from %g s to %g s; `from` must not be after `to`",
                          chosen.from, chosen.to);
    *reading = (Reading){chosen.scene ? chosen.scene->scene : NULL,
                         {chosen.trajectories, chosen.from, chosen.to, chosen.may_miss,
                          .to_show = chosen.to_show != 0}};
    return true;
}

typedef Recording *FileReader(Context *, const char *, const Scene *, const Selection *);

static vv_status read_file(vv_context *context, FileReader *read, const char *path,
                           const vv_read_options *options, vv_recording **recording) {
    Context *call = call_begin(context);
    Reading reading;
    if (!RESULT(call, recording) || !GIVEN(call, path) || !take_reading(call, options, &reading))
        return call_end(call, false);
    Recording *made = read(call, path, reading.scene, &reading.selection);
    return call_end(call, recording_hand_over(call, made, recording));
}

vv_status vv_recording_read(vv_context *context, const char *path, const vv_read_options *options,
                            vv_recording **recording) {
    return read_file(context, recording_read, path, options, recording);
}

vv_status vv_recording_read_prediction(vv_context *context, const char *path,
                                       const vv_read_options *options, vv_recording **recording) {
    return read_file(context, recording_read_unmapped, path, options, recording);
}

static bool take_array(Context *context, const vv_array *given, RecordingArray *array) {
    if (!given->name)
        return FAIL_INPUT(context, "an array has no name");
    const size_t *shape = given->shape;
    int axes = 0;
    while (axes < 4 && shape[axes])
        axes++;
    bool is_cloud = axes > 2;
    if (!axes || (is_cloud ? shape[axes - 1] != 3 : shape[2] || shape[3]))
        return FAIL_INPUT(context,
                          "the array `%s` must have the shape (rows) or (trajectories, rows), "
                          "with at least one row; or for points, (rows, points, 3) or "
                          "(trajectories, rows, points, 3)",
                          given->name);
    bool has_axis = axes % 2 == 0;
    size_t points = is_cloud ? shape[axes - 2] : 0;
    *array = (RecordingArray){given->name,     given->values, has_axis ? shape[0] : 0,
                              shape[has_axis], given->texts,  points};
    if (!call_check_size(context, (double)shape[0] * (has_axis ? (double)shape[1] : 1),
                         is_cloud ? 3 * (double)points : 1))
        return false;
    if (is_cloud && !given->values)
        return FAIL_INPUT(context, "the array of points `%s` must have values", given->name);
    if (!given->values == !given->texts)
        return FAIL_INPUT(context, "the array `%s` must have either values or texts", given->name);
    for (size_t i = 0; given->texts && i < shape[0] * (has_axis ? shape[1] : 1); i++)
        if (!given->texts[i])
            return FAIL_INPUT(context, "text %zu of the array `%s` is NULL", i, given->name);
    return true;
}

vv_status vv_recording_from_arrays(vv_context *context, const vv_array *arrays, size_t count,
                                   const vv_read_options *options, vv_recording **recording) {
    Context *call = call_begin(context);
    Reading reading;
    if (!RESULT(call, recording) || !GIVEN(call, arrays) ||
        !take_reading(call, options, &reading) ||
        !call_check_positive(call, "the number of arrays", (double)count, INT_MAX))
        return call_end(call, false);
    Arena arena = {0};
    RecordingArray *taken = ARENA_TAKE(&arena, RecordingArray, count);
    bool done = taken || FAIL_MEMORY(call);
    for (size_t i = 0; done && i < count; i++)
        done = take_array(call, &arrays[i], &taken[i]);
    Recording *made = done ? recording_from_arrays(call, "arrays", taken, (int)count, reading.scene,
                                                   &reading.selection)
                           : NULL;
    arena_free(&arena);
    return call_end(call, recording_hand_over(call, made, recording));
}

vv_status vv_recording_write(vv_context *context, const vv_recording *recording, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, recording) && GIVEN(call, path) &&
                              recording_write(call, recording->recording, path));
}

vv_status vv_recording_check_output(vv_context *context, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, path) && recording_check_output(call, path));
}

void vv_recording_free(vv_recording *recording) {
    if (recording)
        recording_free(recording->recording);
    free(recording);
}

size_t vv_recording_row_count(const vv_recording *recording) {
    return recording ? recording->recording->row_count : 0;
}

size_t vv_recording_column_count(const vv_recording *recording) {
    return recording ? 1 + (size_t)recording->recording->column_count : 0;
}

const char *vv_recording_column_name(const vv_recording *recording, size_t index) {
    if (index >= vv_recording_column_count(recording))
        return NULL;
    return index == 0 ? "t" : recording->recording->columns[index - 1].name;
}

const double *vv_recording_column(const vv_recording *recording, const char *name) {
    if (!recording || !name)
        return NULL;
    return strcmp(name, "t") == 0 ? recording->recording->time
                                  : recording_column(recording->recording, name);
}

size_t vv_recording_cloud_count(const vv_recording *recording) {
    return recording ? (size_t)recording->recording->cloud_count : 0;
}

const char *vv_recording_cloud_name(const vv_recording *recording, size_t index) {
    return index < vv_recording_cloud_count(recording) ? recording->recording->clouds[index].name
                                                       : NULL;
}

const double *vv_recording_cloud(const vv_recording *recording, const char *name,
                                 size_t *point_count) {
    const Cloud *cloud =
        recording && name ? recording_cloud(recording->recording, name, NULL) : NULL;
    if (point_count)
        *point_count = cloud ? (size_t)cloud->point_count : 0;
    return cloud ? (const double *)cloud->values : NULL;
}

size_t vv_recording_trajectory_count(const vv_recording *recording) {
    return recording ? (size_t)recording->recording->trajectory_count : 0;
}

static Trajectory trajectory_at(const vv_recording *recording, size_t index) {
    return index < vv_recording_trajectory_count(recording)
               ? recording->recording->trajectories[index]
               : (Trajectory){0};
}

const char *vv_recording_trajectory_label(const vv_recording *recording, size_t index) {
    return trajectory_at(recording, index).label;
}

const size_t *vv_recording_trajectory_rows(const vv_recording *recording, size_t index,
                                           size_t *count) {
    Trajectory trajectory = trajectory_at(recording, index);
    if (count)
        *count = trajectory.row_count;
    return trajectory.rows;
}
