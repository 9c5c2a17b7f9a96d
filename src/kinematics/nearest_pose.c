// The decoder's draws are the starts. Those that lie nearest descend on a few spots, and the best
// of them goes on with many.
#include "kinematics/nearest_pose.h"

#include "kinematics/extent.h"
#include "kinematics/pose_descent.h"

enum { FEW_SPOTS = 256, MANY_SPOTS = 2500, MOST_STARTS = 1024, MOST_CLOUD_STARTS = 160 };
enum { KEPT_STARTS = 8 };

typedef struct {
    const Decoder *decoder;
    const Poses *mesh;
    const PoseTargets *targets;
    Probe few, many;
    int start_count;
    Vec3 *shapes; // [start][spot of `few`]
} Search;

bool decoder_shape(Arena *scratch, const Decoder *decoder, const Vec3 *rest, const double *z,
                   const RigidFit *placement, Vec3 *points) {
    double maps[MOST_HANDLES * MAP_NUMBERS];
    int handles = decoder->handle_count;
    if (!decoder_evaluate(scratch, decoder, z, maps, NULL))
        return false;
    for (int i = 0; i < decoder->point_count; i++) {
        points[i] = decoder_place(&decoder->weights[(size_t)i * handles], handles, maps, rest[i]);
        points[i] = placement ? rigid_fit_apply(placement, points[i]) : points[i];
    }
    return true;
}

// Item k of `count`, spread evenly over `total`.
static int spread_index(int k, int count, int total) {
    return (int)((int64_t)k * total / count);
}

// A cloud with as many points as the mesh is taken to be those; any other, to be spread by area.
static bool make_probe(Arena *arena, const Search *search, int most, Probe *probe) {
    const Poses *mesh = search->mesh;
    bool by_area = search->targets->point_count != mesh->point_count && mesh->face_count > 0;
    int count = by_area || most < mesh->point_count ? most : mesh->point_count;
    Spot *spots = ARENA_TAKE(arena, Spot, count);
    if (!spots)
        return false;
    for (int k = 0; k < count; k++)
        spots[k] = spot_of_point(spread_index(k, count, mesh->point_count));
    if (by_area)
        spots_spread(mesh, NULL, mesh->face_count, &(Random){0}, spots, count);
    *probe = (Probe){search->decoder, search->targets, spots, .count = count};
    return probe_make(arena, mesh, probe);
}

static Goal make_goal(Arena *arena, const Vec3 *target, int total, int most) {
    int count = most < total ? most : total;
    Vec3 *points = ARENA_TAKE(arena, Vec3, count);
    for (int k = 0; points && k < count; k++)
        points[k] = target[spread_index(k, count, total)];
    return (Goal){points, count};
}

static NearestPose start_at(const Search *search, int start) {
    const Decoder *decoder = search->decoder;
    NearestPose pose = {.placement = {.turn = mat3_diagonal(vec3(1, 1, 1))}};
    int draw = start ? spread_index(start - 1, search->start_count - 1, decoder->draw_count) : 0;
    memcpy(pose.z, start ? &decoder->draws[draw * decoder->modes] : decoder->rest,
           (size_t)decoder->modes * sizeof(double));
    return pose;
}

static void keep_if_near(NearestPose *kept, const NearestPose *pose) {
    int place = KEPT_STARTS;
    for (; place > 0 && pose->error < kept[place - 1].error; place--)
        if (place < KEPT_STARTS)
            kept[place] = kept[place - 1];
    if (place < KEPT_STARTS)
        kept[place] = *pose;
}

// Way 0 only shifts the shape onto the cloud; 1 to 4 also match their axes.
static RigidFit place_on_cloud(const Vec3 *shape, int count, Goal goal, int way) {
    Vec3 from, to;
    Mat3 own = principal_axes(shape, count, &from), turn = {0};
    Mat3 theirs = principal_axes(goal.points, goal.count, &to);
    for (int axis = 0; axis < 3; axis++)
        mat3_add_outer(&turn, way == 1 || way == axis + 2 ? 1 : -1, mat3_row(&theirs, axis),
                       mat3_row(&own, axis));
    turn = way ? turn : mat3_diagonal(vec3(1, 1, 1));
    return (RigidFit){turn, vec3_sub(to, mat3_apply(&turn, from))};
}

// `kept` is [2][KEPT_STARTS]. The second list is for starts that were turned to suit a cloud.
static void choose_starts(Arena *scratch, const Search *search, Goal goal, NearestPose *kept) {
    const PoseTargets *targets = search->targets;
    int count = search->few.count, last_way = targets->unordered && targets->moves ? 4 : -1;
    for (int k = 0; k < 2 * KEPT_STARTS; k++)
        kept[k].error = INFINITY;
    for (int start = 0; start < search->start_count; start++)
        for (int way = -1; way <= last_way; way++) {
            const Vec3 *shape = &search->shapes[start * count];
            NearestPose pose = start_at(search, start);
            if (way >= 0)
                pose.placement = place_on_cloud(shape, count, goal, way);
            else if (targets->moves && !targets->unordered)
                pose.placement = rigid_fit(shape, goal.points, NULL, count);
            pose.error = probe_error(scratch, &search->few, shape, &pose.placement, goal);
            keep_if_near(&kept[way > 0 ? KEPT_STARTS : 0], &pose);
        }
}

static bool measure(Arena *scratch, const Search *search, const Vec3 *target, Goal goal,
                    NearestPose *pose) {
    const Poses *mesh = search->mesh;
    bool unordered = search->targets->unordered;
    if (unordered && !mesh->face_count)
        return true;
    Vec3 *points = ARENA_TAKE(scratch, Vec3, mesh->point_count);
    SpotFinder finder;
    if (!points ||
        !decoder_shape(scratch, search->decoder, mesh->points, pose->z, &pose->placement, points) ||
        (unordered && !spot_finder_make(scratch, mesh, points, &finder)))
        return false;
    double sum = 0, guess = 4 * pose->error;
    int count = unordered ? goal.count : mesh->point_count;
    for (int i = 0; i < count; i++) {
        Spot spot;
        double distance = unordered ? spot_nearest(&finder, goal.points[i], guess, &spot)
                                    : vec3_length(vec3_sub(points[i], target[i]));
        sum += unordered && isinf(distance) ? spot_nearest(&finder, goal.points[i], INFINITY, &spot)
                                            : distance;
    }
    pose->error = sum / count;
    return true;
}

static bool find_one(Arena *scratch, const Search *search, const Vec3 *target, NearestPose *best) {
    int total = search->targets->point_count;
    Goal few = make_goal(scratch, target, total, FEW_SPOTS);
    Goal many = make_goal(scratch, target, total, MANY_SPOTS);
    if (!few.points || !many.points)
        return false;
    NearestPose kept[2 * KEPT_STARTS];
    choose_starts(scratch, search, few, kept);
    *best = start_at(search, 0);
    best->error = INFINITY;
    for (int k = 0; k < 2 * KEPT_STARTS; k++) {
        if (isinf(kept[k].error))
            continue;
        if (!pose_descend(scratch, &search->few, few, 25, &kept[k]) ||
            (search->targets->unordered &&
             !pose_descend(scratch, &search->many, many, 1, &kept[k])))
            return false;
        if (k >= KEPT_STARTS) // a symmetric shape is not to be turned for nothing
            kept[k].error = 1.15 * kept[k].error + 1e-3 * search->few.size;
        *best = kept[k].error < best->error ? kept[k] : *best;
    }
    return pose_descend(scratch, &search->many, many, 60, best) &&
           measure(scratch, search, target, many, best);
}

static bool prepare(Arena *arena, Search *search) {
    int most = search->targets->unordered ? MOST_CLOUD_STARTS : MOST_STARTS;
    search->start_count = 1 + (int)smaller(most, search->decoder->draw_count);
    bool ready = make_probe(arena, search, FEW_SPOTS, &search->few) &&
                 make_probe(arena, search, MANY_SPOTS, &search->many);
    search->shapes = ARENA_TAKE(arena, Vec3, search->start_count * search->few.count);
    ready = ready && search->shapes;
    for (int start = 0; ready && start < search->start_count; start++) {
        NearestPose pose = start_at(search, start);
        ready =
            probe_shape(arena, &search->few, pose.z, &search->shapes[start * search->few.count]);
    }
    return ready;
}

bool nearest_poses(Context *context, const Decoder *decoder, const Poses *mesh,
                   const PoseTargets *targets, NearestPose *nearest) {
    if (!targets->unordered && targets->point_count != mesh->point_count)
        return FAIL_INPUT(context,
                          "the targets have %d points, but %s has %d; give the mesh's points in "
                          "its order, or take the targets as unordered",
                          targets->point_count, mesh->name, mesh->point_count);
    Arena arena = {0};
    Search search = {decoder, mesh, .targets = targets};
    bool ready = prepare(&arena, &search), done = ready;
#pragma omp parallel for schedule(dynamic) reduction(&& : done)                                    \
    num_threads(context_threads(context)) if (targets->count > 1)
    for (int k = 0; k < targets->count; k++) {
        Arena scratch = {0};
        const Vec3 *target = &targets->points[(size_t)k * targets->point_count];
        done = ready && !is_halted(context->stop) &&
               find_one(&scratch, &search, target, &nearest[k]) && done;
        arena_free(&scratch);
    }
    arena_free(&arena);
    return done || FAIL_MEMORY(context);
}
