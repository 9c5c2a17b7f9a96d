// A short window's residuals are nearly linear in a potential's slopes at the sites where it is
// asked for them. A lesson is that linear map, so it trains the network with no physics at all.
#pragma once

#include "fit/window.h"
#include "net/batch.h"

// residuals = offsets + map slopes, with the window's start state eliminated.
typedef struct {
    int rows, sites;
    float *map;      // [row][site][input]; its one allocation, for `free`
    float *offsets;  // [row]
    float *features; // [site][1 + input][feature]: their values, then their slopes by each input
} Lesson;

// From the window's first rows. `map` stays NULL where they teach nothing, or memory ran out.
void lesson_create(Worker *worker, const Estimate *whole, const Window *source, int network,
                   Lesson *lesson);

// Their sum of squares, whose derivatives by the packed weights are added to `by_weights`. NaN: out
// of memory.
double lessons_pull(Arena *arena, const Packed *packed, const Lesson *const *lessons, int count,
                    float *by_weights);
