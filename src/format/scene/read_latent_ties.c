// The joints and the forces that name a latent body.
#include "format/scene/reader.h"
#include "model/joint.h"
#include "model/latent/latent_state.h"
#include "model/term.h"

static const double LEAST_LOSS = -14, MOST_LOSS = 6; // as logarithms

bool names_latent_body(const Reader *reader, const Node *names) {
    for (int k = 0; k < node_item_count(names); k++)
        if (is_latent_body(node_get(reader->bodies, node_item(names, k)->text)))
            return true;
    return false;
}

static LatentBody *latent_at(const Scene *scene, int body) {
    return is_soft(scene, body) ? scene->bodies[body].soft->latent : NULL;
}

const SceneJoint *welding_joint(const Scene *scene, int body) {
    return latent_at(scene, body) ? latent_at(scene, body)->weld : NULL;
}

bool hold_latent_points(Reader *reader, const Node *node, const int bodies[2], NumberId (*at)[3],
                        const double *bases[2]) {
    for (int end = 0; end < 2; end++) {
        const LatentBody *latent = latent_at(reader->scene, bodies[end]);
        Vec3 point;
        Blend blend = {0};
        double *basis;
        if (!latent)
            continue;
        for (int k = 0; k < 3; k++) {
            const Number *number = &reader->scene->numbers[at[end][k]];
            AXIS(point, k) = number->value;
            if (number->free || number->column)
                return FAIL_AT(reader->source, node,
                               "a point of a latent body is found once, so %s cannot be fitted or "
                               "read from the table; write a number",
                               number->name);
        }
        if (!READER_NEW(reader, basis, latent->columns))
            return false;
        Vec3 beside = vec3_sub(point, latent_attach(latent, point, &blend));
        marker_basis(latent, &blend, beside, basis);
        bases[end] = basis;
    }
    return true;
}

bool read_latent_joint(Reader *reader, const Node *node, SceneJoint *joint) {
    const Scene *scene = reader->scene;
    if (joint->kind->body_count != 2)
        return FAIL_AT(reader->source, node,
                       "a latent body takes only joints between two bodies; use another kind");
    for (const char *const *key = WORDS("armature", "restitution"); *key; key++)
        if (node_get(node, *key))
            return FAIL_AT(reader->source, node_get(node, *key),
                           "a joint of a latent body has no %s; remove it", *key);
    if (!joint->kind->places_rigidly)
        return hold_latent_points(reader, node, joint->bodies, joint->at, joint->bases);
    int end = !latent_at(scene, joint->bodies[0]), other = joint->bodies[!end];
    if (joint->kind != &JOINT_WELD || (other != WORLD && body_moves(&scene->bodies[other])))
        return true;
    LatentBody *latent = latent_at(scene, joint->bodies[end]);
    if (latent->weld)
        return FAIL_AT(reader->source, node, "\"%s\" holds this body already; remove one of them",
                       latent->weld->name);
    latent->weld = joint;
    return true;
}

// They are stored as weights, after one that is unused since no weight of a number is the first.
bool read_latent_losses(Reader *reader, const Node *node, SceneTerm *term) {
    static const char *const NAMES[LOSS_COUNT] = {"viscous", "dry", "quadratic"};
    Scene *scene = reader->scene;
    const Node *of = node_get(node, "of");
    if (term->kind->energy || node_item_count(of) != 1)
        return FAIL_AT(reader->source, of,
                       "a latent body learns its energy as a `material`, and its losses as a "
                       "`dissipation` of it alone; write one of those");
    term->body_count = 1;
    if (!READER_NEW(reader, term->bodies, 1) ||
        !read_body_name(reader, node_item(of, 0), false, term->bodies))
        return false;
    NumberId *losses = scene->bodies[*term->bodies].soft->latent->learned_losses;
    if (*losses)
        return FAIL_AT(reader->source, of, "this body has a `dissipation` already; remove one");
    if (!add_weights(reader, node, "losses of a latent body", 1 + LOSS_COUNT))
        return false;
    for (int k = 0; k < LOSS_COUNT; k++) {
        const char *name = arena_format(&scene->arena, "forces.%s's %s loss", term->name, NAMES[k]);
        if (!add_default(reader, name, (Use){"", DOMAIN_ANY}, 0, &losses[k]))
            return false;
        Number *number = &scene->numbers[losses[k]];
        number->free = true;
        number->line = term->line;
        number->min = LEAST_LOSS;
        number->max = MOST_LOSS;
        number->weight = scene->weight_count - LOSS_COUNT + k;
    }
    return true;
}
