#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "format/robot/xml.h"

static const char SPACES[] = " \t\r\n";

bool xml_fail(Xml *xml, const XmlNode *element, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (!xml->failed && element)
        (void)FAIL_INPUT(xml->context, "%s:%d: %s", element->path, element->line, message);
    else if (!xml->failed)
        (void)FAIL_INPUT(xml->context, "%s", message);
    xml->failed = true;
    return false;
}

void *xml_checked(Xml *xml, void *memory) {
    if (!memory && !xml->failed)
        xml->failed = !FAIL_MEMORY(xml->context);
    return memory;
}

bool xml_is(const XmlNode *element, const char *tag) {
    return element && element->tag && (!tag || strcmp(element->tag, tag) == 0);
}

static XmlNode *first_from(XmlNode *node, const char *tag) {
    while (node && !xml_is(node, tag))
        node = node->next;
    return node;
}

XmlNode *xml_child(const XmlNode *element, const char *tag) {
    return element ? first_from(element->first, tag) : NULL;
}

XmlNode *xml_next(const XmlNode *element, const char *tag) {
    return element ? first_from(element->next, tag) : NULL;
}

const char *xml_text(const XmlNode *element, const char *name) {
    for (const XmlAttribute *own = element ? element->attributes : NULL; own; own = own->next)
        if (strcmp(own->name, name) == 0)
            return own->value;
    return NULL;
}

const char *xml_required(Xml *xml, const XmlNode *element, const char *name) {
    const char *text = xml_text(element, name);
    if (element && (!text || !*text))
        xml_fail(xml, element, "<%s> has no %s; add %s=\"...\"", element->tag, name, name);
    return text ? text : "";
}

bool xml_says(const XmlNode *element, const char *name, const char *value) {
    const char *text = xml_text(element, name);
    return text && strcmp(text, value) == 0;
}

int xml_numbers(Xml *xml, const XmlNode *element, const char *name, int least, int most,
                double *values) {
    const char *text = xml_text(element, name);
    int count = 0;
    for (const char *at = text; at && *(at += strspn(at, SPACES)); count++) {
        char word[128];
        size_t length = strcspn(at, SPACES);
        double value = NAN;
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (length >= sizeof word || !text_to_number(word, &value) || !(fabs(value) < 1e100)) {
            xml_fail(xml, element, "%s=\"%.80s\" in <%s> is not made of numbers; %s", name, text,
                     element->tag,
                     strchr(text, '$') ? "expand it first: xacro IN.xacro -o OUT.urdf"
                                       : "write finite ones, with decimal points and spaces");
            return 0;
        }
        if (count < most)
            values[count] = value;
        at += length;
    }
    if (count && (count < least || count > most)) {
        xml_fail(xml, element, "%s=\"%.80s\" in <%s> has %d numbers; write %s%d", name, text,
                 element->tag, count,
                 least == most   ? ""
                 : count < least ? "at least "
                                 : "at most ",
                 count < least ? least : most);
        return 0;
    }
    return count;
}

double xml_number(Xml *xml, const XmlNode *element, const char *name, double otherwise) {
    xml_numbers(xml, element, name, 1, 1, &otherwise);
    return otherwise;
}

XmlNode *xml_append(Xml *xml, XmlNode *parent, XmlNode node) {
    XmlNode *added = parent ? xml_checked(xml, ARENA_TAKE(&xml->arena, XmlNode, 1)) : NULL;
    if (!added)
        return NULL;
    *added = node;
    added->parent = parent;
    *(parent->last ? &parent->last->next : &parent->first) = added;
    return parent->last = added;
}

static const char *line_break(Xml *xml, const XmlNode *parent) {
    int depth = 0;
    for (; parent && parent->tag; parent = parent->parent)
        depth++;
    return xml_checked(xml, arena_format(&xml->arena, "\n%*s", 2 * depth, ""));
}

XmlNode *xml_add(Xml *xml, XmlNode *parent, const char *tag) {
    if (!parent)
        return NULL;
    const char *opening = line_break(xml, parent), *closing = line_break(xml, parent->parent);
    XmlNode *last = parent->last;
    if (last && !last->tag && !last->markup[strspn(last->markup, SPACES)])
        last->markup = "";
    if (!opening || !closing)
        return NULL;
    xml_append(xml, parent, (XmlNode){.markup = opening});
    XmlNode *added =
        xml_append(xml, parent, (XmlNode){.tag = tag, .path = parent->path, .line = parent->line});
    xml_append(xml, parent, (XmlNode){.markup = closing});
    return added;
}

XmlNode *xml_child_or_add(Xml *xml, XmlNode *parent, const char *tag) {
    XmlNode *child = xml_child(parent, tag);
    return child ? child : xml_add(xml, parent, tag);
}

void xml_set(Xml *xml, XmlNode *element, const char *name, const char *value) {
    if (!element)
        return;
    XmlAttribute **link = &element->attributes;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!value)
        *link = *link ? (*link)->next : NULL;
    else if (*link || (*link = xml_checked(xml, ARENA_NEW(&xml->arena, XmlAttribute, 1))))
        **link = (XmlAttribute){name, value, (*link)->next};
}

const char *numbers_text(Arena *arena, const double *values, int count, const char *separator) {
    char *text = arena_zeroed(arena, (size_t)count + 1, NUMBER_TEXT_SIZE + strlen(separator));
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = fmax(largest, fabs(values[k]));
    char *end = text;
    for (int k = 0; text && k < count; k++) {
        double value = fabs(values[k]) > 1e-15 * largest ? values[k] : 0;
        double scale = value ? pow(10, 13 - floor(log10(fabs(value)))) : 1;
        end = stpcpy(end, k ? separator : "");
        end += text_from_number(scale >= 1 && scale <= 1e22 ? round(value * scale) / scale : value,
                                end);
    }
    return text;
}

void xml_set_numbers(Xml *xml, XmlNode *element, const char *name, const double *values,
                     int count) {
    xml_set(xml, element, name,
            xml_checked(xml, (void *)numbers_text(&xml->arena, values, count, " ")));
}

void xml_set_number(Xml *xml, XmlNode *element, const char *name, double value) {
    xml_set_numbers(xml, element, name, &value, 1);
}
