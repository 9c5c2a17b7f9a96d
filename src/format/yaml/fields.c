#include "format/yaml/fields.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { MOST_LISTED = 20 };

// Running out of memory only shortens a message.
static const char *or_empty(const char *text) {
    return text ? text : "";
}

#define PHRASE(source, ...) or_empty(arena_format(&(source)->document->arena, __VA_ARGS__))

void source_set_error(Source *source, const Node *node, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *path = or_empty(node_path(&source->document->arena, node));
    context_set_error(source->context, STATUS_BAD_INPUT, "%s:%d: %.200s%s%s",
                      source->document->path, node->line, path, *path ? ": " : "", text);
}

const char *node_description(Source *source, const Node *node) {
    if (node->kind != NODE_SCALAR)
        return node->kind == NODE_LIST ? "a list" : "a mapping";
    return *node->text || node->quoted ? PHRASE(source, "\"%.80s\"", node->text) : "nothing";
}

const char *suggest_name(Source *source, const char *word, const char *const *names, int count) {
    const char *nearest = text_nearest(word, names, count);
    if (nearest)
        return PHRASE(source, "did you mean \"%s\"?", nearest);
    const char *list = count ? "expected one of" : "there are none";
    for (int i = 0; i < count && i < MOST_LISTED; i++)
        list = PHRASE(source, "%s%s %.60s", list, i ? "," : ":", names[i]);
    return count > MOST_LISTED ? PHRASE(source, "%s, ...", list) : list;
}

static int word_count(const char *const *words) {
    int count = 0;
    while (words && words[count])
        count++;
    return count;
}

static int find_word(const char *const *words, const char *word) {
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

static bool spelled_as(const char *text, const char *const *spellings) {
    for (; *spellings; spellings++)
        if (strcasecmp(text, *spellings) == 0)
            return true;
    return false;
}

static bool fail_word(Source *source, const Node *node, const char *noun, const char *word,
                      Vocabulary words) {
    if (find_word(words.planned, word) >= 0)
        return FAIL_AT(source, node, "\"%s\" is not supported yet in this version; remove it",
                       word);
    double number;
    const char *remedy = suggest_name(source, word, words.known, word_count(words.known));
    if (strstr(word, NO_BREAK_SPACE))
        remedy = "it has a no-break space, which YAML takes for a letter; retype it";
    else if (strchr(word, ':'))
        remedy = "put a space after the colon";
    else if (text_to_number(word, &number))
        remedy = "write decimals with a point, and several numbers in [brackets]";
    return FAIL_AT(source, node, "unknown %s \"%.80s\"; %s", noun, word, remedy);
}

bool expect_map(Source *source, const Node *node) {
    return node_is_null(node) || node->kind == NODE_MAP ||
           FAIL_AT(source, node, "expected a mapping, found %s; write `key: value` pairs",
                   node_description(source, node));
}

bool expect_list(Source *source, const Node *node) {
    return node_is_null(node) || node->kind == NODE_LIST ||
           FAIL_AT(source, node,
                   "expected a list, found %s; write [a, b], or `- ` before each item",
                   node_description(source, node));
}

bool expect_keys(Source *source, const Node *map, Vocabulary keys) {
    if (!expect_map(source, map))
        return false;
    for (int slot = 0; map && slot < map->count; slot++) {
        const Node *key = map->keys[slot];
        if (find_word(keys.known, key->text) < 0) {
            Node place = *map; // the map's path with the key's line
            place.line = key->line;
            return fail_word(source, &place, "key", key->text, keys);
        }
    }
    return true;
}

bool require_key(Source *source, const Node *map, const char *key, const char *example) {
    return node_get(map, key) ||
           FAIL_AT(source, map, "\"%s\" is missing; add `%s: %s`", key, key, example);
}

bool read_word(Source *source, const Node *node, const char **text) {
    if (!node)
        return true;
    if (!*node->text)
        return FAIL_AT(source, node, "expected a name, found %s", node_description(source, node));
    *text = node->text;
    return true;
}

bool read_flag(Source *source, const Node *node, bool *flag) {
    if (!node)
        return true;
    *flag = spelled_as(node->text, WORDS("true", "yes", "on", "1"));
    return *flag || spelled_as(node->text, WORDS("false", "no", "off", "0")) ||
           FAIL_AT(source, node, "expected true or false, found %s",
                   node_description(source, node));
}

bool read_choice(Source *source, const Node *node, Vocabulary words, int *choice) {
    const char *word = NULL;
    if (!read_word(source, node, &word))
        return false;
    return !word || (*choice = find_word(words.known, word)) >= 0 ||
           fail_word(source, node, "value", word, words);
}

bool node_is_infinite(const Node *node) {
    const char *text = node->text + (*node->text == '-' || *node->text == '+');
    return spelled_as(text, WORDS(".inf", "inf", "infinity"));
}

bool read_literal(Source *source, const Node *node, double *value) {
    if (!node)
        return true;
    bool is_number = text_to_number(node->text, value);
    if (is_number && isfinite(*value))
        return true;
    if (is_number || node_is_infinite(node) || spelled_as(node->text, WORDS(".nan", "nan")))
        return FAIL_AT(source, node, "%s is not a finite number; write one that is",
                       node_description(source, node));
    return FAIL_AT(source, node,
                   "expected a number, found %s; write it like 0.25 or 1e-3, in SI units, with no "
                   "unit or arithmetic",
                   node_description(source, node));
}

bool read_reference(Source *source, const Node *node, const Node *map, const char *noun,
                    int *slot) {
    const char *name = NULL;
    if (!read_word(source, node, &name))
        return false;
    if (!name || (*slot = node_slot(map, name)) >= 0)
        return true;
    int count = map ? map->count : 0;
    const char **names = ARENA_TAKE(&source->document->arena, const char *, count);
    if (!names)
        return FAIL_MEMORY(source->context);
    for (int i = 0; i < count; i++)
        names[i] = map->keys[i]->text;
    return FAIL_AT(source, node, "unknown %s \"%.80s\"; %s", noun, name,
                   suggest_name(source, name, names, count));
}
