#include "report/stage/series.h"

#include "math/rigid_fit.h"

// False when no cell was measured.
static bool bridge(const Take *take, double *cells, ptrdiff_t stride) {
    int last = -1;
    for (int row = 0; row <= take->row_count; row++) {
        if (row < take->row_count && isnan(cells[row * stride]))
            continue;
        int before = last < 0 ? row : last, after = row < take->row_count ? row : last;
        if (after < 0)
            return false;
        double span = take->time[after] - take->time[before];
        for (int gap = last + 1; gap < row; gap++) {
            double share = span > 0 ? (take->time[gap] - take->time[before]) / span : 0;
            cells[gap * stride] =
                (1 - share) * cells[before * stride] + share * cells[after * stride];
        }
        last = row;
    }
    return true;
}

// Takes out the jumps of a whole turn, and those from a quaternion to its negative.
static void make_continuous(const Take *take, const Signal *signal, double *const *values) {
    for (int row = 0, last = -1; values[0] && row < take->row_count; row++) {
        if (isnan(values[0][row]))
            continue;
        double agreement = 0;
        for (int c = 0; last >= 0 && signal->kind == SIGNAL_ORIENTATION && c < 4; c++)
            agreement += values[c][row] * values[c][last];
        for (int c = 0; agreement < 0 && c < 4; c++)
            values[c][row] = -values[c][row];
        if (last >= 0 && signal->kind == SIGNAL_ANGLE)
            values[0][row] =
                values[0][last] + remainder(values[0][row] - values[0][last], 2 * M_PI);
        last = row;
    }
}

bool series_read(Arena *arena, const Take *take, const Signal *signal, Series *series) {
    *series = (Series){0};
    int found = 0;
    for (int c = 0; c < signal->width; c++) {
        const double *column = recording_column(take->recording, signal->columns[c]);
        if (column && !(series->values[c] = ARENA_TAKE(arena, double, take->row_count)))
            return false;
        for (int row = 0; column && row < take->row_count; row++)
            series->values[c][row] = column[take->rows[row]];
        found += column != NULL;
    }
    if (!found || (signal->kind == SIGNAL_ORIENTATION && found < 4)) {
        *series = (Series){0};
        return true;
    }
    for (int row = 0; row < take->row_count; row++) {
        bool measured = false;
        for (int c = 0; c < signal->width; c++)
            measured |= series->values[c] && !isnan(series->values[c][row]);
        if (!measured && !series->unmeasured &&
            !(series->unmeasured = ARENA_NEW(&take->stage->arena, bool, take->row_count)))
            return false;
        if (!measured)
            series->unmeasured[row] = true;
    }
    make_continuous(take, signal, series->values);
    for (int c = 0; c < signal->width; c++) {
        if (series->values[c] && !bridge(take, series->values[c], 1))
            series->values[c] = NULL;
        series->exists |= series->values[c] != NULL;
    }
    return true;
}

// Points that were never measured go with the best rigid motion of the others.
static void carry_lost_points(Take *take, const Figure *figure, const double *weights, Vec3 *all) {
    int count = figure->point_count;
    for (Vec3 *points = all; points < all + (ptrdiff_t)take->row_count * count; points += count) {
        for (int p = 0; p < count; p++)
            points[p] = weights[p] > 0 ? points[p] : vec3(0, 0, 0);
        RigidFit fit = rigid_fit(figure->points, points, weights, count);
        for (int p = 0; p < count; p++)
            points[p] = weights[p] > 0 ? points[p] : rigid_fit_apply(&fit, figure->points[p]);
    }
}

static bool mend_points(Take *take, const Figure *figure, Course *course) {
    Arena *arena = &take->stage->arena;
    ptrdiff_t count = figure->point_count, lost = 0;
    Vec3 *all = ARENA_TAKE(arena, Vec3, take->row_count * count);
    double *weights = ARENA_TAKE(arena, double, count);
    if (!all || !weights)
        return false;
    for (int row = 0; row < take->row_count; row++)
        course->points[row] =
            memcpy(&all[row * count], course->points[row], (size_t)count * sizeof *all);
    for (int p = 0; p < count; p++) {
        for (int k = 0; k < 3; k++)
            weights[p] = bridge(take, &AXIS(all[p], k), 3 * count);
        lost += weights[p] == 0;
    }
    if (lost)
        carry_lost_points(take, figure, weights, all);
    return true;
}

bool series_read_points(Take *take, int body) {
    Stage *stage = take->stage;
    const Mount *mount = &stage->mounts[body];
    const Cloud *cloud = recording_cloud(take->recording, mount->name, "points");
    if (!mount->figure || !cloud || cloud->point_count != mount->figure->point_count)
        return true;
    const Vec3 **points = ARENA_TAKE(&stage->arena, const Vec3 *, take->row_count);
    bool *unmeasured = ARENA_TAKE(&stage->arena, bool, take->row_count);
    bool any_gap = false, any_point = false;
    if (!points || !unmeasured)
        return false;
    for (int row = 0; row < take->row_count; row++) {
        int gaps = 0;
        points[row] = &cloud->values[take->rows[row] * (size_t)cloud->point_count];
        for (int p = 0; p < cloud->point_count; p++)
            gaps += isnan(points[row][p].x) != 0;
        unmeasured[row] = gaps == cloud->point_count;
        any_gap |= gaps > 0;
        any_point |= !unmeasured[row];
    }
    if (!any_point)
        return true;
    take->courses[body].points = points;
    take->courses[body].unmeasured = any_gap ? unmeasured : NULL;
    return !any_gap || mend_points(take, mount->figure, &take->courses[body]);
}
