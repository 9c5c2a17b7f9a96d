// What `law: network` adds to a scene: hidden numbers, stored among its weights, for each such
// rule's law and for the shapes of the bodies that it joins. At zero they change nothing.
#include <string.h>

#include "contact/coefficients.h"
#include "format/scene/reader.h"

// Makes a block of weights, and a number for each. Returns the first of those, or 0.
static NumberId add_corrections(Reader *reader, const Node *owner, const char *signature,
                                ContactPart part, int count) {
    Scene *scene = reader->scene;
    int offset = scene->weight_count;
    NumberId first = scene->number_count;
    if (!add_weights(reader, owner, signature, count + 1)) // a number cannot be weight 0
        return 0;
    for (int k = 0; k < count; k++) {
        NumberId id;
        if (!add_default(reader, "correction", (Use){"", DOMAIN_ANY}, 0, &id))
            return 0;
        scene->numbers[id].weight = offset + 1 + k;
        scene->numbers[id].corrects = scene->contact_learns >> part & 1;
    }
    return first;
}

bool read_learned_parts(Reader *reader, const Node *list) {
    reader->scene->contact_learns = list ? 0 : (1U << CONTACT_PARTS) - 1;
    for (int k = 0, part = 0; k < node_item_count(list); k++) {
        if (!read_choice(reader->source, node_item(list, k),
                         (Vocabulary){.known = WORDS("coefficients", "shapes", "variants")}, &part))
            return false;
        reader->scene->contact_learns |= 1U << part;
    }
    return true;
}

bool add_contact_network(Reader *reader, const Node *node, ContactRule *rule) {
    rule->network = add_corrections(reader, node, "contact law", LEARNS_COEFFICIENTS, LAW_NUMBERS);
    if (rule->network)
        reader->scene->numbers[rule->network + LAW_SPEED].corrects = false;
    return rule->network;
}

static void count_corrections(const Scene *scene, const SceneBody *body, const ScenePart *part,
                              int counts[CORRECTION_KINDS]) {
    const ShapeKind *kind = part->kind;
    bool turns = body->spins || body->motion != MOTION_FREE;
    counts[CORRECT_SIZE] = kind->unbounded ? scene->dimensions
                           : part->mesh    ? 1
                                           : kind->size_count[scene->dimensions - 2];
    counts[CORRECT_PLACE] = turns && !kind->unbounded ? scene->dimensions : 0;
    counts[CORRECT_ROUNDING] = has_edges(kind);
}

static bool correct_body(Reader *reader, int b) {
    Scene *scene = reader->scene;
    SceneBody *body = &scene->bodies[b];
    const Node *shape = node_get(reader->bodies->items[b], "shape");
    for (int p = 0; p < body->part_count; p++) {
        ScenePart *part = &body->parts[p];
        int counts[CORRECTION_KINDS], total = 0;
        count_corrections(scene, body, part, counts);
        for (int kind = 0; kind < CORRECTION_KINDS; kind++)
            total += counts[kind];
        NumberId next = add_corrections(
            reader, node_item(shape, p),
            arena_format(&scene->arena, "%d corrections of a %s", total, part->kind->name),
            LEARNS_SHAPES, total);
        if (!next)
            return false;
        for (int kind = 0; kind < CORRECTION_KINDS; kind++)
            for (int k = 0; k < counts[kind]; k++)
                part->corrections[kind][k] = next++;
        if (counts[CORRECT_ROUNDING] && !part->rounding)
            scene->numbers[part->corrections[CORRECT_ROUNDING][0]].min = 0;
    }
    body->is_corrected = true;
    return !can_shift(body) || add_shift(reader, body);
}

static bool meets_learned_law(const Scene *scene, int body) {
    bool meets = scene->contact.network;
    for (const ContactRule *rule = scene->exceptions;
         rule < scene->exceptions + scene->exception_count; rule++)
        meets |= rule->network && (rule->between[0] == body || rule->between[1] == body);
    return meets;
}

bool add_shape_corrections(Reader *reader) {
    for (int b = 0; b < reader->bodies->count; b++)
        if (reader->scene->bodies[b].part_count && !reader->scene->bodies[b].soft &&
            meets_learned_law(reader->scene, b) && !correct_body(reader, b))
            return false;
    return true;
}
