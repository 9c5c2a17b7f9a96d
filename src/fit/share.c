#include "fit/share.h"

#include "base/random.h"
#include "math/statistics.h"

bool can_share_out(const Scene *scene) {
    for (int m = 0; m < scene->marker_count; m++) // their first guesses come from all runs at once
        for (int axis = 0; axis < 3; axis++)
            if (scene->numbers[scene->markers[m].at[axis]].free)
                return false;
    return !scene->learned_count && !scene->network_count;
}

static size_t rows_kept(const Ranks *ranks, const Recording *whole, int earlier, int k) {
    return is_own_rank(ranks, ranks_deal(ranks, earlier + k)) ? whole->trajectories[k].row_count
                                                              : 1;
}

static void copy_rows(const Recording *whole, const Recording *share, const void *from, void *to,
                      size_t size) {
    for (int k = 0; k < share->trajectory_count; k++)
        for (size_t row = 0; row < share->trajectories[k].row_count; row++)
            memcpy((char *)to + share->trajectories[k].rows[row] * size,
                   (const char *)from + whole->trajectories[k].rows[row] * size, size);
}

static bool copy_values(const Recording *whole, Recording *share) {
    copy_rows(whole, share, whole->time, share->time, sizeof(double));
    for (int c = 0; c < whole->column_count; c++) {
        double *values = recording_add_column(share, whole->columns[c].name);
        if (!values)
            return false;
        copy_rows(whole, share, whole->columns[c].values, values, sizeof(double));
    }
    for (int c = 0; c < whole->cloud_count; c++) {
        const Cloud *cloud = &whole->clouds[c];
        Vec3 *values = recording_add_cloud(share, cloud->name, NULL, cloud->point_count);
        if (!values)
            return false;
        copy_rows(whole, share, cloud->values, values, (size_t)cloud->point_count * sizeof(Vec3));
    }
    return true;
}

Recording *recording_share(const Ranks *ranks, const Recording *whole, int earlier) {
    size_t count = 0;
    for (int k = 0; k < whole->trajectory_count; k++)
        count += rows_kept(ranks, whole, earlier, k);
    Recording *share = recording_create(count, whole->trajectory_count);
    if (!share)
        return NULL;
    size_t *rows = ARENA_TAKE(&share->arena, size_t, count);
    share->path = arena_format(&share->arena, "%s", whole->path);
    share->labelled = whole->labelled;
    share->is_share = true;
    share->earlier = earlier;
    bool done = rows && share->path;
    for (size_t row = 0; done && row < count; row++)
        rows[row] = row;
    for (int k = 0; done && k < whole->trajectory_count; k++) {
        Trajectory *own = &share->trajectories[k];
        *own = (Trajectory){arena_format(&share->arena, "%s", whole->trajectories[k].label), rows,
                            rows_kept(ranks, whole, earlier, k)};
        rows += own->row_count;
        done = own->label;
    }
    if (done && copy_values(whole, share))
        return share;
    recording_free(share);
    return NULL;
}

static int holder_of(int item, const void *self) {
    return ((const Data *)self)->runs[item].rank;
}

static void move_count(Parcel *parcel, int item, void *self) {
    PARCEL_MOVE(parcel, ((Data *)self)->runs[item].count);
}

static void move_outline(Parcel *parcel, int item, void *self) {
    const Data *data = self;
    const Run *run = &data->runs[item];
    parcel_move(parcel, run->time, (size_t)run->count * sizeof *run->time);
    parcel_move(parcel, run->cells_before, (size_t)(run->count + 1) * sizeof *run->cells_before);
    parcel_move(parcel, run->filled, run->count ? (size_t)run->width * sizeof(double) : 0);
    parcel_move(parcel, run->unmeasured, (size_t)data->scene->body_count * sizeof(unsigned));
}

static bool prepare_outline(Arena *arena, Run *run) {
    run->time = run->is_away ? ARENA_TAKE(arena, double, run->count) : run->time;
    run->cells_before = ARENA_NEW(arena, unsigned, run->count + 1);
    for (int row = 0; run->cells_before && !run->is_away && row < run->count; row++) {
        run->cells_before[row + 1] = run->cells_before[row];
        for (int c = 0; c < run->width; c++)
            run->cells_before[row + 1] += !isnan(run->measured[(ptrdiff_t)row * run->width + c]);
    }
    return run->time && run->cells_before;
}

bool data_share_out(Context *context, Arena *arena, Data *data) {
    for (int r = 0; r < data->run_count; r++) {
        const Run *run = &data->runs[r];
        const Recording *recording = run->recording;
        if (!recording->is_share)
            continue;
        if (!context->ranks || !can_share_out(data->scene) ||
            recording->earlier + (run->trajectory - recording->trajectories) != r)
            return FAIL_INPUT(context,
                              "%s holds only one rank's share, for another call than this; give "
                              "the whole recording",
                              recording->path);
        data->holders = context->ranks;
    }
    if (!data->holders)
        return true;
    for (int r = 0; r < data->run_count; r++) {
        data->runs[r].rank = ranks_deal(data->holders, r);
        data->runs[r].is_away = !is_own_rank(data->holders, data->runs[r].rank);
    }
    ranks_hand_over(data->holders, &(Handover){data->run_count, move_count, data, holder_of}, 0);
    data->row_count = 0;
    for (int r = 0; r < data->run_count; r++) {
        if (!prepare_outline(arena, &data->runs[r]))
            return FAIL_MEMORY(context);
        data->row_count += (size_t)data->runs[r].count;
    }
    ranks_hand_over(data->holders, &(Handover){data->run_count, move_outline, data, holder_of}, 0);
    return true;
}

void run_skip_rows(Run *run, ptrdiff_t rows) {
    run->time += rows;
    if (run->cells_before)
        run->cells_before += rows;
    if (run->is_away)
        return;
    run->measured += rows * run->width;
    run->filled += rows * run->width;
    run->residual += rows * run->width;
}

bool check_same_start(Context *context, const Data *data) {
    if (!context->ranks)
        return true;
    const Scene *scene = data->scene;
    uint64_t own = hash_numbers(context->seed, scene->weights, scene->weight_count);
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++) {
        own = hash_numbers(own, run->numbers, scene->number_count);
        for (ptrdiff_t row = 0; !data->holders && row < run->count; row++)
            own = hash_numbers(own, &run->measured[row * run->width], run->width);
    }
    uint64_t first = own;
    ranks_follow_first(context->ranks, &first, sizeof first);
    return !ranks_any(context->ranks, first != own) ||
           FAIL_INPUT(context,
                      "the ranks start from different numbers; all must see the same scene, "
                      "recordings and seed and, to resume, the same checkpoint");
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Such numbers sort as their bits do. So the ranks count their way to it, a byte at a time.
double shared_quantile(const Ranks *ranks, double *values, size_t count, size_t total,
                       double share) {
    if (!ranks)
        return quantile(values, count, share);
    double below = (double)quantile_place(total, share), found;
    uint64_t bits = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        double counts[256] = {0};
        for (size_t k = 0; k < count; k++)
            counts[bits_of(values[k]) >> shift & 255]++;
        ranks_sum(ranks, counts, 256);
        uint64_t byte = 0;
        for (; byte < 255 && below >= counts[byte]; byte++)
            below -= counts[byte];
        bits |= byte << shift;
        size_t kept = 0;
        for (size_t k = 0; k < count; k++)
            if ((bits_of(values[k]) >> shift & 255) == byte)
                values[kept++] = values[k];
        count = kept;
    }
    memcpy(&found, &bits, sizeof found);
    return found;
}
