#include "render.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "print.h"
#include "run.h"

static bool take_size(Run *run, const char *text, vv_render_options *options) {
    if (fnmatch("[1-9]*([0-9])[xX*][1-9]*([0-9])", text, FNM_EXTMATCH) != 0)
        return run_fail(run, VV_BAD_INPUT,
                        "--size takes a width and a height in pixels, such as 832x480, not `%s`",
                        text);
    char *end;
    options->width = strtoll(text, &end, 10);
    options->height = strtoll(end + 1, NULL, 10);
    return true;
}

static bool render(Run *run) {
    Arguments *arguments = &run->arguments;
    vv_render_options options = VV_RENDER_DEFAULTS;
    options.format = arguments->format;
    options.image = arguments->image;
    options.rate = given_or(arguments->rate, 0);
    options.duration = given_or(arguments->duration, 0);
    options.exposures = (int64_t)given_or(arguments->count, 0);
    if (arguments->rate <= 0 || arguments->duration <= 0)
        return run_fail(run, VV_BAD_INPUT, "--%s must be more than 0",
                        arguments->rate <= 0 ? "rate" : "duration");
    if ((arguments->size && !take_size(run, arguments->size, &options)) ||
        !run_protect(run, arguments->files[0]) || !run_protect(run, arguments->files[1]) ||
        !run_protect(run, arguments->image) || !run_read_scene(run, arguments->files[0]))
        return false;
    arguments->reading.to_show = 1;
    const vv_recording *recording = run_read_recording(run, arguments->files[1]);
    char *json;
    return recording && run_describe(run,
                                     vv_render(run->context, run->scene, recording,
                                               arguments->output, &options, &json),
                                     &json);
}

void print_render(const json_t *result) {
    const json_t *size = json_object_get(result, "size");
    double frames = number_at(result, "frames"), tracks = number_at(result, "tracks");
    printf("Wrote %.0f %s", frames, plural(frames, "frame", "frames"));
    if (size)
        printf(" of %.0fx%.0f", json_number_value(json_array_get(size, 0)),
               json_number_value(json_array_get(size, 1)));
    if (tracks > 0)
        printf(", with %.0f %s,", tracks, plural(tracks, "track", "tracks"));
    printf(" to %s%s\n", text_at(result, "output"),
           json_array_size(json_object_get(result, "files"))
               ? "; its README.txt has the generator's command"
               : "");
}

static const struct argp_option FLAGS[] = {
    {"format", FLAG_FORMAT, "F", 0,
     "mp4, png or glb (default: as OUT ends); or a folder for a video generator: wan-move, "
     "tracking, vace or ati",
     0},
    {"size", FLAG_SIZE, "WxH", 0, "In pixels. Default 832x480; for tracking, 720x480", 0},
    {"image", FLAG_IMAGE, "PHOTO", 0, "For a generator: the photograph that is its first frame", 0},
    {"rate", FLAG_RATE, "HZ", 0, "For mp4: frames per second (default 30)", 0},
    {"duration", FLAG_DURATION, "S", 0, "For mp4: its length (default: the recording's)", 0},
    {"count", FLAG_COUNT, "N", 0, "For png: show N instants in one picture", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The file or folder to write", 0},
    {0}};

const Command COMMAND_RENDER = {
    .name = "render",
    .summary = "draw a recording as video, or as control signals for a video generator",
    .usage = "SCENE REC --format F [--size WxH] -o OUT",
    .help = "Draws one trajectory through the scene's `camera`, or one that frames the motion. It "
            "needs no display; video needs ffmpeg."
            "\vExample:\n  visviva render scene.yaml motion.csv --format mp4 -o motion.mp4",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 2,
    .most_files = 2,
    .run = render,
    .print = print_render,
};
