// Paths that a file names relative to its own folder.
#pragma once

#include "base/arena.h"

// `written`, as seen from the working directory. NULL: out of memory.
const char *path_beside(Arena *arena, const char *file, const char *written);
// What `new_file` must write to name the same thing. An absolute path stays as it is.
// NULL, with errno set, when a folder does not exist.
const char *path_moved(Arena *arena, const char *file, const char *written, const char *new_file);
