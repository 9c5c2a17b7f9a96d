#include "run.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "interrupt.h"

// Messages quote files, which may be in any encoding, while JSON holds only UTF-8.
static json_t *json_message(const char *text) {
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    for (char *byte = ascii; byte && *byte; byte++)
        *byte = *byte & 0x80 ? '?' : *byte;
    string = string ? string : json_string(ascii);
    free(ascii);
    return string;
}

static void on_warning(void *listener, const char *text) {
    Run *run = listener;
    json_array_append_new(run->warnings, json_message(text));
    if (run->arguments.quiet)
        return;
    progress_clear(&run->progress);
    fprintf(stderr, "visviva: warning: %s\n", text);
}

static void on_progress(void *listener, const char *stage, double fraction) {
    progress_show(&((Run *)listener)->progress, stage, fraction);
}

// OpenBLAS starts a pool of threads, which spin for a tenth of a second and are never used.
extern int blas_thread_shutdown_(void) __attribute__((weak));

bool run_start(Run *run) {
    run->context = vv_context_create();
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
    run->warnings = json_array();
    run->recordings = calloc((size_t)run->arguments.file_count + 1, sizeof *run->recordings);
    if (!run->context || !run->warnings || !run->recordings)
        return run_fail(run, VV_FAILED, "out of memory");
    vv_context_options options = run->arguments.context;
    options.listener = run;
    options.on_warning = on_warning;
    options.stop = interrupt_request();
    if (isatty(STDERR_FILENO) && !run->arguments.quiet)
        options.on_progress = on_progress;
    progress_start(&run->progress, given_or(run->arguments.time_limit, INFINITY));
    return run_check(run, vv_context_configure(run->context, &options)) &&
           run_check(run, vv_context_join(run->context, &run->ranks));
}

static void print_result(Run *run) {
    const Arguments *arguments = &run->arguments;
    bool done = run->status == VV_OK;
    if (done && arguments->output)
        json_object_set_new(run->result, "output", json_message(arguments->output));
    if (arguments->json) {
        json_object_set_new(run->result, "warnings",
                            run->warnings ? json_incref(run->warnings) : json_array());
        json_dumpf(run->result, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (done && !(arguments->quiet && arguments->output)) {
        run->command->print(run->result);
    }
}

int run_finish(Run *run) {
    progress_clear(&run->progress);
    if (run->result)
        print_result(run);
    if ((fflush(stdout) != 0 || ferror(stdout)) && run->status == VV_OK)
        run_fail(run, VV_FAILED, "cannot write to standard output: %s", strerror(errno));
    for (size_t i = 0; i < run->recording_count; i++)
        vv_recording_free(run->recordings[i]);
    free(run->recordings);
    free(run->arguments.files);
    vv_scene_free(run->scene);
    vv_context_free(run->context);
    json_decref(run->result);
    json_decref(run->warnings);
    return (int)run->status;
}

bool run_fail(Run *run, vv_status status, const char *format, ...) {
    char message[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    progress_clear(&run->progress);
    fprintf(stderr, "visviva: %s\n", message);
    json_decref(run->result);
    run->result = json_pack("{so si}", "error", json_message(message), "status", status);
    run->status = status;
    return false;
}

bool run_check(Run *run, vv_status status) {
    return status == VV_OK || run_fail(run, status, "%s", vv_context_message(run->context));
}

bool run_check_search(Run *run, vv_status status) {
    run->interrupted = interrupt_end_search();
    return run_check(run, status);
}

bool run_describe(Run *run, vv_status status, char **json) {
    if (!run_check(run, status))
        return false;
    run->result = json_loads(*json, 0, NULL);
    vv_text_free(*json);
    return run->result || run_fail(run, VV_FAILED, "out of memory");
}

bool run_read_scene(Run *run, const char *path) {
    bool done = !path || run_check(run, vv_scene_read(run->context, path, &run->scene));
    Arguments *arguments = &run->arguments;
    const char *outputs[] = {arguments->output, arguments->report, arguments->scene_output};
    for (size_t i = 0; done && path && i < sizeof outputs / sizeof *outputs; i++)
        done = !outputs[i] ||
               run_check(run, vv_scene_check_output(run->context, run->scene, outputs[i]));
    arguments->reading.scene = run->scene;
    return done;
}

vv_recording **run_new_recording(Run *run) {
    return &run->recordings[run->recording_count++];
}

vv_recording *run_read_recording(Run *run, const char *path) {
    vv_recording **recording = run_new_recording(run);
    run_check(run, vv_recording_read(run->context, path, &run->arguments.reading, recording));
    return *recording;
}

// --trajectories may pass over some of the files, but not over all.
bool run_read_recordings(Run *run) {
    Arguments *arguments = &run->arguments;
    bool shares = run->command->spreads && !arguments->report;
    size_t earlier = 0;
    for (int i = 1; i < arguments->file_count; i++) {
        arguments->reading.may_miss = run->recording_count || i + 1 < arguments->file_count;
        if (!run_protect(run, arguments->files[i]))
            return false;
        vv_recording *recording = run_read_recording(run, arguments->files[i]);
        if (recording && shares)
            run_check(run, vv_recording_keep_share(run->context, recording, run->scene, earlier));
        if (run->status != VV_OK)
            return false;
        earlier += vv_recording_trajectory_count(recording);
        run->recording_count -= !recording;
    }
    return true;
}

bool run_protect_from(Run *run, const char *output, const char *input) {
    struct stat read, written;
    bool same = input && stat(input, &read) == 0 && stat(output, &written) == 0 &&
                S_ISREG(read.st_mode) && read.st_dev == written.st_dev &&
                read.st_ino == written.st_ino;
    return !same || run_fail(run, VV_BAD_INPUT,
                             "the output would replace the input %s; give %s another name", input,
                             output == run->arguments.output ? "-o" : "it");
}

bool run_protect(Run *run, const char *input) {
    return run_protect_from(run, run->arguments.output, input);
}

bool run_check_recording_output(Run *run) {
    const Arguments *arguments = &run->arguments;
    for (int i = 0; i < arguments->file_count; i++)
        if (!run_protect(run, arguments->files[i]))
            return false;
    return run_protect(run, arguments->inputs) && run_protect(run, arguments->scene) &&
           run_check(run, vv_recording_check_output(run->context, arguments->output));
}

bool run_write_recording(Run *run, const vv_recording *recording) {
    char *json;
    return run_describe(run, vv_recording_describe(run->context, recording, &json), &json) &&
           run_check(run, vv_recording_write(run->context, recording, run->arguments.output));
}
