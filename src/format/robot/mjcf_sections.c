// The sections of MJCF that name parts of the tree: contact, equality, tendon and actuator.
#include <string.h>

#include "format/robot/mjcf.h"

enum { NOT_FOUND = WORLD - 1 };

static int find_body(Mjcf *mjcf, const XmlNode *element, const char *attribute) {
    const char *name = xml_text(element, attribute);
    const Robot *robot = mjcf->robot;
    for (int k = 0; name && k < robot->link_count; k++)
        if (xml_says(robot->links[k].element, "name", name))
            return k;
    if (name && *name && strcmp(name, "world") != 0)
        robot_lose(mjcf->robot, "what names these bodies, which were not found, is left out", name);
    return name && *name && strcmp(name, "world") != 0 ? NOT_FOUND : WORLD;
}

static int find_geom_link(const Robot *robot, const char *name) {
    for (int k = 0; name && k < robot->geom_count; k++)
        if (robot->geoms[k].name && strcmp(robot->geoms[k].name, name) == 0)
            return robot->geoms[k].link;
    return NOT_FOUND;
}

static bool hold_site(const Robot *robot, const char *name, Tie *tie, int end) {
    for (const Site *site = robot->sites; name && site < robot->sites + robot->site_count; site++)
        if (strcmp(site->name, name) == 0) {
            tie->links[end] = site->link;
            tie->at[end] = site->at;
            return true;
        }
    return false;
}

// The world's geoms are links of their own.
static void read_exclude(Mjcf *mjcf, XmlNode *element) {
    Robot *robot = mjcf->robot;
    int a = find_body(mjcf, element, "body1"), b = find_body(mjcf, element, "body2");
    int low = a < b ? a : b, high = a < b ? b : a;
    if (low >= 0)
        robot_add_pair(robot, low, high, NAN);
    for (int k = 0; low == WORLD && high >= 0 && k < robot->link_count; k++)
        if (robot->links[k].is_scenery)
            robot_add_pair(robot, k, high, NAN);
}

static void read_pair(Mjcf *mjcf, XmlNode *element) {
    Styled styled = mjcf_style(mjcf, element, mjcf->main);
    double friction[5] = {1};
    styled_numbers(mjcf, styled, "friction", 1, 5, friction);
    int a = find_geom_link(mjcf->robot, xml_text(element, "geom1"));
    int b = find_geom_link(mjcf->robot, xml_text(element, "geom2"));
    if (a >= 0 && b >= 0)
        robot_add_pair(mjcf->robot, a, b,
                       styled_number(mjcf, styled, "condim", 3) == 1 ? 0 : larger(friction[0], 0));
    else
        robot_lose(mjcf->robot, "pairs of geoms that were not found are left out",
                   xml_text(element, "geom1"));
}

static const char *name_or(Robot *robot, const XmlNode *element) {
    const char *name = xml_text(element, "name");
    return name && *name ? name : robot_format(robot, "%s%d", element->tag, robot->tie_count + 1);
}

// Both hold the bodies as they are at the start.
static void read_equality(Mjcf *mjcf, XmlNode *element) {
    Robot *robot = mjcf->robot;
    Styled styled = mjcf_style(mjcf, element, mjcf->main);
    styled.tag = "equality";
    Tie tie = {.kind = xml_is(element, "weld") ? TIE_WELD : TIE_BALL,
               .name = name_or(robot, element)};
    double pose[7] = {0};
    xml_numbers(mjcf->xml, element, "relpose", 7, 7, pose);
    bool by_sites = hold_site(robot, xml_text(element, "site1"), &tie, 0) &&
                    hold_site(robot, xml_text(element, "site2"), &tie, 1);
    if (strcmp(styled_text(styled, "active", "true"), "true") != 0 || pose[3] || pose[4] ||
        pose[5] || pose[6] || (tie.kind == TIE_WELD && by_sites) ||
        (!by_sites && !xml_text(element, "body1"))) {
        robot_lose(robot, "these equalities are lost", tie.name);
        return;
    }
    if (!by_sites) {
        tie.links[0] = find_body(mjcf, element, "body1");
        tie.links[1] = find_body(mjcf, element, "body2");
        if (tie.links[0] == NOT_FOUND || tie.links[1] == NOT_FOUND)
            return;
        if (tie.kind == TIE_BALL)
            tie.at[0] = robot_vector(robot, element, "anchor", tie.at[0]);
        tie.at[1] = place_point(place_inverse(robot_world_place(robot, tie.links[1])),
                                place_point(robot_world_place(robot, tie.links[0]), tie.at[0]));
    }
    robot_add_tie(robot, element, tie);
}

// A straight tendon between two sites is a spring, a rod with limits, or both.
static void read_tendon(Mjcf *mjcf, XmlNode *element) {
    Robot *robot = mjcf->robot;
    Styled styled = mjcf_style(mjcf, element, mjcf->main);
    styled.tag = "tendon";
    const XmlNode *first = xml_child(element, NULL), *second = xml_next(first, NULL);
    Tie tie = {.kind = TIE_SPRING,
               .name = name_or(robot, element),
               .stiffness = styled_number(mjcf, styled, "stiffness", 0),
               .damping = styled_number(mjcf, styled, "damping", 0)};
    double rest[2] = {-1, -1};
    bool slack =
        styled_numbers(mjcf, styled, "springlength", 1, 2, rest) == 2 && rest[0] != rest[1];
    if (!hold_site(robot, xml_text(first, "site"), &tie, 0) ||
        !hold_site(robot, xml_text(second, "site"), &tie, 1) || xml_next(second, NULL) || slack ||
        tie.stiffness < 0 || tie.damping < 0 || styled_number(mjcf, styled, "frictionloss", 0)) {
        robot_lose(robot, "these tendons are lost", tie.name);
        return;
    }
    tie.length =
        rest[0] >= 0
            ? rest[0]
            : vec3_length(vec3_sub(place_point(robot_world_place(robot, tie.links[0]), tie.at[0]),
                                   place_point(robot_world_place(robot, tie.links[1]), tie.at[1])));
    if (tie.stiffness || tie.damping)
        robot_add_tie(robot, element, tie);
    tie.kind = TIE_ROD;
    if (mjcf_limits(mjcf, styled, tie.limits))
        robot_add_tie(robot, element, tie);
}

// A scene's inputs are the joints' own torques and forces, as a plain motor's controls are.
static void read_actuator(Mjcf *mjcf, XmlNode *element) {
    Styled styled = mjcf_style(mjcf, element, mjcf->main);
    double gear[6] = {1};
    styled_numbers(mjcf, styled, "gear", 1, 6, gear);
    const char *joint = xml_text(element, "joint");
    if (!xml_is(element, "motor") || !joint)
        robot_lose(mjcf->robot,
                   "actuators are lost; give their effort as the input JOINT.torque or JOINT.force",
                   joint ? joint : xml_text(element, "name"));
    else if (gear[0] != 1 || styled_holder(styled, "ctrlrange") ||
             styled_holder(styled, "forcerange"))
        robot_lose(mjcf->robot,
                   "motors lose their gear and range; the input JOINT.torque is the control times "
                   "the gear",
                   joint);
}

void mjcf_read_sections(Mjcf *mjcf) {
    static const char HANDLED[] = " compiler option default worldbody asset size visual statistic ";
    static const struct {
        const char *section, *tag; // NULL: any
        void (*read)(Mjcf *mjcf, XmlNode *element);
    } READERS[] = {{"contact", "exclude", read_exclude},
                   {"contact", "pair", read_pair},
                   {"equality", "connect", read_equality},
                   {"equality", "weld", read_equality},
                   {"tendon", "spatial", read_tendon},
                   {"actuator", NULL, read_actuator},
                   {NULL, NULL, NULL}};
    Robot *robot = mjcf->robot;
    XML_EACH(section, mjcf->root, NULL) {
        if (strstr(HANDLED, robot_format(robot, " %s ", section->tag)))
            continue;
        XML_EACH(element, section, NULL) {
            int k = 0;
            while (READERS[k].read &&
                   !(xml_is(section, READERS[k].section) && xml_is(element, READERS[k].tag)))
                k++;
            if (READERS[k].read && !mjcf->xml->failed)
                READERS[k].read(mjcf, element);
            else
                robot_lose(robot, "these elements, and all within them, are not carried over",
                           robot_format(robot, "%s/%s", section->tag, element->tag));
        }
    }
}
