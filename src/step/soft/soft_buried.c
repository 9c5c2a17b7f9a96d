// Finds a body that starts so deep in a soft one that no contact feels it.
#include "contact/contact.h"
#include "step/soft/soft_step.h"

enum { SAMPLES = 64 }; // of a soft body's nodes

typedef struct {
    const Simulation *simulation;
    const SoftBody *host;
    const Vec3 *positions; // the host's
    Box bounds;
    Squeeze *deepest;
} Burial;

// By the solid angles of its faces (Van Oosterom and Strackee), since a latent body may lack cells.
static bool is_inside(const Lattice *lattice, const Vec3 *positions, Vec3 point) {
    double half_angles = 0;
    for (int f = 0; f < lattice->face_count; f++) {
        Vec3 a = direction_or(vec3_sub(positions[lattice->faces[f][0]], point), vec3(0, 0, 0)),
             b = direction_or(vec3_sub(positions[lattice->faces[f][1]], point), vec3(0, 0, 0)),
             c = direction_or(vec3_sub(positions[lattice->faces[f][2]], point), vec3(0, 0, 0));
        half_angles += atan2(vec3_dot(a, vec3_cross(b, c)),
                             1 + vec3_dot(a, b) + vec3_dot(b, c) + vec3_dot(c, a));
    }
    return half_angles > 0.95 * 2 * M_PI;
}

static void try_point(const Burial *burial, int body, Vec3 point) {
    const Lattice *lattice = &burial->host->lattice;
    if (!box_is_within(&burial->bounds, point, 0) || !is_inside(lattice, burial->positions, point))
        return;
    Vec3 way_out = {INFINITY, 0, 0};
    for (int f = 0; f < lattice->face_count; f++) {
        Vec3 weights = face_weights(burial->positions, lattice->faces[f], point);
        Vec3 way = vec3_sub(face_point(burial->positions, lattice->faces[f], weights), point);
        way_out = vec3_dot(way, way) < vec3_dot(way_out, way_out) ? way : way_out;
    }
    double depth = vec3_length(way_out);
    if (depth > larger(burial->deepest->depth, DEEPEST * lattice->spacing / 5)) {
        burial->deepest->touches++;
        burial->deepest->depth = depth;
        burial->deepest->normal = vec3_scale(1 / depth, way_out);
        burial->deepest->a = body;
        burial->deepest->b = burial->host->body;
    }
}

static bool is_close(const Burial *burial, int body) {
    const Model *model = burial->simulation->model;
    const State *state = &burial->simulation->state;
    const SoftBody *soft = model->scene->bodies[body].soft;
    return soft ? box_is_within(&burial->bounds, state->nodes.positions.values[soft->first_node],
                                soft->size)
                : box_is_within(&burial->bounds, state->frames[body].pose.position.value,
                                model->bodies[body].radius);
}

// Of a rigid part one point is enough: if it is not buried whole, contacts feel it.
static void try_body(const Burial *burial, int body) {
    const Model *model = burial->simulation->model;
    const State *state = &burial->simulation->state;
    const SoftBody *soft = model->scene->bodies[body].soft;
    for (int i = 0; soft && i < soft->lattice.node_count;
         i += 1 + soft->lattice.node_count / (SAMPLES + 1))
        try_point(burial, body, state->nodes.positions.values[soft->first_node + i]);
    for (int p = 0; !soft && p < model->bodies[body].part_count; p++) {
        Shape shape = place_part(NULL, &model->bodies[body].parts[p], &state->frames[body]);
        if (!shape.kind->unbounded && shape.kind->nearest(&shape, vec3(0, 0, 0)).distance <= 0)
            try_point(burial, body, shape.pose.position.value);
    }
}

void soft_find_buried(const Simulation *simulation, Squeeze *deepest) {
    const Model *model = simulation->model;
    const Scene *scene = model->scene;
    for (const SoftBody *host = scene->softs; host < scene->softs + scene->soft_count; host++) {
        if (model->bodies[host->body].absent)
            continue;
        const Vec3 *positions = &simulation->state.nodes.positions.values[host->first_node];
        Burial burial = {simulation, host, positions, {*positions, *positions}, deepest};
        for (int i = 0; i < host->lattice.node_count; i++)
            burial.bounds = box_around(burial.bounds, positions[i]);
        for (int b = 0; b < scene->body_count; b++) {
            const ContactRule *rule =
                b == host->body || model->bodies[b].absent || !is_close(&burial, b)
                    ? NULL
                    : model_contact_rule(model, host->body, b);
            if (rule && rule->collide && !model_joins(model, host->body, b))
                try_body(&burial, b);
        }
    }
}
