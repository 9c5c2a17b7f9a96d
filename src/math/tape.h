// The one way to differentiate. Each stage of a computation gives its results new slots and links
// them to its inputs' slots by local Jacobian blocks. Sweeping the links forwards pushes tangents;
// sweeping them backwards, transposed, pulls adjoints. Slot 0 means "constant".
// Every function that takes a Tape accepts NULL, and then computes values only.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef int Slot;

// A note links nothing. It keeps numbers that say how `out` was made, for one who reads the tape.
typedef enum { LINK_SCALED, LINK_DENSE, LINK_NOTE, LINK_OPERATOR } LinkKind;

typedef struct {
    Slot out, in;
    short rows, columns;
    LinkKind kind;
    union {
        double scale;  // LINK_SCALED
        size_t offset; // into Tape.numbers
    };
} Link;

typedef struct {
    Slot slots;
    size_t links, numbers;
} TapeMark;

typedef struct {
    TapeMark end;
    Link *links;
    double *numbers;
    double *scratch;
    int *marks;
    size_t link_capacity, number_capacity, scratch_capacity, mark_capacity;
    bool takes_notes;
    bool out_of_memory; // links were lost; whoever sweeps must check
} Tape;

// Tangents come in groups of this many lanes, one vector register of AVX-512.
enum { TAPE_LANE_GROUP = 8 };

void tape_clear(Tape *tape); // also readies a zeroed Tape
void tape_free(Tape *tape);
bool tape_grow(Tape *tape, size_t numbers);

static inline TapeMark tape_mark(const Tape *tape) {
    return tape ? tape->end : (TapeMark){0};
}

static inline void tape_rewind(Tape *tape, TapeMark mark) {
    if (tape)
        tape->end = mark;
}

// `width` new slots, or 0 when there is no tape or no input is `active`.
static inline Slot tape_slots(Tape *tape, int active, int width) {
    if (!active || !tape)
        return 0;
    tape->end.slots += width;
    return tape->end.slots - width;
}

// Slot k of a vector that starts at `first`.
static inline Slot slot_at(Slot first, int k) {
    return first ? first + k : 0;
}

static inline bool tape_has_room(Tape *tape, size_t numbers) {
    return (tape->end.links < tape->link_capacity &&
            tape->end.numbers + numbers <= tape->number_capacity) ||
           tape_grow(tape, numbers);
}

// d out += scale d in, over `width` slots.
static inline void tape_link_scaled(Tape *tape, Slot out, Slot in, int width, double scale) {
    if (in && tape_has_room(tape, 0))
        tape->links[tape->end.links++] =
            (Link){out, in, (short)width, (short)width, LINK_SCALED, {.scale = scale}};
}

// d out += jacobian d in; `jacobian` is rows x columns, row after row.
static inline void tape_link(Tape *tape, Slot out, int rows, Slot in, int columns,
                             const void *jacobian) {
    size_t count = (size_t)rows * (size_t)columns;
    if (!in || !tape_has_room(tape, count))
        return;
    tape->links[tape->end.links++] =
        (Link){out, in, (short)rows, (short)columns, LINK_DENSE, {.offset = tape->end.numbers}};
    memcpy(tape->numbers + tape->end.numbers, jacobian, count * sizeof(double));
    tape->end.numbers += count;
}

static inline void tape_note(Tape *tape, Slot out, int width, const double *numbers, int count) {
    if (!tape_has_room(tape, (size_t)count))
        return;
    tape->links[tape->end.links++] =
        (Link){out, 0, (short)width, 0, LINK_NOTE, {.offset = tape->end.numbers}};
    memcpy(tape->numbers + tape->end.numbers, numbers, (size_t)count * sizeof(double));
    tape->end.numbers += (size_t)count;
}

// A stage whose Jacobian is too large to store, and which applies it by code of its own. Its record
// starts with a pointer to this. Each is false when memory has run out. Only tape_push and
// tape_pull sweep operators.
typedef struct {
    bool (*push)(const void *record, double *tangents, int lanes);
    bool (*pull)(const void *record, double *adjoints);
} Operator;

// Copies the record to the tape, and returns room for `count` numbers just after it, to be filled
// at once; or NULL.
double *tape_operator(Tape *tape, const void *record, size_t size, size_t count);

// Differentiates a root x of F(x, p) = 0 in n <= 3 unknowns, however it was found:
// dx = -(dF/dx)^-1 dF/dp dp. Take a mark, give x the next n slots, evaluate F into `residual`,
// and call this. It returns the root's slots. Directions that F does not fix stay constant.
Slot tape_root(Tape *tape, TapeMark unknown, Slot residual, int n);
// The same for x = g(x, p) in any number of unknowns, where g contracts: dx = (1 - dg/dx)^-1 dg.
Slot tape_fixed_point(Tape *tape, TapeMark unknown, Slot image, int n);

// Some slots that are wanted, and where their first is noted.
typedef struct {
    Slot *slot;
    int width;
} Wanted;

// Drops the links and slots after `from` that do not lead to any wanted ones, and renumbers those.
// Every other slot after `from` becomes void.
void tape_prune(Tape *tape, TapeMark from, const Wanted *wanted, int count);

// Sweeps the links after `from`. `tangents` is [slot][lanes], with lanes a multiple of
// TAPE_LANE_GROUP; slots after `from` must be zero unless they are inputs.
void tape_push(Tape *tape, TapeMark from, double *tangents, int lanes);
// Sweeps the links between two marks, last first. `adjoints` is [slot].
void tape_pull(Tape *tape, TapeMark from, TapeMark to, double *adjoints);
// The same over the whole tape, for many adjoints at once: [slot][lanes].
void tape_pull_lanes(const Tape *tape, double *adjoints, int lanes);

static inline int tape_lanes(int directions) {
    return (directions + TAPE_LANE_GROUP - (directions > 0)) / TAPE_LANE_GROUP * TAPE_LANE_GROUP;
}
