#include "support/animations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

json_t *quoted_json(const char *text) {
    char *copy = strdup(text);
    assert_non_null(copy);
    for (char *at = copy; at && *at; at++)
        *at = *at == '\'' ? '"' : *at;
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    free(copy);
    assert_non_null(value);
    return value;
}

GltfWriter gltf_start(const char *text) {
    GltfWriter writer = {.root = quoted_json(text)};
    json_object_update_new(writer.root, quoted_json("{'asset': {'version': '2.0'}, 'scene': 0, "
                                                    "'accessors': [], 'bufferViews': []}"));
    return writer;
}

json_t *gltf_add(GltfWriter *writer, int component, const char *type, const double *values,
                 int count) {
    size_t size = component == GLTF_FLOAT  ? 4
                  : component < GLTF_SHORT ? 1
                                           : 2,
           start = writer->size;
    writer->size += ((size_t)count * size + 3) / 4 * 4;
    assert_true(writer->size <= sizeof writer->bytes);
    for (int k = 0; k < count; k++) {
        float real = (float)values[k];
        int32_t whole = size == 4 ? 0 : (int32_t)values[k];
        memcpy(&writer->bytes[start + (size_t)k * size], size == 4 ? (void *)&real : &whole, size);
    }
    json_t *views = json_object_get(writer->root, "bufferViews");
    int width = *type == 'S' ? 1 : *type == 'M' ? 16 : type[3] - '0';
    json_t *accessor = json_pack("{si si ss si}", "bufferView", (int)json_array_size(views),
                                 "componentType", component, "type", type, "count", count / width);
    json_array_append_new(views, json_pack("{si si si}", "buffer", 0, "byteOffset", (int)start,
                                           "byteLength", (int)(writer->size - start)));
    json_array_append_new(json_object_get(writer->root, "accessors"), accessor);
    return accessor;
}

static json_t *data_uri(const GltfWriter *writer) {
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[2 * sizeof writer->bytes] = "";
    for (size_t k = 0; k < (writer->size + 2) / 3 * 4; k++) {
        const unsigned char *group = &writer->bytes[k / 4 * 3];
        int bits = group[0] << 16 | group[1] << 8 | group[2];
        text[k] = 6 * k < 8 * writer->size ? digits[bits >> (18 - 6 * (k % 4)) & 63] : '=';
    }
    return json_sprintf("data:application/octet-stream;base64,%s", text);
}

static void write_binary(const GltfWriter *writer, FILE *file) {
    char *text = json_dumps(writer->root, 0);
    uint32_t length = (uint32_t)(strlen(text) + 3) / 4 * 4, size = (uint32_t)writer->size;
    fwrite((uint32_t[]){0x46546C67, 2, 28 + length + size, length, 0x4E4F534A}, 4, 5, file);
    fprintf(file, "%-*s", (int)length, text);
    fwrite((uint32_t[]){size, 0x004E4942}, 4, 2, file);
    fwrite(writer->bytes, 1, size, file);
    free(text);
}

void gltf_finish(GltfWriter *writer, const char *path, GltfLayout layout) {
    json_t *buffer = json_pack("{si}", "byteLength", (int)writer->size);
    json_object_set_new(writer->root, "buffers", json_pack("[o]", buffer));
    FILE *file = fopen(layout == GLTF_BESIDE ? "the buffer.bin" : path, "wb");
    assert_non_null(file);
    if (layout == GLTF_BINARY)
        write_binary(writer, file);
    if (layout == GLTF_BESIDE)
        fwrite(writer->bytes, 1, writer->size, file);
    assert_int_equal(fclose(file), 0);
    if (layout != GLTF_BINARY) {
        json_object_set_new(buffer, "uri",
                            layout == GLTF_BESIDE ? json_string("the%20buffer.bin")
                                                  : data_uri(writer));
        assert_int_equal(json_dump_file(writer->root, path, 0), 0);
    }
    json_decref(writer->root);
}
