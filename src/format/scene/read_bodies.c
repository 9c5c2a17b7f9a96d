// The `bodies` block, and the `markers` on them.
#include <math.h>

#include "format/scene/reader.h"
#include "math/dense.h"
#include "model/soft/soft_body.h"

enum { MOST_BODIES = 1000000 };

// Lets a thin plate, whose largest moment is the sum of the others, be written to four digits.
static const double TRIANGLE_SLACK = 1e-3;

static bool check_inertia(Reader *reader, const Node *node, const SceneBody *body) {
    double entry[6], moments[3];
    for (int i = 0; i < 6; i++) {
        entry[i] = reader->scene->numbers[body->inertia[i]].value;
        if (isnan(entry[i]))
            return true; // it comes from the table
    }
    double tensor[9] = {entry[0], entry[3], entry[4], entry[3], entry[1],
                        entry[5], entry[4], entry[5], entry[2]};
    if (!symmetric_eigen(tensor, 3, moments) || !(moments[0] > 0))
        return FAIL_AT(reader->source, node,
                       "no body has this inertia: it is not positive definite; check the order, "
                       "xx yy zz xy xz yz");
    return moments[2] <= (moments[0] + moments[1]) * (1 + TRIANGLE_SLACK) ||
           FAIL_AT(reader->source, node,
                   "no body has this inertia: its principal moments are %g, %g and %g; make the "
                   "largest at most the sum of the other two",
                   moments[0], moments[1], moments[2]);
}

static bool read_inertia(Reader *reader, const Node *node, SceneBody *body) {
    const Use moment = {"kg m^2", DOMAIN_POSITIVE}, product = {"kg m^2", DOMAIN_ANY};
    if (!node)
        return true;
    int length = written_length(node);
    body->inertia_count = length < 0 ? 1 : length;
    if (length < 0 || reader->scene->dimensions == 2) {
        bool done = read_number(reader, node, moment, &body->inertia[0]);
        body->inertia[1] = body->inertia[2] = body->inertia[0];
        return done;
    }
    if (length != 3 && length != 6)
        return FAIL_AT(
            reader->source, node,
            "found a list of %d; write one number, 3 principal moments, or the 6 entries "
            "xx yy zz xy xz yz",
            length);
    for (int i = 0; i < length; i++)
        if (!read_component(reader, node, i, i < 3 ? moment : product, &body->inertia[i]))
            return false;
    return check_inertia(reader, node, body);
}

static bool has_plane(const SceneBody *body) {
    for (int i = 0; i < body->part_count; i++)
        if (body->parts[i].kind->unbounded)
            return true;
    return false;
}

static bool read_mass(Reader *reader, const Node *node, SceneBody *body) {
    const Node *mass = node_get(node, "mass"), *density = node_get(node, "density");
    const Node *center = node_get(node, "center");
    if (mass && density)
        return FAIL_AT(reader->source, density, "\"mass\" is written too; keep one of the two");
    if (density && body->part_count == 0 && !body->soft)
        return FAIL_AT(reader->source, density,
                       "a density needs a shape; add `shape`, or write `mass` instead");
    body->has_center = center != NULL;
    const char *density_unit = reader->scene->dimensions == 2 ? "kg/m^2" : "kg/m^3";
    return read_number(reader, mass, (Use){"kg", DOMAIN_POSITIVE}, &body->mass) &&
           read_number(reader, density, (Use){density_unit, DOMAIN_POSITIVE}, &body->density) &&
           read_inertia(reader, node_get(node, "inertia"), body) &&
           read_vector(reader, center, "m", body->center);
}

static bool read_start(Reader *reader, const Node *node, SceneBody *body) {
    const Node *spin = node_get(node, "spin");
    return read_placement(reader, node, &body->placement) &&
           read_vector(reader, node_get(node, "velocity"), "m/s", body->velocity) &&
           (reader->scene->dimensions == 2
                ? read_number(reader, spin, (Use){"rad/s", DOMAIN_ANY}, &body->spin[2])
                : read_vector(reader, spin, "rad/s", body->spin));
}

static bool read_motion(Reader *reader, const Node *node, SceneBody *body) {
    bool plane = has_plane(body), driven = false;
    if (!read_flag(reader->source, node_get(node, "driven"), &driven))
        return false;
    bool fixed = plane && !driven;
    if (!read_flag(reader->source, node_get(node, "fixed"), &fixed))
        return false;
    if (fixed && driven)
        return FAIL_AT(reader->source, node_get(node, "driven"),
                       "\"fixed\" is true too; keep one of the two");
    body->motion = driven ? MOTION_DRIVEN : fixed ? MOTION_FIXED : MOTION_FREE;

    const char *moving_key = plane && body->motion == MOTION_FREE   ? "fixed"
                             : !fixed                               ? NULL
                             : !all_zero(reader, body->velocity, 3) ? "velocity"
                             : !all_zero(reader, body->spin, 3)     ? "spin"
                                                                    : NULL;
    return !moving_key ||
           FAIL_AT(
               reader->source, node_get(node, moving_key),
               "%s cannot move; remove \"%s\", or make it follow a recording with `driven: true`",
               plane ? "a body with a plane" : "a fixed body", moving_key);
}

static bool read_rigid_body(Reader *reader, const Node *node, SceneBody *body) {
    const Vocabulary keys = {.known = WORDS("kind", "shape", "mass", "density", "inertia", "center",
                                            "position", "orientation", "velocity", "spin", "fixed",
                                            "driven")};
    for (const char *const *key = WORDS("nodes", "material", "pinned", "loads"); *key; key++)
        if (node_get(node, *key))
            return FAIL_AT(reader->source, node_get(node, *key),
                           "only a soft body has \"%s\"; add `kind: soft`", *key);
    for (const char *const *key = WORDS("kinematics", "modes", "pose"); *key; key++)
        if (node_get(node, *key))
            return FAIL_AT(reader->source, node_get(node, *key),
                           "only a latent body has \"%s\"; add `kind: latent`", *key);
    if (node_get(node, "coordinates"))
        return FAIL_AT(reader->source, node_get(node, "coordinates"),
                       "only an abstract body lists its coordinates; add `kind: abstract`");
    return expect_keys(reader->source, node, keys) &&
           read_shape(reader, node_get(node, "shape"), body) && read_mass(reader, node, body) &&
           read_start(reader, node, body) && read_motion(reader, node, body);
}

static bool read_particle(Reader *reader, const Node *node, SceneBody *body) {
    for (const char *const *key = WORDS("spin", "orientation", "inertia"); *key; key++)
        if (node_get(node, *key))
            return FAIL_AT(reader->source, node_get(node, *key),
                           "a particle does not turn; remove \"%s\", or write `kind: rigid`", *key);
    return read_rigid_body(reader, node, body);
}

// Its coordinates are further bodies, and so are read after all the written ones.
static bool hold_abstract_body(Reader *reader, const Node *node, SceneBody *body) {
    (void)reader, (void)node;
    body->motion = MOTION_FIXED;
    return true;
}

typedef struct {
    const char *name;
    bool (*read)(Reader *reader, const Node *node, SceneBody *body);
    bool spins;
    // A body of nodes, for which `read` fills a SoftBody: what can hold it still. Otherwise NULL.
    const char *holder;
} BodyKind;

static const BodyKind BODY_KINDS[] = {
    {"rigid", read_rigid_body, .spins = true},
    {"particle", read_particle, .spins = false},
    {"abstract", hold_abstract_body, .spins = false},
    {"soft", read_soft_body, .holder = "`pinned`"},
    {"latent", read_latent_body, .holder = "a `weld`"},
};
enum { BODY_KIND_COUNT = sizeof BODY_KINDS / sizeof *BODY_KINDS };

static const BodyKind *read_kind(Reader *reader, const Node *node) {
    const char *names[BODY_KIND_COUNT + 1] = {0};
    int kind = 0;
    for (int k = 0; k < BODY_KIND_COUNT; k++)
        names[k] = BODY_KINDS[k].name;
    return read_choice(reader->source, node_get(node, "kind"), (Vocabulary){.known = names}, &kind)
               ? &BODY_KINDS[kind]
               : NULL;
}

// A body whose shape changes has no one frame to hold still or to drive.
static bool expect_free(Reader *reader, const Node *node, const BodyKind *kind) {
    for (const char *const *key = WORDS("fixed", "driven"); *key; key++) {
        bool is_set = false;
        if (!read_flag(reader->source, node_get(node, *key), &is_set))
            return false;
        if (is_set)
            return FAIL_AT(reader->source, node_get(node, *key),
                           "only a rigid body or a particle can be %s; remove `kind`, or hold it "
                           "with %s",
                           *key, kind->holder);
    }
    return true;
}

static bool read_body(Reader *reader, const Node *node, SceneBody *body) {
    const BodyKind *kind = read_kind(reader, node);
    if (!kind)
        return false;
    body->spins = kind->spins;
    return kind->read(reader, node, body) &&
           (!kind->holder || (expect_free(reader, node, kind) && read_mass(reader, node, body) &&
                              read_start(reader, node, body)));
}

bool read_bodies(Reader *reader, const Node *bodies) {
    Scene *scene = reader->scene;
    if (!read_names(reader, bodies, &scene->body_count))
        return false;
    if (scene->body_count == 0)
        return FAIL_AT(reader->source, bodies ? bodies : reader->stored->document.root,
                       "the scene has no bodies; add `bodies: {ball: {shape: {sphere: 0.1}}}`");
    if (scene->body_count > MOST_BODIES)
        return FAIL_AT(reader->source, bodies, "found %d bodies; use at most %d", scene->body_count,
                       MOST_BODIES);
    int soft_count = 0;
    for (int i = 0; i < scene->body_count; i++) {
        const BodyKind *kind = read_kind(reader, bodies->items[i]);
        if (!kind)
            return false;
        soft_count += kind->holder != NULL;
    }
    if (!READER_NEW(reader, scene->bodies, scene->body_count) ||
        !READER_NEW(reader, scene->softs, soft_count))
        return false;
    reader->bodies = bodies;
    for (int i = 0; i < scene->body_count; i++) {
        scene->bodies[i].name = bodies->keys[i]->text;
        scene->bodies[i].line = bodies->keys[i]->line;
        if (!read_body(reader, bodies->items[i], &scene->bodies[i]))
            return false;
    }
    suit_materials(scene);
    return read_abstract_bodies(reader, bodies);
}

bool append_bodies(Reader *reader, int count) {
    Scene *scene = reader->scene;
    SceneBody *bodies;
    if (!READER_NEW(reader, bodies, scene->body_count + count))
        return false;
    scene->bodies = memcpy(bodies, scene->bodies, (size_t)scene->body_count * sizeof *bodies);
    scene->body_count += count;
    return true;
}

bool read_markers(Reader *reader, const Node *markers) {
    Scene *scene = reader->scene;
    if (!read_names(reader, markers, &scene->marker_count) ||
        !READER_NEW(reader, scene->markers, scene->marker_count))
        return false;
    for (int i = 0; i < scene->marker_count; i++) {
        const Node *node = markers->items[i];
        SceneMarker *marker = &scene->markers[i];
        marker->name = markers->keys[i]->text;
        if (node_get(reader->bodies, marker->name))
            return FAIL_AT(reader->source, markers->keys[i],
                           "\"%s\" names both a body and a marker, whose columns would clash; "
                           "rename one",
                           marker->name);
        if (!expect_keys(reader->source, node, (Vocabulary){.known = WORDS("body", "at")}) ||
            !require_key(reader->source, node, "body", "NAME") ||
            !read_body_name(reader, node_get(node, "body"), true, &marker->body) ||
            !read_vector(reader, node_get(node, "at"), "m", marker->at) ||
            !read_soft_marker(reader, node, marker))
            return false;
    }
    return true;
}
