// Seeded random scenes that mix every kind of body, joint and force, at ordinary and extreme
// sizes, masses, speeds and places.
#pragma once

#include "support/motion.h"

typedef struct {
    Text text;
    double size;     // m: each body fits in a ball of about this diameter
    double duration; // s: long enough for the bodies to meet the floor and each other
    double floor;    // m: its height. It is the scene's first body
    int rows;
} MixedScene;

// A cmocka fixture: enters a temporary folder, and writes the meshes that the scenes name.
int write_mixed_scene_files(void **state);

void make_mixed_scene(int seed, MixedScene *mixed);
