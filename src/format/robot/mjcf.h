// MJCF, as MuJoCo's XML reference describes it.
#pragma once

#include "format/robot/robot.h"

// A <default>. What it does not set is its parent's.
typedef struct MjcfClass {
    const char *name;
    const XmlNode *element;
    const struct MjcfClass *parent, *previous; // the second lists them all
} MjcfClass;

// An element, with the defaults that apply to it.
typedef struct {
    XmlNode *element;
    const MjcfClass *defaults; // or NULL
    const char *tag;           // under which they are written
} Styled;

typedef struct {
    Robot *robot;
    Xml *xml;
    XmlNode *root;
    const MjcfClass *classes, *main;
    int class_count;
    const char *euler_sequence;
    XmlNode compiler; // the attributes of all of them, the last winning
} Mjcf;

// mjcf_defaults.c
void mjcf_read_defaults(Mjcf *mjcf);
// The class that this attribute of the element names; or else `inherited`.
const MjcfClass *mjcf_class(Mjcf *mjcf, const XmlNode *element, const char *attribute,
                            const MjcfClass *inherited);
Styled mjcf_style(Mjcf *mjcf, XmlNode *element, const MjcfClass *inherited);
// The element, or else the nearest default, that has the attribute; or NULL.
const XmlNode *styled_holder(Styled styled, const char *name);
const char *styled_text(Styled styled, const char *name, const char *otherwise);
// A shorter list keeps the rest of its defaults. Returns the length of the longest.
int styled_numbers(Mjcf *mjcf, Styled styled, const char *name, int least, int most,
                   double *values);
double styled_number(Mjcf *mjcf, Styled styled, const char *name, double otherwise);
// From `pos` and any form of orientation, or from `fromto`, which also sets `length`.
Place mjcf_place(Mjcf *mjcf, Styled styled, double *length);
// Whether `limited`, or else the presence of a `range`, says so.
bool mjcf_limits(Mjcf *mjcf, Styled styled, double limits[2]);

// mjcf_geoms.c. Adds it if it collides, and returns its share of the link's mass.
Inertial mjcf_read_geom(Mjcf *mjcf, Styled styled, int link, Place frame);
// mjcf_sections.c: what follows the tree, and names its parts.
void mjcf_read_sections(Mjcf *mjcf);
// mjcf_read.c
void mjcf_read(Robot *robot, XmlNode *root);
