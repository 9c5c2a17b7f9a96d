// What each mount carries: the parts of shapes, and fittings that show what has none.
#include "geometry/mesh.h"
#include "model/joint.h"
#include "model/soft/soft_body.h"
#include "report/stage/stage.h"

// In a flat scene things lie in layers, this share of its size apart, from the ground up.
static const double LAYER = 1e-4;
enum { LAYER_GROUND = -3, LAYER_BAR, LAYER_FIXED, LAYER_BODY, LAYER_PIVOT, LAYER_MARKER };
// Radii, in bars'.
static const double PIVOT = 1.7, BOB = 3, MARKER = 1.4, SPRING = 0.6;

typedef struct {
    Take *take;
    Stage *stage;
    Ball scene;               // holds the motion
    double ground_reach, bar; // m: the second is a bar's radius
    bool is_flat, failed;
} Dresser;

static void add_piece(Dresser *dresser, Piece piece, int layer) {
    Take *take = dresser->take;
    dresser->failed |= !piece.figure;
    if (dresser->failed || take->courses[piece.mount].absent)
        return;
    if (dresser->is_flat) {
        piece.position.z += LAYER * dresser->scene.radius * layer;
        piece.scale.z = 1;
    }
    piece.colour = piece.figure->is_paint ? vec3(1, 1, 1) : piece.colour;
    take->pieces[take->piece_count++] = piece;
}

static Piece stock_piece(Dresser *dresser, int mount, Role role, Stock solid, Stock flat) {
    return (Piece){stage_stock(dresser->stage, dresser->is_flat ? flat : solid), mount, role,
                   .turn = quat_identity(), .colour = dresser->stage->mounts[mount].colour};
}

static void add_dot(Dresser *dresser, int mount, Role role, Vec3 at, double radius, int layer) {
    Piece dot = stock_piece(dresser, mount, role, STOCK_BALL, STOCK_DISK);
    dot.position = at;
    dot.scale = vec3(radius, radius, radius);
    if (layer == LAYER_PIVOT)
        dot.colour = dresser->stage->mounts[stage_mount_of(dresser->stage, WORLD)].colour;
    add_piece(dresser, dot, layer);
}

static void add_bar(Dresser *dresser, int mount, Role role, Vec3 from, Vec3 to, double radius,
                    int layer) {
    Piece bar = stock_piece(dresser, mount, role, STOCK_TUBE, STOCK_SQUARE);
    Vec3 span = vec3_sub(to, from);
    double half = vec3_length(span) / 2;
    bar.position = vec3_add_scaled(from, 0.5, span);
    bar.scale = dresser->is_flat ? vec3(half, radius, 1) : vec3(radius, radius, half);
    bar.turn = dresser->is_flat ? quat_exp(vec3(0, 0, atan2(span.y, span.x)))
                                : quat_between(vec3_axis(2), direction_or(span, vec3_axis(2)));
    if (half > 0)
        add_piece(dresser, bar, layer);
}

static void add_capsule(Dresser *dresser, Piece piece, double radius, double length, int layer) {
    Vec3 axis = quat_apply(piece.turn, vec3_axis(dresser->is_flat ? 1 : 2));
    Vec3 middle = piece.position;
    add_bar(dresser, piece.mount, ROLE_SOLID, vec3_add_scaled(middle, -length / 2, axis),
            vec3_add_scaled(middle, length / 2, axis), radius, layer);
    piece.figure = stage_stock(dresser->stage, dresser->is_flat ? STOCK_DISK : STOCK_DOME);
    piece.scale = vec3(radius, radius, radius);
    for (int side = -1; side <= 1; side += 2) {
        piece.position = vec3_add_scaled(middle, side * length / 2, axis);
        piece.turn =
            dresser->is_flat ? quat_identity() : quat_between(vec3_axis(2), vec3_scale(side, axis));
        add_piece(dresser, piece, layer);
    }
}

// A square about the point that is nearest to the motion; in a flat scene, on the solid side.
static void add_ground(Dresser *dresser, Piece piece, Vec3 normal) {
    Place mount = course_row(&dresser->take->courses[piece.mount], 0);
    Vec3 middle =
        quat_apply(quat_inverse(mount.turn), vec3_sub(dresser->scene.center, mount.position));
    double reach = dresser->ground_reach;
    double depth = vec3_dot(normal, vec3_sub(middle, piece.position)) + dresser->is_flat * reach;
    piece.figure = stage_stock(dresser->stage, STOCK_SQUARE);
    piece.role = ROLE_GROUND;
    piece.position = vec3_add_scaled(middle, -depth, normal);
    piece.turn = dresser->is_flat ? quat_exp(vec3(0, 0, atan2(normal.y, normal.x)))
                                  : quat_between(vec3_axis(2), normal);
    piece.scale = vec3(reach, reach, 1);
    piece.colour = dresser->is_flat ? vec3(0.62, 0.65, 0.7) : vec3(0.76, 0.78, 0.81);
    add_piece(dresser, piece, LAYER_GROUND);
}

static void add_part(Dresser *dresser, int body, int part) {
    const SceneBody *written = &dresser->stage->scene->bodies[body];
    const Body *own = &dresser->stage->model->bodies[body];
    const Shape *shape = &own->parts[part].shape;
    Vec3 size = shape->size.value;
    int layer = body_moves(written) ? LAYER_BODY : LAYER_FIXED;
    bool turns = written->spins && body_moves(written);
    Piece piece = {NULL,
                   body,
                   ROLE_SOLID,
                   vec3(size.x, size.x, size.x),
                   vec3_add(shape->pose.position.value, own->center.value),
                   shape->pose.rotation.value,
                   dresser->stage->mounts[body].colour};
    if (shape->kind->unbounded) {
        add_ground(dresser, piece, quat_apply(piece.turn, size));
        return;
    }
    if (shape->kind == &SHAPE_CAPSULE) {
        add_capsule(dresser, piece, size.x, size.y, layer);
        return;
    }
    if (shape->mesh) {
        piece.figure = stage_mesh(dresser->stage, body, part);
        piece.position = piece_point(&piece, vec3_scale(-1, shape->mesh->moments.center));
    } else if (shape->kind == &SHAPE_BOX) {
        piece.figure = stage_stock(dresser->stage, dresser->is_flat ? STOCK_SQUARE : STOCK_CUBE);
        piece.scale = vec3_scale(0.5, size);
    } else if (shape->kind == &SHAPE_CYLINDER) {
        piece.figure = stage_stock(dresser->stage, STOCK_MARKED_CYLINDER);
        piece.scale.z = size.y / 2;
    } else {
        piece.figure = stage_stock(dresser->stage, dresser->is_flat
                                                       ? (turns ? STOCK_MARKED_DISK : STOCK_DISK)
                                                       : (turns ? STOCK_MARKED_BALL : STOCK_BALL));
    }
    add_piece(dresser, piece, layer);
}

static bool is_shapeless(const SceneBody *body) {
    return body->motion != MOTION_FIXED && !body->part_count;
}

static void add_body(Dresser *dresser, int body) {
    const Stage *stage = dresser->stage;
    const SceneBody *written = &stage->scene->bodies[body];
    const Mount *mount = &stage->mounts[body];
    for (int part = 0; part < written->part_count; part++)
        add_part(dresser, body, part);
    if (mount->figure && mount->figure->triangle_count)
        add_piece(dresser,
                  (Piece){mount->figure, body, ROLE_SOLID, vec3(1, 1, 1), .turn = quat_identity(),
                          .colour = mount->colour},
                  LAYER_BODY);
    if (is_shapeless(written))
        add_dot(dresser, body, ROLE_SOLID, stage->model->bodies[body].center.value,
                BOB * dresser->bar, LAYER_BODY);
}

static bool is_on_shape(const Body *body, Vec3 at, double reach) {
    for (const Part *part = body->parts; part < body->parts + body->part_count; part++) {
        Real3 local = pose_undo(NULL, &part->shape.pose, real3(vec3_sub(at, body->center.value)));
        if (part->shape.kind->unbounded ||
            part->shape.kind->nearest(&part->shape, local.value).distance < reach)
            return true;
    }
    return false;
}

// A bar from a moving rigid body's centre to a point of it that lies off its shape.
static void add_arm(Dresser *dresser, int body, Vec3 at) {
    const Model *model = dresser->stage->model;
    if (body != WORLD && model->scene->bodies[body].motion != MOTION_FIXED &&
        !is_on_shape(&model->bodies[body], at, PIVOT * dresser->bar))
        add_bar(dresser, body, ROLE_FITTING, model->bodies[body].center.value, at, dresser->bar,
                LAYER_BAR);
}

static void add_joint(Dresser *dresser, const SceneJoint *joint, const Joint *own) {
    const Stage *stage = dresser->stage;
    if (!joint->kind->places)
        return;
    for (int end = 0; end < 2; end++)
        add_arm(dresser, joint->bodies[end], own->at[end].value);
    int end = joint->bodies[1] != WORLD;
    bool pivots = joint->kind->travel == TRAVEL_ANGLE || !joint->kind->places_rigidly;
    if (pivots && !is_soft(stage->scene, joint->bodies[end]))
        add_dot(dresser, joint->bodies[end], ROLE_FITTING, own->at[end].value, PIVOT * dresser->bar,
                LAYER_PIVOT);
}

static void add_link(Dresser *dresser, int index) {
    const Stage *stage = dresser->stage;
    const Mount *mount = &stage->mounts[index];
    if (dresser->take->courses[index].absent)
        return;
    add_bar(dresser, index, ROLE_FITTING, vec3(0, 0, 0), vec3_axis(0),
            (mount->kind == MOUNT_SPRING ? SPRING : 1) * dresser->bar, LAYER_BAR);
    for (int end = 0; end < 2; end++) {
        Vec3 at = model_vector(NULL, stage->model, mount->at[end]).value;
        add_arm(dresser, mount->bodies[end], at);
        if (mount->bodies[end] == WORLD)
            add_dot(dresser, stage_mount_of(stage, WORLD), ROLE_FITTING, at, PIVOT * dresser->bar,
                    LAYER_PIVOT);
    }
}

static void add_mount(Dresser *dresser, int index) {
    const Stage *stage = dresser->stage;
    const Mount *mount = &stage->mounts[index];
    const SceneBody *body =
        mount->bodies[0] == WORLD ? NULL : &stage->scene->bodies[mount->bodies[0]];
    Vec3 origin = {0};
    if (mount->kind == MOUNT_BODY)
        add_body(dresser, index);
    if (mount->kind == MOUNT_ROD || mount->kind == MOUNT_SPRING)
        add_link(dresser, index);
    if (mount->kind == MOUNT_MARKER)
        add_dot(dresser, index, ROLE_MARKER, origin, MARKER * dresser->bar, LAYER_MARKER);
    if (mount->kind == MOUNT_MARKER && body && is_shapeless(body))
        add_arm(dresser, mount->bodies[0], model_vector(NULL, stage->model, mount->at[0]).value);
    if (mount->kind == MOUNT_BEAD && body)
        add_dot(dresser, index, ROLE_SOLID, origin,
                larger(stage->model->numbers[body->soft->radius].value,
                       0.45 * body->soft->lattice.spacing),
                LAYER_BODY);
}

// Thin against the scene, but not so thick that the bobs of a chain would merge.
static double bar_radius(const Dresser *dresser) {
    const Stage *stage = dresser->stage;
    double radius = 0.009 * dresser->scene.radius, least = radius / 4;
    for (int m = 0; m < stage->mount_count; m++) {
        if (stage->mounts[m].kind == MOUNT_ROD || stage->mounts[m].kind == MOUNT_SPRING)
            radius = smaller(radius, dresser->take->courses[m].still.stretch / (3 * BOB));
        if (course_moves(&dresser->take->courses[m]) && dresser->take->extents[m].radius > 0)
            radius = smaller(radius, dresser->take->extents[m].radius / 5);
    }
    return larger(radius, least);
}

bool take_dress(Take *take, Box bounds, double ground_sizes) {
    Stage *stage = take->stage;
    const Scene *scene = stage->scene;
    Dresser dresser = {take, stage, box_ball(bounds), .is_flat = scene->dimensions == 2};
    int most = 5 * stage->mount_count + 3 * scene->joint_count;
    for (int b = 0; b < scene->body_count; b++)
        most += 3 * scene->bodies[b].part_count;
    take->piece_count = 0;
    if (!(take->pieces = ARENA_TAKE(&stage->arena, Piece, most)))
        return FAIL_MEMORY(stage->context);
    if (!take_use_numbers(take))
        return false;
    dresser.ground_reach = ground_sizes * dresser.scene.radius;
    dresser.bar = bar_radius(&dresser);
    for (int m = 0; m < stage->mount_count; m++)
        add_mount(&dresser, m);
    for (int j = 0; j < scene->joint_count; j++)
        add_joint(&dresser, &scene->joints[j], &stage->model->joints[j]);
    return !dresser.failed || FAIL_MEMORY(stage->context);
}
