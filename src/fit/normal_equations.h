// The Gauss-Newton model of the whole cost, 2 gradient . d + d' curvature d, over the unknowns and
// then the selected weights, with every window's start state eliminated.
#pragma once

#include "fit/shooting.h"

typedef struct {
    int size;
    double *gradient;
    double *curvature;   // its lower triangle
    Response *responses; // [window]
} Equations;

// Linearises every window; the memory is the shooting's. False: interrupted.
bool equations_create(Shooting *shooting, Equations *equations);

// Updates every window's cost and its own Gauss-Newton model.
bool shooting_linearize(Shooting *shooting);

// A window's model with its start state eliminated: the free numbers' gradient, then their
// curvature.
static inline int reduced_size(const Estimate *estimate) {
    return estimate->unknowns->free_count * (1 + estimate->unknowns->free_count);
}

void reduce_model(const Estimate *estimate, const Window *window, const Response *response,
                  double *reduced);
// Adds it to the unknowns' normal equations. `gradient` may be NULL.
void add_reduced_model(const Estimate *estimate, const Window *window, const double *reduced,
                       double *gradient, double *curvature);
