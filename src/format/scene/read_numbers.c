// Physical numbers in each of their forms, and the `parameters` block.
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "format/scene/reader.h"

enum { LONGEST_PARAMETER_CHAIN = 100 };

static const struct {
    double min, max;
    const char *demand;
} DOMAINS[] = {[DOMAIN_ANY] = {-INFINITY, INFINITY, "finite"},
               [DOMAIN_NOT_NEGATIVE] = {0, INFINITY, "zero or more"},
               [DOMAIN_POSITIVE] = {0, INFINITY, "greater than zero"},
               [DOMAIN_ZERO_TO_ONE] = {0, 1, "between 0 and 1"}};

// NaN, a value that is not given, passes.
static bool outside(Domain domain, double value) {
    return isinf(value) || value < DOMAINS[domain].min || value > DOMAINS[domain].max ||
           (domain == DOMAIN_POSITIVE && value == 0);
}

static Number plain_number(const char *name, double value) {
    return (Number){
        .name = name, .unit = "", .value = value, .min = -INFINITY, .max = INFINITY, .scale = 1};
}

static bool add_number(Reader *reader, Number number, NumberOrigin origin, NumberId *id) {
    Scene *scene = reader->scene;
    int count = scene->number_count + 1;
    if (!number.name || !ARRAY_RESERVE(scene->numbers, reader->number_capacity, count) ||
        !ARRAY_RESERVE(reader->stored->origins, reader->origin_capacity, count))
        return FAIL_MEMORY(reader->source->context);
    *id = scene->number_count++;
    number.line = origin.node ? origin.node->line : 1;
    scene->numbers[*id] = number;
    reader->stored->origins[*id] = origin;
    return true;
}

// A number that is both positive and at most 1 is DOMAIN_POSITIVE with that maximum.
static void narrow(Number *number, Use use) {
    if (!*number->unit)
        number->unit = use.unit;
    if (use.domain == DOMAIN_POSITIVE ||
        (number->domain != DOMAIN_POSITIVE && use.domain > number->domain))
        number->domain = use.domain;
    number->min = fmax(number->min, DOMAINS[use.domain].min);
    number->max = fmin(number->max, DOMAINS[use.domain].max);
}

bool add_default(Reader *reader, const char *name, Use use, double value, NumberId *id) {
    Number number = plain_number(name, value);
    narrow(&number, use);
    return add_number(reader, number, (NumberOrigin){.used = true}, id);
}

static bool check_value(Reader *reader, const Node *node, const Number *number, double value,
                        Domain domain) {
    if (!outside(domain, value))
        return true;
    char text[NUMBER_TEXT_SIZE];
    text_from_number(value, text);
    if (number->named)
        return FAIL_AT(reader->source, node,
                       "the parameter \"%s\" is %s, but must be %s here; change it on line %d",
                       number->name, text, DOMAINS[domain].demand, number->line);
    return FAIL_AT(reader->source, node, "\"%s\" is impossible; make it %s", text,
                   DOMAINS[domain].demand);
}

// Checks the number's written values against one use of it, at `node`. A table's cells are checked
// when a trajectory needs them, so that a bad row can be left out.
static bool apply_use(Reader *reader, const Node *node, Use use, NumberId id) {
    Number *number = &reader->scene->numbers[id];
    NumberOrigin *origin = &reader->stored->origins[id];
    Number before = *number;
    narrow(number, use);
    if (origin->used && number->domain == before.domain && number->max == before.max)
        return true; // an earlier use was as strict
    origin->used = true;
    if (!check_value(reader, node, number, number->value, use.domain))
        return false;
    for (int i = 0; i < number->group_value_count; i++)
        if (!check_value(reader, node, number, number->group_values[i].value, use.domain))
            return false;
    if (number->min >= number->max)
        return FAIL_AT(reader->source, node,
                       "`min` and `max` leave no room to fit a value that is %s; widen them",
                       DOMAINS[use.domain].demand);
    return true;
}

int written_length(const Node *node) {
    const Node *list = node && node->kind == NODE_MAP ? node_get(node, "fit") : node;
    return list && list->kind == NODE_LIST ? list->count : -1;
}

// A bound or a group's value: one constant for every component of `fit`, or a list of one for each.
static bool pick_component(Reader *reader, const Node *fit, int component, const Node **node) {
    if (!*node || (*node)->kind != NODE_LIST)
        return true;
    if ((*node)->count != written_length(fit))
        return FAIL_AT(reader->source, *node,
                       "this list does not match the guess; write one number, or one for each "
                       "number of `fit`");
    *node = (*node)->items[component];
    return true;
}

static bool read_bound(Reader *reader, const Node *fit, const char *key, int component,
                       double *bound) {
    const Node *node = node_get(fit, key);
    if (!pick_component(reader, fit, component, &node))
        return false;
    if (node_is_null(node))
        return true;
    if (!node_is_infinite(node))
        return read_constant(reader, node, bound);
    *bound = *node->text == '-' ? -INFINITY : INFINITY;
    return true;
}

static bool read_guess(Reader *reader, const Node *node, const Number *number, double *guess) {
    if (!read_constant(reader, node, guess))
        return false;
    return (*guess >= number->min && *guess <= number->max) ||
           FAIL_AT(reader->source, node,
                   "the guess \"%s\" is %s; move it between the bounds, or widen them", node->text,
                   *guess < number->min ? "below `min`" : "above `max`");
}

static bool read_groups(Reader *reader, const Node *fit, int component, Number *number) {
    const Node *per = node_get(fit, "per"), *values = node_get(fit, "values");
    if (per && strcmp(per->text, "trajectory") == 0)
        number->per = per->text;
    else if (!read_table_column(reader, per, &number->per))
        return false;
    if (!values)
        return true;
    if (!require_key(reader->source, fit, "per", "trajectory") ||
        !expect_map(reader->source, values) ||
        !READER_NEW(reader, number->group_values, values->count))
        return false;
    number->group_value_count = values->count;
    for (int slot = 0; slot < values->count; slot++) {
        const Node *value = values->items[slot];
        number->group_values[slot].group = values->keys[slot]->text;
        if (!pick_component(reader, fit, component, &value) ||
            !read_guess(reader, value, number, &number->group_values[slot].value))
            return false;
    }
    return true;
}

static bool read_fit(Reader *reader, const Node *fit, int component, Number *number) {
    number->free = true;
    if (!expect_keys(reader->source, fit,
                     (Vocabulary){.known = WORDS("fit", "min", "max", "per", "values")}) ||
        !read_bound(reader, fit, "min", component, &number->min) ||
        !read_bound(reader, fit, "max", component, &number->max))
        return false;
    if (number->min >= number->max)
        return FAIL_AT(reader->source, fit, "the bounds %s; make \"min\" less than \"max\"",
                       number->min > number->max ? "cross" : "are equal");
    if (fit->parent != reader->parameters && node_get(reader->parameters, number->name))
        return FAIL_AT(reader->source, fit, "a parameter is also called \"%s\"; rename it",
                       number->name);
    return read_guess(reader, node_item(node_get(fit, "fit"), component), number, &number->value) &&
           read_groups(reader, fit, component, number);
}

static bool read_column(Reader *reader, const Node *node, Number *number) {
    return expect_keys(reader->source, node,
                       (Vocabulary){.known = WORDS("column", "scale", "default")}) &&
           read_table_column(reader, node_get(node, "column"), &number->column) &&
           read_constant(reader, node_get(node, "scale"), &number->scale) &&
           read_constant(reader, node_get(node, "default"), &number->value);
}

// Makes a new number of a literal or a mapping.
static bool define_number(Reader *reader, const Node *node, int component, const char *name,
                          NumberId *id) {
    if (!name)
        return FAIL_MEMORY(reader->source->context);
    Number number = plain_number(name, NAN);
    bool done;
    if (node->kind != NODE_MAP)
        done = read_literal(reader->source, node, &number.value);
    else if (node_get(node, "fit"))
        done = read_fit(reader, node, component, &number);
    else if (node_get(node, "column"))
        done = read_column(reader, node, &number);
    else
        done = expect_keys(reader->source, node,
                           (Vocabulary){.known = WORDS("fit", "min", "max", "per", "values",
                                                       "column", "scale", "default")}) &&
               require_key(reader->source, node, "fit", "GUESS");
    return done && add_number(reader, number, (NumberOrigin){node, component, false}, id);
}

// A word is taken for a parameter's name, so that a mistyped one gets a suggestion.
static bool names_parameter(const Reader *reader, const Node *node) {
    if (node_get(reader->parameters, node->text))
        return true;
    return !strchr("0123456789+-.", *node->text) && !strpbrk(node->text, " +*/(") &&
           !node_is_null(node) && !node_is_infinite(node) && strcasecmp(node->text, "nan") != 0;
}

static bool expect_single(Reader *reader, const Node *node) {
    return written_length(node) < 0 ||
           FAIL_AT(reader->source, node, "expected one number, found a list; drop the brackets");
}

static bool find_parameter(Reader *reader, const Node *node, NumberId *id);

static bool define_parameter(Reader *reader, int slot) {
    NumberId *id = &reader->parameter_ids[slot];
    const Node *node = reader->parameters->items[slot];
    const char *name = reader->parameters->keys[slot]->text;
    if (*id > 0)
        return true;
    if (*id < 0)
        return FAIL_AT(
            reader->source, node,
            "\"%s\" is defined through itself; give a number to one parameter of the cycle", name);
    if (++reader->parameter_depth > LONGEST_PARAMETER_CHAIN)
        return FAIL_AT(reader->source, node,
                       "more than %d parameters name one another in a chain; shorten it",
                       LONGEST_PARAMETER_CHAIN);
    *id = -1;
    if (names_parameter(reader, node)) {
        if (!find_parameter(reader, node, id))
            return false;
    } else {
        if (!expect_single(reader, node) || !define_number(reader, node, 0, name, id))
            return false;
        reader->scene->numbers[*id].named = true;
    }
    reader->parameter_depth--;
    return true;
}

static bool find_parameter(Reader *reader, const Node *node, NumberId *id) {
    if (!reader->parameters || reader->parameters->count == 0)
        return FAIL_AT(reader->source, node,
                       "\"%.80s\" is not a number; write one, or define it under `parameters`",
                       node->text);
    int slot = 0;
    if (!read_reference(reader->source, node, reader->parameters, "parameter", &slot) ||
        !define_parameter(reader, slot))
        return false;
    *id = reader->parameter_ids[slot];
    return true;
}

bool read_parameters(Reader *reader, const Node *parameters) {
    int count;
    if (!read_names(reader, parameters, &count) ||
        !READER_NEW(reader, reader->parameter_ids, count))
        return false;
    reader->parameters = parameters;
    for (int slot = 0; slot < count; slot++) {
        const Node *key = parameters->keys[slot];
        double value;
        if (text_to_number(key->text, &value))
            return FAIL_AT(reader->source, key,
                           "the name \"%s\" reads as a number; start it with a letter", key->text);
        if (!define_parameter(reader, slot))
            return false;
    }
    return true;
}

bool read_constant(Reader *reader, const Node *node, double *value) {
    if (!node || !names_parameter(reader, node))
        return read_literal(reader->source, node, value);
    NumberId id;
    if (!find_parameter(reader, node, &id))
        return false;
    const Number *number = &reader->scene->numbers[id];
    *value = number->value;
    return (!number->free && !number->column) ||
           FAIL_AT(reader->source, node,
                   "this must be a constant, and \"%s\" is fitted or read from the table; write a "
                   "number",
                   node->text);
}

bool read_number(Reader *reader, const Node *node, Use use, NumberId *id) {
    if (!node)
        return true;
    bool found =
        names_parameter(reader, node)
            ? find_parameter(reader, node, id)
            : expect_single(reader, node) &&
                  define_number(reader, node, 0, node_path(&reader->scene->arena, node), id);
    return found && apply_use(reader, node, use, *id);
}

bool read_component(Reader *reader, const Node *vector, int component, Use use, NumberId *id) {
    if (vector->kind == NODE_LIST)
        return read_number(reader, vector->items[component], use, id);
    Arena *arena = &reader->scene->arena;
    const char *path = node_path(arena, vector);
    const char *name = path ? arena_format(arena, "%s.%d", path, component) : NULL;
    return define_number(reader, vector, component, name, id) &&
           apply_use(reader, vector, use, *id);
}

bool read_numbers(Reader *reader, const Node *node, int count, Use use, NumberId *ids) {
    if (!node)
        return true;
    int length = written_length(node);
    if (length < 0)
        return FAIL_AT(reader->source, node,
                       "expected %d numbers, found %s; write them in [brackets] with commas", count,
                       node_description(reader->source, node));
    if (length != count)
        return FAIL_AT(reader->source, node,
                       "expected %d numbers, found %d; the scene has `dimensions: %d`", count,
                       length, reader->scene->dimensions);
    for (int i = 0; i < count; i++)
        if (!read_component(reader, node, i, use, &ids[i]))
            return false;
    return true;
}

bool read_vector(Reader *reader, const Node *node, const char *unit, NumberId ids[3]) {
    return read_numbers(reader, node, reader->scene->dimensions, (Use){unit, DOMAIN_ANY}, ids);
}

bool all_zero(const Reader *reader, const NumberId *ids, int count) {
    for (int i = 0; i < count; i++)
        if (reader->scene->numbers[ids[i]].value != 0 || reader->scene->numbers[ids[i]].column)
            return false;
    return true;
}
