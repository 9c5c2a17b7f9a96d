// Training in rounds. The rate halves whenever the loss stops falling, until it is too small to
// matter. A round starts from the weights and the Schedule alone, so resuming changes nothing.
#pragma once

#include "kinematics/kinematics.h"
#include "net/adam.h"

typedef struct {
    double deadline; // on wall_seconds; the rate falls to nothing as it nears
    const char *stage;
    // Called after each round, when the model is whole. False stops the training, with the error.
    bool (*on_round)(void *listener);
    void *listener;
} Stint;

typedef struct {
    double rate;     // at first
    int steps;       // in a round
    int patience;    // rounds without a gain, after which the rate halves
    double gain;     // the least fall of the loss that counts
    int most_rounds; // over the last half of which the rate falls to nothing
    // What is to fall, from the mean loss of the round; NaN when memory runs out. It may be NULL.
    double (*judge)(void *problem, double loss);
    void *problem;
} Regime;

bool schedule_run(Context *context, const Stint *stint, const Regime *regime, Adam *adam,
                  Schedule *schedule);
