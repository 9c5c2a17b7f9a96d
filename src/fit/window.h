// A stretch of a run that is simulated from a start state of its own, and compared with its rows.
#pragma once

#include "fit/unknowns.h"
#include "step/crew.h"

// One number of a start state.
typedef struct {
    int body;
    int vector, axis; // as in frame_slot; or one of the two below, and a latent body's mode
    double scale;     // of the weak pull towards its first guess
} Freedom;

enum { VECTOR_OF_MODES = FRAME_VECTORS, VECTOR_OF_MODE_RATES };

// What every window of an estimate shares.
typedef struct {
    Data *data;
    const Unknowns *unknowns; // none, when only states are estimated
    Freedom *freedoms;
    int state_count;
    int freedom_count;     // the same; or 0 when that is too many, and a start is taken as measured
    bool holds_unmeasured; // freedoms that no column bears on stay as the scene writes them
    int hasty_rows;        // where the noise is coarse, a window of fewer rows takes long steps
    Crew crew;
    struct History *history;         // NULL, when only states are estimated
    struct Checkpoints *checkpoints; // or NULL
} Estimate;

typedef struct {
    Run *run;
    int first, count; // rows of the run
    double time;      // of the start state; at or before the first row
    bool pinned;      // it starts from the written state
    double seat;      // m: contacts closer than this at its start are taken as lasting ones
    Deformation *deformations; // [node]: within the guess of its body
    Frame *guess;              // [body]
    double *offset;            // [freedom]: the start state is the guess moved by this
    double cost; // about the sum of squared residuals, in deviations; infinite if it failed
    double damping;
    // The Gauss-Newton model of the cost, 2 gradient . d + d' curvature d, over its freedoms and
    // then the free numbers' coordinates.
    double *gradient, *curvature;
    bool *feels;    // [free number]: its curvature is over 1
    int fades_from; // rows after this many count ever less; 0: all count alike
} Window;

bool estimate_create(const Context *context, Arena *arena, Data *data, const Unknowns *unknowns,
                     Estimate *estimate);
void estimate_free(Estimate *estimate);
// Writes the unknowns' present values into every run's numbers, and makes an estimate that has no
// unknowns and shares all else. The windows of the first serve it too.
void estimate_hold(const Estimate *estimate, Unknowns *none, Estimate *held);

static inline int estimate_width(const Estimate *estimate) {
    return estimate->freedom_count + estimate->unknowns->free_count;
}

// What tells of a body's turning tells of its modes.
static inline bool is_unmeasured(const Run *run, const Freedom *freedom) {
    int bit = freedom->vector < FRAME_VECTORS      ? 3 * freedom->vector + freedom->axis
              : freedom->vector == VECTOR_OF_MODES ? 3
                                                   : 9;
    return run->unmeasured[freedom->body] >> bit & 1;
}

static inline bool has_free_start(const Estimate *estimate, const Window *window) {
    return !window->pinned && estimate->freedom_count;
}

// That of a run that is away has no start state and no model.
bool window_create(Arena *arena, const Estimate *estimate, Run *run, int first, int count,
                   Window *window);
// Everything but the memory that it points to.
void window_copy(const Estimate *estimate, const Window *from, Window *to);

// A copy in the worker's scratch memory. False: out of memory, which the worker notes.
bool window_clone(Worker *worker, const Estimate *estimate, const Window *from, Window *to);

// How many numbers its rows measure.
double count_cells(const Window *window);

// Whether it fits far worse than the noise allows.
static inline bool is_misfit(const Window *window) {
    return window->cost > 2 * count_cells(window) + 20;
}

typedef struct Jacobian Jacobian;

typedef struct {
    const double *coordinates; // of the unknowns
    const double *offset;
    bool linearize;     // fills the window's gradient and curvature
    bool bridged;       // compares with the run's filled rows
    double *residual;   // NULL, or where to keep them: [the window's row][width]
    int *calm_rows;     // NULL, or gets how many rows come before the first impact
    Jacobian *jacobian; // NULL, or with `linearize` gets a row for each measurement
    Tape *tape;         // NULL, or in place of `linearize` one that will be swept backwards
    Slot weight_slot;   // on that tape
} Trial;

// Puts the worker's simulation at the window's start. On failure its context says why.
bool window_start(Worker *worker, const Estimate *estimate, const Window *window,
                  const Trial *trial);
// Simulates the window and returns its cost.
double window_cost(Worker *worker, const Estimate *estimate, const Window *window,
                   const Trial *trial);

// Links the cost of one row, at the simulation's present state, to `loss`.
void link_row_cost(const Simulation *simulation, const Data *data, const Run *run, int row,
                   Slot loss);

// window_gradient.c
// `gradient` is [weight], and a material's constants have theirs there too.
bool window_gradient(Worker *worker, const Estimate *estimate, const Window *window,
                     double *gradient);

// The loss is Student's: (NU + 1) log(1 + r^2 / NU), so far outliers have almost no say.
static const double LOSS_NU = 5;
static inline double loss_weight(double residual) {
    return (LOSS_NU + 1) / (LOSS_NU + residual * residual);
}
