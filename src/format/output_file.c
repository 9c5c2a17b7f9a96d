#include "format/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NAME_TRIES = 1000 };

static bool fail_to_write(Context *context, const char *path, int error) {
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return FAIL_INPUT(context, "%s: its folder does not exist; create it or write elsewhere",
                          path);
    case EISDIR:
        return FAIL_INPUT(context, "%s is a folder; give the name of a file to write", path);
    case EACCES:
    case EPERM:
    case EROFS:
    case ELOOP:
    case ENAMETOOLONG:
        return FAIL_INPUT(context, "%s cannot be written (%s); write elsewhere", path,
                          strerror(error));
    default:
        return FAIL_RUN(context, "%s could not be written: %s", path, strerror(error));
    }
}

// Renaming over these would cut them off from whoever reads them, even where /dev/stdout leads to
// an ordinary file.
bool output_is_stream(const char *path) {
    struct stat status;
    return strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/stderr") == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

// Returns a descriptor, or -1 with errno set.
static int create_temporary(OutputFile *file) {
    const char *slash = strrchr(file->destination, '/');
    int folder_length = slash ? (int)(slash + 1 - file->destination) : 0;
    for (int try = 0; try < MOST_NAME_TRIES; try++) {
        char *name;
        if (asprintf(&name, "%.*s.visviva-%ld-%d.tmp", folder_length, file->destination,
                     (long)getpid(), try) < 0)
            return -1;
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            file->temporary = name;
            return descriptor;
        }
        free(name);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

// Returns the temporary's stream, or NULL with errno set.
static FILE *open_replacement(OutputFile *file) {
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (!exists && (errno != ENOENT || !*file->path))
        return NULL;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    if (exists && access(file->path, W_OK) != 0)
        return NULL;
    file->destination = exists ? realpath(file->path, NULL) : strdup(file->path);
    int descriptor = file->destination ? create_temporary(file) : -1;
    if (descriptor < 0)
        return NULL;
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

bool output_open(Context *context, OutputFile *file, const char *path) {
    *file = (OutputFile){.path = path};
    file->stream = output_is_stream(path) ? fopen(path, "abe") : open_replacement(file);
    if (file->stream)
        return true;
    int error = errno;
    output_abandon(file);
    return fail_to_write(context, path, error);
}

void output_abandon(OutputFile *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->destination);
    *file = (OutputFile){.path = file->path};
}

bool output_commit(Context *context, OutputFile *file) {
    FILE *stream = file->stream;
    bool written = fflush(stream) == 0 && !ferror(stream) &&
                   (!file->temporary || fdatasync(fileno(stream)) == 0);
    if (written) {
        file->stream = NULL;
        written = fclose(stream) == 0 &&
                  (!file->temporary || rename(file->temporary, file->destination) == 0);
    }
    int error = errno;
    if (written) {
        free(file->temporary);
        file->temporary = NULL;
    }
    output_abandon(file);
    return written || FAIL_RUN(context, "%s could not be written: %s", file->path, strerror(error));
}

bool output_check(Context *context, const char *path) {
    if (output_is_stream(path)) // opening a pipe would block, and closing it would end it
        return access(path, W_OK) == 0 || fail_to_write(context, path, errno);
    OutputFile file;
    if (!output_open(context, &file, path))
        return false;
    output_abandon(&file);
    return true;
}

bool output_write(Context *context, const char *path, const void *bytes, size_t size) {
    OutputFile file;
    if (!output_open(context, &file, path))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return output_commit(context, &file);
}
