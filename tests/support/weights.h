// Scenes whose networks have random weights. Use it inside a temporary folder (support/files.h).
#pragma once

#include "support/motion.h"

// Writes weights to a file, and returns the scene with a key that names it. Networks then give
// about 1, and that of a mass matrix about `unevenness`: near 1, it comes close to singular in
// places.
Text with_random_weights(const char *scene_text, uint64_t seed, double unevenness);
