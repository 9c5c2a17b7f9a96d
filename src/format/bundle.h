// Files that are made in memory, and then stored together: in a folder, or in a zip archive.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;
    const void *bytes; // NULL when making it ran out of memory
    size_t size;
} NamedBytes;

// Writes all of the files or none, and makes the folder if need be. Its other files stay.
bool bundle_write(Context *context, const char *folder, const NamedBytes *files, int count);
// A cheap check that the folder is one, or could be made.
bool bundle_check(Context *context, const char *folder);

// An uncompressed archive, the same bytes for the same files.
NamedBytes bundle_zip(Arena *arena, const char *name, const NamedBytes *files, int count);
// A .npy file of four axes or fewer. `type` is NumPy's, such as "<f4"; `shape` ends with 0.
NamedBytes bundle_npy(Arena *arena, const char *name, const char *type, const size_t *shape,
                      const void *values);
// What torch.save writes for a Python `bytes` object.
NamedBytes bundle_torch(Arena *arena, const char *name, NamedBytes content);
// From rows of red, green and blue bytes.
NamedBytes bundle_png(Arena *arena, const char *name, const unsigned char *pixels, int width,
                      int height);
