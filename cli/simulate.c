#include "print.h"
#include "run.h"

static bool simulate(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (!run_read_scene(run, arguments->files[0]) || !run_check_recording_output(run))
        return false;
    vv_simulate_options options = VV_SIMULATE_DEFAULTS;
    options.energy = arguments->energy;
    options.rate = given_or(arguments->rate, options.rate);
    if (arguments->inputs && !(options.inputs = run_read_recording(run, arguments->inputs)))
        return false;
    vv_recording **motion = run_new_recording(run);
    return run_check(
               run, vv_simulate(run->context, run->scene, arguments->duration, &options, motion)) &&
           run_write_recording(run, *motion);
}

static const struct argp_option FLAGS[] = {
    {"duration", FLAG_DURATION, "S", 0, "Seconds to simulate", 0},
    {"rate", FLAG_RATE, "HZ", 0, "Rows per second (default 100)", 0},
    {"inputs", FLAG_INPUTS, "REC", 0, "A recording of forces, torques and driven bodies", 0},
    {"energy", FLAG_ENERGY, NULL, 0, "Add the energy.* columns", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The recording to write: .csv or .npz", 0},
    {0}};

const Command COMMAND_SIMULATE = {
    .name = "simulate",
    .summary = "run a scene from its written state",
    .usage = "SCENE --duration S [--rate HZ] [--inputs REC] [--energy] -o OUT",
    .help = "Runs the scene from its written state, and records every body and marker."
            "\vExample:\n  visviva simulate scene.yaml --duration 2 -o motion.csv",
    .flags = FLAGS,
    .required = {FLAG_DURATION, FLAG_OUTPUT},
    .least_files = 1,
    .most_files = 1,
    .run = simulate,
    .print = print_written,
};
