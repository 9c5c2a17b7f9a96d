// The points at which the bodies of an island touch, and what is remembered of them between solves.
#pragma once

#include "contact/island.h"
#include "geometry/collide.h"

// Gaps, as fractions of the thinner shape's inner radius.
static const double GAP_ZERO = 1e-10;    // an impact is located this closely
static const double GAP_MET = 1e-8;      // closer contacts close at the very time of an impact
static const double GAP_TOUCHING = 1e-4; // closer contacts bear load, and join a neighbour's impact
static const double GAP_HELD = 1e-2;     // a loaded contact stays one this far

typedef struct {
    int a, b;  // bodies
    int parts; // a's part times b's part count, plus b's part
    int feature;
} ContactKey;

typedef struct {
    Touch touch;
    ContactKey key;
    const ContactRule *rule;
    double size; // m: the inner radius of the thinner shape
} Contact;

typedef struct {
    Contact *items;
    int count;
    size_t capacity;
} Contacts;

// Gathers, in the order of their keys, the contacts with a gap under margin * size.
bool gather_contacts(Tape *tape, const Model *model, const Frame *frames, const Island *island,
                     double margin, Contacts *contacts);
const Contact *find_contact(const Contacts *contacts, ContactKey key);

// One part of a body, placed in the world.
Shape place_part(Tape *tape, const Part *part, const Frame *frame);
// A quick lower bound on the distance between two placed parts.
double part_clearance(const Part *a, const Shape *placed_a, const Part *b, const Shape *placed_b);

// Of a's material at the point, relative to b's.
static inline Real3 relative_velocity(Tape *tape, const Frame *a, const Frame *b, Real3 point) {
    Real3 of_a = real3_cross(tape, a->spin, real3_sub(tape, point, a->pose.position));
    Real3 velocity = real3_sub(tape, real3_add(tape, a->velocity, of_a), b->velocity);
    if (!b->spin.slot && vec3_dot(b->spin.value, b->spin.value) == 0)
        return velocity;
    Real3 of_b = real3_cross(tape, b->spin, real3_sub(tape, point, b->pose.position));
    return real3_sub(tape, velocity, of_b);
}

// m/s; negative while they close.
static inline double touch_rate(const Touch *touch, const Frame *a, const Frame *b) {
    return vec3_dot(touch->normal.value, relative_velocity(NULL, a, b, touch->point).value);
}

// The load that a contact last bore, N, from which its next solve starts.
typedef struct {
    ContactKey key;
    double normal;
    Vec3 friction;
} Memory;

typedef struct {
    Memory *items; // in the order of their keys
    int count;
    size_t capacity;
} Memories;

int compare_keys(const ContactKey *p, const ContactKey *q);
const Memory *find_memory(const Memories *memories, ContactKey key);
// The first of the pair's memories, which follow one another.
const Memory *pair_memories(const Memories *memories, const BodyPair *pair, int *count);
// Whether any feature of the key's two parts is remembered.
bool remembers_parts(const Memories *memories, ContactKey key);
bool append_memories(Memories *memories, const Memory *items, int count);
void order_memories(Memories *memories);
