// An XML file as a tree that keeps its comments and spacing, so that it can be written again.
// The first error is remembered in `failed`. Functions take a NULL element, and then do nothing.
#pragma once

#include "base/arena.h"

typedef struct XmlAttribute {
    const char *name, *value;
    struct XmlAttribute *next;
} XmlAttribute;

typedef struct XmlNode {
    const char *tag;    // NULL for what lies between tags
    const char *markup; // of that, as written
    XmlAttribute *attributes;
    struct XmlNode *parent, *first, *last, *next;
    const char *path;
    int line;
} XmlNode;

typedef struct XmlFile {
    const char *path;
    struct XmlFile *next;
} XmlFile;

// Start from {.context = CONTEXT}, and end with arena_free.
typedef struct {
    Context *context;
    Arena arena;
    XmlNode top;    // holds the root, and the comments around it
    XmlFile *files; // all that were read
    size_t file_count, byte_count, node_count;
    bool failed;
} Xml;

// Returns the root, or NULL. Under a root with the tag `including`, each <include file=> becomes
// that file's content.
XmlNode *xml_read(Xml *xml, const char *path, const char *including);
bool xml_write(Xml *xml, const char *path);

// Sets the error, with the element's file and line, unless there is one. False.
bool xml_fail(Xml *xml, const XmlNode *element, const char *format, ...) PRINTF_LIKE(3, 4);
// Passes memory on, and notes when there was none.
void *xml_checked(Xml *xml, void *memory);

// The first child, or the next sibling, with this tag; with any for NULL.
XmlNode *xml_child(const XmlNode *element, const char *tag);
XmlNode *xml_next(const XmlNode *element, const char *tag);
#define XML_EACH(child, element, tag)                                                              \
    for (XmlNode * (child) = xml_child(element, tag); (child); (child) = xml_next(child, tag))

bool xml_is(const XmlNode *element, const char *tag);
// An attribute, or NULL; and the same for one that must be there, or "".
const char *xml_text(const XmlNode *element, const char *name);
const char *xml_required(Xml *xml, const XmlNode *element, const char *name);
bool xml_says(const XmlNode *element, const char *name, const char *value);
// Returns how many there are, and leaves the other values alone. An absent attribute has none.
int xml_numbers(Xml *xml, const XmlNode *element, const char *name, int least, int most,
                double *values);
double xml_number(Xml *xml, const XmlNode *element, const char *name, double otherwise);

// Adds a last child, on a line of its own. With a NULL parent that is no error, but adds nothing.
XmlNode *xml_add(Xml *xml, XmlNode *parent, const char *tag);
XmlNode *xml_child_or_add(Xml *xml, XmlNode *parent, const char *tag);
// The value is not copied. NULL removes the attribute.
void xml_set(Xml *xml, XmlNode *element, const char *name, const char *value);
void xml_set_numbers(Xml *xml, XmlNode *element, const char *name, const double *values, int count);
void xml_set_number(Xml *xml, XmlNode *element, const char *name, double value);

// xml_tree.c, for the reader.
XmlNode *xml_append(Xml *xml, XmlNode *parent, XmlNode node);
// To 14 digits, which hides the rounding of changes of frame. NULL: out of memory.
const char *numbers_text(Arena *arena, const double *values, int count, const char *separator);
