#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/robot/urdf.h"
#include "format/scene/paths.h"
#include "math/turns.h"

enum { MOST_FOLDERS_UP = 8 };

static const double WATER_DENSITY = 1000;

typedef struct {
    XmlNode *element; // NULL for a `world` that only joints name
    const char *name;
    XmlNode *joint; // to its parent; NULL for a root
    int parent;     // among these
    bool reached;
} Entry;

typedef struct {
    Robot *robot;
    Xml *xml;
    Entry *entries;
    int *children; // the entries that have a joint, in the joints' order
    int count, child_count;
} Urdf;

static Place read_origin(Robot *robot, const XmlNode *owner) {
    const XmlNode *origin = xml_child(owner, "origin");
    Vec3 zero = vec3(0, 0, 0);
    return (Place){robot_vector(robot, origin, "xyz", zero),
                   quat_of_euler("XYZ", robot_vector(robot, origin, "rpy", zero))};
}

static bool exists(Robot *robot, const char *file) {
    const char *path = path_beside(&robot->xml.arena, robot->path, file);
    return path && access(path, F_OK) == 0;
}

// package://NAME/PATH is looked for in ROS_PACKAGE_PATH, and in each folder above the file, which
// may hold the package or be it. The result is as seen from the file.
static const char *find_mesh(Robot *robot, const char *file) {
    if (strncmp(file, "file://", strlen("file://")) == 0)
        return file + strlen("file://");
    const char *scheme = strstr(file, "://"), *named = scheme ? scheme + 3 : file;
    const char *within = scheme && strchr(named, '/') ? strchr(named, '/') + 1 : named, *up = "";
    for (int k = 0; k < MOST_FOLDERS_UP; k++, up = robot_format(robot, "../%s", up))
        for (int whole = 1; whole >= 0; whole--) {
            const char *candidate = robot_format(robot, "%s%s", up, whole ? named : within);
            if ((scheme || k < 2) && exists(robot, candidate))
                return candidate;
        }
    for (const char *at = getenv("ROS_PACKAGE_PATH"); scheme && at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        const char *candidate = robot_format(robot, "%.*s/%s", length, at, named);
        if (exists(robot, candidate))
            return candidate;
        at += length;
    }
    return file;
}

static double read_size(Xml *xml, const XmlNode *shape, const char *name) {
    xml_required(xml, shape, name);
    return xml_number(xml, shape, name, 0);
}

static void read_collision(Robot *robot, XmlNode *collision, int link) {
    Xml *xml = &robot->xml;
    const XmlNode *shape = xml_child(xml_child(collision, "geometry"), NULL);
    Geom geom = {.link = link,
                 .place = read_origin(robot, collision),
                 .type = 1,
                 .affinity = 1,
                 .friction = NAN,
                 .element = collision};
    double least = 1;
    if (xml_is(shape, "box")) {
        xml_required(xml, shape, "size");
        geom.kind = &SHAPE_BOX;
        geom.size = robot_vector(robot, shape, "size", geom.size);
        least = smaller(geom.size.x, smaller(geom.size.y, geom.size.z));
    } else if (xml_is(shape, "sphere")) {
        geom.kind = &SHAPE_SPHERE;
        least = geom.size.x = read_size(xml, shape, "radius");
    } else if (xml_is(shape, "cylinder") || xml_is(shape, "capsule") ||
               xml_is(shape, "drake:capsule")) {
        geom.kind = xml_is(shape, "cylinder") ? &SHAPE_CYLINDER : &SHAPE_CAPSULE;
        geom.size = vec3(read_size(xml, shape, "radius"), read_size(xml, shape, "length"), 0);
        least = smaller(geom.size.x, geom.size.y);
    } else if (xml_is(shape, "mesh")) {
        double scale[3] = {1, 1, 1};
        if (xml_numbers(xml, shape, "scale", 1, 3, scale) == 1)
            scale[1] = scale[2] = scale[0];
        if (!robot_load_mesh(robot, &geom, find_mesh(robot, xml_required(xml, shape, "filename")),
                             vec3(scale[0], scale[1], scale[2])))
            return;
    }
    if (least < 0)
        xml_fail(xml, shape, "the size of this <%s> is negative; correct it", shape->tag);
    else if (geom.kind && least > 0)
        robot_add_geom(robot, &geom);
    else
        robot_lose(robot, "collision shapes of no size or of an unknown kind are left out",
                   robot->links[link].name);
}

static Inertial read_inertial(Robot *robot, const XmlNode *element) {
    static const char *const NAMES[] = {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"};
    double entries[6], mass = xml_number(&robot->xml, xml_child(element, "mass"), "value", 0);
    for (int k = 0; k < 6; k++)
        entries[k] = xml_number(&robot->xml, xml_child(element, "inertia"), NAMES[k], 0);
    if (mass < 0)
        xml_fail(&robot->xml, xml_child(element, "mass"), "the mass is negative; correct it");
    return inertial_moved(read_origin(robot, element),
                          (Inertial){.mass = mass, .inertia = inertia_from_entries(entries)});
}

static void note_visual(Robot *robot, const XmlNode *visual, const RobotLink *link) {
    const char *file = xml_text(xml_child(xml_child(visual, "geometry"), "mesh"), "filename");
    if (file && !exists(robot, find_mesh(robot, file)))
        robot_lose(robot, "visual meshes are missing, which does not change the motion", file);
    else if (!xml_child(link->element, "collision"))
        robot_lose(robot, "visuals are not carried over, so these links have no shape", link->name);
    else
        robot_lose(robot, "visuals are not carried over; links are drawn as they collide", "");
}

static void read_link(Robot *robot, RobotLink *link) {
    int first_geom = robot->geom_count;
    XML_EACH(child, link->element, NULL) {
        if (xml_is(child, "inertial"))
            link->inertial = read_inertial(robot, child);
        else if (xml_is(child, "collision"))
            read_collision(robot, child, (int)(link - robot->links));
        else if (xml_is(child, "visual"))
            note_visual(robot, child, link);
        else
            robot_lose(robot, "these elements are not carried over", child->tag);
    }
    if (xml_child(link->element, "inertial") || link->joint.kind == JOIN_FIXED)
        return;
    for (int k = first_geom; k < robot->geom_count; k++) {
        link->inertial = inertial_sum(
            link->inertial, inertial_scaled(WATER_DENSITY, geom_inertial(&robot->geoms[k])));
        robot_lose(robot, "links with no <inertial> get the density of water", link->name);
    }
}

static void read_travel(Robot *robot, const XmlNode *element, LinkJoint *joint) {
    Xml *xml = &robot->xml;
    const XmlNode *limit = xml_child(element, "limit"), *dynamics = xml_child(element, "dynamics");
    joint->damping = xml_number(xml, dynamics, "damping", 0);
    joint->friction = xml_number(xml, dynamics, "friction", 0);
    if (joint->damping < 0 || joint->friction < 0)
        xml_fail(xml, dynamics, "damping and friction cannot be negative; correct them");
    if (xml_number(xml, limit, "effort", 0) > 0 || xml_number(xml, limit, "velocity", 0) > 0)
        robot_lose(robot, "limits of effort and velocity are not carried over", joint->name);
    if (xml_says(element, "type", "continuous"))
        return;
    joint->limits[0] = xml_number(xml, limit, "lower", 0);
    joint->limits[1] = xml_number(xml, limit, "upper", 0);
    joint->limited = joint->limits[0] < joint->limits[1];
    if (!joint->limited)
        robot_lose(robot, "joints whose limits leave no room are given none", joint->name);
}

static LinkJoint read_joint(Robot *robot, XmlNode *element) {
    static const struct {
        const char *type;
        Join kind;
    } TYPES[] = {{"fixed", JOIN_FIXED},      {"revolute", JOIN_HINGE}, {"continuous", JOIN_HINGE},
                 {"prismatic", JOIN_SLIDER}, {"floating", JOIN_FREE},  {"planar", JOIN_HINGE},
                 {"spherical", JOIN_BALL},   {"ball", JOIN_BALL},      {NULL, JOIN_FIXED}};
    const char *type = xml_required(&robot->xml, element, "type");
    int k = 0;
    while (TYPES[k].type && strcasecmp(TYPES[k].type, type) != 0)
        k++;
    if (!TYPES[k].type)
        xml_fail(&robot->xml, element,
                 "\"%.80s\" is no type of joint; write revolute, continuous, prismatic, fixed, "
                 "floating or planar",
                 type);
    LinkJoint joint = {.kind = TYPES[k].kind,
                       .name = xml_required(&robot->xml, element, "name"),
                       .element = element};
    const XmlNode *axis = xml_child(element, "axis");
    bool travels = joint.kind == JOIN_HINGE || joint.kind == JOIN_SLIDER;
    if (travels)
        joint.axis = robot_direction(robot, axis, robot_vector(robot, axis, "xyz", vec3_axis(0)));
    if (travels && strcasecmp(type, "planar") != 0)
        read_travel(robot, element, &joint);
    else if (joint.kind != JOIN_FIXED && xml_child(element, "dynamics"))
        robot_lose(robot, "damping and friction of joints with several freedoms are lost",
                   joint.name);
    if (xml_child(element, "mimic") && travels)
        robot_lose(robot, "joints that mimic another move freely instead", joint.name);
    if (xml_child(element, "safety_controller"))
        robot_lose(robot, "these elements are not carried over", "safety_controller");
    return joint;
}

// A planar joint is two sliders across its axis, and then a hinge about it.
static void add_plane_sliders(Robot *robot, const LinkJoint *joint, int *parent, Place *place) {
    for (int k = 0; k < 2; k++) {
        const char *name = robot_format(robot, "%s_%c", joint->name, "xy"[k]);
        RobotLink *link =
            robot_add_link(robot, NULL, robot_format(robot, "%s_spacer", name), *parent, *place);
        if (!link)
            return;
        link->is_helper = true;
        link->joint = (LinkJoint){.kind = JOIN_SLIDER,
                                  .name = name,
                                  .axis = quat_apply(quat_from_z(joint->axis), vec3_axis(k))};
        *parent = link->host;
        *place = NO_PLACE;
    }
}

static void add_tree(Urdf *urdf, int index, int parent) {
    Robot *robot = urdf->robot;
    Entry *entry = &urdf->entries[index];
    entry->reached = true;
    if (entry->joint || strcmp(entry->name, "world") != 0 ||
        xml_child(entry->element, "collision")) {
        LinkJoint joint = entry->joint ? read_joint(robot, entry->joint) : (LinkJoint){0};
        Place place = read_origin(robot, entry->joint);
        bool planar = xml_says(entry->joint, "type", "planar");
        if (planar)
            add_plane_sliders(robot, &joint, &parent, &place);
        RobotLink *link = robot_add_link(robot, entry->element, entry->name, parent, place);
        if (!link)
            return;
        link->joint = joint;
        link->placer = planar ? NULL : entry->joint;
        read_link(robot, link);
        parent = link->host;
    }
    for (int k = 0; k < urdf->child_count; k++)
        if (urdf->entries[urdf->children[k]].parent == index)
            add_tree(urdf, urdf->children[k], parent);
}

static int find_entry(const Urdf *urdf, const char *name) {
    int index = urdf->count - 1;
    while (index >= 0 && strcmp(urdf->entries[index].name, name) != 0)
        index--;
    return index;
}

// -1 on failure. Gazebo and Drake let a joint name `world` where there is no such link.
static int find_end(Urdf *urdf, const XmlNode *joint, const char *tag) {
    const XmlNode *end = xml_child(joint, tag);
    if (!end)
        return xml_fail(urdf->xml, joint, "this joint has no <%s link=\"...\"/>; add one", tag), -1;
    const char *name = xml_required(urdf->xml, end, "link");
    int index = find_entry(urdf, name);
    if (index < 0 && strcmp(name, "world") == 0)
        urdf->entries[index = urdf->count++] = (Entry){.name = name};
    Suggestion suggestion = {.word = name};
    for (int k = 0; index < 0 && k < urdf->count; k++)
        suggestion_offer(&suggestion, urdf->entries[k].name);
    if (index < 0)
        xml_fail(urdf->xml, end, "there is no link \"%.80s\"; %s%s%s", name,
                 suggestion.name ? "did you mean " : "add it, or correct the name",
                 suggestion.name ? suggestion.name : "", suggestion.name ? "?" : "");
    return index;
}

static bool list_links(Urdf *urdf, const XmlNode *root) {
    XML_EACH(link, root, "link") {
        const char *name = xml_required(urdf->xml, link, "name");
        if (urdf->count == MOST_LINKS)
            return xml_fail(urdf->xml, link, "a robot file may have %d links; split the model",
                            MOST_LINKS);
        if (find_entry(urdf, name) >= 0)
            return xml_fail(urdf->xml, link, "another link is called \"%.80s\"; rename one", name);
        urdf->entries[urdf->count++] = (Entry){.element = link, .name = name};
    }
    XML_EACH(joint, root, "joint") {
        int parent = find_end(urdf, joint, "parent"), child = find_end(urdf, joint, "child");
        if (parent < 0 || child < 0)
            return false;
        Entry *entry = &urdf->entries[child];
        if (entry->joint)
            return xml_fail(
                urdf->xml, joint,
                "\"%.80s\" is already the child of the joint on line %d, and URDF has no "
                "loops; close the loop in the scene instead",
                entry->name, entry->joint->line);
        entry->joint = joint;
        entry->parent = parent;
        urdf->children[urdf->child_count++] = child;
    }
    return !urdf->xml->failed;
}

void urdf_read(Robot *robot, XmlNode *root) {
    Xml *xml = &robot->xml;
    Urdf urdf = {.robot = robot,
                 .xml = xml,
                 .entries = xml_checked(xml, ARENA_TAKE(&xml->arena, Entry, MOST_LINKS + 1)),
                 .children = xml_checked(xml, ARENA_TAKE(&xml->arena, int, MOST_LINKS + 1))};
    if (!urdf.entries || !urdf.children || !list_links(&urdf, root))
        return;
    for (int k = 0; k < urdf.count; k++)
        if (!urdf.entries[k].joint)
            add_tree(&urdf, k, WORLD);
    for (const Entry *entry = urdf.entries; entry < urdf.entries + urdf.count; entry++)
        if (!entry->reached)
            xml_fail(xml, entry->joint,
                     "the joints above \"%.80s\" form a loop, and URDF has none; "
                     "remove one of them",
                     entry->name);
    XML_EACH(child, root, NULL)
    if (!xml_is(child, "link") && !xml_is(child, "joint") && !xml_is(child, "material"))
        robot_lose(robot, "these elements are not carried over", child->tag);
}
