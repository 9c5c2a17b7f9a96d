// How well the data fix each unknown, and which they do not fix at all.
#pragma once

#include "fit/shooting.h"

typedef struct {
    double *half_width;  // [unknown]: of its coordinate's 95% interval
    const char **reason; // [unknown]: NULL when it is determined
    // The eigenvectors of the cost's curvature, as changes of the coordinates that each raise the
    // cost by one: [direction][unknown], for the directions that the data fix, best fixed first.
    double *directions;
    int direction_count;
    double cells; // how many measurements count
} Uncertainty;

// Linearises the present windows, whatever the deadline. Texts go into `texts`. False: no memory.
bool assess_uncertainty(Shooting *shooting, Arena *texts, Uncertainty *uncertainty);
// The number's name, with its group. NULL: out of memory.
const char *unknown_name(Arena *arena, const Scene *scene, const Unknown *unknown);
