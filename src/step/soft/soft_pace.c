// How many substeps a second the soft bodies need, and which route each takes.
#include "math/dense.h"
#include "step/latent/ties.h"

// A kick is stable while (h frequency)^2 + 2 h decay < 4.
static const double STABLE = 3.4;

// Damping grows as the square of a mode's frequency, so modes that hold no energy would set the
// step. It therefore sees velocities that go only a share a of the way to the true ones in each
// step. That divides the fastest decay by (2 - a) / a, and delays slow modes' damping by
// (1 - a) / a steps. Shares are powers of the ratio, so that a small change of a number keeps them.
static const double SHARE_RATIO = 0.85;
enum { MOST_EASINGS = 7 };

// Angles of a swing in one step. These three keep the energy to a hundredth: of the fastest mode,
// of a light contact, and of the bound on all of a node's contacts.
static const double MODE_ANGLE = 0.8, CONTACT_ANGLE = 0.4, CROWD_ANGLE = 0.6;

// Of the fastest mode's frequency: with less decay, what held forces stir up in it would build up.
static const double HELD_DECAY = 0.2;

// Either of the last two for a latent body: in motion, and at rest, where only stability matters.
// It is halfway at this share of the speed of a fall through one spacing.
static const double LATENT_ANGLE = 0.35, RESTING_ANGLE = 0.9, RESTING_SPEED = 0.1;

// On the implicit route: of a uniform shear, which is several times as fast as the slowest mode.
static const double SHEAR_ANGLE = 2.5;
static const double SLOWEST_IMPLICIT = 200, FASTEST_IMPLICIT = 2000;

// The margin of STABLE covers this much stiffening of single cells.
static const double FREE_STIFFENING = 1.3;

// In one step: of the contact margin, near other things and away from them; and of a body's size,
// between its own nodes.
static const double NEAR_TRAVEL = 0.25, FAR_TRAVEL = 0.45, OWN_TRAVEL = 0.05;

static const double LARGEST_BAND = 1e8; // numbers
static const double PACE_MEMORY = 0.05; // s

static double square_speed(Vec3 velocity) {
    return vec3_dot(velocity, velocity);
}

HOT_LOOP double fastest_surface(const Simulation *simulation) {
    const Model *model = simulation->model;
    const State *state = &simulation->state;
    const Vec3 *velocities = state->nodes.velocities.values;
    double square = 0;
#pragma omp simd reduction(max : square)
    for (int i = 0; i < model->scene->node_count; i++)
        square = larger(square, square_speed(velocities[i]));
    double fastest = sqrt(square);
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        if (body->motion == MOTION_FIXED || body->absent || !body->part_count)
            continue;
        double lever = isfinite(body->radius) ? body->turning_radius : 0;
        for (const SoftBody *soft = model->scene->softs;
             isinf(body->radius) && soft < model->scene->softs + model->scene->soft_count; soft++)
            lever = larger(lever,
                           2 * soft->size +
                               vec3_length(vec3_sub(state->nodes.positions.values[soft->first_node],
                                                    state->frames[b].pose.position.value)));
        fastest = larger(fastest, vec3_length(state->frames[b].velocity.value) +
                                      lever * vec3_length(state->frames[b].spin.value));
    }
    return fastest;
}

// 1/s^2: until contacts show otherwise, a node is about to touch.
static double contact_square(const Simulation *simulation, const Tissue *tissue) {
    const SoftState *soft = &simulation->state.soft;
    return soft->is_near
               ? larger(soft->crowding, pow(contact_frequency(tissue->soft->lattice.spacing), 2))
               : 0;
}

static double growth_of(const Simulation *simulation, const Tissue *tissue) {
    return larger(1, simulation->state.soft.stiffenings[tissue - simulation->model->tissues] /
                         FREE_STIFFENING);
}

double damping_share(const Simulation *simulation, const Tissue *tissue, double h) {
    double growth = growth_of(simulation, tissue), frequency = growth * tissue->frequency,
           share = 1;
    double room = STABLE - h * h * (frequency * frequency + contact_square(simulation, tissue));
    for (int k = 0; k < MOST_EASINGS && 2 * h * growth * tissue->decay * share > room * (2 - share);
         k++)
        share *= SHARE_RATIO;
    return share;
}

static double pace_at_share(const Simulation *simulation, const Tissue *tissue, double share) {
    double growth = growth_of(simulation, tissue);
    double frequency = growth * tissue->frequency,
           decay = growth * tissue->decay * share / (2 - share);
    double square = frequency * frequency + contact_square(simulation, tissue);
    return larger((decay + sqrt(decay * decay + STABLE * square)) / STABLE, frequency / MODE_ANGLE);
}

double explicit_pace(const Simulation *simulation, const Tissue *tissue) {
    return pace_at_share(simulation, tissue, pow(SHARE_RATIO, MOST_EASINGS));
}

// Its contacts are cheap beside its own forces, and there is no angular momentum to keep.
const Tissue *lone_tissue(const Model *model) {
    const Tissue *lone = NULL;
    bool has_ground = false;
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        if (body->absent)
            continue;
        if (model->scene->bodies[b].soft ? lone != NULL : body->motion != MOTION_FIXED)
            return NULL;
        if (model->scene->bodies[b].soft)
            lone = model_tissue(model, b);
        else
            has_ground |= body->part_count > 0;
    }
    return has_ground ? lone : NULL;
}

static double travel_pace(const Simulation *simulation) {
    const SoftState *soft = &simulation->state.soft;
    return 2 * soft->speed /
           ((soft->is_near ? NEAR_TRAVEL : FAR_TRAVEL) * nearby_margin(simulation->model));
}

double holding_pace(const Simulation *simulation, const Tissue *tissue) {
    if (tissue->latent || tissue->soft->route == ROUTE_IMPLICIT ||
        !(tissue->decay > HELD_DECAY * tissue->frequency))
        return INFINITY;
    return larger(pace_at_share(simulation, tissue, 1), travel_pace(simulation));
}

static double implicit_pace(const Simulation *simulation, const Tissue *tissue) {
    Vectors own = nodes_of(&simulation->state.nodes, tissue->soft).velocities;
    double square = 0;
    for (int i = 0; i < own.count; i++)
        square = larger(square, square_speed(vec3_sub(own.values[i], *own.values)));
    return larger(clamp(tissue->shear_frequency / SHEAR_ANGLE, SLOWEST_IMPLICIT, FASTEST_IMPLICIT),
                  sqrt(square) / (OWN_TRAVEL * tissue->soft->size));
}

static double latent_angle(const Simulation *simulation, const SoftBody *soft) {
    double square = pow(simulation->state.soft.speed, 2);
    double resting = pow(RESTING_SPEED, 2) * 2 * vec3_length(simulation->model->gravity.value) *
                     soft->lattice.spacing;
    return LATENT_ANGLE +
           (resting > 0 ? (RESTING_ANGLE - LATENT_ANGLE) * resting / (resting + square) : 0);
}

// The implicit route is taken where it is cheaper. A free body keeps to the explicit one, which
// holds its angular momentum exactly, wherever that is cheaper in contact.
static double body_pace(const Simulation *simulation, const Tissue *tissue) {
    const SoftBody *soft = tissue->soft;
    if (soft->latent)
        return larger(sqrt(contact_square(simulation, tissue)) / latent_angle(simulation, soft),
                      latent_pace(simulation, soft));
    double pace = explicit_pace(simulation, tissue), reach = implicit_reach(tissue);
    double light = contact_frequency(soft->lattice.spacing) / CONTACT_ANGLE;
    double contact = simulation->state.soft.is_near
                         ? larger(light, sqrt(simulation->state.soft.crowding) / CROWD_ANGLE)
                         : 0,
           cost = 20 + reach;
    double least = soft->pinned ? larger(contact, SLOWEST_IMPLICIT) : light;
    bool may_choose =
        soft->route == ROUTE_EITHER && 9 * reach * soft->lattice.node_count < LARGEST_BAND;
    if (soft->route == ROUTE_IMPLICIT)
        pace = implicit_pace(simulation, tissue);
    else if (may_choose && pace > cost * least) {
        double implicit = implicit_pace(simulation, tissue);
        pace = pace > cost * implicit ? implicit : pace;
    }
    return larger(pace, contact);
}

// A latent body does not touch itself.
static bool has_contacts(const Scene *scene) {
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].part_count)
            return true;
    return scene->soft_count > 1 || !scene->softs->latent;
}

// A pace rises at once and falls slowly, since one that changed to and fro would add energy.
double soft_pace(Simulation *simulation, const SoftBody **hastiest) {
    const Model *model = simulation->model;
    SoftState *soft = &simulation->state.soft;
    double pace = 0;
    for (const Tissue *tissue = model->tissues; tissue < model->tissues + model->scene->soft_count;
         tissue++) {
        double own = tissue_is_absent(model, tissue) ? 0 : body_pace(simulation, tissue);
        if (!(own <= pace)) {
            pace = own;
            *hastiest = tissue->soft;
        }
    }
    if (simulation->workspace->soft->touched)
        pace = larger(larger(latent_terms_pace(simulation), latent_joints_pace(simulation)), pace);
    if (has_contacts(model->scene))
        pace = larger(travel_pace(simulation), pace);
    soft->pace =
        larger(soft->struggles ? 2 * soft->pace
                               : smaller(soft->pace / (1 + soft->step / PACE_MEMORY), 4 * pace),
               pace);
    soft->struggles = false;
    return soft->pace;
}
