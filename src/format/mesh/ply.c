// The vertices and faces of a PLY file. assimp 5.2 cannot serve here: it misreads a binary file
// whose first byte of data is a line feed, reads past the end of a short one, and hangs on a cut
// header.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/mesh/draft.h"

enum { MOST_ELEMENTS = 16, MOST_PROPERTIES = 128, LONGEST_WORD = 64 };

typedef struct {
    const char *names[2];
    int bytes;
    enum { SIGNED, UNSIGNED, FLOATING } kind;
} Type;

static const Type TYPES[] = {
    {{"char", "int8"}, 1, SIGNED},       {{"uchar", "uint8"}, 1, UNSIGNED},
    {{"short", "int16"}, 2, SIGNED},     {{"ushort", "uint16"}, 2, UNSIGNED},
    {{"int", "int32"}, 4, SIGNED},       {{"uint", "uint32"}, 4, UNSIGNED},
    {{"float", "float32"}, 4, FLOATING}, {{"double", "float64"}, 8, FLOATING}};

typedef struct {
    const Type *count; // NULL unless it is a list
    const Type *value;
    int axis;     // of a vertex's place, and then of its colour; otherwise -1
    bool corners; // of a face
} Property;

typedef struct {
    char name[LONGEST_WORD];
    long count;
    Property properties[MOST_PROPERTIES];
    int property_count;
    int axes;     // a bit for each that it has
    double white; // the value of a full colour; 0 when it has none
} Element;

typedef struct {
    const char *at, *end;
    int line;
    bool binary, big_endian;
    Element elements[MOST_ELEMENTS];
    int element_count;
} Ply;

// The next word on this line; empty at its end.
static const char *next_word(Ply *ply, char word[LONGEST_WORD]) {
    ply->at += strspn(ply->at, " \t\r");
    size_t length = strcspn(ply->at, " \t\r\n"),
           kept = length < LONGEST_WORD ? length : LONGEST_WORD - 1;
    memcpy(word, ply->at, kept);
    word[kept] = 0;
    ply->at += length;
    return word;
}

static bool next_line(Ply *ply) {
    ply->at += strcspn(ply->at, "\n");
    bool more = *ply->at == '\n';
    ply->at += more;
    ply->line++;
    return more;
}

static const Type *find_type(const char *name) {
    for (const Type *type = TYPES; type < TYPES + sizeof TYPES / sizeof *TYPES; type++)
        if (strcmp(name, type->names[0]) == 0 || strcmp(name, type->names[1]) == 0)
            return type;
    return NULL;
}

static bool read_property(Ply *ply, Element *element) {
    char word[LONGEST_WORD];
    Property property = {.axis = -1};
    if (strcmp(next_word(ply, word), "list") == 0) {
        if (!(property.count = find_type(next_word(ply, word))))
            return false;
        next_word(ply, word);
    }
    property.value = find_type(word);
    if (!property.value || !*next_word(ply, word) || element->property_count == MOST_PROPERTIES)
        return false;
    if (strcmp(element->name, "vertex") == 0 && !word[1] && strchr("xyz", *word) &&
        !property.count) {
        property.axis = *word - 'x';
        element->axes |= 1 << property.axis;
    }
    static const char *const COLOURS[] = {"red", "green", "blue"};
    for (int k = 0; k < 3; k++)
        if (strcmp(element->name, "vertex") == 0 && strcmp(word, COLOURS[k]) == 0) {
            property.axis = 3 + k;
            element->white = property.value->kind == FLOATING ? 1
                             : property.value->bytes == 2     ? UINT16_MAX
                                                              : UINT8_MAX;
        }
    property.corners = strcmp(element->name, "face") == 0 && property.count &&
                       (strcmp(word, "vertex_indices") == 0 || strcmp(word, "vertex_index") == 0);
    element->properties[element->property_count++] = property;
    return true;
}

static bool read_declaration(Ply *ply, const char *keyword) {
    char word[LONGEST_WORD], *end;
    if (strcmp(keyword, "format") == 0) {
        ply->big_endian = strcmp(next_word(ply, word), "binary_big_endian") == 0;
        ply->binary = ply->big_endian || strcmp(word, "binary_little_endian") == 0;
        return ply->binary || strcmp(word, "ascii") == 0;
    }
    if (strcmp(keyword, "element") == 0 && ply->element_count < MOST_ELEMENTS) {
        Element *element = &ply->elements[ply->element_count++];
        next_word(ply, element->name);
        element->count = strtol(next_word(ply, word), &end, 10);
        return *word && !*end && element->count >= 0;
    }
    if (strcmp(keyword, "property") == 0)
        return ply->element_count && read_property(ply, &ply->elements[ply->element_count - 1]);
    return !*keyword || strcmp(keyword, "comment") == 0 || strcmp(keyword, "obj_info") == 0;
}

static bool read_header(const Draft *draft, Ply *ply) {
    char keyword[LONGEST_WORD];
    if (strcmp(next_word(ply, keyword), "ply") != 0)
        return FAIL_DAMAGED(draft, "it does not begin with `ply`");
    while (next_line(ply)) {
        if (strcmp(next_word(ply, keyword), "end_header") == 0) {
            next_line(ply);
            return true;
        }
        if (!read_declaration(ply, keyword))
            return FAIL_DAMAGED(draft, "line %d of its header is not understood", ply->line);
    }
    return FAIL_DAMAGED(draft, "it is cut short before `end_header`");
}

static double decode(const Type *type, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << (8 * type->bytes - 1);
    if (type->kind != FLOATING)
        return (double)bits - (type->kind == SIGNED && bits & sign ? 2 * (double)sign : 0);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return type->bytes == 4 ? narrow.value : wide.value;
}

// A word that is no number, as some write for a missing normal, is NaN.
static bool read_value(const Draft *draft, Ply *ply, const Type *type, double *value) {
    char word[LONGEST_WORD];
    if (ply->binary && ply->end - ply->at >= type->bytes) {
        uint64_t bits = 0;
        for (int k = 0; k < type->bytes; k++)
            bits = bits << 8 | (unsigned char)ply->at[ply->big_endian ? k : type->bytes - 1 - k];
        ply->at += type->bytes;
        *value = decode(type, bits);
        return true;
    }
    while (!ply->binary && !*next_word(ply, word) && next_line(ply))
        ;
    if (ply->binary || !*word)
        return FAIL_DAMAGED(draft, "it is cut short: it holds less than its header says");
    if (!text_to_number(word, value))
        *value = NAN;
    return true;
}

static bool is_index(double value, double count) {
    return value >= 0 && value < count && value == floor(value);
}

static bool read_list(Draft *draft, Ply *ply, const Property *property) {
    double length, value;
    if (!read_value(draft, ply, property->count, &length))
        return false;
    if (!is_index(length, (double)(ply->end - ply->at) + 1))
        return FAIL_DAMAGED(draft, "a list has the length %g", length);
    ArenaMark mark = arena_mark(&draft->scratch);
    int *corners = ARENA_TAKE(&draft->scratch, int, length), count = 0;
    if (!corners)
        return FAIL_MEMORY(draft->context);
    for (int k = 0; k < (int)length; k++) {
        if (!read_value(draft, ply, property->value, &value))
            return false;
        if (property->corners && !is_index(value, draft->point_count))
            return FAIL_DAMAGED(draft, "a face names point %g, of %d", value, draft->point_count);
        if (property->corners)
            corners[count++] = (int)value;
    }
    bool added = draft_add_polygon(draft, corners, count);
    arena_release(&draft->scratch, mark);
    return added;
}

static bool read_item(Draft *draft, Ply *ply, const Element *element) {
    double values[7] = {0}; // one that is not wanted, then x, y and z, then a colour
    for (int k = 0; k < element->property_count; k++) {
        const Property *property = &element->properties[k];
        if (property->count ? !read_list(draft, ply, property)
                            : !read_value(draft, ply, property->value, &values[property->axis + 1]))
            return false;
    }
    if (element->axes && !draft_add_point(draft, vec3(values[1], values[2], values[3])))
        return false;
    if (element->white > 0)
        draft_paint_point(draft,
                          vec3_scale(1 / element->white, vec3(values[4], values[5], values[6])));
    return true;
}

// Lines may end with a carriage return alone. Binary data follow the header's last one.
static void mend_line_ends(Draft *draft) {
    const char *last = strstr(draft->bytes, "\rend_header\r");
    size_t size = last && strstr(draft->bytes, "\rformat binary")
                      ? (size_t)(last - draft->bytes) + strlen("\rend_header\r")
                      : draft->size;
    for (size_t k = 0; last && k < size; k++)
        draft->bytes[k] = draft->bytes[k] == '\r' ? '\n' : draft->bytes[k];
}

bool read_ply(Draft *draft) {
    Ply *ply = ARENA_NEW(&draft->scratch, Ply, 1);
    if (!ply)
        return FAIL_MEMORY(draft->context);
    mend_line_ends(draft);
    ply->at = draft->bytes, ply->end = draft->bytes + draft->size, ply->line = 1;
    if (!read_header(draft, ply))
        return false;
    for (const Element *element = ply->elements; element < ply->elements + ply->element_count;
         element++) {
        if (strcmp(element->name, "vertex") == 0 && element->axes != 7)
            return FAIL_DAMAGED(draft, "its vertices lack x, y or z");
        if (strcmp(element->name, "tristrips") == 0 && element->count)
            return FAIL_DAMAGED(draft, "it holds triangle strips in place of faces");
        for (long k = 0; element->property_count && k < element->count; k++)
            if (!read_item(draft, ply, element))
                return false;
    }
    return true;
}
