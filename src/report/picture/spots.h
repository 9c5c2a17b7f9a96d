// Points of the surfaces that a shot shows, to be followed through later ones. Whatever returns
// bool is false when memory runs out.
#pragma once

#include "report/picture/shot.h"

typedef struct {
    int item, triangle; // the item is -1 for the sky, which is infinitely far
    Vec3 weights;       // of the triangle's corners; for the sky, its pixel
} Spot;

typedef struct {
    Spot *items;
    int count;
    bool *has_any; // [body]
} Spots;

// Some on each moving body that shows, even if it covers no pixel's centre; and with a `grid` that
// is not 0, so many across and down the whole picture.
bool spots_choose(Arena *arena, const Shot *shot, int grid, Spots *spots);

typedef struct {
    float x, y, nearness; // pixels, and 1 / depth; not finite behind the camera
    bool visible;
} Sighting;

bool spots_sight(Arena *scratch, const Shot *shot, const Spots *spots, Sighting *sightings);
