// What the readers of each format share: the file's bytes, and the mesh as it grows.
#pragma once

#include "format/mesh/mesh_file.h"

typedef struct {
    Context *context;
    const char *path;
    Arena scratch;
    char *bytes; // followed by a zero
    size_t size;
    Vec3 *points;
    int (*triangles)[3];
    int point_count, triangle_count;
    size_t point_capacity, triangle_capacity;
} Draft;

// Gives the reason, and adds the remedy.
void set_damaged(const Draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
#define FAIL_DAMAGED(draft, ...) (set_damaged(draft, __VA_ARGS__), false)

// All are false with the error set.
bool draft_add_point(Draft *draft, Vec3 point);
// Cuts a polygon of points that are already added into triangles. It reorders `corners`.
bool draft_add_polygon(Draft *draft, int *corners, int count);

bool read_obj(Draft *draft);
bool read_stl(Draft *draft);
bool read_ply(Draft *draft);
bool read_gltf(Draft *draft);
