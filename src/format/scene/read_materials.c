// The `materials` block. Kinds, their keys and their domains all come from MATERIAL_KINDS.
#include "format/scene/paths.h"
#include "format/scene/reader.h"
#include "model/soft/material.h"

enum { MOST_MATERIAL_KINDS = 32 };
static const NetworkSize USUAL_SIZE = {16, 2, UNITS_ROOT};

// How far from zero a fit may take each constant of a learned material.
static const struct {
    const char *name;
    double low, high;
} CONSTANTS[LEARNED_CONSTANTS] = {
    [LEARNED_SHEAR] = {"shear modulus", -12, 12},
    [LEARNED_BULK] = {"bulk modulus", -4, 3},
    [LEARNED_BLEND] = {"blend of energies", -4, 4},
    [LEARNED_STIFFENING] = {"stiffening", -4, 4},
    [LEARNED_SHEAR_VISCOSITY] = {"shear viscosity", -8, 4},
    [LEARNED_BULK_VISCOSITY] = {"bulk viscosity", -4, 1.3},
    [LEARNED_IMPACT_LOSS] = {"impact loss", -4, 3},
    [LEARNED_FRICTION] = {"friction", -6, 3},
    [LEARNED_MODULUS_POWER] = {"modulus by stiffness", -1, 1},
    [LEARNED_VISCOSITY_POWER] = {"viscosity by stiffness", -1.5, 1},
};

static bool read_keys(Reader *reader, const Node *node, SceneMaterial *material) {
    const MaterialKind *kind = material->kind;
    const char *keys[MOST_MATERIAL_KEYS + 2] = {"kind"};
    for (int k = 0; k < MOST_MATERIAL_KEYS; k++)
        keys[k + 1] = kind->keys[k].key;
    if (!expect_keys(reader->source, node, (Vocabulary){.known = keys}))
        return false;
    for (int k = 0; k < MOST_MATERIAL_KEYS && kind->keys[k].key; k++) {
        const TermField *key = &kind->keys[k];
        const Node *value = node_get(node, key->key);
        Use use = {key->unit, key->domain};
        if ((key->required && !require_key(reader->source, node, key->key, "NUMBER")) ||
            !(value ? read_number(reader, value, use, &material->numbers[k])
                    : add_default(reader, key->key, use, kind->defaults[k], &material->numbers[k])))
            return false;
        Number *number = &reader->scene->numbers[material->numbers[k]];
        if (kind->largest[k] && number->value > kind->largest[k])
            return FAIL_AT(reader->source, value, "%g is impossible; make it at most %g",
                           number->value, kind->largest[k]);
        number->max = kind->largest[k] ? fmin(number->max, kind->largest[k]) : number->max;
    }
    return true;
}

static bool read_network(Reader *reader, const Node *node, SceneMaterial *material) {
    Scene *scene = reader->scene;
    material->size = USUAL_SIZE;
    material->loses_energy = true;
    if (!expect_keys(reader->source, node,
                     (Vocabulary){.known = WORDS("kind", "network", "losses")}) ||
        !read_network_size(reader, node_get(node, "network"), &material->size) ||
        !read_flag(reader->source, node_get(node, "losses"), &material->loses_energy))
        return false;
    if (material->size.units != UNITS_ROOT)
        return FAIL_AT(reader->source, node_get(node, "network"),
                       "a material's network has only `root` units; remove `units`");
    material->offset = scene->weight_count;
    material->weight_count = learned_material_weight_count(material->size);
    const char *signature =
        arena_format(&scene->arena, "material, width %d, depth %d%s", material->size.width,
                     material->size.depth, material->loses_energy ? "" : ", without losses");
    double *weights = add_weights(reader, node, signature, material->weight_count);
    if (!weights)
        return false;
    learned_material_start(material->size, 1000, 0.1, 1, weights);
    for (int c = 0; c < LEARNED_CONSTANTS; c++) {
        const char *name =
            arena_format(&scene->arena, "materials.%s's %s", material->name, CONSTANTS[c].name);
        if (!add_default(reader, name, (Use){"", DOMAIN_ANY}, 0, &material->numbers[c]))
            return false;
        Number *number = &scene->numbers[material->numbers[c]];
        number->line = material->line;
        number->min = CONSTANTS[c].low;
        number->max = CONSTANTS[c].high;
        number->weight = material->offset + MATERIAL_GAUGE_NUMBERS + c;
    }
    return true;
}

// Its numbers become plain ones.
static bool copy_material(Reader *reader, const Node *node, const Scene *from,
                          const SceneMaterial *source, SceneMaterial *material) {
    SceneMaterial copy = *source;
    copy.name = material->name;
    copy.line = material->line;
    for (int k = 0; k < MOST_MATERIAL_NUMBERS; k++) {
        double value = from->numbers[source->numbers[k]].value;
        if (isnan(value))
            return FAIL_AT(
                reader->source, node,
                "%s differs between trajectories, so it cannot be reused; write the material here",
                from->numbers[source->numbers[k]].name);
        if (source->numbers[k] &&
            !add_default(reader, material->name, (Use){"", DOMAIN_ANY}, value, &copy.numbers[k]))
            return false;
    }
    double *weights;
    if (!READER_NEW(reader, weights, copy.weight_count))
        return false;
    if (copy.weight_count)
        copy.borrowed = memcpy(weights, material_weights(source, from->weights),
                               (size_t)copy.weight_count * sizeof(double));
    *material = copy;
    return true;
}

static bool pick_material(Reader *reader, const Node *node, const Scene *from,
                          SceneMaterial *material) {
    const char *name = from->material_count == 1 ? from->materials->name : material->name, **names;
    if (!read_word(reader->source, node_get(node, "name"), &name) ||
        !READER_NEW(reader, names, from->material_count))
        return false;
    for (int k = 0; k < from->material_count; k++) {
        names[k] = from->materials[k].name;
        if (strcmp(names[k], name) == 0)
            return copy_material(reader, node, from, &from->materials[k], material);
    }
    return FAIL_AT(reader->source, node, "%s has no material \"%s\"; %s", from->path, name,
                   from->material_count
                       ? suggest_name(reader->source, name, names, from->material_count)
                       : "name the scene that `fit` wrote");
}

static bool read_borrowed(Reader *reader, const Node *node, SceneMaterial *material) {
    const int most_depth = 8, most_scenes = 1000;
    const char *file = "";
    if (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("from", "name")}) ||
        !read_word(reader->source, node_get(node, "from"), &file))
        return false;
    if (reader->borrowing.depth == most_depth)
        return FAIL_AT(
            reader->source, node,
            "scenes take materials from one another in a circle, or over %d deep; name the "
            "one that was fitted",
            most_depth);
    if (++*reader->borrowing.scenes > most_scenes)
        return FAIL_AT(reader->source, node,
                       "over %d materials are taken from other scenes, theirs included; take fewer",
                       most_scenes);
    const char *path = path_beside(&reader->scene->arena, reader->scene->path, file);
    if (!path)
        return FAIL_MEMORY(reader->source->context);
    Context own = {0};
    Scene *from = scene_read_materials(
        &own, path, (Borrowing){reader->borrowing.depth + 1, reader->borrowing.scenes});
    bool read = from && pick_material(reader, node, from, material);
    if (!from && own.status == STATUS_BAD_INPUT && !reader->borrowing.depth)
        source_set_error(reader->source, node_get(node, "from"), "%s", own.message);
    else if (!from)
        context_set_error(reader->source->context, own.status, "%s", own.message);
    scene_free(from);
    return read;
}

static bool read_material(Reader *reader, const Node *node, SceneMaterial *material) {
    const char *names[MOST_MATERIAL_KINDS] = {0};
    int choice = 0;
    for (int k = 0; MATERIAL_KINDS[k]; k++)
        names[k] = MATERIAL_KINDS[k]->name;
    if (node_get(node, "from"))
        return read_borrowed(reader, node, material);
    if (!expect_map(reader->source, node) ||
        !require_key(reader->source, node, "kind", "elastic") ||
        !read_choice(reader->source, node_get(node, "kind"), (Vocabulary){.known = names}, &choice))
        return false;
    material->kind = MATERIAL_KINDS[choice];
    return (material->kind->is_learned ? read_network : read_keys)(reader, node, material);
}

bool read_materials(Reader *reader, const Node *materials) {
    Scene *scene = reader->scene;
    if (!read_names(reader, materials, &scene->material_count) ||
        !READER_NEW(reader, scene->materials, scene->material_count))
        return false;
    for (int k = 0; k < scene->material_count; k++) {
        scene->materials[k] =
            (SceneMaterial){.name = materials->keys[k]->text, .line = materials->keys[k]->line};
        if (!read_material(reader, materials->items[k], &scene->materials[k]))
            return false;
    }
    return true;
}

bool read_material_name(Reader *reader, const Node *body, int *material) {
    if (!reader->scene->material_count)
        return FAIL_AT(
            reader->source, body,
            "a soft body needs a material; add `materials: {rubber: {kind: elastic, young: "
            "1.0e+5}}`, and `material: rubber` here");
    return require_key(reader->source, body, "material", reader->scene->materials->name) &&
           read_reference(reader->source, node_get(body, "material"),
                          node_get(reader->stored->document.root, "materials"), "material",
                          material);
}

// The mean logarithm of a number, over the table's rows where it comes from there.
static double usual_log(const Scene *scene, NumberId id) {
    const Number *number = &scene->numbers[id];
    double sum = 0, count = 0;
    for (int row = 0; number->column && row < scene->table->row_count; row++) {
        double value =
            number->scale * scene->table->numbers[row * scene->table->column_count +
                                                  table_column(scene->table, number->column)];
        sum += value > 0 ? log(value) : 0;
        count += value > 0;
    }
    return count ? sum / count : (number->value > 0 ? log(number->value) : 0);
}

// A learned material starts from the usual body that is made of it, and learns only the constants
// that those bodies can show.
static void suit_material(Scene *scene, const SceneMaterial *material) {
    double density = 0, length = 0, stiffness = 0, count = 0, stiff = 0; // sums of logarithms
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++) {
        const SceneBody *body = &scene->bodies[soft->body];
        if (soft->material != material)
            continue;
        density += body->density ? usual_log(scene, body->density)
                                 : usual_log(scene, body->mass) - log(soft->lattice.volume);
        length += log(soft->size);
        stiffness += usual_log(scene, soft->stiffness);
        stiff += soft->stiffness != 0;
        count++;
    }
    if (!count)
        return;
    learned_material_start(material->size, exp(density / count), exp(length / count),
                           exp(stiffness / larger(stiff, 1)), &scene->weights[material->offset]);
    for (int c = 0; c < LEARNED_CONSTANTS; c++) {
        bool is_loss = c >= LEARNED_SHEAR_VISCOSITY && c != LEARNED_MODULUS_POWER;
        scene->numbers[material->numbers[c]].free =
            (material->loses_energy || !is_loss) && (stiff || c < LEARNED_MODULUS_POWER);
    }
}

void suit_materials(Scene *scene) {
    for (const SceneMaterial *material = scene->materials;
         material < scene->materials + scene->material_count; material++)
        if (material_learns(material))
            suit_material(scene, material);
}
