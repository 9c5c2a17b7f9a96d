// Units as people write them in a header, and what a column's name says about its quantity.
#pragma once

#include "base/arena.h"

typedef enum {
    QUANTITY_NONE,
    QUANTITY_TIME,
    QUANTITY_LENGTH,
    QUANTITY_SPEED,
    QUANTITY_ANGLE,
    QUANTITY_SPIN,
    QUANTITY_FORCE,
    QUANTITY_TORQUE,
    QUANTITY_MASS
} Quantity;

typedef struct {
    Quantity quantity;
    double factor; // to SI; 0 when the unit is not known
} Unit;

Unit unit_parse(const char *text);
// Divides by 1000 rather than multiplying by 0.001, so that 9 mm is exactly 0.009 m.
void unit_convert(double factor, double *values, size_t count);

// Splits `x (mm)`, `x [mm]` or `x / mm`. `unit` is NULL when there is none. False: out of memory.
bool header_split(Arena *arena, const char *header, const char **name, const char **unit);

// By the ending: NAME.x, NAME.qw, NAME.angle and so on; NAME.fx, NAME.torque and so on.
bool name_is_state(const char *name);
bool name_is_input(const char *name);
// NAME.points, NAME.velocities or NAME.forces; and the last of those alone.
bool name_is_cloud(const char *name);
bool name_is_cloud_input(const char *name);
// `t` and the other names for it, best first; ends with NULL.
extern const char *const TIME_NAMES[];
bool name_is_time(const char *name);
