// Puts a scene's numbers into the file that it came from. Only what differs is touched, so visuals,
// actuators, sensors and comments all stay.
#include <string.h>

#include "format/robot/robot.h"

static bool differ(const double *a, const double *b, int count) {
    double size = 0, change = 0;
    for (int k = 0; k < count; k++) {
        size = larger(size, fabs(a[k]));
        change = larger(change, fabs(a[k] - b[k]));
    }
    return change > 1e-10 * size;
}

static bool is_apart(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b)) > 1e-10;
}

static bool is_moved(Place a, Place b) {
    return is_apart(a.position, b.position) ||
           vec3_length(quat_multiply(a.turn, quat_inverse(b.turn)).v) > 1e-10;
}

static void lose_change(Robot *robot, const char *part, const char *name) {
    robot_lose(robot, "the scene differs in these too, which are left as they were",
               robot_format(robot, "%s %s", part, name));
}

static void update_mass(Robot *robot, const RobotLink *link, const Inertial *inertial) {
    const Inertial *old = &link->inertial;
    if (!link->element || !(inertial->mass > 0) ||
        !(robot->recomputes_masses || differ(&old->mass, &inertial->mass, 1) ||
          is_apart(old->center, inertial->center) ||
          differ((const double *)old->inertia.at, (const double *)inertial->inertia.at, 9)))
        return;
    robot->format->set_inertial(robot, link->element, inertial);
    for (const RobotLink *merged = link + 1; merged < robot->links + robot->link_count; merged++)
        if (merged->host == link->host && merged->inertial.mass > 0)
            robot->format->set_inertial(robot, merged->element, &(Inertial){0});
}

static void update_joint(Robot *robot, const LinkJoint *old, const LinkJoint *joint) {
    if (old->kind != JOIN_HINGE && old->kind != JOIN_SLIDER)
        return;
    if (old->kind == JOIN_HINGE && is_apart(old->anchor, joint->anchor))
        lose_change(robot, "the anchor of", old->name);
    if (old->limited == joint->limited &&
        !(old->limited && differ(old->limits, joint->limits, 2)) &&
        !differ(&old->damping, &joint->damping, 1) &&
        !differ(&old->friction, &joint->friction, 1) &&
        !differ(&old->armature, &joint->armature, 1) && !is_apart(old->axis, joint->axis))
        return;
    if (old->element && !xml_says(old->element, "type", "planar") &&
        !xml_is(old->element->parent, "frame"))
        robot->format->set_joint(robot, old->element, joint);
    else
        lose_change(robot, "the joint", old->name);
}

// Where a free link starts is no part of the robot.
static void update_place(Robot *robot, const RobotLink *link, const Robot *changed, RobotLink now) {
    int parent =
        link->parent == WORLD ? WORLD : robot_find_link(changed, robot->links[link->parent].name);
    now.place = place_within(place_inverse(robot_world_place(changed, parent)), now.world);
    Place place = link_place_at(&now, link->joint.start);
    if (link->joint.kind == JOIN_BALL) {
        place.position = vec3_sub(place_point(place, now.joint.anchor),
                                  quat_apply(link->place.turn, now.joint.anchor));
        place.turn = link->place.turn;
    }
    if (link->joint.kind == JOIN_FREE || !is_moved(place, link->place))
        return;
    if (link->placer)
        robot->format->set_place(robot, link->placer,
                                 place_within(place_inverse(link->base),
                                              link->joint.start == link->joint.reference
                                                  ? place
                                                  : link_place_at(&now, link->joint.reference)));
    else
        lose_change(robot, "the place of", link->name);
}

static const Geom *next_geom(const Robot *robot, const Geom *geom, int link) {
    while (geom < robot->geoms + robot->geom_count && geom->link != link)
        geom++;
    return geom < robot->geoms + robot->geom_count ? geom : NULL;
}

static bool has_same_shapes(const Robot *robot, int link, const Robot *changed, int other) {
    const Geom *a = next_geom(robot, robot->geoms, link),
               *b = next_geom(changed, changed->geoms, other);
    for (; a && b; a = next_geom(robot, a + 1, link), b = next_geom(changed, b + 1, other))
        if (a->kind != b->kind || is_moved(a->place, b->place) ||
            (!a->kind->unbounded && is_apart(a->size, b->size)))
            return false;
    return !a && !b;
}

static bool has_same_pairs(const Robot *robot, const Robot *changed) {
    for (int k = 0; k < robot->pair_count && k < changed->pair_count; k++)
        if (isnan(robot->pairs[k].friction) != isnan(changed->pairs[k].friction) ||
            fabs(robot->pairs[k].friction - changed->pairs[k].friction) > 1e-10)
            return false;
    return robot->pair_count == changed->pair_count;
}

static void update_world(Robot *robot, const Robot *changed) {
    const double scene_default = 0.5;
    double friction = isnan(robot->friction) ? scene_default : robot->friction;
    if (differ(&friction, &changed->friction, 1) && robot->format->set_friction)
        robot->format->set_friction(robot, friction, changed->friction);
    else if (differ(&friction, &changed->friction, 1))
        lose_change(robot, "contact", "friction");
    if (!has_same_pairs(robot, changed))
        lose_change(robot, "contact", "pairs");
    if (is_apart(robot->gravity, changed->gravity))
        lose_change(robot, "its", "gravity");
    for (int k = 0; k < changed->tie_count; k++) {
        const Tie *tie = &changed->ties[k], *old = NULL;
        for (int own = 0; own < robot->tie_count; own++)
            old = strcmp(robot->ties[own].name, tie->name) == 0 ? &robot->ties[own] : old;
        if (!old || (tie->kind == TIE_SPRING && (differ(&old->stiffness, &tie->stiffness, 1) ||
                                                 differ(&old->damping, &tie->damping, 1) ||
                                                 differ(&old->length, &tie->length, 1))))
            lose_change(robot, "the spring or joint", tie->name);
    }
}

void robot_update(Robot *robot, const Robot *changed) {
    int matches = 0;
    for (int k = 0; k < robot->link_count; k++) {
        const RobotLink *link = &robot->links[k];
        int other = robot_find_link(changed, link->name);
        if (link->host != k)
            continue;
        if (other == WORLD || changed->links[other].joint.kind != link->joint.kind) {
            lose_change(robot, "the body", link->name);
            continue;
        }
        matches++;
        update_mass(robot, link, &changed->links[other].inertial);
        update_joint(robot, &link->joint, &changed->links[other].joint);
        update_place(robot, link, changed, changed->links[other]);
        if (!has_same_shapes(robot, k, changed, other))
            lose_change(robot, "the shape of", link->name);
    }
    for (int k = 0; k < changed->link_count; k++)
        if (robot_find_link(robot, changed->links[k].name) == WORLD)
            lose_change(robot, "the body", changed->links[k].name);
    update_world(robot, changed);
    if (!matches)
        xml_fail(
            &robot->xml, NULL,
            "%s has none of the scene's bodies; give the file that the scene was converted from",
            robot->xml.files->path);
}
