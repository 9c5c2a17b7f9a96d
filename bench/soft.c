// Soft bodies, as the first three tables of docs/soft-bodies.md. The first argument is the data
// folder; a second picks `drops` or `beam`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/statistics.h"
#include "support/files.h"
#include "support/fitting.h"
#include "support/shell.h"

static void run(const char *command, const char *first, const char *second) {
    Outcome outcome = shell_run("first='%s' second='%s'; %s", first, second, command);
    if (outcome.status) {
        fputs(outcome.errors, stderr);
        exit(1);
    }
    outcome_free(&outcome);
}

// mm: over the nodes of each body, and then over the bodies.
static double drop_error(const char *material, const char *set) {
    run("visviva predict $first.fitted.yaml $second-check.npz --observe 0 -o ahead.npz && ln -sf "
        "$second-check.npz truth.npz",
        material, set);
    json_t *score = shell_json(0, "visviva score ahead.npz truth.npz"),
           *errors = json_at(score, "errors"), *error;
    const char *name;
    double sum = 0;
    json_object_foreach(errors, name, error) {
        sum += json_number_at(error, "position");
    }
    sum /= (double)json_object_size(errors);
    json_decref(score);
    return 1000 * sum;
}

static void fit_drops(const char *name, const char *material) {
    run("sed \"s/{kind: network}}/$second/\" drops.yaml > $first.yaml", name, material);
    double start = wall_seconds();
    run("visviva fit $first.yaml *-train.npz -o $first.fitted.yaml --time-limit 600", name, "");
    printf("| `%s` | %.0f s |", name, wall_seconds() - start);
    for (const char *const *set = (const char *const[]){"cube", "bar", "ell", "pair", NULL}; *set;
         set++)
        printf(" %.1f |", drop_error(name, *set));
    putchar('\n');
    fflush(stdout);
}

static void time_five_bodies(void) {
    enum { REPEATS = 9, SECONDS = 2 };
    vv_context *context = vv_context_create();
    vv_context_options one_thread = VV_CONTEXT_DEFAULTS;
    vv_simulate_options frames = VV_SIMULATE_DEFAULTS;
    one_thread.threads = 1;
    frames.rate = 24;
    vv_scene *scene;
    double times[2][REPEATS];
    if (vv_context_configure(context, &one_thread) || vv_scene_read(context, "five.yaml", &scene))
        exit(1);
    for (int k = 0; k < REPEATS; k++) {
        vv_recording *motion;
        double start = wall_seconds();
        if (vv_simulate(context, scene, SECONDS, &frames, &motion))
            exit(1);
        times[0][k] = wall_seconds() - start;
        vv_recording_free(motion);
        start = wall_seconds();
        run("visviva simulate five.yaml --duration 2 --rate 24 --threads 1 -o five.npz", "", "");
        times[1][k] = wall_seconds() - start;
    }
    printf("\nFive bodies run %.1f times as fast as real time; the whole command %.1f times.\n",
           SECONDS / quantile(times[0], REPEATS, 0.5), SECONDS / quantile(times[1], REPEATS, 0.5));
    vv_scene_free(scene);
    vv_context_free(context);
}

typedef struct {
    double sag, frequency; // mm, Hz
} Ringing;

// Of the three tip markers' mean height. The frequency is from its first three swings.
static Ringing measure_ringing(const vv_recording *recording, size_t trajectory) {
    enum { LAST_ROWS = 50, CROSSINGS = 7 };
    size_t count;
    const size_t *rows = vv_recording_trajectory_rows(recording, trajectory, &count);
    const double *time = vv_recording_column(recording, "t");
    double *heights = calloc(count, sizeof *heights), rest = 0, crossings[CROSSINGS] = {0};
    for (const char *const *name = (const char *const[]){"tip1.z", "tip2.z", "tip3.z", NULL}; *name;
         name++)
        for (size_t k = 0; k < count; k++)
            heights[k] += vv_recording_column(recording, *name)[rows[k]] / 3;
    for (size_t k = count - LAST_ROWS; k < count; k++)
        rest += heights[k] / LAST_ROWS;
    for (size_t k = 1, found = 0; k < count && found < CROSSINGS; k++)
        if ((heights[k - 1] - rest) * (heights[k] - rest) < 0)
            crossings[found++] = time[rows[k - 1]] + (time[rows[k]] - time[rows[k - 1]]) *
                                                         (heights[k - 1] - rest) /
                                                         (heights[k - 1] - heights[k]);
    Ringing ringing = {1000 * (heights[0] - rest),
                       (CROSSINGS - 1) / 2.0 / (crossings[CROSSINGS - 1] - crossings[0])};
    free(heights);
    return ringing;
}

static void fit_beam(const char *nodes) {
    run("sed \"s/nodes: 400/nodes: $first/\" beam.yaml > filled.yaml", nodes, "");
    json_t *fit = shell_json(
        0,
        "visviva fit filled.yaml markers.csv --trajectories 0-3 -o fitted.yaml --time-limit 300");
    printf("| %s | %.0f s | %.0f Pa |", nodes, json_number_at(fit, "seconds"),
           json_number_at(fit, "parameters/materials.silicone.young/value"));
    json_decref(fit);
    vv_context *context = vv_context_create();
    vv_read_options heavy = VV_READ_DEFAULTS;
    vv_scene *scene;
    vv_recording *measured, *predicted;
    heavy.trajectories = "4-5";
    if (vv_scene_read(context, "fitted.yaml", &scene))
        exit(1);
    heavy.scene = scene;
    if (vv_recording_read(context, "markers.csv", &heavy, &measured) ||
        vv_predict(context, scene, measured,
                   &(vv_predict_options){sizeof(vv_predict_options), .observe = 0}, &predicted))
        exit(1);
    for (size_t k = 0; k < 2; k++) {
        Ringing ours = measure_ringing(predicted, k), truth = measure_ringing(measured, k);
        printf(" %.2f mm (%.2f), %.3f Hz (%.3f) |", ours.sag, truth.sag, ours.frequency,
               truth.frequency);
    }
    putchar('\n');
    fflush(stdout);
    vv_recording_free(measured);
    vv_recording_free(predicted);
    vv_scene_free(scene);
    vv_context_free(context);
}

int main(int count, char **words) {
    char *data = count > 1 ? realpath(words[1], NULL) : NULL;
    const char *picked = count > 2 ? words[2] : "";
    void *folder = NULL;
    if (!data)
        return puts("\nSoft bodies were skipped: give the data sets' folder as DATA.") < 0;
    if (enter_temporary_folder(&folder))
        return 1;
    run("ln -s \"$first\"/soft-drops/*.np? \"$first\"/soft-beam/*.csv . && cp \"$second\"/* .",
        data, SOURCE_FOLDER "/examples/soft");
    if (strstr("drops", picked)) {
        printf("\n| material | time | cube | bar | ell | pair |\n|---|---|---|---|---|---|\n");
        fit_drops("network", "{kind: network}}");
        fit_drops("elastic", "{kind: elastic, young: {fit: 2.0e+4}, poisson: {fit: 0.2}, damping: "
                             "{fit: 0.001}}}\\ncontact: {friction: {fit: 0.5}}");
        fit_drops("springs", "{kind: springs, stiffness: {fit: 100}, damping: {fit: "
                             "0.1}}}\\ncontact: {friction: {fit: 0.5}}");
        time_five_bodies();
    }
    if (strstr("beam", picked)) {
        printf("\n| nodes | time | Young's modulus | first run (measured) | second run (measured) "
               "|\n|---|---|---|---|---|\n");
        fit_beam("400");
        fit_beam("800");
    }
    free(data);
    return leave_temporary_folder(&folder);
}
