#include "step/script.h"

// s: times that differ by less count as one, so that rounding makes no step of its own.
static const double SAME_TIME = 1e-9;

size_t curve_knots_until(const Curve *curve, double time) {
    size_t low = 0, high = curve->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (curve->time[middle] <= time + SAME_TIME)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool curve_allocate(Arena *arena, size_t capacity, Curve *curve) {
    *curve = (Curve){ARENA_TAKE(arena, double, capacity), ARENA_TAKE(arena, double, capacity),
                     ARENA_TAKE(arena, double, capacity), 0};
    return curve->time && curve->value && curve->slope;
}

static double chord(const Curve *curve, size_t k) {
    return (curve->value[k + 1] - curve->value[k]) / (curve->time[k + 1] - curve->time[k]);
}

// A slope that was not recorded is that of the parabola through three neighbouring knots.
static void estimate_slopes(Curve *curve) {
    for (size_t k = 0; k < curve->count; k++) {
        if (!isnan(curve->slope[k]))
            continue;
        if (curve->count < 3) {
            curve->slope[k] = curve->count == 2 ? chord(curve, 0) : 0;
            continue;
        }
        size_t first = k == 0 ? 0 : (k + 1 == curve->count ? k - 2 : k - 1);
        const double *t = &curve->time[first];
        double bend = (chord(curve, first + 1) - chord(curve, first)) / (t[2] - t[0]);
        curve->slope[k] = chord(curve, first) + bend * (2 * curve->time[k] - t[0] - t[1]);
    }
}

typedef struct {
    Arena *arena;
    const Recording *recording;
    const Trajectory *trajectory;
    bool *changes_at; // [row of the trajectory]
} Source;

// Rows count where all `width` columns were measured; `rates` may hold the first one's slopes.
static bool read_curves(const Source *source, const char *const *names, int width,
                        const char *rates, Curve *curves) {
    const double *columns[4];
    for (int c = 0; c < width; c++) {
        columns[c] = recording_column(source->recording, names[c]);
        if (!columns[c])
            return true;
    }
    for (int c = 0; c < width; c++)
        if (!curve_allocate(source->arena, source->trajectory->row_count, &curves[c]))
            return false;
    const double *slopes = rates ? recording_column(source->recording, rates) : NULL;
    for (size_t k = 0; k < source->trajectory->row_count; k++) {
        size_t row = source->trajectory->rows[k];
        bool measured = true;
        for (int c = 0; c < width; c++)
            measured &= !isnan(columns[c][row]);
        for (int c = 0; measured && c < width; c++) {
            size_t knot = curves[c].count++;
            curves[c].time[knot] = source->recording->time[row];
            curves[c].value[knot] = columns[c][row];
            curves[c].slope[knot] = slopes ? slopes[row] : NAN;
        }
    }
    return true;
}

// Marks the rows at which an input changes, or every knot of a smooth curve.
static void mark_changes(const Source *source, const Curve *curve, bool held) {
    for (size_t k = 0, knot = 0; knot < curve->count; k++)
        if (source->recording->time[source->trajectory->rows[k]] == curve->time[knot]) {
            source->changes_at[k] |=
                !held || curve->value[knot] != (knot ? curve->value[knot - 1] : 0);
            knot++;
        }
}

// A coordinate that has only its rate recorded follows that rate's integral from `start`.
static bool read_coordinate(const Source *source, const char *name, const char *rate, double start,
                            Curve *curve) {
    if (!read_curves(source, &name, 1, rate, curve))
        return false;
    if (curve->count)
        return true;
    if (!read_curves(source, &rate, 1, rate, curve))
        return false;
    for (size_t k = 0; k < curve->count; k++)
        curve->value[k] = k ? curve->value[k - 1] + (curve->time[k] - curve->time[k - 1]) *
                                                        (curve->slope[k] + curve->slope[k - 1]) / 2
                            : start;
    return true;
}

// Removes the jumps of a quaternion's sign, or of an angle by whole turns.
static void unwrap(Curve *turn, int width) {
    for (size_t k = 1; k < turn->count; k++) {
        double alignment = 0;
        for (int c = 0; c < width; c++)
            alignment += turn[c].value[k] * turn[c].value[k - 1];
        if (width == 1)
            turn->value[k] =
                turn->value[k - 1] + remainder(turn->value[k] - turn->value[k - 1], 2 * M_PI);
        else
            for (int c = 0; alignment < 0 && c < width; c++)
                turn[c].value[k] = -turn[c].value[k];
    }
}

static const Signal *sibling(const Signal *signal, SignalKind kind) {
    while (signal->kind != kind)
        signal++;
    return signal;
}

static bool read_motion(const Source *source, const Scene *scene, const Signal *signal, Cue *cue) {
    const Placement *written = &scene->bodies[signal->body].placement;
    Curve *curves = signal->kind == SIGNAL_POSITION ? cue->position : cue->turn;
    bool read = true;
    if (signal->kind == SIGNAL_POSITION)
        for (int c = 0; read && c < signal->width; c++)
            read = read_coordinate(source, signal->columns[c],
                                   sibling(signal, SIGNAL_VELOCITY)->columns[c],
                                   scene->numbers[written->position[c]].value, &curves[c]);
    else if (signal->kind == SIGNAL_ANGLE)
        read = read_coordinate(source, signal->columns[0], sibling(signal, SIGNAL_RATE)->columns[0],
                               scene->numbers[written->turn[0]].value, curves);
    else if (signal->kind == SIGNAL_ORIENTATION)
        read = read_curves(source, signal->columns, 4, NULL, curves);
    else
        return true;
    if (read && signal->kind != SIGNAL_POSITION)
        unwrap(curves, signal->width);
    for (int c = 0; read && c < signal->width; c++) {
        estimate_slopes(&curves[c]);
        mark_changes(source, &curves[c], false);
    }
    return read;
}

static bool read_input(const Source *source, const Signal *signal, Cue *cue) {
    Curve *curves = signal->kind == SIGNAL_FORCE ? cue->force : cue->torque;
    curves += signal->width == 1 ? 2 : 0; // a torque in 2D is about z
    for (int c = 0; c < signal->width; c++) {
        if (!read_curves(source, &signal->columns[c], 1, NULL, &curves[c]))
            return false;
        mark_changes(source, &curves[c], true);
    }
    return true;
}

static bool is_cued(const Scene *scene, const Recording *recording, const Signal *signal) {
    if (signal->marker >= 0 ||
        (!signal_is_input(signal) && scene->bodies[signal->body].motion != MOTION_DRIVEN))
        return false;
    for (int c = 0; c < signal->width; c++)
        if (recording_column(recording, signal->columns[c]))
            return true;
    return !signal_is_input(signal);
}

bool script_create(Arena *arena, const Scene *scene, const Signals *signals,
                   const Recording *recording, const Trajectory *trajectory, Script *script) {
    *script = (Script){.start = recording->time[trajectory->rows[0]]};
    int most = 0;
    for (int s = 0; s < signals->count; s++)
        most += is_cued(scene, recording, &signals->items[s]);
    if (!most && !recording->cloud_count)
        return true;
    Source source = {arena, recording, trajectory, ARENA_NEW(arena, bool, trajectory->row_count)};
    script->cues = ARENA_NEW(arena, Cue, most);
    if (!source.changes_at || !script->cues ||
        !curve_allocate(arena, trajectory->row_count, &script->changes) ||
        !script_read_pushes(arena, scene, recording, trajectory, source.changes_at, script))
        return false;
    for (const Signal *signal = signals->items; signal < signals->items + signals->count;
         signal++) {
        if (!is_cued(scene, recording, signal))
            continue;
        if (!script->cue_count || script->cues[script->cue_count - 1].body != signal->body)
            script->cues[script->cue_count++].body = signal->body;
        Cue *cue = &script->cues[script->cue_count - 1];
        if (!(signal_is_input(signal) ? read_input(&source, signal, cue)
                                      : read_motion(&source, scene, signal, cue)))
            return false;
    }
    for (size_t k = 0; k < trajectory->row_count; k++)
        if (source.changes_at[k])
            script->changes.time[script->changes.count++] = recording->time[trajectory->rows[k]];
    return true;
}

double script_next_change(const Script *script, double time) {
    size_t next = curve_knots_until(&script->changes, time);
    return next < script->changes.count ? script->changes.time[next] : INFINITY;
}

static Real3 held_values(const Curve curves[3], double time) {
    Vec3 values;
    for (int c = 0; c < 3; c++) {
        size_t knots = curve_knots_until(&curves[c], time);
        AXIS(values, c) = knots ? curves[c].value[knots - 1] : 0;
    }
    return real3(values);
}

Load cue_input(const Cue *cue, double time) {
    return (Load){held_values(cue->force, time), held_values(cue->torque, time)};
}

// Leaves `value` and `slope` as they are when the curve is empty.
static void follow_curve(const Curve *curve, double time, double *value, double *slope) {
    if (!curve->count)
        return;
    size_t knots = curve_knots_until(curve, time), k = knots ? knots - 1 : 0;
    *value = curve->value[k];
    *slope = fabs(time - curve->time[k]) <= SAME_TIME ? curve->slope[k] : 0;
    if (knots == 0 || knots == curve->count)
        return;
    double span = curve->time[k + 1] - curve->time[k], s = (time - curve->time[k]) / span;
    double first = curve->slope[k], last = curve->slope[k + 1], mean = chord(curve, k);
    double square = 3 * mean - 2 * first - last, cube = first + last - 2 * mean;
    *value += span * s * (first + s * (square + s * cube));
    *slope = first + s * (2 * square + 3 * s * cube);
}

Frame cue_frame(const Cue *cue, const Model *model, int body, double start, double time) {
    const Frame *written = &model->bodies[body].start;
    Vec3 velocity = written->velocity.value, spin = written->spin.value;
    Vec3 position = vec3_add_scaled(written->pose.position.value, time - start, velocity);
    Quat q = quat_multiply(quat_exp(vec3_scale(time - start, spin)), written->pose.rotation.value);
    double angle = written->angle + (time - start) * spin.z;
    for (int c = 0; cue && c < 3; c++)
        follow_curve(&cue->position[c], time, &AXIS(position, c), &AXIS(velocity, c));
    if (cue && cue->turn->count && model->scene->dimensions == 2) {
        follow_curve(cue->turn, time, &angle, &spin.z);
        q = quat_exp(vec3(0, 0, angle));
    } else if (cue && cue->turn->count) {
        Quat rate = {0};
        follow_curve(cue->turn, time, &q.w, &rate.w);
        for (int c = 0; c < 3; c++)
            follow_curve(&cue->turn[c + 1], time, &AXIS(q.v, c), &AXIS(rate.v, c));
        spin = vec3_scale(2 / (q.w * q.w + vec3_dot(q.v, q.v)),
                          quat_multiply(rate, quat_inverse(q)).v);
        q = quat_normalize(q);
    }
    return (Frame){{real3(position), rotation(q)}, real3(velocity), real3(spin), angle};
}
