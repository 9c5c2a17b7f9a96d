#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "format/recording/encoding.h"
#include "format/recording/npz.h"

enum {
    MOST_HEADER_BYTES = 1 << 16,
    MOST_ARRAYS = 100000,
    // Once unpacked and widened to doubles. Zeros pack to a thousandth, and measurements to a half.
    MOST_ARCHIVE_BYTES = 2000000000,
    FREE_BYTES = 64000000,
    BYTES_PER_PACKED_BYTE = 250,
    BYTES_BESIDE_A_TEXT = 24,
    BLOCK_BYTES = 4 * MOST_HEADER_BYTES // holds the longest text
};

typedef struct {
    Context *context;
    Arena *arena;
    const FileBytes *file;
    zip_t *archive;
    double unpacked_bytes;
    zip_file_t *entry; // the one being read; NULL in a lone array
    size_t place;      // in a lone array
    char *block;       // [BLOCK_BYTES]: a header, or some of an array's entries
} Reader;

typedef struct {
    char kind; // f, i, u, b, S or U; 0 for any other type
    size_t item_size, count;
    bool big_endian, fortran_order;
} Storage;

bool npz_recognise(const FileBytes *file) {
    return file->size >= 4 &&
           (memcmp(file->bytes, "PK\3\4", 4) == 0 || memcmp(file->bytes, "PK\5\6", 4) == 0);
}

bool npz_is_named(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npz") == 0;
}

static bool fail_damaged(Reader *reader, const char *name, const char *why) {
    if (!reader->archive)
        return FAIL_INPUT(reader->context,
                          "%s cannot be read as an array (%s); write it with numpy.save",
                          reader->file->path, why);
    return FAIL_INPUT(reader->context,
                      "%s: the array \"%.80s\" is damaged (%s); write the file again with "
                      "numpy.savez",
                      reader->file->path, name, why);
}

// What follows 'key': in the header's dictionary; "" when the key is absent.
static const char *header_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static void parse_type(const char *type, Storage *storage) {
    if (!*type || !strchr("<>|=", *type) || !type[1])
        return;
    size_t size = strtoul(type + 2, NULL, 10);
    bool whole = size == 1 || size == 2 || size == 4 || size == 8;
    bool readable = strchr("SU", type[1]) ? size > 0 && size < MOST_HEADER_BYTES
                                          : whole && strchr(size > 1 ? "fiu" : "iub", type[1]);
    storage->kind = readable ? type[1] : 0;
    storage->item_size = type[1] == 'U' ? 4 * size : size;
    storage->big_endian = *type == '>';
}

static bool parse_header(const char *header, NpzArray *array, Storage *storage) {
    parse_type(header_value(header, "descr"), storage);
    storage->fortran_order = *header_value(header, "fortran_order") == 'T';
    storage->count = 1;
    const char *at = header_value(header, "shape");
    if (*at++ != '(')
        return false;
    for (; *at >= '0' && *at <= '9' && array->axis_count < MOST_NPZ_AXES; at += strspn(at, "L, ")) {
        size_t length = array->shape[array->axis_count++] = strtoull(at, (char **)&at, 10);
        if (__builtin_mul_overflow(storage->count, length, &storage->count))
            return false;
    }
    return *at == ')';
}

static uint64_t read_bits(const unsigned char *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static double half_to_double(uint64_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double read_number(const unsigned char *bytes, const Storage *storage) {
    size_t size = storage->item_size;
    union {
        uint64_t bits;
        double value;
    } wide = {read_bits(bytes, size, storage->big_endian)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    if (storage->kind == 'f')
        return size == 8 ? wide.value : size == 4 ? narrow.value : half_to_double(wide.bits);
    uint64_t sign = storage->kind == 'i' ? wide.bits & (uint64_t)1 << (8 * size - 1) % 64 : 0;
    return sign ? -(double)(2 * sign - wide.bits) : (double)wide.bits;
}

static bool read_text(Reader *reader, const char *bytes, const Storage *storage, const char *name,
                      const char **result) {
    size_t size = storage->item_size;
    char *text = arena_zeroed(reader->arena, size + 1, 1);
    if (!(*result = text))
        return FAIL_MEMORY(reader->context);
    if (storage->kind == 'S')
        return memcpy(text, bytes, size);
    const char *encoding = storage->big_endian ? "UTF-32BE" : "UTF-32LE";
    return encoding_convert(encoding, bytes, size, "UTF-8", text, &size) ||
           fail_damaged(reader, name, "its text is not Unicode");
}

// Of the entry that is stored in this place.
static size_t row_major_index(const NpzArray *array, const Storage *storage, size_t stored) {
    if (!storage->fortran_order)
        return stored;
    size_t index = 0;
    for (int axis = 0; axis < array->axis_count; stored /= array->shape[axis++])
        index = index * array->shape[axis] + stored % array->shape[axis];
    return index;
}

static bool holds_text(const Storage *storage) {
    return storage->kind == 'S' || storage->kind == 'U';
}

static bool read_exactly(Reader *reader, void *bytes, size_t size) {
    if (reader->entry)
        return zip_fread(reader->entry, bytes, size) == (zip_int64_t)size;
    if (size > reader->file->size - reader->place)
        return false;
    memcpy(bytes, reader->file->bytes + reader->place, size);
    reader->place += size;
    return true;
}

static bool read_entries(Reader *reader, const Storage *storage, NpzArray *array) {
    static const char CHANGED[] = "its data are cut short or changed";
    bool is_text = holds_text(storage);
    double *values = is_text ? NULL : ARENA_TAKE(reader->arena, double, storage->count);
    const char **texts = is_text ? ARENA_TAKE(reader->arena, const char *, storage->count) : NULL;
    if (!values && !texts)
        return FAIL_MEMORY(reader->context);
    size_t size = storage->item_size, most = BLOCK_BYTES / size;
    for (size_t first = 0; first < storage->count; first += most) {
        size_t count = storage->count - first < most ? storage->count - first : most;
        if (!read_exactly(reader, reader->block, count * size))
            return fail_damaged(reader, array->name, CHANGED);
        for (size_t i = 0; i < count; i++) {
            const char *entry = reader->block + i * size;
            size_t index = row_major_index(array, storage, first + i);
            if (values)
                values[index] = read_number((const unsigned char *)entry, storage);
            else if (!read_text(reader, entry, storage, array->name, &texts[index]))
                return false;
        }
    }
    array->values = values;
    array->texts = texts;
    // The checksum is compared on reading past the end.
    return !reader->entry || zip_fread(reader->entry, reader->block, 1) == 0 ||
           fail_damaged(reader, array->name, CHANGED);
}

static bool count_unpacked(Reader *reader, const Storage *storage) {
    size_t each = holds_text(storage) ? storage->item_size + BYTES_BESIDE_A_TEXT : sizeof(double);
    double bytes = reader->unpacked_bytes += (double)storage->count * (double)each;
    if (bytes > MOST_ARCHIVE_BYTES)
        return FAIL_INPUT(reader->context,
                          "%s is too large: it unpacks to more than the limit of 2 GB; split it",
                          reader->file->path);
    return bytes <= FREE_BYTES + BYTES_PER_PACKED_BYTE * (double)reader->file->size ||
           FAIL_INPUT(reader->context,
                      "%s unpacks to %.0f MB or more, and the limit is %d MB plus %d times its "
                      "size; if that is meant, save it uncompressed, with numpy.savez",
                      reader->file->path, bytes / 1e6, FREE_BYTES / 1000000, BYTES_PER_PACKED_BYTE);
}

static bool read_array(Reader *reader, size_t stored_size, NpzArray *array) {
    unsigned char start[12];
    if (!read_exactly(reader, start, 8) || memcmp(start, "\x93NUMPY", 6) != 0)
        return fail_damaged(reader, array->name, "it is not in NumPy's format");
    size_t length_size = start[6] == 1 ? 2 : 4;
    size_t header_size =
        read_exactly(reader, start + 8, length_size) ? read_bits(start + 8, length_size, false) : 0;
    Storage storage = {0};
    bool has_header =
        header_size < MOST_HEADER_BYTES && read_exactly(reader, reader->block, header_size);
    reader->block[has_header ? header_size : 0] = '\0';
    if (!parse_header(reader->block, array, &storage))
        return fail_damaged(reader, array->name, "its header cannot be read");
    if (!storage.kind)
        return true;
    double size = (double)storage.count * (double)storage.item_size;
    if (size + (double)(8 + length_size + header_size) != (double)stored_size)
        return fail_damaged(reader, array->name, "the shape in its header does not match its size");
    return count_unpacked(reader, &storage) && read_entries(reader, &storage, array);
}

static bool read_archive(Reader *reader, NpzArray **arrays, int *count) {
    zip_int64_t entries = zip_get_num_entries(reader->archive, 0);
    if (entries > MOST_ARRAYS)
        return FAIL_INPUT(reader->context, "%s has more than %d arrays; split it",
                          reader->file->path, MOST_ARRAYS);
    *arrays = ARENA_NEW(reader->arena, NpzArray, entries);
    if (!*arrays)
        return FAIL_MEMORY(reader->context);
    for (zip_uint64_t i = 0; i < (zip_uint64_t)entries; i++) {
        zip_stat_t status;
        if (zip_stat_index(reader->archive, i, 0, &status) != 0)
            return fail_damaged(reader, "?", zip_strerror(reader->archive));
        int name_length = (int)strlen(status.name) - 4;
        if (name_length < 0 || strcmp(status.name + name_length, ".npy") != 0)
            continue;
        NpzArray *array = &(*arrays)[(*count)++];
        array->name = arena_format(reader->arena, "%.*s", name_length, status.name);
        if (!array->name)
            return FAIL_MEMORY(reader->context);
        reader->entry = zip_fopen_index(reader->archive, i, 0);
        if (!reader->entry)
            return fail_damaged(reader, array->name, zip_strerror(reader->archive));
        bool read = read_array(reader, status.size, array);
        zip_fclose(reader->entry);
        if (!read)
            return false;
    }
    return *count || FAIL_INPUT(reader->context,
                                "%s is a zip archive with no NumPy arrays; unpack it, or if it is "
                                "a spreadsheet, save it as CSV",
                                reader->file->path);
}

bool npz_read(Context *context, Arena *arena, const FileBytes *file, NpzArray **arrays,
              int *count) {
    *count = 0;
    zip_source_t *source = zip_source_buffer_create(file->bytes, file->size, 0, NULL);
    if (!source)
        return FAIL_MEMORY(context);
    zip_error_t error;
    zip_error_init(&error);
    Reader reader = {context, arena, file, zip_open_from_source(source, ZIP_RDONLY, &error),
                     .block = malloc(BLOCK_BYTES)};
    bool read;
    if (!reader.block || zip_error_code_zip(&error) == ZIP_ER_MEMORY)
        read = FAIL_MEMORY(context);
    else if (!reader.archive)
        read =
            FAIL_INPUT(context, "%s is not an npz file, or is cut short; write it with numpy.savez",
                       file->path);
    else
        read = read_archive(&reader, arrays, count);
    if (reader.archive)
        zip_discard(reader.archive); // and its source
    else
        zip_source_free(source);
    zip_error_fini(&error);
    free(reader.block);
    return read;
}

bool npy_read(Context *context, Arena *arena, const FileBytes *file, NpzArray *array) {
    Reader reader = {
        .context = context, .arena = arena, .file = file, .block = malloc(BLOCK_BYTES)};
    *array = (NpzArray){.name = file->path};
    bool read = reader.block ? read_array(&reader, file->size, array) : FAIL_MEMORY(context);
    free(reader.block);
    return read;
}
