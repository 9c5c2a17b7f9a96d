// The report of a fit: what it found, and how well the result predicts.
#pragma once

#include "base/json.h"
#include "fit/fit.h"

typedef struct {
    const Fit *fit;
    // Before the fit; before the held-out runs joined it, or NULL; and after it.
    const Scene *guessed, *held, *fitted;
    const Recording *const *recordings;
    int recording_count;
} Case;

// Takes over the fit's JSON description. Returns malloc'd text, or NULL on failure.
char *verdict_page(Context *context, const Case *judged, json_t *description);

// energies.c: a list of charts of what networks and materials have learned. NULL: out of memory.
json_t *describe_energies(const Case *judged);
