// The names by which tasks and callers mean a whole signal, such as ball.velocity.
#pragma once

#include "model/signal.h"

// NULL: out of memory.
const char *quantity_name(Arena *arena, const Signal *signal);
// NULL when there is none. In 2D, `orientation` and `spin` also mean the angle and its rate.
const Signal *quantity_find(const Signals *signals, const char *name);
// The signal that has this column, such as ball.vx, and the column's place in it; or NULL.
const Signal *quantity_of_column(const Signals *signals, const char *name, int *column);
