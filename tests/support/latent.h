// Meshes whose decoders are written out, so that their motion has closed forms. Programs named
// test_latent_* are linked so that these stand in for the decoders that a model would give.
#pragma once

#include "support/soft.h"

// flap.obj is a box over a sheet, which hangs from the y axis. Its modes turn the sheet about that
// axis, slide it along it, and do nothing.
#define FLAP_LENGTH 0.4
#define FLAP_WIDTH 0.3
#define FLAP_ANGLE 1.2 // rad: its range each way
#define FLAP_BOX_AREA (2 * (0.2 * 0.3 + 0.2 * 0.1 + 0.3 * 0.1))
enum { FLAP_POINTS = 12, FLAP_TIP = 10 };
#define FLAP "kind: latent, shape: {mesh: flap.obj}, kinematics: builtin"

// bar.obj is a box from x = 0 to BAR_LENGTH. Its modes stretch it along x, and shear it.
#define BAR_LENGTH 0.2
#define BAR_SIDE 0.1
#define BAR "kind: latent, shape: {mesh: bar.obj}, kinematics: builtin"

// A cmocka fixture: enters a temporary folder, and writes both there. open.npy is the flap at 1
// rad.
int write_latent_objects(void **state);

// Between its first and its last rise through `level`.
double period_of(const Recording *run, const char *column, double level);
