// The direction along which two bounded shapes are furthest apart, or overlap least.
// Any direction gives a lower bound on their distance, and the best gives the distance itself.
#pragma once

#include "geometry/meeting.h"

typedef struct {
    PlacedShape shapes[2];
    double size;     // the smaller inner radius, by which tolerances are scaled
    Vec3 axis;       // the best so far, from the second shape towards the first
    double distance; // between them along it
} Separation;

// Tries the line of centres, the faces, and the directions square to two edges. That is quick, and
// exact wherever a face or two straight edges touch.
Separation separation_by_flats(const Shape *a, const Shape *b);

// Tries the directions from corners, and from rims that come within `range` of another curve.
void separation_refine(Separation *separation, double range);
