// The layout of arrays, from an npz or from a caller: each is (T), (trajectories, T) or
// (trajectories), and the rows of the sheet run through one trajectory after another. A cloud has
// the further axes (N, 3).
#include <string.h>

#include "format/recording/npz.h"
#include "format/recording/sheet.h"
#include "format/recording/units.h"

static bool is_labels(const NpzArray *array) {
    return strcasecmp(array->name, "trajectory") == 0;
}

static bool could_be_column(const NpzArray *array) {
    return (array->values || array->texts) && (array->axis_count == 1 || array->axis_count == 2);
}

static bool could_be_cloud(const NpzArray *array) {
    int axes = array->axis_count;
    return array->values && !array->texts && (axes == 3 || axes == 4) &&
           array->shape[axes - 1] == 3 && array->shape[axes - 2] > 0;
}

// Of a column or a cloud: 1, or 2 with a trajectory axis.
static int row_axes(const NpzArray *array) {
    return array->axis_count > 2 ? array->axis_count - 2 : array->axis_count;
}

// T
static size_t last_length(const NpzArray *array) {
    return array->shape[row_axes(array) - 1];
}

// The array that sets T: the time, or else the longest, or else a cloud of any name.
static const NpzArray *find_model(const NpzArray *arrays, int count) {
    const NpzArray *longest = NULL, *cloud = NULL;
    for (const NpzArray *array = arrays; array < arrays + count; array++) {
        if (!cloud && could_be_cloud(array))
            cloud = array;
        if (could_be_cloud(array) ? !name_is_cloud(array->name)
                                  : !could_be_column(array) || is_labels(array))
            continue;
        if (name_is_time(array->name))
            return array;
        if (!longest || last_length(array) > last_length(longest))
            longest = array;
    }
    return longest ? longest : cloud;
}

// 0 when there is no trajectory axis.
static size_t count_trajectories(const NpzArray *arrays, int count, const NpzArray *model) {
    if (row_axes(model) == 2)
        return model->shape[0];
    for (const NpzArray *array = arrays; array < arrays + count; array++)
        if (could_be_column(array) && array->axis_count == 2 &&
            array->shape[1] == last_length(model))
            return array->shape[0];
    for (const NpzArray *array = arrays; array < arrays + count; array++)
        if (could_be_cloud(array) && array->axis_count == 4 &&
            array->shape[1] == last_length(model))
            return array->shape[0];
    return 0;
}

// `point_axes` is "" for a column, and ", N, 3" for a cloud.
static const char *describe_fault(Sheet *sheet, const NpzArray *array, const NpzArray *model,
                                  const char *point_axes) {
    if (array->texts && *point_axes)
        return arena_format(&sheet->arena, "%s: the array \"%.80s\" holds text; save it as float64",
                            sheet->path, array->name);
    if (!array->values && !array->texts)
        return arena_format(&sheet->arena,
                            "%s: the array \"%.80s\" holds neither real numbers nor text; save it "
                            "as float64",
                            sheet->path, array->name);
    Phrase shape = {""};
    for (int axis = 0; axis < array->axis_count; axis++) {
        char length[NUMBER_TEXT_SIZE];
        text_from_number((double)array->shape[axis], length);
        phrase_list(&shape, length);
    }
    return arena_format(
        &sheet->arena,
        "%s: the array \"%.80s\" has shape (%s); to match \"%.80s\", make it (%zu%s) "
        "or (trajectories, %zu%s), with the same trajectories in every array",
        sheet->path, array->name, shape.text, model->name, last_length(model), point_axes,
        last_length(model), point_axes);
}

// False when the array fits no column.
static bool place_array(const NpzArray *array, size_t trajectories, size_t length,
                        SheetColumn *column) {
    if (!could_be_column(array))
        return false;
    bool flat = array->axis_count == 1;
    bool by_row = last_length(array) == length && (flat || array->shape[0] == trajectories);
    bool by_trajectory = flat && trajectories && array->shape[0] == trajectories &&
                         (is_labels(array) ||
                          !(by_row || name_is_state(column->name) || name_is_input(column->name)));
    if (!by_row && !by_trajectory)
        return false;
    column->values = array->texts ? NULL : array->values;
    column->texts = array->texts;
    column->repeat = by_trajectory ? length : 1;
    column->period = flat ? array->shape[0] : trajectories * length;
    return true;
}

// False when the array is no cloud of these rows.
static bool place_cloud(const NpzArray *array, size_t trajectories, size_t length,
                        SheetColumn *column) {
    bool flat = array->axis_count == 3;
    if (!could_be_cloud(array) || last_length(array) != length ||
        (!flat && (!trajectories || array->shape[0] != trajectories)))
        return false;
    column->values = array->values;
    column->point_count = array->shape[array->axis_count - 2];
    column->repeat = 1;
    column->period = flat ? length : trajectories * length;
    return true;
}

static bool lay_out(Context *context, const NpzArray *arrays, int count, Sheet *sheet) {
    const NpzArray *model = find_model(arrays, count);
    size_t trajectories = model ? count_trajectories(arrays, count, model) : 0;
    size_t length = model ? last_length(model) : 0;
    if (!length || !model->shape[0])
        return FAIL_INPUT(context,
                          "%s has no rows; it needs the times \"t\", of shape (T), and an array "
                          "of numbers for each column, (T) or (trajectories, T)",
                          sheet->path);
    sheet->axis_length = trajectories ? length : 0;
    sheet->row_count = trajectories ? trajectories * length : length;
    sheet->mark = MARK_POINT;
    sheet->column_count = count;
    sheet->columns = ARENA_NEW(&sheet->arena, SheetColumn, count);
    if (!sheet->columns)
        return FAIL_MEMORY(context);
    for (int i = 0; i < count; i++) {
        SheetColumn *column = &sheet->columns[i];
        column->header = arrays[i].name;
        if (!header_split(&sheet->arena, column->header, &column->name, &column->unit) ||
            (!place_array(&arrays[i], trajectories, length, column) &&
             !(column->fault = describe_fault(sheet, &arrays[i], model, ""))) ||
            (!place_cloud(&arrays[i], trajectories, length, column) &&
             !(column->cloud_fault = describe_fault(sheet, &arrays[i], model, ", N, 3"))))
            return FAIL_MEMORY(context);
    }
    return sheet_finish(context, sheet);
}

bool sheet_from_npz(Context *context, const FileBytes *file, Sheet *sheet) {
    NpzArray *arrays;
    int count;
    sheet->path = file->path;
    return npz_read(context, &sheet->arena, file, &arrays, &count) &&
           lay_out(context, arrays, count, sheet);
}

bool sheet_from_arrays(Context *context, const char *name, const RecordingArray *arrays, int count,
                       Sheet *sheet) {
    sheet->path = name;
    NpzArray *shaped = ARENA_NEW(&sheet->arena, NpzArray, count > 0 ? count : 0);
    if (!shaped)
        return FAIL_MEMORY(context);
    for (int i = 0; i < count; i++) {
        const RecordingArray *array = &arrays[i];
        if (!array->name)
            return FAIL_INPUT(context, "%s: array %d has no name; name it after its column", name,
                              i);
        shaped[i] = (NpzArray){.name = array->name, .values = array->values, .texts = array->texts};
        if (array->trajectory_count)
            shaped[i].shape[shaped[i].axis_count++] = array->trajectory_count;
        shaped[i].shape[shaped[i].axis_count++] = array->length;
        if (array->point_count) {
            shaped[i].shape[shaped[i].axis_count++] = array->point_count;
            shaped[i].shape[shaped[i].axis_count++] = 3;
        }
    }
    return lay_out(context, shaped, count > 0 ? count : 0, sheet);
}
