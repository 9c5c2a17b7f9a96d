#include "report/verdict/episodes.h"

#include <string.h>

#include "math/statistics.h"
#include "report/page/page.h"

// Episodes are chosen until their rows hold this many numbers of the state.
static const double MOST_VALUES = 3.2e5;
enum { LONGEST_EPISODE = 1000, FEWEST_EPISODES = 4, MOST_EPISODES = 500, FEWEST_OBSERVED_ROWS = 5 };
static const double OBSERVED_SHARE = 0.2;

static const Trajectory *trajectory_of(const Case *judged, const Stretch *stretch) {
    return &judged->recordings[stretch->recording]->trajectories[stretch->trajectory];
}

// How many of the trajectory's rows come before `time`, or with `inclusive` not after it.
static size_t rows_until(const Case *judged, const Stretch *stretch, double time, bool inclusive) {
    const Trajectory *trajectory = trajectory_of(judged, stretch);
    size_t low = 0, high = trajectory->row_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        double own = judged->recordings[stretch->recording]->time[trajectory->rows[middle]];
        if (own < time || (inclusive && own == time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Trajectory rows_of(const Case *judged, const Stretch *stretch) {
    const Trajectory *whole = trajectory_of(judged, stretch);
    size_t first = rows_until(judged, stretch, stretch->from, false);
    return (Trajectory){whole->label, whole->rows + first,
                        rows_until(judged, stretch, stretch->to, true) - first};
}

static bool matches_fit(const Case *judged) {
    const History *history = judged->fit->history;
    if (judged->recording_count != history->recording_count)
        return false;
    for (const Stretch *own = history->stretches; own < history->stretches + history->stretch_count;
         own++)
        if (own->trajectory >= judged->recordings[own->recording]->trajectory_count ||
            !rows_of(judged, own).row_count)
            return false;
    return true;
}

// A scene that starts as it is written can only be predicted from a trajectory's first row, so its
// pieces are joined again. Other long runs are cut. With no `items` it only counts.
static int list_episodes(const Case *judged, Episode *items) {
    const History *history = judged->fit->history;
    const Stretch *end = history->stretches + history->stretch_count;
    bool whole = judged->guessed->recording.start_from_scene;
    int count = 0;
    for (const Stretch *own = history->stretches; own < end; own++) {
        Stretch stretch = *own;
        for (;
             whole && own + 1 < end && trajectory_of(judged, own + 1) == trajectory_of(judged, own);
             own++) {
            stretch.to = own[1].to;
            stretch.held_out &= own[1].held_out;
        }
        Trajectory rows = rows_of(judged, &stretch);
        const double *time = judged->recordings[stretch.recording]->time;
        size_t pieces = whole ? 1 : (rows.row_count + LONGEST_EPISODE - 1) / LONGEST_EPISODE;
        for (size_t k = 0; k < pieces; k++, count++) {
            stretch.from = time[rows.rows[rows.row_count * k / pieces]];
            stretch.to = time[rows.rows[rows.row_count * (k + 1) / pieces - 1]];
            if (items)
                items[count] = (Episode){.stretch = stretch};
        }
    }
    return count;
}

static double cost_of(const Case *judged, const Stretch *stretch) {
    const Recording *recording = judged->recordings[stretch->recording];
    const Scene *scene = judged->guessed;
    double width = 3 * scene->marker_count + 3 * scene->joint_count;
    for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count; body++)
        if (body_moves(body) && (!body->soft || !scene->recording.unnamed_absent ||
                                 recording_cloud(recording, body->name, "points")))
            width += 13 + body->point_count;
    return width * (double)rows_of(judged, stretch).row_count;
}

// Held-out episodes may take half of the room, however few of all they are.
static void keep_sample(const Case *judged, Episodes *episodes) {
    double costs[2] = {0}, counts[2] = {0}, due[2] = {1, 1};
    for (const Episode *own = episodes->items; own < episodes->items + episodes->total; own++) {
        costs[own->stretch.held_out] +=
            larger(cost_of(judged, &own->stretch), MOST_VALUES / MOST_EPISODES);
        counts[own->stretch.held_out]++;
    }
    double held = smaller(costs[1], larger(MOST_VALUES / 2, MOST_VALUES - costs[0]));
    const double rooms[2] = {MOST_VALUES - held, held};
    for (int k = 0; k < episodes->total; k++) {
        int group = episodes->items[k].stretch.held_out;
        if (due[group] >= 1) {
            episodes->items[episodes->count++] = episodes->items[k];
            episodes->any_held_out |= group;
            due[group]--;
        }
        due[group] += larger(rooms[group] / costs[group], FEWEST_EPISODES / counts[group]);
    }
}

static const char *label_of(Arena *arena, const Case *judged, const Stretch *stretch) {
    const Trajectory *whole = trajectory_of(judged, stretch);
    const char *label = whole->label;
    if (judged->recording_count > 1)
        label = arena_format(arena, "%s: %s",
                             file_name(judged->recordings[stretch->recording]->path), label);
    if (!label || (double)rows_of(judged, stretch).row_count > 0.75 * (double)whole->row_count)
        return label;
    return arena_format(arena, "%s, from %.6g s", label, stretch->from);
}

static bool choose_times(Arena *arena, const Case *judged, Episodes *episodes) {
    size_t count = (size_t)episodes->count;
    double *lengths = ARENA_TAKE(arena, double, 2 * count), *intervals = lengths + count;
    if (!lengths)
        return false;
    for (size_t k = 0; k < count; k++) {
        const Stretch *stretch = &episodes->items[k].stretch;
        lengths[k] = stretch->to - stretch->from;
        intervals[k] = lengths[k] / larger((double)rows_of(judged, stretch).row_count - 1, 1);
    }
    double usual = count ? quantile(lengths, count, 0.5) : 0;
    double interval = count ? quantile(intervals, count, 0.5) : 0;
    // A soft body's state is slow to estimate through an impact, and its many points need few rows.
    double observe = judged->guessed->soft_count
                         ? 2 * interval
                         : larger(OBSERVED_SHARE * usual, (FEWEST_OBSERVED_ROWS - 1) * interval);
    episodes->duration = usual;
    episodes->observe =
        judged->guessed->recording.start_from_scene ? 0 : smaller(1.001 * observe, usual / 2);
    return true;
}

bool episodes_choose(Context *context, Arena *arena, const Case *judged, Episodes *episodes) {
    if (!matches_fit(judged))
        return FAIL_INPUT(context,
                          "these are not the recordings that the fit was made from; give the "
                          "same ones, in the same order");
    *episodes = (Episodes){.total = list_episodes(judged, NULL)};
    if (!(episodes->items = ARENA_TAKE(arena, Episode, episodes->total)))
        return FAIL_MEMORY(context);
    list_episodes(judged, episodes->items);
    keep_sample(judged, episodes);
    for (Episode *own = episodes->items; own < episodes->items + episodes->count; own++)
        if (!(own->label = label_of(arena, judged, &own->stretch)))
            return FAIL_MEMORY(context);
    return choose_times(arena, judged, episodes) || FAIL_MEMORY(context);
}

// `sources` has the row of `from` for each of its own.
static bool copy_rows(const Recording *from, const size_t *sources, Recording *to) {
    for (size_t row = 0; row < to->row_count; row++)
        to->time[row] = from->time[sources[row]];
    for (const Column *column = from->columns; column < from->columns + from->column_count;
         column++) {
        double *values = recording_add_column(to, column->name);
        if (!values)
            return false;
        for (size_t row = 0; row < to->row_count; row++)
            values[row] = column->values[sources[row]];
    }
    for (const Cloud *cloud = from->clouds; cloud < from->clouds + from->cloud_count; cloud++) {
        size_t width = (size_t)cloud->point_count;
        Vec3 *values = recording_add_cloud(to, cloud->name, NULL, cloud->point_count);
        if (!values)
            return false;
        for (size_t row = 0; row < to->row_count; row++)
            memcpy(&values[row * width], &cloud->values[sources[row] * width],
                   width * sizeof(Vec3));
    }
    to->path = from->path;
    to->labelled = from->labelled;
    return true;
}

bool reel_create(Arena *arena, const Case *judged, const Episodes *episodes, int recording,
                 bool held_out_only, Reel *reel) {
    *reel = (Reel){.episodes = ARENA_TAKE(arena, const Episode *, episodes->count)};
    size_t total = 0, next = 0;
    int count = 0;
    for (const Episode *own = episodes->items;
         reel->episodes && own < episodes->items + episodes->count; own++)
        if (own->stretch.recording == recording && (own->stretch.held_out || !held_out_only)) {
            reel->episodes[count++] = own;
            total += rows_of(judged, &own->stretch).row_count;
        }
    if (!count)
        return reel->episodes;
    size_t *sources = ARENA_NEW(arena, size_t, total), *rows = ARENA_TAKE(arena, size_t, total);
    if (!sources || !rows || !(reel->measured = recording_create(total, count)))
        return false;
    for (int k = 0; k < count; k++) {
        Trajectory own = rows_of(judged, &reel->episodes[k]->stretch);
        reel->measured->trajectories[k] = (Trajectory){own.label, &rows[next], own.row_count};
        for (size_t row = 0; row < own.row_count; row++, next++) {
            sources[next] = own.rows[row];
            rows[next] = next;
        }
    }
    return copy_rows(judged->recordings[recording], sources, reel->measured);
}
