// The `joints` block. Kinds and their keys come from JOINT_KINDS.
#include <string.h>

#include "format/scene/reader.h"
#include "model/joint.h"

enum { MOST_JOINT_KINDS = 32, MOST_JOINT_KEYS = 16 };

static bool read_kind(Reader *reader, const Node *node, SceneJoint *joint) {
    const char *names[MOST_JOINT_KINDS] = {0}, *keys[MOST_JOINT_KEYS] = {"kind", "between", "at"};
    for (int i = 0; JOINT_KINDS[i]; i++)
        names[i] = JOINT_KINDS[i]->name;
    int choice = 0;
    if (!expect_map(reader->source, node) || !require_key(reader->source, node, "kind", names[0]) ||
        !read_choice(reader->source, node_get(node, "kind"), (Vocabulary){.known = names}, &choice))
        return false;
    joint->kind = JOINT_KINDS[choice];
    for (int i = 0; joint->kind->keys[i]; i++)
        keys[3 + i] = joint->kind->keys[i];
    return expect_keys(reader->source, node, (Vocabulary){.known = keys});
}

static bool takes_key(const SceneJoint *joint, const char *key) {
    for (const char *const *own = joint->kind->keys; *own; own++)
        if (strcmp(*own, key) == 0)
            return true;
    return false;
}

static bool is_free(const Scene *scene, int body) {
    return body != WORLD && scene->bodies[body].motion == MOTION_FREE;
}

static bool read_ends(Reader *reader, const Node *node, SceneJoint *joint) {
    const Node *between = node_get(node, "between"), *at = node_get(node, "at");
    int count = joint->kind->body_count;
    const char *example = count == 2 ? "[a, b]" : "[a, b, c]";
    if (!require_key(reader->source, node, "between", example))
        return false;
    if (node_item_count(between) != count)
        return FAIL_AT(reader->source, between, "expected %d bodies; write %s", count, example);
    if (at && (node_item_count(at) != count || at->items[0]->kind == NODE_SCALAR))
        return FAIL_AT(reader->source, at,
                       "expected %d points; write a list of one in each body's frame", count);
    bool moves = false, holds_latent = names_latent_body(reader, between);
    for (int end = 0; end < count; end++) {
        int *body = &joint->bodies[end];
        if (!read_body_name(reader, between->items[end], true, body) ||
            !refuse_soft_body(reader, between, *body) ||
            !read_vector(reader, node_item(at, end), "m", joint->at[end]))
            return false;
        for (int other = 0; other < end; other++)
            if (joint->bodies[other] == *body && (*body != WORLD || count == 2))
                return FAIL_AT(reader->source, between,
                               "\"%s\" is named twice; name different bodies",
                               between->items[end]->text);
        moves |= is_free(reader->scene, *body);
        if (joint->kind == &JOINT_HINGE && end == 1 && *body != WORLD &&
            !reader->scene->bodies[*body].spins)
            return FAIL_AT(
                reader->source, between,
                "\"%s\" is a particle, which cannot turn on a hinge; make it rigid, or use a rod",
                between->items[end]->text);
    }
    if (holds_latent)
        return read_latent_joint(reader, node, joint);
    return moves || FAIL_AT(reader->source, between,
                            "none of these bodies is free to move; remove the joint");
}

static bool read_axis(Reader *reader, const Node *node, SceneJoint *joint) {
    const Node *axis = node_get(node, "axis");
    bool planar = reader->scene->dimensions == 2;
    if (!takes_key(joint, "axis"))
        return true;
    if (planar && joint->kind->travel == TRAVEL_ANGLE)
        return !axis ||
               FAIL_AT(reader->source, axis, "in 2D a hinge turns in the plane; remove its axis");
    return require_key(reader->source, node, "axis", planar ? "[1, 0]" : "[0, 1, 0]") &&
           read_vector(reader, axis, "", joint->axis) &&
           (!all_zero(reader, joint->axis, 3) ||
            FAIL_AT(reader->source, axis, "an axis cannot be zero; give a direction"));
}

static bool read_limits(Reader *reader, const Node *node, SceneJoint *joint) {
    const Node *limits = node_get(node, "limits"), *length = node_get(node, "length");
    if (takes_key(joint, "length") && !length == !limits)
        return FAIL_AT(reader->source, node,
                       "a rod takes either `length` or `limits: [shortest, longest]`; write one");
    joint->limited = limits;
    Use use = {joint->kind->travel == TRAVEL_ANGLE ? "rad" : "m",
               takes_key(joint, "length") ? DOMAIN_NOT_NEGATIVE : DOMAIN_ANY};
    if (!read_number(reader, length, (Use){"m", DOMAIN_POSITIVE}, &joint->length) ||
        !read_numbers(reader, limits, 2, use, joint->limits))
        return false;
    const Number *low = &reader->scene->numbers[joint->limits[0]],
                 *high = &reader->scene->numbers[joint->limits[1]];
    return !limits || !(low->value >= high->value) ||
           FAIL_AT(reader->source, limits,
                   "the limits %g and %g cross or meet; write the lower one first", low->value,
                   high->value);
}

static bool read_settings(Reader *reader, const Node *node, SceneJoint *joint, SceneBody *dial) {
    bool turns = joint->kind->travel == TRAVEL_ANGLE;
    const struct {
        const char *key;
        Use use;
        NumberId *id;
    } settings[] = {
        {"angle", {"rad", DOMAIN_ANY}, &dial->placement.turn[0]},
        {"offset", {"m", DOMAIN_ANY}, &dial->placement.position[0]},
        {"rate",
         {turns ? "rad/s" : "m/s", DOMAIN_ANY},
         turns ? &dial->spin[2] : &dial->velocity[0]},
        {"restitution", {"", DOMAIN_ZERO_TO_ONE}, &joint->restitution},
        {"damping", {turns ? "N m s" : "N s/m", DOMAIN_NOT_NEGATIVE}, &joint->damping},
        {"friction", {turns ? "N m" : "N", DOMAIN_NOT_NEGATIVE}, &joint->friction},
        {"armature", {turns ? "kg m^2" : "kg", DOMAIN_NOT_NEGATIVE}, &joint->armature},
    };
    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++)
        if (!read_number(reader, node_get(node, settings[k].key), settings[k].use, settings[k].id))
            return false;
    return read_placement(reader, node, &joint->turn);
}

static bool is_positioned(const Reader *reader, int body) {
    if (is_soft(reader->scene, body))
        return !welding_joint(reader->scene, body) &&
               node_get(reader->bodies->items[body], "position");
    return !is_free(reader->scene, body) || reader->scene->bodies[body].is_coordinate ||
           node_get(reader->bodies->items[body], "position");
}

// Places what it can, from the bodies that are placed already. Returns whether it placed any.
static bool sweep_placings(Scene *scene, bool *placed, bool backwards) {
    int before = scene->placing_count;
    for (int k = 0; k < scene->joint_count; k++) {
        int j = backwards ? scene->joint_count - 1 - k : k;
        SceneJoint *joint = &scene->joints[j];
        bool first = placed[joint->bodies[0] + 1], second = placed[joint->bodies[1] + 1];
        const SceneJoint *weld = welding_joint(scene, joint->bodies[first]);
        if (!joint->kind->places || first == second || (weld && weld != joint))
            continue;
        joint->placed_end = first;
        placed[joint->bodies[joint->placed_end] + 1] = true;
        scene->placings[scene->placing_count++] = j;
    }
    return scene->placing_count > before;
}

// A mechanism with no placed body starts from the first body of its first joint, as written.
static bool order_placings(Reader *reader) {
    Scene *scene = reader->scene;
    bool *placed; // [body + 1]
    if (!READER_NEW(reader, placed, scene->body_count + 1) ||
        !READER_NEW(reader, scene->placings, scene->joint_count))
        return false;
    for (int body = WORLD; body < scene->body_count; body++)
        placed[body + 1] = is_positioned(reader, body);
    for (int j = -1; j < scene->joint_count; j++) {
        if (j >= 0 && (!scene->joints[j].kind->places || placed[scene->joints[j].bodies[0] + 1]))
            continue;
        if (j >= 0)
            placed[scene->joints[j].bodies[0] + 1] = true;
        for (bool backwards = false; sweep_placings(scene, placed, backwards);)
            backwards = !backwards;
    }
    return true;
}

bool read_joints(Reader *reader, const Node *joints) {
    Scene *scene = reader->scene;
    if (!read_names(reader, joints, &scene->joint_count) ||
        !READER_NEW(reader, scene->joints, scene->joint_count))
        return false;
    if (!scene->joint_count)
        return true;
    int first_dial = scene->body_count;
    if (!append_bodies(reader, scene->joint_count))
        return false;
    SceneBody *bodies = scene->bodies;
    const Node *markers = node_get(reader->stored->document.root, "markers");
    for (int j = 0; j < scene->joint_count; j++) {
        const Node *node = joints->items[j], *key = joints->keys[j];
        SceneJoint *joint = &scene->joints[j];
        *joint = (SceneJoint){
            .name = key->text, .line = key->line, .dial = first_dial + j, .placed_end = -1};
        bodies[joint->dial] = (SceneBody){
            .name = key->text, .line = key->line, .motion = MOTION_FIXED, .is_dial = true};
        if (node_get(reader->bodies, key->text) || node_get(markers, key->text))
            return FAIL_AT(
                reader->source, key,
                "\"%s\" also names a body or marker, and their columns would clash; rename one",
                key->text);
        if (!read_kind(reader, node, joint) || !read_ends(reader, node, joint) ||
            !read_axis(reader, node, joint) || !read_limits(reader, node, joint) ||
            !read_settings(reader, node, joint, &bodies[joint->dial]))
            return false;
    }
    return order_placings(reader);
}
