#include "format/poses/gltf_data.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/mesh/mesh_file.h"

// A .glb is "glTF", its version and length, then chunks: a length, a type, and the bytes.
enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };
enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INTEGER = 5125, FLOAT };
enum { REASON_SIZE = 300, MOST_DECODED_VALUES = 250000000 };

void gltf_set_damaged(const Gltf *gltf, const char *format, ...) {
    char reason[REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    (void)FAIL_INPUT(gltf->context, "%s: cannot read its animation: %s; export it again",
                     gltf->path, reason);
}

static bool read_file(const Gltf *gltf, const char *path, FileBytes *file) {
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > MOST_MESH_BYTES))
        return FAIL_INPUT(gltf->context, "%s: it is not a file of at most %d MB; export less", path,
                          MOST_MESH_BYTES >> 20);
    return file_bytes_read(gltf->context, path, file);
}

// Takes the next chunk off `rest`; it is empty if there is no whole one.
static GltfBytes take_chunk(GltfBytes *rest) {
    uint32_t length;
    if (rest->size < CHUNK_HEADER)
        return (GltfBytes){rest->bytes, 0};
    memcpy(&length, rest->bytes, sizeof length);
    GltfBytes chunk = {rest->bytes + CHUNK_HEADER,
                       length <= rest->size - CHUNK_HEADER ? length : 0};
    *rest = (GltfBytes){chunk.bytes + chunk.size, rest->size - CHUNK_HEADER - chunk.size};
    return chunk;
}

bool gltf_open(Context *context, const char *path, Gltf *gltf) {
    *gltf = (Gltf){.context = context, .path = path};
    if (!read_file(gltf, path, &gltf->file))
        return false;
    GltfBytes text = {(const unsigned char *)gltf->file.bytes, gltf->file.size};
    if (text.size >= GLB_HEADER && memcmp(text.bytes, "glTF", 4) == 0) {
        GltfBytes rest = {text.bytes + GLB_HEADER, text.size - GLB_HEADER};
        text = take_chunk(&rest);
        gltf->chunk = take_chunk(&rest);
    } else if (text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0) { // a byte order mark
        text = (GltfBytes){text.bytes + 3, text.size - 3};
    }
    json_error_t error;
    gltf->root = json_loadb((const char *)text.bytes, text.size, JSON_DISABLE_EOF_CHECK, &error);
    if (!gltf->root)
        return FAIL_GLTF(gltf, "line %d of its JSON is wrong", error.line);
    gltf->buffers = ARENA_NEW(&gltf->arena, GltfBytes, gltf_count(gltf->root, "buffers"));
    gltf->accessors = ARENA_NEW(&gltf->arena, Accessor, gltf_count(gltf->root, "accessors"));
    return (gltf->buffers && gltf->accessors) || FAIL_MEMORY(context);
}

void gltf_close(Gltf *gltf) {
    json_decref(gltf->root);
    free(gltf->file.bytes);
    arena_free(&gltf->arena);
}

static bool decode_base64(Gltf *gltf, const char *uri, GltfBytes *buffer) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char *bytes = ARENA_TAKE(&gltf->arena, unsigned char, strlen(uri));
    if (!bytes)
        return FAIL_MEMORY(gltf->context);
    *buffer = (GltfBytes){bytes, 0};
    unsigned bits = 0, bit_count = 0;
    for (const char *at = strchrnul(uri, ','); *at; at++) {
        const char *digit = strchr(DIGITS, *at);
        if (!digit)
            continue;
        bits = bits << 6 | (unsigned)(digit - DIGITS);
        if ((bit_count += 6) >= 8)
            bytes[buffer->size++] = (unsigned char)(bits >> (bit_count -= 8));
    }
    return true;
}

// A buffer's file is named as in a URI, relative to the glTF's own.
static bool load_beside(Gltf *gltf, const char *uri, GltfBytes *buffer) {
    const char *slash = strrchr(gltf->path, '/');
    int folder = slash ? (int)(slash - gltf->path) + 1 : 0;
    char *path = arena_format(&gltf->arena, "%.*s%s", folder, gltf->path, uri);
    if (!path)
        return FAIL_MEMORY(gltf->context);
    char *out = path + folder;
    for (; *uri; uri++) {
        bool escaped = *uri == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2;
        *out++ = escaped ? (char)strtol((char[3]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        uri += escaped ? 2 : 0;
    }
    *out = 0;
    FILE *file = fopen(path, "rbe");
    struct stat status;
    bool usable = file && fstat(fileno(file), &status) == 0 && status.st_size <= MOST_MESH_BYTES;
    unsigned char *bytes = usable ? ARENA_TAKE(&gltf->arena, unsigned char, status.st_size) : NULL;
    *buffer = (GltfBytes){bytes, bytes ? fread(bytes, 1, (size_t)status.st_size, file) : 0};
    if (file)
        fclose(file);
    if (!usable)
        return FAIL_INPUT(
            gltf->context,
            "%s: its buffer %s cannot be read, or is over %d MB; keep the two together", gltf->path,
            path, MOST_MESH_BYTES >> 20);
    return bytes || FAIL_MEMORY(gltf->context);
}

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

// Values in a buffer.
typedef struct {
    const char *what;
    int type, count, width;
    bool normalised;
    const unsigned char *bytes;
    size_t stride;
} Stored;

static int type_of(const json_t *object) {
    json_int_t type = json_integer_value(json_object_get(object, "componentType"));
    return type >= BYTE && type <= FLOAT && type != UNSIGNED_SHORT + 1 ? (int)type : 0;
}

static size_t type_size(int type) {
    return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4;
}

// Fills `bytes` and `stride` from an object that has a bufferView and a byteOffset.
static bool locate(Gltf *gltf, const json_t *object, Stored *stored) {
    const json_t *view =
        gltf_item(gltf->root, "bufferViews", json_object_get(object, "bufferView"));
    const json_t *index = json_object_get(view, "buffer");
    const json_t *source = gltf_item(gltf->root, "buffers", index);
    if (!source || !stored->type)
        return FAIL_GLTF(gltf, "the buffer or the type of its %s is missing", stored->what);
    GltfBytes *buffer = &gltf->buffers[json_integer_value(index)];
    const char *uri = gltf_text(source, "uri");
    if (!*uri)
        *buffer = gltf->chunk;
    else if (!buffer->bytes &&
             !(strncmp(uri, "data:", 5) == 0 ? decode_base64 : load_beside)(gltf, uri, buffer))
        return false;
    double size = (double)type_size(stored->type) * stored->width;
    double stride = fmax(number_in(view, "byteStride"), size),
           length = number_in(view, "byteLength");
    double start = number_in(object, "byteOffset"), view_start = number_in(view, "byteOffset");
    if (!(start >= 0 && view_start >= 0 && start + stride * (stored->count - 1) + size <= length &&
          view_start + length <= (double)buffer->size))
        return FAIL_GLTF(gltf, "its %s lie outside their buffer", stored->what);
    stored->bytes = buffer->bytes + (size_t)(view_start + start);
    stored->stride = (size_t)fmin(stride, length);
    return true;
}

static double stored_number(const Stored *stored, int item, int k) {
    union {
        int8_t byte;
        int16_t half;
        uint32_t whole;
        float real;
    } raw = {.whole = 0};
    size_t size = type_size(stored->type);
    memcpy(&raw, stored->bytes + (size_t)item * stored->stride + (size_t)k * size, size);
    if (stored->type == FLOAT)
        return raw.real;
    bool is_signed = stored->type == BYTE || stored->type == SHORT;
    double value = !is_signed ? (double)raw.whole : size == 1 ? (double)raw.byte : (double)raw.half;
    return stored->normalised ? fmax(value / (ldexp(1, 8 * (int)size - is_signed) - 1), -1) : value;
}

// Items that replace some of the accessor's own.
static bool apply_sparse(Gltf *gltf, const json_t *sparse, Stored whole, float *values) {
    const json_t *indices = json_object_get(sparse, "indices");
    double count = number_in(sparse, "count");
    if (!(count >= 1 && count <= whole.count))
        return FAIL_GLTF(gltf, "its sparse %s have a wrong count", whole.what);
    Stored items = whole, places = {.what = whole.what, .type = type_of(indices), .width = 1};
    items.count = places.count = (int)count;
    if (!locate(gltf, indices, &places) || !locate(gltf, json_object_get(sparse, "values"), &items))
        return false;
    for (int item = 0; item < items.count; item++) {
        double place = stored_number(&places, item, 0);
        if (!(place >= 0 && place < whole.count))
            return FAIL_GLTF(gltf, "its sparse %s name item %g of %d", whole.what, place,
                             whole.count);
        for (int k = 0; k < whole.width; k++)
            values[(int)place * whole.width + k] = (float)stored_number(&items, item, k);
    }
    return true;
}

static int width_of(const char *type) {
    static const char *const TYPES[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    for (int width = 1; width <= 16; width++)
        if (TYPES[width] && strcmp(type, TYPES[width]) == 0)
            return width;
    return 0;
}

static bool decode(Gltf *gltf, const json_t *source, const char *what, Accessor *accessor) {
    double count = number_in(source, "count");
    Stored stored = {what, type_of(source), .width = width_of(gltf_text(source, "type")),
                     .normalised = json_is_true(json_object_get(source, "normalized"))};
    if (!stored.width || !(count >= 1))
        return FAIL_GLTF(gltf, "its %s have no type or no count", what);
    if ((gltf->decoded_values += count * stored.width) > MOST_DECODED_VALUES)
        return FAIL_INPUT(gltf->context,
                          "%s: its animation has over %d numbers; export fewer clips", gltf->path,
                          MOST_DECODED_VALUES);
    stored.count = (int)count;
    if (json_object_get(source, "bufferView") && !locate(gltf, source, &stored))
        return false;
    int total = stored.count * stored.width;
    float *values = ARENA_NEW(&gltf->arena, float, total);
    if (!values)
        return FAIL_MEMORY(gltf->context);
    for (int k = 0; stored.bytes && k < total; k++)
        values[k] = (float)stored_number(&stored, k / stored.width, k % stored.width);
    const json_t *sparse = json_object_get(source, "sparse");
    if (sparse && !apply_sparse(gltf, sparse, stored, values))
        return false;
    *accessor = (Accessor){values, stored.count, stored.width};
    return true;
}

bool gltf_accessor(Gltf *gltf, const json_t *index, int width, const char *what,
                   Accessor *accessor) {
    const json_t *source = gltf_item(gltf->root, "accessors", index);
    if (!source)
        return FAIL_GLTF(gltf, "its %s are missing", what);
    Accessor *kept = &gltf->accessors[json_integer_value(index)];
    if (!kept->values && !decode(gltf, source, what, kept))
        return false;
    *accessor = *kept;
    return kept->width == width || FAIL_GLTF(gltf, "its %s are of the wrong type", what);
}
