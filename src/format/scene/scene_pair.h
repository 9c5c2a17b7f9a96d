// A scene and its weights are two files, and only one can be renamed at a time. So that a kill at
// any instant leaves a pair, the scene names its new weights under an interim name while the old
// ones are replaced.
#pragma once

#include "format/yaml/editor.h"
#include "model/scene.h"

// Finishes the editor's text, which then names the weights, and returns it. NULL on failure, which
// leaves the files as they were. `scene` is the one that was read.
const char *scene_pair_write(Context *context, Editor *editor, const Scene *scene,
                             const double *weights, const char *path);
// Removes what that has written.
void scene_pair_remove(const char *path);

// NAME.yaml gives NAME.ENDING. NULL: out of memory.
const char *scene_sibling(Arena *arena, const char *path, const char *ending);
