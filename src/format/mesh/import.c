#include "format/mesh/import.h"

const struct aiScene *import_scene(const Draft *draft, const void *bytes, size_t size,
                                   const char *extension) {
    const struct aiScene *scene;
#pragma omp critical(assimp) // it keeps one error text for the whole process
    {
        scene = aiImportFileFromMemory(bytes, (unsigned)size, 0, extension);
        if (!scene)
            set_damaged(draft, "%s", aiGetErrorString());
    }
    return scene;
}

static bool add_face(Draft *draft, const struct aiFace *face, int first, bool mirrored) {
    ArenaMark mark = arena_mark(&draft->scratch);
    int *corners = ARENA_TAKE(&draft->scratch, int, face->mNumIndices);
    if (!corners)
        return FAIL_MEMORY(draft->context);
    for (unsigned k = 0; k < face->mNumIndices; k++) {
        unsigned index = face->mIndices[mirrored ? face->mNumIndices - 1 - k : k];
        if (index >= (unsigned)(draft->point_count - first))
            return FAIL_DAMAGED(draft, "a face names point %u, of %d", index,
                                draft->point_count - first);
        corners[k] = first + (int)index;
    }
    bool added = draft_add_polygon(draft, corners, (int)face->mNumIndices);
    arena_release(&draft->scratch, mark);
    return added;
}

bool add_imported_mesh(Draft *draft, const struct aiMesh *mesh, const Transform *transform) {
    const Mat3 *turn = &transform->turn;
    int first = draft->point_count;
    for (unsigned v = 0; mesh->mVertices && v < mesh->mNumVertices; v++) {
        Vec3 own = vec3(mesh->mVertices[v].x, mesh->mVertices[v].y, mesh->mVertices[v].z);
        if (!draft_add_point(draft, vec3_add(mat3_apply(turn, own), transform->shift)))
            return false;
    }
    bool mirrored =
        vec3_dot(mat3_row(turn, 0), vec3_cross(mat3_row(turn, 1), mat3_row(turn, 2))) < 0;
    for (unsigned f = 0; mesh->mFaces && f < mesh->mNumFaces; f++)
        if (!add_face(draft, &mesh->mFaces[f], first, mirrored))
            return false;
    return true;
}

bool import_meshes(Draft *draft, const void *bytes, size_t size, const char *extension) {
    const struct aiScene *scene = import_scene(draft, bytes, size, extension);
    if (!scene)
        return false;
    const Transform unchanged = {.turn = mat3_diagonal(vec3(1, 1, 1))};
    bool added = true;
    for (unsigned m = 0; added && m < scene->mNumMeshes; m++)
        added = add_imported_mesh(draft, scene->mMeshes[m], &unchanged);
    aiReleaseImport(scene);
    return added;
}
