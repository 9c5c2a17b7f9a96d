// NumPy's npz: a zip archive of arrays.
#pragma once

#include "format/recording/grid.h"

enum { MOST_NPZ_AXES = 8 };

// Row-major. With neither `values` nor `texts`, its type is one that cannot be read.
typedef struct {
    const char *name;
    int axis_count;
    size_t shape[MOST_NPZ_AXES];
    const double *values;
    const char *const *texts;
    bool integers; // when writing: store `values` as int64
} NpzArray;

bool npz_recognise(const FileBytes *file);
bool npz_is_named(const char *path); // it ends in .npz
bool npz_read(Context *context, Arena *arena, const FileBytes *file, NpzArray **arrays, int *count);
// A lone .npy file.
bool npy_read(Context *context, Arena *arena, const FileBytes *file, NpzArray *array);
// Uncompressed, and the same bytes for the same arrays.
bool npz_write(Context *context, const char *path, const NpzArray *arrays, int count);
