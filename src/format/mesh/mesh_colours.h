// The colours of a mesh's file, which are read only when it is drawn.
#pragma once

#include "geometry/mesh.h"

// Linear red, green and blue, from 0 to 1. Either may be NULL; points' take precedence.
typedef struct {
    const Vec3 *of_points, *of_triangles;
} MeshColours;

// It has none, with a warning, where they cannot be read.
MeshColours mesh_colours(Context *context, Arena *arena, const Mesh *mesh);

static inline Vec3 colour_from_srgb(Vec3 colour) {
    for (int k = 0; k < 3; k++) {
        double c = fmin(fmax(AXIS(colour, k), 0), 1);
        AXIS(colour, k) = c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
    }
    return colour;
}

static inline double srgb_from_linear(double c) {
    return c <= 0.0031308 ? 12.92 * c : 1.055 * pow(c, 1 / 2.4) - 0.055;
}
