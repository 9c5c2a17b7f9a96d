#include "print.h"
#include "render.h"
#include "run.h"

static bool convert(Run *run) {
    const Arguments *arguments = &run->arguments;
    const char *path = arguments->files[0];
    char *json;
    return run_protect(run, path) && run_protect(run, arguments->scene) &&
           run_read_scene(run, arguments->scene) &&
           run_describe(
               run,
               vv_file_convert(run->context, path, arguments->output, &arguments->reading, &json),
               &json);
}

static void print_convert(const json_t *result) {
    if (json_object_get(result, "times"))
        print_render(result);
    else if (json_object_get(result, "frames"))
        printf("Wrote %.0f frames of %.0f points to %s\n", number_at(result, "frames"),
               number_at(result, "points"), text_at(result, "output"));
    else
        print_written(result);
}

static const struct argp_option FLAGS[] = {
    {"scene", FLAG_SCENE, "SCENE", 0, "Keep this scene's columns, mapped to its names and SI", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The file to write: .csv, .npz or (with --scene) .glb", 0},
    {0}};

const Command COMMAND_CONVERT = {
    .name = "convert",
    .summary = "write a recording as CSV or npz, or an animated mesh as poses",
    .usage = "IN [--scene SCENE] -o OUT",
    .help = "Writes a recording, or a part of it, in the format that OUT's extension names. "
            "An animated glTF is sampled at 24 Hz into an npz of poses."
            "\vExample:\n  visviva convert tosses.csv --trajectories 0-9 -o tosses.npz",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 1,
    .most_files = 1,
    .run = convert,
    .print = print_convert,
};
