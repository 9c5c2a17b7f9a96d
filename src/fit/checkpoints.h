// Hands a long fit's present values to its caller now and then, as a fit that determines nothing.
#pragma once

#include "fit/fit.h"
#include "fit/shooting.h"

typedef struct Checkpoints {
    const FitOptions *options;
    const Unknowns *unknowns; // the fit's own; a stage may work on others
    double due;               // on the clock of wall_seconds
} Checkpoints;

void checkpoint_if_due(const Shooting *shooting);
