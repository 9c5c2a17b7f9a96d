// Finding one window's start state, with the unknowns held as they are.
#pragma once

#include "fit/window.h"

// A first guess from the rows at the window's start. What they leave open keeps the scene's value.
void guess_start(Worker *worker, const Estimate *estimate, Window *window);
// The same, then briefly refined and seated.
void fit_first_start(Worker *worker, const Estimate *estimate, Window *window);

// Starts `window` from the state that `from`, which may be the same, reaches at `time`.
bool continue_window(Worker *worker, const Estimate *estimate, const Window *from, double time,
                     Window *window);
// Tries a start that may escape a false minimum, and keeps it if it is better: the end of the
// `previous` window or, where that is NULL, a start fitted to more and more of the first rows.
void restart_window(Worker *worker, const Estimate *estimate, const Window *previous,
                    Window *window);

// The same for an impact just after the window's start: the motion after it is played backwards,
// which gets the speeds wrong but puts the start on the right side of it.
void restart_backwards(Worker *worker, const Estimate *estimate, Window *window);

// A free start state lets a body that rests or slides hop to follow the noise, which makes the cost
// rough and biases the unknowns. So a window is seated unless its rows clearly say otherwise.
void choose_seating(Worker *worker, const Estimate *estimate, Window *window);

// Levenberg-Marquardt on the start state; sets the window's cost. It stops early at `good_enough`.
void refine_start(Worker *worker, const Estimate *estimate, Window *window, int iterations,
                  double good_enough, bool bridged);

// The start state's best response to a change d of the free numbers, in the window's own model:
// own + coupling d.
typedef struct {
    double *own;       // [freedom]
    double *coupling;  // [free number][freedom]
    float *by_weights; // [selected weight][freedom], or NULL: its coupling to those
} Response;

// Factors the curvature of the start state alone, as cholesky_factor does.
bool factor_start(const Estimate *estimate, const Window *window, double damping, double pull,
                  double *factor);

// `pull` scales the weak pull towards the first guess. False: out of memory.
bool find_response(Arena *arena, const Estimate *estimate, const Window *window, double damping,
                   double pull, Response *response);
// offset = the window's + share own + coupling change, with no freedom moved beyond its scale.
// `change` is by free number and then by selected weight, or NULL.
void apply_response(const Estimate *estimate, const Window *window, const Response *response,
                    double share, const double *change, double *offset);
