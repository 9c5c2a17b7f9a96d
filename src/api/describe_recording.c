#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"
#include "format/recording/recording_file.h"
#include "math/statistics.h"

// The mean of the steps near the median: gaps are left out, and rounded times average out.
static double typical_step(double *steps, size_t count) {
    double median = order_statistic(steps, count, count / 2), sum = 0, near = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(steps[i] - median) <= 0.4 * median) {
            sum += steps[i];
            near++;
        }
    return sum / near;
}

bool recording_typical_rate(Context *context, const Recording *recording, double *rate) {
    double *steps = malloc((recording->row_count + 1) * sizeof *steps);
    if (!steps)
        return FAIL_MEMORY(context);
    size_t count = 0;
    for (int k = 0; k < recording->trajectory_count; k++) {
        const size_t *rows = recording->trajectories[k].rows;
        for (size_t i = 1; i < recording->trajectories[k].row_count; i++)
            steps[count++] = recording->time[rows[i]] - recording->time[rows[i - 1]];
    }
    *rate = count ? 1 / typical_step(steps, count) : NAN;
    free(steps);
    if (fabs(*rate - round(*rate)) < 1e-4 * *rate)
        *rate = round(*rate);
    return true;
}

static json_t *describe_column(const double *values, size_t count) {
    double low = INFINITY, high = -INFINITY;
    json_int_t missing = 0;
    for (size_t row = 0; row < count; row++) {
        low = smaller(values[row], low);
        high = larger(values[row], high);
        missing += isnan(values[row]) != 0;
    }
    return json_pack("{so so sI}", "min", json_finite(low), "max", json_finite(high), "missing",
                     missing);
}

static double longest_duration(const Recording *recording) {
    double longest = 0;
    for (int k = 0; k < recording->trajectory_count; k++) {
        const Trajectory *run = &recording->trajectories[k];
        const double *time = recording->time;
        longest = fmax(longest, time[run->rows[run->row_count - 1]] - time[run->rows[0]]);
    }
    return longest;
}

static json_t *describe_recording(const vv_recording *handle, double rate) {
    const Recording *recording = handle->recording;
    json_t *columns = json_array(), *ranges = json_object(), *points = json_object();
    if (recording->labelled)
        json_push(&columns, json_text("trajectory"));
    for (size_t i = 0; i < vv_recording_column_count(handle); i++) {
        const char *name = vv_recording_column_name(handle, i);
        const double *values = i == 0 ? recording->time : recording->columns[i - 1].values;
        json_push(&columns, json_text(name));
        json_put(&ranges, name, describe_column(values, recording->row_count));
    }
    for (int i = 0; i < recording->cloud_count; i++) {
        const Cloud *cloud = &recording->clouds[i];
        size_t count = 3 * recording->row_count * (size_t)cloud->point_count;
        json_push(&columns, json_text(cloud->name));
        json_put(&ranges, cloud->name, describe_column((const double *)cloud->values, count));
        json_put(&points, cloud->name, json_integer(cloud->point_count));
    }
    const Provenance *provenance = &recording->provenance;
    json_t *description = json_pack(
        "{si sI so so so so so}", "trajectories", recording->trajectory_count, "rows",
        (json_int_t)recording->row_count, "rate", json_finite(provenance->in_frames ? NAN : rate),
        "duration", json_finite(longest_duration(recording)), "columns", columns, "ranges", ranges,
        "points", points);
    if (provenance->format)
        json_put(&description, "format", json_text(provenance->format));
    if (provenance->unmapped) {
        char *block = recording_suggest_block(recording);
        json_put(&description, "recording", block ? json_text(block) : NULL);
        free(block);
    }
    return description;
}

vv_status vv_recording_describe(vv_context *context, const vv_recording *recording, char **json) {
    Context *call = call_begin(context);
    double rate;
    return call_end(call, RESULT(call, json) && GIVEN(call, recording) &&
                              recording_typical_rate(call, recording->recording, &rate) &&
                              json_hand_over(call, describe_recording(recording, rate), json));
}
