// A body's points at rest, from a lone .npy file.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/recording/npz.h"
#include "format/recording/sheet.h"

static bool check_points(Context *context, const char *path, const NpzArray *array) {
    if (!array->values)
        return FAIL_INPUT(context, "%s does not hold real numbers; save the points as float64",
                          path);
    if (array->axis_count != 2 || array->shape[1] != 3 || !array->shape[0]) {
        Phrase shape = {""};
        for (int axis = 0; axis < array->axis_count; axis++) {
            char length[NUMBER_TEXT_SIZE];
            text_from_number((double)array->shape[axis], length);
            phrase_list(&shape, length);
        }
        return FAIL_INPUT(context,
                          "%s has shape (%s); make it (N, 3), with a row x, y, z for each point",
                          path, shape.text);
    }
    for (size_t k = 0; k < 3 * array->shape[0]; k++)
        if (!isfinite(array->values[k]))
            return FAIL_INPUT(context, "%s: point %zu is %s; give every point a finite place", path,
                              k / 3, isnan(array->values[k]) ? "NaN" : "infinite");
    return true;
}

static bool take_points(Context *context, Arena *arena, const NpzArray *array, Vec3 **points,
                        int *count) {
    *points = ARENA_TAKE(arena, Vec3, array->shape[0]);
    if (!*points)
        return FAIL_MEMORY(context);
    memcpy(*points, array->values, array->shape[0] * sizeof **points);
    *count = (int)array->shape[0]; // an array has at most 2 GB
    return true;
}

bool points_read(Context *context, Arena *arena, const char *path, Vec3 **points, int *count) {
    FileBytes file;
    Arena scratch = {0};
    NpzArray array;
    bool read =
        file_bytes_read(context, path, &file) &&
        (!npz_recognise(&file) ||
         FAIL_INPUT(context, "%s is an archive of arrays; save the points alone, with numpy.save",
                    path)) &&
        npy_read(context, &scratch, &file, &array) && check_points(context, path, &array) &&
        take_points(context, arena, &array, points, count);
    free(file.bytes);
    arena_free(&scratch);
    return read;
}
