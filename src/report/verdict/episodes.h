// The stretches of a fit's recordings that its report predicts: all of them, or an even sample.
#pragma once

#include "fit/history.h"
#include "model/signal.h"
#include "report/verdict/verdict.h"

typedef struct {
    Stretch stretch;
    const char *label;
} Episode;

// Some episodes of one recording, as a recording of their own with a trajectory for each.
typedef struct {
    const Episode **episodes;
    Recording *measured; // NULL when there are none
} Reel;

typedef struct {
    Episode *items;
    int count, total; // chosen, and before the choice
    bool any_held_out;
    double observe, duration; // s: how much of each is shown to a prediction; the usual length
} Episodes;

bool episodes_choose(Context *context, Arena *arena, const Case *judged, Episodes *episodes);
// The caller frees `measured`. False: out of memory.
bool reel_create(Arena *arena, const Case *judged, const Episodes *episodes, int recording,
                 bool held_out_only, Reel *reel);

// errors.c
// The kinds are distances, angles, speeds and rates.
enum { ERROR_KINDS = 4, HORIZON_BINS = 24 };

typedef struct {
    double sums[ERROR_KINDS][HORIZON_BINS], counts[ERROR_KINDS][HORIZON_BINS];
} Horizons;

// Adds one trajectory's errors in its predicted rows, up to `reach` s ahead, and fills their means,
// which are NaN where nothing was measured. `prediction` has the same rows as `measured`.
void errors_add(const Scene *scene, const Signals *signals, const Recording *measured,
                const Recording *prediction, int trajectory, double reach, Horizons *horizons,
                double means[ERROR_KINDS]);
