// Which of many balls overlap, in time about linear in their number.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    Vec3 center;
    double radius;
} Ball;

typedef struct {
    int a, b; // a < b
} IndexPair;

// Lists the overlapping pairs in `arena`, sorted by a and then b. Returns their count, or -1 when
// memory runs out.
int overlapping_balls(Arena *arena, const Ball *balls, int count, IndexPair **pairs);
