// Recordings and their tables, to and from files and arrays. Readers return NULL on failure.
#pragma once

#include "model/recording.h"
#include "model/scene.h"

// Which rows to keep. A NULL Selection keeps all.
typedef struct {
    const char *trajectories; // labels and inclusive ranges, such as "0-99,120"; NULL: all
    double from, to;          // s, inclusive; infinite for no bound
    bool may_miss; // a file with none of `trajectories` gives an empty recording, not an error
    bool to_show;  // keeps the columns that the scene lacks, and does not map our own outputs
} Selection;

// Reads CSV, a capture program's export or npz. With a scene, its `recording:` block is applied and
// the result holds only columns of scene_signals and clouds of its bodies; without one, every
// numeric column and cloud is kept under its own name. Quaternions stay as written, within a tenth
// of unit length; with a scene, a row has all four parts or none, and a point of a cloud all three
// axes or none.
Recording *recording_read(Context *context, const char *path, const Scene *scene,
                          const Selection *selection);

// Reads a file that is already in the scene's names and units, such as a prediction. The scene,
// if any, picks the columns, `predicted` is kept too, and the `recording:` block is not applied.
Recording *recording_read_unmapped(Context *context, const char *path, const Scene *scene,
                                   const Selection *selection);

// A column as an npz holds it: (length), or (trajectory_count, length) in row-major order. A
// cloud has the further axes (point_count, 3).
typedef struct {
    const char *name;
    const double *values;
    size_t trajectory_count; // 0: no trajectory axis
    size_t length;
    const char *const *texts; // in place of `values`, for text labels in `trajectory`
    size_t point_count;       // 0: it is a column
} RecordingArray;

// As recording_read, from arrays, which are copied. `name` stands for the path in messages.
// `trajectory` has a label for each row, or one for each entry of the trajectory axis.
Recording *recording_from_arrays(Context *context, const char *name, const RecordingArray *arrays,
                                 int array_count, const Scene *scene, const Selection *selection);

// Writes npz when the path ends in .npz, and CSV otherwise; the ending of another format is
// refused. CSV leaves clouds out with a warning, and is refused where nothing else would be left.
bool recording_write(Context *context, const Recording *recording, const char *path);
// Whether recording_write could write there, for use before long work.
bool recording_check_output(Context *context, const char *path);

// A scene's `recording:` block to start from, for a recording that was read without one; "" when
// its columns need none. Free it. NULL: out of memory.
char *recording_suggest_block(const Recording *recording);

// Reads `recording.table`, a CSV file with a `trajectory` column, into `arena`. `rules` may be
// NULL.
const Table *table_read(Context *context, Arena *arena, const char *path,
                        const RecordingRules *rules);

// Reads a .npy file of shape (N, 3), all finite, into `arena`.
bool points_read(Context *context, Arena *arena, const char *path, Vec3 **points, int *count);
