// The `variants` and `uncertainty` blocks, which `fit` writes and a person may.
#include <string.h>

#include "format/scene/reader.h"
#include "model/numbers.h"

bool add_shift(Reader *reader, SceneBody *body) {
    for (int axis = 0; axis < reader->scene->dimensions; axis++)
        if (!body->shift[axis] &&
            !add_default(reader, "shift", (Use){"m", DOMAIN_ANY}, 0, &body->shift[axis]))
            return false;
    return true;
}

static bool read_amount(Reader *reader, const Node *node, double *amount) {
    return read_literal(reader->source, node, amount) &&
           (*amount >= 0 || FAIL_AT(reader->source, node,
                                    "\"%s\" is impossible; make it zero or more", node->text));
}

static bool read_row(Reader *reader, const Node *node, int fewest, int most, double *values) {
    if (node->kind != NODE_LIST || node->count < fewest || node->count > most)
        return FAIL_AT(reader->source, node, "expected a list of %s%d numbers, found %s",
                       fewest < most ? "at most " : "", most,
                       node_description(reader->source, node));
    for (int k = 0; k < node->count; k++)
        if (!read_literal(reader->source, node->items[k], &values[k]))
            return false;
    return true;
}

static bool read_shifts(Reader *reader, const Node *shifts, double *values) {
    Variants *variants = &reader->scene->variants;
    int dimensions = reader->scene->dimensions;
    for (int slot = 0; shifts && slot < shifts->count; slot++) {
        int b, at = 0;
        if (!read_body_name(reader, shifts->keys[slot], false, &b))
            return false;
        SceneBody *body = &reader->scene->bodies[b];
        if (!can_shift(body))
            return FAIL_AT(reader->source, shifts->keys[slot],
                           "only a free rigid body's centre of mass can shift; remove \"%s\" here",
                           body->name);
        if (!add_shift(reader, body))
            return false;
        while (at < variants->number_count && variants->numbers[at] != body->shift[0])
            at += dimensions;
        memcpy(&variants->numbers[at], body->shift, (size_t)dimensions * sizeof(NumberId));
        variants->number_count = (int)larger(variants->number_count, at + dimensions);
        if (!read_row(reader, shifts->items[slot], dimensions, dimensions, &values[at]))
            return false;
    }
    return true;
}

bool read_variants(Reader *reader, const Node *list) {
    Scene *scene = reader->scene;
    Variants *variants = &scene->variants;
    int most = scene->dimensions * scene->body_count;
    variants->trust = 1;
    if (!list || list->kind != NODE_LIST || !list->count)
        return expect_list(reader->source, list);
    if (list->count > MOST_VARIANTS)
        return FAIL_AT(reader->source, list, "there may be %d variants; list fewer", MOST_VARIANTS);
    variants->count = list->count;
    if (!READER_NEW(reader, variants->numbers, most) ||
        !READER_NEW(reader, variants->values, most * list->count) ||
        !READER_NEW(reader, variants->shares, list->count))
        return false;
    double total = 0;
    for (int v = 0; v < list->count; v++) {
        const Node *item = list->items[v], *shifts = node_get(item, "shifts");
        variants->shares[v] = 1;
        if (!expect_keys(reader->source, item, (Vocabulary){.known = WORDS("share", "shifts")}) ||
            !read_amount(reader, node_get(item, "share"), &variants->shares[v]) ||
            !expect_map(reader->source, shifts) ||
            !read_shifts(reader, shifts, &variants->values[v * most]))
            return false;
        total += variants->shares[v];
    }
    if (!(total > 0 && isfinite(total)))
        return FAIL_AT(reader->source, list, "the shares add up to %g; make them about 1 in all",
                       total);
    for (int v = 0; v < list->count; v++) {
        variants->shares[v] /= total;
        memmove(&variants->values[v * variants->number_count], &variants->values[v * most],
                (size_t)variants->number_count * sizeof(double));
    }
    numbers_take_variants(scene);
    return true;
}

// A number that is no longer fitted has been settled by hand, and is left out.
static bool read_loadings(Reader *reader, const Node *map, Scatter *scatter) {
    const Scene *scene = reader->scene;
    int count = scatter->number_count = map ? map->count : 0;
    if (count > MOST_SCATTERED)
        return FAIL_AT(reader->source, map, "at most %d numbers may be listed here; remove some",
                       MOST_SCATTERED);
    if (!READER_NEW(reader, scatter->numbers, count) ||
        !READER_NEW(reader, scatter->loadings, count * count))
        return false;
    for (int slot = 0; slot < count; slot++) {
        for (NumberId id = 1; id < scene->number_count; id++)
            if (scene->numbers[id].free && !strcmp(scene->numbers[id].name, map->keys[slot]->text))
                scatter->numbers[slot] = id;
        if (!scatter->numbers[slot])
            context_warn(reader->source->context,
                         "%s:%d: no fitted number is called \"%s\", so this line has no effect",
                         scene->path, map->keys[slot]->line, map->keys[slot]->text);
        if (!read_row(reader, map->items[slot], 0, count, &scatter->loadings[slot * count]))
            return false;
    }
    return true;
}

static bool read_margins(Reader *reader, const Node *map, Scatter *scatter) {
    scatter->margin_count = map ? map->count : 0;
    if (!READER_NEW(reader, scatter->margins, scatter->margin_count))
        return false;
    for (int slot = 0; map && slot < map->count; slot++) {
        scatter->margins[slot].column = map->keys[slot]->text;
        if (!read_amount(reader, map->items[slot], &scatter->margins[slot].width))
            return false;
    }
    return true;
}

bool read_uncertainty(Reader *reader, const Node *node) {
    Scatter *scatter = &reader->scene->scatter;
    const Node *numbers = node_get(node, "numbers"), *margins = node_get(node, "margins");
    *scatter = (Scatter){.start = 1, .is_known = node && !node_is_null(node)};
    return expect_keys(
               reader->source, node,
               (Vocabulary){.known = WORDS("numbers", "start", "impacts", "margins", "trust")}) &&
           read_amount(reader, node_get(node, "start"), &scatter->start) &&
           read_amount(reader, node_get(node, "impacts"), &scatter->impacts) &&
           read_amount(reader, node_get(node, "trust"), &reader->scene->variants.trust) &&
           expect_map(reader->source, numbers) && read_loadings(reader, numbers, scatter) &&
           expect_map(reader->source, margins) && read_margins(reader, margins, scatter);
}
