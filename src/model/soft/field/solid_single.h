// The solid's force in single precision, which takes half the time. It knows nothing of Packs of
// doubles, since its file has Packs of its own.
#pragma once

enum { SINGLE_NODE = 8, SINGLE_SUM = 16 }; // floats for each node

typedef struct {
    const unsigned *reads, *writes; // an Elements' `writes` and `reads`, which have these strides
    const float *constants;         // [pack][the cell's shape, then its coefficients][8]
    const float *states;            // [node][x y z _ u v w _]
    float *sums;                    // [node][SINGLE_SUM]: a force is added to its first three
} SingleJob;

// An ElementKernel.
double solid_single_kernel(const void *argument, int first_pack, int end_pack);
// From the adjoints of the forces, laid out as the states are, adds those of each node's position
// and velocity to its sums 0 to 2 and 4 to 6, and gives those of the pack's coefficients.
void solid_single_pull(const SingleJob *job, int pack, const float *by_forces,
                       float *by_coefficients);
