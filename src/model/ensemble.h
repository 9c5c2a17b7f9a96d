// How the runs of a scene may differ from the scene as written, and from each other.
#pragma once

#include "base/arena.h"

// Index into Scene.numbers. Number 0 is the constant zero and stands for "not written".
// A named parameter has one id wherever it is used. In 2D a vector's z is 0.
typedef int NumberId;

enum { MOST_VARIANTS = 24, MOST_SCATTERED = 64 };

// Each run is one of a few variants, which differ in some numbers. No column says which. As
// written, those numbers have their means.
typedef struct {
    int count, number_count;
    NumberId *numbers;
    double *values; // [variant][number]
    double *shares; // [variant]; they sum to 1
    double trust;   // the power to which a variant's likelihood of the observed rows is raised
} Variants;

typedef struct {
    const char *column;
    double width; // in the column's unit
} Margin;

// What a sampled run draws at random.
typedef struct {
    int number_count;
    NumberId *numbers;
    double *loadings; // [number][standard normal]; of a positive one's logarithm
    double start;     // a factor on the start state's deviations
    double impacts;   // the relative deviation of each impact's coefficients
    Margin *margins;  // by which measurements stray beyond the runs' own band
    int margin_count;
    bool is_known; // it was written or calibrated
} Scatter;

// False: out of memory.
bool variants_copy(Arena *arena, const Variants *from, Variants *to);
bool scatter_copy(Arena *arena, const Scatter *from, Scatter *to);

// Of its k-th number, for these weights of the variants.
static inline double variants_value(const Variants *variants, const double *weights, int k) {
    double sum = 0;
    for (int v = 0; v < variants->count; v++)
        sum += weights[v] * variants->values[v * variants->number_count + k];
    return sum;
}

// These set the numbers in which they differ, among all of a scene's.
static inline void variants_blend(const Variants *variants, const double *weights,
                                  double *numbers) {
    for (int k = 0; k < variants->number_count; k++)
        numbers[variants->numbers[k]] = variants_value(variants, weights, k);
}

static inline void variants_apply(const Variants *variants, int variant, double *numbers) {
    for (int k = 0; k < variants->number_count; k++)
        numbers[variants->numbers[k]] = variants->values[variant * variants->number_count + k];
}
