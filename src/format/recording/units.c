#include "format/recording/units.h"

#include <math.h>
#include <string.h>

// Each list has a space before and after every word.
static const struct {
    const char *spellings;
    Unit unit;
} UNITS[] = {
    {" - 1 ", {QUANTITY_NONE, 1}},
    {" s sec secs second seconds ", {QUANTITY_TIME, 1}},
    {" ms msec millisecond milliseconds ", {QUANTITY_TIME, 1e-3}},
    {" us \u00b5s \u03bcs microseconds ", {QUANTITY_TIME, 1e-6}},
    {" ns nanoseconds ", {QUANTITY_TIME, 1e-9}},
    {" min minutes ", {QUANTITY_TIME, 60}},
    {" h hours ", {QUANTITY_TIME, 3600}},
    {" m metre metres meter meters ", {QUANTITY_LENGTH, 1}},
    {" km ", {QUANTITY_LENGTH, 1e3}},
    {" cm centimetres centimeters ", {QUANTITY_LENGTH, 1e-2}},
    {" mm millimetres millimeters ", {QUANTITY_LENGTH, 1e-3}},
    {" um \u00b5m \u03bcm ", {QUANTITY_LENGTH, 1e-6}},
    {" in inch inches ", {QUANTITY_LENGTH, 0.0254}},
    {" ft foot feet ", {QUANTITY_LENGTH, 0.3048}},
    {" rad radian radians ", {QUANTITY_ANGLE, 1}},
    {" mrad ", {QUANTITY_ANGLE, 1e-3}},
    {" deg degree degrees \u00b0 ", {QUANTITY_ANGLE, M_PI / 180}},
    {" rev turns ", {QUANTITY_ANGLE, 2 * M_PI}},
    {" rpm ", {QUANTITY_SPIN, M_PI / 30}},
    {" N newton newtons ", {QUANTITY_FORCE, 1}},
    {" mN ", {QUANTITY_FORCE, 1e-3}},
    {" kN ", {QUANTITY_FORCE, 1e3}},
    {" Nm N.m N*m N-m N\u00b7m ", {QUANTITY_TORQUE, 1}},
    {" Nmm N.mm N*mm N-mm N\u00b7mm mNm ", {QUANTITY_TORQUE, 1e-3}},
    {" kg ", {QUANTITY_MASS, 1}},
    {" g ", {QUANTITY_MASS, 1e-3}},
};

const char *const TIME_NAMES[] = {"t", "time", "t_s", "time_s", "timestamp", "datetime", NULL};

typedef int CompareText(const char *, const char *, size_t);

static bool list_has(const char *list, const char *word, size_t length, CompareText *compare) {
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strcspn(at + 1, " ") == length && compare(at + 1, word, length) == 0)
            return true;
    return false;
}

static Unit simple_unit(const char *text, size_t length) {
    char word[16];
    size_t size = 0;
    for (size_t i = 0; i < length && size < sizeof word; i++)
        if (text[i] != ' ')
            word[size++] = text[i];
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        Unit unit = UNITS[i].unit;
        // Case tells mN from MN, and Nm from nm.
        bool by_case = unit.quantity == QUANTITY_FORCE || unit.quantity == QUANTITY_TORQUE;
        if (list_has(UNITS[i].spellings, word, size, by_case ? strncmp : strncasecmp))
            return unit;
    }
    return (Unit){0};
}

Unit unit_parse(const char *text) {
    const char *slash = strchr(text, '/');
    if (!slash)
        return simple_unit(text, strlen(text));
    Unit above = simple_unit(text, (size_t)(slash - text));
    Unit below = simple_unit(slash + 1, strlen(slash + 1));
    if (below.quantity != QUANTITY_TIME ||
        (above.quantity != QUANTITY_LENGTH && above.quantity != QUANTITY_ANGLE))
        return (Unit){0};
    return (Unit){above.quantity == QUANTITY_LENGTH ? QUANTITY_SPEED : QUANTITY_SPIN,
                  above.factor / below.factor};
}

void unit_convert(double factor, double *values, size_t count) {
    double divisor = round(1 / factor);
    bool divides = fabs(divisor * factor - 1) < 1e-15;
    for (size_t i = 0; factor != 1 && i < count; i++)
        values[i] = divides ? values[i] / divisor : values[i] * factor;
}

bool header_split(Arena *arena, const char *header, const char **name, const char **unit) {
    size_t length = strlen(header);
    char last = length ? header[length - 1] : '\0';
    bool bracketed = last == ')' || last == ']';
    const char *mark = bracketed ? strrchr(header, last == ')' ? '(' : '[') : strchr(header, '/');
    *name = header;
    *unit = NULL;
    if (!mark || mark == header || (!bracketed && !unit_parse(mark + 1).factor))
        return true;
    int name_length = (int)(mark - header);
    while (name_length > 1 && strchr(" \t\r\n_", header[name_length - 1]))
        name_length--;
    *name = arena_format(arena, "%.*s", name_length, header);
    *unit = arena_format(arena, "%.*s", (int)strlen(mark + 1) - bracketed, mark + 1);
    return *name && *unit;
}

static bool has_ending(const char *name, const char *endings) {
    const char *dot = strrchr(name, '.');
    return dot && list_has(endings, dot + 1, strlen(dot + 1), strncasecmp);
}

bool name_is_state(const char *name) {
    return has_ending(name, " x y z qw qx qy qz vx vy vz wx wy wz angle rate offset ");
}

bool name_is_input(const char *name) {
    return has_ending(name, " fx fy fz tx ty tz force torque ");
}

bool name_is_cloud(const char *name) {
    return has_ending(name, " points velocities forces ");
}

bool name_is_cloud_input(const char *name) {
    return has_ending(name, " forces ");
}

bool name_is_time(const char *name) {
    const char *const *known = TIME_NAMES;
    while (*known && strcasecmp(name, *known) != 0)
        known++;
    return *known != NULL;
}
