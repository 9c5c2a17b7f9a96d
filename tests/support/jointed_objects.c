#include "support/jointed_objects.h"

#include <string.h>

#include "math/rigid_fit.h"
#include "support/check.h"
#include "support/shape_errors.h"

enum { MOST_BOXES = 12, MOST_CUTS = 16 };

// x, y and z, each from and to.
typedef double Slab[6];

typedef struct {
    const char *name;
    int cuts[3]; // of every box, along each axis
    bool slides;
    Slab fixed[MOST_BOXES], moving[MOST_BOXES]; // each list ends with a box of no length
    Vec3 pivot, axis;
    double range;
} Design;

// clang-format off
static const Design DESIGNS[OBJECT_COUNT] = {
    [OBJECT_CASE] = {"case", {4, 4, 2},
        .fixed = {{-0.2, 0.2, -0.14, 0.14, 0, 0.12}},
        .moving = {{-0.2, 0.2, -0.14, 0.14, 0.122, 0.145}},
        .pivot = {0, 0.14, 0.121}, .axis = {-1, 0, 0}, .range = 1.3},
    [OBJECT_CHEST] = {"chest", {2, 2, 2},
        .fixed = {{0, 0.5, 0, 0.8, 0, 0.02}, {0, 0.02, 0, 0.8, 0.02, 0.35},
                  {0.48, 0.5, 0, 0.8, 0.02, 0.35}, {0.02, 0.48, 0, 0.02, 0.02, 0.35},
                  {0.02, 0.48, 0.78, 0.8, 0.02, 0.35}},
        .moving = {{0, 0.5, 0, 0.8, 0.353, 0.47}, {0.5, 0.515, 0.37, 0.43, 0.31, 0.39}},
        .pivot = {0, 0, 0.3515}, .axis = {0, -1, 0}, .range = 1.3},
    [OBJECT_DRAWER] = {"drawer", {2, 3, 2},
        .fixed = {{-0.25, 0.25, -0.2, 0.2, 0, 0.02}, {-0.25, 0.25, -0.2, 0.2, 0.23, 0.25},
                  {-0.25, -0.23, -0.2, 0.2, 0.02, 0.23}, {0.23, 0.25, -0.2, 0.2, 0.02, 0.23},
                  {-0.23, 0.23, 0.18, 0.2, 0.02, 0.23}},
        .moving = {{-0.225, 0.225, -0.2, 0.175, 0.025, 0.225},
                   {-0.05, 0.05, -0.225, -0.2, 0.115, 0.135}},
        .slides = true, .axis = {0, -1, 0}, .range = 0.7 * 0.375},
    [OBJECT_TONGS] = {"tongs", {8, 1, 1},
        .fixed = {{0, 0.3, -0.012, 0.012, -0.009, -0.001}},
        .moving = {{0, 0.3, -0.012, 0.012, 0.001, 0.009}},
        .axis = {0, -1, 0}, .range = 0.7},
    [OBJECT_SHEARS] = {"shears", {6, 1, 1},
        .fixed = {{-0.09, 0.13, -0.008, 0.008, -0.0045, -0.0005},
                  {-0.003, 0.003, -0.003, 0.003, -0.006, 0.006}},
        .moving = {{-0.09, 0.13, -0.008, 0.008, 0.0005, 0.0045}},
        .axis = {0, 0, 1}, .range = 0.8},
    [OBJECT_FLAP] = {"flap", {3, 1, 3},
        .fixed = {{-0.2, -0.17, -0.015, 0.015, 0, 0.5}, {0.17, 0.2, -0.015, 0.015, 0, 0.5},
                  {-0.2, 0.2, -0.015, 0.015, 0.5, 0.53}},
        .moving = {{-0.16, 0.16, -0.005, 0.005, 0.12, 0.495}},
        .pivot = {0, 0, 0.495}, .axis = {1, 0, 0}, .range = 1},
    [OBJECT_DOOR] = {"door", {1, 2, 4},
        .fixed = {{-0.06, 0.06, -0.08, 0, 0, 2.05}, {-0.06, 0.06, 0.9, 0.98, 0, 2.05},
                  {-0.06, 0.06, -0.08, 0.98, 2.05, 2.13}},
        .moving = {{0.02, 0.06, 0.005, 0.895, 0.01, 2.045}, {0.06, 0.11, 0.72, 0.84, 1, 1.03}},
        .pivot = {0.06, 0.005, 0}, .axis = {0, 0, -1}, .range = 1.4},
    [OBJECT_BEAM] = {"beam", {16, 2, 2}, .fixed = {{0, 0.6, -0.04, 0.04, -0.03, 0.03}}},
    [OBJECT_SLAB] = {"slab", {12, 8, 1}, .fixed = {{0, 0.6, -0.18, 0.18, -0.015, 0.015}}},
    [OBJECT_HORN] = {"horn", {14, 4, 4}, .fixed = {{0, 0.6, -0.07, 0.07, -0.07, 0.07}}},
    [OBJECT_ELBOW] = {"elbow", {16, 2, 2}, .fixed = {{0, 0.6, -0.03, 0.03, -0.03, 0.03}}},
};
// clang-format on

static const double SOFT_LENGTH = 0.6; // m, along x

static int box_count(const Slab *boxes) {
    int count = 0;
    while (boxes[count][1] > boxes[count][0])
        count++;
    return count;
}

typedef int Numbers[MOST_CUTS + 1][MOST_CUTS + 1][MOST_CUTS + 1];

static void add_side(Poses *poses, Numbers numbers, const int cuts[3], int axis, bool upper) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int cell = 0; cell < cuts[u] * cuts[v]; cell++) {
        int corners[4];
        for (int k = 0; k < 4; k++) {
            int at[3];
            at[axis] = upper ? cuts[axis] : 0;
            at[u] = cell % cuts[u] + (k & 1);
            at[v] = cell / cuts[u] + (k >> 1);
            corners[upper ? k : k ^ 1] = numbers[at[0]][at[1]][at[2]];
        }
        const int pair[2][3] = {{corners[0], corners[1], corners[3]},
                                {corners[0], corners[3], corners[2]}};
        memcpy(poses->faces[poses->face_count], pair, sizeof pair);
        poses->face_count += 2;
    }
}

static void add_box(Poses *poses, const Slab box, const int cuts[3]) {
    Numbers numbers = {0};
    for (int i = 0; i <= cuts[0]; i++)
        for (int j = 0; j <= cuts[1]; j++)
            for (int k = 0; k <= cuts[2]; k++) {
                if (i && i < cuts[0] && j && j < cuts[1] && k && k < cuts[2])
                    continue;
                numbers[i][j][k] = poses->point_count;
                poses->points[poses->point_count++] =
                    vec3(box[0] + (box[1] - box[0]) * i / cuts[0],
                         box[2] + (box[3] - box[2]) * j / cuts[1],
                         box[4] + (box[5] - box[4]) * k / cuts[2]);
            }
    for (int side = 0; side < 6; side++)
        add_side(poses, numbers, cuts, side / 2, side % 2);
}

static Vec3 move_joint(const TestObject *object, Vec3 point, double coordinate) {
    Vec3 move = vec3_scale(coordinate, object->axis);
    return object->slides ? vec3_add(point, move)
                          : vec3_add(object->pivot,
                                     quat_apply(quat_exp(move), vec3_sub(point, object->pivot)));
}

// A rod along x whose sections stay rigid. `rate` is their turn per metre: twist, then two bends.
static Vec3 bend_rod(Vec3 point, Vec3 rate) {
    enum { STEPS = 64 };
    Vec3 spine = {0, 0, 0};
    for (int k = 0; k < STEPS; k++) {
        Quat turn = quat_exp(vec3_scale((k + 0.5) * point.x / STEPS, rate));
        spine = vec3_add_scaled(spine, point.x / STEPS, quat_apply(turn, vec3_axis(0)));
    }
    return vec3_add(spine,
                    quat_apply(quat_exp(vec3_scale(point.x, rate)), vec3(0, point.y, point.z)));
}

// A square becomes a disk that shrinks along x.
static Vec3 shape_horn(Vec3 point) {
    double radius = hypot(point.y, point.z), taper = 1 - point.x;
    double scale = radius > 0 ? taper * fmax(fabs(point.y), fabs(point.z)) / radius : 0;
    return vec3(point.x, scale * point.y, scale * point.z);
}

// Three rods, end to end, of which the middle one turns a quarter at rest.
static Vec3 bend_elbow(Vec3 point, Vec3 rate) {
    const double starts[] = {0, 0.3, 0.4125, SOFT_LENGTH};
    Vec3 spine = {0, 0, 0};
    Quat turn = quat_identity();
    for (int k = 0; k < 3; k++) {
        double along = clamp(point.x, starts[k], starts[k + 1]) - starts[k];
        Vec3 own = vec3_add(rate, vec3(0, 0, k == 1 ? M_PI_2 / (starts[2] - starts[1]) : 0));
        spine = vec3_add(spine, quat_apply(turn, bend_rod(vec3(along, 0, 0), own)));
        turn = quat_multiply(turn, quat_exp(vec3_scale(along, own)));
    }
    return vec3_add(spine, quat_apply(turn, vec3(0, point.y, point.z)));
}

// Up to 1.2 rad of bend and 0.6 rad of twist from end to end; a slab bends only the easy way.
static Vec3 deform(ObjectKind kind, Vec3 point, int frame) {
    Vec3 total = vec3(0.6 * sin(3.7 * frame), 1.2 * cos(2.4 * frame), 1.2 * sin(2.4 * frame));
    total.z *= kind != OBJECT_SLAB;
    Vec3 rate = vec3_scale(frame ? 1 / SOFT_LENGTH : 0, total);
    if (kind == OBJECT_ELBOW)
        return bend_elbow(point, rate);
    return bend_rod(kind == OBJECT_HORN ? shape_horn(point) : point, rate);
}

TestObject make_test_object(Arena *arena, ObjectKind kind, int frames) {
    const Design *design = &DESIGNS[kind];
    const int *cuts = design->cuts;
    int fixed = box_count(design->fixed), moving = box_count(design->moving);
    int quads = 2 * (cuts[0] * cuts[1] + cuts[1] * cuts[2] + cuts[2] * cuts[0]);
    TestObject object = {
        .poses = {design->name, ARENA_TAKE(arena, Vec3, frames * (fixed + moving) * (quads + 2)),
                  arena_take(arena, (size_t)(fixed + moving) * 2 * (size_t)quads, sizeof(int[3])),
                  .frame_count = frames},
        .first_moving = fixed * (quads + 2),
        .slides = design->slides,
        .pivot = design->pivot,
        .axis = design->axis,
        .range = design->range};
    Poses *poses = &object.poses;
    assert_true(frames >= 2 && poses->points && poses->faces);
    for (int k = 0; k < fixed + moving; k++)
        add_box(poses, k < fixed ? design->fixed[k] : design->moving[k - fixed], cuts);
    for (int frame = frames - 1; frame >= 0; frame--)
        for (int p = 0; p < poses->point_count; p++) {
            Vec3 point = poses->points[p];
            if (!moving)
                point = deform(kind, point, frame);
            else if (p >= object.first_moving)
                point = move_joint(&object, point, object.range * frame / (frames - 1));
            poses->points[frame * poses->point_count + p] = point;
        }
    return object;
}

double joint_coordinate(const TestObject *object, const Vec3 *points) {
    const Vec3 *rest = object->poses.points;
    int first = object->first_moving, count = object->poses.point_count - first;
    RigidFit back = rigid_fit(points, rest, NULL, first);
    RigidFit forth = rigid_fit(rest + first, points + first, NULL, count);
    if (object->slides) {
        double sum = 0;
        for (int p = first; p < first + count; p++)
            sum += vec3_dot(object->axis, vec3_sub(rigid_fit_apply(&back, points[p]), rest[p]));
        return sum / count;
    }
    Vec3 across = vec3_least_axis(object->axis);
    Vec3 turned = mat3_apply(&back.turn, mat3_apply(&forth.turn, across));
    return atan2(vec3_dot(object->axis, vec3_cross(across, turned)), vec3_dot(across, turned));
}

double part_distortion(const TestObject *object, const Vec3 *points) {
    const int starts[] = {0, object->first_moving, object->poses.point_count};
    double worst = 0;
    for (int part = 0; part < 2; part++) {
        const Vec3 *rest = &object->poses.points[starts[part]];
        int count = starts[part + 1] - starts[part];
        double share = rigid_error(rest, &points[starts[part]], count) / diagonal(rest, count);
        worst = isnan(worst) ? worst : larger(worst, share);
    }
    return worst;
}
