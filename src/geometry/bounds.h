// Boxes along the axes, for searches.
#pragma once

#include "math/vector.h"

#include <stdbool.h>

typedef struct {
    Vec3 low, high;
} Box;

static const Box EMPTY_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline Box box_around(Box box, Vec3 point) {
    return (Box){
        {smaller(point.x, box.low.x), smaller(point.y, box.low.y), smaller(point.z, box.low.z)},
        {larger(point.x, box.high.x), larger(point.y, box.high.y), larger(point.z, box.high.z)}};
}

// Twice the distance beyond an interval, without a branch.
static inline double twice_beyond(double low, double high, double x) {
    double below = low - x, above = x - high;
    return below + fabs(below) + (above + fabs(above));
}

static inline bool box_is_within(const Box *box, Vec3 point, double reach) {
    Vec3 twice = {twice_beyond(box->low.x, box->high.x, point.x),
                  twice_beyond(box->low.y, box->high.y, point.y),
                  twice_beyond(box->low.z, box->high.z, point.z)};
    return vec3_dot(twice, twice) <= 4 * reach * reach;
}
