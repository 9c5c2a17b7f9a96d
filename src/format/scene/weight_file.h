// The npz file that holds a scene's weights. It has `format_version`, an `id` that the scene
// repeats, and for each block of weights NAME its numbers, and its signature as NAME.signature.
#pragma once

#include "model/scene.h"

enum { WEIGHT_ID_SIZE = 13 };

// A short text that differs between any two sets of weights.
void weight_file_id(const Scene *scene, const double *weights, char id[WEIGHT_ID_SIZE]);
bool weight_file_write(Context *context, const Scene *scene, const double *weights,
                       const char *path);
// Fills scene->weights. `id` may be NULL. `place` is where the scene names the file, for messages.
bool weight_file_read(Context *context, Scene *scene, const char *path, const char *id,
                      const char *place);
