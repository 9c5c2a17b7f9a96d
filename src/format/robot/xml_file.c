// Reads XML through expat, and writes it.
#include <errno.h>
#include <expat.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/output_file.h"
#include "format/robot/xml.h"
#include "format/scene/paths.h"

enum { MOST_BYTES = 64 << 20, MOST_NODES = 2000000, MOST_DEPTH = 1000, MOST_FILES = 1000 };
enum { MOST_INCLUDE_DEPTH = 32 };

typedef struct Parse {
    Xml *xml;
    XML_Parser parser;
    const char *path;
    struct stat file;
    const struct Parse *includer; // or NULL
    XmlNode *open;                // takes what comes next
    int depth, own_depth;         // in the whole tree, and in this file
    int include_depth;            // own_depth of an <include> that is open; or 0
    const char *including;
} Parse;

static void parse_file(Parse *parse, const XmlNode *mention);

static XmlNode here(const Parse *parse) {
    return (XmlNode){.path = parse->path, .line = (int)XML_GetCurrentLineNumber(parse->parser)};
}

static const char *copy(Xml *xml, const char *text, int length) {
    return xml_checked(xml, arena_format(&xml->arena, "%.*s", length, text));
}

// False, with the parser stopped, once anything has failed.
static bool count_node(Parse *parse) {
    XmlNode place = here(parse);
    if (++parse->xml->node_count > MOST_NODES)
        xml_fail(parse->xml, &place,
                 "there are over %d tags, attributes and texts; split the model", MOST_NODES);
    if (parse->xml->failed)
        XML_StopParser(parse->parser, XML_FALSE);
    return !parse->xml->failed;
}

// The file is looked for beside the main one, and then beside the one that names it.
static void include_file(Parse *parse, const XmlNode *element) {
    Xml *xml = parse->xml;
    const Parse *main_file = parse;
    int nesting = 1;
    for (; main_file->includer; nesting++)
        main_file = main_file->includer;
    const char *file = xml_required(xml, element, "file");
    const char *path = path_beside(&xml->arena, main_file->path, file);
    if (path && access(path, F_OK) != 0)
        path = path_beside(&xml->arena, parse->path, file);
    if (nesting > MOST_INCLUDE_DEPTH || xml->file_count > MOST_FILES)
        xml_fail(xml, element,
                 "there are over %d includes, or over %d within one another; merge some",
                 MOST_FILES, MOST_INCLUDE_DEPTH);
    Parse inner = {.xml = xml,
                   .path = xml_checked(xml, (void *)path),
                   .includer = parse,
                   .open = parse->open,
                   .depth = parse->depth,
                   .including = parse->including};
    if (!xml->failed)
        parse_file(&inner, element);
}

// The root of an included file only wraps its content.
static bool is_dropped(const Parse *parse) {
    return parse->include_depth || (parse->includer && parse->own_depth == 1);
}

static void on_start(void *state, const char *tag, const char **attributes) {
    Parse *parse = state;
    Xml *xml = parse->xml;
    XmlNode element = here(parse);
    parse->own_depth++;
    element.tag = copy(xml, tag, -1);
    for (XmlAttribute **link = &element.attributes; count_node(parse) && *attributes;
         attributes += 2, link = *link ? &(*link)->next : link)
        if ((*link = xml_checked(xml, ARENA_NEW(&xml->arena, XmlAttribute, 1))))
            **link =
                (XmlAttribute){copy(xml, attributes[0], -1), copy(xml, attributes[1], -1), NULL};
    if (xml->failed || is_dropped(parse))
        return;
    if (strncmp(tag, "xacro:", strlen("xacro:")) == 0) {
        xml_fail(xml, &element,
                 "<%.80s> is a macro; expand the file first: xacro IN.xacro -o OUT.urdf", tag);
    } else if (strcmp(tag, "include") == 0 &&
               xml_is(xml_child(&xml->top, NULL), parse->including)) {
        parse->include_depth = parse->own_depth;
        include_file(parse, &element);
    } else if (++parse->depth > MOST_DEPTH) {
        xml_fail(xml, &element, "elements are nested over %d deep; shorten the chain", MOST_DEPTH);
    } else {
        parse->open = xml_append(xml, parse->open, element);
    }
}

static void on_end(void *state, const char *tag) {
    Parse *parse = state;
    (void)tag;
    if (!parse->xml->failed && !is_dropped(parse)) {
        parse->open = parse->open->parent;
        parse->depth--;
    }
    if (parse->own_depth-- == parse->include_depth)
        parse->include_depth = 0;
}

static void on_other(void *state, const char *text, int length) {
    Parse *parse = state;
    if (!count_node(parse) || parse->include_depth || (parse->includer && !parse->own_depth))
        return;
    const char *markup = copy(parse->xml, text, length);
    if (markup)
        xml_append(parse->xml, parse->open, (XmlNode){.markup = markup});
}

// Taken so that it is not kept: what is written is always UTF-8.
static void on_declaration(void *state, const char *version, const char *encoding, int alone) {
    (void)state, (void)version, (void)encoding, (void)alone;
}

// Entities can make a small file expand without bound, or read another.
static void on_doctype(void *state, const char *name, const char *system, const char *public_id,
                       int has_declarations) {
    Parse *parse = state;
    XmlNode place = here(parse);
    (void)name, (void)system, (void)public_id;
    if (has_declarations)
        xml_fail(parse->xml, &place,
                 "a DOCTYPE that declares entities is not read; write their values in place");
    count_node(parse);
}

static void on_doctype_end(void *state) {
    (void)state;
}

// The parser of ROS and MuJoCo allows two things that XML does not, and files rely on both: "--"
// within a comment, and text before the declaration.
static void excuse_habits(char *text) {
    for (char *at = text, *end; (at = strstr(at, "<!--")) && (end = strstr(at + 4, "-->"));
         at = end)
        for (at += 4; at < end; at++)
            if (*at == '-' && at[1] == '-')
                *at = '=';
    char *declaration = strstr(text, "<?xml "),
         *end = declaration ? strstr(declaration, "?>") : NULL;
    if (end && declaration > text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0))
        for (; declaration < end + 2; declaration++)
            *declaration = *declaration == '\n' ? '\n' : ' ';
}

// Writers declare "ASCII", "utf8" and more names that expat refuses and that ROS and MuJoCo ignore.
// NULL has it follow the declaration; it follows a byte order mark in any case.
static const char *encoding_of(const char *text) {
    const char *latin = strcasestr(text, "ISO-8859-1"), *end = strstr(text, "?>");
    return latin && end && latin < end ? NULL : "UTF-8";
}

// NULL on failure; free it otherwise.
static char *load_bytes(Parse *parse, const XmlNode *mention, size_t *size) {
    Xml *xml = parse->xml;
    if (stat(parse->path, &parse->file) != 0 || !S_ISREG(parse->file.st_mode) ||
        access(parse->path, R_OK) != 0)
        return xml_fail(xml, mention, "%s cannot be read (%s); check the path", parse->path,
                        parse->file.st_mode && !S_ISREG(parse->file.st_mode) ? "it is not a file"
                                                                             : strerror(errno)),
               NULL;
    for (const Parse *outer = parse->includer; outer; outer = outer->includer)
        if (outer->file.st_dev == parse->file.st_dev && outer->file.st_ino == parse->file.st_ino)
            return xml_fail(xml, mention, "%s includes itself, in a circle; remove this include",
                            parse->path),
                   NULL;
    if ((xml->byte_count += (size_t)parse->file.st_size) > MOST_BYTES)
        return xml_fail(xml, mention, "%s makes the model larger than %d MB; split it", parse->path,
                        MOST_BYTES >> 20),
               NULL;
    FILE *stream = fopen(parse->path, "rbe");
    char *bytes = xml_checked(xml, stream ? calloc((size_t)parse->file.st_size + 1, 1) : NULL);
    *size = bytes ? fread(bytes, 1, (size_t)parse->file.st_size, stream) : 0;
    if (stream)
        fclose(stream);
    return bytes;
}

static void parse_file(Parse *parse, const XmlNode *mention) {
    Xml *xml = parse->xml;
    size_t size = 0;
    char *bytes = load_bytes(parse, mention, &size);
    XmlFile *file = xml_checked(xml, ARENA_NEW(&xml->arena, XmlFile, 1));
    parse->parser = bytes && file ? xml_checked(xml, XML_ParserCreate(encoding_of(bytes))) : NULL;
    if (parse->parser) {
        *file = (XmlFile){parse->path, xml->files};
        xml->files = file;
        xml->file_count++;
        excuse_habits(bytes);
        XML_SetUserData(parse->parser, parse);
        XML_SetElementHandler(parse->parser, on_start, on_end);
        XML_SetDefaultHandler(parse->parser, on_other);
        XML_SetXmlDeclHandler(parse->parser, on_declaration);
        XML_SetDoctypeDeclHandler(parse->parser, on_doctype, on_doctype_end);
        if (XML_Parse(parse->parser, bytes, (int)size, true) != XML_STATUS_OK) {
            XmlNode place = here(parse);
            if (XML_GetErrorCode(parse->parser) == XML_ERROR_NO_MEMORY)
                xml_checked(xml, NULL);
            xml_fail(xml, &place, "this is not valid XML (%s); correct it, and save it as UTF-8",
                     XML_ErrorString(XML_GetErrorCode(parse->parser)));
        }
        XML_ParserFree(parse->parser);
    }
    free(bytes);
}

XmlNode *xml_read(Xml *xml, const char *path, const char *including) {
    parse_file(&(Parse){.xml = xml, .path = path, .open = &xml->top, .including = including}, NULL);
    return xml->failed ? NULL : xml_child(&xml->top, NULL);
}

// XML has no spelling for other control characters.
static void print_value(FILE *stream, const char *text) {
    for (; *text; text++)
        if (strchr("&<>\"\t\n\r", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '_' : *text, stream);
}

static void print_node(FILE *stream, const XmlNode *node) {
    if (!node->tag) {
        fputs(node->markup, stream);
        return;
    }
    fprintf(stream, "<%s", node->tag);
    for (const XmlAttribute *own = node->attributes; own; own = own->next) {
        fprintf(stream, " %s=\"", own->name);
        print_value(stream, own->value);
        fputc('"', stream);
    }
    fputs(node->first ? ">" : "/>", stream);
    for (const XmlNode *child = node->first; child; child = child->next)
        print_node(stream, child);
    if (node->first)
        fprintf(stream, "</%s>", node->tag);
}

bool xml_write(Xml *xml, const char *path) {
    OutputFile file;
    if (xml->failed || !output_open(xml->context, &file, path))
        return false;
    const XmlNode *first = xml->top.first;
    fputs("<?xml version=\"1.0\"?>", file.stream);
    if (first && (first->tag || !strchr("\r\n", *first->markup)))
        fputc('\n', file.stream);
    for (const XmlNode *node = first; node; node = node->next)
        print_node(file.stream, node);
    return output_commit(xml->context, &file);
}
