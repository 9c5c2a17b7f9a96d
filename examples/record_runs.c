// Records runs of a scene as a camera would: positions and angles with noise, and no velocities.
// One start state differs between the runs.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <visviva.h>

enum { MOST_COLUMNS = 256, MOST_RUNS = 1000 };
static const double POSITION_NOISE = 0.0005, ANGLE_NOISE = 0.005; // m, rad

typedef struct {
    const char *varied;
    double spread, duration;
    size_t runs;
    const char *output;
} Request;

// Uniform, with mean 0 and variance 1.
static double noise(void) {
    return sqrt(12) * (drand48() - 0.5);
}

static bool is_seen(const char *column) {
    const char *ending = strrchr(column, '.');
    return ending && (strlen(ending) == 2 || strcmp(ending, ".angle") == 0);
}

// `outputs` is [run][row][column].
static vv_status write_runs(const Request *request, const char *const *columns, size_t count,
                            size_t rows, const double *outputs) {
    FILE *file = fopen(request->output, "w");
    if (!file)
        return VV_FAILED;
    fputs("trajectory,t", file);
    for (size_t c = 0; c < count; c++)
        fprintf(file, ",%s", columns[c]);
    for (size_t k = 0; k < request->runs * rows; k++) {
        double time = fmin((double)(k % rows) / VV_ROLLOUT_DEFAULTS.rate, request->duration);
        fprintf(file, "\n%zu,%g", k / rows, time);
        for (size_t c = 0; c < count; c++)
            fprintf(file, ",%.6f",
                    *outputs++ +
                        noise() * (strstr(columns[c], ".angle") ? ANGLE_NOISE : POSITION_NOISE));
    }
    fputc('\n', file);
    return fclose(file) == 0 ? VV_OK : VV_FAILED;
}

static vv_status record(vv_context *context, const vv_scene *scene, const vv_recording *sample,
                        const Request *request) {
    const char *varied[] = {request->varied, NULL}, *columns[MOST_COLUMNS + 1] = {0};
    size_t count = 0;
    for (size_t c = 0; c < vv_recording_column_count(sample) && count < MOST_COLUMNS; c++)
        if (is_seen(vv_recording_column_name(sample, c)))
            columns[count++] = vv_recording_column_name(sample, c);
    vv_rollout *rollout;
    vv_status status =
        vv_rollout_create(context, scene, request->duration, varied, columns, NULL, &rollout);
    if (status != VV_OK)
        return status;
    size_t size = vv_rollout_value_count(rollout), rows = vv_rollout_row_count(rollout);
    double *values = calloc(request->runs * (size + rows * count), sizeof *values);
    double *outputs = values ? values + request->runs * size : NULL;
    for (size_t i = 0; values && i < request->runs * size; i++)
        values[i] = vv_rollout_variable(rollout, 0)->values[i % size] + request->spread * noise();
    status = values ? vv_rollout_run(context, rollout, request->runs, values, outputs) : VV_FAILED;
    if (status == VV_OK && (status = write_runs(request, columns, count, rows, outputs)) != VV_OK)
        perror(request->output);
    free(values);
    vv_rollout_free(rollout);
    return status;
}

int main(int count, char **words) {
    size_t runs = count == 7 ? strtoul(words[4], NULL, 10) : 0;
    if (runs == 0 || runs > MOST_RUNS) {
        fputs("Usage: record_runs SCENE VARIED SPREAD RUNS SECONDS OUT.csv\n", stderr);
        return VV_BAD_INPUT;
    }
    Request request = {words[2], strtod(words[3], NULL), strtod(words[5], NULL), runs, words[6]};
    srand48(1);
    vv_context *context = vv_context_create();
    vv_scene *scene = NULL;
    vv_recording *sample = NULL; // for the names of the columns
    vv_status status = vv_scene_read(context, words[1], &scene);
    if (status == VV_OK)
        status = vv_simulate(context, scene, 0, NULL, &sample);
    if (status == VV_OK)
        status = record(context, scene, sample, &request);
    if (*vv_context_message(context))
        fprintf(stderr, "record_runs: %s\n", vv_context_message(context));
    vv_recording_free(sample);
    vv_scene_free(scene);
    vv_context_free(context);
    return (int)status;
}
