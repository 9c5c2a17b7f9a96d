// A drift is RATTLE's, on the set of the body's shapes. With T the slopes of its columns, G their
// Gram matrix and D their change,
//   T0' G (D - duration T0 v0) = 0 gives the new configuration, and
//   T1' G (D - duration T1 v1) = 0 the new rates.
#include "math/dense.h"
#include "step/latent/latent_step.h"

#include <lapacke.h>

enum { MOST_ITERATIONS = 20, MOST_PIECES = 200 };

// The error that may be left: of the move, and of the body's size.
static const double TOLERANCE = 3e-9, ROUNDING = 1e-14;

// In one step: radians, and shares of a mode's range. A drift of many steps is taken in pieces.
static const double TURN = 0.05, SHAPE_CHANGE = 0.02, STEPS_IN_A_PIECE = 4;

// A material has a pace of its own, and keeps the shape where the decoder is nearly straight. These
// are for its strongest mode, and for those that hardly move it.
static const double ELASTIC_CHANGE = 0.08, WEAK_ELASTIC_CHANGE = 0.4;

typedef struct {
    Chart *from, *to;
    double duration;
    double step[MOST_LATENT_FREEDOMS]; // duration v0
    double change[3 * MOST_COLUMNS];   // D
} Drift;

double latent_motion_pace(const Latent *latent) {
    const double *rates = latent->state->rates;
    double pace = vec3_length(vec3(rates[3], rates[4], rates[5])) / TURN;
    const LatentBody *body = latent->body;
    for (int m = 0; m < body->decoder->modes; m++) {
        double change = latent->tissue->field_count
                            ? smaller(ELASTIC_CHANGE / body->strengths[m], WEAK_ELASTIC_CHANGE)
                            : SHAPE_CHANGE;
        pace = larger(pace,
                      fabs(rates[FRAME_FREEDOMS + m]) / (change * (body->high[m] - body->low[m])));
    }
    return pace;
}

void link_solution(Tape *tape, int freedoms, FreedomMatrix matrix, Slot out, Slot in) {
    FreedomMatrix inverse = {0};
    lapack_int pivots[MOST_LATENT_FREEDOMS];
    for (int i = 0; i < freedoms; i++)
        inverse[i * freedoms + i] = 1;
    // LAPACK's columns are our rows, in the matrix and in its inverse alike.
    LAPACKE_dgesv_work(LAPACK_COL_MAJOR, freedoms, freedoms, matrix, freedoms, pivots, inverse,
                       freedoms);
    tape_link(tape, out, freedoms, in, freedoms, inverse);
}

// `moved` is the change of each freedom, of which only the frame's move is read.
static void find_change(Drift *drift, const double *columns, const double *moved) {
    const Chart *from = drift->from;
    int count = from->body->columns;
    for (int k = 0; k < from->length; k++)
        drift->change[k] = columns[k] - from->columns[k];
    for (int axis = 0; axis < 3; axis++)
        for (int k = 3 * count / 4; k < count; k++)
            drift->change[axis * count + k] += moved[axis];
}

// T' G D, with the modes' own traces of inertia.
static void find_momenta(const Drift *drift, const Chart *chart, const double *moved,
                         double *momenta) {
    multiply_rows(chart->weighted, chart->freedoms, drift->change, 1, chart->length, momenta);
    for (int i = FRAME_FREEDOMS; i < chart->freedoms; i++)
        momenta[i] += chart->body->trace[i - FRAME_FREEDOMS] * moved[i];
}

// Newton's method, with the mass matrix at the start for its own. It stops where that fails.
static Configuration find_end(Drift *drift, double *moved) {
    const Chart *from = drift->from;
    int n = from->freedoms;
    double wanted[MOST_LATENT_FREEDOMS], columns[3 * MOST_COLUMNS];
    multiply_rows(from->mass, n, drift->step, 1, n, wanted);
    memcpy(moved, drift->step, (size_t)n * sizeof *moved);
    Configuration at = configuration_moved(from->body, &from->at, moved);
    double whole = dense_dot(wanted, moved, n), last = whole, next = whole;
    double enough = TOLERANCE * TOLERANCE * whole + ROUNDING * ROUNDING * from->body->area;
    for (int round = 0; round < MOST_ITERATIONS && next > enough; round++) {
        double lack[MOST_LATENT_FREEDOMS], step[MOST_LATENT_FREEDOMS];
        chart_find_columns(from, &at, columns);
        find_change(drift, columns, moved);
        find_momenta(drift, from, moved, lack);
        for (int i = 0; i < n; i++)
            step[i] = lack[i] = wanted[i] - lack[i];
        cholesky_solve(from->factor, n, step);
        double square = dense_dot(lack, step, n);
        if (!(square < last))
            break;
        next = square * square / last; // it converges linearly
        last = square;
        at = configuration_moved(from->body, &at, step);
        for (int i = 0; i < n; i++)
            moved[i] += step[i];
    }
    return at;
}

// left' G right, with the traces.
static void cross_mass(const Chart *left, const Chart *right, FreedomMatrix out) {
    int n = left->freedoms;
    multiply_rows(left->weighted, n, right->slopes, n, left->length, out);
    for (int i = FRAME_FREEDOMS; i < n; i++)
        out[i * n + i] += left->body->trace[i - FRAME_FREEDOMS];
}

static void hold_frame(const Chart *chart, FreedomMatrix matrix) {
    for (int i = 0; i < first_freedom(chart->body); i++)
        matrix[i * chart->freedoms + i] = 1;
}

static void link_times(Tape *tape, int n, double scale, const FreedomMatrix matrix, Slot out,
                       Slot in) {
    FreedomMatrix scaled;
    for (int k = 0; k < n * n; k++)
        scaled[k] = scale * matrix[k];
    tape_link(tape, out, n, in, n, scaled);
}

// Both equations are differentiated at their solution.
static void link_drift(Tape *tape, const Latent *latent, const Drift *drift) {
    int n = latent->freedoms;
    Slot place = latent->place_slot, first = tape_slots(tape, true, 2 * n), second = first + n;
    double step[MOST_LATENT_FREEDOMS], rate = 1 / drift->duration;
    FreedomMatrix matrix;
    chart_momentum_slopes(drift->from, drift->step, drift->change, matrix);
    hold_frame(drift->from, matrix);
    tape_link(tape, first, n, place, n, matrix);
    tape_link(tape, first, n, place, n, drift->from->mass);
    link_times(tape, n, drift->duration, drift->from->mass, first, latent->rate_slot);
    cross_mass(drift->to, drift->from, matrix);
    link_times(tape, n, -rate, matrix, second, place);

    tape_forget(tape, place, 2 * n);
    cross_mass(drift->from, drift->to, matrix);
    hold_frame(drift->from, matrix);
    link_solution(tape, n, matrix, place, first);

    for (int i = 0; i < n; i++)
        step[i] = drift->duration * latent->state->rates[i];
    chart_momentum_slopes(drift->to, step, drift->change, matrix);
    link_times(tape, n, -rate, matrix, second, place);
    link_times(tape, n, rate, drift->to->mass, second, place);
    memcpy(matrix, drift->to->mass, (size_t)n * (size_t)n * sizeof *matrix);
    hold_frame(drift->to, matrix);
    link_solution(tape, n, matrix, latent->rate_slot, second);
}

static void drift_once(Tape *tape, const Latent *latent, double duration) {
    LatentState *state = latent->state;
    int n = latent->freedoms;
    Drift drift;
    drift.from = latent_chart(tape, latent);
    drift.to = latent->model->spare;
    drift.duration = duration;
    for (int i = 0; i < n; i++)
        drift.step[i] = duration * state->rates[i];
    double moved[MOST_LATENT_FREEDOMS];
    state->at = find_end(&drift, moved);
    chart_make(drift.to, &state->at, tape);
    find_change(&drift, drift.to->columns, moved);
    find_momenta(&drift, drift.to, moved, state->rates);
    cholesky_solve(drift.to->factor, n, state->rates);
    for (int i = 0; i < n; i++)
        state->rates[i] /= duration;
    if (tape)
        link_drift(tape, latent, &drift);
    latent->model->chart = drift.to;
    latent->model->spare = drift.from;
}

void latent_drift(Tape *tape, const Latent *latent, double duration) {
    double wanted = ceil(duration * latent_motion_pace(latent) / STEPS_IN_A_PIECE);
    int pieces = wanted > 1 ? (int)smaller(wanted, MOST_PIECES) : 1;
    for (int k = 0; k < pieces; k++)
        drift_once(tape, latent, duration / pieces);
}
