#include "format/scene/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// With its last slash.
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

const char *path_beside(Arena *arena, const char *file, const char *written) {
    return arena_format(arena, "%.*s%s", *written == '/' ? 0 : folder_length(file), file, written);
}

// Absolute, free of links, and ending with a slash.
static const char *real_folder(Arena *arena, const char *file) {
    char resolved[PATH_MAX];
    const char *folder = file ? path_beside(arena, file, ".") : NULL;
    if (!folder || !realpath(folder, resolved))
        return NULL;
    return arena_format(arena, "%s/", strcmp(resolved, "/") == 0 ? "" : resolved);
}

const char *path_moved(Arena *arena, const char *file, const char *written, const char *new_file) {
    const char *from = real_folder(arena, new_file), *old = real_folder(arena, file);
    if (*written == '/' || (from && old && strcmp(from, old) == 0))
        return written;
    const char *to = from ? real_folder(arena, path_beside(arena, file, written)) : NULL;
    if (!to)
        return NULL;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    const char *path = arena_format(arena, "%s%s", to + shared, written + folder_length(written));
    for (const char *at = from + shared; path && *at; at++)
        if (*at == '/')
            path = arena_format(arena, "../%s", path);
    return path;
}
