#include "model/joint.h"
#include "model/numbers.h"
#include "model/soft/soft_body.h"
#include "report/stage/stage.h"

// Beyond this a picture's single precision says nothing, and soon overflows.
static const double FURTHEST = 1e12; // m

Quat quat_blend(Quat a, Quat b, double share) {
    return quat_multiply(quat_exp(vec3_scale(share, quat_log(quat_multiply(b, quat_inverse(a))))),
                         a);
}

Instant take_instant(const Take *take, double time) {
    int low = 0, high = take->row_count - 1;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        *(take->time[middle] <= time ? &low : &high) = middle;
    }
    double span = take->time[high] - take->time[low];
    return (Instant){low, high, span > 0 ? clamp((time - take->time[low]) / span, 0, 1) : 0};
}

Place course_place(const Course *course, Instant instant) {
    if (!course->places)
        return course->still;
    Place a = course->places[instant.row], b = course->places[instant.next];
    return (Place){vec3_add_scaled(a.position, instant.share, vec3_sub(b.position, a.position)),
                   quat_blend(a.turn, b.turn, instant.share),
                   a.stretch + instant.share * (b.stretch - a.stretch)};
}

bool take_use_numbers(const Take *take) {
    Stage *stage = take->stage;
    const Scene *scene = stage->scene;
    ArenaMark mark = arena_mark(&stage->arena);
    double *values = ARENA_TAKE(&stage->arena, double, scene->number_count);
    if (!values)
        return FAIL_MEMORY(stage->context);
    if (!numbers_for_trajectory(stage->context, scene,
                                take->recording->labelled ? take->trajectory->label : NULL, values))
        return false;
    for (NumberId id = 0; id < scene->number_count; id++)
        stage->model->numbers[id] = real(values[id]);
    arena_release(&stage->arena, mark);
    return model_evaluate(stage->context, NULL, stage->model);
}

// On a deforming body it keeps its distance from the nearest point.
static Vec3 end_of_mount(const Take *take, const Mount *mount, int end, int row) {
    const Stage *stage = take->stage;
    int body = stage_mount_of(stage, mount->bodies[end]);
    const Course *course = &take->courses[body];
    const Figure *figure = stage->mounts[body].figure;
    Place place = course_row(course, row);
    Vec3 rest = figure ? figure->points[mount->points[end]] : vec3(0, 0, 0);
    Vec3 at = mount->at[end] ? model_vector(NULL, stage->model, mount->at[end]).value : rest;
    if (!course->points)
        return place_apply(&place, at);
    return vec3_add(course->points[row][mount->points[end]],
                    quat_apply(place.turn, vec3_sub(at, rest)));
}

static Place carried_place(const Take *take, const Mount *mount, int row) {
    Place place = {end_of_mount(take, mount, 0, row), quat_identity(), 1};
    if (mount->kind == MOUNT_ROD || mount->kind == MOUNT_SPRING) {
        Vec3 span = vec3_sub(end_of_mount(take, mount, 1, row), place.position);
        place.stretch = larger(vec3_length(span), 1e-9);
        place.turn = take->stage->scene->dimensions == 2
                         ? quat_exp(vec3(0, 0, atan2(span.y, span.x)))
                         : quat_between(vec3_axis(0), direction_or(span, vec3_axis(0)));
    }
    return place;
}

// Links, beads, and markers that have no columns go with their bodies.
static bool carry_mount(Take *take, const Mount *mount, Course *course) {
    const Course *a = &take->courses[stage_mount_of(take->stage, mount->bodies[0])],
                 *b = &take->courses[stage_mount_of(take->stage, mount->bodies[1])];
    course->absent = a->absent || b->absent;
    course->unmeasured = b->unmeasured ? b->unmeasured : a->unmeasured;
    course->still = carried_place(take, mount, 0);
    if (course->absent || !(course_moves(a) || course_moves(b)))
        return true;
    course->places = ARENA_TAKE(&take->stage->arena, Place, take->row_count);
    for (int row = 0; course->places && row < take->row_count; row++)
        course->places[row] = carried_place(take, mount, row);
    return course->places;
}

static void widen(Ball *ball, Vec3 point, double radius) {
    ball->radius = larger(ball->radius, vec3_length(vec3_sub(point, ball->center)) + radius);
}

static void measure_extents(Take *take) {
    const Stage *stage = take->stage;
    const Scene *scene = stage->scene;
    for (int b = 0; b < scene->body_count; b++) {
        const SoftBody *soft = scene->bodies[b].soft;
        const Body *body = &stage->model->bodies[b];
        take->extents[b] =
            soft ? (Ball){soft->center, 0} : (Ball){body->center.value, body->radius};
        for (int p = 0; soft && p < stage->mounts[b].figure->point_count; p++)
            widen(&take->extents[b], stage->mounts[b].figure->points[p], 0);
    }
}

static void visit_joints(const Take *take, int row, void (*visit)(void *, Ball), void *state) {
    const Stage *stage = take->stage;
    for (int j = 0; j < stage->scene->joint_count; j++)
        for (int end = 0; stage->scene->joints[j].kind->places && end < 2; end++) {
            const Course *course =
                &take->courses[stage_mount_of(stage, stage->scene->joints[j].bodies[end])];
            Place place = course_row(course, row);
            if (course_moves(course) && course->places)
                visit(state, (Ball){place_apply(&place, stage->model->joints[j].at[end].value), 0});
        }
}

void take_visit(const Take *take, int row, void (*visit)(void *state, Ball ball), void *state) {
    const Stage *stage = take->stage;
    for (int m = 0; m < stage->mount_count; m++) {
        const Course *course = &take->courses[m];
        const Mount *mount = &stage->mounts[m];
        Place place = course_row(course, row);
        if (course->absent || !(course_moves(course) || mount->figure))
            continue;
        if (mount->figure) {
            for (int p = 0; p < mount->figure->point_count; p++)
                visit(state, (Ball){course->points ? course->points[row][p]
                                                   : place_apply(&place, mount->figure->points[p]),
                                    0});
            continue;
        }
        visit(state, (Ball){place_apply(&place, take->extents[m].center), take->extents[m].radius});
        if (mount->kind == MOUNT_ROD || mount->kind == MOUNT_SPRING)
            visit(state, (Ball){place_apply(&place, vec3_axis(0)), 0});
    }
    visit_joints(take, row, visit, state);
}

static void grow_bounds(void *state, Ball ball) {
    Take *take = state;
    Vec3 reach = vec3(1, 1, take->stage->scene->dimensions == 3);
    if (isfinite(ball.radius)) // a driven plane's is not
        take->bounds =
            box_union(take->bounds, (Box){vec3_add_scaled(ball.center, -ball.radius, reach),
                                          vec3_add_scaled(ball.center, ball.radius, reach)});
}

static bool choose_rows(Take *take, size_t stride) {
    size_t count = take->trajectory->row_count;
    take->row_count = (int)((count + stride - 2) / stride + 1);
    take->rows = ARENA_TAKE(&take->stage->arena, size_t, take->row_count);
    take->time = ARENA_TAKE(&take->stage->arena, double, take->row_count);
    for (size_t k = 0; take->rows && take->time && k < (size_t)take->row_count; k++) {
        take->rows[k] = take->trajectory->rows[k * stride < count ? k * stride : count - 1];
        take->time[k] = take->recording->time[take->rows[k]];
    }
    return take->rows && take->time;
}

bool take_create(Stage *stage, const Recording *recording, const Trajectory *trajectory,
                 size_t stride, Take *take) {
    *take = (Take){stage,
                   recording,
                   trajectory,
                   .courses = ARENA_NEW(&stage->arena, Course, stage->mount_count),
                   .extents = ARENA_NEW(&stage->arena, Ball, stage->mount_count),
                   .bounds = EMPTY_BOX};
    if (!take->courses || !take->extents || !choose_rows(take, stride))
        return FAIL_MEMORY(stage->context);
    for (int m = 0; m < stage->mount_count; m++)
        take->courses[m].still = (Place){.turn = quat_identity(), .stretch = 1};
    if (!take_use_numbers(take) || !take_pose_bodies(take))
        return false;
    for (int m = stage->scene->body_count + 1; m < stage->mount_count; m++)
        if (!take->courses[m].places && !carry_mount(take, &stage->mounts[m], &take->courses[m]))
            return FAIL_MEMORY(stage->context);
    measure_extents(take);
    for (int row = 0; row < take->row_count; row++)
        take_visit(take, row, grow_bounds, take);
    Ball all = box_ball(take->bounds);
    return vec3_length(all.center) + all.radius < FURTHEST ||
           FAIL_INPUT(stage->context,
                      "%s: a position is beyond %g m, and cannot be drawn; empty that cell, or "
                      "leave its row out with --from and --to",
                      recording->path, FURTHEST);
}

void take_warn_of_gaps(const Take *take) {
    const Stage *stage = take->stage;
    const char *path = take->recording->path ? take->recording->path : "the recording";
    int missing = 0, first = 0;
    for (int b = stage->scene->body_count - 1; b >= 0; b--) {
        const SceneBody *body = &stage->scene->bodies[b];
        if (body->soft && !take->courses[b].absent && !take->courses[b].points)
            context_warn(stage->context,
                         "%s has no %s.points, so %s is drawn in its rest shape; an npz from "
                         "simulate or predict has them",
                         path, body->name, body->name);
        if (take->courses[b].absent && body_moves(body) && !body->is_coordinate)
            missing++, first = b;
    }
    if (missing && !stage->scene->recording.unnamed_absent)
        context_warn(stage->context,
                     "%s does not tell where %s%s, so %s not drawn; predict fills in every body",
                     path, stage->mounts[first].name, missing > 1 ? " and others are" : " is",
                     missing > 1 ? "they are" : "it is");
}
