#include "support/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOUCHING = 1e-9; // m or rad
static const double SLOW = 1e-3;     // m/s: a slower approach does not rebound

typedef struct {
    ReferenceContact rows;
    double least;      // bound on the normal impulse
    double wanted;     // normal speed
    double impulse[3]; // of this phase
} Push;

static void runge_kutta(const Mechanics *mechanics, const double *from, double step, double *to) {
    static const double AHEAD[] = {0.5, 0.5, 1, 0}, WEIGHT[] = {1, 2, 2, 1};
    int size = mechanics->positions + mechanics->speeds;
    double probe[MOST_STATE], rates[MOST_STATE];
    memcpy(probe, from, size * sizeof *from);
    memcpy(to, from, size * sizeof *from);
    for (int stage = 0; stage < 4; stage++) {
        mechanics->rates(mechanics->world, probe, rates);
        for (int i = 0; i < size; i++) {
            probe[i] = from[i] + AHEAD[stage] * step * rates[i];
            to[i] += WEIGHT[stage] / 6 * step * rates[i];
        }
    }
}

static double speed_along(const ReferenceContact *rows, int d, const double *speeds) {
    double sum = 0;
    for (int k = 0; k < rows->width; k++)
        sum += rows->direction[d][k] * speeds[rows->speed[k]];
    return sum;
}

static double mobility(const ReferenceContact *rows, int d) {
    double sum = 0;
    for (int k = 0; k < rows->width; k++)
        sum += rows->direction[d][k] * rows->response[d][k];
    return sum;
}

// Returns the size of the change.
static double set_impulse(Push *push, int d, double impulse, double *speeds) {
    double change = impulse - push->impulse[d];
    for (int k = 0; k < push->rows.width; k++)
        speeds[push->rows.speed[k]] += change * push->rows.response[d][k];
    push->impulse[d] = impulse;
    return fabs(change);
}

static double relax(Push *push, double *speeds) {
    const ReferenceContact *rows = &push->rows;
    double lack = (push->wanted - speed_along(rows, 0, speeds)) / mobility(rows, 0);
    double change = set_impulse(push, 0, fmax(push->least, push->impulse[0] + lack), speeds);
    if (rows->friction == 0)
        return change;
    double yield = mobility(rows, 1) + mobility(rows, 2), bound = rows->friction * push->impulse[0];
    double first = push->impulse[1] - speed_along(rows, 1, speeds) / yield;
    double second = push->impulse[2] - speed_along(rows, 2, speeds) / yield;
    double size = hypot(first, second), share = size > bound ? bound / size : 1;
    change += set_impulse(push, 1, share * first, speeds);
    return change + set_impulse(push, 2, share * second, speeds);
}

static void solve_phase(Push *pushes, int count, double *speeds) {
    double first = 0;
    for (int sweep = 0; sweep < 5000; sweep++) {
        double change = 0;
        for (int c = 0; c < count; c++)
            change += relax(&pushes[c], speeds);
        first = fmax(first, change);
        if (change <= 1e-8 * first + 1e-15)
            return;
    }
}

// A step in lasting contact sinks in a little. This lifts it out, and changes no speed.
static void lift(const Mechanics *mechanics, Push *pushes, int count, double *state) {
    const double moment = 1e-7; // s
    double moving[MOST_STATE] = {0}, rates[MOST_STATE];
    memcpy(moving, state, mechanics->positions * sizeof *state);
    for (int c = 0; c < count; c++) {
        pushes[c].rows.friction = 0;
        pushes[c].wanted /= moment;
    }
    solve_phase(pushes, count, moving + mechanics->positions);
    mechanics->rates(mechanics->world, moving, rates);
    for (int i = 0; i < mechanics->positions; i++)
        state[i] += moment * rates[i];
}

// Stops what closes, then lets it rebound. Returns how many contacts touch.
static int collide(const Mechanics *mechanics, const double *gaps, double *state) {
    Push pushes[MOST_CONTACTS], lifts[MOST_CONTACTS];
    double *speeds = state + mechanics->positions;
    int count = 0;
    bool rebounds = false;
    for (int c = 0; c < mechanics->contacts; c++) {
        if (gaps[c] > TOUCHING)
            continue;
        ReferenceContact rows = mechanics->contact(mechanics->world, state, c);
        rows.restitution *= speed_along(&rows, 0, speeds) < -SLOW;
        rebounds |= rows.restitution > 0;
        lifts[count] = (Push){.rows = rows, .wanted = -gaps[c]};
        pushes[count++] = (Push){.rows = rows};
    }
    if (count == 0)
        return 0;
    solve_phase(pushes, count, speeds);
    for (Push *push = pushes; rebounds && push < pushes + count; push++)
        *push = (Push){.rows = push->rows, .least = push->rows.restitution * push->impulse[0]};
    if (rebounds)
        solve_phase(pushes, count, speeds);
    lift(mechanics, lifts, count, state);
    return count;
}

static void measure_gaps(const Mechanics *mechanics, const double *state, double *gaps) {
    for (int c = 0; c < mechanics->contacts; c++)
        gaps[c] = mechanics->gap(mechanics->world, state, c);
}

// The part of a step after which this contact closes.
static double time_to_close(const Mechanics *mechanics, const double *state, double step, int c) {
    double early = 0, probe[MOST_STATE];
    while (step - early > 1e-13) {
        double middle = (early + step) / 2;
        runge_kutta(mechanics, state, middle, probe);
        *(mechanics->gap(mechanics->world, probe, c) > 0 ? &early : &step) = middle;
    }
    return step;
}

bool reference_advance(const Mechanics *mechanics, double *state, double duration) {
    double before[MOST_CONTACTS] = {0}, after[MOST_CONTACTS] = {0}, next[MOST_STATE];
    measure_gaps(mechanics, state, before);
    bool touches = collide(mechanics, before, state) > 0, touched = touches;
    while (duration > 1e-15) {
        double step = fmin(duration, touches ? mechanics->contact_step : mechanics->step);
        runge_kutta(mechanics, state, step, next);
        measure_gaps(mechanics, next, after);
        for (int c = 0; c < mechanics->contacts; c++)
            if (before[c] > TOUCHING && after[c] < 0) {
                step = time_to_close(mechanics, state, step, c);
                runge_kutta(mechanics, state, step, next);
                measure_gaps(mechanics, next, after);
            }
        memcpy(state, next, (mechanics->positions + mechanics->speeds) * sizeof *state);
        memcpy(before, after, mechanics->contacts * sizeof *after);
        touches = collide(mechanics, after, state) > 0;
        touched |= touches;
        duration -= step;
    }
    return touched;
}

bool reference_overlaps(const Mechanics *mechanics, const double *state) {
    for (int c = 0; c < mechanics->contacts; c++)
        if (mechanics->gap(mechanics->world, state, c) < 0)
            return true;
    return false;
}

Dice dice_seeded(unsigned seed) {
    return (Dice){{1, (unsigned short)(40503U * seed), (unsigned short)(9973U * seed)}};
}

double dice_uniform(Dice *dice, double low, double high) {
    return low + (high - low) * erand48(dice->bits);
}

double dice_gaussian(Dice *dice) {
    double radius = sqrt(-2 * log(1 - erand48(dice->bits)));
    return radius * cos(2 * M_PI * erand48(dice->bits));
}
