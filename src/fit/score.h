// The errors of a prediction against a recording. Columns are understood from their names alone.
#pragma once

#include "model/recording.h"

// Averaged over time, then over trajectories. NaN: the two files do not share that quantity.
typedef struct {
    const char *name; // of a body, marker or joint
    double position;  // m: the distance over the axes that both have, or a slider's offset
    double rotation;  // rad: between two quaternions
    double angle;     // rad: between two `.angle` values, modulo a turn
} ScoreError;

typedef struct {
    Arena arena; // owns everything here
    ScoreError *errors;
    int error_count;
    int trajectories; // that were compared
    size_t rows;
} Score;

// NULL on failure. It is bad input to have nothing in common, or a gap in the prediction where
// something was measured.
Score *score_prediction(Context *context, const Recording *prediction, const Recording *measured);
void score_free(Score *score);
