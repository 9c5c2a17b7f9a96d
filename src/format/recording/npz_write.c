#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "format/output_file.h"
#include "format/recording/encoding.h"
#include "format/recording/npz.h"

// The header's size, padding included, is a multiple of 64 that holds any shape.
enum { HEADER_SIZE = 256, PREFIX_SIZE = 10, DOS_DATE_1980_01_01 = 1 << 5 | 1 };

static void write_header(char *header, const NpzArray *array, size_t item_size) {
    memcpy(header, "\x93NUMPY\1\0", 8);
    header[8] = (char)(HEADER_SIZE - PREFIX_SIZE);
    header[9] = 0;
    char *at = header + PREFIX_SIZE;
    char kind = array->texts ? 'U' : array->integers ? 'i' : 'f';
    at += sprintf(at, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (", kind,
                  array->texts ? item_size / 4 : item_size);
    for (int axis = 0; axis < array->axis_count; axis++)
        at += sprintf(at, "%zu,", array->shape[axis]);
    at += sprintf(at, ")}");
    memset(at, ' ', (size_t)(header + HEADER_SIZE - at));
    header[HEADER_SIZE - 1] = '\n';
}

static bool write_entry(char *entry, size_t size, const NpzArray *array, size_t index) {
    if (array->texts)
        return encoding_convert("UTF-8", array->texts[index], strlen(array->texts[index]),
                                "UTF-32LE", entry, &size);
    uint64_t bits;
    if (array->integers)
        bits = (uint64_t)(int64_t)array->values[index];
    else
        memcpy(&bits, &array->values[index], sizeof bits);
    bits = htole64(bits);
    memcpy(entry, &bits, sizeof bits);
    return true;
}

static bool add_array(Context *context, Arena *arena, zip_t *archive, const NpzArray *array) {
    size_t count = 1, item_size = sizeof(double);
    for (int axis = 0; axis < array->axis_count; axis++)
        count *= array->shape[axis];
    for (size_t i = 0; array->texts && i < count; i++)
        if (4 * strlen(array->texts[i]) > item_size)
            item_size = 4 * strlen(array->texts[i]);
    bool is_ready = !array->texts && !array->integers && BYTE_ORDER == LITTLE_ENDIAN;
    size_t size = HEADER_SIZE + (is_ready ? 0 : count * item_size);
    char *bytes = arena_zeroed(arena, size, 1), *name = arena_format(arena, "%s.npy", array->name);
    if (!bytes || !name)
        return FAIL_MEMORY(context);
    write_header(bytes, array, item_size);
    for (size_t i = 0; !is_ready && i < count; i++)
        if (!write_entry(bytes + HEADER_SIZE + i * item_size, item_size, array, i))
            return FAIL_INPUT(context, "\"%.80s\" in %s is not UTF-8; save its file as UTF-8",
                              array->texts[i], array->name);

    const zip_buffer_fragment_t parts[2] = {{(zip_uint8_t *)bytes, size},
                                            {(zip_uint8_t *)array->values, count * item_size}};
    zip_source_t *source = zip_source_buffer_fragment(archive, parts, is_ready && count ? 2 : 1, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0)
        zip_source_free(source);
    return (index >= 0 &&
            zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
            zip_file_set_dostime(archive, (zip_uint64_t)index, 0, DOS_DATE_1980_01_01, 0) == 0) ||
           FAIL_RUN(context, "the array %s could not be stored: %s", array->name,
                    zip_strerror(archive));
}

static bool build_archive(Context *context, zip_source_t *memory, const NpzArray *arrays,
                          int count) {
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    if (!archive)
        return FAIL_MEMORY(context);
    zip_source_keep(memory);
    Arena arena = {0};
    bool built = true;
    for (int i = 0; built && i < count; i++)
        built = add_array(context, &arena, archive, &arrays[i]);
    built = built && (zip_close(archive) == 0 || FAIL_MEMORY(context));
    if (!built)
        zip_discard(archive);
    arena_free(&arena);
    return built;
}

static bool save_archive(Context *context, zip_source_t *memory, const char *path) {
    OutputFile file;
    if (!output_open(context, &file, path))
        return false;
    char block[1 << 16];
    zip_int64_t size = -1;
    if (zip_source_open(memory) == 0) {
        while ((size = zip_source_read(memory, block, sizeof block)) > 0)
            fwrite(block, 1, (size_t)size, file.stream);
        zip_source_close(memory);
    }
    if (size == 0)
        return output_commit(context, &file);
    output_abandon(&file);
    return FAIL_MEMORY(context);
}

bool npz_write(Context *context, const char *path, const NpzArray *arrays, int count) {
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    if (!memory)
        return FAIL_MEMORY(context);
    bool written =
        build_archive(context, memory, arrays, count) && save_archive(context, memory, path);
    zip_source_free(memory);
    return written;
}
