// URDF and MJCF files, to and from scenes. What cannot be carried over is named in warnings.
#pragma once

#include "model/scene.h"

// By its extension: .urdf, .xml, .mjcf or .xacro.
bool is_robot_path(const char *path);

// The root element tells the format. The scene's text is YAML, with paths as seen from `path`.
// NULL on failure.
Scene *robot_file_read(Context *context, const char *path);

// Writes URDF for .urdf, and otherwise MJCF. With an `original`, writes that file again with the
// scene's numbers in it.
bool robot_file_write(Context *context, const Scene *scene, const char *original, const char *path);
