// Parts soft bodies from what they overlap at the start, by moving whole bodies. Their contacts
// would otherwise throw them apart.
#include "model/part.h"
#include "step/soft/soft_step.h"

enum { MOST_MOVES = 1000 };
static const double SLIGHT = 0.01; // in spacings

static bool can_move(const Model *model, int body) {
    const SoftBody *soft = model->scene->bodies[body].soft;
    if (soft && !soft->latent)
        return !soft->pinned;
    for (int k = 0; k < model->jointed_count; k++)
        if (model->jointed[k].a == body || model->jointed[k].b == body)
            return false;
    return soft || model->bodies[body].motion == MOTION_FREE;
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

// Deep inside a soft body the normals disagree, so two that can move part along the line between
// their centres, and the upper one goes.
static bool part(Simulation *simulation, const Squeeze *squeeze) {
    const Model *model = simulation->model;
    bool moves_a = can_move(model, squeeze->a), moves_b = can_move(model, squeeze->b);
    Vec3 direction = squeeze->normal;
    if (squeeze->a == squeeze->b || !(moves_a || moves_b))
        return false;
    if (moves_a && moves_b) {
        Vec3 up = vec3(0, 0, squeeze->a > squeeze->b ? 1 : -1);
        Vec3 between =
            vec3_sub(center_of(simulation, squeeze->a), center_of(simulation, squeeze->b));
        direction = vec3_length(between) > 0.01 * squeeze->depth ? direction_or(between, up) : up;
        double rise = -vec3_dot(model->gravity.value, direction);
        moves_a = rise != 0 ? rise > 0 : squeeze->a > squeeze->b;
    }
    move_body(simulation, moves_a ? squeeze->a : squeeze->b,
              real3(vec3_scale(moves_a ? squeeze->depth : -squeeze->depth, direction)));
    return true;
}

static bool is_slight(const Model *model, const Squeeze *squeeze) {
    const SceneBody *a = &model->scene->bodies[squeeze->a], *b = &model->scene->bodies[squeeze->b];
    return !squeeze->touches || squeeze->depth < SLIGHT * (a->soft ? a : b)->soft->lattice.spacing;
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
    check_welds(simulation->model, settling);
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        Squeeze squeeze;
        if (!soft_measure_contacts(simulation, &squeeze))
            return false;
        if (is_slight(simulation->model, &squeeze))
            soft_find_buried(simulation, &squeeze);
        if (is_slight(simulation->model, &squeeze) || !part(simulation, &squeeze))
            break;
        if (squeeze.depth > settling->depth) {
            settling->depth = squeeze.depth;
            settling->a = squeeze.a;
            settling->b = squeeze.b;
        }
    }
    return true;
}
