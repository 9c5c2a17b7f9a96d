// How well the data fix each unknown, and which they do not fix at all.
#pragma once

#include "fit/shooting.h"

typedef struct {
    double *half_width;  // [unknown]: of its coordinate's 95% interval
    const char **reason; // [unknown]: NULL when it is determined
    double *curvature;   // [unknown][unknown], with the start states eliminated
    double cells;        // how many measurements count
} Uncertainty;

// Linearises the present windows, whatever the deadline. Texts go into `texts`. False: no memory.
bool assess_uncertainty(Shooting *shooting, Arena *texts, Uncertainty *uncertainty);
// The number's name, with its group. NULL: out of memory.
const char *unknown_name(Arena *arena, const Scene *scene, const Unknown *unknown);
