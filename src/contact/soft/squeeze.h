// The contacts of soft bodies during one kick: with each other, with themselves, and with rigid
// bodies, which they push back.
#pragma once

#include "contact/soft/history.h"
#include "contact/soft/nearby.h"

typedef struct Pinch Pinch;

// A zeroed Pinches is ready; free its items.
typedef struct {
    Pinch *items;
    int count;
    size_t capacity;
} Pinches;

typedef struct {
    const Model *model;
    Nodes nodes;       // their velocities take the impulses
    Frame *frames;     // [body]: theirs take only those of friction and damping
    Load *impulses;    // [body]: added to
    double duration;   // s; with 0, contacts are only measured
    double *crowding;  // [node, then body], from zeros, or NULL: bounds the squared frequency that
                       // contacts give it
    Vec3 *node_losses; // [node] and
    Load *body_losses; // [body], or NULL: the impulses of friction and damping, added to
    Pinches *pinches;
    bool *touched;           // NULL, or [node]: gets those that take part in a contact
    Vectors dampings;        // none, or [node]: the impulses of damping alone, added to
    ProbeHistory *histories; // [probe]
    long step;               // of the run, from 0
    double closing;          // m: bounds how far things have closed since the step before

    // m: bounds the same for the next step. What is this near counts in the crowding, so that steps
    // are short before a face lands on many nodes, or on a light body.
    double imminent;

    // What it finds.
    int touches;
    double energy; // J
    double most_crowding;
    double arrival; // m^2/s^4: stiffness times squared closing speed, over the soft body's mass, of
                    // all that is about to touch
    double depth;   // m: of the deepest touch, between a and b, whose normal points towards a
    int a, b;
    Vec3 normal;
} Squeeze;

// False: out of memory.
bool squeeze_contacts(Tape *tape, Nearby *nearby, Squeeze *squeeze);

// 1/s: that of a node in light contact, unless the scene writes a stiffness. It makes bodies of any
// size sink by the same share of their spacing.
static inline double contact_frequency(double spacing) {
    return sqrt(46000 / spacing);
}
