// Finds a tree among a scene's joints. Those that are left over close loops.
#include <string.h>

#include "format/mesh/mesh_file.h"
#include "format/robot/robot.h"
#include "format/scene/paths.h"
#include "math/turns.h"
#include "model/joint.h"
#include "model/numbers.h"
#include "model/term.h"

enum { NO_LINK = WORLD - 1 };

typedef struct {
    Robot *robot;
    const Scene *scene;
    const Model *model;
    Frame *frames; // [body], at the start
    int *links;    // [body]
    bool *used;    // [joint]
} Export;

static double number(const Export *export, NumberId id) {
    return export->model->numbers[id].value;
}

static Vec3 vector(const Export *export, const NumberId ids[3]) {
    return model_vector(NULL, export->model, ids).value;
}

static int link_of(const Export *export, int body) {
    return body == WORLD ? WORLD : export->links[body];
}

static bool is_rigid(const SceneBody *body) {
    return !body->is_dial && !body->abstract && !body->is_coordinate && !body->soft;
}

static void add_geom(Export *export, const RobotLink *link, const Part *part, Vec3 center,
                     int index) {
    Robot *robot = export->robot;
    const Shape *shape = &part->shape;
    Geom geom = {
        .name = robot_format(robot, index ? "%s.%d" : "%s", link->name, index),
        .link = link->host,
        .kind = shape->kind,
        .size = shape->size.value,
        .mesh = shape->mesh,
        .place = {vec3_add(shape->pose.position.value, center), shape->pose.rotation.value}};
    Quat further = quat_identity();
    if (geom.kind->unbounded)
        further = quat_from_z(geom.size);
    else if (robot->planar && geom.kind == &SHAPE_CAPSULE)
        further = quat_from_z(vec3_axis(1));
    else if (robot->planar && geom.kind == &SHAPE_BOX)
        geom.size.z = larger(geom.size.x, geom.size.y);
    if (geom.mesh) {
        geom.place.position =
            place_point(geom.place, vec3_scale(-geom.size.x, geom.mesh->moments.center));
        if (geom.mesh->y_up && !is_gltf_path(geom.mesh->path))
            further = quat_exp(vec3(M_PI / 2, 0, 0));
        geom.file = path_moved(&robot->xml.arena, ".", geom.mesh->path, robot->path);
        geom.file = geom.file ? geom.file : geom.mesh->path; // writing will name the missing folder
    }
    geom.place.turn = quat_multiply(geom.place.turn, further);
    robot_add_geom(robot, &geom);
}

// The model has no mass for a fixed body, but a robot's base keeps what is written.
static Inertial body_inertial(const Export *export, const SceneBody *written, const Body *body) {
    double entries[6];
    if (written->motion != MOTION_FREE) {
        for (int k = 0; k < 6; k++)
            entries[k] = number(export, written->inertia[k]);
        return (Inertial){written->inertia_count ? number(export, written->mass) : 0,
                          vector(export, written->center), inertia_from_entries(entries)};
    }
    Inertial inertial = {.mass = body->mass.value, .center = body->center.value};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inertial.inertia.at[i][j] = body->isotropic ? (i == j) * body->inertia.row[2].value.z
                                                        : AXIS(body->inertia.row[i].value, j);
    return inertial;
}

// `end` is the link's own; at the first end, the joint is seen from its other side.
static void take_joint(Export *export, const SceneJoint *written, int end, RobotLink *link) {
    const Joint *derived = &export->model->joints[written - export->scene->joints];
    LinkJoint *joint = &link->joint;
    *joint = (LinkJoint){.kind = written->kind == &JOINT_HINGE    ? JOIN_HINGE
                                 : written->kind == &JOINT_SLIDER ? JOIN_SLIDER
                                 : written->kind == &JOINT_BALL   ? JOIN_BALL
                                                                  : JOIN_FIXED,
                         .name = written->name};
    Vec3 anchor = derived->at[end].value, axis = derived->axes[0].value;
    Quat turn = end ? quat_inverse(derived->unturn.value) : derived->unturn.value;
    if (joint->kind == JOIN_BALL)
        turn = link->place.turn;
    link->place = (Place){vec3_sub(derived->at[!end].value, quat_apply(turn, anchor)), turn};
    joint->anchor = joint->kind == JOIN_HINGE || joint->kind == JOIN_BALL ? anchor : vec3(0, 0, 0);
    if (written->kind->measure) {
        const SceneBody *dial = &export->scene->bodies[written->dial];
        double near = number(export, joint->kind == JOIN_HINGE ? dial->placement.turn[0]
                                                               : dial->placement.position[0]);
        Linkage linkage = linkage_at(NULL, export->model, written, export->frames);
        Coordinate travel = linkage_travel(&linkage, near);
        double start = fabs(travel.value.value - near) < 1e-12 ? near : travel.value.value;
        joint->axis = end ? quat_apply(derived->unturn.value, axis) : vec3_scale(-1, axis);
        link->place = link_place_at(link, start);
        joint->start = start;
        joint->rate = coordinate_rate(NULL, &travel, export->frames).value;
        joint->limited = written->limited;
        for (int k = 0; k < 2; k++)
            joint->limits[k] = number(export, written->limits[k]);
        joint->damping = number(export, written->damping);
        joint->friction = number(export, written->friction);
        joint->armature = number(export, written->armature);
    }
    link->world = place_within(robot_world_place(export->robot, link->parent), link->place);
    if (number(export, written->restitution) > 0)
        robot_lose(export->robot, "restitution is lost", written->name);
}

static void add_children(Export *export, int body);

// Without a joint it is a root.
static void add_link(Export *export, int body, const SceneJoint *joint, int end) {
    Robot *robot = export->robot;
    const SceneBody *written = &export->scene->bodies[body];
    const Body *derived = &export->model->bodies[body];
    int parent = joint ? link_of(export, joint->bodies[!end]) : WORLD;
    Anchor origin = model_anchor(NULL, export->model, export->frames, body, real3(vec3(0, 0, 0)));
    Place world = {origin.position.value, export->frames[body].pose.rotation.value};
    RobotLink *link =
        robot_add_link(robot, NULL, written->name, parent,
                       place_within(place_inverse(robot_world_place(robot, parent)), world));
    if (!link)
        return;
    export->links[body] = link->host;
    link->inertial = body_inertial(export, written, derived);
    link->velocity = origin.velocity.value;
    link->spin = export->frames[body].spin.value;
    link->is_particle = !written->spins;
    link->is_driven = written->motion == MOTION_DRIVEN;
    if (joint)
        take_joint(export, joint, end, link);
    else if (written->motion == MOTION_FREE)
        link->joint.kind = JOIN_FREE;
    if (joint && robot->planar && link->joint.kind == JOIN_BALL) {
        link->joint.kind = JOIN_HINGE;
        link->joint.axis = vec3_axis(2);
        link->joint.rate = link->spin.z - (parent == WORLD ? 0 : robot->links[parent].spin.z);
    }
    for (int p = 0; p < derived->part_count; p++)
        add_geom(export, link, &derived->parts[p], derived->center.value, p);
    add_children(export, body);
}

static bool awaits_link(const Export *export, int body) {
    return body != WORLD && export->links[body] == NO_LINK &&
           is_rigid(&export->scene->bodies[body]);
}

static void add_child(Export *export, int j, int parent) {
    const SceneJoint *joint = &export->scene->joints[j];
    int end = joint->bodies[0] == parent;
    if (joint->kind->places && joint->bodies[!end] == parent &&
        awaits_link(export, joint->bodies[end]) &&
        export->scene->bodies[joint->bodies[end]].motion == MOTION_FREE) {
        export->used[j] = true;
        add_link(export, joint->bodies[end], joint, end);
    }
}

static void add_children(Export *export, int body) {
    for (int j = 0; j < export->scene->joint_count; j++)
        add_child(export, j, body);
}

// Roots come in the order of their first joints, so that joints keep their order where a tree can.
static void add_trees(Export *export) {
    const Scene *scene = export->scene;
    for (int j = 0; j < scene->joint_count; j++) {
        add_child(export, j, WORLD);
        for (int end = 0; end < 2; end++) {
            int body = scene->joints[j].bodies[end];
            if (awaits_link(export, body) && scene->bodies[body].motion != MOTION_FREE)
                add_link(export, body, NULL, 0);
        }
    }
    for (int j = 0; j < scene->joint_count; j++)
        if (scene->joints[j].kind->places && awaits_link(export, scene->joints[j].bodies[0]))
            add_link(export, scene->joints[j].bodies[0], NULL, 0);
    for (int b = 0; b < scene->body_count; b++)
        if (awaits_link(export, b))
            add_link(export, b, NULL, 0);
        else if (scene->bodies[b].soft ||
                 (scene->bodies[b].abstract && !scene->bodies[b].is_coordinate))
            robot_lose(export->robot, "bodies that are not rigid are lost", scene->bodies[b].name);
}

// A hinge that closes a loop holds two points of its axis.
static void add_loose_joint(Export *export, const SceneJoint *joint) {
    Robot *robot = export->robot;
    Tie tie = {.kind = joint->kind == &JOINT_ROD    ? TIE_ROD
                       : joint->kind == &JOINT_WELD ? TIE_WELD
                                                    : TIE_BALL,
               .name = joint->name};
    for (int end = 0; end < 2; end++) {
        tie.links[end] = link_of(export, joint->bodies[end]);
        tie.at[end] = vector(export, joint->at[end]);
        tie.limits[end] = number(export, joint->limited ? joint->limits[end] : joint->length);
    }
    if (tie.links[0] == NO_LINK || tie.links[1] == NO_LINK || joint->kind == &JOINT_SLIDER ||
        joint->kind == &JOINT_BEND) {
        robot_lose(robot, "these joints are lost", joint->name);
        return;
    }
    robot_add_tie(robot, NULL, tie);
    if (joint->kind == &JOINT_HINGE && !robot->planar) {
        tie.name = robot_format(robot, "%s.axis", joint->name);
        tie.at[0] = vec3_add_scaled(
            tie.at[0], 0.1, export->model->joints[joint - export->scene->joints].axes[0].value);
        robot_add_tie(robot, NULL, tie);
    }
    if (number(export, joint->damping) || number(export, joint->friction) ||
        number(export, joint->armature) || (joint->limited && tie.kind != TIE_ROD))
        robot_lose(robot,
                   "joints outside the tree lose their limits, damping, friction and armature",
                   joint->name);
}

static double term_number(const Export *export, const SceneTerm *term, const char *key) {
    for (int k = 0; k < MOST_TERM_NUMBERS && term->kind->fields[k].key; k++)
        if (strcmp(term->kind->fields[k].key, key) == 0)
            return number(export, term->numbers[k]);
    return 0;
}

static void add_force(Export *export, const SceneTerm *term) {
    if (strcmp(term->kind->name, "spring") != 0 || link_of(export, term->bodies[0]) == NO_LINK ||
        link_of(export, term->bodies[1]) == NO_LINK) {
        robot_lose(export->robot, "these forces are lost", term->name);
        return;
    }
    robot_add_tie(
        export->robot, NULL,
        (Tie){.kind = TIE_SPRING,
              .name = term->name,
              .links = {link_of(export, term->bodies[0]), link_of(export, term->bodies[1])},
              .at = {vector(export, term->at[0]), vector(export, term->at[1])},
              .stiffness = term_number(export, term, "stiffness"),
              .damping = term_number(export, term, "damping"),
              .length = term_number(export, term, "length")});
}

static void add_contact(Export *export) {
    Robot *robot = export->robot;
    const Scene *scene = export->scene;
    robot->friction = number(export, scene->contact.friction);
    robot->collides = scene->contact.collide;
    for (int k = -1; robot->geom_count && k < scene->exception_count; k++) {
        const ContactRule *rule = k < 0 ? &scene->contact : &scene->exceptions[k];
        if (rule->collide && number(export, rule->restitution) > 0)
            robot_lose(robot, "restitution is lost", "contact");
        if (rule->collide && rule->law != LAW_RIGID)
            robot_lose(robot, "the contact's own law is lost", "");
        if (k < 0 || link_of(export, rule->between[0]) < 0 || link_of(export, rule->between[1]) < 0)
            continue;
        double friction = number(export, rule->friction);
        if (rule->collide != robot->collides || (rule->collide && friction != robot->friction))
            robot_add_pair(robot, link_of(export, rule->between[0]),
                           link_of(export, rule->between[1]), rule->collide ? friction : NAN);
    }
}

static void export_model(Export *export) {
    Robot *robot = export->robot;
    const Scene *scene = export->scene;
    for (int b = 0; b < scene->body_count; b++) {
        export->links[b] = NO_LINK;
        export->frames[b] = export->model->bodies[b].start;
    }
    robot->planar = scene->dimensions == 2;
    robot->gravity = export->model->gravity.value;
    robot->step = number(export, scene->step);
    add_trees(export);
    robot_find_clusters(robot);
    for (int j = 0; j < scene->joint_count; j++)
        if (!export->used[j])
            add_loose_joint(export, &scene->joints[j]);
    for (int k = 0; k < scene->term_count; k++)
        add_force(export, &scene->terms[k]);
    for (const SceneMarker *marker = scene->markers; marker != scene->markers + scene->marker_count;
         marker++)
        if (link_of(export, marker->body) != NO_LINK)
            robot_add_site(
                robot, NULL,
                (Site){marker->name, link_of(export, marker->body), vector(export, marker->at)});
    add_contact(export);
    for (const Number *own = scene->numbers; own < scene->numbers + scene->number_count; own++)
        if (own->per || own->column)
            robot_lose(robot,
                       "numbers that differ between trajectories take one value, as in `simulate`",
                       own->name);
    if (robot->planar)
        robot_lose(
            robot,
            "the 2D scene lies in z = 0; its disks become spheres, and its boxes get a depth", "");
}

void robot_from_scene(Robot *robot, const Scene *scene) {
    Xml *xml = &robot->xml;
    if (scene->body_count > 2 * MOST_LINKS) {
        xml_fail(xml, NULL, "%s: a robot file may have %d links; split the scene", scene->path,
                 MOST_LINKS);
        return;
    }
    Model *model = xml_checked(xml, model_create(scene));
    Export export = {robot,
                     scene,
                     model,
                     xml_checked(xml, ARENA_TAKE(&xml->arena, Frame, scene->body_count)),
                     xml_checked(xml, ARENA_TAKE(&xml->arena, int, scene->body_count)),
                     xml_checked(xml, ARENA_NEW(&xml->arena, bool, scene->joint_count))};
    xml->failed = xml->failed || !model_evaluate_as_written(xml->context, model);
    if (!xml->failed)
        export_model(&export);
    model_free(model);
}
