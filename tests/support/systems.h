// The eight systems of Zhong, Dey and Chakraborty (arXiv 2102.06794), for the reference simulator.
// Their scenes are in examples/systems.
#pragma once

#include "base/arena.h"
#include "support/reference.h"

enum { CHUNK_ROWS = 5, SYSTEM_COUNT = 8 };

// A true value. A mass or an inertia is judged relatively, a coefficient absolutely.
typedef struct {
    const char *name;
    double value;
    enum { RATIO, FRICTION, RESTITUTION } kind;
} Constant;

typedef struct {
    const char *name, *scene; // the paper's name, and the file's
    Mechanics mechanics;
    double rate;  // Hz
    int run_rows; // of the runs that chunks are cut from
    void (*draw)(const void *world, Dice *dice, double *state);
    void (*read)(const void *world, const double *state, double *cells);
    const char *columns[MOST_STATE];
    int column_count;
    Constant constants[MOST_CONTACTS];
    int constant_count;
} System;

// In the order of the paper's table.
System *system_create(Arena *arena, int index);

// [chunk][CHUNK_ROWS][column]. Every other chunk has a contact, where runs offer both sorts.
double *draw_chunks(Arena *arena, const System *system, int count, unsigned seed);
// As CSV, with `noise` added to every cell. Only a chunk's first `measured` rows have any.
void write_chunks(const System *system, const double *chunks, int count, int measured, double noise,
                  const char *path);
// The paper's measure: |predicted - true| / |true| over a row, summed over a chunk; its mean.
double chunk_error(const System *system, const double *predicted, const double *truth, int count);

// For the systems' own files.
void add_columns(Arena *arena, System *system, const char *body, const char *const *suffixes);
void add_constant(System *system, Constant constant);
void describe_balls(Arena *arena, bool alike, bool spinning, System *system);
void describe_gyroscope(Arena *arena, bool elastic, System *system);
void describe_rope(Arena *arena, int links, System *system);
