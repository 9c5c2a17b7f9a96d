#include <fnmatch.h>
#include <string.h>

#include "format/robot/mjcf.h"

static const double USUAL_STEP = 0.001;
static const char *const AXIS_NAMES[] = {"x", "y", "z"};

static void set_place(Robot *robot, XmlNode *element, Place place) {
    static const char *const OTHERS[] = {"euler", "axisangle", "xyaxes", "zaxis", "quat", NULL};
    for (const char *const *name = OTHERS; *name; name++)
        xml_set(&robot->xml, element, *name, NULL);
    robot_set_vector(robot, element, "pos", place.position);
    Quat q = place.turn;
    if (place_is_turned(place))
        xml_set_numbers(&robot->xml, element, "quat", (double[]){q.w, q.v.x, q.v.y, q.v.z}, 4);
}

// MuJoCo refuses a flat plate's moments if rounding takes the largest past the sum of the others.
static void set_inertial(Robot *robot, XmlNode *body, const Inertial *inertial) {
    Xml *xml = &robot->xml;
    XmlNode *element = xml_child_or_add(xml, body, "inertial");
    Mat3 inertia = inertial->inertia;
    double entries[6];
    inertia_mend(&inertia, 0, MEND_BY_RAISING);
    inertia_entries(&inertia, entries);
    bool full = fabs(entries[3]) + fabs(entries[4]) + fabs(entries[5]) > 1e-14 * entries[0];
    set_place(robot, element, (Place){inertial->center, quat_identity()});
    xml_set_number(xml, element, "mass", inertial->mass);
    xml_set(xml, element, full ? "diaginertia" : "fullinertia", NULL);
    xml_set_numbers(xml, element, full ? "fullinertia" : "diaginertia", entries, full ? 6 : 3);
    XML_EACH(compiler, robot->recomputes_masses ? xml_child(&xml->top, NULL) : NULL, "compiler") {
        xml_set(xml, compiler, "inertiafromgeom", NULL);
        xml_set(xml, compiler, "settotalmass", NULL);
    }
}

// All are written, as a default class may have others.
static void set_joint(Robot *robot, XmlNode *element, const LinkJoint *joint) {
    Xml *xml = &robot->xml;
    double unit = joint->kind == JOIN_SLIDER ? 1 : robot->radians_per_unit;
    robot_set_vector(robot, element, "axis", joint->axis);
    xml_set(xml, element, "limited", joint->limited ? "true" : "false");
    if (joint->limited)
        xml_set_numbers(xml, element, "range",
                        (double[]){joint->limits[0] / unit, joint->limits[1] / unit}, 2);
    xml_set_number(xml, element, "damping", joint->damping);
    xml_set_number(xml, element, "frictionloss", joint->friction);
    xml_set_number(xml, element, "armature", joint->armature);
}

// Two geoms have the larger of their frictions.
static void set_friction(Robot *robot, double old, double friction) {
    for (Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++) {
        double values[3] = {0};
        int count = xml_numbers(&robot->xml, geom->element, "friction", 1, 3, values);
        values[0] = friction;
        if (geom->friction <= old)
            xml_set_numbers(&robot->xml, geom->element, "friction", values, count ? count : 1);
    }
}

typedef struct {
    Robot *robot;
    Xml *xml;
    XmlNode *root, *world;
    XmlNode **bodies; // [link]
    const char *rates;
    bool moves;
} Writer;

static XmlNode *body_of(const Writer *writer, int link) {
    return link == WORLD ? writer->world : writer->bodies[link];
}

static const char *link_name(const Robot *robot, int link) {
    return link == WORLD ? "world" : robot->links[link].name;
}

static XmlNode *add_named(Xml *xml, XmlNode *parent, const char *tag, const char *name) {
    XmlNode *element = xml_add(xml, parent, tag);
    xml_set(xml, element, "name", name);
    return element;
}

static XmlNode *section(const Writer *writer, const char *tag) {
    return xml_child_or_add(writer->xml, writer->root, tag);
}

static void add_rates(Writer *writer, const double *rates, int count) {
    const char *text = numbers_text(&writer->xml->arena, rates, count, " ");
    for (int k = 0; k < count; k++)
        writer->moves |= rates[k] != 0;
    if (xml_checked(writer->xml, (void *)text))
        writer->rates =
            robot_format(writer->robot, "%s%s%s", writer->rates, *writer->rates ? " " : "", text);
}

// A particle slides along the world's axes, and so does a body in a plane, which then turns.
static void add_partial_freedom(Writer *writer, XmlNode *body, const RobotLink *link) {
    Robot *robot = writer->robot;
    for (int k = 0; k < (robot->planar && link->is_particle ? 2 : 3); k++) {
        bool turns = robot->planar && k == 2;
        XmlNode *joint =
            add_named(writer->xml, body, "joint",
                      robot_format(robot, "%s_%s", link->name, turns ? "angle" : AXIS_NAMES[k]));
        xml_set(writer->xml, joint, "type", turns ? "hinge" : "slide");
        robot_set_vector(robot, joint, "axis",
                         quat_apply(quat_inverse(link->world.turn), vec3_axis(k)));
        add_rates(writer, turns ? &link->spin.z : &AXIS(link->velocity, k), 1);
    }
}

// Spins are in the body's own axes, and a ball joint's is relative to the parent.
static void add_joint(Writer *writer, XmlNode *body, const RobotLink *link) {
    Robot *robot = writer->robot;
    const LinkJoint *joint = &link->joint;
    Vec3 spin =
        link->parent == WORLD ? link->spin : vec3_sub(link->spin, robot->links[link->parent].spin);
    spin = quat_apply(quat_inverse(link->world.turn), spin);
    if (joint->kind == JOIN_FREE && (robot->planar || link->is_particle)) {
        add_partial_freedom(writer, body, link);
        return;
    }
    XmlNode *element =
        add_named(writer->xml, body, joint->kind == JOIN_FREE ? "freejoint" : "joint", joint->name);
    if (joint->kind == JOIN_FREE) {
        add_rates(writer,
                  (double[]){link->velocity.x, link->velocity.y, link->velocity.z, spin.x, spin.y,
                             spin.z},
                  6);
        return;
    }
    xml_set(writer->xml, element, "type",
            joint->kind == JOIN_BALL    ? "ball"
            : joint->kind == JOIN_HINGE ? "hinge"
                                        : "slide");
    robot_set_vector(robot, element, "pos", joint->anchor);
    if (joint->kind == JOIN_BALL) {
        add_rates(writer, (double[]){spin.x, spin.y, spin.z}, 3);
        return;
    }
    set_joint(robot, element, joint);
    if (joint->start)
        xml_set_number(writer->xml, element, "ref", joint->start);
    add_rates(writer, &joint->rate, 1);
    xml_set(writer->xml, add_named(writer->xml, section(writer, "actuator"), "motor", joint->name),
            "joint", joint->name);
}

// NULL when it is left out.
static XmlNode *add_geom(Writer *writer, const Geom *geom) {
    Robot *robot = writer->robot;
    Xml *xml = writer->xml;
    if (geom->mesh && fnmatch("*.@(obj|stl)", geom->file, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
        robot_lose(robot, "MuJoCo reads only OBJ and STL, so these meshes are lost", geom->file);
        return NULL;
    }
    XmlNode *element = add_named(xml, body_of(writer, geom->link), "geom", geom->name);
    xml_set(xml, element, "type", geom->kind->name);
    set_place(robot, element, geom->place);
    if (geom->mesh) {
        XmlNode *mesh = add_named(xml, section(writer, "asset"), "mesh", geom->name);
        xml_set(xml, mesh, "file", geom->file);
        robot_set_vector(robot, mesh, "scale", vec3_scale(geom->size.x, vec3(1, 1, 1)));
        xml_set(xml, element, "mesh", geom->name);
        if (!geom->mesh->convex)
            robot_lose(robot, "MuJoCo collides with the hulls of these concave meshes", geom->file);
    } else if (geom->kind->unbounded) {
        xml_set(xml, element, "size", "0 0 1");
    } else if (geom->kind == &SHAPE_BOX) {
        robot_set_vector(robot, element, "size", vec3_scale(0.5, geom->size));
    } else {
        xml_set_numbers(xml, element, "size", (double[]){geom->size.x, geom->size.y / 2},
                        geom->kind->size_count[1]);
    }
    return element;
}

static void add_exclude(Writer *writer, int a, int b) {
    XmlNode *exclude = xml_add(writer->xml, section(writer, "contact"), "exclude");
    xml_set(writer->xml, exclude, "body1", link_name(writer->robot, a));
    xml_set(writer->xml, exclude, "body2", link_name(writer->robot, b));
}

static void add_pair(Writer *writer, const LinkPair *pair) {
    const Robot *robot = writer->robot;
    const Geom *end = robot->geoms + robot->geom_count;
    if (isnan(pair->friction)) {
        add_exclude(writer, pair->links[0], pair->links[1]);
        return;
    }
    for (const Geom *a = robot->geoms; a < end; a++)
        for (const Geom *b = robot->geoms; a->link == pair->links[0] && a->element && b < end; b++)
            if (b->link == pair->links[1] && b->element) {
                XmlNode *element = xml_add(writer->xml, section(writer, "contact"), "pair");
                xml_set(writer->xml, element, "geom1", a->name);
                xml_set(writer->xml, element, "geom2", b->name);
                xml_set(writer->xml, element, "condim", pair->friction > 0 ? "3" : "1");
                xml_set_numbers(writer->xml, element, "friction",
                                (double[]){pair->friction, pair->friction}, 2);
            }
}

static void add_site(Writer *writer, Site site) {
    robot_set_vector(writer->robot,
                     add_named(writer->xml, body_of(writer, site.link), "site", site.name), "pos",
                     site.at);
}

static void add_tie(Writer *writer, const Tie *tie) {
    Robot *robot = writer->robot;
    Xml *xml = writer->xml;
    if (tie->kind == TIE_BALL || tie->kind == TIE_WELD) {
        XmlNode *element = add_named(xml, section(writer, "equality"),
                                     tie->kind == TIE_BALL ? "connect" : "weld", tie->name);
        xml_set(xml, element, "body1", link_name(robot, tie->links[0]));
        xml_set(xml, element, "body2", link_name(robot, tie->links[1]));
        if (tie->kind == TIE_BALL)
            robot_set_vector(robot, element, "anchor", tie->at[0]);
        robot_lose(robot, "joints that close loops become equalities, which yield a little",
                   tie->name);
        return;
    }
    const char *name = tie->kind == TIE_ROD ? robot_format(robot, "%s.rod", tie->name) : tie->name;
    XmlNode *element = add_named(xml, section(writer, "tendon"), "spatial", name);
    for (int end = 0; end < 2; end++) {
        Site site = {robot_format(robot, "%s.%d", name, end), tie->links[end], tie->at[end]};
        add_site(writer, site);
        xml_set(xml, xml_add(xml, element, "site"), "site", site.name);
    }
    if (tie->kind == TIE_ROD) {
        xml_set_numbers(
            xml, element, "range",
            (double[]){tie->limits[0], larger(tie->limits[1], 1.000001 * tie->limits[0])}, 2);
        robot_lose(robot, "rods become tendons with limits, which yield a little", tie->name);
        return;
    }
    xml_set_number(xml, element, "stiffness", tie->stiffness);
    xml_set_number(xml, element, "damping", tie->damping);
    xml_set_number(xml, element, "springlength", tie->length);
}

static void add_settings(Writer *writer) {
    Robot *robot = writer->robot;
    Xml *xml = writer->xml;
    xml_set(xml, writer->root, "model", robot->name);
    xml_set(xml, section(writer, "compiler"), "angle", "radian");
    XmlNode *option = section(writer, "option"),
            *geom = xml_add(xml, section(writer, "default"), "geom");
    robot_set_vector(robot, option, "gravity", robot->gravity);
    xml_set_number(xml, option, "timestep",
                   robot->step > 0 ? smaller(robot->step, USUAL_STEP) : USUAL_STEP);
    xml_set(xml, option, "integrator", "RK4");
    xml_set(xml, option, "cone", "elliptic");
    xml_set_number(xml, geom, "friction", robot->friction);
    xml_set(xml, geom, "condim", robot->friction > 0 ? NULL : "1");
    xml_set(xml, geom, "contype", robot->collides ? NULL : "0");
    xml_set(xml, geom, "conaffinity", robot->collides ? NULL : "0");
}

// Bodies are written as they start, and each joint's `ref` says what angle that is.
static void mjcf_write(Robot *robot, XmlNode *root) {
    Xml *xml = &robot->xml;
    Writer writer = {.robot = robot,
                     .xml = xml,
                     .root = root,
                     .rates = "",
                     .bodies =
                         xml_checked(xml, ARENA_NEW(&xml->arena, XmlNode *, robot->link_count))};
    add_settings(&writer);
    writer.world = section(&writer, "worldbody");
    for (int k = 0; writer.bodies && k < robot->link_count; k++) {
        const RobotLink *link = &robot->links[k];
        XmlNode *body = writer.bodies[k] =
            add_named(xml, body_of(&writer, link->parent), "body", link->name);
        set_place(robot, body, link->place);
        xml_set(xml, body, "mocap", link->is_driven ? "true" : NULL);
        if (link->inertial.mass > 0)
            set_inertial(robot, body, &link->inertial);
        if (link->joint.kind != JOIN_FIXED)
            add_joint(&writer, body, link);
        for (Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++)
            if (geom->link == k)
                geom->element = add_geom(&writer, geom);
        // MuJoCo spares a link's parent unless that cannot move.
        if (link->parent != WORLD && robot->links[link->parent].cluster == WORLD &&
            link->cluster != WORLD)
            add_exclude(&writer, link->parent, k);
    }
    if (!writer.bodies || xml->failed)
        return;
    for (int k = 0; k < robot->site_count; k++)
        add_site(&writer, robot->sites[k]);
    for (int k = 0; k < robot->tie_count; k++)
        add_tie(&writer, &robot->ties[k]);
    for (int k = 0; k < robot->pair_count; k++)
        add_pair(&writer, &robot->pairs[k]);
    if (writer.moves) {
        xml_set(xml, add_named(xml, section(&writer, "keyframe"), "key", "start"), "qvel",
                writer.rates);
        robot_lose(robot,
                   "MuJoCo starts at rest, so the start's velocities are in the keyframe \"start\"",
                   "");
    }
}

const RobotFormat FORMAT_MJCF = {
    .name = "MJCF",
    .root_tag = "mujoco",
    .read = mjcf_read,
    .write = mjcf_write,
    .set_inertial = set_inertial,
    .set_joint = set_joint,
    .set_place = set_place,
    .set_friction = set_friction,
};
