// MJCF's default classes, and the attributes that many elements share.
#include <string.h>

#include "format/robot/mjcf.h"
#include "math/turns.h"

static const MjcfClass *add_class(Mjcf *mjcf, const XmlNode *element, const char *name,
                                  const MjcfClass *parent) {
    MjcfClass *added = xml_checked(mjcf->xml, ARENA_TAKE(&mjcf->xml->arena, MjcfClass, 1));
    if (++mjcf->class_count > MOST_LINKS)
        xml_fail(mjcf->xml, element, "a file may have %d default classes; merge some", MOST_LINKS);
    if (mjcf->xml->failed)
        return NULL;
    *added = (MjcfClass){name, element, parent, mjcf->classes};
    mjcf->classes = added;
    XML_EACH(child, element, "default")
    add_class(mjcf, child, xml_required(mjcf->xml, child, "class"), added);
    return added;
}

void mjcf_read_defaults(Mjcf *mjcf) {
    XML_EACH(element, mjcf->root, "default") {
        const char *name = xml_text(element, "class");
        mjcf->main = add_class(mjcf, element, name ? name : "main", mjcf->main);
    }
}

const MjcfClass *mjcf_class(Mjcf *mjcf, const XmlNode *element, const char *attribute,
                            const MjcfClass *inherited) {
    const char *name = xml_text(element, attribute);
    if (!name || !*name)
        return inherited;
    const MjcfClass *found = mjcf->classes;
    while (found && strcmp(found->name, name) != 0)
        found = found->previous;
    if (!found && strcmp(name, "main") != 0)
        xml_fail(mjcf->xml, element,
                 "there is no default class \"%.80s\"; add it, or correct the name", name);
    return found ? found : mjcf->main;
}

Styled mjcf_style(Mjcf *mjcf, XmlNode *element, const MjcfClass *inherited) {
    return (Styled){element, mjcf_class(mjcf, element, "class", inherited), element->tag};
}

// The next layer down; its element may be NULL.
static Styled beneath(Styled styled) {
    return (Styled){xml_child(styled.defaults->element, styled.tag), styled.defaults->parent,
                    styled.tag};
}

const XmlNode *styled_holder(Styled styled, const char *name) {
    while (!xml_text(styled.element, name) && styled.defaults)
        styled = beneath(styled);
    return xml_text(styled.element, name) ? styled.element : NULL;
}

const char *styled_text(Styled styled, const char *name, const char *otherwise) {
    const char *text = xml_text(styled_holder(styled, name), name);
    return text ? text : otherwise;
}

int styled_numbers(Mjcf *mjcf, Styled styled, const char *name, int least, int most,
                   double *values) {
    int below =
        styled.defaults ? styled_numbers(mjcf, beneath(styled), name, least, most, values) : 0;
    int own = xml_numbers(mjcf->xml, styled.element, name, least, most, values);
    return own > below ? own : below;
}

double styled_number(Mjcf *mjcf, Styled styled, const char *name, double otherwise) {
    styled_numbers(mjcf, styled, name, 1, 1, &otherwise);
    return otherwise;
}

static Quat turn_of_axes(Robot *robot, const XmlNode *element, Vec3 x, Vec3 y) {
    x = robot_direction(robot, element, x);
    y = robot_direction(robot, element, vec3_add_scaled(y, -vec3_dot(x, y), x));
    Vec3 z = vec3_cross(x, y);
    return quat_of_matrix(&(Mat3){{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}});
}

// False when the element gives no orientation.
static bool read_turn(Mjcf *mjcf, const XmlNode *element, Quat *turn) {
    Robot *robot = mjcf->robot;
    double v[6], unit = robot->radians_per_unit;
    if (xml_numbers(mjcf->xml, element, "euler", 3, 3, v)) {
        *turn = quat_of_euler(mjcf->euler_sequence, vec3_scale(unit, vec3(v[0], v[1], v[2])));
    } else if (xml_numbers(mjcf->xml, element, "axisangle", 4, 4, v)) {
        *turn = quat_exp(
            vec3_scale(unit * v[3], robot_direction(robot, element, vec3(v[0], v[1], v[2]))));
    } else if (xml_numbers(mjcf->xml, element, "xyaxes", 6, 6, v)) {
        *turn = turn_of_axes(robot, element, vec3(v[0], v[1], v[2]), vec3(v[3], v[4], v[5]));
    } else if (xml_numbers(mjcf->xml, element, "zaxis", 3, 3, v)) {
        *turn = quat_from_z(robot_direction(robot, element, vec3(v[0], v[1], v[2])));
    } else if (xml_numbers(mjcf->xml, element, "quat", 4, 4, v)) {
        if (hypot(v[0], vec3_length(vec3(v[1], v[2], v[3]))) > 1e-12)
            *turn = quat_normalize((Quat){v[0], vec3(v[1], v[2], v[3])});
        else
            xml_fail(mjcf->xml, element, "a quaternion cannot be zero; write 1 0 0 0 for no turn");
    } else {
        return false;
    }
    return true;
}

Place mjcf_place(Mjcf *mjcf, Styled styled, double *length) {
    double ends[6];
    if (length && styled_numbers(mjcf, styled, "fromto", 6, 6, ends)) {
        Vec3 to = vec3(ends[3], ends[4], ends[5]),
             span = vec3_sub(vec3(ends[0], ends[1], ends[2]), to);
        *length = vec3_length(span);
        return (Place){vec3_add_scaled(to, 0.5, span),
                       quat_from_z(robot_direction(mjcf->robot, styled.element, span))};
    }
    Place place = NO_PLACE;
    place.position = robot_vector(mjcf->robot, styled_holder(styled, "pos"), "pos", place.position);
    while (!read_turn(mjcf, styled.element, &place.turn) && styled.defaults)
        styled = beneath(styled);
    return place;
}

bool mjcf_limits(Mjcf *mjcf, Styled styled, double limits[2]) {
    const char *limited = styled_text(styled, "limited", "auto");
    limits[0] = limits[1] = 0;
    styled_numbers(mjcf, styled, "range", 2, 2, limits);
    if (strcmp(limited, "false") == 0 || (strcmp(limited, "auto") == 0 && !limits[0] && !limits[1]))
        return false;
    return limits[0] < limits[1] ||
           xml_fail(mjcf->xml, styled.element,
                    "the range %g to %g leaves no room; write the lower end first", limits[0],
                    limits[1]);
}
