#include <fnmatch.h>

#include "print.h"
#include "render.h"
#include "run.h"

static bool convert_poses(Run *run, const char *path) {
    const Arguments *arguments = &run->arguments;
    if (arguments->scene || arguments->reading.trajectories || isfinite(arguments->reading.from) ||
        isfinite(arguments->reading.to))
        return run_fail(
            run, VV_BAD_INPUT,
            "%s gives poses; --scene, --trajectories, --from and --to go with a recording", path);
    char *json;
    return run_protect(run, path) &&
           run_describe(run, vv_poses_convert(run->context, path, arguments->output, &json), &json);
}

static bool convert(Run *run) {
    const char *path = run->arguments.files[0];
    if (is_scene_path(path))
        return run_fail(run, VV_BAD_INPUT,
                        "%s is a scene; convert takes a CSV or npz recording, or an animated glTF",
                        path);
    bool is_mesh = fnmatch("*.@(obj|stl|ply|gltf|glb)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    if (is_mesh || (!run->arguments.scene && vv_is_poses_archive(path)))
        return convert_poses(run, path);
    if (fnmatch("*.glb", run->arguments.output, FNM_CASEFOLD) == 0)
        return render_glb(run, path);
    if (!run_read_scene(run, run->arguments.scene) || !run_check_recording_output(run))
        return false;
    const vv_recording *recording = run_read_recording(run, path);
    return recording && run_write_recording(run, recording);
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
