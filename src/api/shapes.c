#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"
#include "format/poses/poses_file.h"
#include "kinematics/extent.h"
#include "kinematics/nearest_pose.h"

static const double FAR_FROM_REACH = 0.02; // of the mesh's diagonal

struct vv_shapes {
    Arena arena;
    Poses poses;
    int modes;
    double size;          // m: the mesh's diagonal
    NearestPose *nearest; // [frame]; NULL for samples
};

typedef struct {
    Context *context;
    Arena scratch;
    vv_shape_options options;
    Poses mesh;
    Decoder decoder;
    vv_shapes *shapes;
} Request;

static bool request_start(Request *request, const vv_kinematics *model, const char *mesh,
                          const vv_shape_options *options) {
    Context *call = request->context;
    request->options = VV_SHAPE_DEFAULTS;
    return GIVEN(call, model) && GIVEN(call, mesh) &&
           call_take_options(call, &request->options, options) &&
           call_check_range(call, "the number of modes", (double)request->options.modes, 0,
                            INT32_MAX) &&
           ((request->shapes = calloc(1, sizeof *request->shapes)) || FAIL_MEMORY(call)) &&
           poses_read_rest(call, &request->scratch, mesh, &request->mesh);
}

static bool check_frames(const Request *request, double frames) {
    double most =
        smaller(MOST_SAMPLED_FRAMES, floor((double)MOST_POSED_POINTS / request->mesh.point_count));
    return call_check_range(request->context, "the number of shapes", frames, 1, most);
}

static bool fill_shapes(Request *request, int frames) {
    vv_shapes *shapes = request->shapes;
    const Poses *mesh = &request->mesh;
    size_t count = (size_t)mesh->point_count, face_bytes = mesh->face_count * sizeof *mesh->faces;
    Poses *poses = &shapes->poses;
    *poses = (Poses){"",
                     ARENA_TAKE(&shapes->arena, Vec3, count * frames),
                     arena_take(&shapes->arena, face_bytes, 1),
                     frames,
                     mesh->point_count,
                     mesh->face_count};
    shapes->modes = request->decoder.modes;
    shapes->size = 2 * extent_of(mesh->points, mesh->point_count).radius;
    bool done = poses->points && poses->faces;
    if (done && face_bytes)
        memcpy(poses->faces, mesh->faces, face_bytes);
    for (int k = 0; done && k < frames; k++) {
        const NearestPose *own = shapes->nearest ? &shapes->nearest[k] : NULL;
        done = decoder_shape(&request->scratch, &request->decoder, mesh->points,
                             own ? own->z : &request->decoder.draws[k * shapes->modes],
                             own ? &own->placement : NULL, &poses->points[k * count]);
    }
    return done || FAIL_MEMORY(request->context);
}

static vv_status request_end(Request *request, bool done, vv_shapes **shapes) {
    arena_free(&request->scratch);
    if (done)
        *shapes = request->shapes;
    else
        vv_shapes_free(request->shapes);
    return call_end(request->context, done);
}

static void warn_of_far_targets(Context *context, const vv_shapes *shapes) {
    int far = 0, worst = 0;
    for (int k = 0; k < shapes->poses.frame_count; k++) {
        far += !(shapes->nearest[k].error <= FAR_FROM_REACH * shapes->size);
        worst = shapes->nearest[k].error > shapes->nearest[worst].error ? k : worst;
    }
    if (far)
        context_warn(context,
                     "%d of %d targets are far from every reachable shape; frame %d is left %.3g m "
                     "away, on a mesh %.3g m across",
                     far, shapes->poses.frame_count, worst, shapes->nearest[worst].error,
                     shapes->size);
}

static bool pose(Request *request, const Kinematics *model, const char *path) {
    Context *call = request->context;
    Poses given;
    if (!poses_read(call, &request->scratch, path, &given) ||
        !check_frames(request, given.frame_count) ||
        !kinematics_decoder(call, &request->scratch, model, &request->mesh,
                            (int)request->options.modes, &request->decoder))
        return false;
    if (!request->options.unordered && given.point_count != request->mesh.point_count)
        return FAIL_INPUT(call,
                          "%s has %d points in a frame, but %s has %d; give the mesh's points in "
                          "its order, or use --unordered for point clouds",
                          path, given.point_count, request->mesh.name, request->mesh.point_count);
    PoseTargets targets = {given.points, given.frame_count, given.point_count,
                           request->options.unordered, .moves = true};
    request->shapes->nearest = ARENA_TAKE(&request->shapes->arena, NearestPose, targets.count);
    bool done = (request->shapes->nearest || FAIL_MEMORY(call)) &&
                nearest_poses(call, &request->decoder, &request->mesh, &targets,
                              request->shapes->nearest) &&
                fill_shapes(request, targets.count);
    if (done)
        warn_of_far_targets(call, request->shapes);
    return done;
}

vv_status vv_kinematics_pose(vv_context *context, const vv_kinematics *model, const char *mesh,
                             const char *targets, const vv_shape_options *options,
                             vv_shapes **shapes) {
    Request request = {.context = call_begin(context)};
    bool done = RESULT(request.context, shapes) && GIVEN(request.context, targets) &&
                request_start(&request, model, mesh, options) &&
                pose(&request, model->model, targets);
    return request_end(&request, done, shapes);
}

vv_status vv_kinematics_sample(vv_context *context, const vv_kinematics *model, const char *mesh,
                               size_t count, const vv_shape_options *options, vv_shapes **shapes) {
    Request request = {.context = call_begin(context)};
    bool done = RESULT(request.context, shapes) && request_start(&request, model, mesh, options) &&
                check_frames(&request, (double)count) &&
                kinematics_draw(request.context, &request.scratch, model->model, &request.mesh,
                                (int)request.options.modes, (int)count, &request.decoder) &&
                fill_shapes(&request, (int)count);
    return request_end(&request, done, shapes);
}

const double *vv_shapes_points(const vv_shapes *shapes, size_t *frame_count, size_t *point_count) {
    if (frame_count)
        *frame_count = shapes ? (size_t)shapes->poses.frame_count : 0;
    if (point_count)
        *point_count = shapes ? (size_t)shapes->poses.point_count : 0;
    return shapes ? &shapes->poses.points->x : NULL;
}

vv_status vv_shapes_write(vv_context *context, const vv_shapes *shapes, const char *path) {
    Context *call = call_begin(context);
    return call_end(call, GIVEN(call, shapes) && GIVEN(call, path) &&
                              poses_write(call, path, &shapes->poses));
}

static json_t *describe_shapes(const vv_shapes *shapes) {
    int frames = shapes->poses.frame_count;
    json_t *description =
        json_pack("{si si si so}", "frames", frames, "points", shapes->poses.point_count, "modes",
                  shapes->modes, "size", json_finite(shapes->size));
    if (!shapes->nearest)
        return description;
    json_t *errors = json_array(), *coordinates = json_array();
    double sum = 0;
    for (const NearestPose *own = shapes->nearest; own < shapes->nearest + frames; own++) {
        json_push(&errors, json_finite(own->error));
        json_push(&coordinates, json_finite_array(own->z, shapes->modes));
        sum += own->error;
    }
    json_put(&description, "mean_error", json_finite(sum / frames));
    json_put(&description, "errors", errors);
    json_put(&description, "coordinates", coordinates);
    return description;
}

vv_status vv_shapes_describe(vv_context *context, const vv_shapes *shapes, char **json) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, json) && GIVEN(call, shapes) &&
                              json_hand_over(call, describe_shapes(shapes), json));
}

void vv_shapes_free(vv_shapes *shapes) {
    if (shapes)
        arena_free(&shapes->arena);
    free(shapes);
}
