// Small glTF files for tests, written in the working directory.
#pragma once

#include <jansson.h>

enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_FLOAT = 5126 };

typedef struct {
    json_t *root;
    unsigned char bytes[4096];
    size_t size;
} GltfWriter;

// JSON in which ' stands for ".
json_t *quoted_json(const char *text);

// The text gives all but the asset, the buffers, their views and the accessors.
GltfWriter gltf_start(const char *text);
// Returns the next accessor, to which more keys may be added. It has the view of the same number.
json_t *gltf_add(GltfWriter *writer, int component, const char *type, const double *values,
                 int count);
#define GLTF_ADD(writer, component, type, ...)                                                     \
    gltf_add(writer, component, type, (const double[]){__VA_ARGS__},                               \
             sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
#define GLTF_FLOATS(writer, type, ...) GLTF_ADD(writer, GLTF_FLOAT, type, __VA_ARGS__)

// A .glb, or a .gltf whose buffer is in it or beside it. The writer is then spent.
typedef enum { GLTF_BINARY, GLTF_EMBEDDED, GLTF_BESIDE } GltfLayout;
void gltf_finish(GltfWriter *writer, const char *path, GltfLayout layout);
