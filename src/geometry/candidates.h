// A mesh can touch a neighbour at any number of points, and a manifold holds few. This gathers the
// candidates, and keeps those that bear the load and those that will come next.
// The choice among those that touch never depends on the margin: the stepper would otherwise stop
// for an impact that it then could not find.
#pragma once

#include "geometry/meeting.h"

typedef struct {
    PlacedFeature features[2];
    Meeting meeting; // its own pointers to the features are stale
    Vec3 point;
    int id;
    int rank; // of two at one point the lower is kept, as the steadier
} Candidate;

// A meeting whose point or normal swings widely with small moves.
enum { RANK_UNSTEADY = 100, MOST_CANDIDATES = 56 };

typedef struct {
    double size;   // m: the smaller inner radius, by which tolerances are scaled
    double margin; // m: as it was asked for
    double limit;  // m: a gap that is no smaller is of no use; it falls as better ones come
    int count;
    Candidate items[MOST_CANDIDATES];
} Candidates;

void candidates_begin(Candidates *candidates, double size, double margin);
// The features' ids name the touch.
void candidates_add(Candidates *candidates, const Meeting *meeting, int rank);
// Leaves at most MOST_TOUCHES, all within the margin.
void candidates_choose(Candidates *candidates);
// NULL when there is none.
const Candidate *candidates_deepest(const Candidates *candidates);
// Chooses, and fills the manifold's touches.
void candidates_touch(Tape *tape, Candidates *candidates, Manifold *manifold);
