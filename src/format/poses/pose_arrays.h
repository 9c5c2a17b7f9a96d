// Poses in NumPy's files.
#pragma once

#include "format/poses/poses_file.h"

bool read_pose_arrays(Context *context, Arena *arena, const char *path, Poses *poses);
