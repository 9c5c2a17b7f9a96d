#include "format/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARGUMENTS(...)                                                                             \
    ((const char *const[]){"ffmpeg", "-nostdin", "-loglevel", "error", "-y", __VA_ARGS__, NULL})

static void close_all(const Ffmpeg *ffmpeg) {
    const int descriptors[] = {ffmpeg->input, ffmpeg->output, ffmpeg->errors};
    for (int k = 0; k < 3; k++)
        if (descriptors[k] >= 0)
            close(descriptors[k]);
}

static int spawn(Ffmpeg *ffmpeg, int source, const char *const *arguments) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    const int descriptors[] = {source, ffmpeg->output, ffmpeg->errors};
    for (int k = 0; !error && k < 3; k++)
        error = posix_spawn_file_actions_adddup2(&actions, descriptors[k], k);
    if (!error)
        error = posix_spawnp(&ffmpeg->process, *arguments, &actions, NULL, (char *const *)arguments,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// Takes over `source`, which becomes its standard input.
static bool start(Context *context, Ffmpeg *ffmpeg, int source, const char *const *arguments) {
    ffmpeg->output = memfd_create("output", MFD_CLOEXEC);
    ffmpeg->errors = memfd_create("errors", MFD_CLOEXEC);
    int error = ffmpeg->output < 0 || ffmpeg->errors < 0 ? errno : spawn(ffmpeg, source, arguments);
    close(source);
    if (!error)
        return true;
    close_all(ffmpeg);
    if (error == ENOENT || error == EACCES)
        return FAIL_INPUT(context,
                          "this needs the program ffmpeg, which is not on the PATH; install "
                          "it, on Debian or Ubuntu with `sudo apt install ffmpeg`");
    return FAIL_RUN(context, "ffmpeg could not be started: %s", strerror(error));
}

static bool read_back(int descriptor, char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, bytes + done, size - done, (off_t)done);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

// Waits for it, and takes what it wrote.
static bool finish(Context *context, Arena *arena, Ffmpeg *ffmpeg, NamedBytes *file) {
    int status = 0; // it stays so where the host program reaps its own children
    while (waitpid(ffmpeg->process, &status, 0) < 0 && errno == EINTR)
        ;
    struct stat written = {0};
    char complaint[256] = "", *bytes = NULL;
    bool ran = status == 0 && fstat(ffmpeg->output, &written) == 0 && written.st_size > 0;
    if (!ran && pread(ffmpeg->errors, complaint, sizeof complaint - 1, 0) <= 0)
        snprintf(complaint, sizeof complaint, "it gave no reason");
    if (ran)
        bytes = ARENA_TAKE(arena, char, written.st_size);
    bool taken = bytes && read_back(ffmpeg->output, bytes, (size_t)written.st_size);
    close_all(ffmpeg);
    file->bytes = bytes;
    file->size = (size_t)written.st_size;
    if (!ran)
        return FAIL_RUN(context, "ffmpeg failed: %.*s", (int)strcspn(complaint, "\n"), complaint);
    return taken || FAIL_MEMORY(context);
}

// A socket, unlike a pipe, can be written to without raising SIGPIPE once ffmpeg has gone. The
// count of threads is fixed, since it changes x264's output.
bool video_start(Context *context, int width, int height, double rate, int quality, Ffmpeg *video) {
    char size[32], fraction[32], factor[16];
    int ends[2];
    snprintf(size, sizeof size, "%dx%d", width, height);
    snprintf(fraction, sizeof fraction, "%ld/1000", (long)(1000 * rate + 0.5));
    snprintf(factor, sizeof factor, "%d", quality);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_RUN(context, "ffmpeg could not be started: %s", strerror(errno));
    *video = (Ffmpeg){.input = ends[0], .frame_size = 3 * (size_t)width * (size_t)height};
    return start(context, video, ends[1],
                 ARGUMENTS("-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size,
                           "-framerate", fraction, "-i", "pipe:0", "-sws_flags", "accurate_rnd",
                           "-c:v", "libx264", "-threads", "4", "-preset", "veryfast", "-crf",
                           factor, "-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-movflags",
                           "+faststart", "-f", "mp4", "file:/dev/fd/1"));
}

bool video_add(const Ffmpeg *video, const unsigned char *pixels) {
    for (size_t sent = 0; sent < video->frame_size;) {
        ssize_t count = send(video->input, pixels + sent, video->frame_size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool video_finish(Context *context, Arena *arena, Ffmpeg *video, NamedBytes *file) {
    shutdown(video->input, SHUT_WR);
    return finish(context, arena, video, file);
}

bool photograph_read(Context *context, Arena *arena, const char *path, int width, int height,
                     const unsigned char **pixels) {
    char filter[160];
    snprintf(
        filter, sizeof filter,
        "format=rgb24,scale=%d:%d:force_original_aspect_ratio=increase:flags=lanczos,crop=%d:%d",
        width, height, width, height);
    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return FAIL_INPUT(context, "%s cannot be opened (%s); check the path", path,
                          strerror(errno));
    Ffmpeg ffmpeg = {.input = -1};
    NamedBytes raw;
    if (!start(context, &ffmpeg, source,
               ARGUMENTS("-protocol_whitelist", "pipe", "-i", "pipe:0", "-vf", filter, "-frames:v",
                         "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "pipe:1")))
        return false;
    bool read =
        finish(context, arena, &ffmpeg, &raw) && raw.size == 3 * (size_t)width * (size_t)height;
    *pixels = raw.bytes;
    return read ||
           FAIL_INPUT(context, "%s is no picture that ffmpeg can read; save it as PNG or JPEG",
                      path);
}
