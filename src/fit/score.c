#include "fit/score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ERROR_POSITION, ERROR_ROTATION, ERROR_ANGLE, ERROR_KINDS } ErrorKind;

static const char *const ENDINGS[ERROR_KINDS][4] = {
    [ERROR_POSITION] = {"x", "y", "z", "offset"},
    [ERROR_ROTATION] = {"qw", "qx", "qy", "qz"},
    [ERROR_ANGLE] = {"angle"},
};

// The columns that both files have for one error of one body, marker or joint.
typedef struct {
    ErrorKind kind;
    const char *column; // the first of them
    int width;
    const double *predicted[4], *measured[4];
    const Cloud *predicted_cloud, *measured_cloud; // in place of columns; or NULL
    double sum_of_means;
    int trajectories;
} Comparison;

typedef struct {
    size_t predicted, measured;
    bool counted;
} RowPair;

typedef struct {
    Context *context;
    const Recording *prediction, *measured;
    const double *predicted_flags, *measured_flags; // the `predicted` columns, or NULL
    int predicted_place, measured_place;            // where the last columns were found
    Comparison *comparisons;
    int comparison_count;
    RowPair *pairs;        // of one trajectory
    size_t unmatched_rows; // measured, with no predicted row at their time
    Score *score;
} Scorer;

static bool has_ending(const char *name, ErrorKind kind) {
    const char *dot = strrchr(name, '.');
    for (int i = 0; dot && i < 4 && ENDINGS[kind][i]; i++)
        if (strcasecmp(dot + 1, ENDINGS[kind][i]) == 0)
            return true;
    return false;
}

// The same cloud in the prediction, in another letter case if need be; or NULL.
static const Cloud *find_partner_cloud(const Recording *prediction, const char *name) {
    const Cloud *found = recording_cloud(prediction, name, NULL);
    for (int i = 0; !found && i < prediction->cloud_count; i++)
        if (strcasecmp(prediction->clouds[i].name, name) == 0)
            found = &prediction->clouds[i];
    return found;
}

static bool add_cloud_comparison(Scorer *scorer, const Cloud *measured) {
    const char *dot = strrchr(measured->name, '.');
    const Cloud *predicted = find_partner_cloud(scorer->prediction, measured->name);
    if (!dot || strcasecmp(dot, ".points") != 0 || !predicted)
        return true;
    if (predicted->point_count != measured->point_count)
        return FAIL_INPUT(scorer->context,
                          "%s has %d points in %s, but %s has %d; predict with the recording's "
                          "points, in the same order",
                          scorer->prediction->path, predicted->point_count, predicted->name,
                          scorer->measured->path, measured->point_count);
    if (cloud_has_values(scorer->measured, measured))
        scorer->comparisons[scorer->comparison_count++] = (Comparison){.kind = ERROR_POSITION,
                                                                       .column = measured->name,
                                                                       .predicted_cloud = predicted,
                                                                       .measured_cloud = measured};
    return true;
}

// The comparisons of clouds come first.
static bool is_scored_by_points(const Scorer *scorer, const char *column) {
    size_t owner_length = (size_t)(strrchr(column, '.') + 1 - column);
    for (int i = 0; i < scorer->comparison_count && scorer->comparisons[i].measured_cloud; i++) {
        const char *name = scorer->comparisons[i].column;
        if (strncasecmp(name, column, owner_length) == 0 && !strchr(name + owner_length, '.'))
            return true;
    }
    return false;
}

// Adds the comparison that starts at this column, if there is one.
static void add_comparison(Scorer *scorer, const Column *column, ErrorKind kind) {
    if (kind == ERROR_POSITION && is_scored_by_points(scorer, column->name))
        return;
    Comparison comparison = {.kind = kind, .column = column->name};
    for (int i = 0; i < 4 && ENDINGS[kind][i]; i++) {
        const char *ending = ENDINGS[kind][i];
        const double *measured =
            recording_sibling(scorer->measured, column->name, ending, &scorer->measured_place);
        const double *predicted = measured ? recording_sibling(scorer->prediction, column->name,
                                                               ending, &scorer->predicted_place)
                                           : NULL;
        if (!predicted)
            continue;
        if (comparison.width == 0 && measured != column->values)
            return;
        comparison.measured[comparison.width] = measured;
        comparison.predicted[comparison.width++] = predicted;
    }
    if (comparison.width >= (kind == ERROR_ROTATION ? 4 : 1))
        scorer->comparisons[scorer->comparison_count++] = comparison;
}

static double rotation_between(const double a[4], const double b[4]) {
    double length_a = 0, length_b = 0, apart = 0, together = 0;
    for (int i = 0; i < 4; i++) {
        length_a = hypot(length_a, a[i]);
        length_b = hypot(length_b, b[i]);
    }
    for (int i = 0; i < 4; i++) {
        apart = hypot(apart, a[i] / length_a - b[i] / length_b);
        together = hypot(together, a[i] / length_a + b[i] / length_b);
    }
    // Unlike the arc cosine of their product, this is accurate for small angles.
    return 4 * atan2(fmin(apart, together), fmax(apart, together));
}

static bool compare_points(const Comparison *comparison, const RowPair *pair, double *error) {
    size_t points = (size_t)comparison->measured_cloud->point_count, count = 0;
    const Vec3 *predicted = comparison->predicted_cloud->values + pair->predicted * points;
    const Vec3 *measured = comparison->measured_cloud->values + pair->measured * points;
    double sum = 0;
    for (size_t k = 0; k < points; k++) {
        Vec3 a = predicted[k], b = measured[k];
        if (isnan(b.x) || isnan(b.y) || isnan(b.z))
            continue;
        sum += hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
        count++;
    }
    *error = count ? sum / (double)count : NAN;
    return isfinite(sum);
}

// `*error` is NaN when nothing was measured. False: the prediction has a gap there.
static bool compare_row(const Comparison *comparison, const RowPair *pair, double *error) {
    if (comparison->measured_cloud)
        return compare_points(comparison, pair, error);
    double predicted[4], measured[4], distance = 0;
    int count = 0;
    bool complete = true;
    for (int i = 0; i < comparison->width; i++) {
        measured[count] = comparison->measured[i][pair->measured];
        predicted[count] = comparison->predicted[i][pair->predicted];
        if (isnan(measured[count]))
            continue;
        complete = complete && isfinite(predicted[count]);
        distance = hypot(distance, predicted[count] - measured[count]);
        count++;
    }
    *error = NAN;
    if (count < (comparison->kind == ERROR_ROTATION ? 4 : 1))
        return true;
    *error = comparison->kind == ERROR_ROTATION ? rotation_between(predicted, measured)
             : comparison->kind == ERROR_ANGLE  ? fabs(remainder(distance, 2 * M_PI))
                                                : distance;
    return complete && !isnan(*error);
}

typedef struct {
    double step;     // s, the shortest; infinite for a single row
    double rounding; // s: how far a time may be from the true one
} Timing;

static bool is_multiple(double value, double unit) {
    return fabs(remainder(value / unit, 1)) < 1e-4;
}

// Times that stand on an even grid are exact. Others may have been rounded to their last digit.
static Timing find_timing(const double *time, const Trajectory *trajectory) {
    const size_t *rows = trajectory->rows;
    Timing timing = {INFINITY, 0};
    for (size_t i = 1; i < trajectory->row_count; i++)
        timing.step = fmin(timing.step, time[rows[i]] - time[rows[i - 1]]);
    bool even = true;
    double digit = 0.01;
    for (size_t i = 1; i < trajectory->row_count; i++) {
        even = even && is_multiple(time[rows[i]] - time[rows[i - 1]], timing.step);
        while (digit > 1e-9 && !is_multiple(time[rows[i]], digit))
            digit /= 10;
    }
    timing.rounding = even ? 0 : 0.51 * digit;
    return timing;
}

static double time_tolerance(Timing a, Timing b) {
    double step = fmin(a.step, b.step);
    if (isinf(step))
        return 1e-6;
    return fmin(0.45 * step, fmax(fmin(0.02 * step, 1e-3), a.rounding + b.rounding));
}

static bool is_flagged(const double *flags, size_t row) {
    return !flags || (flags[row] != 0 && !isnan(flags[row]));
}

static size_t pair_rows(Scorer *scorer, const Trajectory *predicted, const Trajectory *measured) {
    const double *times = scorer->prediction->time;
    double tolerance = time_tolerance(find_timing(times, predicted),
                                      find_timing(scorer->measured->time, measured));
    size_t count = 0, place = 0;
    for (size_t i = 0; i < measured->row_count; i++) {
        size_t row = measured->rows[i];
        double t = scorer->measured->time[row];
        while (place + 1 < predicted->row_count && times[predicted->rows[place]] < t - tolerance)
            place++;
        size_t partner = predicted->rows[place];
        if (!is_flagged(scorer->predicted_flags, partner) ||
            !is_flagged(scorer->measured_flags, row))
            continue;
        if (fabs(times[partner] - t) <= tolerance)
            scorer->pairs[count++] = (RowPair){partner, row, false};
        else
            scorer->unmatched_rows += place > 0 || t > times[partner];
    }
    return count;
}

static bool score_trajectory(Scorer *scorer, const Trajectory *predicted,
                             const Trajectory *measured) {
    RowPair *end = scorer->pairs + pair_rows(scorer, predicted, measured);
    for (int i = 0; i < scorer->comparison_count; i++) {
        Comparison *comparison = &scorer->comparisons[i];
        double sum = 0, error;
        size_t count = 0;
        for (RowPair *pair = scorer->pairs; pair < end; pair++) {
            if (!compare_row(comparison, pair, &error))
                return FAIL_INPUT(scorer->context,
                                  "%s lacks a value for %s%s at t = %.10g of "
                                  "trajectory %s, where %s has one; fill the gap, or remove the "
                                  "row. The prediction is the first of the two files",
                                  scorer->prediction->path, comparison->column,
                                  comparison->measured_cloud ? "" : " or its other axes",
                                  scorer->prediction->time[pair->predicted], predicted->label,
                                  scorer->measured->path);
            if (isnan(error))
                continue;
            sum += error;
            count++;
            pair->counted = true;
        }
        comparison->sum_of_means += count ? sum / (double)count : 0;
        comparison->trajectories += count > 0;
    }
    size_t rows_before = scorer->score->rows;
    for (const RowPair *pair = scorer->pairs; pair < end; pair++)
        scorer->score->rows += pair->counted;
    scorer->score->trajectories += scorer->score->rows > rows_before;
    return true;
}

// The search starts at `*next`, as the two files usually have the same order. NULL: there is none.
static const Trajectory *find_partner(const Scorer *scorer, const Trajectory *measured, int *next) {
    const Recording *prediction = scorer->prediction;
    if (prediction->trajectory_count == 1 && scorer->measured->trajectory_count == 1 &&
        !(prediction->labelled && scorer->measured->labelled))
        return &prediction->trajectories[0];
    for (int tried = 0; tried < prediction->trajectory_count; tried++) {
        const Trajectory *candidate = &prediction->trajectories[*next];
        *next = (*next + 1) % prediction->trajectory_count;
        if (strcmp(candidate->label, measured->label) == 0)
            return candidate;
    }
    return NULL;
}

static bool score_trajectories(Scorer *scorer) {
    const Recording *measured = scorer->measured;
    const char *path = scorer->prediction->path;
    int absent = 0, next = 0;
    for (int i = 0; i < measured->trajectory_count; i++) {
        const Trajectory *partner = find_partner(scorer, &measured->trajectories[i], &next);
        absent += !partner;
        if (partner && !score_trajectory(scorer, partner, &measured->trajectories[i]))
            return false;
    }
    if (absent == measured->trajectory_count)
        return FAIL_INPUT(scorer->context,
                          "%s and %s have no trajectory in common; give them the same labels in "
                          "the `trajectory` column",
                          path, measured->path);
    if (!scorer->score->rows)
        return FAIL_INPUT(scorer->context,
                          "%s has no %srow at a time when %s has a measurement; predict at the "
                          "recording's times, and hide its later rows with --observe",
                          path, scorer->predicted_flags ? "predicted " : "", measured->path);
    if (absent)
        context_warn(scorer->context,
                     "%s lacks %d of the %d trajectories of %s; they are not scored", path, absent,
                     measured->trajectory_count, measured->path);
    if (scorer->unmatched_rows)
        context_warn(scorer->context,
                     "%s has no row at the time of %zu rows of %s; they are not scored", path,
                     scorer->unmatched_rows, measured->path);
    return true;
}

// False: out of memory.
static bool report(const Comparison *comparison, Score *score) {
    int length = (int)(strrchr(comparison->column, '.') - comparison->column);
    const char *name = arena_format(&score->arena, "%.*s", length, comparison->column);
    if (!name)
        return false;
    ScoreError *error = score->errors;
    while (error < score->errors + score->error_count && strcmp(error->name, name) != 0)
        error++;
    if (error == score->errors + score->error_count)
        score->errors[score->error_count++] = (ScoreError){name, NAN, NAN, NAN};
    double *means[ERROR_KINDS] = {&error->position, &error->rotation, &error->angle};
    *means[comparison->kind] = comparison->sum_of_means / comparison->trajectories;
    return true;
}

static bool fill_score(Scorer *scorer, Arena *scratch) {
    const Recording *measured = scorer->measured;
    Score *score = scorer->score;
    int most = measured->column_count + measured->cloud_count;
    scorer->comparisons = ARENA_TAKE(scratch, Comparison, most);
    scorer->pairs = ARENA_TAKE(scratch, RowPair, measured->row_count);
    score->errors = ARENA_TAKE(&score->arena, ScoreError, most);
    if (!scorer->comparisons || !scorer->pairs || !score->errors)
        return FAIL_MEMORY(scorer->context);
    for (int i = 0; i < measured->cloud_count; i++)
        if (!add_cloud_comparison(scorer, &measured->clouds[i]))
            return false;
    for (int i = 0; i < measured->column_count; i++)
        for (ErrorKind kind = 0; kind < ERROR_KINDS; kind++)
            if (has_ending(measured->columns[i].name, kind))
                add_comparison(scorer, &measured->columns[i], kind);
    if (!scorer->comparison_count)
        return FAIL_INPUT(scorer->context,
                          "%s and %s have no position, orientation or angle in common (NAME.x, "
                          "NAME.points, NAME.qw, NAME.angle); points need npz files, and columns "
                          "with other names need --scene",
                          scorer->prediction->path, measured->path);
    if (!score_trajectories(scorer))
        return false;
    for (int i = 0; i < scorer->comparison_count; i++)
        if (scorer->comparisons[i].trajectories && !report(&scorer->comparisons[i], score))
            return FAIL_MEMORY(scorer->context);
    return true;
}

Score *score_prediction(Context *context, const Recording *prediction, const Recording *measured) {
    Scorer scorer = {.context = context,
                     .prediction = prediction,
                     .measured = measured,
                     .predicted_flags = recording_column(prediction, "predicted"),
                     .score = calloc(1, sizeof(Score))};
    if (!scorer.predicted_flags)
        scorer.measured_flags = recording_column(measured, "predicted");
    Arena scratch = {0};
    bool scored = scorer.score ? fill_score(&scorer, &scratch) : FAIL_MEMORY(context);
    arena_free(&scratch);
    if (scored)
        return scorer.score;
    score_free(scorer.score);
    return NULL;
}

void score_free(Score *score) {
    if (score)
        arena_free(&score->arena);
    free(score);
}
