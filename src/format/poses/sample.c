// A glTF's clips as frames, each moved rigidly back onto the rest shape.
#include <string.h>

#include "format/poses/rig.h"
#include "math/rigid_fit.h"

static const double LARGEST_COORDINATE = 1e12;
static const double MOST_SIZE_RATIO =
    1.25; // between a skin as it is bound and as its mesh is stored

typedef struct {
    Rig rig;
    double *weights; // [point], in the fit
    Vec3 *unmorphed; // [point]
    bool morphs;
    double scale;
} Sampler;

// Each point gets a third of its faces' area, if `shares` is given.
static double surface_area(const Poses *poses, const Vec3 *points, double *shares) {
    double total = 0;
    for (int f = 0; f < poses->face_count; f++) {
        const int *face = poses->faces[f];
        double area = vec3_length(vec3_cross(vec3_sub(points[face[1]], points[face[0]]),
                                             vec3_sub(points[face[2]], points[face[0]]))) /
                      2;
        total += area;
        for (int k = 0; shares && k < 3; k++)
            shares[face[k]] += area / 3;
    }
    return total;
}

// A mesh's points take its node's transform, which its skin ignores, and the two may differ in
// size.
static double find_scale(const Gltf *gltf, const Poses *rest, Sampler *sampler) {
    rig_set(&sampler->rig, NULL, 0);
    rig_points(&sampler->rig, false, sampler->unmorphed);
    double scale =
        sqrt(surface_area(rest, rest->points, NULL) / surface_area(rest, sampler->unmorphed, NULL));
    if (!isnormal(scale) || larger(scale, 1 / scale) < MOST_SIZE_RATIO)
        return 1;
    context_warn(
        gltf->context,
        "%s: its mesh is %.3g times the size of its skinned shape, so the poses are scaled "
        "to the mesh; to avoid that, apply the skeleton's scale before exporting",
        gltf->path, scale);
    return scale;
}

static bool prepare(Gltf *gltf, const Animation *animation, const Poses *rest, Sampler *sampler) {
    *sampler = (Sampler){.weights = ARENA_NEW(&gltf->arena, double, rest->point_count),
                         .unmorphed = ARENA_TAKE(&gltf->arena, Vec3, rest->point_count)};
    if (!sampler->weights || !sampler->unmorphed)
        return FAIL_MEMORY(gltf->context);
    if (!rig_read(gltf, animation, rest->point_count, &sampler->rig))
        return false;
    for (int k = 0; k < sampler->rig.piece_count; k++)
        sampler->morphs = sampler->morphs || sampler->rig.pieces[k].target_count;
    sampler->scale = find_scale(gltf, rest, sampler);
    if (!(surface_area(rest, rest->points, sampler->weights) > 0))
        for (int p = 0; p < rest->point_count; p++)
            sampler->weights[p] = 1;
    return keep_base(&gltf->arena, &sampler->rig, animation, sampler->weights) ||
           FAIL_MEMORY(gltf->context);
}

// False if a point is not finite.
static bool scaled_points(const Sampler *sampler, bool morphed, int count, Vec3 *points) {
    rig_points(&sampler->rig, morphed, points);
    for (int p = 0; p < count; p++) {
        points[p] = vec3_scale(sampler->scale, points[p]);
        if (!(vec3_length(points[p]) < LARGEST_COORDINATE))
            return false;
    }
    return true;
}

// Only nodes give root motion, so it is found without the morph targets.
static bool sample_frame(const Sampler *sampler, const Poses *rest, Vec3 *points) {
    int count = rest->point_count;
    if (!scaled_points(sampler, true, count, points) ||
        (sampler->morphs && !scaled_points(sampler, false, count, sampler->unmorphed)))
        return false;
    RigidFit fit = rigid_fit(sampler->morphs ? sampler->unmorphed : points, rest->points,
                             sampler->weights, count);
    for (int p = 0; p < count; p++)
        points[p] = rigid_fit_apply(&fit, points[p]);
    return true;
}

bool animation_sample(Gltf *gltf, const Animation *animation, Arena *arena, Poses *poses) {
    ptrdiff_t count = poses->point_count;
    if (count * animation->frame_count > MOST_POSED_POINTS)
        return FAIL_INPUT(gltf->context,
                          "%s: %d frames of %d points are over the %d that poses can hold; export "
                          "fewer clips, or simplify the mesh",
                          gltf->path, animation->frame_count, poses->point_count,
                          MOST_POSED_POINTS);
    Sampler sampler;
    if (!prepare(gltf, animation, poses, &sampler))
        return false;
    Vec3 *points = ARENA_TAKE(arena, Vec3, count * animation->frame_count);
    if (!points)
        return FAIL_MEMORY(gltf->context);
    memcpy(points, poses->points, (size_t)count * sizeof *points);
    for (int c = 0; c < animation->clip_count; c++) {
        const Clip *clip = &animation->clips[c].summary;
        for (int k = 0; k < clip->frame_count; k++) {
            double time = (double)k / POSE_RATE;
            rig_set(&sampler.rig, &animation->clips[c], time);
            if (!sample_frame(&sampler, poses, &points[(clip->first_frame + k) * count]))
                return FAIL_GLTF(gltf, "a point is not finite at %g s of clip %d", time, c);
        }
    }
    poses->points = points;
    poses->frame_count = animation->frame_count;
    return true;
}
