// The numbers that a fit learns. A positive one is learned as its logarithm, its "coordinate".
#pragma once

#include "base/random.h"
#include "fit/data.h"

enum { MOST_UNKNOWNS = 5000 };

typedef struct {
    NumberId number;
    const char *group; // or NULL
    double guess;
    bool logarithmic;
    bool is_rebound;  // a restitution, which has no slope at zero
    double low, high; // of the coordinate
    double unit;      // a change of the coordinate that would be large, whatever its value
    bool held;        // a descent leaves it where it is
} Unknown;

// The weights that one iteration of training moves: whole rows of layers, network after network.
typedef struct {
    int count;
    int *indices;      // [column]: among the scene's weights
    double *spreads;   // [column]: of each weight, as believed before any data
    int *firsts;       // [network + 1]: its first column
    int **rows;        // [network][row of any layer]: its column after the network's first, or -1
    bool takes_hidden; // false: only the last layers, in which networks are linear
    Random random;
} WeightSelection;

typedef struct {
    Unknown *items;
    int count;
    NumberId *free_numbers; // each is one unknown, or one for each group
    int free_count;
    bool grouped;
    double *coordinates;        // [count]: the present estimate
    double *weights;            // the same, for all of the scene's
    WeightSelection *selection; // NULL: the weights are held
} Unknowns;

static inline int selected_count(const Unknowns *unknowns) {
    return unknowns->selection ? unknowns->selection->count : 0;
}

// Also tells each run which unknowns are its own.
bool unknowns_create(Context *context, Arena *arena, Data *data, Unknowns *unknowns);

// Those of `base`, and after them `copies` sets for more numbers, of which every run uses the
// first. The runs serve both from then on.
bool unknowns_extend(Context *context, Arena *arena, Data *data, const Unknowns *base,
                     const NumberId *ids, int count, int copies, Unknowns *unknowns);

static inline double unknown_value(const Unknown *unknown, double coordinate) {
    return unknown->logarithmic ? exp(coordinate) : coordinate;
}

static inline double unknown_coordinate(const Unknown *unknown, double value) {
    return unknown->logarithmic ? log(value) : value;
}

// Of a number that may be zero, but not less.
static inline bool is_near_zero(const Unknown *unknown, double coordinate) {
    return !unknown->logarithmic && unknown->low == 0 &&
           coordinate < 0.02 * smaller(unknown->unit, unknown->high);
}

// The size against which a change of this coordinate is judged.
static inline double unknown_scale(const Unknown *unknown, double coordinate) {
    double scale = unknown->logarithmic ? 1 : larger(unknown->unit, fabs(coordinate));
    return smaller(scale, (unknown->high - unknown->low) / 2);
}
