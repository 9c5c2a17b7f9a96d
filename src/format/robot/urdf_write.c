#include <string.h>

#include "format/robot/urdf.h"
#include "math/turns.h"

// URDF demands limits of effort and velocity, and a slider's of travel.
static const double NO_LIMIT = 1e6;

static void set_place(Robot *robot, XmlNode *owner, Place place) {
    XmlNode *origin = xml_child_or_add(&robot->xml, owner, "origin");
    robot_set_vector(robot, origin, "xyz", place.position);
    Vec3 angles = quat_roll_pitch_yaw(place.turn);
    for (int k = 0; k < 3; k++) // so that those which came from a file go back as they were
        AXIS(angles, k) = round(AXIS(angles, k) * 1e12) / 1e12;
    robot_set_vector(robot, origin, "rpy", angles);
}

// In the link's own axes, as not every reader heeds an inertial's rpy.
static void set_inertial(Robot *robot, XmlNode *link, const Inertial *inertial) {
    static const char *const NAMES[] = {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"};
    Xml *xml = &robot->xml;
    XmlNode *element = xml_child_or_add(xml, link, "inertial");
    double entries[6];
    inertia_entries(&inertial->inertia, entries);
    set_place(robot, element, (Place){inertial->center, quat_identity()});
    xml_set_number(xml, xml_child_or_add(xml, element, "mass"), "value", inertial->mass);
    for (int k = 0; k < 6; k++)
        xml_set_number(xml, xml_child_or_add(xml, element, "inertia"), NAMES[k], entries[k]);
}

static void set_joint(Robot *robot, XmlNode *element, const LinkJoint *joint) {
    Xml *xml = &robot->xml;
    bool slides = joint->kind == JOIN_SLIDER;
    xml_set(xml, element, "type",
            slides           ? "prismatic"
            : joint->limited ? "revolute"
                             : "continuous");
    robot_set_vector(robot, xml_child_or_add(xml, element, "axis"), "xyz", joint->axis);
    if (joint->limited || slides) {
        XmlNode *limit = xml_child_or_add(xml, element, "limit");
        xml_set_number(xml, limit, "lower", joint->limited ? joint->limits[0] : -NO_LIMIT);
        xml_set_number(xml, limit, "upper", joint->limited ? joint->limits[1] : NO_LIMIT);
        for (int k = 0; k < 2; k++)
            if (!xml_text(limit, k ? "velocity" : "effort"))
                xml_set_number(xml, limit, k ? "velocity" : "effort", NO_LIMIT);
    }
    if (joint->damping || joint->friction || xml_child(element, "dynamics")) {
        XmlNode *dynamics = xml_child_or_add(xml, element, "dynamics");
        xml_set_number(xml, dynamics, "damping", joint->damping);
        xml_set_number(xml, dynamics, "friction", joint->friction);
    }
    if (joint->armature)
        robot_lose(robot, "URDF has no armature, so that of these joints is lost", joint->name);
}

// A link's frame is at its joint, so what the link carries moves back by the anchor.
static Place from_anchor(const Robot *robot, int link) {
    return link == WORLD
               ? NO_PLACE
               : (Place){vec3_scale(-1, robot->links[link].joint.anchor), quat_identity()};
}

static void add_shape(Robot *robot, XmlNode *link, const Geom *geom, const char *tag,
                      double along) {
    Xml *xml = &robot->xml;
    Place place = place_within(place_within(from_anchor(robot, geom->link), geom->place),
                               (Place){vec3(0, 0, along), quat_identity()});
    for (int visual = 1; visual >= 0; visual--) {
        XmlNode *element = xml_add(xml, link, visual ? "visual" : "collision");
        set_place(robot, element, place);
        XmlNode *shape = xml_add(xml, xml_add(xml, element, "geometry"), tag);
        if (geom->mesh) {
            xml_set(xml, shape, "filename", geom->file);
            robot_set_vector(robot, shape, "scale", vec3_scale(geom->size.x, vec3(1, 1, 1)));
        } else if (geom->kind == &SHAPE_BOX) {
            robot_set_vector(robot, shape, "size", geom->size);
        } else {
            xml_set_number(xml, shape, "radius", geom->size.x);
        }
        if (strcmp(tag, "cylinder") == 0)
            xml_set_number(xml, shape, "length", geom->size.y);
    }
}

// A capsule is a cylinder and two spheres.
static void add_geom(Robot *robot, XmlNode *link, const Geom *geom) {
    bool capsule = geom->kind == &SHAPE_CAPSULE;
    if (geom->kind->unbounded)
        robot_lose(robot, "URDF has no planes, so these are lost", robot->links[geom->link].name);
    else
        add_shape(robot, link, geom, capsule ? "cylinder" : geom->kind->name, 0);
    for (int end = -1; capsule && end <= 1; end += 2)
        add_shape(robot, link, geom, "sphere", end * geom->size.y / 2);
}

static XmlNode *add_joint(Robot *robot, XmlNode *root, const char *name, int parent,
                          const char *child, Place place) {
    Xml *xml = &robot->xml;
    XmlNode *joint = xml_add(xml, root, "joint");
    xml_set(xml, joint, "name", name ? name : robot_format(robot, "%s_joint", child));
    xml_set(xml, joint, "type", "fixed");
    xml_set(xml, xml_add(xml, joint, "parent"), "link",
            parent == WORLD ? "world" : robot->links[parent].name);
    xml_set(xml, xml_add(xml, joint, "child"), "link", child);
    set_place(robot, joint, place_within(from_anchor(robot, parent), place));
    return joint;
}

static void add_link(Robot *robot, XmlNode *root, int index) {
    Xml *xml = &robot->xml;
    const RobotLink *link = &robot->links[index];
    const LinkJoint *joint = &link->joint;
    XmlNode *element = xml_add(xml, root, "link");
    xml_set(xml, element, "name", link->name);
    Inertial inertial = inertial_moved(from_anchor(robot, index), link->inertial);
    if (inertial.mass > 0)
        set_inertial(robot, element, &inertial);
    for (const Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++)
        if (geom->link == index)
            add_geom(robot, element, geom);
    element =
        add_joint(robot, root, joint->name, link->parent, link->name,
                  place_within(link_place_at(link, 0), (Place){joint->anchor, quat_identity()}));
    if (joint->kind == JOIN_HINGE || joint->kind == JOIN_SLIDER)
        set_joint(robot, element, joint);
    else if (joint->kind != JOIN_FIXED)
        xml_set(xml, element, "type",
                joint->kind == JOIN_BALL ? "spherical"
                : robot->planar          ? "planar"
                                         : "floating");
    if (joint->kind == JOIN_FREE && robot->planar)
        robot_set_vector(robot, xml_add(xml, element, "axis"), "xyz", vec3_axis(2));
    if (joint->kind == JOIN_BALL)
        robot_lose(robot, "ball joints get the type \"spherical\", which not every reader knows",
                   joint->name);
    if (vec3_length(joint->anchor) > 0)
        robot_lose(robot, "the origins of these bodies move to their joints", link->name);
    if (fabs(joint->start) + fabs(joint->rate) + vec3_length(link->velocity) +
            vec3_length(link->spin) >
        0)
        robot_lose(robot, "URDF starts at rest and at zero angles, so these starts are lost",
                   link->name);
    if (link->is_driven || link->is_particle)
        robot_lose(robot, "driven bodies become fixed links, and particles rigid ones", link->name);
}

static void urdf_write(Robot *robot, XmlNode *root) {
    Xml *xml = &robot->xml;
    xml_set(xml, root, "name", robot->name);
    xml_set(xml, xml_add(xml, root, "link"), "name", "world");
    for (int k = 0; k < robot->link_count; k++)
        add_link(robot, root, k);
    for (const Site *site = robot->sites; site < robot->sites + robot->site_count; site++) {
        xml_set(xml, xml_add(xml, root, "link"), "name", site->name);
        add_joint(robot, root, NULL, site->link, site->name, (Place){site->at, quat_identity()});
    }
    for (int k = 0; k < robot->tie_count; k++)
        robot_lose(robot, "URDF has no springs, rods or loops, so these are lost",
                   robot->ties[k].name);
    if (vec3_length(vec3_sub(robot->gravity, vec3(0, 0, -9.81))) > 1e-9)
        robot_lose(robot, "URDF has no gravity, so the scene's is lost", "");
    if (robot->geom_count)
        robot_lose(robot, "URDF does not say what collides, or with what friction, so that is lost",
                   "");
}

const RobotFormat FORMAT_URDF = {
    .name = "URDF",
    .root_tag = "robot",
    .spares_overlaps = true,
    .read = urdf_read,
    .write = urdf_write,
    .set_inertial = set_inertial,
    .set_joint = set_joint,
    .set_place = set_place,
};
