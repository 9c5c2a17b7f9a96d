// Learns one of the eight systems from its chunks, by way of files in the working directory.
#pragma once

#include "support/systems.h"

enum { CHECK_CHUNKS = 100 };

typedef struct {
    double *train, *check; // as draw_chunks gives them
    int count;             // of `train`
} Chunks;

typedef struct {
    double seconds;
    double error;             // by the paper's measure, on the check chunks
    double worst[3];          // [Constant's kind], of those that were determined
    const char *undetermined; // their names, each after a space
} SystemFit;

Chunks draw_system(Arena *arena, const System *system, int count);
SystemFit fit_system(Arena *arena, const System *system, const Chunks *chunks, double noise,
                     double seconds);
