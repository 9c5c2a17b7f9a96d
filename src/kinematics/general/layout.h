// The pieces of a partition: their boxes, and how near each sample comes to each.
#pragma once

#include "kinematics/general/seams.h"

typedef struct {
    Mat3 axes; // rows, the longest first
    Vec3 center, half, mean;
    double area;
    double squareness; // the share of its surface that faces along the axes
    int *members, count;
    int degree; // its seams
} Piece;

typedef struct {
    const Samples *samples;
    const Partition *partition;
    SeamLevel level;
    Piece pieces[MOST_PIECES];
    double area;
    float *distances;                            // [sample][piece]
    double gaps[MOST_PIECES][MOST_PIECES];       // the least of those, either way round
    double clearances[MOST_PIECES][MOST_PIECES]; // the widest gap of the tightest chain between two
} Layout;

// After the first three fields are set. False: out of memory.
bool layout_measure(Arena *arena, Layout *layout);
// Of a piece's samples, along the rows of `axes`.
Box piece_bounds(const Samples *samples, const Piece *piece, const Mat3 *axes);
// Completes a seam whose pieces are set, and describes it. `touch` has room for each sample.
void seam_describe(const Layout *layout, Random *random, double *touch, Seam *seam, SeamView *view);
