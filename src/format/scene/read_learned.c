// The parts of a scene that networks describe: `potential` and `dissipation` terms, and abstract
// bodies. Each gets its networks and its block of the weights.
#include <string.h>

#include "format/scene/reader.h"
#include "model/abstract.h"
#include "model/losses.h"
#include "model/term.h"

static const NetworkSize TERM_SIZE = {16, 2, UNITS_ROOT}, ABSTRACT_SIZE = {16, 1, UNITS_ROOT};
// Losses vary with place far more gently than energies do.
enum { GAINS_WIDTH_SHARE = 2 };
// What weights are believed to be: those of a layer, of a gain's logarithm, and of a constant.
static const double LAYER_SPREAD = 1, GAINS_SPREAD = 0.3, CONSTANT_SPREAD = 3;

static bool read_count(Reader *reader, const Node *node, int most, int *count) {
    double value = *count;
    if (!read_constant(reader, node, &value))
        return false;
    if (value < 1 || value > most || value != floor(value))
        return FAIL_AT(reader->source, node,
                       "\"%s\" is impossible; write a whole number from 1 to %d", node->text, most);
    *count = (int)value;
    return true;
}

bool read_network_size(Reader *reader, const Node *node, NetworkSize *size) {
    int units = (int)size->units;
    bool done = expect_keys(reader->source, node,
                            (Vocabulary){.known = WORDS("width", "depth", "units")}) &&
                read_count(reader, node_get(node, "width"), WIDEST_NETWORK, &size->width) &&
                read_count(reader, node_get(node, "depth"), DEEPEST_NETWORK, &size->depth) &&
                read_choice(reader->source, node_get(node, "units"),
                            (Vocabulary){.known = WORDS("root", "tanh")}, &units);
    size->units = (Units)units;
    return done;
}

// Until the block is added, offsets count on from the scene's present weights.
static void add_network(Scene *scene, Learned *learned, NetworkRole role, Network network,
                        int *end) {
    network.offset = *end;
    *end += network_weight_count(&network);
    learned->networks[role] = scene->network_count;
    scene->networks[scene->network_count++] = network;
}

static void add_networks(Scene *scene, Learned *learned, Features features, NetworkSize size,
                         bool has_potential, int *end) {
    int n = learned->places.count, rates = learned->rates.count;
    NetworkSize narrow = {(size.width + GAINS_WIDTH_SHARE - 1) / GAINS_WIDTH_SHARE, size.depth,
                          size.units};
    if (has_potential)
        add_network(scene, learned, NET_POTENTIAL,
                    (Network){features, size, 1, true, .spread = LAYER_SPREAD}, end);
    if (learned->is_abstract)
        add_network(scene, learned, NET_MASS,
                    (Network){features, size, n * (n + 1) / 2, true, .spread = LAYER_SPREAD}, end);
    if (learned->loses_energy)
        add_network(scene, learned, NET_GAINS,
                    (Network){features, learned->is_abstract ? narrow : size,
                              losses_direction_count(rates), .spread = GAINS_SPREAD},
                    end);
    if (learned->has_rates)
        add_network(scene, learned, NET_CONSTANTS,
                    (Network){.outputs = losses_constant_count(rates), .spread = CONSTANT_SPREAD},
                    end);
}

static const char *describe(Arena *arena, const Learned *learned, const char *kind,
                            NetworkSize size) {
    const Quantities *places = &learned->places;
    const char *text = arena_format(arena, "%s, width %d, depth %d,%s of", kind, size.width,
                                    size.depth, size.units == UNITS_TANH ? " tanh units," : "");
    if (places->count > MOST_NETWORK_INPUTS)
        return text ? arena_format(arena, "%s %d coordinates from %s to %s", text, places->count,
                                   places->names[0], places->names[places->count - 1])
                    : NULL;
    for (int k = 0; text && k < places->count; k++)
        if (!k || strcmp(places->names[k], places->names[k - 1]) != 0)
            text = arena_format(arena, "%s %s", text, places->names[k]);
    return text && learned->is_abstract && !learned->loses_energy
               ? arena_format(arena, "%s, without losses", text)
               : text;
}

static void set_untrained(const Learned *learned, double *weights) {
    *(Gauge *)&weights[learned->gauge] = (Gauge){STAGE_UNTRAINED, 1, 1};
    for (int k = 0; k < learned->places.count + learned->rates.count; k++)
        ((Scale *)&weights[learned->places.scales])[k] = (Scale){.spread = 1};
}

// `learned` has its bodies and its flags. Its block ends with `spare` further weights.
static bool add_learned(Reader *reader, const Node *node, const char *kind, NetworkSize size,
                        int spare, Learned *learned) {
    Scene *scene = reader->scene;
    learned->name = node_path(&scene->arena, node);
    learned->line = node->parent->keys[node->slot]->line;
    if (!learned->name || !learned_list_quantities(&scene->arena, scene, learned))
        return FAIL_MEMORY(reader->source->context);
    if (!read_network_size(reader, node_get(node, "network"), &size))
        return false;
    learned->gauge = scene->weight_count;
    learned->places.scales = learned->gauge + GAUGE_NUMBERS;
    learned->rates.scales = learned->places.scales + SCALE_NUMBERS * learned->places.count;
    int end = learned->rates.scales + SCALE_NUMBERS * learned->rates.count;
    for (int role = 0; role < NET_ROLES; role++)
        learned->networks[role] = -1;
    Features features;
    if (!features_create(&scene->arena, learned->places.kinds, learned->places.count,
                         learned->places.scales, &features))
        return FAIL_MEMORY(reader->source->context);
    if (learned->places.count <= MOST_NETWORK_INPUTS)
        add_networks(scene, learned, features, size, learned->is_abstract || !learned->has_rates,
                     &end);
    else if (learned->has_rates)
        return FAIL_AT(reader->source, node,
                       "these have %d coordinates, and a network takes at most %d; split the term",
                       learned->places.count, MOST_NETWORK_INPUTS);
    double *weights = add_weights(reader, node, describe(&scene->arena, learned, kind, size),
                                  end + spare - learned->gauge);
    if (weights)
        set_untrained(learned, scene->weights);
    return weights;
}

// A joint is named by its dial.
static bool read_member(Reader *reader, const Node *node, int *body) {
    const Scene *scene = reader->scene;
    int slot = node_slot(node_get(reader->stored->document.root, "joints"), node->text);
    if (slot >= 0) {
        *body = scene->joints[slot].dial;
        return scene->joints[slot].kind->travel != TRAVEL_NONE ||
               FAIL_AT(reader->source, node,
                       "the joint \"%s\" has no single coordinate; name its bodies instead",
                       node->text);
    }
    return read_body_name(reader, node, false, body) &&
           (body_moves(&scene->bodies[*body]) ||
            FAIL_AT(reader->source, node,
                    "\"%s\" is fixed, so it has no coordinates; remove it, and the network learns "
                    "its effect all the same",
                    node->text));
}

static bool add_uniform_field(Reader *reader, SceneTerm *term) {
    Scene *scene = reader->scene;
    for (int k = 0; k < scene->dimensions; k++) {
        const char *name = arena_format(&scene->arena, "%s's uniform field", term->learned->name);
        if (!add_default(reader, name, (Use){"m/s^2", DOMAIN_ANY}, 0, &term->numbers[k]))
            return false;
        Number *number = &scene->numbers[term->numbers[k]];
        number->free = true;
        number->line = term->line;
        number->weight = scene->weight_count - scene->dimensions + k;
    }
    return true;
}

bool read_learned_term(Reader *reader, const Node *node, SceneTerm *term) {
    Scene *scene = reader->scene;
    if (names_latent_body(reader, node_get(node, "of")))
        return read_latent_losses(reader, node, term);
    if (!read_targets(reader, node_get(node, "of"), read_member, term))
        return false;
    bool moves = false, has_free_body = false, loses = !term->kind->energy;
    for (const int *body = term->bodies; body < term->bodies + term->body_count; body++) {
        has_free_body |= scene->bodies[*body].motion == MOTION_FREE;
        moves |= scene->bodies[*body].motion != MOTION_DRIVEN;
    }
    if (!moves)
        return FAIL_AT(reader->source, node,
                       "this acts on nothing that moves freely; name bodies or joints under `of`");
    Learned *learned = &scene->learned[scene->learned_count++];
    *learned = (Learned){.bodies = term->bodies,
                         .body_count = term->body_count,
                         .has_rates = loses,
                         .loses_energy = loses};
    term->learned = learned;
    bool has_field = has_free_body && !loses;
    return add_learned(reader, node, term->kind->name, TERM_SIZE, has_field * scene->dimensions,
                       learned) &&
           (!has_field || add_uniform_field(reader, term));
}

static bool read_coordinate(Reader *reader, const Node *node, SceneBody *coordinate) {
    const Scene *scene = reader->scene;
    const Node *root = reader->stored->document.root;
    const char *dot = strchr(node->text, '.');
    if (!dot || dot == node->text || (strcmp(dot, ".angle") != 0 && strcmp(dot, ".offset") != 0))
        return FAIL_AT(reader->source, node,
                       "expected a column such as arm.angle or cart.offset, found %s",
                       node_description(reader->source, node));
    const char *name =
        arena_format(&reader->scene->arena, "%.*s", (int)(dot - node->text), node->text);
    if (!name)
        return FAIL_MEMORY(reader->source->context);
    const Node *owner = node->parent->kind == NODE_LIST ? node->parent->parent : node->parent;
    const Node *namesake = node_get(reader->bodies, name);
    bool taken = (namesake && namesake != owner) || node_get(node_get(root, "joints"), name) ||
                 node_get(node_get(root, "markers"), name);
    for (const SceneBody *other = &scene->bodies[reader->bodies->count]; other < coordinate;
         other++)
        taken |= strcmp(other->name, name) == 0;
    *coordinate = (SceneBody){
        .name = name, .line = node->line, .spins = dot[1] == 'a', .is_coordinate = true};
    return !taken || FAIL_AT(reader->source, node,
                             "\"%s\" already names something, and their columns would clash; "
                             "rename one",
                             name);
}

static bool read_coordinate_start(Reader *reader, const Node *list, int count, int k, Use use,
                                  NumberId *id) {
    if (!list || (count == 1 && written_length(list) < 0))
        return read_number(reader, list, use, id);
    return written_length(list) == count
               ? read_component(reader, list, k, use, id)
               : FAIL_AT(reader->source, list, "expected a list of %d, one for each coordinate",
                         count);
}

static bool read_coordinates(Reader *reader, const Node *node, Learned *learned) {
    Scene *scene = reader->scene;
    const Node *list = node_get(node, "coordinates");
    int count = node_item_count(list), *indices;
    if (count < 1 || count > MOST_COORDINATES)
        return FAIL_AT(reader->source, list, "found %d coordinates; list from 1 to %d", count,
                       MOST_COORDINATES);
    if (!READER_NEW(reader, indices, count) || !append_bodies(reader, count))
        return false;
    for (int k = 0; k < count; k++) {
        SceneBody *own = &scene->bodies[indices[k] = scene->body_count - count + k];
        if (!read_coordinate(reader, node_item(list, k), own) ||
            !read_coordinate_start(reader, node_get(node, "position"), count, k,
                                   (Use){own->spins ? "rad" : "m", DOMAIN_ANY},
                                   own->spins ? own->placement.turn : own->placement.position) ||
            !read_coordinate_start(reader, node_get(node, "velocity"), count, k,
                                   (Use){own->spins ? "rad/s" : "m/s", DOMAIN_ANY},
                                   own->spins ? &own->spin[2] : own->velocity))
            return false;
        own->abstract = learned;
    }
    learned->bodies = indices;
    learned->body_count = count;
    return true;
}

static bool read_abstract_body(Reader *reader, const Node *node) {
    Scene *scene = reader->scene;
    const char *const *forms = WORDS("lagrangian", "hamiltonian");
    Learned *learned = &scene->learned[scene->learned_count++];
    int form = 0;
    *learned = (Learned){.is_abstract = true, .has_rates = true, .loses_energy = true};
    scene->bodies[node->slot].abstract = learned;
    if (!expect_keys(reader->source, node,
                     (Vocabulary){.known = WORDS("kind", "coordinates", "position", "velocity",
                                                 "form", "losses", "network")}) ||
        !require_key(reader->source, node, "coordinates", "[arm.angle]") ||
        !read_choice(reader->source, node_get(node, "form"), (Vocabulary){.known = forms}, &form) ||
        !read_flag(reader->source, node_get(node, "losses"), &learned->loses_energy))
        return false;
    learned->is_hamiltonian = form;
    return read_coordinates(reader, node, learned) &&
           add_learned(reader, node, forms[form], ABSTRACT_SIZE, 0, learned);
}

bool is_abstract_body(const Node *node) {
    const Node *kind = node_get(node, "kind");
    return kind && strcmp(kind->text, "abstract") == 0;
}

bool read_abstract_bodies(Reader *reader, const Node *bodies) {
    Scene *scene = reader->scene;
    const Node *forces = node_get(reader->stored->document.root, "forces");
    int most = 0;
    for (int k = 0; forces && k < forces->count; k++)
        most += !node_get(forces->items[k], "between");
    for (int k = 0; k < bodies->count; k++)
        most += is_abstract_body(bodies->items[k]);
    if (!READER_NEW(reader, scene->learned, most) ||
        !READER_NEW(reader, scene->networks, NET_ROLES * most))
        return false;
    for (int k = 0; k < bodies->count; k++)
        if (is_abstract_body(bodies->items[k]) && !read_abstract_body(reader, bodies->items[k]))
            return false;
    return true;
}
