// Writes a file whole or not at all: into a temporary beside it, which then takes its place.
// A pipe or a device such as /dev/stdout is written directly.
#pragma once

#include <stdio.h>

#include "base/context.h"

typedef struct {
    FILE *stream;      // errors in writing to it are found by output_commit
    const char *path;  // as given, for messages
    char *destination; // the file to replace, links followed; NULL when written directly
    char *temporary;
} OutputFile;

bool output_is_stream(const char *path); // it would be written directly
// Both exist, and are one file by any links. `a` may be NULL.
bool is_same_file(const char *a, const char *b);

// A cheap check that `path` can be written, for use before long work. It changes nothing.
bool output_check(Context *context, const char *path);

// After a successful open, call exactly one of commit and abandon.
// A missing folder or permission is bad input; a full disk is a failed run.
bool output_open(Context *context, OutputFile *file, const char *path);
bool output_commit(Context *context, OutputFile *file);
void output_abandon(OutputFile *file);

// Opens, writes and commits.
bool output_write(Context *context, const char *path, const void *bytes, size_t size);
