#include "format/kinematics_file.h"

#include <stdlib.h>

#include "format/recording/npz.h"
#include "kinematics/general/transformer.h"
#include "kinematics/known/known.h"

enum { FORMAT_VERSION = 1, SCHEDULE_NUMBERS = sizeof(Schedule) / sizeof(double) };
enum { MOST_ARRAYS = 8 + 8 * MOST_KNOWN_MESHES };

__asm__(".section .rodata\n"
        ".balign 16\n"
        "builtin_kinematics:\n"
        ".incbin \"" BUILTIN_KINEMATICS "\"\n"
        "builtin_kinematics_end:\n"
        ".previous");
extern __attribute__((visibility("hidden"))) const char builtin_kinematics[],
    builtin_kinematics_end[];

typedef struct {
    Context *context;
    Arena arena;
    NpzArray *arrays;
    int count;
    int known; // whose arrays are meant; -1: the model's own
    Kinematics *model;
    bool failed;
} Archive;

static const char *full_name(Archive *archive, const char *name) {
    return archive->known < 0 ? name
                              : arena_format(&archive->arena, "mesh%d.%s", archive->known, name);
}

// A matrix, or with `columns` 0 a list.
static void put(Archive *archive, const char *name, const double *values, int rows, int columns) {
    NpzArray *array = &archive->arrays[archive->count++];
    *array = (NpzArray){full_name(archive, name),
                        columns ? 2 : 1,
                        {(size_t)rows, (size_t)columns},
                        .values = values};
    archive->failed |= !array->name || !values;
}

static void put_floats(Archive *archive, const char *name, const float *floats, int count) {
    double *values = ARENA_TAKE(&archive->arena, double, count);
    for (int i = 0; values && i < count; i++)
        values[i] = floats[i];
    put(archive, name, values, count, 0);
}

static void put_known(Archive *archive, const KnownMesh *known) {
    const Poses *mesh = &known->mesh;
    double *faces = ARENA_TAKE(&archive->arena, double, 3 * mesh->face_count);
    for (int f = 0; faces && f < mesh->face_count; f++)
        for (int k = 0; k < 3; k++)
            faces[3 * f + k] = mesh->faces[f][k];
    put(archive, "points", &mesh->points->x, mesh->point_count, 3);
    put(archive, "faces", faces, mesh->face_count, 3);
    put(archive, "weights", known->weights, mesh->point_count, known->handle_count);
    put(archive, "maps", known->maps, 1 + known->component_count,
        known->handle_count * MAP_NUMBERS);
    put(archive, "spreads", known->spreads, known->component_count, 0);
    put(archive, "codes", known->codes, known->code_count, known->modes);
    put_floats(archive, "network", known->network,
               autoencoder_size(known->modes, known->component_count));
    put(archive, "schedule", &known->schedule.rounds, SCHEDULE_NUMBERS, 0);
}

bool kinematics_write(Context *context, const Kinematics *model, const char *path) {
    const double numbers[] = {FORMAT_VERSION, model->modes, model->known_count, model->data_mark};
    const char *const names[] = {"kinematics_version", "modes", "meshes", "data_mark"};
    Archive archive = {context, .known = -1};
    NpzArray *arrays = archive.arrays = ARENA_NEW(&archive.arena, NpzArray, MOST_ARRAYS);
    if (!arrays)
        return FAIL_MEMORY(context);
    for (int k = 0; k < 4; k++)
        arrays[archive.count++] = (NpzArray){names[k], .values = &numbers[k], .integers = true};
    put_floats(&archive, "network", model->network, transformer_weights(NULL, NULL));
    put(&archive, "schedule", &model->schedule.rounds, SCHEDULE_NUMBERS, 0);
    for (archive.known = 0; archive.known < model->known_count; archive.known++)
        put_known(&archive, &model->known[archive.known]);
    bool done =
        archive.failed ? FAIL_MEMORY(context) : npz_write(context, path, arrays, archive.count);
    arena_free(&archive.arena);
    return done;
}

#define FAIL_MODEL(archive, format, ...)                                                           \
    FAIL_INPUT((archive)->context,                                                                 \
               "the model %s " format "; give a file that `kinematics train` wrote, or `builtin`", \
               (archive)->model->name, __VA_ARGS__)

static const NpzArray *find_array(Archive *archive, const char *name) {
    name = full_name(archive, name);
    for (int k = 0; name && k < archive->count; k++)
        if (strcmp(archive->arrays[k].name, name) == 0 && archive->arrays[k].values)
            return &archive->arrays[k];
    return NULL;
}

static void refuse(Archive *archive, const char *name, const char *fault) {
    if (!archive->failed)
        (void)FAIL_MODEL(archive, "is damaged: its `%s` %s", full_name(archive, name), fault);
    archive->failed = true;
}

static void *take(Archive *archive, size_t count, size_t size) {
    void *items = archive->failed ? NULL : arena_take(&archive->model->arena, count, size);
    if (!items && !archive->failed)
        archive->failed = !FAIL_MEMORY(archive->context);
    return items;
}

// The length of an array's axis, which must lie between these bounds.
static int length_of(Archive *archive, const char *name, int axis, size_t least, size_t most) {
    const NpzArray *array = find_array(archive, name);
    if (array && axis < array->axis_count && array->shape[axis] >= least &&
        array->shape[axis] <= most)
        return (int)array->shape[axis];
    refuse(archive, name, "is missing or has the wrong shape");
    return (int)least;
}

// NULL once anything has failed.
static const double *get(Archive *archive, const char *name, size_t count, double low,
                         double high) {
    const NpzArray *array = find_array(archive, name);
    size_t size = 1;
    for (int axis = 0; array && axis < array->axis_count; axis++)
        size *= array->shape[axis];
    if (!array || size != count)
        refuse(archive, name, "is missing or has the wrong shape");
    for (size_t i = 0; array && !archive->failed && i < count; i++)
        if (!(array->values[i] >= low && array->values[i] <= high))
            refuse(archive, name, "holds an impossible number");
    return array && !archive->failed ? array->values : NULL;
}

static double get_number(Archive *archive, const char *name, double low, double high) {
    const double *number = get(archive, name, 1, low, high);
    return number ? *number : low;
}

static double *get_doubles(Archive *archive, const char *name, size_t count) {
    const double *values = get(archive, name, count, -1e15, 1e15);
    double *copy = take(archive, count, sizeof *copy);
    return values && copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

static float *get_network(Archive *archive, int count, Schedule *schedule) {
    const double *numbers = get(archive, "schedule", SCHEDULE_NUMBERS, -1e9, 1e9);
    if (numbers)
        memcpy(schedule, numbers, sizeof *schedule);
    const double *values = get(archive, "network", (size_t)count, -1e4, 1e4);
    float *copy = take(archive, (size_t)count, sizeof *copy);
    for (int i = 0; values && copy && i < count; i++)
        copy[i] = (float)values[i];
    return copy;
}

static void get_known(Archive *archive, KnownMesh *known) {
    Poses *mesh = &known->mesh;
    *mesh = (Poses){archive->model->name, .frame_count = 1};
    size_t points = mesh->point_count = length_of(archive, "points", 0, 1, MOST_DECODED_POINTS);
    size_t faces = mesh->face_count = length_of(archive, "faces", 0, 0, 1 << 24);
    size_t handles = known->handle_count = length_of(archive, "weights", 1, 1, MOST_HANDLES);
    size_t count = known->component_count = length_of(archive, "spreads", 0, 1, MOST_COMPONENTS);
    size_t codes = known->code_count = length_of(archive, "codes", 0, 1, 1 << 20);
    known->modes = archive->model->modes;
    mesh->points = (Vec3 *)get_doubles(archive, "points", 3 * points);
    const double *corners = get(archive, "faces", 3 * faces, 0, (double)points - 1);
    mesh->faces = take(archive, faces, sizeof *mesh->faces);
    for (size_t i = 0; corners && mesh->faces && i < 3 * faces; i++)
        mesh->faces[i / 3][i % 3] = (int)corners[i];
    known->weights = get_doubles(archive, "weights", points * handles);
    known->maps = get_doubles(archive, "maps", (1 + count) * handles * MAP_NUMBERS);
    known->spreads = get_doubles(archive, "spreads", count);
    known->codes = get_doubles(archive, "codes", codes * (size_t)known->modes);
    known->network = get_network(archive, autoencoder_size(known->modes, known->component_count),
                                 &known->schedule);
}

static bool open_archive(Archive *archive, const char *path) {
    Context quiet = {0};
    bool is_builtin = strcmp(path, "builtin") == 0;
    FileBytes file = {path, (char *)builtin_kinematics,
                      (uintptr_t)builtin_kinematics_end - (uintptr_t)builtin_kinematics};
    bool read = is_builtin || file_bytes_read(&quiet, path, &file);
    bool is_other = read && !npz_recognise(&file);
    read = read && !is_other &&
           npz_read(&quiet, &archive->arena, &file, &archive->arrays, &archive->count);
    if (!is_builtin)
        free(file.bytes);
    if (quiet.status == STATUS_FAILED)
        return FAIL_RUN(archive->context, "%s", quiet.message);
    quiet.message[strcspn(quiet.message, ";")] = '\0'; // its remedy is one for recordings
    return read || FAIL_MODEL(archive, "is missing or damaged: %s",
                              is_other ? "it is not an npz file" : quiet.message);
}

static bool read_model(Archive *archive) {
    Kinematics *model = archive->model;
    if (!find_array(archive, "kinematics_version"))
        return FAIL_MODEL(archive, "is not a shape model: it has no `%s`", "kinematics_version");
    double version = get_number(archive, "kinematics_version", 1, INFINITY);
    if (version > FORMAT_VERSION)
        return FAIL_INPUT(archive->context,
                          "the model %s has format version %g, and this release reads up to %d; "
                          "use a later release",
                          model->name, version, FORMAT_VERSION);
    model->modes = (int)get_number(archive, "modes", 1, MOST_MODES);
    model->known_count = (int)get_number(archive, "meshes", 0, MOST_KNOWN_MESHES);
    model->data_mark = get_number(archive, "data_mark", 0, INFINITY);
    model->network = get_network(archive, transformer_weights(NULL, NULL), &model->schedule);
    for (archive->known = 0; archive->known < model->known_count; archive->known++)
        get_known(archive, &model->known[archive->known]);
    return !archive->failed;
}

Kinematics *kinematics_read(Context *context, const char *path) {
    Archive archive = {context, .known = -1, .model = kinematics_new(context, path)};
    bool done = archive.model && open_archive(&archive, path) && read_model(&archive);
    arena_free(&archive.arena);
    if (!done)
        kinematics_free(archive.model);
    return done ? archive.model : NULL;
}
