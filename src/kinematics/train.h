// Learns a shape model from poses.
#pragma once

#include "kinematics/general/general.h"

enum { MOST_GENERATED = 50000 };

typedef struct {
    Corpus corpus;
    int modes;
    double time_limit;            // s
    const Kinematics *start;      // whose transformers are trained further; or NULL
    const Kinematics *checkpoint; // it is resumed if it is of this same training; or NULL
    // Called every `checkpoint_interval` seconds; or NULL. False stops the training, with the
    // error.
    bool (*save)(Context *context, const Kinematics *model, const void *listener);
    const void *listener;
    double checkpoint_interval;
} Training;

typedef struct {
    bool resumed, cut_short;
    int object_count; // poses of the same mesh count once
} TrainingReport;

// NULL with the error set.
Kinematics *kinematics_train(Context *context, const Training *training, TrainingReport *report);
