#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interrupt.h"
#include "print.h"
#include "run.h"

enum { DEFAULT_SAMPLES = 16 };

static bool check_output(Run *run) {
    const Arguments *arguments = &run->arguments;
    for (int i = 0; i < arguments->file_count; i++)
        if (!run_protect(run, arguments->files[i]))
            return false;
    return run_check(run, vv_kinematics_check_output(run->context, arguments->output));
}

static bool train_from(Run *run, const vv_kinematics *start, const char *checkpoint) {
    const Arguments *arguments = &run->arguments;
    vv_training_options options = VV_TRAINING_DEFAULTS;
    options.modes = (int)given_or(arguments->modes, options.modes);
    options.generated = (int)given_or(arguments->generated, 0);
    options.time_limit = fmin(given_or(arguments->time_limit, options.time_limit),
                              fmax(progress_time_left(&run->progress), DBL_MIN));
    options.start = start;
    options.checkpoint = run_is_first(run) ? checkpoint : NULL;
    vv_kinematics *model = NULL;
    char *json;
    interrupt_begin_search();
    bool done =
        run_check_search(run, vv_kinematics_train(run->context, (const char **)arguments->files,
                                                  (size_t)arguments->file_count, &options, &model));
    if (done && run_is_first(run)) {
        done = run_describe(run, vv_kinematics_describe(run->context, model, &json), &json) &&
               run_check(run, vv_kinematics_write(run->context, model, arguments->output));
        if (done && !run->interrupted)
            unlink(checkpoint);
    }
    vv_kinematics_free(model);
    return done;
}

static bool train(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (arguments->file_count == 0 && !(arguments->generated > 0))
        return run_fail(run, VV_BAD_INPUT, "too few files\nUsage: visviva %s %s",
                        run->command->name, run->command->usage);
    char *checkpoint;
    if (asprintf(&checkpoint, "%s.checkpoint", arguments->output) < 0)
        return run_fail(run, VV_FAILED, "out of memory");
    const char *name = arguments->start ? arguments->start : "builtin";
    vv_kinematics *start = NULL;
    bool done = (!run_is_first(run) || check_output(run)) &&
                (strcmp(name, "nothing") == 0 ||
                 run_check(run, vv_kinematics_read(run->context, name, &start))) &&
                train_from(run, start, checkpoint);
    vv_kinematics_free(start);
    free(checkpoint);
    return done;
}

static void print_training(const json_t *result) {
    double objects = number_at(result, "objects"), modes = number_at(result, "modes");
    printf("%s %.0f %s from %.0f %s in %.1f s.\n",
           json_is_true(json_object_get(result, "resumed")) ? "Resumed, and learned" : "Learned",
           modes, plural(modes, "mode", "modes"), objects, plural(objects, "object", "objects"),
           number_at(result, "seconds"));
    if (json_is_true(json_object_get(result, "cut_short")))
        puts("The time limit or Ctrl-C cut the training short.");
    printf("Wrote %s\n", text_at(result, "output"));
}

// `pose` has targets, and `sample` none.
static bool make_shapes(Run *run) {
    const Arguments *arguments = &run->arguments;
    char *const *files = arguments->files, *json;
    vv_shape_options options = VV_SHAPE_DEFAULTS;
    options.modes = (int64_t)given_or(arguments->modes, 0);
    options.unordered = arguments->unordered;
    size_t count = (size_t)given_or(arguments->count, DEFAULT_SAMPLES);
    vv_context *context = run->context;
    vv_kinematics *model = NULL;
    vv_shapes *shapes = NULL;
    bool done =
        check_output(run) && run_check(run, vv_kinematics_read(context, files[0], &model)) &&
        run_check(run,
                  arguments->file_count > 2
                      ? vv_kinematics_pose(context, model, files[1], files[2], &options, &shapes)
                      : vv_kinematics_sample(context, model, files[1], count, &options, &shapes)) &&
        run_describe(run, vv_shapes_describe(context, shapes, &json), &json) &&
        run_check(run, vv_shapes_write(context, shapes, arguments->output));
    vv_shapes_free(shapes);
    vv_kinematics_free(model);
    return done;
}

static void print_shapes(const json_t *result) {
    double frames = number_at(result, "frames"), modes = number_at(result, "modes");
    double error = number_at(result, "mean_error");
    if (!isnan(error))
        printf("Remaining error: %.3g m on average, %.2g%% of the mesh's size.\n", error,
               100 * error / number_at(result, "size"));
    printf("Wrote %.0f %s of %.0f points, in %.0f %s, to %s\n", frames,
           plural(frames, "shape", "shapes"), number_at(result, "points"), modes,
           plural(modes, "mode", "modes"), text_at(result, "output"));
}

static const struct argp_option TRAIN_FLAGS[] = {
    {"modes", FLAG_MODES, "K", 0, "The most coordinates that a mesh will get (default 8)", 0},
    {"time-limit", FLAG_TIME_LIMIT, "S", 0, "Bring the training to an end within S seconds", 0},
    {"resume", FLAG_RESUME, NULL, 0, "Go on from MODEL.npz.checkpoint, as it does anyway", 0},
    {"start", FLAG_START, "MODEL", 0, "A model to start from, `builtin` (default) or `nothing`", 0},
    {"generated", FLAG_GENERATED, "N", 0, "Learn from N objects of the generator too", 0},
    {"output", FLAG_OUTPUT, "MODEL.npz", 0, "The model to write", 0},
    {0}};

const Command COMMAND_TRAIN = {
    .name = "kinematics train",
    .summary = "learn from poses how shapes can deform",
    .usage = "POSES... [--modes K] [--time-limit S] [--start MODEL] -o MODEL.npz",
    .help = "POSES are animated glTF files, or npz files of `points` (frames, N, 3) and `faces` "
            "whose first frame is the rest shape. After an interruption, the same command resumes "
            "from MODEL.npz.checkpoint."
            "\vExample:\n  visviva kinematics train horse.glb --time-limit 300 -o horse.npz",
    .flags = TRAIN_FLAGS,
    .required = {FLAG_OUTPUT},
    .most_files = INT_MAX,
    .spreads = true,
    .run = train,
    .print = print_training,
};

static const struct argp_option POSE_FLAGS[] = {
    {"modes", FLAG_MODES, "K", 0, "Coordinates to use (default: the model chooses)", 0},
    {"unordered", FLAG_UNORDERED, NULL, 0, "The targets are point clouds of any size", 0},
    {"output", FLAG_OUTPUT, "OUT.npz", 0, "The shapes to write, as `points` and `faces`", 0},
    {0}};

const Command COMMAND_POSE = {
    .name = "kinematics pose",
    .summary = "find the reachable shape of a mesh that is nearest to each target",
    .usage = "MODEL.npz MESH TARGETS [--modes K] [--unordered] -o OUT.npz",
    .help = "Fits the mesh's coordinates and a rigid motion to each frame of TARGETS, and reports "
            "the error that remains. MODEL.npz may be `builtin`."
            "\vExample:\n  visviva kinematics pose builtin case.obj open.npz -o posed.npz",
    .flags = POSE_FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 3,
    .most_files = 3,
    .run = make_shapes,
    .print = print_shapes,
};

static const struct argp_option SAMPLE_FLAGS[] = {
    {"count", FLAG_COUNT, "N", 0, "Shapes to draw (default 16)", 0},
    {"modes", FLAG_MODES, "K", 0, "Coordinates to use (default: the model chooses)", 0},
    {"output", FLAG_OUTPUT, "OUT.npz", 0, "The shapes to write, as `points` and `faces`", 0},
    {0}};

const Command COMMAND_SAMPLE = {
    .name = "kinematics sample",
    .summary = "draw plausible poses of a mesh",
    .usage = "MODEL.npz MESH [--count N] [--modes K] -o OUT.npz",
    .help = "Draws poses from the model's prior; --seed gives others. MODEL.npz may be `builtin`."
            "\vExample:\n  visviva kinematics sample builtin case.obj --count 8 -o poses.npz",
    .flags = SAMPLE_FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 2,
    .most_files = 2,
    .run = make_shapes,
    .print = print_shapes,
};
