// A plain simulator in minimal coordinates: Runge-Kutta steps, impacts located by bisection, and
// Poisson's law solved by Gauss-Seidel sweeps. It shares no code with the engine, so its constants
// are a true answer for a fit.
#pragma once

#include <stdbool.h>

enum { MOST_STATE = 800, MOST_CONTACTS = 400, CONTACT_WIDTH = 6 };

// The relative velocity along direction d (the normal, then tangents) is the sum over k of
// direction[d][k] * speeds[speed[k]]. A unit impulse along it adds response[d][k] to that speed.
typedef struct {
    int width, speed[CONTACT_WIDTH];
    double direction[3][CONTACT_WIDTH], response[3][CONTACT_WIDTH];
    double friction, restitution;
} ReferenceContact;

// A state is the positions, then the speeds.
typedef struct {
    const void *world;
    int positions, speeds, contacts;
    double step, contact_step; // s; the second, while anything touches, is of first order only
    void (*rates)(const void *world, const double *state, double *rates); // without contact
    double (*gap)(const void *world, const double *state, int contact);
    ReferenceContact (*contact)(const void *world, const double *state, int contact);
} Mechanics;

// Returns whether anything touched.
bool reference_advance(const Mechanics *mechanics, double *state, double duration);
bool reference_overlaps(const Mechanics *mechanics, const double *state);

typedef struct {
    unsigned short bits[3];
} Dice;

Dice dice_seeded(unsigned seed);
double dice_uniform(Dice *dice, double low, double high);
double dice_gaussian(Dice *dice);
