// One line on standard error that is rewritten as work goes on.
#pragma once

#include <stdbool.h>

typedef struct {
    double started, drawn; // s
    double time_limit;     // s after the start
    double fraction;       // as last told
    double task_started;   // when the fraction last began to rise from the bottom
    bool visible;
} Progress;

void progress_start(Progress *progress, double time_limit);
// s; negative once the limit has passed.
double progress_time_left(const Progress *progress);
void progress_show(Progress *progress, const char *stage, double fraction);
void progress_clear(Progress *progress);
