#include "model/model.h"

#include <stdlib.h>

#include "model/learned.h"
#include "model/mass.h"
#include "model/part.h"
#include "model/soft/tissue.h"

static const double MOST_ROUNDING = 0.9; // of a part's inner radius, so that a core is left

static int compare_pairs(const void *left, const void *right) {
    const IndexPair *p = left, *q = right;
    return p->a != q->a ? p->a - q->a : p->b - q->b;
}

static IndexPair ordered_pair(int a, int b) {
    return (IndexPair){a < b ? a : b, a < b ? b : a};
}

static void list_jointed(Model *model) {
    const Scene *scene = model->scene;
    for (int j = 0; j < scene->joint_count; j++)
        for (int end = 1; end < scene->joints[j].kind->body_count; end++)
            model->jointed[model->jointed_count++] =
                ordered_pair(scene->joints[j].bodies[end - 1], scene->joints[j].bodies[end]);
    qsort(model->jointed, (size_t)model->jointed_count, sizeof(IndexPair), compare_pairs);
}

bool model_joins(const Model *model, int a, int b) {
    IndexPair pair = ordered_pair(a, b);
    return bsearch(&pair, model->jointed, (size_t)model->jointed_count, sizeof pair, compare_pairs);
}

Model *model_create(const Scene *scene) {
    Arena arena = {0};
    Model *model = ARENA_NEW(&arena, Model, 1);
    Real *numbers = ARENA_NEW(&arena, Real, scene->number_count);
    Body *bodies = ARENA_NEW(&arena, Body, scene->body_count);
    Joint *joints = ARENA_NEW(&arena, Joint, scene->joint_count);
    IndexPair *jointed = ARENA_NEW(&arena, IndexPair, 2 * scene->joint_count);
    Frame *placing = ARENA_NEW(&arena, Frame, scene->placing_count ? scene->body_count : 0);
    bool allocated = model && placing && numbers && bodies && joints && jointed;
    for (int b = 0; allocated && b < scene->body_count; b++) {
        bodies[b].parts = ARENA_NEW(&arena, Part, scene->bodies[b].part_count);
        allocated = bodies[b].parts;
    }
    if (!allocated) {
        arena_free(&arena);
        return NULL;
    }
    for (int n = 0; n < scene->number_count; n++)
        numbers[n] = real(scene->numbers[n].value);
    *model = (Model){.arena = arena,
                     .scene = scene,
                     .numbers = numbers,
                     .bodies = bodies,
                     .joints = joints,
                     .jointed = jointed,
                     .placing = placing};
    list_jointed(model);
    if (learned_create_models(&model->arena, model) && tissues_create(&model->arena, model))
        return model;
    model_free(model);
    return NULL;
}

void model_free(Model *model) {
    if (!model)
        return;
    tissues_free(model);
    arena_free(&model->arena);
}

Real3 model_vector(Tape *tape, const Model *model, const NumberId ids[3]) {
    return real3_join(tape, model->numbers[ids[0]], model->numbers[ids[1]], model->numbers[ids[2]]);
}

static Pose evaluate_placement(Tape *tape, const Model *model, const Placement *placement,
                               bool planar) {
    return placement_pose(tape, model->numbers, placement, planar);
}

// Moves the parts to the centre of mass, and measures how far they reach from it.
static void center_parts(Tape *tape, Body *body) {
    for (int p = 0; p < body->part_count; p++) {
        Part *part = &body->parts[p];
        const ShapeKind *kind = part->shape.kind;
        Pose *pose = &part->shape.pose;
        pose->position = real3_sub(tape, pose->position, body->center);
        double offset = vec3_length(pose->position.value);
        part->centered = offset == 0 && vec3_length(pose->rotation.value.v) == 0 &&
                         !pose->position.slot && !pose->rotation.slot;
        part->outer_radius = kind->unbounded ? INFINITY : kind->outer_radius(&part->shape);
        part->inner_radius = kind->unbounded ? INFINITY : kind->inner_radius(&part->shape);
        part->shape.rounding =
            real_clamp(part->shape.rounding, 0, MOST_ROUNDING * part->inner_radius);
        body->radius = larger(body->radius, offset + part->outer_radius);
        body->turning_radius =
            larger(body->turning_radius, offset + (kind->round ? 0 : part->outer_radius));
    }
}

static bool evaluate_body(Context *context, Tape *tape, const Model *model,
                          const SceneBody *written, Body *body) {
    *body = (Body){.motion = written->motion,
                   .absent = body->absent,
                   .parts = body->parts,
                   .part_count = written->part_count};
    if (written->is_dial) {
        body->isotropic = true;
        body->start = (Frame){.pose.rotation.value.w = 1,
                              .angle = model->numbers[written->placement.turn[0]].value};
        return true;
    }
    for (int p = 0; p < body->part_count; p++)
        body->parts[p].shape =
            part_shape(tape, model->numbers, &written->parts[p], model->scene->dimensions == 2);
    if (!body_evaluate_mass(context, tape, model, written, body))
        return false;
    for (int p = 0; written->is_corrected && p < body->part_count; p++)
        correct_shape(tape, model->numbers, &written->parts[p], &body->parts[p].shape);
    center_parts(tape, body);

    bool planar = model->scene->dimensions == 2 || written->is_coordinate;
    Frame origin = {.pose = evaluate_placement(tape, model, &written->placement, planar)};
    if (body->motion != MOTION_FIXED || written->soft) {
        origin.velocity = model_vector(tape, model, written->velocity);
        origin.spin = model_vector(tape, model, written->spin);
    }
    if (planar)
        origin.angle = model->numbers[written->placement.turn[0]].value;
    body->start = body_frame_from_origin(tape, body, origin);
    return true;
}

static Joint evaluate_joint(Tape *tape, const Model *model, const SceneJoint *written) {
    Pose turned = evaluate_placement(tape, model, &written->turn, model->scene->dimensions == 2);
    Joint joint = {.unturn = rotation_inverse(tape, turned.rotation)};
    for (int end = 0; end < written->kind->body_count; end++)
        joint.at[end] = model_vector(tape, model, written->at[end]);
    Real3 axis = model_vector(tape, model, written->axis);
    joint.axes[0] = vec3_length(axis.value) > 0 ? real3_unit(tape, axis) : real3(vec3_axis(2));
    joint.axes[1] = real3_unit(
        tape, real3_cross(tape, real3(vec3_least_axis(joint.axes[0].value)), joint.axes[0]));
    joint.axes[2] = real3_cross(tape, joint.axes[0], joint.axes[1]);
    return joint;
}

static void evaluate_joints(Tape *tape, Model *model) {
    const Scene *scene = model->scene;
    for (int j = 0; j < scene->joint_count; j++)
        model->joints[j] = evaluate_joint(tape, model, &scene->joints[j]);
    for (int b = 0; scene->placing_count && b < scene->body_count; b++)
        model->placing[b] = model->bodies[b].start;
    for (int k = 0; k < scene->placing_count; k++) {
        const SceneJoint *joint = &scene->joints[scene->placings[k]];
        const SceneBody *dial = &scene->bodies[joint->dial];
        bool turns = joint->kind->travel == TRAVEL_ANGLE;
        int body = joint->bodies[joint->placed_end];
        joint_place(tape, model, joint,
                    model->numbers[turns ? dial->placement.turn[0] : dial->placement.position[0]],
                    model->numbers[turns ? dial->spin[2] : dial->velocity[0]], model->placing);
        model->bodies[body].start = model->placing[body];
    }
}

// A link of next to no mass between two joints cannot move unless its load does, so it needs no
// shorter steps than that.
static void find_joint_mobilities(Model *model) {
    const Scene *scene = model->scene;
    for (int b = 0; b < scene->body_count; b++)
        model->bodies[b].joint_mobility = model->bodies[b].inverse_mass.value;
    for (int k = scene->placing_count - 1; k >= 0; k--) {
        const SceneJoint *joint = &scene->joints[scene->placings[k]];
        int holder = joint->bodies[!joint->placed_end];
        double load = model->bodies[joint->bodies[joint->placed_end]].joint_mobility;
        if (holder != WORLD && joint->kind->places_rigidly && load > 0 &&
            model->bodies[holder].joint_mobility > 1e4 * load)
            model->bodies[holder].joint_mobility = load;
    }
}

bool model_evaluate(Context *context, Tape *tape, Model *model) {
    const Scene *scene = model->scene;
    Real3 down = real3(vec3_scale(-1, vec3_axis(scene->dimensions - 1)));
    model->gravity = scene->gravity_is_number
                         ? real3_scale(tape, model->numbers[scene->gravity[0]], down)
                         : model_vector(tape, model, scene->gravity);
    for (int b = 0; b < scene->body_count; b++)
        if (!evaluate_body(context, tape, model, &scene->bodies[b], &model->bodies[b]))
            return false;
    evaluate_joints(tape, model);
    find_joint_mobilities(model);
    learned_evaluate_models(tape, model);
    return tissues_evaluate(tape, model) || FAIL_MEMORY(context);
}

const ContactRule *model_contact_rule(const Model *model, int a, int b) {
    const Scene *scene = model->scene;
    for (int k = scene->exception_count - 1; k >= 0; k--) {
        const int *pair = scene->exceptions[k].between;
        if ((pair[0] == a && pair[1] == b) || (pair[0] == b && pair[1] == a))
            return &scene->exceptions[k];
    }
    return &scene->contact;
}

double body_mobility(const Body *body, Vec3 lever) {
    const Real3 *row = body->inverse_inertia.row;
    double turning = body->isotropic ? body->inverse_moment.value
                                     : row[0].value.x + row[1].value.y + row[2].value.z;
    return body->inverse_mass.value + turning * vec3_dot(lever, lever);
}

double body_kinetic_energy(const Body *body, const Frame *frame) {
    Vec3 velocity = frame->velocity.value, spin = frame->spin.value;
    double twice = body->mass.value * vec3_dot(velocity, velocity);
    if (body->isotropic)
        return (twice + body->inertia.row[2].value.z * vec3_dot(spin, spin)) / 2;
    Real3 local = rotation_undo(NULL, frame->pose.rotation, frame->spin);
    return (twice + vec3_dot(local.value, real33_apply(NULL, &body->inertia, local).value)) / 2;
}

static bool is_always_zero(Real3 a) {
    return !a.slot && a.value.x == 0 && a.value.y == 0 && a.value.z == 0;
}

Anchor model_point(Tape *tape, const Model *model, const Frame *frames, int body, Real3 at) {
    if (body == WORLD)
        return (Anchor){.position = at};
    const Pose *pose = &frames[body].pose;
    Real3 local = real3_sub(tape, at, model->bodies[body].center);
    if (is_always_zero(local))
        return (Anchor){.position = pose->position};
    Real3 lever = rotation_apply(tape, pose->rotation, local);
    return (Anchor){.lever = lever, .position = real3_add(tape, pose->position, lever)};
}

Anchor model_anchor(Tape *tape, const Model *model, const Frame *frames, int body, Real3 at) {
    Anchor anchor = model_point(tape, model, frames, body, at);
    if (body != WORLD)
        anchor.velocity = is_always_zero(anchor.lever)
                              ? frames[body].velocity
                              : real3_add(tape, frames[body].velocity,
                                          real3_cross(tape, frames[body].spin, anchor.lever));
    return anchor;
}

Frame body_frame_from_origin(Tape *tape, const Body *body, Frame origin) {
    if (is_always_zero(body->center))
        return origin;
    Real3 lever = rotation_apply(tape, origin.pose.rotation, body->center);
    origin.pose.position = real3_add(tape, origin.pose.position, lever);
    origin.velocity = real3_add(tape, origin.velocity, real3_cross(tape, origin.spin, lever));
    return origin;
}
