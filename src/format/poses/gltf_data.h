// A glTF's JSON and the numbers in its buffers. Animations are read from these and not through
// assimp, whose version 5.2 takes every sampler as LINEAR and drops the tangents of splines.
#pragma once

#include <jansson.h>

#include "format/recording/grid.h"
#include "math/vector.h"

typedef struct {
    const float *values; // [count][width]; normalised integers are scaled; any may be NaN
    int count, width;
} Accessor;

typedef struct {
    const unsigned char *bytes;
    size_t size;
} GltfBytes;

typedef struct {
    Context *context;
    const char *path;
    Arena arena;
    FileBytes file;
    json_t *root;
    GltfBytes chunk;     // the binary part of a .glb
    GltfBytes *buffers;  // each is loaded when it is first needed,
    Accessor *accessors; // and each of these decoded
    double decoded_values;
} Gltf;

// All are false with the error set. Close it whether or not it opened.
bool gltf_open(Context *context, const char *path, Gltf *gltf);
void gltf_close(Gltf *gltf);

// `what` names the values in messages. They must have `width` numbers each.
bool gltf_accessor(Gltf *gltf, const json_t *index, int width, const char *what,
                   Accessor *accessor);

// Gives the reason, and adds the remedy.
void gltf_set_damaged(const Gltf *gltf, const char *format, ...) PRINTF_LIKE(2, 3);
#define FAIL_GLTF(gltf, ...) (gltf_set_damaged(gltf, __VA_ARGS__), false)

static inline Vec3 accessor_vector(const Accessor *accessor, int item) {
    const float *values = &accessor->values[(ptrdiff_t)3 * item];
    return vec3(values[0], values[1], values[2]);
}

static inline int gltf_count(const json_t *object, const char *key) {
    return (int)json_array_size(json_object_get(object, key));
}

// The item of a list that an index names; NULL if there is none.
static inline json_t *gltf_item(const json_t *object, const char *key, const json_t *index) {
    return json_is_integer(index)
               ? json_array_get(json_object_get(object, key), (size_t)json_integer_value(index))
               : NULL;
}

// "" where there is no such text.
static inline const char *gltf_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
