// Where two shapes touch, or soon may.
#pragma once

#include "geometry/shape.h"

typedef struct {
    Real gap;     // m; negative when they overlap
    Real3 normal; // unit, from b towards a: d gap/dt = normal . (a's velocity - b's, at `point`)
    Real3 point;  // midway between the surfaces
    int feature;  // names this touch within the pair, and lasts while the same features meet
} Touch;

enum { MOST_TOUCHES = 16 };

typedef struct {
    // A lower bound on the distance, which tends to the distance as they close, and the direction
    // (from b towards a) along which the shapes are that far apart. Set whatever the margin.
    // A concave mesh within the margin leaves only the room between the hulls, which may be 0: the
    // touches' gaps tell the distance.
    double separation;
    Vec3 axis;
    int count;
    Touch touches[MOST_TOUCHES];
} Manifold;

// Finds the touches with a gap under `margin`: enough of them to hold flat sides against each
// other, and to see a tilted side's other corners coming. Shapes are placed in the world.
void collide(Tape *tape, const Shape *a, const Shape *b, double margin, Manifold *manifold);
