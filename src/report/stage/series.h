// Columns of a recording at a take's rows, with their gaps bridged: straight between measurements,
// and level beyond them. Whatever returns bool is false when memory runs out.
#pragma once

#include "report/stage/stage.h"

typedef struct {
    double *values[4]; // [row], for each column of a signal; NULL where none was measured
    bool *unmeasured;  // [row]: no column was; NULL when there is no such row
    bool exists;
} Series;

// An angle is unwrapped, and a quaternion normalised.
bool series_read(Arena *arena, const Take *take, const Signal *signal, Series *series);
// The course of a deforming body from its NAME.points, if the take has any.
bool series_read_points(Take *take, int body);

// Axes that were not measured are taken from `otherwise`.
static inline Vec3 series_vector(const Series *series, int row, Vec3 otherwise) {
    for (int k = 0; k < 3; k++)
        if (series->values[k])
            AXIS(otherwise, k) = series->values[k][row];
    return otherwise;
}

// Of a quaternion, or of an angle about z.
static inline Quat series_turn(const Series *series, int row) {
    double *const *q = series->values;
    return q[1] ? quat_normalize((Quat){q[0][row], {q[1][row], q[2][row], q[3][row]}})
                : quat_exp(vec3(0, 0, q[0][row]));
}
