#include "print.h"
#include "render.h"
#include "run.h"

static bool update_original(Run *run, const char *path) {
    const Arguments *arguments = &run->arguments;
    char *json;
    if (arguments->scene)
        return run_fail(run, VV_BAD_INPUT, "--original goes with a scene as IN; remove --scene");
    return run_protect(run, path) && run_read_scene(run, path) &&
           run_describe(run, vv_scene_describe(run->context, run->scene, &json), &json) &&
           run_check(run, vv_scene_write(run->context, run->scene, arguments->original,
                                         arguments->output));
}

static bool convert(Run *run) {
    const Arguments *arguments = &run->arguments;
    const char *path = arguments->files[0];
    if (arguments->original)
        return update_original(run, path);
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
    else if (json_object_get(result, "bodies"))
        printf("Wrote %s\n", text_at(result, "output"));
    else if (json_object_get(result, "frames"))
        printf("Wrote %.0f frames of %.0f points to %s\n", number_at(result, "frames"),
               number_at(result, "points"), text_at(result, "output"));
    else
        print_written(result);
}

static const struct argp_option FLAGS[] = {
    {"scene", FLAG_SCENE, "SCENE", 0, "Keep this scene's columns, mapped to its names and SI", 0},
    {"original", FLAG_ORIGINAL, "ROBOT", 0,
     "Write this URDF or MJCF again, with the scene's numbers in it", 0},
    {"output", FLAG_OUTPUT, "OUT", 0,
     "The file to write: .csv, .npz or (with --scene) .glb; for a scene or a robot .yaml, .urdf or "
     ".xml",
     0},
    {0}};

const Command COMMAND_CONVERT = {
    .name = "convert",
    .summary = "change the format of a recording, a robot or an animated mesh",
    .usage = "IN [--scene SCENE] -o OUT",
    .help = "Writes a recording, or a part of it, in the format that OUT's extension names. "
            "An animated glTF is sampled at 24 Hz into an npz of poses. URDF and MJCF become a "
            "scene, and a scene becomes either, with warnings of what is lost."
            "\vExample:\n  visviva convert tosses.csv --trajectories 0-9 -o tosses.npz",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 1,
    .most_files = 1,
    .run = convert,
    .print = print_convert,
};
