#include "api/call.h"
#include "api/json.h"
#include "format/mesh/mesh_file.h"
#include "format/output_file.h"
#include "format/poses/poses_file.h"
#include "format/recording/npz.h"

static json_t *describe_poses(const Poses *poses) {
    Vec3 low = poses->points[0], high = low;
    double furthest = 0;
    for (int p = 0; p < poses->point_count; p++)
        for (int k = 0; k < 3; k++) {
            AXIS(low, k) = smaller(AXIS(low, k), AXIS(poses->points[p], k));
            AXIS(high, k) = larger(AXIS(high, k), AXIS(poses->points[p], k));
        }
    for (int frame = 1; frame < poses->frame_count; frame++)
        for (int p = 0; p < poses->point_count; p++) {
            Vec3 moved = poses->points[(ptrdiff_t)frame * poses->point_count + p];
            furthest = larger(furthest, vec3_length(vec3_sub(moved, poses->points[p])));
        }
    Vec3 size = vec3_sub(high, low);
    return json_pack("{si si si so so}", "frames", poses->frame_count, "points", poses->point_count,
                     "triangles", poses->face_count, "size", json_finite_array(&AXIS(size, 0), 3),
                     "largest_motion", json_finite(furthest));
}

static bool describe_clips(Context *call, Arena *arena, const char *path, char **json) {
    Clip *clips;
    int count, frames = 1;
    if (!clips_read(call, arena, path, &clips, &count))
        return false;
    json_t *list = json_array();
    for (const Clip *clip = clips; clip < clips + count; frames += clip++->frame_count)
        json_push(&list, json_pack("{so so si si}", "name", json_text(clip->name), "duration",
                                   json_finite(clip->duration), "first_frame", clip->first_frame,
                                   "frames", clip->frame_count));
    return json_hand_over(
        call, json_pack("{si si so}", "frames", frames, "rate", POSE_RATE, "clips", list), json);
}

bool vv_is_poses_archive(const char *path) {
    return path && is_poses_archive(path);
}

vv_status vv_poses_describe(vv_context *context, const char *path, char **json) {
    Context *call = call_begin(context);
    if (!RESULT(call, json) || !GIVEN(call, path))
        return call_end(call, false);
    Arena arena = {0};
    Poses poses;
    bool done = is_gltf_path(path) ? describe_clips(call, &arena, path, json)
                                   : poses_read(call, &arena, path, &poses) &&
                                         json_hand_over(call, describe_poses(&poses), json);
    arena_free(&arena);
    return call_end(call, done);
}

vv_status vv_poses_convert(vv_context *context, const char *path, const char *output, char **json) {
    Context *call = call_begin(context);
    if (json)
        *json = NULL;
    if (!GIVEN(call, path) || !GIVEN(call, output))
        return call_end(call, false);
    if (!npz_is_named(output))
        return call_end(call,
                        FAIL_INPUT(call, "%s: poses are written as .npz; name it so", output));
    Arena arena = {0};
    Poses poses;
    bool done = output_check(call, output) && poses_read_animated(call, &arena, path, &poses) &&
                poses_write(call, output, &poses) &&
                (!json || json_hand_over(call, describe_poses(&poses), json));
    arena_free(&arena);
    return call_end(call, done);
}
