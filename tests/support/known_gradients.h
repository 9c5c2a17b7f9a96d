// Gradients that have closed forms. A test asserts them, and a benchmark prints their errors.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Of one column at the end of a run.
typedef struct {
    const char *name, *scene;
    double duration;
    const char *column;
    const char *varied[5]; // ends with NULL; a control has one row
    double value;
    double gradient[12]; // NaN: it does not exist
    double control[3];   // where the first varied quantity is a control
    const char *warning; // a word of the one that is due; or NULL
} KnownGradient;

extern const KnownGradient KNOWN_GRADIENTS[];
extern const size_t KNOWN_GRADIENT_COUNT;

typedef struct {
    double relative; // the worst among the numbers that are not zero, the value included
    double at_zero;  // the worst among the others
    bool warned_as_due;
} GradientError;

GradientError measure_known_gradient(const KnownGradient *known);
