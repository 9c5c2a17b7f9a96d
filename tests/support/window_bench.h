// One window of a fit, whose cost and derivatives can be compared.
#pragma once

#include "fit/window.h"

typedef struct {
    Arena arena;
    Scene *scene;
    Recording *recording;
    Data data;
    Unknowns unknowns;
    Estimate estimate;
    Window window;
} Bench;

// Makes the rest from its scene and recording, which it then owns. The window has every row.
void bench_open(Bench *bench);
void bench_free(Bench *bench);

double cost_of(Bench *bench, bool linearize);
// By central differences.
double cost_difference(Bench *bench, double *number, double step);
