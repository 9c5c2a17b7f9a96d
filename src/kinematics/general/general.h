// The part of the model that serves any mesh: training the transformers, and the decoder they emit.
#pragma once

#include "kinematics/schedule.h"

typedef struct {
    const Poses *objects;
    int object_count;
    int generated_count; // more objects, from the generator
    unsigned categories; // of those; 0: all
} Corpus;

// `network` has its start. `is_fresh`: that is random, so there is nothing to forget.
bool general_train(Context *context, const Corpus *corpus, const Stint *stint, bool is_fresh,
                   float *network, Schedule *schedule);

// `modes` 0: as many as matter, up to `most_modes`.
bool general_decoder(Context *context, Arena *arena, const float *network, const Poses *mesh,
                     int modes, int most_modes, int draw_count, Random *random, Decoder *decoder);
