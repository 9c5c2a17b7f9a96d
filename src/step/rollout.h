// A run of a scene as a function of one flat vector: start states, parameters and controls.
// It is constant once built, so threads share it.
#pragma once

#include "step/script.h"

enum { RECORDED_AT_ONCE = 8 << 20 }; // as a rule

// A stretch of the flat vector: [rows][width].
typedef struct {
    const char *name;
    const Signal *signal; // NULL for a parameter
    NumberId numbers[4];  // that it sets, unless it is a control
    double rate;          // Hz: a control's rows; 0 for the others, which have one row
    int offset, rows, width;
} Variable;

typedef struct {
    Arena arena;
    Scene scene; // the caller's, which must outlive it; but a varied start has numbers of its own
    Signals signals;
    double duration, rate; // s, Hz: the run stops at 0, 1 / rate, ... and the end
    const double *pauses;  // s: further stops, in any order
    int pause_count;
    Script script;
    size_t recorded_at_once; // bytes of tape, beyond which a gradient takes checkpoints
    // NULL; or what readies the simulation in its own way, at any time, from the observer's `self`
    // and the flat vector's slots.
    bool (*start)(void *self, Tape *tape, Slot values);
    Variable *variables;
    int variable_count;
    int size; // of the flat vector
    size_t variable_capacity, number_capacity;
} Rollout;

// s: stops that differ by less are one.
static const double SAME_STOP = 1e-9;

// Fills a zeroed Rollout, which needs rollout_free even after a failure. `inputs` may be NULL.
bool rollout_create(Context *context, const Scene *scene, const Recording *inputs,
                    Rollout *rollout);
void rollout_free(Rollout *rollout);

// What may be varied: the start states and inputs of free bodies, and named or fitted numbers.
// The list ends with NULL, and is NULL when memory has run out.
const char **rollout_variable_names(Arena *arena, const Rollout *rollout);
// Finds a variable by its name, without adding it. False when there is none.
bool rollout_find_variable(const Rollout *rollout, const char *name, Variable *variable);
// Whether an added variable or the script already sets the same thing.
bool rollout_already_sets(const Rollout *rollout, const Variable *variable);
// Gives it its place in the flat vector. Set the duration and a control's rate first.
bool rollout_add_variable(Context *context, Rollout *rollout, Variable variable);
// The flat vector as the scene writes it, with every control at zero.
void rollout_written_values(const Rollout *rollout, double *values);

// The first stop after `time`.
double rollout_next_stop(const Rollout *rollout, double time);

static inline bool variable_is_control(const Variable *variable) {
    return variable->signal && signal_is_input(variable->signal);
}

// How many intervals of 1 / rate cover the duration.
static inline double intervals_within(double duration, double rate) {
    return larger(1, ceil(duration * rate - 1e-6));
}

// The row of a control that holds from `time` on.
static inline int variable_row(const Variable *variable, double time) {
    return (int)smaller((time + SAME_STOP) * variable->rate, variable->rows - 1);
}
