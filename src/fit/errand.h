// A fit's loops, spread over ranks. Every rank knows each window's extent and cost. Where the runs
// are shared out, only a run's holder has its rows, its start states and their models, and works on
// it. Otherwise every rank has everything, and the items are dealt.
#pragma once

#include "fit/shooting.h"

// With weights, windows are summed in so many groups, whatever the number of threads and ranks.
enum { WINDOW_GROUPS = 16 };

// Where each item has something.
typedef struct {
    void *first;
    size_t size, stride;
} Places;

#define PLACES(array, width)                                                                       \
    ((Places){array, (size_t)(width) * sizeof *(array), (size_t)(width) * sizeof *(array)})
#define FIELDS(array, field) ((Places){&(array)->field, sizeof(array)->field, sizeof *(array)})

// A job may change nothing but what is named here.
typedef struct {
    Job *job;
    void *shared;
    int count;
    Places windows;     // that the items work on; they may be left out unless runs are shared out
    int window_count;   // after which the items start over; 0: each has its own
    bool keeps_windows; // the job leaves them as they are
    Places results[3];
    Move *move; // for any other results; it is given `shared`
    const Run *(*run_of)(int item, const void *shared); // where no `windows` tell
} Errand;

// Each notes an interruption, as shooting_run does.
bool shooting_spread(Shooting *shooting, const Errand *errand);
// An item for each of its windows, which the job may change.
bool shooting_each_window(Shooting *shooting, Job *job, void *shared);

void window_move(Parcel *parcel, const Estimate *estimate, Window *window);

// `table` is [window][width], and each rank has filled the rows of the windows that it holds.
void shooting_complete_table(const Shooting *shooting, double *table, int width);
