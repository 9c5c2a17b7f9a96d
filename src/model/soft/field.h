// An energy V and a Rayleigh function R of a soft body's nodes, with the force -dV/dx - dR/dv and
// its derivatives. Both are built from invariants, so the force keeps both momenta. Each kind is a
// file in field/ that fills a FieldKind.
#pragma once

#include "math/node_matrix.h"
#include "model/soft/soft_body.h"

enum { MOST_COEFFICIENTS = 7 };

typedef struct FieldKind FieldKind;

// An element's coefficients are its weight, times `base`, times its gains.
typedef struct {
    const FieldKind *kind;
    const SoftBody *body;
    const Elements *elements;
    Real base[MOST_COEFFICIENTS];
    const double *gains; // [element][coefficient]; or NULL, for ones
    Slot gain_slot;
    Pack *coefficients; // [pack][coefficient]
    float *singles;     // NULL; or [pack][shape, then coefficient][PACK], for `single_force`
    Pack *scratch;      // [node][FIELD_SCRATCH]
} Field;

enum { FIELD_SCRATCH = 2 };

// Each node's position and velocity, as pack_pair makes them.
typedef const Pack *NodeStates;

typedef struct {
    const Pack3 *positions, *velocities;
    PackTangents tape; // for the coefficients
    Pack3 *forces;     // added to
} FieldTangents;

typedef struct {
    const Pack *forces;           // each is the first of a pair
    Quad *positions, *velocities; // added to
    double *tape;                 // [slot], for the coefficients; or NULL
} FieldAdjoints;

struct FieldKind {
    int width;     // its coefficients
    bool of_links; // its elements are springs, not cells
    int reach;     // the edges over which one node moves another

    // Adds to `forces`. Returns how many times shorter than at rest its steps must now be.
    double (*force)(const Field *field, NodeStates states, int threads, Quad *forces);
    // NULL; or the same in single precision, which the explicit steps of a learned material take.
    double (*single_force)(const Field *field, NodeStates states, int threads, Quad *forces);
    void (*single_pull)(const Field *field, NodeStates states, const FieldAdjoints *adjoints);
    double (*energy)(const Field *field, NodeStates states);
    void (*push)(const Field *field, NodeStates states, const FieldTangents *tangents);
    void (*pull)(const Field *field, NodeStates states, const FieldAdjoints *adjoints);

    // Adds about span^2 d2V/dx2 + span d2R/dv2, positive semi-definite.
    void (*stiffen)(const Field *field, NodeStates states, double span, const NodeMatrix *matrix);
};

extern const FieldKind FIELD_SOLID, FIELD_VOLUME, FIELD_SPRINGS;

// The coefficients of the last two.
enum { FIELD_STIFFNESS, FIELD_DAMPING };

static inline double field_gain(const Field *field, int element, int coefficient) {
    return field->gains ? field->gains[(ptrdiff_t)element * field->kind->width + coefficient] : 1;
}

static inline Vec3 state_position(NodeStates states, int node) {
    return vec3(states[node][0], states[node][1], states[node][2]);
}
