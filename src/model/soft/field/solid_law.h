// An isotropic solid on tetrahedra. With F the deformation gradient, E = (F' F - 1) / 2 and
// J = det F, a cell has
//   V = rubber (tr E - (J - 1) + (J - 1)^2 / 2) + bulk (J - 1)^2 / 2          stable neo-Hookean
//     + shear |E|^2 + trace (tr E)^2 / 2 + stiffening |E|^4 / 2               St Venant-Kirchhoff
//     + (shear + trace + 2 stiffening) max(0, CRUSHED - J)^2 / 2
//     + rubber SWELLING max(0, SHRUNK - tr E)^2 / 2,
//   R = shear viscosity |dE/dt|^2 + bulk viscosity (tr dE/dt)^2 / 2.
// E cannot tell a cell from its mirror image, so the third line of V turns an inverted one back.
// Rubber has a minimum where a cell is a point, which the last line makes a maximum.
// Lame's constants are mu = rubber + shear and lambda = bulk + trace.
// It is written on whichever Packs were defined before it.
#pragma once

#include "math/pack_algebra.h"
#include "model/soft/cell.h"

static const PackNumber CRUSHED = (PackNumber)0.3, SHRUNK = -0.75, SWELLING = 4;

// Edges to gradients, and stresses to forces.
STAGE Pack33 to_gradient(const Pack *b, Pack33 d) {
    return (Pack33){
        pack3_scale(b[CELL_XX], d.x),
        pack3_add_scaled(pack3_scale(b[CELL_XY], d.x), b[CELL_YY], d.y),
        pack3_add_scaled(pack3_add_scaled(pack3_scale(b[CELL_XZ], d.x), b[CELL_YZ], d.y),
                         b[CELL_ZZ], d.z)};
}

STAGE Pack33 to_forces(const Pack *b, Pack33 p) {
    return (Pack33){
        pack3_add_scaled(pack3_add_scaled(pack3_scale(-b[CELL_XX], p.x), -b[CELL_XY], p.y),
                         -b[CELL_XZ], p.z),
        pack3_add_scaled(pack3_scale(-b[CELL_YY], p.y), -b[CELL_YZ], p.z),
        pack3_scale(-b[CELL_ZZ], p.z)};
}

// The stress is F second + pressure cofactor.
typedef struct {
    Pack33 gradient, flow; // F and dF/dt
    Pack33 strain, rate;   // E and dE/dt
    Pack33 cofactor, second;
    Pack trace, square, swell, crush; // tr E, |E|^2, J - 1, max(0, CRUSHED - J)
    Pack shrink;                      // max(0, SHRUNK - tr E)
    Pack modulus;                     // of E in `second`
    Pack pressure, bulk;              // and its slope by J
} Cell;

STAGE Pack crush_modulus(const Pack *k) {
    return k[SOLID_SHEAR] + k[SOLID_TRACE] + 2 * k[SOLID_STIFFENING];
}

// What `second` makes of a strain and a rate, leaving out `rubber`.
STAGE Pack33 respond(const Pack *k, Pack modulus, Pack33 strain, Pack33 rate) {
    return pack33_add_diagonal(
        pack33_add_scaled(pack33_scale(modulus, strain), 2 * k[SOLID_SHEAR_VISCOSITY], rate),
        k[SOLID_TRACE] * pack33_trace(strain) + k[SOLID_BULK_VISCOSITY] * pack33_trace(rate));
}

STAGE Cell deform(const Pack *shape, const Pack *k, Pack33 edges, Pack33 rates) {
    Cell cell;
    Pack33 f = cell.gradient = to_gradient(shape, edges);
    cell.flow = to_gradient(shape, rates);
    Pack xy = pack3_dot(f.x, f.y) / 2, xz = pack3_dot(f.x, f.z) / 2, yz = pack3_dot(f.y, f.z) / 2;
    Pack xx = pack3_dot(f.x, f.x) / 2 - 0.5, yy = pack3_dot(f.y, f.y) / 2 - 0.5,
         zz = pack3_dot(f.z, f.z) / 2 - 0.5;
    cell.strain = (Pack33){{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
    cell.rate = pack33_symmetric(f, cell.flow);
    cell.cofactor = pack33_cofactor(f);
    cell.trace = pack33_trace(cell.strain);
    cell.square = xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz);
    cell.swell = pack3_dot(f.x, cell.cofactor.x) - 1;
    cell.crush = pack_positive(CRUSHED - 1 - cell.swell);
    cell.shrink = pack_positive(SHRUNK - cell.trace);
    cell.modulus = 2 * (k[SOLID_SHEAR] + k[SOLID_STIFFENING] * cell.square);
    cell.second = pack33_add_diagonal(respond(k, cell.modulus, cell.strain, cell.rate),
                                      k[SOLID_RUBBER] * (1 - SWELLING * cell.shrink));
    cell.pressure = (k[SOLID_RUBBER] + k[SOLID_BULK]) * cell.swell - k[SOLID_RUBBER] -
                    crush_modulus(k) * cell.crush;
    cell.bulk =
        k[SOLID_RUBBER] + k[SOLID_BULK] + pack_where(CRUSHED - 1 - cell.swell, crush_modulus(k));
    return cell;
}

// Frequencies grow at most as the largest squared stretch, 1 + 2 E, times what `stiffening` adds.
STAGE Pack33 cell_forces(const Pack *shape, const Pack *k, Pack33 edges, Pack33 rates,
                         Pack *stiffening) {
    Cell cell = deform(shape, k, edges, rates);
    Pack spread = pack_sqrt(pack_positive(cell.square * (PackNumber)(2.0 / 3) -
                                          cell.trace * cell.trace * (PackNumber)(2.0 / 9)));
    Pack hardening = 1.5 * cell.square * k[SOLID_STIFFENING] /
                     (k[SOLID_RUBBER] + k[SOLID_SHEAR] + (PackNumber)1e-30);
    Pack growth =
        (1 + 2 * pack_positive(cell.trace * (PackNumber)(1.0 / 3) + spread)) * (1 + hardening) - 1;
    *stiffening = 1 + shape[CELL_ALARM] * (growth + 2 * cell.crush);
    return to_forces(shape, pack33_add_product(pack33_scale(cell.pressure, cell.cofactor),
                                               cell.gradient, cell.second));
}

STAGE Pack shrink_modulus(const Pack *k, const Cell *cell) {
    return pack_where(SHRUNK - cell->trace, SWELLING * k[SOLID_RUBBER]);
}

typedef struct {
    Pack33 edges, rates;
    Pack coefficients[SOLID_WIDTH];
} CellAdjoint;

// Each variable is minus the adjoint of its namesake; to_forces puts the sign back.
STAGE CellAdjoint cell_pull(const Pack *shape, const Pack *k, Pack33 edges, Pack33 rates,
                            Pack33 adjoint) {
    Cell cell = deform(shape, k, edges, rates);
    Pack33 stress = to_gradient(shape, adjoint), second = pack33_symmetric(cell.gradient, stress);
    Pack pressure = pack33_dot(cell.cofactor, stress), trace = pack33_trace(second);
    Pack modulus = pack33_dot(cell.strain, second);
    Pack33 strain =
        pack33_add_diagonal(pack33_add_scaled(pack33_scale(cell.modulus, second),
                                              4 * k[SOLID_STIFFENING] * modulus, cell.strain),
                            (k[SOLID_TRACE] + shrink_modulus(k, &cell)) * trace);
    Pack33 rate = pack33_add_diagonal(pack33_scale(2 * k[SOLID_SHEAR_VISCOSITY], second),
                                      k[SOLID_BULK_VISCOSITY] * trace);
    Pack33 gradient =
        pack33_add_scaled(pack33_scale(cell.bulk * pressure, cell.cofactor), cell.pressure,
                          pack33_cofactor_change(cell.gradient, stress));
    gradient = pack33_add_product(pack33_add_product(gradient, stress, cell.second), cell.gradient,
                                  strain);
    Pack crush = pressure * cell.crush;
    return (CellAdjoint){
        to_forces(shape, pack33_add_product(gradient, cell.flow, rate)),
        to_forces(shape, pack33_add_product((Pack33){.x.x = {0}}, cell.gradient, rate)),
        {[SOLID_RUBBER] = pressure * (1 - cell.swell) - trace * (1 - SWELLING * cell.shrink),
         [SOLID_BULK] = -pressure * cell.swell,
         [SOLID_SHEAR] = crush - 2 * modulus,
         [SOLID_TRACE] = crush - trace * cell.trace,
         [SOLID_STIFFENING] = 2 * (crush - modulus * cell.square),
         [SOLID_SHEAR_VISCOSITY] = -2 * pack33_dot(cell.rate, second),
         [SOLID_BULK_VISCOSITY] = -trace * pack33_trace(cell.rate)}};
}
