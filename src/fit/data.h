// Recordings bound to a scene: for each trajectory, what was measured and what was imposed.
#pragma once

#include "base/ranks.h"
#include "step/script.h"

// A signal of which a recording has at least one column.
typedef struct {
    const Signal *signal;
    int index;  // among the scene's signals
    int offset; // in a row of measurements
} Channel;

// Where a soft body's nodes start in a row of measurements; -1: they were not measured.
typedef struct {
    int points, velocities;
    double noise; // m: of the points, judged from their roughness alone
} RunCloud;

typedef struct {
    const Recording *recording;
    const Trajectory *trajectory;
    const char *full_label; // FILE:LABEL, for when an earlier file has the label too
    const Channel *channels;
    int channel_count, width;
    RunCloud *clouds;     // [soft body]
    const bool *absent;   // [body]
    unsigned *unmeasured; // [body]: a bit for each of its FRAME_SLOTS that no column bears on
    Script script;
    double *numbers; // [scene number], as they are in this trajectory
    int *unknowns;   // [free number]: which of the fit's unknowns it is here
    bool held_out;   // until its open-loop error has been reported
    bool has_windows;
    bool continues; // it is a later piece of a trajectory

    // Only the rows that measure something.
    int count;
    double *time;
    double *measured; // [row][width]; NaN: not measured
    double *filled;   // the same with its gaps bridged, for first guesses
    double *residual; // [row][width], by freedom: model less measurement, from the latest survey

    // Where runs are shared out. Of a run that is away, only the first row of `filled` is here.
    int rank;
    bool is_away;
    unsigned *cells_before; // [row + 1]: how many numbers the earlier rows measure
} Run;

typedef struct {
    const Scene *scene;
    Signals signals;
    Run *runs;
    int run_count;
    size_t row_count;
    double length, interval; // m, s: the size of the motion, and the usual time between rows
    // [signal][4], by freedom: the deviation that residuals are measured in, and its floor.
    double (*noise)[4], (*least_noise)[4];
    const Ranks *holders; // among which the runs are shared out; NULL: this rank has them all
} Data;

// Hides what was measured more than `observe` seconds after a trajectory's first row.
bool data_create(Context *context, Arena *arena, const Scene *scene,
                 const Recording *const *recordings, int recording_count, double observe,
                 Data *data);

// Cuts runs into pieces of at most `rows` rows, which then count as runs. False: out of memory.
bool data_cut_runs(Arena *arena, Data *data, int rows);

// The value that a number fitted for each trajectory has under the run's full label, or NULL.
const GroupValue *run_own_value(const Run *run, const Number *number);

// The noise starts coarse, so that the first steps see every residual.
void data_reset_noise(Data *data);

// clouds.c
// One measured number, down the rows of a recording.
typedef struct {
    const double *values; // or NULL
    size_t stride;
} Cells;

// Whether it has the body's points or, with `any`, any of its clouds.
bool has_cloud(const Recording *recording, const SceneBody *body, bool any);

// Adds those that stand in for one signal of a soft body. False: out of memory.
bool add_cloud_channels(Arena *arena, const Data *data, int index, Channel *channels, Run *run);
void find_cloud_cells(const Scene *scene, const Run *run, Cells *cells);

static inline double run_start(const Run *run) {
    return run->recording->time[run->trajectory->rows[0]];
}

static inline bool run_starts_as_written(const Data *data, const Run *run) {
    return data->scene->recording.start_from_scene && !run->continues;
}

static inline size_t run_cell(const Run *run, int row, const Channel *channel) {
    return (size_t)row * (size_t)run->width + (size_t)channel->offset;
}

static inline Quat quat_from(const double *cells) {
    return (Quat){cells[0], vec3(cells[1], cells[2], cells[3])};
}
