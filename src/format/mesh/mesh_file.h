// Meshes from OBJ, STL, PLY and glTF files, told apart by their extensions.
#pragma once

#include "geometry/mesh.h"

enum { MOST_MESH_POINTS = 3000000, MOST_MESH_TRIANGLES = 1000000, MOST_MESH_BYTES = 256 << 20 };

bool is_gltf_path(const char *path);

// A prepared mesh that lives in `arena`, or NULL with the error set. `y_up` turns (x, y, z) into
// (x, -z, y), as is always done for glTF.
const Mesh *mesh_read(Context *context, Arena *arena, const char *path, bool y_up);
