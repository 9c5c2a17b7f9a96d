// What `convert` shares with `render`.
#pragma once

#include "run.h"

// Writes the recording at `path` as an animated mesh of the bodies of --scene.
bool render_glb(Run *run, const char *path);
void print_render(const json_t *result);
