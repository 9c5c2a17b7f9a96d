// Parts soft bodies from what they overlap at the start, by moving whole bodies. Their contacts
// would otherwise throw them apart. It also parts rigid bodies that the least motion could not.
#include <stdlib.h>

#include "model/part.h"
#include "step/soft/soft_step.h"

enum { MOST_MOVES = 1000 };
static const double SLIGHT = 0.01; // in spacings

// Jointed bodies move together, as a group that is named by one of them. The group WORLD stays.
static void find_groups(const Model *model, int *groups) {
    const Scene *scene = model->scene;
    for (int b = 0; b < scene->body_count; b++) {
        const SoftBody *soft = scene->bodies[b].soft;
        bool moves = soft ? soft->latent || !soft->pinned : model->bodies[b].motion == MOTION_FREE;
        groups[b] = moves ? b : WORLD;
    }
    for (const SceneJoint *joint = scene->joints; joint < scene->joints + scene->joint_count;
         joint++)
        for (int end = 1; end < joint->kind->body_count; end++) {
            int one = joint->bodies[end] == WORLD ? WORLD : groups[joint->bodies[end]],
                other = joint->bodies[end - 1] == WORLD ? WORLD : groups[joint->bodies[end - 1]];
            int kept = one < other ? one : other, merged = one + other - kept;
            for (int b = 0; b < scene->body_count; b++)
                groups[b] = groups[b] == merged ? kept : groups[b];
        }
}

static Vec3 center_of(const Simulation *simulation, int body) {
    const SoftBody *soft = simulation->model->scene->bodies[body].soft;
    if (!soft)
        return simulation->state.frames[body].pose.position.value;
    Vec3 center = {0};
    for (int i = 0; i < soft->lattice.node_count; i++)
        center = vec3_add_scaled(center, soft->lattice.shares[i],
                                 simulation->state.nodes.positions.values[soft->first_node + i]);
    return center;
}

static void move_body(Simulation *simulation, int body, Real3 by) {
    const SoftBody *soft = simulation->model->scene->bodies[body].soft;
    Real3 *position = &simulation->state.frames[body].pose.position;
    if (!soft)
        *position = real3_add(simulation->tape, *position, by);
    if (soft && soft->latent) {
        Latent latent = latent_of(simulation->model, &simulation->state.nodes, soft);
        latent.state->at.position = vec3_add(latent.state->at.position, by.value);
        *position = latent_frame(&latent).pose.position;
    }
    for (int i = 0; soft && i < soft->lattice.node_count; i++)
        vectors_add_at(simulation->tape, simulation->state.nodes.positions, soft->first_node + i,
                       real(1), by);
}

static Vec3 middle_of_group(const Simulation *simulation, const int *groups, int group) {
    Vec3 sum = {0};
    double count = 0;
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        if (groups[b] == group) {
            sum = vec3_add(sum, center_of(simulation, b));
            count++;
        }
    return vec3_scale(1 / count, sum);
}

// Deep inside a soft body the normals disagree, so two groups that can move part along the line
// between their middles, and the upper one goes.
static bool part(Simulation *simulation, const int *groups, const Squeeze *squeeze) {
    const Model *model = simulation->model;
    int a = groups[squeeze->a], b = groups[squeeze->b];
    bool moves_a = a != WORLD;
    Vec3 direction = squeeze->normal;
    if (a == b)
        return false;
    if (a != WORLD && b != WORLD) {
        Vec3 up = vec3_scale(a > b ? 1 : -1, vec3_axis(model->scene->dimensions - 1));
        Vec3 between = vec3_sub(middle_of_group(simulation, groups, a),
                                middle_of_group(simulation, groups, b));
        direction = vec3_length(between) > 0.01 * squeeze->depth ? direction_or(between, up) : up;
        double rise = -vec3_dot(model->gravity.value, direction);
        moves_a = rise != 0 ? rise > 0 : a > b;
    }
    Real3 by = real3(vec3_scale(moves_a ? squeeze->depth : -squeeze->depth, direction));
    for (int body = 0; body < model->scene->body_count; body++)
        if (groups[body] == (moves_a ? a : b))
            move_body(simulation, body, by);
    return true;
}

static bool is_slight(const Model *model, const Squeeze *squeeze) {
    const SceneBody *a = &model->scene->bodies[squeeze->a], *b = &model->scene->bodies[squeeze->b];
    return !squeeze->touches || squeeze->depth < SLIGHT * (a->soft ? a : b)->soft->lattice.spacing;
}

// A move, or the joint of a latent body, may have pushed one rigid body into another.
static bool find_rigid_overlap(Simulation *simulation, const int *groups, Squeeze *deepest) {
    Workspace *workspace = simulation->workspace;
    Contacts *contacts = &workspace->contacts;
    *deepest = (Squeeze){0};
    if (!update_islands(simulation))
        return false;
    for (int k = 0; k < workspace->islands.count; k++) {
        if (!gather_contacts(NULL, simulation->model, simulation->state.frames,
                             &workspace->islands.items[k], 0, contacts))
            return false;
        for (const Contact *own = contacts->items; own < contacts->items + contacts->count; own++) {
            double depth = -own->touch.gap.value;
            double allowed = own->size * (own->rule->law == LAW_RIGID ? GAP_HELD : 1);
            if (depth > larger(allowed, deepest->depth) && groups[own->key.a] != groups[own->key.b])
                *deepest = (Squeeze){.touches = 1,
                                     .depth = depth,
                                     .normal = own->touch.normal.value,
                                     .a = own->key.a,
                                     .b = own->key.b};
        }
    }
    return true;
}

// Leaves no `touches` when nothing is worth a move. A wall comes first, since the nodes on its two
// sides would be pushed opposite ways.
static bool find_overlap(Simulation *simulation, const int *groups, Squeeze *squeeze) {
    *squeeze = (Squeeze){0};
    soft_find_skewered(simulation, squeeze);
    if (squeeze->touches && groups[squeeze->a] != groups[squeeze->b])
        return true;
    if (simulation->model->scene->soft_count && !soft_measure_contacts(simulation, squeeze))
        return false;
    if (is_slight(simulation->model, squeeze))
        soft_find_buried(simulation, squeeze);
    return !is_slight(simulation->model, squeeze) ||
           find_rigid_overlap(simulation, groups, squeeze);
}

// A weld places a latent body, whatever position is written.
static void check_welds(const Model *model, Settling *settling) {
    for (int k = 0; k < model->scene->soft_count; k++) {
        const SoftBody *soft = &model->scene->softs[k];
        const Placement *written = &model->scene->bodies[soft->body].placement;
        Vec3 moved = vec3_sub(placement_pose(NULL, model->numbers, written, false).position.value,
                              model->bodies[soft->body].start.pose.position.value);
        if (soft->latent && soft->latent->weld && written->position[0] &&
            vec3_length(moved) > SLIGHT * soft->lattice.spacing)
            settling->violated = soft->latent->weld;
    }
}

bool soft_settle(Simulation *simulation, Settling *settling) {
    int *groups = calloc((size_t)simulation->model->scene->body_count, sizeof *groups);
    bool done = groups;
    check_welds(simulation->model, settling);
    if (done)
        find_groups(simulation->model, groups);
    for (int moves = 0; done && moves < MOST_MOVES; moves++) {
        Squeeze squeeze;
        done = find_overlap(simulation, groups, &squeeze);
        if (!done || !squeeze.touches || !part(simulation, groups, &squeeze))
            break;
        if (squeeze.depth > settling->depth) {
            settling->depth = squeeze.depth;
            settling->a = squeeze.a;
            settling->b = squeeze.b;
        }
    }
    free(groups);
    return done;
}
