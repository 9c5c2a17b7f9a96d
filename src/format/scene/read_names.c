// The names that a scene gives, and the keys that refer to them.
#include <string.h>

#include "format/scene/reader.h"
#include "model/recording.h"
#include "model/soft/soft_body.h"

bool read_names(Reader *reader, const Node *block, int *count) {
    if (!expect_map(reader->source, block))
        return false;
    *count = block ? block->count : 0;
    for (int slot = 0; slot < *count; slot++) {
        const Node *key = block->keys[slot];
        if (!*key->text)
            return FAIL_AT(reader->source, key, "a name is empty; write one");
        if (strchr(key->text, '.'))
            return FAIL_AT(reader->source, key,
                           "the name \"%s\" has a dot, which columns and paths put after a name; "
                           "use _ instead",
                           key->text);
        if (strcmp(key->text, "world") == 0)
            return FAIL_AT(reader->source, key,
                           "the name \"world\" is reserved for the fixed frame; choose another");
    }
    return true;
}

bool read_body_name(Reader *reader, const Node *node, bool world_allowed, int *body) {
    if (!node || strcmp(node->text, "world") != 0)
        return read_reference(reader->source, node, reader->bodies, "body", body) &&
               (!node || !reader->scene->bodies[*body].abstract ||
                FAIL_AT(reader->source, node,
                        "\"%s\" is abstract: it has no geometry, and learns all of its own forces; "
                        "name another body",
                        node->text));
    *body = WORLD;
    return world_allowed || FAIL_AT(reader->source, node, "\"world\" is no body; name one here");
}

bool refuse_soft_body(Reader *reader, const Node *node, int body) {
    return !is_soft(reader->scene, body) || reader->scene->bodies[body].soft->latent ||
           FAIL_AT(
               reader->source, node,
               "\"%s\" is soft, and joints and forces hold only rigid bodies; use its `pinned` and "
               "`loads`, or let a rigid body touch it",
               reader->scene->bodies[body].name);
}

bool read_between(Reader *reader, const Node *owner, bool world_allowed, int bodies[2]) {
    if (!require_key(reader->source, owner, "between", "[a, b]"))
        return false;
    const Node *between = node_get(owner, "between");
    if (node_item_count(between) != 2)
        return FAIL_AT(reader->source, between, "expected two bodies; write [a, b]");
    return read_body_name(reader, between->items[0], world_allowed, &bodies[0]) &&
           read_body_name(reader, between->items[1], world_allowed, &bodies[1]) &&
           (bodies[0] != bodies[1] ||
            FAIL_AT(reader->source, between, "\"%s\" is named twice; name two different bodies",
                    between->items[0]->text));
}

bool read_table_column(Reader *reader, const Node *node, const char **name) {
    if (!node)
        return true;
    if (!read_word(reader->source, node, name))
        return false;
    const Table *table = reader->scene->table;
    if (!table)
        return FAIL_AT(reader->source, node,
                       "the column \"%s\" needs a table; add `recording: {table: FILE.csv}`",
                       *name);
    return table_column(table, *name) >= 0 ||
           FAIL_AT(reader->source, node, "%s has no column \"%s\"; %s", table->path, *name,
                   suggest_name(reader->source, *name, table->names, table->column_count));
}
