// The `contact` block: the scene's rule and its exceptions.
#include <stdlib.h>

#include "format/scene/reader.h"

static const Use COEFFICIENT = {"", DOMAIN_NOT_NEGATIVE}, FRACTION = {"", DOMAIN_ZERO_TO_ONE};
static const Use STIFFNESS = {"N/m", DOMAIN_POSITIVE}, DAMPING = {"N s/m", DOMAIN_NOT_NEGATIVE};

// Overwrites what `node` writes. `own_keys` are those that only this kind of rule has.
static bool read_rule(Reader *reader, const Node *node, const char *const own_keys[2],
                      ContactRule *rule) {
    const Vocabulary keys = {.known = WORDS("friction", "impact_friction", "restitution", "law",
                                            "stiffness", "damping", "collide", own_keys[0],
                                            own_keys[1])};
    enum { CHOICE_NETWORK = LAW_COMPLIANT + 1 }; // the rigid law, with a learned correction
    int law = -1;
    if (!read_choice(reader->source, node_get(node, "law"),
                     (Vocabulary){.known = WORDS("rigid", "compliant", "network")}, &law))
        return false;
    if (law >= 0) {
        rule->law = law == LAW_COMPLIANT ? LAW_COMPLIANT : LAW_RIGID;
        rule->network = 0;
    }
    if (node_get(node, "friction")) // which then holds in impacts too
        rule->impact_friction = 0;
    return expect_keys(reader->source, node, keys) &&
           (law != CHOICE_NETWORK || add_contact_network(reader, node, rule)) &&
           read_number(reader, node_get(node, "impact_friction"), COEFFICIENT,
                       &rule->impact_friction) &&
           read_flag(reader->source, node_get(node, "collide"), &rule->collide) &&
           read_number(reader, node_get(node, "friction"), COEFFICIENT, &rule->friction) &&
           read_number(reader, node_get(node, "restitution"), FRACTION, &rule->restitution) &&
           read_number(reader, node_get(node, "stiffness"), STIFFNESS, &rule->stiffness) &&
           read_number(reader, node_get(node, "damping"), DAMPING, &rule->damping);
}

static void default_impact_friction(ContactRule *rule) {
    rule->impact_friction = rule->impact_friction ? rule->impact_friction : rule->friction;
}

static bool add_defaults(Reader *reader, ContactRule *rule) {
    return (rule->friction ||
            add_default(reader, "contact.friction", COEFFICIENT, 0.5, &rule->friction)) &&
           (rule->restitution ||
            add_default(reader, "contact.restitution", FRACTION, 0, &rule->restitution)) &&
           (rule->stiffness ||
            add_default(reader, "contact.stiffness", STIFFNESS, 1e5, &rule->stiffness)) &&
           (rule->damping || add_default(reader, "contact.damping", DAMPING, 100, &rule->damping));
}

static void warn_of_idle_compliance(Reader *reader, const Node *rule) {
    for (const char *const *key = WORDS("stiffness", "damping"); *key; key++)
        if (node_get(rule, *key))
            context_warn(reader->source->context,
                         "%s:%d: \"%s\" has no effect on rigid contact; add `law: compliant`",
                         reader->scene->path, node_get(rule, *key)->line, *key);
}

typedef struct {
    int low, high, slot;
} Pair;

static int compare_pairs(const void *a, const void *b) {
    const Pair *first = a, *second = b;
    return first->low != second->low     ? first->low - second->low
           : first->high != second->high ? first->high - second->high
                                         : first->slot - second->slot;
}

static bool check_pairs_differ(Reader *reader, const Node *list) {
    const Scene *scene = reader->scene;
    Pair *pairs;
    if (!READER_NEW(reader, pairs, scene->exception_count))
        return false;
    for (int i = 0; i < scene->exception_count; i++) {
        int a = scene->exceptions[i].between[0], b = scene->exceptions[i].between[1];
        pairs[i] = a < b ? (Pair){a, b, i} : (Pair){b, a, i};
    }
    qsort(pairs, (size_t)scene->exception_count, sizeof *pairs, compare_pairs);
    for (int i = 1; i < scene->exception_count; i++)
        if (pairs[i].low == pairs[i - 1].low && pairs[i].high == pairs[i - 1].high)
            return FAIL_AT(reader->source, list->items[pairs[i].slot],
                           "\"%s\" and \"%s\" are already paired on line %d; merge the two entries",
                           scene->bodies[pairs[i].low].name, scene->bodies[pairs[i].high].name,
                           list->items[pairs[i - 1].slot]->line);
    return true;
}

bool read_contact(Reader *reader, const Node *contact) {
    Scene *scene = reader->scene;
    const Node *pairs = node_get(contact, "pairs");
    scene->contact.collide = true;
    if (!read_learned_parts(reader, node_get(contact, "learns")) ||
        !read_rule(reader, contact, WORDS("pairs", "learns"), &scene->contact) ||
        !add_defaults(reader, &scene->contact) || !expect_list(reader->source, pairs))
        return false;
    default_impact_friction(&scene->contact);
    scene->exception_count = pairs ? pairs->count : 0;
    if (!READER_NEW(reader, scene->exceptions, scene->exception_count))
        return false;
    bool any_compliant = scene->contact.law == LAW_COMPLIANT;
    for (int i = 0; i < scene->exception_count; i++) {
        ContactRule *rule = &scene->exceptions[i];
        *rule = scene->contact;
        if (!read_rule(reader, pairs->items[i], WORDS("between"), rule) ||
            !read_between(reader, pairs->items[i], false, rule->between))
            return false;
        default_impact_friction(rule);
        if (rule->law == LAW_COMPLIANT)
            any_compliant = true;
        else
            warn_of_idle_compliance(reader, pairs->items[i]);
    }
    if (!any_compliant)
        warn_of_idle_compliance(reader, contact);
    return (!pairs || check_pairs_differ(reader, pairs)) && add_shape_corrections(reader);
}
