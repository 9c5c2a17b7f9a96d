// The contact graph of the soft bodies: which probes are near which parts and faces. It holds until
// things have moved by its margin. What touches, and in which order, does not depend on when it was
// made.
#pragma once

#include "model/soft/nodes.h"

// In spacings: a probe that is deeper in a soft body is no longer pushed out.
static const double DEEPEST = 0.5;

// Body a's probes feel body b. A rigid body's probes are its corners, and beads on its edges.
typedef enum { PROBES_ON_PART, PROBES_ON_SURFACE, PART_ON_SURFACE } NearKind;

typedef struct {
    NearKind kind;
    int a, b;
    int part; // of the rigid one
    const ContactRule *rule;
    int first, count; // its candidates
    double foresight; // m: within this gap of a thin part, probes note their side of it; else 0
} NearPair;

typedef struct {
    int probe;   // a soft body's
    Vec3 anchor; // a part's, as in a Feature
    bool padded;
    int first_face, face_count;
    double due;    // m: it cannot touch before things have travelled this far
    double within; // m: its nearest face is no further than this plus the travel
} Candidate;

typedef struct {
    int face;
    double beyond; // m: it is no nearer than this less the travel
} NearFace;

// A zeroed Nearby is ready.
typedef struct {
    NearPair *pairs;
    Candidate *candidates;
    NearFace *faces;
    int pair_count, candidate_count, face_count;
    size_t pair_capacity, candidate_capacity, face_capacity;
    double travel; // m: bounds how far any two things have closed since it was made
} Nearby;

void nearby_free(Nearby *nearby);

// m: the same for the whole of a run.
double nearby_margin(const Model *model);

// False: out of memory.
bool nearby_find(Arena *scratch, const Model *model, const Nodes *nodes, const Frame *frames,
                 Nearby *nearby);

// Where some faces of a soft body are nearest to a point.
typedef struct {
    int face;
    Vec3 weights;
    double distance; // negative inside
} FacePoint;

// Among a candidate's faces, whose bounds it renews.
FacePoint nearest_on_faces(const Lattice *lattice, const Vec3 *positions, const Nearby *nearby,
                           Candidate *candidate, Vec3 point);

STAGE Real3 probe_position(Tape *tape, Vectors own, const SoftProbe *probe) {
    Real3 first = vectors_at(own, probe->nodes[0]);
    if (probe->along == 0)
        return first;
    return real3_add_scaled(tape, first, real(probe->along),
                            real3_sub(tape, vectors_at(own, probe->nodes[1]), first));
}

// A ball about a point, for `collide`.
static inline Shape ball_shape(Real3 center, Real3 size) {
    return (Shape){
        .kind = &SHAPE_SPHERE, .size = size, .pose = {center, rotation(quat_identity())}};
}
