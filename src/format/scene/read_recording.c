// The `recording` block: how files map onto the scene.
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "format/recording/recording_file.h"
#include "format/scene/paths.h"
#include "format/scene/reader.h"

static bool read_decimal(Reader *reader, const Node *node) {
    const Vocabulary marks = {.known = WORDS("point", "comma", ".", ",")};
    int choice = 0;
    if (!read_choice(reader->source, node, marks, &choice))
        return false;
    reader->scene->recording.decimal_mark = !node ? '\0' : choice % 2 ? ',' : '.';
    return true;
}

bool read_table(Reader *reader, const Node *recording) {
    Scene *scene = reader->scene;
    const Vocabulary keys = {.known = WORDS("units", "angles", "up", "rate", "columns", "ignore",
                                            "table", "begin", "start", "unnamed", "decimal",
                                            "likelihood")};
    const Node *node = node_get(recording, "table");
    const char *written = NULL;
    if (!expect_keys(reader->source, recording, keys) ||
        !read_word(reader->source, node, &written) ||
        !read_decimal(reader, node_get(recording, "decimal")))
        return false;
    if (!written)
        return true;
    const char *path = path_beside(&scene->arena, scene->path, written);
    if (!path)
        return FAIL_MEMORY(reader->source->context);
    if (access(path, R_OK) != 0)
        return FAIL_AT(reader->source, node,
                       "cannot read \"%s\": %s; write the path relative to the scene's file", path,
                       strerror(errno));
    scene->recording.table = path;
    scene->table = table_read(reader->source->context, &scene->arena, path, &scene->recording);
    return scene->table != NULL;
}

static bool read_positive(Reader *reader, const Node *node, double *value) {
    return !node ||
           (read_constant(reader, node, value) &&
            (*value > 0 || FAIL_AT(reader->source, node,
                                   "\"%s\" is impossible; make it greater than zero", node->text)));
}

// A unit's symbol, or its length in metres.
static bool read_units(Reader *reader, const Node *node, double *metres) {
    static const double METRES[] = {1, 0.01, 0.001, 1e-6, 1000, 0.0254, 0.3048};
    const Vocabulary symbols = {.known = WORDS("m", "cm", "mm", "um", "km", "in", "ft")};
    if (!node || text_to_number(node->text, metres))
        return read_positive(reader, node, metres);
    int choice = 0;
    if (!read_choice(reader->source, node, symbols, &choice))
        return false;
    *metres = METRES[choice];
    return true;
}

// A key with two values: `usual`, the default, and `other`.
static bool read_switch(Reader *reader, const Node *node, const char *usual, const char *other,
                        bool *is_other) {
    int choice = 0;
    bool done =
        read_choice(reader->source, node, (Vocabulary){.known = WORDS(usual, other)}, &choice);
    *is_other = choice == 1;
    return done;
}

static bool read_column_rule(Reader *reader, const Node *key, const Node *node, ColumnRule *rule) {
    *rule = (ColumnRule){.name = key->text, .from = key->text, .scale = 1, .line = key->line};
    if (node->kind != NODE_MAP)
        return read_word(reader->source, node, &rule->from);
    return expect_keys(reader->source, node,
                       (Vocabulary){.known = WORDS("from", "minus", "scale", "offset")}) &&
           read_word(reader->source, node_get(node, "from"), &rule->from) &&
           read_word(reader->source, node_get(node, "minus"), &rule->minus) &&
           read_constant(reader, node_get(node, "scale"), &rule->scale) &&
           read_constant(reader, node_get(node, "offset"), &rule->offset);
}

static bool read_columns(Reader *reader, const Node *columns, RecordingRules *rules) {
    if (!columns)
        return true;
    rules->column_count = columns->count;
    if (!expect_map(reader->source, columns) ||
        !READER_NEW(reader, rules->columns, rules->column_count))
        return false;
    for (int i = 0; i < rules->column_count; i++)
        if (!read_column_rule(reader, columns->keys[i], columns->items[i], &rules->columns[i]))
            return false;
    return true;
}

static bool read_ignore(Reader *reader, const Node *ignore, RecordingRules *rules) {
    rules->ignore_count = node_is_null(ignore) ? 0 : node_item_count(ignore);
    if (!READER_NEW(reader, rules->ignore, rules->ignore_count))
        return false;
    for (int i = 0; i < rules->ignore_count; i++)
        if (!read_word(reader->source, node_item(ignore, i), &rules->ignore[i]))
            return false;
    return true;
}

static bool read_begin(Reader *reader, const Node *begin, RecordingRules *rules) {
    rules->begin = -INFINITY;
    if (!begin || begin->kind != NODE_MAP)
        return read_constant(reader, begin, &rules->begin);
    return expect_keys(reader->source, begin, (Vocabulary){.known = WORDS("column")}) &&
           require_key(reader->source, begin, "column", "NAME") &&
           read_table_column(reader, node_get(begin, "column"), &rules->begin_column);
}

static bool read_up(Reader *reader, const Node *node, RecordingRules *rules) {
    int choice = 0;
    if (!read_choice(reader->source, node, (Vocabulary){.known = WORDS("z", "y", "-y")}, &choice))
        return false;
    rules->has_up = node;
    rules->y_up = choice == 1;
    rules->y_down = choice == 2;
    return true;
}

static bool read_likelihood(Reader *reader, const Node *node, RecordingRules *rules) {
    rules->has_likelihood = node;
    return read_constant(reader, node, &rules->least_likelihood) &&
           ((rules->least_likelihood >= 0 && rules->least_likelihood <= 1) ||
            FAIL_AT(reader->source, node, "\"%s\" is impossible; make it between 0 and 1",
                    node->text));
}

bool read_recording_rules(Reader *reader, const Node *recording) {
    RecordingRules *rules = &reader->scene->recording;
    return read_units(reader, node_get(recording, "units"), &rules->metres_per_unit) &&
           read_switch(reader, node_get(recording, "angles"), "radians", "degrees",
                       &rules->degrees) &&
           read_up(reader, node_get(recording, "up"), rules) &&
           read_likelihood(reader, node_get(recording, "likelihood"), rules) &&
           read_positive(reader, node_get(recording, "rate"), &rules->rate) &&
           read_columns(reader, node_get(recording, "columns"), rules) &&
           read_ignore(reader, node_get(recording, "ignore"), rules) &&
           read_begin(reader, node_get(recording, "begin"), rules) &&
           read_switch(reader, node_get(recording, "start"), "estimated", "scene",
                       &rules->start_from_scene) &&
           read_switch(reader, node_get(recording, "unnamed"), "present", "absent",
                       &rules->unnamed_absent);
}
