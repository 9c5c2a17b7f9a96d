#include "print.h"
#include "run.h"

static bool score(Run *run) {
    const Arguments *arguments = &run->arguments;
    vv_recording **prediction = run_new_recording(run);
    if (!run_read_scene(run, arguments->scene) ||
        !run_check(run, vv_recording_read_prediction(run->context, arguments->files[0],
                                                     &arguments->reading, prediction)))
        return false;
    const vv_recording *measured = run_read_recording(run, arguments->files[1]);
    vv_score *errors = NULL;
    char *json;
    bool done = measured &&
                run_check(run, vv_score_prediction(run->context, *prediction, measured, &errors)) &&
                run_describe(run, vv_score_describe(run->context, errors, &json), &json);
    vv_score_free(errors);
    return done;
}

static void print_score(const json_t *result) {
    fputs("Mean error over ", stdout);
    print_extent(result);
    puts(":");
    print_errors(json_object_get(result, "errors"));
}

static const struct argp_option FLAGS[] = {
    {"scene", FLAG_SCENE, "SCENE", 0, "Map REC by this scene's `recording:` block", 0}, {0}};

const Command COMMAND_SCORE = {
    .name = "score",
    .summary = "measure the errors of a prediction",
    .usage = "PREDICTION REC [--scene SCENE]",
    .help = "Matches rows by trajectory and time, and averages distances and angles over time, "
            "then over trajectories. Where there is a column `predicted`, only its rows count."
            "\vExample:\n  visviva score prediction.csv new.csv",
    .flags = FLAGS,
    .least_files = 2,
    .most_files = 2,
    .run = score,
    .print = print_score,
};
