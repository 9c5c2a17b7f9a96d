#include "format/bundle.h"

#include <endian.h>
#include <errno.h>
#include <png.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "format/output_file.h"

enum { NPY_HEADER_SIZE = 128, NPY_PREFIX_SIZE = 10, FIRST_DOS_DATE = 1 << 5 | 1 };

static bool make_folder(Context *context, const char *folder, bool *is_new) {
    struct stat status;
    *is_new = mkdir(folder, 0777) == 0;
    int error = errno;
    if (*is_new || (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)))
        return true;
    if (error == EEXIST)
        return FAIL_INPUT(context, "%s is a file; give the name of a folder to write", folder);
    if (error == ENOSPC || error == EDQUOT)
        return FAIL_RUN(context, "%s could not be made: %s", folder, strerror(error));
    return FAIL_INPUT(context, "the folder %s cannot be made (%s); write elsewhere", folder,
                      error == ENOENT ? "the one above it does not exist" : strerror(error));
}

bool bundle_check(Context *context, const char *folder) {
    bool is_new;
    return make_folder(context, folder, &is_new) &&
           ((is_new ? rmdir(folder) : access(folder, W_OK)) == 0 ||
            FAIL_INPUT(context, "%s cannot be written (%s); write elsewhere", folder,
                       strerror(errno)));
}

static bool write_aside(Context *context, Arena *arena, const char *folder, const NamedBytes *file,
                        OutputFile *output) {
    const char *path = arena_format(arena, "%s/%s", folder, file->name);
    if (!path || !file->bytes)
        return FAIL_MEMORY(context);
    return output_open(context, output, path) &&
           ((fwrite(file->bytes, 1, file->size, output->stream) == file->size &&
             fflush(output->stream) == 0) ||
            FAIL_RUN(context, "%s could not be written: %s", path, strerror(errno)));
}

// No file takes its place until all have been written.
bool bundle_write(Context *context, const char *folder, const NamedBytes *files, int count) {
    Arena arena = {0};
    OutputFile *outputs = ARENA_NEW(&arena, OutputFile, count);
    bool is_new = false;
    bool done = (outputs || FAIL_MEMORY(context)) && make_folder(context, folder, &is_new);
    for (int k = 0; done && k < count; k++)
        done = write_aside(context, &arena, folder, &files[k], &outputs[k]);
    for (int k = 0; done && k < count; k++)
        done = output_commit(context, &outputs[k]);
    for (int k = 0; outputs && !done && k < count; k++) {
        output_abandon(&outputs[k]);
        if (is_new && outputs[k].path)
            unlink(outputs[k].path);
    }
    if (is_new && !done)
        rmdir(folder);
    arena_free(&arena);
    return done;
}

static bool store_file(zip_t *archive, const NamedBytes *file) {
    zip_source_t *source =
        file->bytes ? zip_source_buffer(archive, file->bytes, file->size, 0) : NULL;
    if (!source)
        return false;
    zip_int64_t index = zip_file_add(archive, file->name, source, 0);
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return !zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) &&
           !zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0);
}

NamedBytes bundle_zip(Arena *arena, const char *name, const NamedBytes *files, int count) {
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = memory ? zip_open_from_source(memory, ZIP_TRUNCATE, NULL) : NULL;
    NamedBytes zipped = {.name = name};
    if (archive)
        zip_source_keep(memory);
    int stored = 0;
    while (archive && stored < count && store_file(archive, &files[stored]))
        stored++;
    zip_stat_t status;
    if (!archive || stored < count || zip_close(archive) != 0) {
        zip_discard(archive);
    } else if (zip_source_stat(memory, &status) == 0 && zip_source_open(memory) == 0) {
        void *bytes = arena_take(arena, status.size, 1);
        if (bytes && zip_source_read(memory, bytes, status.size) == (zip_int64_t)status.size)
            zipped = (NamedBytes){name, bytes, status.size};
        zip_source_close(memory);
    }
    zip_source_free(memory);
    return zipped;
}

NamedBytes bundle_npy(Arena *arena, const char *name, const char *type, const size_t *shape,
                      const void *values) {
    char axes[64] = "";
    size_t size = (size_t)(type[2] - '0');
    for (; *shape; size *= *shape++)
        snprintf(axes + strlen(axes), sizeof axes - strlen(axes), "%zu,", *shape);
    const char *fields =
        arena_format(arena, "{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", type, axes);
    char *bytes = fields && values ? ARENA_TAKE(arena, char, NPY_HEADER_SIZE + size + 1) : NULL;
    if (bytes) {
        int room = NPY_HEADER_SIZE - NPY_PREFIX_SIZE;
        snprintf(bytes, NPY_HEADER_SIZE + 1, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, room, 0, room - 1,
                 fields);
        memcpy(bytes + NPY_HEADER_SIZE, values, size);
    }
    return (NamedBytes){name, bytes, NPY_HEADER_SIZE + size};
}

// Pickle's protocol 2 has no bytes. It calls _codecs.encode(text, "latin1"), with a character of
// the text for each byte, and stores the text as UTF-8.
NamedBytes bundle_torch(Arena *arena, const char *name, NamedBytes content) {
    static const char HEAD[] = "\x80\x02"
                               "c_codecs\nencode\nX",
                      TAIL[] = "X\x06\0\0\0latin1\x86R.";
    unsigned char *pickle =
        ARENA_TAKE(arena, unsigned char, sizeof HEAD + 4 + 2 * content.size + sizeof TAIL);
    if (!pickle || !content.bytes)
        return (NamedBytes){.name = name};
    unsigned char *text = (unsigned char *)mempcpy(pickle, HEAD, sizeof HEAD - 1) + 4, *end = text;
    for (const unsigned char *byte = content.bytes, *last = byte + content.size; byte < last;
         byte++) {
        if (*byte >= 0x80)
            *end++ = 0xc0 | *byte >> 6;
        *end++ = *byte & (*byte >= 0x80 ? 0xbf : 0xff);
    }
    uint32_t length = htole32((uint32_t)(end - text));
    memcpy(text - 4, &length, 4);
    end = mempcpy(end, TAIL, sizeof TAIL - 1);
    const NamedBytes files[] = {{"archive/data.pkl", pickle, (size_t)(end - pickle)},
                                {"archive/byteorder", "little", 6},
                                {"archive/version", "3\n", 2}};
    return bundle_zip(arena, name, files, sizeof files / sizeof *files);
}

NamedBytes bundle_png(Arena *arena, const char *name, const unsigned char *pixels, int width,
                      int height) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = arena_take(arena, size, 1);
    bool made =
        bytes && pixels && png_image_write_to_memory(&image, bytes, &size, 0, pixels, 0, NULL);
    return (NamedBytes){name, made ? bytes : NULL, size};
}
