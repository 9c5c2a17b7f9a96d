// Runs a scene, and measures how far it breaks what must hold in any.
#pragma once

#include "step/simulation.h"

typedef struct {
    Context context; // has the error, if the run failed or took too long
    double overlap;  // m: the deepest between rigid bodies
    double closest;  // m: between the centres of two bodies that collide
    double lowest;   // m: of any body's centre
    double gain;     // J: of the energy less the work, over its least so far
    double first_energy, peak_kinetic, mass;
} Faults;

// Looks at `rows` even times. Energies that are not finite are an error.
Faults find_faults(const Scene *scene, double duration, int rows);

// Counts of scenes.
typedef struct {
    int failed;     // it diverged, had a NaN or hung
    int gained;     // more energy than the tolerance
    int sunk;       // a body went into or through another
    double slowest; // s of processor time
} Survey;

// Runs the mixed scene of this seed (support/mixed_scene.h), and tells of any fault.
void survey_mixed_scene(int seed, bool shows_scene, Survey *survey);
