#include "fit/data.h"

#include <float.h>

#include "fit/share.h"
#include "fit/soft_start.h"
#include "math/statistics.h"
#include "model/joint.h"
#include "model/numbers.h"

// Residuals under this share of a signal's size count as exact: about the stepper's own error.
static const double FINEST = 1e-6;

static bool has_column(const Recording *recording, const Signal *signal) {
    for (int c = 0; c < signal->width; c++)
        if (recording_column(recording, signal->columns[c]))
            return true;
    return false;
}

// What all runs of one recording share.
static bool find_channels(Arena *arena, const Data *data, const Recording *recording, Run *run) {
    const Scene *scene = data->scene;
    Channel *channels = ARENA_TAKE(arena, Channel, data->signals.count + 2 * scene->point_count);
    bool *absent = ARENA_TAKE(arena, bool, scene->body_count);
    *run = (Run){.recording = recording,
                 .channels = channels,
                 .absent = absent,
                 .clouds = ARENA_TAKE(arena, RunCloud, scene->soft_count)};
    if (!channels || !absent || !run->clouds)
        return false;
    for (int k = 0; k < scene->soft_count; k++)
        run->clouds[k] = (RunCloud){-1, -1, 0};
    for (int b = 0; b < scene->body_count; b++)
        absent[b] = scene->recording.unnamed_absent && body_moves(&scene->bodies[b]) &&
                    !has_cloud(recording, &scene->bodies[b], true);
    for (int s = 0; s < data->signals.count; s++) {
        const Signal *signal = &data->signals.items[s];
        bool in_cloud =
            signal->marker < 0 && has_cloud(recording, &scene->bodies[signal->body], false);
        if (in_cloud && !add_cloud_channels(arena, data, s, channels, run))
            return false;
        if (in_cloud || !has_column(recording, signal))
            continue;
        if (signal->body != WORLD)
            absent[signal->body] = false;
        for (int end = 0; signal->joint && end < signal->joint->kind->body_count; end++)
            if (signal->joint->bodies[end] != WORLD)
                absent[signal->joint->bodies[end]] = false;
        bool imposed = signal->marker < 0 && scene->bodies[signal->body].motion == MOTION_DRIVEN;
        if (signal_is_input(signal) || imposed)
            continue;
        channels[run->channel_count++] = (Channel){signal, s, run->width};
        run->width += signal->width;
    }
    return true;
}

// A quaternion counts only when it is whole.
static bool copy_cells(const Signal *signal, const Cells *columns, size_t row, double *cells) {
    int measured = 0;
    for (int c = 0; c < signal->width; c++) {
        cells[c] = columns[c].values ? columns[c].values[row * columns[c].stride] : NAN;
        measured += !isnan(cells[c]);
    }
    if (signal->kind != SIGNAL_ORIENTATION)
        return measured;
    Quat q = quat_normalize(quat_from(cells));
    cells[0] = q.w;
    memcpy(&cells[1], &q.v, sizeof q.v);
    return measured == 4;
}

// Linear between measurements and level beyond them; a turn takes the nearest measurement.
static void bridge_gaps(const Run *run, int column, bool is_turn) {
    double *cells = &run->filled[column];
    ptrdiff_t stride = run->width;
    for (int row = 0, last = -1; row <= run->count; row++) {
        if (row < run->count && isnan(cells[row * stride]))
            continue;
        int before = last < 0 ? row : last, after = row < run->count ? row : last;
        for (int gap = last + 1; gap < row && after >= 0; gap++) {
            double share = before == after ? 0
                                           : (run->time[gap] - run->time[before]) /
                                                 (run->time[after] - run->time[before]);
            share = is_turn ? round(share) : share;
            cells[gap * stride] =
                (1 - share) * cells[before * stride] + share * cells[after * stride];
        }
        last = row;
    }
}

static bool read_rows(Arena *arena, const Cells *columns, double observe, Run *run) {
    const Trajectory *trajectory = run->trajectory;
    size_t cells = trajectory->row_count * (size_t)run->width;
    run->time = ARENA_TAKE(arena, double, trajectory->row_count);
    run->measured = ARENA_TAKE(arena, double, 3 * cells);
    if (!run->time || !run->measured)
        return false;
    run->filled = run->measured + cells;
    run->residual = run->filled + cells;
    for (size_t k = 0; k < trajectory->row_count; k++) {
        double time = run->recording->time[trajectory->rows[k]];
        bool measured = false;
        if (time - run_start(run) > observe + 1e-7 + 4 * DBL_EPSILON * fabs(time))
            break;
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            measured |= copy_cells(channel->signal, &columns[channel->offset], trajectory->rows[k],
                                   &run->measured[run_cell(run, run->count, channel)]);
        run->time[run->count] = time;
        run->count += measured;
    }
    for (size_t cell = 0; cell < (size_t)run->count * (size_t)run->width; cell++) {
        run->filled[cell] = run->measured[cell];
        run->residual[cell] = NAN;
    }
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        for (int c = 0; c < channel->signal->width; c++)
            bridge_gaps(run, channel->offset + c,
                        channel->signal->kind == SIGNAL_ORIENTATION ||
                            channel->signal->kind == SIGNAL_ANGLE);
    return true;
}

// A pose also tells of its rates, a marker of its body's turning, and a jointed body of the others.
static bool find_unmeasured(Arena *arena, const Scene *scene, Run *run) {
    enum { POSITION = 1, ROTATION = 7 << 3, VELOCITY = 1 << 6, SPIN = 7 << 9, ALL = (1 << 12) - 1 };
    run->unmeasured = ARENA_TAKE(arena, unsigned, scene->body_count);
    if (!run->unmeasured)
        return false;
    for (int b = 0; b < scene->body_count; b++)
        run->unmeasured[b] = run->absent[b] ? 0 : ALL;
    for (const SceneJoint *joint = scene->joints; joint != scene->joints + scene->joint_count;
         joint++)
        for (int end = 0; end < joint->kind->body_count; end++)
            if (joint->bodies[end] != WORLD)
                run->unmeasured[joint->bodies[end]] = 0;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        const Signal *signal = channel->signal;
        bool linear = signal->kind == SIGNAL_POSITION || signal->kind == SIGNAL_VELOCITY;
        unsigned along = signal_is_rate(signal) ? VELOCITY : POSITION | VELOCITY;
        unsigned about = signal_is_rate(signal) ? SPIN : ROTATION | SPIN;
        for (int c = 0; run->count && signal->body != WORLD && c < signal->width; c++)
            if (!isnan(run->filled[channel->offset + c]))
                run->unmeasured[signal->body] &=
                    ~((linear ? along << c : 0) |
                      (!linear || signal->marker >= 0 || signal->node ? about : 0));
    }
    return true;
}

const GroupValue *run_own_value(const Run *run, const Number *number) {
    for (int k = 0; k < number->group_value_count; k++)
        if (strcmp(number->group_values[k].group, run->full_label) == 0)
            return &number->group_values[k];
    return NULL;
}

static bool find_numbers(Context *context, Arena *arena, const Scene *scene, Run *run) {
    const char *path = run->recording->path ? run->recording->path : "",
               *slash = strrchr(path, '/');
    run->full_label =
        arena_format(arena, "%s:%s", slash ? slash + 1 : path, run->trajectory->label);
    run->numbers = ARENA_TAKE(arena, double, scene->number_count);
    if (!run->full_label || !run->numbers)
        return FAIL_MEMORY(context);
    if (!numbers_for_trajectory(context, scene, run->trajectory->label, run->numbers))
        return false;
    for (NumberId id = 0; id < scene->number_count; id++) {
        const GroupValue *own = run_own_value(run, &scene->numbers[id]);
        run->numbers[id] = own ? own->value : run->numbers[id];
    }
    return true;
}

static bool add_runs(Context *context, Arena *arena, const Recording *recording, double observe,
                     Data *data) {
    Run shared;
    if (!find_channels(arena, data, recording, &shared))
        return FAIL_MEMORY(context);
    Cells *columns = ARENA_TAKE(arena, Cells, shared.width);
    if (!columns)
        return FAIL_MEMORY(context);
    for (const Channel *channel = shared.channels; channel < shared.channels + shared.channel_count;
         channel++)
        for (int c = 0; !channel->signal->node && c < channel->signal->width; c++)
            columns[channel->offset + c] =
                (Cells){recording_column(recording, channel->signal->columns[c]), 1};
    find_cloud_cells(data->scene, &shared, columns);
    for (int k = 0; k < recording->trajectory_count; k++) {
        Run *run = &data->runs[data->run_count++];
        *run = shared;
        run->trajectory = &recording->trajectories[k];
        run->clouds = ARENA_TAKE(arena, RunCloud, data->scene->soft_count);
        if (!run->clouds)
            return FAIL_MEMORY(context);
        memcpy(run->clouds, shared.clouds, (size_t)data->scene->soft_count * sizeof(RunCloud));
        if (!read_rows(arena, columns, observe, run) || !find_unmeasured(arena, data->scene, run) ||
            !script_create(arena, data->scene, &data->signals, recording, run->trajectory,
                           &run->script))
            return FAIL_MEMORY(context);
        if (!find_numbers(context, arena, data->scene, run))
            return false;
        data->row_count += (size_t)run->count;
    }
    return true;
}

// The widest spread of any position within a run, leaving out its outermost tenths.
static double motion_size(const Run *run, double *scratch) {
    double size = 0;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        for (int c = 0; channel->signal->kind == SIGNAL_POSITION && c < channel->signal->width;
             c++) {
            if (isnan(run->filled[channel->offset + c]))
                continue;
            for (int row = 0; row < run->count; row++)
                scratch[row] = run->filled[run_cell(run, row, channel) + (size_t)c];
            size = larger(size, quantile(scratch, (size_t)run->count, 0.9) -
                                    quantile(scratch, (size_t)run->count, 0.1));
        }
    return size;
}

static bool measure_scales(Arena *arena, Data *data) {
    ArenaMark mark = arena_mark(arena);
    double *scratch = ARENA_TAKE(arena, double, data->row_count);
    if (!scratch)
        return false;
    size_t intervals = 0;
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        if (run->count && !run->is_away)
            data->length = larger(data->length, motion_size(run, scratch));
    data->length = ranks_largest(data->holders, data->length);
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (int row = 1; row < run->count; row++)
            scratch[intervals++] = run->time[row] - run->time[row - 1];
    data->interval = intervals ? quantile(scratch, intervals, 0.5) : 0.01;
    data->length = data->length > 1e-6 ? data->length : 1;
    arena_release(arena, mark);
    return true;
}

void data_reset_noise(Data *data) {
    for (int s = 0; s < data->signals.count; s++) {
        SignalKind kind = data->signals.items[s].kind;
        double size = kind == SIGNAL_POSITION || kind == SIGNAL_VELOCITY ? data->length : 2;
        if (signal_is_rate(&data->signals.items[s]))
            size /= larger(0.1, data->interval);
        for (int c = 0; c < 4; c++) {
            data->noise[s][c] = 0.01 * size;
            data->least_noise[s][c] = FINEST * size;
        }
    }
}

bool data_create(Context *context, Arena *arena, const Scene *scene,
                 const Recording *const *recordings, int recording_count, double observe,
                 Data *data) {
    *data = (Data){.scene = scene};
    size_t runs = 0;
    for (int k = 0; k < recording_count; k++)
        runs += (size_t)recordings[k]->trajectory_count;
    data->runs = ARENA_TAKE(arena, Run, runs);
    if (!data->runs || !scene_signals(arena, scene, &data->signals))
        return FAIL_MEMORY(context);
    for (int k = 0; k < recording_count; k++)
        if (!add_runs(context, arena, recordings[k], observe, data))
            return false;
    if (!measure_cloud_noise(arena, data))
        return FAIL_MEMORY(context);
    if (!data_share_out(context, arena, data))
        return false;
    data->noise = arena_take(arena, (size_t)data->signals.count, sizeof *data->noise);
    data->least_noise = arena_take(arena, (size_t)data->signals.count, sizeof *data->noise);
    if (!data->noise || !data->least_noise || !measure_scales(arena, data))
        return FAIL_MEMORY(context);
    data_reset_noise(data);
    return true;
}

static long piece_count(const Run *run, int rows) {
    return run->count > rows ? (run->count + rows - 1) / rows : 1;
}

bool data_cut_runs(Arena *arena, Data *data, int rows) {
    long total = 0;
    for (int r = 0; r < data->run_count; r++)
        total += piece_count(&data->runs[r], rows);
    Run *pieces = ARENA_TAKE(arena, Run, total), *piece = pieces;
    if (!pieces)
        return false;
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (long k = 0, count = piece_count(run, rows); k < count; k++, piece++) {
            long first = run->count * k / count;
            *piece = *run;
            piece->continues = k > 0;
            piece->count = (int)(run->count * (k + 1) / count - first);
            run_skip_rows(piece, first);
        }
    data->runs = pieces;
    data->run_count = (int)total;
    return true;
}
