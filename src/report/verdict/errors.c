// How a prediction's error grows with the time since its last observation.
#include "report/verdict/episodes.h"

enum { DISTANCE, ANGLE, SPEED, RATE };

typedef struct {
    const Trajectory *trajectory;
    const double *time, *predicted;
    double origin, reach; // s: the last time that was observed, and how far ahead the bins go
    Horizons *horizons;
    double sums[ERROR_KINDS], counts[ERROR_KINDS];
} Tally;

static void count_error(Tally *tally, int kind, size_t row, double error) {
    if (isnan(error) || !(tally->predicted[row] > 0))
        return;
    double bin = HORIZON_BINS * (tally->time[row] - tally->origin) / tally->reach;
    tally->sums[kind] += error;
    tally->counts[kind]++;
    if (bin <= HORIZON_BINS) {
        int index = (int)clamp(bin, 0, HORIZON_BINS - 1);
        tally->horizons->sums[kind][index] += error;
        tally->horizons->counts[kind][index]++;
    }
}

// NaN where nothing was measured.
static double signal_error(const Signal *signal, const double *a, const double *b) {
    if (signal->kind == SIGNAL_ORIENTATION)
        return vec3_length(quat_log(quat_multiply(quat_normalize((Quat){a[0], {a[1], a[2], a[3]}}),
                                                  quat_inverse((Quat){b[0], {b[1], b[2], b[3]}}))));
    if (signal->kind == SIGNAL_ANGLE)
        return fabs(remainder(a[0] - b[0], 2 * M_PI));
    double square = NAN;
    for (int c = 0; c < signal->width; c++)
        if (!isnan(a[c] - b[c]))
            square = (isnan(square) ? 0 : square) + (a[c] - b[c]) * (a[c] - b[c]);
    return sqrt(square);
}

static void add_signal(Tally *tally, const Signal *signal, const Recording *const pair[2]) {
    static const int KINDS[] = {
        [SIGNAL_POSITION] = DISTANCE, [SIGNAL_ORIENTATION] = ANGLE, [SIGNAL_ANGLE] = ANGLE,
        [SIGNAL_VELOCITY] = SPEED,    [SIGNAL_SPIN] = RATE,         [SIGNAL_RATE] = RATE};
    const double *columns[2][4] = {0};
    for (int k = 0; k < 2 * signal->width; k++)
        columns[k % 2][k / 2] = recording_column(pair[k % 2], signal->columns[k / 2]);
    for (size_t k = 0; k < tally->trajectory->row_count; k++) {
        size_t row = tally->trajectory->rows[k];
        double cells[2][4];
        for (int c = 0; c < 8; c++)
            cells[c % 2][c / 2] = columns[c % 2][c / 2] ? columns[c % 2][c / 2][row] : NAN;
        count_error(tally, KINDS[signal->kind], row, signal_error(signal, cells[0], cells[1]));
    }
}

// A row's error is the mean over its points.
static void add_cloud(Tally *tally, const Cloud *measured, const Cloud *predicted) {
    size_t width = (size_t)measured->point_count;
    for (size_t k = 0; k < tally->trajectory->row_count; k++) {
        size_t row = tally->trajectory->rows[k];
        double sum = 0, count = 0;
        for (size_t p = row * width; p < (row + 1) * width; p++) {
            double distance = vec3_length(vec3_sub(measured->values[p], predicted->values[p]));
            sum += isnan(distance) ? 0 : distance;
            count += !isnan(distance);
        }
        count_error(tally, DISTANCE, row, count > 0 ? sum / count : NAN);
    }
}

void errors_add(const Scene *scene, const Signals *signals, const Recording *measured,
                const Recording *prediction, int trajectory, double reach, Horizons *horizons,
                double means[ERROR_KINDS]) {
    const Trajectory *own = &measured->trajectories[trajectory];
    Tally tally = {own,
                   measured->time,
                   recording_column(prediction, "predicted"),
                   measured->time[own->rows[0]],
                   .reach = reach,
                   .horizons = horizons};
    for (size_t k = 0; k < own->row_count && !(tally.predicted[own->rows[k]] > 0); k++)
        tally.origin = measured->time[own->rows[k]];
    for (const Signal *signal = signals->items; signal < signals->items + signals->count;
         signal++) {
        const Cloud *points = recording_cloud(measured, signal->owner, "points");
        const Cloud *others = recording_cloud(prediction, signal->owner, "points");
        if (signal_is_input(signal) ||
            (signal->marker < 0 && scene->bodies[signal->body].motion == MOTION_DRIVEN))
            continue;
        if (!points || !others)
            add_signal(&tally, signal, (const Recording *[]){measured, prediction});
        else if (signal->kind == SIGNAL_POSITION)
            add_cloud(&tally, points, others);
    }
    for (int kind = 0; kind < ERROR_KINDS; kind++)
        means[kind] = tally.counts[kind] > 0 ? tally.sums[kind] / tally.counts[kind] : NAN;
}
