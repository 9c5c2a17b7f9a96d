// What a network sees of its inputs. A length is centred and scaled. An angle becomes a sine and a
// cosine, and so do differences and sums of angles, on which the energies of linkages depend.
#pragma once

#include "base/arena.h"

typedef enum { INPUT_ANGLE, INPUT_LENGTH, INPUT_COSINE, INPUT_KINDS } InputKind;

// Of one input, over the data that a network was trained on. It is stored among the weights.
typedef struct {
    double center, spread;
    double low, high; // less the centre
} Scale;
enum { SCALE_NUMBERS = sizeof(Scale) / sizeof(double) };

enum { MOST_WAVE_ANGLES = 4 };

// The angle sum of sign * (input - its centre).
typedef struct {
    int count;
    int inputs[MOST_WAVE_ANGLES];
    double signs[MOST_WAVE_ANGLES];
} Wave;

// Two for each wave, then one for each input that is no angle.
typedef struct {
    const InputKind *kinds; // [input]
    const Wave *waves;
    int input_count, wave_count, count;
    int scales; // where each input's Scale is among the weights
} Features;

bool features_create(Arena *arena, const InputKind *kinds, int input_count, int scales,
                     Features *features);
// Fills the first row of `table` with the features, and with `slopes` row 1 + k with their slopes
// by input k. `scratch` is [input][2].
void features_evaluate(const Features *features, const double *weights, const double *inputs,
                       bool slopes, double *table, int stride, double *scratch);
// hessian += the sum of pulls[f] times the Hessian of feature f, which has the value values[f].
void features_add_curvature(const Features *features, const double *weights, const double *values,
                            const double *pulls, double *hessian);
