// How windows' residuals vary with the unknowns and the selected weights. Weights are too many to
// push forwards through the tape. So each row's stretch of tape is pulled backwards, from the state
// and the row's readings to the networks' notes, and the state's slopes are carried on.
#pragma once

#include "fit/window.h"

// The points at which a window asks one network, of one output, for its slopes.
typedef struct {
    int network, count;
    double *inputs;  // [site][input]
    bool overflowed; // they are more than the columns hold
} Sites;

struct Jacobian {
    Worker *worker;
    const Estimate *estimate;
    int columns;  // the unknowns, the selected weights, and the residual itself
    int count;    // of rows
    double *rows; // each times the root of its weight in the loss
    Sites *sites; // NULL; or the slopes there, [site][input], stand in for the selected weights

    // Of the present window.
    const Run *run;
    int first;        // row
    double *by_start; // [row after `first`][freedom]
    Slot *carried;    // [number of the state]: its slot after the previous row, or 0
    // The lanes of a pull are the state's numbers, then the row's cells.
    Slot *lanes;
    double *factors; // [lane]: of a cell's row
    int lane_count;
    double *slopes, *previous; // [lane][selected weight]
    double *stack, *pulls;     // rows of weight slopes, and the lanes' adjoints for each
};

// In the worker's scratch memory, with room for `cells` measurements. False: out of memory.
bool jacobian_create(Worker *worker, const Estimate *estimate, int cells, Jacobian *jacobian);
// Linearises the window and adds its rows, with its start state eliminated: that follows the
// weights as `by_weights` says, which is [selected weight][freedom].
void jacobian_add_window(Jacobian *jacobian, Window *window, float *by_weights);

// For window_cost. The second takes the place of tangents_carry.
void jacobian_add_cell(Jacobian *jacobian, Slot slot, double weight, double residual);
bool jacobian_end_row(Jacobian *jacobian);
