// What each probe remembers of the substep before. Where it is now cannot tell how it came there.
#pragma once

#include "math/vector.h"

#include <stdbool.h>
#include <stddef.h>

// The side of a thin part that it was near.
typedef struct {
    int body, part;
    unsigned step; // from 1, so that zeros are stale
    float depth;   // m; negative for a gap
    float normal[3];
} WallSide;

enum { MOST_WALLS = 3 }; // as in the corner of a box

typedef struct {
    double depth, before; // m: in that step, and in the one before it
    long step;
} Sinking;

typedef struct ProbeHistory {
    Sinking own;  // into a soft body
    Sinking dent; // of rigid bodies into the faces at the node that has this probe's number
    WallSide walls[MOST_WALLS];
} ProbeHistory;

// Folded faces can make a point that is outside seem to be deep inside, and contact would start
// with a great energy. So a probe must sink to its depth step by step: this is how deep it was.
static inline double history_depth(const Sinking *history, long step) {
    return history->step == step ? history->before : history->step + 1 == step ? history->depth : 0;
}

static inline void history_note_depth(Sinking *history, long step, double depth) {
    history->before = history_depth(history, step);
    history->depth = history->step == step ? larger(depth, history->depth) : depth;
    history->step = step;
}

static inline bool wall_side_is_fresh(const WallSide *side, long step) {
    return side->step && (unsigned)step + 1 - side->step <= 1;
}

// The side of this part, if it is fresh; or else a stale one to write over; or else NULL.
static inline WallSide *history_wall(ProbeHistory *history, long step, int body, int part) {
    WallSide *stale = NULL;
    for (WallSide *side = history->walls; side < history->walls + MOST_WALLS; side++)
        if (!wall_side_is_fresh(side, step))
            stale = side;
        else if (side->body == body && side->part == part)
            return side;
    return stale;
}
