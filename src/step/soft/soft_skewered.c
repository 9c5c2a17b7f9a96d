// Finds a soft body that starts across a sheet or a thin wall, which none of its nodes is inside.
#include "contact/contact.h"
#include "geometry/mesh.h"
#include "geometry/touch.h"
#include "step/soft/soft_step.h"

enum { MOST_ADVANCES = 30 };
static const double MET = 1e-3; // of an edge's length

// The distance is infinite beyond `margin`.
static Touch measure(const Shape *wall, Vec3 point, double margin) {
    Shape ball = ball_shape(real3(point), real3(vec3(0, 0, 0)));
    Manifold manifold;
    Touch nearest = {.gap.value = INFINITY};
    collide(NULL, &ball, wall, margin, &manifold);
    for (int k = 0; k < manifold.count; k++)
        if (manifold.touches[k].gap.value < nearest.gap.value)
            nearest = manifold.touches[k];
    return nearest;
}

// m: how far `to` lies behind the surface at which the edge enters the wall, if it is nearer to
// the far side; otherwise 0.
static double depth_behind(const Shape *wall, Vec3 from, Vec3 to, Vec3 *normal) {
    double length = vec3_length(vec3_sub(to, from)), along = 0;
    for (int k = 0; k < MOST_ADVANCES && along < 1; k++) {
        Vec3 point = vec3_add_scaled(from, along, vec3_sub(to, from));
        Touch touch = measure(wall, point, length);
        if (touch.gap.value > MET * length) {
            along += 0.9 * touch.gap.value / length;
            continue;
        }
        Touch end = measure(wall, to, length);
        *normal = touch.normal.value;
        bool is_sheet = wall->mesh && !wall->mesh->surface.solid;
        bool emerges =
            vec3_dot(end.normal.value, *normal) < -0.9 || (is_sheet && k > 0 && end.gap.value <= 0);
        return emerges ? vec3_dot(vec3_sub(point, to), *normal) : 0;
    }
    return 0;
}

// It leaves by the side that its middle is on; from the very middle, upwards.
static void try_wall(const Simulation *simulation, const SoftBody *soft, int body,
                     const Shape *wall, Squeeze *deepest) {
    const Lattice *lattice = &soft->lattice;
    const Vec3 *nodes = &simulation->state.nodes.positions.values[soft->first_node];
    if (!(measure(wall, *nodes, soft->size).gap.value < soft->size))
        return;
    Vec3 middle = vec3(0, 0, 0.01 * lattice->spacing), normal;
    for (int i = 0; i < lattice->node_count; i++)
        middle = vec3_add_scaled(middle, 1.0 / lattice->node_count, nodes[i]);
    for (int k = 0; k < 3 * lattice->face_count; k++) {
        Vec3 from = nodes[lattice->faces[k / 3][k % 3]],
             to = nodes[lattice->faces[k / 3][(k + 1) % 3]];
        double depth = depth_behind(wall, from, to, &normal);
        if (depth > deepest->depth && vec3_dot(vec3_sub(middle, to), normal) > depth)
            *deepest = (Squeeze){
                .touches = 1, .depth = depth, .normal = normal, .a = soft->body, .b = body};
    }
}

void soft_find_skewered(const Simulation *simulation, Squeeze *deepest) {
    const Model *model = simulation->model;
    const Scene *scene = model->scene;
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++)
        for (int b = 0; b < scene->body_count && !model->bodies[soft->body].absent; b++) {
            const Body *body = &model->bodies[b];
            if (body->absent || !body->part_count || model_joins(model, soft->body, b) ||
                !model_contact_rule(model, soft->body, b)->collide)
                continue;
            for (const Part *part = body->parts; part < body->parts + body->part_count; part++) {
                Shape wall = place_part(NULL, part, &simulation->state.frames[b]);
                if (wall.mesh || part->inner_radius < soft->size / 2)
                    try_wall(simulation, soft, b, &wall, deepest);
            }
        }
}
