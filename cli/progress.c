#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define ERASE_LINE "\r\033[K"

static const double REDRAW_AFTER = 0.2; // s; so a short run draws nothing
static const double ESTIMATE_AFTER = 1; // s

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void progress_start(Progress *progress, double time_limit) {
    double time = now();
    *progress =
        (Progress){.started = time, .drawn = time, .task_started = time, .time_limit = time_limit};
}

double progress_time_left(const Progress *progress) {
    return progress->time_limit - (now() - progress->started);
}

void progress_show(Progress *progress, const char *stage, double fraction) {
    double time = now();
    fraction = fmin(1, fmax(0, fraction));
    if (fraction < progress->fraction / 2)
        progress->task_started = time;
    progress->fraction = fraction;
    if (time - progress->drawn < REDRAW_AFTER)
        return;
    progress->drawn = time;
    progress->visible = true;
    fprintf(stderr, ERASE_LINE "%.48s %3.0f%%", stage, 100 * fraction);

    double spent = time - progress->task_started;
    if (spent < ESTIMATE_AFTER || fraction == 0)
        return;
    double allowed = fmax(0, progress->started + progress->time_limit - time);
    double left = ceil(fmin(spent * (1 - fraction) / fraction, allowed));
    if (left < 120)
        fprintf(stderr, ", about %.0f s left", left);
    else
        fprintf(stderr, ", about %.0f min left", left / 60);
}

void progress_clear(Progress *progress) {
    if (progress->visible)
        fputs(ERASE_LINE, stderr);
    progress->visible = false;
}
