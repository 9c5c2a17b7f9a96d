#include "view.h"

#include <limits.h>

#include "print.h"

bool view_check_page(Run *run, const char *path) {
    for (int i = 0; i < run->arguments.file_count; i++)
        if (!run_protect_from(run, path, run->arguments.files[i]))
            return false;
    return run_check(run, vv_page_write(run->context, NULL, path));
}

static bool view(Run *run) {
    Arguments *arguments = &run->arguments;
    arguments->reading.to_show = 1;
    if (!run_read_scene(run, arguments->files[0]) || !view_check_page(run, arguments->output) ||
        !run_read_recordings(run))
        return false;
    char *html;
    run->result = json_pack("{sI}", "recordings", (json_int_t)run->recording_count);
    bool done = run_check(run, vv_view(run->context, run->scene, run->recordings,
                                       run->recording_count, NULL, &html)) &&
                run_check(run, vv_page_write(run->context, html, arguments->output));
    vv_text_free(html);
    return done;
}

static void print_view(const json_t *result) {
    printf("Wrote %s; open it in a browser\n", text_at(result, "output"));
}

static const struct argp_option FLAGS[] = {
    {"output", FLAG_OUTPUT, "PAGE", 0, "The page to write: .html", 0}, {0}};

const Command COMMAND_VIEW = {
    .name = "view",
    .summary = "play and plot recordings in a web page",
    .usage = "SCENE REC... -o PAGE.html",
    .help = "Writes one HTML file, which works offline: 3D playback, and plots of any column. "
            "Several recordings are overlaid, the measured one as a ghost."
            "\vExample:\n  visviva view fitted.yaml prediction.csv new.csv -o new.html",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 2,
    .most_files = INT_MAX,
    .run = view,
    .print = print_view,
};
