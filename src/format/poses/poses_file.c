#include "format/poses/poses_file.h"

#include <fnmatch.h>

#include "format/mesh/mesh_file.h"
#include "format/poses/animation.h"
#include "format/poses/pose_arrays.h"

static bool has_extension(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool read_unanimated(Context *context, Arena *arena, const char *path, Poses *poses) {
    if (has_extension(path, "*.np[yz]"))
        return read_pose_arrays(context, arena, path, poses);
    if (!has_extension(path, "*.@(obj|stl|ply|gltf|glb)"))
        return FAIL_INPUT(context,
                          "%s: poses are not read from this kind of file; use an .npz of `points` "
                          "and `faces`, a .glb or .gltf, or an .obj, .stl or .ply",
                          path);
    const Mesh *mesh = mesh_read(context, arena, path, false);
    if (mesh)
        *poses = (Poses){mesh->path, mesh->points,      mesh->triangles,
                         1,          mesh->point_count, mesh->triangle_count};
    return mesh;
}

bool poses_read_rest(Context *context, Arena *arena, const char *path, Poses *poses) {
    bool read = read_unanimated(context, arena, path, poses);
    poses->frame_count = 1;
    return read;
}

bool poses_read(Context *context, Arena *arena, const char *path, Poses *poses) {
    if (!read_unanimated(context, arena, path, poses))
        return false;
    if (!is_gltf_path(path))
        return true;
    Gltf gltf;
    Animation animation;
    bool read = gltf_open(context, path, &gltf) && animation_read(&gltf, &animation) &&
                (!animation.clip_count || animation_sample(&gltf, &animation, arena, poses));
    gltf_close(&gltf);
    return read;
}

bool poses_read_animated(Context *context, Arena *arena, const char *path, Poses *poses) {
    if (!poses_read(context, arena, path, poses))
        return false;
    if (poses->frame_count < 2)
        return FAIL_INPUT(context,
                          "%s has no animation, only one shape; give a glTF exported with its "
                          "animations, or an npz whose `points` are (frames, N, 3)",
                          path);
    return poses->face_count ||
           FAIL_INPUT(context, "%s has no `faces`; add its triangles, as (M, 3) indices", path);
}

static bool copy_clips(const Gltf *gltf, const Animation *animation, Arena *arena, Clip **clips) {
    *clips = ARENA_TAKE(arena, Clip, animation->clip_count);
    bool copied = *clips;
    for (int c = 0; copied && c < animation->clip_count; c++) {
        Clip *clip = &(*clips)[c];
        *clip = animation->clips[c].summary;
        copied = (clip->name = arena_format(arena, "%s", clip->name)) != NULL;
    }
    return copied || FAIL_MEMORY(gltf->context);
}

bool clips_read(Context *context, Arena *arena, const char *path, Clip **clips, int *count) {
    Gltf gltf;
    Animation animation;
    bool read = gltf_open(context, path, &gltf) && animation_read(&gltf, &animation) &&
                copy_clips(&gltf, &animation, arena, clips);
    *count = read ? animation.clip_count : 0;
    gltf_close(&gltf);
    return read;
}
