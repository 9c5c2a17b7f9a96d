// Recorded or computed motion, in the scene's names and SI units.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    const char *label; // the `trajectory` cell, numbers in their shortest spelling; "0" without one
    size_t *rows;      // its rows, by rising time
    size_t row_count;
} Trajectory;

typedef struct {
    const char *name;
    double *values; // [row]; NaN: not measured
} Column;

// A vector for each of a body's points: NAME.points, NAME.velocities or NAME.forces.
typedef struct {
    const char *name;
    Vec3 *values; // [row][point]; NaN: not measured
    int point_count;
} Cloud;
_Static_assert(sizeof(Vec3) == 3 * sizeof(double), "a cloud is also read as [row][point][axis]");

// What a file's layout says of it. It is zeroed once a scene has mapped the recording.
typedef struct {
    bool unmapped;      // it was read without a scene
    const char *format; // such as "Vicon"; NULL for plain CSV and arrays
    bool usually_y_up;  // that program's default
    bool in_pixels;     // of an image, whose y points down
    bool in_frames;     // the file gives no rate, so `t` counts frames
} Provenance;

// Rows keep the order of their file. Neither `t` nor `trajectory` is among the columns.
typedef struct Recording {
    Arena arena;      // owns everything here
    const char *path; // for messages
    size_t row_count;
    double *time; // [row], s
    Column *columns;
    int column_count;
    size_t column_capacity;
    Cloud *clouds;
    int cloud_count;
    size_t cloud_capacity;
    Trajectory *trajectories; // by first appearance; none is empty
    int trajectory_count;
    bool labelled; // it has a `trajectory` column or axis
    Provenance provenance;
    bool is_share; // of one rank: the others' trajectories have only their first rows
    int earlier;   // in a share: the trajectories of the fit's earlier recordings
} Recording;

// `recording.table`: a row of text cells for each trajectory.
typedef struct Table {
    const char *path;
    int row_count, column_count;
    const char **names;
    const char **labels; // [row], spelled as Trajectory.label is
    const char **cells;  // [row][column], spelled as labels are; "" where nothing is given
    double *numbers;     // [row][column]; NaN where the cell is empty or a word
    int *lines;          // [row]
    int *by_label;       // the rows, in the order that strcmp gives their labels
} Table;

// Has `time` and `trajectories` allocated and zeroed, and no columns. NULL: out of memory.
Recording *recording_create(size_t row_count, int trajectory_count);
void recording_free(Recording *recording);
// The new column is all NaN, and the name is copied. NULL: out of memory.
double *recording_add_column(Recording *recording, const char *name);
// NULL when it is absent.
double *recording_column(const Recording *recording, const char *name);

// The same two for the cloud OWNER.ENDING; with a NULL ending, `owner` is its whole name.
Vec3 *recording_add_cloud(Recording *recording, const char *owner, const char *ending,
                          int point_count);
const Cloud *recording_cloud(const Recording *recording, const char *owner, const char *ending);
// The column with the same owner as OWNER.ANYTHING and this ending, in another letter case if need
// be. NULL when it is absent. The search starts near column `*place`, which moves to the one found.
double *recording_sibling(const Recording *recording, const char *name, const char *ending,
                          int *place);

// Whether any point of any row was measured.
bool cloud_has_values(const Recording *recording, const Cloud *cloud);

// Each is -1 when there is none.
int table_row(const Table *table, const char *label);
int table_column(const Table *table, const char *name);
