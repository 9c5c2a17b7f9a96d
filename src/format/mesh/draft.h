// What the readers of each format share: the file's bytes, and the mesh as it grows.
#pragma once

#include "format/mesh/mesh_file.h"

typedef struct Paint Paint;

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
    Paint *paint; // NULL, unless it is read for its colours
} Draft;

// Gives the reason, and adds the remedy.
void set_damaged(const Draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
#define FAIL_DAMAGED(draft, ...) (set_damaged(draft, __VA_ARGS__), false)

// All are false with the error set.
bool draft_add_point(Draft *draft, Vec3 point);
// Cuts a polygon of points that are already added into triangles. It reorders `corners`.
bool draft_add_polygon(Draft *draft, int *corners, int count);

// mesh_colours.c. Without a Paint they do nothing.
// Colours the latest point, in sRGB from 0 to 1.
void draft_paint_point(const Draft *draft, Vec3 colour);
// An OBJ's `mtllib`; and the triangles from `first` on, by its `usemtl`, which may be NULL.
void draft_read_materials(Draft *draft, const char *file);
void draft_paint_triangles(const Draft *draft, int first, const char *material);

// mesh_file.c
bool draft_read(Draft *draft);
void draft_free(Draft *draft);

bool read_obj(Draft *draft);
bool read_stl(Draft *draft);
bool read_ply(Draft *draft);
bool read_gltf(Draft *draft);
