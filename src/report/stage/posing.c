// Where the bodies are, from whichever columns a recording has. Nothing is simulated: a body is
// placed by its own pose; or by a joint to one that is placed; or by the best fit to its measured
// points and to the joints that hold it.
#include "math/rigid_fit.h"
#include "model/joint.h"
#include "model/soft/soft_body.h"
#include "report/stage/series.h"

// Weights in a best fit, where a measured point has 1.
static const double BRIDGED_WEIGHT = 1e-3, JOINT_WEIGHT = 1e3, MEMORY_WEIGHT = 1e-6;

typedef struct {
    Take *take;
    const Scene *scene;
    const Model *model;
    Arena scratch;
    Series *positions, *turns; // [mount]; a joint's travel is its dial's
    bool *placed;              // [mount]
} Poser;

static bool read_series(Poser *poser) {
    const Stage *stage = poser->take->stage;
    for (const Signal *signal = stage->signals.items;
         signal < stage->signals.items + stage->signals.count; signal++) {
        int mount =
            signal->marker < 0 ? signal->body : poser->scene->body_count + 1 + signal->marker;
        Series *series = signal->kind == SIGNAL_POSITION ? poser->positions : poser->turns;
        if (!signal_is_input(signal) && !signal_is_rate(signal) &&
            !series_read(&poser->scratch, poser->take, signal, &series[mount]))
            return false;
    }
    return true;
}

static Place written_place(const Model *model, int body) {
    const Pose *start = &model->bodies[body].start.pose;
    Vec3 lever = quat_apply(start->rotation.value, model->bodies[body].center.value);
    return (Place){vec3_sub(start->position.value, lever), start->rotation.value, 1};
}

// Its rows start as what its own columns say, and otherwise as the scene writes it.
static bool start_course(Poser *poser, int body, bool *unmeasured) {
    Take *take = poser->take;
    Course *course = &take->courses[body];
    const Series *position = &poser->positions[body], *turn = &poser->turns[body];
    course->places = ARENA_TAKE(&take->stage->arena, Place, take->row_count);
    for (int row = 0; course->places && row < take->row_count; row++)
        course->places[row] =
            (Place){series_vector(position, row, course->still.position),
                    turn->exists ? series_turn(turn, row) : course->still.turn, 1};
    if (!course->points)
        course->unmeasured = position->exists ? position->unmeasured
                             : turn->exists   ? turn->unmeasured
                                              : unmeasured;
    poser->placed[body] = true;
    return course->places;
}

static bool knows_turn(const Poser *poser, int body) {
    return poser->turns[body].exists || !poser->scene->bodies[body].spins;
}

static const Series *travel_of(const Poser *poser, const SceneJoint *joint) {
    return &(joint->kind->travel == TRAVEL_ANGLE ? poser->turns : poser->positions)[joint->dial];
}

static bool is_placed(const Poser *poser, int body) {
    return body == WORLD || poser->placed[body];
}

static bool can_place(const Poser *poser, const SceneJoint *joint, int end) {
    if (!joint->kind->places || is_placed(poser, joint->bodies[end]) ||
        !is_placed(poser, joint->bodies[!end]))
        return false;
    if (joint->kind->travel == TRAVEL_NONE ? joint->kind->places_rigidly
                                           : travel_of(poser, joint)->exists)
        return true;
    return joint->kind->travel == TRAVEL_LENGTH ? poser->positions[joint->bodies[end]].exists
                                                : poser->turns[joint->bodies[end]].exists;
}

// R2 = R1 exp(angle axis) orientation, and x2 + R2 at2 = x1 + R1 (at1 + offset axis).
static bool place_by_joint(Poser *poser, const SceneJoint *joint, int end) {
    const Joint *own = &poser->model->joints[joint - poser->scene->joints];
    const Series *travel = travel_of(poser, joint);
    Take *take = poser->take;
    int body = joint->bodies[end];
    const Course *other = &take->courses[stage_mount_of(take->stage, joint->bodies[!end])];
    if (!start_course(poser, body, travel->exists ? travel->unmeasured : other->unmeasured))
        return false;
    for (int row = 0; row < take->row_count; row++) {
        Place parent = course_row(other, row), *child = &take->courses[body].places[row];
        Vec3 move = vec3_scale(travel->exists ? travel->values[0][row] : 0, own->axes[0].value);
        bool turns = joint->kind->travel == TRAVEL_ANGLE;
        Quat between = quat_multiply(turns ? quat_exp(move) : quat_identity(),
                                     quat_inverse(own->unturn.value));
        if (!knows_turn(poser, body))
            child->turn = quat_multiply(parent.turn, end ? between : quat_inverse(between));
        Vec3 at[2] = {vec3_add_scaled(own->at[0].value, !turns, move), own->at[1].value};
        Vec3 origin = vec3_sub(place_apply(&parent, at[!end]), quat_apply(child->turn, at[end]));
        child->position = series_vector(&poser->positions[body], row, origin);
    }
    return true;
}

// Points of one body in its own frame, and where they should be.
typedef struct {
    Vec3 *own, *targets;
    double *weights;
    int count;
} Matches;

static void add_match(Matches *matches, Vec3 own, Vec3 target, double weight) {
    matches->own[matches->count] = own;
    matches->targets[matches->count] = target;
    matches->weights[matches->count++] = weight;
}

static void match_series(Matches *matches, const Series *series, int row, const Place *last,
                         Vec3 own) {
    if (series->exists)
        add_match(matches, own, series_vector(series, row, place_apply(last, own)),
                  series->unmeasured && series->unmeasured[row] ? BRIDGED_WEIGHT : 1);
}

// A hinge holds two points of its axis.
static void match_joint(const Poser *poser, Matches *matches, const SceneJoint *joint, int end,
                        int row, double size) {
    const Take *take = poser->take;
    const Joint *own = &poser->model->joints[joint - poser->scene->joints];
    Place other = course_row(&take->courses[stage_mount_of(take->stage, joint->bodies[!end])], row);
    Vec3 axes[2] = {own->axes[0].value, quat_apply(own->unturn.value, own->axes[0].value)};
    for (int k = 0; k < 1 + (joint->kind->travel == TRAVEL_ANGLE); k++)
        add_match(matches, vec3_add_scaled(own->at[end].value, k * size, axes[end]),
                  place_apply(&other, vec3_add_scaled(own->at[!end].value, k * size, axes[!end])),
                  JOINT_WEIGHT);
}

static void list_matches(const Poser *poser, int body, int row, const Place *last,
                         Matches *matches) {
    const Scene *scene = poser->scene;
    matches->count = 0;
    match_series(matches, &poser->positions[body], row, last, vec3(0, 0, 0));
    for (int m = 0; m < scene->marker_count; m++)
        if (scene->markers[m].body == body)
            match_series(matches, &poser->positions[scene->body_count + 1 + m], row, last,
                         model_vector(NULL, poser->model, scene->markers[m].at).value);
    double size = 1e-3;
    for (int k = 0; k < matches->count; k++)
        size = larger(size, vec3_length(matches->own[k]));
    for (const SceneJoint *joint = scene->joints; joint < scene->joints + scene->joint_count;
         joint++)
        for (int end = 0; joint->kind->places && joint->kind->travel != TRAVEL_LENGTH && end < 2;
             end++)
            if (joint->bodies[end] == body && is_placed(poser, joint->bodies[!end]))
                match_joint(poser, matches, joint, end, row, size);
    // A turn that nothing fixes stays as it was.
    for (int k = 0; k < 6; k++) {
        Vec3 arm = vec3_scale(k < 3 ? size : -size, vec3_axis(k % 3));
        add_match(matches, vec3_add(matches->own[0], arm),
                  vec3_add(matches->targets[0], quat_apply(last->turn, arm)), MEMORY_WEIGHT);
    }
}

static Quat turn_of_matrix(const Mat3 *matrix) {
    Quat tilt = quat_between(vec3_axis(2), mat3_column(matrix, 2));
    Vec3 x = quat_apply(quat_inverse(tilt), mat3_column(matrix, 0));
    return quat_multiply(tilt, quat_exp(vec3(0, 0, atan2(x.y, x.x))));
}

static Place best_place(const Poser *poser, int body, const Matches *matches, Place place) {
    if (!knows_turn(poser, body)) {
        RigidFit fit = rigid_fit(matches->own, matches->targets, matches->weights, matches->count);
        place.turn = turn_of_matrix(&fit.turn);
    }
    double total = 0;
    for (int k = 0; k < matches->count; k++) {
        total += matches->weights[k];
        place.position =
            vec3_add_scaled(place.position, matches->weights[k] / total,
                            vec3_sub(matches->targets[k], place_apply(&place, matches->own[k])));
    }
    return place;
}

// Its origin, or else its first marker; NULL when none was measured.
static const Series *measured_point(const Poser *poser, int body) {
    const Scene *scene = poser->scene;
    if (poser->positions[body].exists)
        return &poser->positions[body];
    for (int m = 0; m < scene->marker_count; m++)
        if (scene->markers[m].body == body && poser->positions[scene->body_count + 1 + m].exists)
            return &poser->positions[scene->body_count + 1 + m];
    return NULL;
}

static bool place_by_points(Poser *poser, int body) {
    Course *course = &poser->take->courses[body];
    int most = 7 + poser->scene->marker_count + 2 * poser->scene->joint_count;
    Matches matches = {ARENA_NEW(&poser->scratch, Vec3, most),
                       ARENA_NEW(&poser->scratch, Vec3, most),
                       ARENA_NEW(&poser->scratch, double, most), 0};
    if (!matches.own || !matches.targets || !matches.weights ||
        !start_course(poser, body, measured_point(poser, body)->unmeasured))
        return false;
    for (int row = 0; row < poser->take->row_count; row++) {
        Place *place = &course->places[row];
        list_matches(poser, body, row, row ? place - 1 : &course->still, &matches);
        *place = best_place(poser, body, &matches, *place);
    }
    return true;
}

static bool follow_joints(Poser *poser) {
    const Scene *scene = poser->scene;
    for (bool progress = true; progress;) {
        progress = false;
        for (int k = 0; k < 2 * scene->joint_count; k++)
            if (can_place(poser, &scene->joints[k / 2], k % 2)) {
                if (!place_by_joint(poser, &scene->joints[k / 2], k % 2))
                    return false;
                progress = true;
            }
    }
    return true;
}

static bool is_held(const Poser *poser, int body) {
    const Scene *scene = poser->scene;
    for (const SceneJoint *joint = scene->joints; joint < scene->joints + scene->joint_count;
         joint++)
        for (int end = 0; joint->kind->places && end < 2; end++)
            if (joint->bodies[end] == body && is_placed(poser, joint->bodies[!end]))
                return true;
    return false;
}

// The next body to be placed by less than its whole pose, best one that a joint holds; or WORLD.
static int next_loose_body(const Poser *poser) {
    int first = WORLD;
    for (int b = 0; b < poser->scene->body_count; b++) {
        if (poser->placed[b] || !(poser->turns[b].exists || measured_point(poser, b)))
            continue;
        if (is_held(poser, b))
            return b;
        first = first == WORLD ? b : first;
    }
    return first;
}

static bool has_own_columns(const Poser *poser, int body) {
    return poser->turns[body].exists || poser->positions[body].exists;
}

static bool place_whole_bodies(Poser *poser) {
    for (int b = 0; b < poser->scene->body_count; b++) {
        const SceneBody *body = &poser->scene->bodies[b];
        Course *course = &poser->take->courses[b];
        course->still = written_place(poser->model, b);
        if (!series_read_points(poser->take, b))
            return false;
        bool is_unnamed = !has_own_columns(poser, b) && poser->scene->recording.unnamed_absent;
        bool stays =
            body->soft ? body->soft->pinned && !is_unnamed
                       : body->motion == MOTION_DRIVEN && !is_unnamed && !has_own_columns(poser, b);
        course->absent = body->is_coordinate || body->is_dial || body->abstract;
        poser->placed[b] = course->absent || !body_moves(body) || course->points || stays;
        if (!course->absent && !stays && poser->positions[b].exists && knows_turn(poser, b) &&
            !start_course(poser, b, NULL))
            return false;
    }
    return true;
}

static bool place_markers(Poser *poser) {
    Take *take = poser->take;
    for (int m = 0; m < poser->scene->marker_count; m++) {
        int mount = poser->scene->body_count + 1 + m;
        const SceneMarker *marker = &poser->scene->markers[m];
        const Series *series = &poser->positions[mount];
        const Course *owner = &take->courses[stage_mount_of(take->stage, marker->body)];
        Course *course = &take->courses[mount];
        if (!series->exists)
            continue;
        course->unmeasured = series->unmeasured;
        course->places = ARENA_TAKE(&take->stage->arena, Place, take->row_count);
        if (!course->places)
            return false;
        for (int row = 0; row < take->row_count; row++) {
            Place place = course_row(owner, row);
            Vec3 carried = place_apply(&place, model_vector(NULL, poser->model, marker->at).value);
            course->places[row] = (Place){series_vector(series, row, carried), quat_identity(), 1};
        }
    }
    return true;
}

static bool place_bodies(Poser *poser) {
    if (!read_series(poser) || !place_whole_bodies(poser) || !follow_joints(poser))
        return false;
    for (int body; (body = next_loose_body(poser)) != WORLD;)
        if (!(measured_point(poser, body) ? place_by_points(poser, body)
                                          : start_course(poser, body, NULL)) ||
            !follow_joints(poser))
            return false;
    for (int b = 0; b < poser->scene->body_count; b++)
        poser->take->courses[b].absent |= !poser->placed[b];
    return place_markers(poser);
}

bool take_pose_bodies(Take *take) {
    const Stage *stage = take->stage;
    Poser poser = {take, stage->scene, .model = stage->model};
    poser.positions = ARENA_NEW(&poser.scratch, Series, stage->mount_count);
    poser.turns = ARENA_NEW(&poser.scratch, Series, stage->mount_count);
    poser.placed = ARENA_NEW(&poser.scratch, bool, stage->mount_count);
    bool done = poser.positions && poser.turns && poser.placed && place_bodies(&poser);
    arena_free(&poser.scratch);
    return done || FAIL_MEMORY(stage->context);
}
