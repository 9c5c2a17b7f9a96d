// Which triangle is nearest, at the samples of a picture or at single points. Triangles are kept in
// homogeneous coordinates (Olano and Greer 1997), so none needs clipping.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

// Each Vec3 is a linear function of (x, y, 1), in pixels.
typedef struct {
    Vec3 weights[3]; // of its corners, up to a common factor; none is negative inside it
    Vec3 nearness;   // positive, and larger for nearer things
    float left, right, top, bottom;
    int item, triangle; // its owner's
} Facet;

typedef struct {
    Facet *items;
    int count, width, height;
} Facets;

// `corners` are (x w, y w, w). Their nearness is 1 / w, unless `nearness` gives it for w = 1.
// A triangle that is out of the picture is left out, and so is a `one_sided` one seen from behind.
void facets_add(Facets *facets, const Vec3 corners[3], const Vec3 *nearness, bool one_sided,
                int item, int triangle);

// Some rows of a picture. Each has `samples` lines of them: 1, or 4 on a rotated grid.
typedef struct {
    int first, rows, samples;
    float *nearness; // [row][sample][x]; 0 where there is nothing
    int *facets;     // the same; -1 there
} Strip;

bool strip_create(Arena *arena, int width, int rows, int samples, Strip *strip); // false: no memory
void raster_strip(const Facets *facets, const Strip *strip);

typedef struct {
    double x, y;
    int facet; // the nearest there; -1 for none, and outside the picture
    double nearness;
} Probe;

// Exact, however small a triangle is. False: out of memory.
bool raster_probe(Arena *scratch, const Facets *facets, Probe *probes, int count);

static inline double linear_at(Vec3 function, double x, double y) {
    return function.x * x + function.y * y + function.z;
}

// Of its corners, summing to 1. Just outside the triangle, they are those of its edge.
static inline Vec3 facet_weights(const Facet *facet, double x, double y) {
    Vec3 weights = vec3(larger(1e-300, linear_at(facet->weights[0], x, y)),
                        larger(0, linear_at(facet->weights[1], x, y)),
                        larger(0, linear_at(facet->weights[2], x, y)));
    return vec3_scale(1 / (weights.x + weights.y + weights.z), weights);
}
