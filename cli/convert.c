#include "print.h"
#include "run.h"

static bool convert(Run *run) {
    const char *path = run->arguments.files[0];
    if (is_scene_path(path))
        return run_fail(run, VV_BAD_INPUT, "%s is a scene; convert takes a CSV or npz recording",
                        path);
    if (!run_read_scene(run, run->arguments.scene) || !run_check_recording_output(run))
        return false;
    const vv_recording *recording = run_read_recording(run, path);
    return recording && run_write_recording(run, recording);
}

static const struct argp_option FLAGS[] = {
    {"scene", FLAG_SCENE, "SCENE", 0, "Keep this scene's columns, mapped to its names and SI", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The recording to write: .csv or .npz", 0},
    {0}};

const Command COMMAND_CONVERT = {
    .name = "convert",
    .summary = "write a recording as CSV or npz",
    .usage = "IN [--scene SCENE] -o OUT",
    .help = "Writes a recording, or a part of it, in the format that OUT's extension names."
            "\vExample:\n  visviva convert tosses.csv --trajectories 0-9 -o tosses.npz",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 1,
    .most_files = 1,
    .run = convert,
    .print = print_written,
};
