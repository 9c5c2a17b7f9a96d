// Contact points, found from the poses alone, so that a measured recording has them too.
#include <stdlib.h>

#include "geometry/collide.h"
#include "geometry/face_tree.h"
#include "model/soft/soft_body.h"
#include "report/stage/stage.h"

// Of the smaller body's radius: the gap that still counts as a touch.
static const double TOLERANCE = 0.025;
// Of a deforming body in one row: the points that are tried, and the faces they are tried against.
enum { MOST_PROBES = 600, MOST_FACES = 3000 };

typedef struct {
    const Take *take;
    const Model *model;
    Arena scratch;
    int row;
    Vec3 *points;
    size_t count, capacity;
    bool failed;
} Finder;

static void add_point(Finder *finder, Vec3 point) {
    finder->failed |= !ARRAY_RESERVE(finder->points, finder->capacity, finder->count + 1);
    if (!finder->failed)
        finder->points[finder->count++] = point;
}

static Shape placed_shape(const Finder *finder, int body, int part) {
    const Body *own = &finder->model->bodies[body];
    Place place = course_row(&finder->take->courses[body], finder->row);
    Shape shape = own->parts[part].shape;
    shape.pose =
        (Pose){real3(place_apply(&place, vec3_add(shape.pose.position.value, own->center.value))),
               rotation(quat_multiply(place.turn, shape.pose.rotation.value))};
    return shape;
}

static int neighbouring_row(const Finder *finder, int side) {
    return (int)clamp(finder->row + side, 0, finder->take->row_count - 1);
}

// Of the body's material at this place, to the row before or after.
static Vec3 shift_of(const Finder *finder, int body, Vec3 point, int side) {
    const Course *course = &finder->take->courses[body];
    Place now = course_row(course, finder->row),
          then = course_row(course, neighbouring_row(finder, side));
    Vec3 own = quat_apply(quat_inverse(now.turn), vec3_sub(point, now.position));
    return vec3_sub(place_apply(&then, own), point);
}

// A bounce between two rows shows in the one that is nearer to it.
static bool is_touch(const Finder *finder, int a, int b, const Touch *touch, double tolerance) {
    double rise[2];
    for (int k = 0; k < 2; k++)
        rise[k] = vec3_dot(touch->normal.value,
                           vec3_sub(shift_of(finder, a, touch->point.value, 2 * k - 1),
                                    shift_of(finder, b, touch->point.value, 2 * k - 1)));
    bool rebounds = rise[0] > 0 && rise[1] > 0;
    return touch->gap.value < tolerance + (rebounds ? larger(rise[0], rise[1]) : 0);
}

static double travel_of(const Finder *finder, int body) {
    Place place = course_row(&finder->take->courses[body], finder->row);
    return larger(vec3_length(shift_of(finder, body, place.position, -1)),
                  vec3_length(shift_of(finder, body, place.position, 1)));
}

static void touch_rigid(Finder *finder, int a, int b, double tolerance) {
    const Body *bodies = finder->model->bodies;
    double margin = 2 * tolerance + travel_of(finder, a) + travel_of(finder, b);
    for (int i = 0; i < bodies[a].part_count; i++)
        for (int j = 0; j < bodies[b].part_count; j++) {
            Shape first = placed_shape(finder, a, i), second = placed_shape(finder, b, j);
            Manifold manifold = {0};
            if (!first.kind->unbounded || !second.kind->unbounded)
                collide(NULL, &first, &second, margin, &manifold);
            for (const Touch *touch = manifold.touches; touch < manifold.touches + manifold.count;
                 touch++)
                if (is_touch(finder, a, b, touch, tolerance))
                    add_point(finder, touch->point.value);
        }
}

static double distance_to_rigid(const Finder *finder, int body, Vec3 point) {
    double least = INFINITY;
    for (int part = 0; part < finder->model->bodies[body].part_count; part++) {
        Shape shape = placed_shape(finder, body, part);
        Vec3 own = pose_undo(NULL, &shape.pose, real3(point)).value;
        least = smaller(least, shape.kind->unbounded ? vec3_dot(shape.size.value, own)
                                                     : shape.kind->nearest(&shape, own).distance);
    }
    return least;
}

static double distance_to_soft(const Finder *finder, int body, Vec3 point, double reach) {
    const Figure *figure = finder->take->stage->mounts[body].figure;
    const Vec3 *points = finder->take->courses[body].points[finder->row];
    double least = INFINITY;
    for (int t = 0; t < figure->triangle_count; t += 1 + figure->triangle_count / MOST_FACES) {
        Vec3 c[3];
        for (int k = 0; k < 3; k++)
            c[k] = figure_corner(figure, points, t, k);
        Box box = box_around(box_around((Box){c[0], c[0]}, c[1]), c[2]);
        if (box_is_within(&box, point, reach))
            least =
                smaller(least, vec3_length(vec3_sub(
                                   point, face_point(c, (int[3]){0, 1, 2},
                                                     triangle_weights(c[0], c[1], c[2], point)))));
    }
    return least;
}

static double skin_of(const Finder *finder, int body) {
    const SoftBody *soft = finder->model->scene->bodies[body].soft;
    return soft ? finder->model->numbers[soft->radius].value : 0;
}

// `around` holds the other body.
static void touch_soft(Finder *finder, int soft, int other, Ball around, double tolerance) {
    const Figure *figure = finder->take->stage->mounts[soft].figure;
    const Vec3 *points = finder->take->courses[soft].points[finder->row];
    double reach = tolerance + skin_of(finder, soft) + skin_of(finder, other);
    for (int p = 0; p < figure->point_count; p += 1 + figure->point_count / MOST_PROBES)
        if (vec3_length(vec3_sub(points[p], around.center)) < around.radius + reach &&
            (finder->take->courses[other].points
                 ? distance_to_soft(finder, other, points[p], reach)
                 : distance_to_rigid(finder, other, points[p])) < reach)
            add_point(finder, points[p]);
}

static void touch_pair(Finder *finder, const int *bodies, const Ball *balls, int i, int j) {
    const Take *take = finder->take;
    int a = bodies[i], b = bodies[j];
    double tolerance = TOLERANCE * smaller(take->extents[a].radius, take->extents[b].radius);
    if (!(course_moves(&take->courses[a]) || course_moves(&take->courses[b])) ||
        !model_contact_rule(finder->model, a, b)->collide || model_joins(finder->model, a, b))
        return;
    if (take->courses[a].points)
        touch_soft(finder, a, b, balls[j], tolerance);
    else if (take->courses[b].points)
        touch_soft(finder, b, a, balls[i], tolerance);
    else
        touch_rigid(finder, a, b, tolerance);
}

static Ball ball_around(const Finder *finder, int body) {
    const Take *take = finder->take;
    const Course *course = &take->courses[body];
    Place place = course_row(course, finder->row);
    Ball ball = {place_apply(&place, take->extents[body].center), take->extents[body].radius};
    if (course->points) {
        Box box = EMPTY_BOX;
        for (int p = 0; p < take->stage->mounts[body].figure->point_count; p++)
            box = box_around(box, course->points[finder->row][p]);
        ball = box_ball(box);
    }
    ball.radius =
        (1 + 2 * TOLERANCE) * ball.radius + skin_of(finder, body) + travel_of(finder, body);
    return ball;
}

// Bounded bodies are listed from the front, and those with planes from the back.
static void touch_row(Finder *finder, int *bodies, Ball *balls) {
    int total = finder->model->scene->body_count, bounded = 0, planes = total;
    for (int b = 0; b < total; b++) {
        const Course *course = &finder->take->courses[b];
        if (course->absent || (course->unmeasured && course->unmeasured[finder->row]) ||
            !(course->points || finder->model->bodies[b].part_count))
            continue;
        Ball ball = ball_around(finder, b);
        int slot = isfinite(ball.radius) ? bounded++ : --planes;
        bodies[slot] = b;
        balls[slot] = ball;
    }
    ArenaMark mark = arena_mark(&finder->scratch);
    IndexPair *pairs;
    int count = overlapping_balls(&finder->scratch, balls, bounded, &pairs);
    finder->failed |= count < 0;
    for (int k = 0; k < count; k++)
        touch_pair(finder, bodies, balls, pairs[k].a, pairs[k].b);
    for (int i = 0; i < bounded; i++)
        for (int j = planes; j < total; j++)
            touch_pair(finder, bodies, balls, i, j);
    arena_release(&finder->scratch, mark);
}

bool take_contacts(const Take *take, Contacts *contacts) {
    Stage *stage = take->stage;
    if (!take_use_numbers(take))
        return false;
    Finder finder = {take, .model = stage->model};
    int *bodies = ARENA_TAKE(&finder.scratch, int, stage->scene->body_count);
    Ball *balls = ARENA_TAKE(&finder.scratch, Ball, stage->scene->body_count);
    contacts->starts = ARENA_NEW(&stage->arena, int, take->row_count + 1);
    finder.failed = !bodies || !balls || !contacts->starts;
    for (; !finder.failed && finder.row < take->row_count; finder.row++) {
        touch_row(&finder, bodies, balls);
        contacts->starts[finder.row + 1] = (int)finder.count;
    }
    contacts->points = ARENA_TAKE(&stage->arena, Vec3, finder.count);
    if (contacts->points && finder.points)
        memcpy(contacts->points, finder.points, finder.count * sizeof(Vec3));
    free(finder.points);
    arena_free(&finder.scratch);
    return (!finder.failed && contacts->points) || FAIL_MEMORY(stage->context);
}
