// A known mesh is recognised at any place and scale, and in any tessellation, but not turned.
#include "kinematics/extent.h"
#include "kinematics/known/known.h"
#include "kinematics/spots.h"

static const double SAME_POINT = 1e-4, SAME_SURFACE = 0.02; // in half diagonals

static Vec3 *scaled_points(Arena *arena, const Poses *mesh) {
    Extent extent = extent_of(mesh->points, mesh->point_count);
    Vec3 *points = ARENA_TAKE(arena, Vec3, mesh->point_count);
    for (int i = 0; points && i < mesh->point_count; i++)
        points[i] = extent_scaled(extent, mesh->points[i]);
    return points;
}

static bool are_same(const Vec3 *a, const Vec3 *b, int count) {
    for (int i = 0; i < count; i++)
        if (!(vec3_length(vec3_sub(a[i], b[i])) < SAME_POINT))
            return false;
    return true;
}

static bool lie_on(const SpotFinder *finder, const Vec3 *points, int count) {
    Spot spot;
    for (int i = 0; i < count; i++)
        if (isinf(spot_nearest(finder, points[i], SAME_SURFACE, &spot)))
            return false;
    return true;
}

// Where two parts touch, a point belongs with its own triangles, so it is drawn towards them.
static void lean_inwards(const Poses *mesh, const Vec3 *points, Vec3 *leaning) {
    for (int f = 0; f < mesh->face_count; f++) {
        const int *face = mesh->faces[f];
        Vec3 sum = vec3_add(points[face[0]], vec3_add(points[face[1]], points[face[2]]));
        for (int k = 0; k < 3; k++)
            leaning[face[k]] =
                vec3_add(leaning[face[k]], vec3_add_scaled(sum, -3, points[face[k]]));
    }
    for (int i = 0; i < mesh->point_count; i++)
        leaning[i] =
            vec3_add_scaled(points[i], 1e-3 / (vec3_length(leaning[i]) + 1e-9), leaning[i]);
}

static bool find_spots(Arena *scratch, const Poses *known, const Poses *mesh, Spot **found) {
    const Vec3 *theirs = scaled_points(scratch, known), *own = scaled_points(scratch, mesh);
    Spot *spots = ARENA_TAKE(scratch, Spot, mesh->point_count);
    Vec3 *leaning = ARENA_NEW(scratch, Vec3, mesh->point_count);
    if (!theirs || !own || !spots || !leaning)
        return false;
    for (int i = 0; i < mesh->point_count; i++)
        spots[i] = spot_of_point(i);
    if (known->point_count == mesh->point_count && are_same(theirs, own, mesh->point_count))
        return (*found = spots);
    if (!known->face_count || !mesh->face_count)
        return true;
    SpotFinder on_known, on_mesh;
    if (!spot_finder_make(scratch, known, theirs, &on_known) ||
        !spot_finder_make(scratch, mesh, own, &on_mesh))
        return false;
    if (!lie_on(&on_known, own, mesh->point_count) || !lie_on(&on_mesh, theirs, known->point_count))
        return true;
    lean_inwards(mesh, own, leaning);
    for (int i = 0; i < mesh->point_count; i++)
        spot_nearest(&on_known, leaning[i], 2 * SAME_SURFACE, &spots[i]);
    return (*found = spots);
}

bool known_transfer(Arena *arena, const KnownMesh *known, const Poses *mesh, double **weights) {
    Arena scratch = {0};
    Spot *spots = NULL;
    size_t handles = (size_t)known->handle_count;
    bool done = find_spots(&scratch, &known->mesh, mesh, &spots);
    *weights = spots ? ARENA_NEW(arena, double, handles * mesh->point_count) : NULL;
    for (int i = 0; *weights && i < mesh->point_count; i++)
        for (int k = 0; k < 3; k++)
            for (size_t b = 0; b < handles; b++)
                (*weights)[i * handles + b] +=
                    AXIS(spots[i].shares, k) * known->weights[spots[i].corners[k] * handles + b];
    arena_free(&scratch);
    return done && (*weights || !spots);
}
