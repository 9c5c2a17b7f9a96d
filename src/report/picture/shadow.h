// The shadows of one distant light, as a map of what it sees.
#pragma once

#include "report/picture/shot.h"

enum { SHADOW_TAPS = 6, SHADOW_BLOCK = 8 }; // texels: the width of an edge's blur, and of a block

typedef struct {
    Vec3 axes[3]; // across the map, down it, and towards the light; each a texel long in the map
    Vec3 origin;  // where the map's coordinates are zero
    double texel; // m
    int width, height;
    const float *nearness; // [y][x]
    const bool *is_near;   // [block down][block across]: to anything that casts a shadow
} Shadows;

bool shadows_create(Arena *arena, const Shot *shot, Vec3 light, Shadows *shadows);
double shadows_filter(const Shadows *shadows, Vec3 at, Vec3 normal);

static inline Vec3 shadows_place(const Shadows *shadows, Vec3 point) {
    Vec3 offset = vec3_sub(point, shadows->origin);
    return vec3(vec3_dot(shadows->axes[0], offset), vec3_dot(shadows->axes[1], offset),
                vec3_dot(shadows->axes[2], offset));
}

// The share of the light that reaches a point of a surface. `normal` is on its lit side.
static inline double shadows_light(const Shadows *shadows, Vec3 point, Vec3 normal) {
    Vec3 at = shadows_place(shadows, vec3_add_scaled(point, 0.7 * shadows->texel, normal));
    bool is_near = at.x > SHADOW_TAPS && at.y > SHADOW_TAPS &&
                   at.x < shadows->width - SHADOW_TAPS && at.y < shadows->height - SHADOW_TAPS &&
                   shadows->is_near[(int)at.y / SHADOW_BLOCK * (shadows->width / SHADOW_BLOCK + 1) +
                                    (int)at.x / SHADOW_BLOCK];
    return is_near ? shadows_filter(shadows, at, normal) : 1;
}
