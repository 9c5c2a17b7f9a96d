#include "support/shape_errors.h"

#include "geometry/lattice/point_tree.h"
#include "geometry/surface/surface.h"
#include "math/rigid_fit.h"
#include "support/check.h"

enum { SURFACE_SAMPLES = 4096, VOLUME_SAMPLES = 50000 };

static void widen_bounds(const Vec3 *points, int count, Vec3 *low, Vec3 *high) {
    for (int p = 0; p < count; p++)
        for (int k = 0; k < 3; k++) {
            AXIS(*low, k) = fmin(AXIS(*low, k), AXIS(points[p], k));
            AXIS(*high, k) = fmax(AXIS(*high, k), AXIS(points[p], k));
        }
}

double pose_volume(const Poses *poses, int frame) {
    const Vec3 *points = pose_points(poses, frame);
    double sum = 0;
    for (int f = 0; f < poses->face_count; f++) {
        const int *face = poses->faces[f];
        sum += vec3_dot(points[face[0]], vec3_cross(points[face[1]], points[face[2]])) / 6;
    }
    return sum;
}

double diagonal(const Vec3 *points, int count) {
    Vec3 low = points[0], high = low;
    widen_bounds(points, count, &low, &high);
    return vec3_length(vec3_sub(high, low));
}

double mean_distance(const Vec3 *first, const Vec3 *second, int count) {
    double sum = 0;
    for (int p = 0; p < count; p++)
        sum += vec3_length(vec3_sub(first[p], second[p]));
    return sum / count;
}

double rigid_error(const Vec3 *first, const Vec3 *second, int count) {
    RigidFit fit = rigid_fit(first, second, NULL, count);
    double sum = 0;
    for (int p = 0; p < count; p++)
        sum += vec3_length(vec3_sub(rigid_fit_apply(&fit, first[p]), second[p]));
    return sum / count;
}

// Term `index` of van der Corput's sequence, in [0, 1).
static double spread(int index, int base) {
    double sum = 0, scale = 1;
    for (index++; index; index /= base)
        sum += (scale /= base) * (index % base);
    return sum;
}

static double area_of(const Vec3 *points, const int face[3]) {
    return vec3_length(vector_area(points[face[0]], points[face[1]], points[face[2]]));
}

// By the areas that the faces have in `guide`.
static void sample_surface(const Poses *mesh, const Vec3 *guide, const Vec3 *points,
                           Vec3 *samples) {
    double total = 0, passed = 0;
    for (int f = 0; f < mesh->face_count; f++)
        total += area_of(guide, mesh->faces[f]);
    for (int k = 0, f = -1; k < SURFACE_SAMPLES; k++) {
        while (f < 0 || (f + 1 < mesh->face_count && passed < total * (k + 0.5) / SURFACE_SAMPLES))
            passed += area_of(guide, mesh->faces[++f]);
        const int *face = mesh->faces[f];
        double out = sqrt(spread(k, 2)), across = spread(k, 3);
        samples[k] = vec3_add_scaled(
            vec3_add_scaled(vec3_scale(1 - out, points[face[0]]), out * across, points[face[1]]),
            out * (1 - across), points[face[2]]);
    }
}

double chamfer_distance(const Poses *mesh, const Vec3 *first, const Vec3 *second) {
    if (!mesh->face_count || !isfinite(mean_distance(first, second, mesh->point_count)))
        return NAN;
    Arena arena = {0};
    Vec3 *samples = ARENA_TAKE(&arena, Vec3, 2 * SURFACE_SAMPLES);
    int groups[2 * SURFACE_SAMPLES];
    assert_non_null(samples);
    sample_surface(mesh, second, first, samples);
    sample_surface(mesh, second, second, samples + SURFACE_SAMPLES);
    for (int k = 0; k < 2 * SURFACE_SAMPLES; k++)
        groups[k] = k / SURFACE_SAMPLES;
    PointTree tree;
    assert_true(point_tree_build(&arena, samples, 2 * SURFACE_SAMPLES, &tree));
    point_tree_group(&tree, groups);
    double sum = 0;
    for (int k = 0; k < 2 * SURFACE_SAMPLES; k++)
        sum += points_near(&tree, k, 1, INFINITY).distances[0];
    arena_free(&arena);
    return sum / (2 * SURFACE_SAMPLES);
}

double intersection_over_union(const Poses *mesh, const Vec3 *first, const Vec3 *second) {
    if (!isfinite(mean_distance(first, second, mesh->point_count)))
        return NAN;
    Arena arena = {0};
    Surface surfaces[2];
    Moments moments[2];
    Vec3 low = first[0], high = low;
    for (int k = 0; k < 2; k++) {
        widen_bounds(k ? second : first, mesh->point_count, &low, &high);
        assert_true(surface_make(&arena, k ? second : first, mesh->point_count,
                                 (const int(*)[3])mesh->faces, mesh->face_count, &surfaces[k],
                                 &moments[k]));
    }
    double both = 0, either = 0;
    Vec3 size = vec3_sub(high, low);
    for (int sample = 0; sample < VOLUME_SAMPLES; sample++) {
        Vec3 at = vec3_add(low, vec3(size.x * spread(sample, 2), size.y * spread(sample, 3),
                                     size.z * spread(sample, 5)));
        int inside = 0;
        for (int k = 0; k < 2; k++)
            inside += surfaces[k].triangle_count &&
                      surface_winding(&surfaces[k], vec3_sub(at, moments[k].center)) > 0.5;
        both += inside == 2;
        either += inside > 0;
    }
    arena_free(&arena);
    return both / either;
}
