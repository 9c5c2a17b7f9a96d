// MJCF's settings, and its tree of bodies.
#include <string.h>

#include "format/robot/mjcf.h"

// Where the children of a body or of a <frame> go.
typedef struct {
    int link; // or WORLD
    Place frame;
    const MjcfClass *defaults;
} Parent;

static void read_compiler(Mjcf *mjcf) {
    const XmlNode *compiler = &mjcf->compiler;
    XML_EACH(element, mjcf->root, "compiler") {
        mjcf->compiler.path = element->path;
        mjcf->compiler.line = element->line;
        int count = 0; // MuJoCo knows some twenty
        for (const XmlAttribute *own = element->attributes; own && count++ < 100; own = own->next)
            xml_set(mjcf->xml, &mjcf->compiler, own->name, own->value);
    }
    const char *sequence = xml_text(compiler, "eulerseq"), *angle = xml_text(compiler, "angle");
    mjcf->euler_sequence = "xyz";
    if (sequence && (strlen(sequence) != 3 || sequence[strspn(sequence, "xyzXYZ")]))
        xml_fail(mjcf->xml, compiler,
                 "eulerseq=\"%.80s\" is no sequence; write three of x y z X Y Z", sequence);
    else if (sequence)
        mjcf->euler_sequence = sequence;
    if (angle && strcmp(angle, "radian") != 0 && strcmp(angle, "degree") != 0)
        xml_fail(mjcf->xml, compiler, "angle=\"%.80s\" is no unit; write radian or degree", angle);
    mjcf->robot->radians_per_unit = xml_says(compiler, "angle", "radian") ? 1 : M_PI / 180;
    if (xml_says(compiler, "coordinate", "global"))
        xml_fail(mjcf->xml, compiler,
                 "global coordinates are no longer part of MJCF; load the file in "
                 "MuJoCo 2.3.3 or earlier, and save it again");
}

static void read_options(Mjcf *mjcf) {
    Robot *robot = mjcf->robot;
    bool weightless = false;
    XML_EACH(option, mjcf->root, "option") {
        const XmlNode *flags = xml_child(option, "flag");
        robot->gravity = robot_vector(robot, option, "gravity", robot->gravity);
        weightless |= xml_says(flags, "gravity", "disable");
        robot->collides &=
            !xml_says(flags, "contact", "disable") && !xml_says(flags, "constraint", "disable");
        robot->touches_parents |= xml_says(flags, "filterparent", "disable");
        if (xml_number(mjcf->xml, option, "density", 0) ||
            xml_number(mjcf->xml, option, "viscosity", 0))
            robot_lose(robot, "the medium's density and viscosity are lost; a `drag` force is near",
                       "");
        for (const XmlAttribute *flag = flags ? flags->attributes : NULL; flag; flag = flag->next)
            if (strcmp(flag->value, "disable") == 0 &&
                strstr(" constraint equality frictionloss limit passive spring damper ",
                       robot_format(robot, " %s ", flag->name)))
                robot_lose(robot, "what these flags disable stays in the scene", flag->name);
    }
    robot->gravity = weightless ? vec3(0, 0, 0) : robot->gravity;
}

// A slider's spring is one between two points on its axis, which start far enough apart never to
// meet.
static void add_slider_spring(Robot *robot, const RobotLink *link, double stiffness, double rest) {
    const LinkJoint *joint = &link->joint;
    double length = 100 + fabs(rest);
    Vec3 far = place_point(link_place_at(link, rest - length), joint->anchor);
    robot_add_tie(robot, joint->element,
                  (Tie){.kind = TIE_SPRING,
                        .name = robot_format(robot, "%s_spring", joint->name),
                        .links = {link->parent, link->host},
                        .at = {far, joint->anchor},
                        .stiffness = stiffness,
                        .length = length});
}

static void read_joint(Mjcf *mjcf, Styled styled, Place frame, RobotLink *link) {
    static const char *const TYPES[] = {[JOIN_HINGE] = "hinge",
                                        [JOIN_SLIDER] = "slide",
                                        [JOIN_BALL] = "ball",
                                        [JOIN_FREE] = "free"};
    Robot *robot = mjcf->robot;
    LinkJoint *joint = &link->joint;
    const char *name = xml_text(styled.element, "name");
    *joint =
        (LinkJoint){.kind = JOIN_FREE,
                    .element = styled.element,
                    .name = name && *name ? name : robot_format(robot, "%s_joint", link->name)};
    if (xml_is(styled.element, "freejoint")) // which takes no defaults
        return;
    const char *type = styled_text(styled, "type", "hinge");
    while (joint->kind != JOIN_FIXED && strcmp(TYPES[joint->kind], type) != 0)
        joint->kind--;
    if (joint->kind == JOIN_FIXED)
        xml_fail(mjcf->xml, styled.element,
                 "\"%.80s\" is no type of joint; write hinge, slide, ball or free", type);
    double unit = joint->kind == JOIN_SLIDER ? 1 : robot->radians_per_unit;
    double damping[3] = {0}, stiffness[3] = {0}; // later terms are of higher powers
    styled_numbers(mjcf, styled, "damping", 1, 3, damping);
    styled_numbers(mjcf, styled, "stiffness", 1, 3, stiffness);
    joint->damping = damping[0];
    joint->friction = styled_number(mjcf, styled, "frictionloss", 0);
    joint->armature = styled_number(mjcf, styled, "armature", 0);
    if (joint->damping < 0 || joint->friction < 0 || joint->armature < 0 || stiffness[0] < 0)
        xml_fail(mjcf->xml, styled.element,
                 "damping, frictionloss, armature or stiffness is negative; correct it");
    if (damping[1] || damping[2] || stiffness[1] || stiffness[2] ||
        styled_holder(styled, "springdamper") || (stiffness[0] && joint->kind != JOIN_SLIDER))
        robot_lose(robot, "the springs, or nonlinear damping, of these joints are lost",
                   joint->name);
    if (joint->kind != JOIN_FREE) {
        joint->anchor = place_point(
            frame, robot_vector(robot, styled_holder(styled, "pos"), "pos", vec3(0, 0, 0)));
        joint->limited = mjcf_limits(mjcf, styled, joint->limits);
    }
    if (joint->kind == JOIN_BALL || joint->kind == JOIN_FREE) {
        if (joint->limited || joint->damping || joint->friction || joint->armature)
            robot_lose(robot,
                       "ball and free joints lose their limits, damping, friction and armature",
                       joint->name);
        return;
    }
    Vec3 axis = robot_vector(robot, styled_holder(styled, "axis"), "axis", vec3_axis(2));
    joint->axis = quat_apply(frame.turn, robot_direction(robot, styled.element, axis));
    joint->start = unit * styled_number(mjcf, styled, "ref", 0);
    joint->limits[0] *= unit;
    joint->limits[1] *= unit;
    if (stiffness[0] && joint->kind == JOIN_SLIDER)
        add_slider_spring(robot, link, stiffness[0], styled_number(mjcf, styled, "springref", 0));
}

static Parent within_frame(Mjcf *mjcf, XmlNode *frame, Parent parent) {
    parent.frame = place_within(parent.frame, mjcf_place(mjcf, (Styled){.element = frame}, NULL));
    parent.defaults = mjcf_class(
        mjcf, frame, xml_text(frame, "childclass") ? "childclass" : "class", parent.defaults);
    return parent;
}

// A body's joints act one after another, so each but the last gets a helper link. `parent.link` is
// the body's, which is the last, and is returned.
static int read_joints(Mjcf *mjcf, const XmlNode *element, Parent parent) {
    Robot *robot = mjcf->robot;
    XML_EACH(child, element, NULL) {
        if (xml_is(child, "frame"))
            parent.link = read_joints(mjcf, child, within_frame(mjcf, child, parent));
        if (!xml_is(child, "joint") && !xml_is(child, "freejoint"))
            continue;
        RobotLink *link = &robot->links[parent.link];
        if (link->joint.kind != JOIN_FIXED) {
            RobotLink *next =
                robot_add_link(robot, link->element, link->name, parent.link, NO_PLACE);
            if (!next)
                break;
            link->name = robot_format(robot, "%s_spacer", link->joint.name);
            link->element = NULL;
            link->is_helper = true;
            parent.link = (link = next)->host;
        }
        read_joint(mjcf, mjcf_style(mjcf, child, parent.defaults), parent.frame, link);
    }
    return parent.link;
}

static Inertial read_inertial(Mjcf *mjcf, XmlNode *element) {
    double entries[6] = {0};
    xml_required(mjcf->xml, element, "mass");
    xml_numbers(mjcf->xml, element, "diaginertia", 3, 3, entries);
    xml_numbers(mjcf->xml, element, "fullinertia", 6, 6, entries);
    Inertial own = {.mass = xml_number(mjcf->xml, element, "mass", 0),
                    .inertia = inertia_from_entries(entries)};
    if (own.mass < 0)
        xml_fail(mjcf->xml, element, "the mass is negative; correct it");
    return inertial_moved(mjcf_place(mjcf, (Styled){.element = element}, NULL), own);
}

static void read_body(Mjcf *mjcf, XmlNode *element, Parent parent);

// Each geom of the world is a body of its own, so that a scene's pairs can name it.
static Inertial read_geom(Mjcf *mjcf, XmlNode *element, Parent parent) {
    Robot *robot = mjcf->robot;
    Styled styled = mjcf_style(mjcf, element, parent.defaults);
    if (parent.link != WORLD)
        return mjcf_read_geom(mjcf, styled, parent.link, parent.frame);
    const char *name = xml_text(element, "name");
    int before = robot->geom_count;
    RobotLink *link = robot_add_link(
        robot, NULL, name && *name ? name : styled_text(styled, "type", "sphere"), WORLD, NO_PLACE);
    if (link) {
        link->is_scenery = true;
        mjcf_read_geom(mjcf, styled, link->host, parent.frame);
        robot->link_count -= robot->geom_count == before;
    }
    return (Inertial){0};
}

// Returns the mass of the geoms among them.
static Inertial read_children(Mjcf *mjcf, const XmlNode *element, Parent parent) {
    static const char KNOWN[] = " joint freejoint inertial site light camera ";
    Robot *robot = mjcf->robot;
    Inertial sum = {0};
    XML_EACH(child, element, NULL) {
        const char *name = xml_text(child, "name");
        double length;
        if (mjcf->xml->failed)
            break;
        if (xml_is(child, "body"))
            read_body(mjcf, child, parent);
        else if (xml_is(child, "frame"))
            sum = inertial_sum(sum, read_children(mjcf, child, within_frame(mjcf, child, parent)));
        else if (xml_is(child, "geom"))
            sum = inertial_sum(sum, read_geom(mjcf, child, parent));
        else if (xml_is(child, "site") && name && *name)
            robot_add_site(
                robot, child,
                (Site){
                    name, parent.link,
                    place_point(parent.frame,
                                mjcf_place(mjcf, mjcf_style(mjcf, child, parent.defaults), &length)
                                    .position)});
        else if (!strstr(KNOWN, robot_format(robot, " %s ", child->tag)))
            robot_lose(robot, "these elements, and all within them, are not carried over",
                       child->tag);
    }
    return sum;
}

static void read_body(Mjcf *mjcf, XmlNode *element, Parent parent) {
    Robot *robot = mjcf->robot;
    const char *name = xml_text(element, "name");
    name = name && *name ? name : robot_format(robot, "body%d", robot->link_count + 1);
    RobotLink *link = robot_add_link(
        robot, element, name, parent.link,
        place_within(parent.frame, mjcf_place(mjcf, (Styled){.element = element}, NULL)));
    if (!link)
        return;
    link->placer = element;
    link->base = parent.frame;
    Parent own = {link->host, NO_PLACE, mjcf_class(mjcf, element, "childclass", parent.defaults)};
    own.link = read_joints(mjcf, element, own);
    link = &robot->links[own.link];
    link->inertial = read_children(mjcf, element, own);
    if (!(link->inertial.mass > 0) && xml_child(element, "inertial"))
        link->inertial = read_inertial(mjcf, xml_child(element, "inertial"));
    if (xml_says(element, "mocap", "true"))
        robot_lose(robot, "mocap bodies are fixed; write `driven: true` to move them", name);
    if (xml_number(mjcf->xml, element, "gravcomp", 0))
        robot_lose(robot, "gravity compensation is lost", name);
}

// What the compiler does to the masses once it has them.
static void adjust_masses(Mjcf *mjcf) {
    Robot *robot = mjcf->robot;
    const XmlNode *compiler = &mjcf->compiler;
    double total = 0, wanted = xml_number(mjcf->xml, compiler, "settotalmass", 0);
    double least_mass = xml_number(mjcf->xml, compiler, "boundmass", 0);
    double least_moment = xml_number(mjcf->xml, compiler, "boundinertia", 0);
    for (RobotLink *link = robot->links; link < robot->links + robot->link_count; link++)
        if (link->element) {
            total += link->inertial.mass = larger(link->inertial.mass, least_mass);
            inertia_mend(&link->inertial.inertia, least_moment,
                         xml_says(compiler, "balanceinertia", "true") ? MEND_BY_MEAN : MEND_NOT);
        }
    for (int k = 0; wanted > 0 && total > 0 && k < robot->link_count; k++)
        robot->links[k].inertial = inertial_scaled(wanted / total, robot->links[k].inertial);
    robot->recomputes_masses = wanted > 0 || xml_says(compiler, "inertiafromgeom", "true");
}

void mjcf_read(Robot *robot, XmlNode *root) {
    Mjcf mjcf = {.robot = robot, .xml = &robot->xml, .root = root, .compiler.tag = "compiler"};
    read_compiler(&mjcf);
    read_options(&mjcf);
    mjcf_read_defaults(&mjcf);
    XML_EACH(world, root, "worldbody")
    read_children(&mjcf, world, (Parent){WORLD, NO_PLACE, mjcf.main});
    adjust_masses(&mjcf);
    mjcf_read_sections(&mjcf);
}
