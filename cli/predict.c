#include "print.h"
#include "run.h"

static bool predict(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (!run_read_scene(run, arguments->files[0]) || !run_check_recording_output(run))
        return false;
    const vv_recording *past = run_read_recording(run, arguments->files[1]);
    if (!past)
        return false;
    vv_predict_options options = VV_PREDICT_DEFAULTS;
    options.energy = arguments->energy;
    options.samples = (int64_t)given_or(arguments->samples, 0);
    options.observe = given_or(arguments->observe, options.observe);
    options.duration = given_or(arguments->duration, options.duration);
    vv_recording **prediction = run_new_recording(run);
    return run_check(run, vv_predict(run->context, run->scene, past, &options, prediction)) &&
           run_write_recording(run, *prediction);
}

static const struct argp_option FLAGS[] = {
    {"observe", FLAG_OBSERVE, "S", 0, "Use only the first S seconds of each trajectory", 0},
    {"duration", FLAG_DURATION, "S", 0, "Append S seconds of rows", 0},
    {"samples", FLAG_SAMPLES, "N", 0, "Add N random runs, and their 5%, 50% and 95% quantiles", 0},
    {"energy", FLAG_ENERGY, NULL, 0, "Add the energy.* columns", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The prediction to write: .csv or .npz", 0},
    {0}};

const Command COMMAND_PREDICT = {
    .name = "predict",
    .summary = "continue each trajectory of a recording",
    .usage = "SCENE REC [--observe S] [--duration S] [--samples N] [--energy] -o OUT",
    .help = "Estimates each trajectory's state at its last measured row, and runs open loop "
            "through the later rows, where the column `predicted` is 1."
            "\vExample:\n  visviva predict fitted.yaml new.csv --observe 0.1 -o prediction.csv",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 2,
    .most_files = 2,
    .run = predict,
    .print = print_written,
};
