// Reading through assimp. It trusts what a file says of itself, so each format is checked first.
#pragma once

#include <assimp/cimport.h>
#include <assimp/scene.h>

#include "format/mesh/draft.h"

// NULL with the error set. The caller hands it to aiReleaseImport.
const struct aiScene *import_scene(const Draft *draft, const void *bytes, size_t size,
                                   const char *extension);

// x -> turn x + shift, where `turn` may scale and mirror too.
typedef struct {
    Mat3 turn;
    Vec3 shift;
} Transform;

bool add_imported_mesh(Draft *draft, const struct aiMesh *mesh, const Transform *transform);
// Every mesh of a format without transforms.
bool import_meshes(Draft *draft, const void *bytes, size_t size, const char *extension);
