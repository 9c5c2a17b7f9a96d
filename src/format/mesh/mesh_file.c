#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "format/mesh/draft.h"

typedef bool Read(Draft *draft);

static Read *reader_of(const char *path) {
    static const struct {
        const char *extension;
        Read *read;
    } FORMATS[] = {{".obj", read_obj},
                   {".stl", read_stl},
                   {".ply", read_ply},
                   {".gltf", read_gltf},
                   {".glb", read_gltf}};
    const char *dot = strrchr(path, '.');
    for (size_t k = 0; dot && k < sizeof FORMATS / sizeof *FORMATS; k++)
        if (strcasecmp(dot, FORMATS[k].extension) == 0)
            return FORMATS[k].read;
    return NULL;
}

bool is_gltf_path(const char *path) {
    return reader_of(path) == read_gltf;
}

static bool load_bytes(Draft *draft) {
    struct stat status;
    FILE *file = NULL;
    if (stat(draft->path, &status) != 0 ||
        (S_ISREG(status.st_mode) && !(file = fopen(draft->path, "rb"))))
        return FAIL_INPUT(draft->context, "%s: cannot read it: %s; check the path", draft->path,
                          strerror(errno));
    if (!file)
        return FAIL_INPUT(draft->context, "%s: it is not a file; name a mesh file", draft->path);
    bool fits = status.st_size <= MOST_MESH_BYTES;
    draft->bytes = fits ? ARENA_TAKE(&draft->scratch, char, status.st_size + 1) : NULL;
    draft->size = draft->bytes ? fread(draft->bytes, 1, (size_t)status.st_size, file) : 0;
    fclose(file);
    if (!fits)
        return FAIL_INPUT(draft->context, "%s: it is over %d MB; simplify the mesh", draft->path,
                          MOST_MESH_BYTES >> 20);
    if (!draft->bytes)
        return FAIL_MEMORY(draft->context);
    draft->bytes[draft->size] = 0;
    if (strncmp(draft->bytes, "\xef\xbb\xbf", 3) == 0 && !memchr(draft->bytes, 0, draft->size))
        draft->bytes += 3, draft->size -= 3; // a byte order mark
    return draft->size ||
           FAIL_INPUT(draft->context, "%s: it is empty; export the mesh again", draft->path);
}

static Mesh *finish(Arena *arena, const Draft *draft, bool y_up) {
    Mesh *mesh = ARENA_NEW(arena, Mesh, 1);
    if (!mesh)
        return NULL;
    *mesh = (Mesh){.path = arena_format(arena, "%s", draft->path),
                   .y_up = y_up,
                   .points = ARENA_TAKE(arena, Vec3, draft->point_count),
                   .triangles =
                       arena_take(arena, (size_t)draft->triangle_count, sizeof *mesh->triangles),
                   .point_count = draft->point_count,
                   .triangle_count = draft->triangle_count};
    if (!mesh->path || !mesh->points || !mesh->triangles)
        return NULL;
    for (int p = 0; p < mesh->point_count; p++) {
        Vec3 point = draft->points[p];
        mesh->points[p] = y_up ? vec3(point.x, 0 - point.z, point.y) : point;
    }
    if (mesh->triangle_count)
        memcpy(mesh->triangles, draft->triangles,
               (size_t)mesh->triangle_count * sizeof *mesh->triangles);
    return mesh_prepare(arena, mesh) ? mesh : NULL;
}

bool draft_read(Draft *draft) {
    return load_bytes(draft) && reader_of(draft->path)(draft);
}

void draft_free(Draft *draft) {
    free(draft->points);
    free(draft->triangles);
    arena_free(&draft->scratch);
}

const Mesh *mesh_read(Context *context, Arena *arena, const char *path, bool y_up) {
    Draft draft = {.context = context, .path = path};
    Read *read = reader_of(path);
    const Mesh *mesh = NULL;
    if (!read)
        (void)FAIL_INPUT(
            context,
            "%s: this is no kind of mesh that is read; use .obj, .stl, .ply, .gltf or .glb", path);
    else if (draft_read(&draft) &&
             (draft.point_count ||
              FAIL_INPUT(context, "%s: it holds no points; export the mesh again", path)) &&
             !(mesh = finish(arena, &draft, y_up || read == read_gltf)))
        (void)FAIL_MEMORY(context);
    draft_free(&draft);
    return mesh;
}
