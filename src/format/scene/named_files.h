// The other files that a scene names: meshes, points, models, scenes, its table and its weights.
#pragma once

#include "format/yaml/document.h"
#include "model/scene.h"

// Calls `visit` with each path, the weights' aside, for as long as it is true.
bool named_files_visit(const Node *root, bool (*visit)(const Node *path, void *state), void *state);
const Node *named_weight_file(const Node *root); // or NULL

// Whether `path` is one of them, or memory ran out in finding that. The scene is one that was read.
bool scene_names_file(const Scene *scene, const char *path);
// It is bad input if so.
bool scene_check_output(Context *context, const Scene *scene, const char *path);
