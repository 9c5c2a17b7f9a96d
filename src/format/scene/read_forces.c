// The `forces` block. Kinds, their keys and their domains all come from TERM_KINDS.
#include "format/scene/reader.h"
#include "model/term.h"

enum { MOST_TERM_KINDS = 32 };

static bool read_kind(Reader *reader, const Node *node, SceneTerm *term) {
    const char *names[MOST_TERM_KINDS] = {0};
    for (int i = 0; TERM_KINDS[i]; i++)
        names[i] = TERM_KINDS[i]->name;
    int choice = 0;
    if (!expect_map(reader->source, node) || !require_key(reader->source, node, "kind", names[0]) ||
        !read_choice(reader->source, node_get(node, "kind"), (Vocabulary){.known = names}, &choice))
        return false;
    term->kind = TERM_KINDS[choice];
    return true;
}

static bool check_keys(Reader *reader, const Node *node, const TermKind *kind) {
    const char *keys[MOST_TERM_NUMBERS + 4] = {"kind", "of"};
    int count = 2;
    if (kind->scope == TERM_BETWEEN) {
        keys[1] = "between";
        keys[count++] = "at";
    }
    if (kind->scope == TERM_TOGETHER)
        keys[count++] = "network";
    for (int i = 0; i < MOST_TERM_NUMBERS; i++)
        keys[count++] = kind->fields[i].key;
    return expect_keys(reader->source, node, (Vocabulary){.known = keys});
}

static bool read_ends(Reader *reader, const Node *node, SceneTerm *term) {
    const Node *at = node_get(node, "at");
    term->body_count = 2;
    if (!READER_NEW(reader, term->bodies, 2) || !read_between(reader, node, true, term->bodies))
        return false;
    if (!refuse_soft_body(reader, node, term->bodies[0]) ||
        !refuse_soft_body(reader, node, term->bodies[1]))
        return false;
    if (at && (node_item_count(at) != 2 || at->items[0]->kind == NODE_SCALAR))
        return FAIL_AT(reader->source, at,
                       "expected two points; write a list of one in each body's frame");
    return read_vector(reader, node_item(at, 0), "m", term->at[0]) &&
           read_vector(reader, node_item(at, 1), "m", term->at[1]) &&
           hold_latent_points(reader, node, term->bodies, term->at, term->bases);
}

static bool read_target(Reader *reader, const Node *node, int *body) {
    return read_body_name(reader, node, false, body);
}

bool read_targets(Reader *reader, const Node *of,
                  bool (*read_member)(Reader *, const Node *, int *), SceneTerm *term) {
    const SceneTerm **last_named_by = reader->last_named_by;
    const Scene *scene = reader->scene;
    if (!READER_NEW(reader, term->bodies, of ? node_item_count(of) : scene->body_count))
        return false;
    for (int body = 0; !of && body < scene->body_count; body++)
        if (scene->bodies[body].motion == MOTION_FREE && !scene->bodies[body].is_coordinate)
            term->bodies[term->body_count++] = body;
    for (int i = 0; i < node_item_count(of); i++) {
        int *body = &term->bodies[term->body_count++];
        if (!read_member(reader, node_item(of, i), body) || !refuse_soft_body(reader, of, *body))
            return false;
        if (last_named_by[*body] == term)
            return FAIL_AT(reader->source, of, "\"%s\" is named twice; remove one",
                           scene->bodies[*body].name);
        last_named_by[*body] = term;
    }
    return true;
}

static bool read_fields(Reader *reader, const Node *node, SceneTerm *term) {
    for (int i = 0; i < MOST_TERM_NUMBERS && term->kind->fields[i].key; i++) {
        const TermField *field = &term->kind->fields[i];
        if ((field->required && !require_key(reader->source, node, field->key, "NUMBER")) ||
            !read_number(reader, node_get(node, field->key), (Use){field->unit, field->domain},
                         &term->numbers[i]))
            return false;
    }
    return true;
}

bool read_forces(Reader *reader, const Node *forces) {
    Scene *scene = reader->scene;
    if (!read_names(reader, forces, &scene->term_count) ||
        !READER_NEW(reader, scene->terms, scene->term_count) ||
        !READER_NEW(reader, reader->last_named_by, scene->body_count))
        return false;
    for (int i = 0; i < scene->term_count; i++) {
        const Node *node = forces->items[i];
        SceneTerm *term = &scene->terms[i];
        term->name = forces->keys[i]->text;
        term->line = forces->keys[i]->line;
        if (!read_kind(reader, node, term) || !check_keys(reader, node, term->kind))
            return false;
        bool placed = term->kind->scope == TERM_BETWEEN ? read_ends(reader, node, term)
                      : term->kind->scope == TERM_TOGETHER
                          ? read_learned_term(reader, node, term)
                          : read_targets(reader, node_get(node, "of"), read_target, term);
        if (!placed || !read_fields(reader, node, term))
            return false;
    }
    return true;
}
