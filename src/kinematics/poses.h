// One object in many shapes. The first frame is its rest shape.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    const char *name; // its file, for messages
    Vec3 *points;     // [frame][point], m, z up
    int (*faces)[3];
    int frame_count, point_count, face_count;
} Poses;
