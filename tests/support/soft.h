// Scenes with soft bodies, and measurements of their points.
#pragma once

#include "model/soft/soft_body.h"
#include "support/motion.h"

// Gives every learned material random weights and constants.
void randomize_materials(Scene *scene, uint64_t seed);

// With the ledger. It fails the test on any error; `inputs` may be NULL.
Recording *simulate_soft(const Scene *scene, double duration, double rate, const Recording *inputs);

// One row of BODY.ENDING.
const Vec3 *cloud_at(const Recording *run, const char *body, const char *ending, size_t row);

double lowest_point(const Recording *run, const char *body, size_t row);
double peak_kinetic_energy(const Recording *run);

// m: how deep any node of body a gets into body b, over the whole run. It looks at every cell
// and face, and shares no search with the engine.
double deepest_intrusion(const Scene *scene, const Recording *run, int a, int b);

// Writes points as a .npy file.
void write_points(const char *path, const Vec3 *points, int count);
// A grid about the origin, with z running fastest. Returns its count.
int grid_points(int nx, int ny, int nz, double pitch, Vec3 *points);
