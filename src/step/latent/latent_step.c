// Contacts see a latent body's nodes as free particles, and solve for each impulse alone. So the
// nodes that touch are given masses that the whole body can live up to, and velocities that
// already allow for the latest substep's contact forces. Each substep is then one sweep of Jacobi's
// method with a warm start, and a body that friction holds does not creep.
#include "math/dense.h"
#include "step/soft/soft_step.h"

// Of the body's mass: for nodes that can hardly move.
static const double HEAVIEST = 4;
static const double MASS_RATIO = 1.2;
enum { SHARE_STEPS = 8 };

static Latent latent_in(const Simulation *simulation, const SoftBody *soft) {
    return latent_of(simulation->model, &simulation->state.nodes, soft);
}

void latent_reset(Simulation *simulation, const SoftBody *soft) {
    Latent latent = latent_in(simulation, soft);
    latent_set_state(simulation->tape, &latent, &simulation->model->bodies[soft->body].start, NULL,
                     NULL);
}

void latent_begin(Simulation *simulation, const SoftBody *soft, double h, LatentTurn *turn) {
    Latent latent = latent_in(simulation, soft);
    latent_drift(simulation->tape, &latent, latent.state->lag + h / 2);
    latent.state->lag = h / 2;
    latent_find_efforts(simulation, &latent, turn);
    turn->is_touched = false;
}

// A share of the body's mass, and a power of the ratio so that a small change of anything keeps it.
static double find_contact_share(const Latent *latent, const bool *touched) {
    const Chart *chart = latent->model->chart;
    FreedomMatrix sum = {0};
    for (int node = 0; node < latent->nodes.positions.count; node++)
        if (touched[node])
            chart_add_point_square(chart, node_basis(latent, node), sum);
    return smaller(HEAVIEST, pow(MASS_RATIO, -ceil(log(chart_bound_eigenvalues(chart, sum)) /
                                                   log(MASS_RATIO))));
}

// While the same nodes touch it changes only with the shape, and so is kept for some steps.
static double contact_share(const Latent *latent, const bool *touched, long step) {
    LatentState *state = latent->state;
    double mark = 0;
    for (int node = 0; node < latent->nodes.positions.count; node++)
        if (touched[node])
            mark += 1 / (node + M_PI);
    if (mark != state->contact_mark || step % SHARE_STEPS == 0)
        state->contact_share = find_contact_share(latent, touched);
    state->contact_mark = mark;
    return state->contact_share;
}

// Its own efforts, with those of the contact forces that its nodes hold.
static Efforts with_contacts(Tape *tape, const Latent *latent, const bool *touched,
                             const Efforts *own) {
    Gathering gathering;
    gathering_begin(tape, latent, &gathering);
    for (int i = 0; i < latent->nodes.positions.count; i++)
        if (touched[i])
            gathering_add(&gathering, node_basis(latent, i), vectors_at(latent->nodes.seen, i));
    Efforts contacts = gathering_end(&gathering);
    return efforts_add_scaled(tape, latent->freedoms, own, real(1), &contacts);
}

// While contacts kick a node, `seen` holds the velocity that it had before.
void latent_meet(Simulation *simulation, const SoftBody *soft, double h, const bool *touched,
                 LatentTurn *turn) {
    Tape *tape = simulation->tape;
    Latent latent = latent_in(simulation, soft);
    Nodes nodes = latent.nodes;
    touched += soft->first_node;
    for (int i = 0; i < nodes.positions.count; i++) {
        turn->is_touched |= touched[i];
        if (!touched[i] && vec3_dot(nodes.seen.values[i], nodes.seen.values[i]) > 0)
            vectors_set_at(tape, nodes.seen, i, real3(vec3(0, 0, 0)));
    }
    if (!turn->is_touched) {
        latent.state->contact_mark = 0;
        return;
    }
    double memory[MOST_LATENT_FREEDOMS];
    Efforts efforts = with_contacts(tape, &latent, touched, &turn->own);
    Rates rates = latent_kick(tape, &latent, &efforts, h, memory);
    double share = contact_share(&latent, touched, simulation->state.soft.step_count);
    turn->contact_mass = real_times(tape, share, latent.tissue->mass);
    Real inverse = real_div(tape, real(1), turn->contact_mass),
         lack = real_times(tape, -h, inverse);
    for (int i = 0; i < nodes.positions.count; i++) {
        if (!touched[i])
            continue;
        const double *basis = node_basis(&latent, i);
        Real3 velocity = real3_add_scaled(tape, latent_velocity(tape, &latent, basis, rates), lack,
                                          vectors_at(nodes.seen, i));
        if (tape)
            vectors_set_at(
                tape, nodes.positions, i,
                (Real3){nodes.positions.values[i], latent_position(tape, &latent, basis).slot});
        vectors_set_at(tape, nodes.velocities, i, velocity);
        vectors_set_at(tape, nodes.seen, i, velocity);
        latent.model->contact_inverse_masses[i] = inverse;
    }
}

static void take_contact_forces(Tape *tape, const Latent *latent, const bool *touched, Real rate) {
    Nodes nodes = latent->nodes;
    for (int i = 0; i < nodes.positions.count; i++)
        if (touched[i])
            vectors_set_at(tape, nodes.seen, i,
                           real3_scale(tape, rate,
                                       real3_sub(tape, vectors_at(nodes.velocities, i),
                                                 vectors_at(nodes.seen, i))));
}

// In a warm start, damping would go on pushing after it had stopped the body, and throw it back.
static void forget_damping(const Simulation *simulation, const Latent *latent, const bool *touched,
                           double h) {
    for (int i = 0; i < latent->nodes.positions.count; i++)
        if (touched[i])
            vectors_add_at(
                simulation->tape, latent->nodes.seen, i, real(-1 / h),
                vectors_at(simulation->workspace->soft->dampings, latent->soft->first_node + i));
}

// Each impulse works over the mean rates of the kick. What the efforts do not explain is a stop's.
static void book_kick(Simulation *simulation, const Latent *latent, const LatentTurn *turn,
                      const Efforts *efforts, const double *rates, double h) {
    const Vec3 *rubs = &simulation->workspace->soft->node_losses[latent->soft->first_node];
    int n = latent->freedoms;
    double change[MOST_LATENT_FREEDOMS], gain = 0;
    Gathering gathering;
    gathering_begin(NULL, latent, &gathering);
    for (int i = 0; turn->is_touched && i < latent->nodes.positions.count; i++)
        if (vec3_dot(rubs[i], rubs[i]) > 0)
            gathering_add(&gathering, node_basis(latent, i), real3(rubs[i]));
    Efforts rubbing = gathering_end(&gathering);
    for (int i = 0; i < n; i++)
        change[i] = latent->tissue->mass.value * (rates[i] - latent->state->rates[i]);
    for (int i = first_freedom(latent->body); i < n; i++) {
        double mean = (rates[i] + latent->state->rates[i]) / 2;
        double stop = dense_dot(&latent->model->chart->mass[(ptrdiff_t)i * n], change, n) -
                      h * efforts->values[i];
        gain += mean * (stop + rubbing.values[i] + h * turn->losses.values[i]);
        simulation->state.work += mean * h * turn->inputs.values[i];
    }
    book_gain(&simulation->state, gain);
}

bool latent_end(Simulation *simulation, const SoftBody *soft, double h, const bool *touched,
                const LatentTurn *turn) {
    Tape *tape = simulation->tape;
    Latent latent = latent_in(simulation, soft);
    Efforts efforts = turn->own;
    double memory[MOST_LATENT_FREEDOMS];
    if (turn->is_touched) {
        touched += soft->first_node;
        take_contact_forces(tape, &latent, touched, real_times(tape, 1 / h, turn->contact_mass));
        efforts = with_contacts(tape, &latent, touched, &turn->own);
        forget_damping(simulation, &latent, touched, h);
    }
    Rates rates = latent_kick(tape, &latent, &efforts, h, memory);
    if (simulation->keeps_ledger)
        book_kick(simulation, &latent, turn, &efforts, memory, h);
    memcpy(latent.state->rates, memory, (size_t)latent.freedoms * sizeof *memory);
    tape_forget(tape, latent.rate_slot, latent.freedoms);
    tape_link_scaled(tape, latent.rate_slot, rates.slot, latent.freedoms, 1);
    return !latent.model->scratch.out_of_memory;
}

void latent_catch_up(Simulation *simulation) {
    const Model *model = simulation->model;
    for (int k = 0; k < model->scene->soft_count; k++) {
        if (!model->tissues[k].latent || tissue_is_absent(model, &model->tissues[k]))
            continue;
        Latent latent = latent_in(simulation, &model->scene->softs[k]);
        if (latent.state->lag > 0)
            latent_drift(simulation->tape, &latent, latent.state->lag);
        latent.state->lag = 0;
        latent_place_nodes(&latent);
        simulation->state.frames[latent.soft->body] = latent_frame(&latent);
    }
}

void latent_add_energy(const Simulation *simulation, const SoftBody *soft, Energy *energy) {
    Latent latent = latent_in(simulation, soft);
    const Chart *chart = latent_chart(NULL, &latent);
    double momenta[MOST_LATENT_FREEDOMS], mass = latent.tissue->mass.value;
    multiply_rows(chart->mass, latent.freedoms, latent.state->rates, 1, latent.freedoms, momenta);
    energy->kinetic += mass * dense_dot(momenta, latent.state->rates, latent.freedoms) / 2;
    energy->potential += tissue_energy(latent.tissue, nodes_motion(latent.nodes)) -
                         mass * vec3_dot(simulation->model->gravity.value,
                                         latent_position(NULL, &latent, latent.body->mean).value);
}
