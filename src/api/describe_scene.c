#include "api/call.h"
#include "api/describe_mesh.h"
#include "api/handles.h"
#include "api/json.h"
#include "model/latent/latent_body.h"
#include "model/learned.h"
#include "model/numbers.h"
#include "model/signal.h"
#include "model/soft/material.h"
#include "model/term.h"

static const char *const MOTION_NAMES[] = {
    [MOTION_FREE] = "free", [MOTION_FIXED] = "fixed", [MOTION_DRIVEN] = "driven"};
static const char *const LAW_NAMES[] = {[LAW_RIGID] = "rigid", [LAW_COMPLIANT] = "compliant"};

static json_t *describe_number(const Model *model, NumberId id) {
    return json_finite(model->numbers[id].value);
}

static json_t *describe_vector(const Scene *scene, Real3 vector) {
    return json_finite_array(&AXIS(vector.value, 0), scene->dimensions);
}

static const char *body_name(const Scene *scene, int body) {
    return body == WORLD ? "world" : scene->bodies[body].name;
}

static json_t *describe_body_names(const Scene *scene, const int *bodies, int count) {
    json_t *names = json_array();
    for (int i = 0; i < count; i++)
        json_push(&names, json_text(body_name(scene, bodies[i])));
    return names;
}

static json_t *describe_shapes(const Scene *scene, const Body *body) {
    json_t *shapes = json_array();
    for (int i = 0; i < body->part_count; i++) {
        const Shape *shape = &body->parts[i].shape;
        int count = shape->kind->size_count[scene->dimensions == 3];
        json_push(&shapes, shape->mesh
                               ? describe_mesh_shape(shape)
                               : json_pack("{ss so}", "kind", shape->kind->name, "size",
                                           json_finite_array(&AXIS(shape->size.value, 0), count)));
    }
    return shapes;
}

// As a scene writes it: xx yy zz xy xz yz, or one number in 2D.
static json_t *describe_inertia(const Scene *scene, const Body *body) {
    Vec3 x = body->inertia.row[0].value, y = body->inertia.row[1].value;
    Vec3 z = body->inertia.row[2].value;
    if (scene->dimensions == 2)
        return json_finite(z.z);
    return json_finite_array((double[]){x.x, y.y, z.z, x.y, x.z, y.z}, 6);
}

// Adds to `entry` and returns it.
static json_t *describe_learned(const Scene *scene, const Learned *learned, json_t *entry) {
    json_t *inputs = json_array();
    for (int k = 0; k < learned->places.count; k++)
        if (!k || strcmp(learned->places.names[k], learned->places.names[k - 1]) != 0)
            json_push(&inputs, json_text(learned->places.names[k]));
    json_put(&entry, "coordinates", inputs);
    json_put(&entry, "weights", json_integer(learned_weight_count(scene, learned)));
    json_put(&entry, "trained",
             json_boolean(learned_gauge(learned, scene->weights)->stage != STAGE_UNTRAINED));
    return entry;
}

static json_t *describe_soft_body(const Model *model, int index) {
    const Tissue *tissue = model_tissue(model, index);
    const Lattice *lattice = &tissue->soft->lattice;
    int pinned = 0;
    for (int i = 0; tissue->soft->pinned && i < lattice->node_count; i++)
        pinned += tissue->soft->pinned[i];
    return json_pack("{ss ss s[] so si si si si so so so so}", "kind", "soft", "motion", "free",
                     "shapes", "material", json_text(tissue->soft->material->name), "nodes",
                     lattice->node_count, "cells", lattice->cell_count, "faces",
                     lattice->face_count, "pinned", pinned, "spacing",
                     json_finite(lattice->spacing), "volume", json_finite(lattice->volume), "mass",
                     json_finite(tissue->mass.value), "position",
                     describe_vector(model->scene, model->bodies[index].start.pose.position));
}

static json_t *describe_latent_body(const Model *model, int index) {
    const Tissue *tissue = model_tissue(model, index);
    const LatentBody *latent = tissue->soft->latent;
    json_t *entry = json_pack(
        "{ss ss s[] si si si so so so}", "kind", "latent", "motion",
        latent->weld ? "welded" : "free", "shapes", "points", latent->mesh->point_count, "modes",
        latent->decoder->modes, "nodes", tissue->soft->lattice.node_count, "area",
        json_finite(latent->area), "mass", json_finite(tissue->mass.value), "position",
        describe_vector(model->scene, model->bodies[index].start.pose.position));
    if (tissue->field_count)
        json_put(&entry, "material", json_text(tissue->soft->material->name));
    return entry;
}

static json_t *describe_materials(const Model *model) {
    const Scene *scene = model->scene;
    json_t *materials = json_object();
    for (const SceneMaterial *own = scene->materials;
         own < scene->materials + scene->material_count; own++) {
        json_t *entry = json_pack("{ss}", "kind", own->kind->name);
        for (int k = 0; k < MOST_MATERIAL_KEYS && own->kind->keys[k].key; k++)
            json_put(&entry, own->kind->keys[k].key, describe_number(model, own->numbers[k]));
        if (own->kind->is_learned) {
            json_put(&entry, "weights", json_integer(own->weight_count - MATERIAL_GAUGE_NUMBERS));
            json_put(&entry, "trained",
                     json_boolean(material_gauge(own, scene->weights)->is_trained != 0));
        }
        json_put(&materials, own->name, entry);
    }
    return materials;
}

static json_t *describe_bodies(const Model *model) {
    const Scene *scene = model->scene;
    json_t *bodies = json_object();
    for (int i = 0; i < scene->body_count && !scene->bodies[i].is_dial; i++) {
        const SceneBody *written = &scene->bodies[i];
        const Body *body = &model->bodies[i];
        if (written->is_coordinate)
            continue;
        if (written->soft) {
            json_put(&bodies, written->name,
                     (written->soft->latent ? describe_latent_body : describe_soft_body)(model, i));
            continue;
        }
        if (written->abstract) {
            const char *form = written->abstract->is_hamiltonian ? "hamiltonian" : "lagrangian";
            json_put(&bodies, written->name,
                     describe_learned(scene, written->abstract,
                                      json_pack("{ss ss}", "kind", "abstract", "form", form)));
            continue;
        }
        json_t *entry =
            json_pack("{ss ss so}", "kind", written->spins ? "rigid" : "particle", "motion",
                      MOTION_NAMES[written->motion], "shapes", describe_shapes(scene, body));
        if (written->motion == MOTION_FREE)
            json_put(&entry, "mass", json_finite(body->mass.value));
        if (written->motion == MOTION_FREE && written->spins) {
            json_put(&entry, "inertia", describe_inertia(scene, body));
            json_put(&entry, "center", describe_vector(scene, body->center));
        }
        json_put(&entry, "position",
                 describe_vector(scene, real3_sub(NULL, body->start.pose.position,
                                                  rotation_apply(NULL, body->start.pose.rotation,
                                                                 body->center))));
        json_put(&bodies, written->name, entry);
    }
    return bodies;
}

static json_t *describe_joints(const Model *model) {
    const Scene *scene = model->scene;
    json_t *joints = json_object();
    for (int i = 0; i < scene->joint_count; i++) {
        const SceneJoint *joint = &scene->joints[i];
        json_t *entry =
            json_pack("{ss so}", "kind", joint->kind->name, "between",
                      describe_body_names(scene, joint->bodies, joint->kind->body_count));
        if (joint->limited)
            json_put(&entry, "limits",
                     json_pack("[oo]", describe_number(model, joint->limits[0]),
                               describe_number(model, joint->limits[1])));
        if (joint->placed_end >= 0)
            json_put(&entry, "places",
                     json_text(body_name(scene, joint->bodies[joint->placed_end])));
        json_put(&joints, joint->name, entry);
    }
    return joints;
}

static json_t *describe_markers(const Model *model) {
    const Scene *scene = model->scene;
    json_t *markers = json_object();
    for (int i = 0; i < scene->marker_count; i++) {
        const SceneMarker *marker = &scene->markers[i];
        json_put(&markers, marker->name,
                 json_pack("{ss so}", "body", body_name(scene, marker->body), "at",
                           describe_vector(scene, model_vector(NULL, model, marker->at))));
    }
    return markers;
}

static json_t *describe_forces(const Model *model) {
    const Scene *scene = model->scene;
    json_t *forces = json_object();
    for (int i = 0; i < scene->term_count; i++) {
        const SceneTerm *term = &scene->terms[i];
        const TermKind *kind = term->kind;
        json_t *entry =
            json_pack("{ss so}", "kind", kind->name, kind->scope == TERM_BETWEEN ? "between" : "of",
                      describe_body_names(scene, term->bodies, term->body_count));
        for (int k = 0; k < MOST_TERM_NUMBERS && kind->fields[k].key; k++)
            json_put(&entry, kind->fields[k].key, describe_number(model, term->numbers[k]));
        if (term->learned && term->numbers[0])
            json_put(&entry, "uniform_field",
                     describe_vector(scene, model_vector(NULL, model, term->numbers)));
        json_put(&forces, term->name,
                 term->learned ? describe_learned(scene, term->learned, entry) : entry);
    }
    return forces;
}

// Adds to `entry` and returns it.
static json_t *describe_rule(const Model *model, const ContactRule *rule, json_t *entry) {
    if (!rule->collide) {
        json_put(&entry, "collide", json_false());
        return entry;
    }
    json_put(&entry, "law", json_text(rule->network ? "network" : LAW_NAMES[rule->law]));
    json_put(&entry, "friction", describe_number(model, rule->friction));
    if (rule->law == LAW_RIGID) {
        json_put(&entry, "restitution", describe_number(model, rule->restitution));
        if (rule->impact_friction != rule->friction)
            json_put(&entry, "impact_friction", describe_number(model, rule->impact_friction));
    } else {
        json_put(&entry, "stiffness", describe_number(model, rule->stiffness));
        json_put(&entry, "damping", describe_number(model, rule->damping));
    }
    return entry;
}

static json_t *describe_contact(const Model *model) {
    const Scene *scene = model->scene;
    json_t *pairs = json_array();
    for (int i = 0; i < scene->exception_count; i++) {
        const ContactRule *rule = &scene->exceptions[i];
        json_t *pair = json_pack("{so}", "between", describe_body_names(scene, rule->between, 2));
        json_push(&pairs, describe_rule(model, rule, pair));
    }
    json_t *contact = describe_rule(model, &scene->contact, json_object());
    json_put(&contact, "pairs", pairs);
    return contact;
}

// The numbers that are named, fitted, or read from the table.
static json_t *describe_parameters(const Scene *scene) {
    json_t *parameters = json_object();
    for (int i = 1; i < scene->number_count; i++) {
        const Number *number = &scene->numbers[i];
        if (number->weight || (!number->named && !number->free && !number->column))
            continue;
        json_t *entry = json_pack("{so ss sb ss* ss*}", "value", json_finite(number->value), "unit",
                                  number->unit, "fit", number->free, "per", number->per, "column",
                                  number->column);
        json_put_known(&entry, "min", number->free && isfinite(number->min) ? number->min : NAN);
        json_put_known(&entry, "max", number->free && isfinite(number->max) ? number->max : NAN);
        json_put(&parameters, number->name, entry);
    }
    return parameters;
}

static json_t *describe_columns(const Scene *scene, bool inputs) {
    Arena arena = {0};
    Signals signals;
    json_t *columns = scene_signals(&arena, scene, &signals) ? json_array() : NULL;
    for (int i = 0; columns && i < signals.count; i++) {
        const Signal *signal = &signals.items[i];
        for (int k = 0; signal_is_input(signal) == inputs && k < signal->width; k++)
            json_push(&columns, json_text(signal->columns[k]));
    }
    for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count; body++)
        for (int k = 0; body->point_count && k < (inputs ? 1 : 2); k++) {
            const char *name = arena_format(&arena, "%s.%s", body->name,
                                            inputs ? "forces"
                                            : k    ? "velocities"
                                                   : "points");
            json_push(&columns, name ? json_text(name) : NULL);
        }
    arena_free(&arena);
    return columns;
}

static json_t *describe_model(const Model *model) {
    const Scene *scene = model->scene;
    json_t *description = json_pack("{si}", "dimensions", scene->dimensions);
    json_put(&description, "gravity", describe_vector(scene, model->gravity));
    json_put(&description, "bodies", describe_bodies(model));
    json_put(&description, "materials", describe_materials(model));
    json_put(&description, "joints", describe_joints(model));
    json_put(&description, "markers", describe_markers(model));
    json_put(&description, "forces", describe_forces(model));
    json_put(&description, "contact", describe_contact(model));
    json_put(&description, "parameters", describe_parameters(scene));
    json_put(&description, "columns", describe_columns(scene, false));
    json_put(&description, "inputs", describe_columns(scene, true));
    return description;
}

vv_status vv_scene_describe(vv_context *context, const vv_scene *scene, char **json) {
    Context *call = call_begin(context);
    if (!RESULT(call, json) || !GIVEN(call, scene))
        return call_end(call, false);
    Model *model = model_create(scene->scene);
    if (!model)
        return call_end(call, FAIL_MEMORY(call));
    bool done =
        model_evaluate_as_written(call, model) && json_hand_over(call, describe_model(model), json);
    model_free(model);
    return call_end(call, done);
}
