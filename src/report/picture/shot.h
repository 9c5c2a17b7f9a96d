// A take at one time, or at several in one picture, as a camera sees it.
#pragma once

#include "report/picture/raster.h"
#include "report/stage/camera.h"

// A piece, placed in the world.
typedef struct {
    const Piece *piece;
    Place place;
    Vec3 *points, *normals; // [point], [group]
    double fading;          // from 0 to 1, towards white
} Item;

typedef struct {
    const Take *take;
    const Camera *camera;
    Item *items; // of one time: as the take's pieces, whose markers have no points
    int item_count, triangle_count;
    Facets facets;
} Shot;

// Whatever returns bool here is false when memory runs out. All but the last time are faded.
bool shot_create(Arena *arena, const Take *take, const Camera *camera, const double *times,
                 int time_count, Shot *shot);

// shade.c. Pictures are rows of red, green and blue bytes.
bool shot_draw(Arena *scratch, const Shot *shot, unsigned char *pixels);
// Grey: 1 / depth, stretched from black for the furthest to white for the nearest.
bool shot_draw_depth(Arena *scratch, const Shot *shot, unsigned char *pixels);

static inline Vec3 blend_of(Vec3 weights, Vec3 a, Vec3 b, Vec3 c) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(weights.x, a), weights.y, b), weights.z, c);
}

static inline Vec3 triangle_point(const Figure *figure, const Vec3 *points, int triangle,
                                  Vec3 weights) {
    return blend_of(weights, figure_corner(figure, points, triangle, 0),
                    figure_corner(figure, points, triangle, 1),
                    figure_corner(figure, points, triangle, 2));
}
