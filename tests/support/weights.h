// Scenes whose networks have random weights.
#pragma once

#include "support/motion.h"

// Networks then give about 1, and that of a mass matrix about `unevenness`: near 1, it comes close
// to singular in places.
void randomize_networks(Scene *scene, uint64_t seed, double unevenness);
// Writes such weights to a file, and returns the scene with a key that names it. Use it inside a
// temporary folder (support/files.h).
Text with_random_weights(const char *scene_text, uint64_t seed, double unevenness);
