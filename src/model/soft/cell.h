// The numbers that describe one cell of a soft body.
#pragma once

// A cell's shape: the triangular matrix that takes its three edges to its deformation gradient,
// and how far its strain counts as a sign of stiffening.
enum { CELL_XX, CELL_XY, CELL_XZ, CELL_YY, CELL_YZ, CELL_ZZ, CELL_ALARM, CELL_SHAPES };

// Its coefficients; field/solid_law.h has the energy.
enum {
    SOLID_RUBBER,
    SOLID_BULK,
    SOLID_SHEAR,
    SOLID_TRACE,
    SOLID_STIFFENING,
    SOLID_SHEAR_VISCOSITY,
    SOLID_BULK_VISCOSITY,
    SOLID_WIDTH
};
