#include "format/scene/weight_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/recording/npz.h"
#include "model/learned.h"
#include "model/soft/material.h"

enum { FORMAT_VERSION = 1 };

void weight_file_id(const Scene *scene, const double *weights, char id[WEIGHT_ID_SIZE]) {
    Random mixer = {hash_numbers(0, weights, scene->weight_count)};
    // The letter keeps YAML readers from taking it for a number.
    snprintf(id, WEIGHT_ID_SIZE, "w%011" PRIx64, random_bits(&mixer) >> 20);
}

bool weight_file_write(Context *context, const Scene *scene, const double *weights,
                       const char *path) {
    Arena arena = {0};
    char id[WEIGHT_ID_SIZE];
    weight_file_id(scene, weights, id);
    const char *const ids[] = {id};
    const double version = FORMAT_VERSION;
    NpzArray *arrays = ARENA_NEW(&arena, NpzArray, 2 + 2 * scene->weight_block_count);
    bool listed = arrays;
    int count = 0;
    if (listed) {
        arrays[count++] = (NpzArray){"format_version", .values = &version, .integers = true};
        arrays[count++] = (NpzArray){"id", .texts = ids};
    }
    for (int k = 0; listed && k < scene->weight_block_count; k++) {
        const WeightBlock *block = &scene->weight_blocks[k];
        arrays[count++] =
            (NpzArray){block->name, 1, {(size_t)block->count}, .values = &weights[block->offset]};
        arrays[count] = (NpzArray){arena_format(&arena, "%s.signature", block->name),
                                   .texts = &block->signature};
        listed = arrays[count++].name;
    }
    bool written = listed ? npz_write(context, path, arrays, count) : FAIL_MEMORY(context);
    arena_free(&arena);
    return written;
}

typedef struct {
    Context *context;
    Arena arena;
    NpzArray *arrays;
    int count;
    const char *path, *place;
} Archive;

static const NpzArray *find_array(const Archive *archive, const char *name, int axis_count) {
    for (int k = 0; k < archive->count; k++)
        if (strcmp(archive->arrays[k].name, name) == 0 &&
            archive->arrays[k].axis_count == axis_count)
            return &archive->arrays[k];
    return NULL;
}

static const char *find_text(const Archive *archive, const char *name) {
    const NpzArray *array = find_array(archive, name, 0);
    return array && array->texts ? array->texts[0] : NULL;
}

#define FAIL_WEIGHTS(archive, format, ...)                                                         \
    FAIL_INPUT((archive)->context,                                                                 \
               "%s: the weight file %s " format "; restore the file that `fit` wrote, or remove "  \
               "`weights` and fit again",                                                          \
               (archive)->place, (archive)->path, __VA_ARGS__)

static bool open_archive(Archive *archive) {
    Context quiet = {0};
    FileBytes file;
    bool read = file_bytes_read(&quiet, archive->path, &file) &&
                npz_read(&quiet, &archive->arena, &file, &archive->arrays, &archive->count);
    free(file.bytes);
    if (!read && quiet.status == STATUS_FAILED)
        return FAIL_RUN(archive->context, "%s", quiet.message);
    quiet.message[strcspn(quiet.message, ";")] = '\0'; // its remedy is one for recordings
    if (!read)
        return FAIL_WEIGHTS(archive, "is missing or damaged: %s", quiet.message);
    const NpzArray *version = find_array(archive, "format_version", 0);
    if (!version || !version->values || !(version->values[0] >= 1))
        return FAIL_WEIGHTS(archive, "holds no weights: it has no %s", "format_version");
    return version->values[0] <= FORMAT_VERSION ||
           FAIL_INPUT(archive->context,
                      "%s: the weight file %s has format version %g, and this release reads up to "
                      "%d; use a later release",
                      archive->place, archive->path, version->values[0], FORMAT_VERSION);
}

// In the scene's own file, a part that is missing was added after the fit, and stays untrained.
static bool read_block(Archive *archive, const WeightBlock *block, bool is_own, double *weights) {
    const NpzArray *array = find_array(archive, block->name, 1);
    const char *key = arena_format(&archive->arena, "%s.signature", block->name);
    if (!key)
        return FAIL_MEMORY(archive->context);
    const char *signature = find_text(archive, key);
    if (!array && !signature)
        return is_own || FAIL_WEIGHTS(archive, "belongs to another scene: it has nothing for %s",
                                      block->name);
    if (signature && strcmp(signature, block->signature) != 0)
        return FAIL_WEIGHTS(archive,
                            "belongs to another scene: its %s is \"%.300s\", and here it is "
                            "\"%.300s\"",
                            block->name, signature, block->signature);
    if (!signature || !array || !array->values || array->shape[0] != (size_t)block->count)
        return FAIL_WEIGHTS(archive, "is damaged: %s should be %d numbers with a signature",
                            block->name, block->count);
    for (int k = 0; k < block->count; k++) {
        weights[block->offset + k] = array->values[k];
        if (!isfinite(array->values[k]))
            return FAIL_WEIGHTS(archive, "is damaged: %s holds %g", block->name, array->values[k]);
    }
    return true;
}

static bool has_sound_scales(const Learned *learned, const double *weights) {
    const Gauge *gauge = learned_gauge(learned, weights);
    bool has_networks = learned->places.count <= MOST_NETWORK_INPUTS;
    bool sound = gauge->energy > 0 && gauge->frequency > 0 &&
                 (gauge->stage == STAGE_UNTRAINED || gauge->stage == STAGE_MEASURED ||
                  (gauge->stage == STAGE_ACTIVE && has_networks));
    for (int k = 0; k < learned->places.count + learned->rates.count; k++)
        sound &= quantity_scales(&learned->places, weights)[k].spread > 0;
    return sound;
}

static bool read_archive(Archive *archive, Scene *scene, const char *id) {
    if (!open_archive(archive))
        return false;
    const char *own = find_text(archive, "id");
    if (id && (!own || strcmp(own, id) != 0))
        return FAIL_WEIGHTS(archive,
                            "belongs to another scene or another fit: its id is %.40s, not %.40s",
                            own ? own : "missing", id);
    for (int k = 0; k < scene->weight_block_count; k++)
        if (!read_block(archive, &scene->weight_blocks[k], id, scene->weights))
            return false;
    for (int k = 0; k < scene->learned_count; k++)
        if (!has_sound_scales(&scene->learned[k], scene->weights))
            return FAIL_WEIGHTS(archive, "is damaged: the scales of %s are impossible",
                                scene->learned[k].name);
    for (const SceneMaterial *own = scene->materials;
         own < scene->materials + scene->material_count; own++) {
        const MaterialGauge *gauge =
            material_learns(own) ? material_gauge(own, scene->weights) : NULL;
        if (gauge && !(gauge->modulus > 0 && gauge->time > 0 && gauge->stiffness > 0))
            return FAIL_WEIGHTS(archive, "is damaged: the scales of materials.%s are impossible",
                                own->name);
    }
    return true;
}

bool weight_file_read(Context *context, Scene *scene, const char *path, const char *id,
                      const char *place) {
    Archive archive = {context, .path = path, .place = place};
    bool read = read_archive(&archive, scene, id);
    arena_free(&archive.arena);
    return read;
}
