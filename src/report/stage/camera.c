#include "report/stage/camera.h"

static const double ELEVATION = 0.42, SKEW = 0.3; // rad: above the motion, and off square to it
static const double FILL = 0.88;                  // of the picture

static void aim(Camera *camera, Vec3 forward, bool is_flat) {
    Vec3 right = vec3_cross(forward, vec3_axis(is_flat ? 1 : 2));
    if (vec3_length(right) < 1e-9) // it looks straight up or down
        right = vec3_cross(forward, vec3_axis(is_flat ? 2 : 1));
    camera->forward = forward;
    camera->right = direction_or(right, vec3_axis(0));
    camera->down = vec3_cross(forward, camera->right);
}

// rad: of the level direction along which bodies travel most; 0 where they hardly do.
static double travel_azimuth(const Take *take) {
    double along = pow(box_ball(take->bounds).radius / 10, 2), across = 0; // of the doubled angle
    for (int b = 0; b < take->stage->scene->body_count; b++) {
        const Course *course = &take->courses[b];
        for (int row = 0; course->places && row < take->row_count; row++) {
            Vec3 way = vec3_sub(place_apply(&course->places[row], take->extents[b].center),
                                place_apply(course->places, take->extents[b].center));
            along += (way.x * way.x - way.y * way.y) / take->row_count;
            across += 2 * way.x * way.y / take->row_count;
        }
    }
    return atan2(across, along) / 2;
}

// Across the travel, and towards the open sides of walls.
static Vec3 usual_direction(const Take *take) {
    if (take->stage->scene->dimensions == 2)
        return vec3(0, 0, -1);
    double azimuth = travel_azimuth(take) + M_PI / 2 + SKEW, facing = 0;
    Vec3 level = vec3(cos(azimuth), sin(azimuth), 0);
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++)
        if (piece->role == ROLE_GROUND)
            facing += vec3_dot(level, quat_apply(take->courses[piece->mount].still.turn,
                                                 piece_normal(piece, vec3_axis(2))));
    return vec3_add_scaled(vec3(0, 0, -sin(ELEVATION)), (facing > 0.3 ? -1 : 1) * cos(ELEVATION),
                           level);
}

typedef void Visitor(void *state, Ball ball);

// The motion, and the fixed bodies that are near it and no larger.
static void visit_subject(const Take *take, Visitor *visit, void *state) {
    Ball all = box_ball(take->bounds);
    visit(state, (Ball){all.center, all.radius / 4});
    for (int row = 0; row < take->row_count; row++)
        take_visit(take, row, visit, state);
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++) {
        const Course *course = &take->courses[piece->mount];
        Ball own = take->extents[piece->mount];
        double distance =
            vec3_length(vec3_sub(place_apply(&course->still, own.center), all.center));
        if (piece->role == ROLE_SOLID && !course_moves(course) &&
            distance + own.radius < 2 * all.radius)
            for (int p = 0; p < piece->figure->point_count; p++)
                visit(state, (Ball){place_apply(&course->still,
                                                piece_point(piece, piece->figure->points[p])),
                                    0});
    }
}

// Each is for across and for down the picture.
typedef struct {
    Camera *camera;
    Vec3 axes[2];
    double slopes[2]; // of the sides of the view
    double lows[2], highs[2];
} Framing;

// The places along each axis, at the camera's depth, between which it would have all in view.
static void push_sides(void *state, Ball ball) {
    Framing *framing = state;
    Vec3 offset = vec3_sub(ball.center, framing->camera->position);
    for (int k = 0; isfinite(ball.radius) && k < 2; k++) {
        double slope = framing->slopes[k], across = vec3_dot(framing->axes[k], offset);
        double room =
            slope * vec3_dot(framing->camera->forward, offset) - ball.radius * hypot(1, slope);
        framing->lows[k] = larger(framing->lows[k], across - room);
        framing->highs[k] = smaller(framing->highs[k], across + room);
    }
}

static void find_room(const Take *take, Framing *framing) {
    for (int k = 0; k < 2; k++)
        framing->lows[k] = -(framing->highs[k] = INFINITY);
    visit_subject(take, push_sides, framing);
}

// Backs away until everything is in view. Without a target it also moves sideways, to the middle of
// the narrowest view along each axis that would do.
static void frame_motion(const Take *take, Camera *camera, bool has_target) {
    Framing framing = {camera,
                       {camera->right, camera->down},
                       .slopes = {FILL * camera->width / 2 / camera->focal,
                                  FILL * camera->height / 2 / camera->focal}};
    double distance = 0;
    camera->position = camera->target;
    find_room(take, &framing);
    for (int k = 0; k < 2; k++)
        distance = larger(distance, (has_target ? larger(framing.lows[k], -framing.highs[k])
                                                : (framing.lows[k] - framing.highs[k]) / 2) /
                                        framing.slopes[k]);
    camera->position = vec3_add_scaled(camera->target, -distance, camera->forward);
    for (int round = 0; !has_target && round < 3; round++) {
        find_room(take, &framing);
        for (int k = 0; k < 2; k++) {
            camera->position = vec3_add_scaled(
                camera->position, (framing.lows[k] + framing.highs[k]) / 2, framing.axes[k]);
            framing.slopes[k] -= (framing.highs[k] - framing.lows[k]) / (2 * distance);
        }
        camera->target = vec3_add_scaled(camera->position, distance, camera->forward);
    }
}

bool camera_create(const Take *take, int width, int height, Camera *camera) {
    const Scene *scene = take->stage->scene;
    const SceneCamera *written = &scene->camera;
    bool is_flat = scene->dimensions == 2, stands = !isnan(written->position.z);
    // Two coordinates in a flat scene are a point of its plane, which the camera stands over.
    Vec3 target = isnan(written->target.x) && !stands ? written->position : written->target;
    bool has_target = !isnan(target.x);
    target.z = isnan(target.z) ? 0 : target.z;
    *camera = (Camera){written->position,
                       has_target ? target : box_ball(take->bounds).center,
                       .fov_degrees = written->fov_degrees,
                       .focal = height / 2.0 / tan(written->fov_degrees * M_PI / 360),
                       .width = width,
                       .height = height};
    if (!stands) {
        aim(camera, usual_direction(take), is_flat);
        frame_motion(take, camera, has_target);
        return true;
    }
    Vec3 sight = vec3_sub(camera->target, camera->position);
    aim(camera, direction_or(sight, vec3_axis(1)), is_flat);
    return (vec3_length(sight) > 1e-9 && vec3_length(sight) < 1e12) ||
           FAIL_INPUT(take->stage->context,
                      "%s:%d: the camera is %g m from its target; move its `position`", scene->path,
                      written->line, vec3_length(sight));
}
