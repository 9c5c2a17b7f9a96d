#include "format/poses/pose_arrays.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#include "format/recording/npz.h"
#include "format/recording/sheet.h"

static const double LARGEST_COORDINATE = 1e12;

static Phrase shape_phrase(const NpzArray *array) {
    Phrase shape = {""};
    for (int axis = 0; axis < array->axis_count; axis++) {
        char length[NUMBER_TEXT_SIZE];
        text_from_number((double)array->shape[axis], length);
        phrase_list(&shape, length);
    }
    return shape;
}

static bool take_points(Context *context, Arena *arena, const NpzArray *array, Poses *poses) {
    int axes = array->axis_count;
    if (!array->values)
        return FAIL_INPUT(context,
                          "%s: `points` is not an array of real numbers, as happens when the "
                          "frames' point counts differ; give every frame the same points",
                          poses->name);
    if (axes < 2 || axes > 3 || array->shape[axes - 1] != 3 || !array->shape[0] ||
        !array->shape[1]) {
        Phrase shape = shape_phrase(array);
        return FAIL_INPUT(context, "%s: `points` has shape (%s); make it (frames, N, 3)",
                          poses->name, shape.text);
    }
    poses->frame_count = axes == 3 ? (int)array->shape[0] : 1; // an array has at most 2 GB
    poses->point_count = (int)array->shape[axes - 2];
    int count = poses->frame_count * poses->point_count;
    for (int k = 0; k < 3 * count; k++)
        if (!(fabs(array->values[k]) < LARGEST_COORDINATE))
            return FAIL_INPUT(context,
                              "%s: point %d of frame %d has the coordinate %g; give every point a "
                              "finite place within %g",
                              poses->name, k / 3 % poses->point_count, k / 3 / poses->point_count,
                              array->values[k], LARGEST_COORDINATE);
    if (!(poses->points = ARENA_TAKE(arena, Vec3, count)))
        return FAIL_MEMORY(context);
    memcpy(poses->points, array->values, (size_t)count * sizeof(Vec3));
    return true;
}

static bool take_faces(Context *context, Arena *arena, const NpzArray *array, Poses *poses) {
    if (!array || (array->axis_count && !array->shape[0]))
        return true;
    if (!array->values || array->axis_count != 2 || array->shape[1] != 3) {
        Phrase shape = shape_phrase(array);
        return FAIL_INPUT(context,
                          "%s: `faces` has shape (%s)%s; make it (M, 3), the indices of each "
                          "triangle's points",
                          poses->name, shape.text, array->values ? "" : " and holds no numbers");
    }
    poses->face_count = (int)array->shape[0];
    if (!(poses->faces = arena_take(arena, array->shape[0], sizeof *poses->faces)))
        return FAIL_MEMORY(context);
    for (int k = 0; k < 3 * poses->face_count; k++) {
        double index = array->values[k];
        if (!(index >= 0 && index < poses->point_count && index == floor(index)))
            return FAIL_INPUT(context,
                              "%s: face %d names point %.10g; number the points from 0 to %d",
                              poses->name, k / 3, index, poses->point_count - 1);
        poses->faces[k / 3][k % 3] = (int)index;
    }
    return true;
}

static const NpzArray *array_named(const NpzArray *arrays, int count, const char *name) {
    for (int k = 0; k < count; k++)
        if (strcmp(arrays[k].name, name) == 0)
            return &arrays[k];
    return NULL;
}

static bool take_archive(Context *context, Arena *arena, const NpzArray *arrays, int count,
                         Poses *poses) {
    const NpzArray *points = array_named(arrays, count, "points");
    if (points)
        return take_points(context, arena, points, poses) &&
               take_faces(context, arena, array_named(arrays, count, "faces"), poses);
    Phrase names = {""};
    for (int k = 0; k < count; k++)
        phrase_list(&names, arrays[k].name);
    return FAIL_INPUT(context,
                      "%s has no array `points`, only %s; write it with numpy.savez(path, "
                      "points=..., faces=...)",
                      poses->name, names.text);
}

bool read_pose_arrays(Context *context, Arena *arena, const char *path, Poses *poses) {
    *poses = (Poses){.name = arena_format(arena, "%s", path)};
    if (!poses->name)
        return FAIL_MEMORY(context);
    FileBytes file;
    Arena scratch = {0};
    NpzArray lone, *arrays;
    int count;
    bool read = file_bytes_read(context, path, &file);
    if (read && (npz_is_named(path) || npz_recognise(&file)))
        read = npz_read(context, &scratch, &file, &arrays, &count) &&
               take_archive(context, arena, arrays, count, poses);
    else if (read)
        read =
            npy_read(context, &scratch, &file, &lone) && take_points(context, arena, &lone, poses);
    free(file.bytes);
    arena_free(&scratch);
    return read;
}

bool poses_write(Context *context, const char *path, const Poses *poses) {
    size_t face_count = (size_t)poses->face_count;
    double *faces = malloc((3 * face_count + 1) * sizeof *faces);
    if (!faces)
        return FAIL_MEMORY(context);
    for (size_t f = 0; f < face_count; f++)
        for (int k = 0; k < 3; k++)
            faces[3 * f + k] = poses->faces[f][k];
    const NpzArray arrays[] = {
        {.name = "points",
         .axis_count = 3,
         .shape = {(size_t)poses->frame_count, (size_t)poses->point_count, 3},
         .values = (const double *)poses->points},
        {.name = "faces",
         .axis_count = 2,
         .shape = {face_count, 3},
         .values = faces,
         .integers = true}};
    bool written = npz_write(context, path, arrays, 2);
    free(faces);
    return written;
}

// A recording has times, and no faces.
bool is_poses_archive(const char *path) {
    struct stat status;
    bool is_file = npz_is_named(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    zip_t *archive = is_file ? zip_open(path, ZIP_RDONLY, NULL) : NULL;
    if (!archive)
        return false;
    bool is_poses =
        zip_name_locate(archive, "points.npy", 0) >= 0 &&
        (zip_name_locate(archive, "faces.npy", 0) >= 0 || zip_name_locate(archive, "t.npy", 0) < 0);
    zip_discard(archive);
    return is_poses;
}
