// What acts on a latent body besides its contacts: gravity, inputs, its material and its losses.
#include "math/dense.h"
#include "step/soft/soft_step.h"

// The units of the learned losses: 1/s, and body sizes a second.
static const double LOSS_RATE = 0.1, LOSS_SPEED = 0.5;

// In LOSS_SPEED: below this, dry friction is viscous.
static const double CREEP = 0.01;

// A torque acts on its frame.
static Efforts find_inputs(const Simulation *simulation, const Latent *latent) {
    Gathering gathering;
    int body = latent->soft->body;
    const Vec3 *pushes = script_pushes(simulation->script, body, simulation->state.time);
    if (!pushes && !simulation->workspace->has_input[body])
        return (Efforts){0};
    gathering_begin(simulation->tape, latent, &gathering);
    gathering_add(&gathering, latent->body->mean, simulation->inputs[body].force);
    for (int p = 0; pushes && p < latent->body->mesh->point_count; p++) {
        double basis[MOST_COLUMNS];
        if (vec3_dot(pushes[p], pushes[p]) == 0)
            continue;
        point_basis(latent->body, p, basis);
        gathering_add(&gathering, basis, real3(pushes[p]));
    }
    Efforts efforts = gathering_end(&gathering);
    Real3 torque = simulation->inputs[body].torque;
    for (int axis = 0; axis < 3; axis++)
        efforts.values[3 + axis] += AXIS(torque.value, axis);
    if (simulation->tape)
        tape_link_scaled(simulation->tape, efforts.slot + 3, torque.slot, 3, 1);
    return efforts;
}

// What the material's force would lack at rest. The force itself is in scratch->sums[0].
static Efforts find_damping(const Simulation *simulation, const Latent *latent) {
    const TissueScratch *scratch = latent->tissue->scratch;
    int count = latent->nodes.positions.count;
    Gathering gathering;
    memset(scratch->vectors[0], 0, (size_t)count * sizeof(Vec3));
    tissue_quick_force(latent->tissue,
                       (NodeMotion){latent->nodes.positions.values, scratch->vectors[0]},
                       simulation->threads, scratch->sums[1]);
    gathering_begin(NULL, latent, &gathering);
    for (int i = 0; i < count; i++)
        scratch->vectors[0][i] = quad_vector(scratch->sums[0][i] - scratch->sums[1][i]);
    gathering_add_nodes(&gathering, (Vectors){scratch->vectors[0], 0, count});
    return gathering_end(&gathering);
}

static void add_material(const Simulation *simulation, const Latent *latent, Gathering *gathering) {
    Tape *tape = simulation->tape;
    Nodes nodes = latent->nodes;
    int count = nodes.positions.count;
    for (int i = 0; tape && i < count; i++) {
        vectors_set_at(tape, nodes.positions, i,
                       latent_position(tape, latent, node_basis(latent, i)));
        vectors_set_at(tape, nodes.velocities, i,
                       latent_velocity(tape, latent, node_basis(latent, i), latent_rates(latent)));
    }
    Vectors forces = {&simulation->workspace->soft->spare[0][latent->soft->first_node],
                      tape_slots(tape, true, 3 * count), count};
    memset(forces.values, 0, (size_t)count * sizeof(Vec3));
    explicit_kick(tape, latent->tissue, (Nodes){nodes.positions, forces, nodes.velocities}, 1,
                  simulation->threads);
    gathering_add_nodes(gathering, forces);
}

// Per kilogram, of the change of shape alone. `square` gets its mean squared speed.
static Efforts shape_momenta(Tape *tape, const Latent *latent, Real *square) {
    Chart *chart = latent_chart(tape, latent);
    int n = latent->freedoms, modes = n - FRAME_FREEDOMS;
    double rates[MOST_LATENT_FREEDOMS] = {0};
    Efforts momenta = {.slot = tape_slots(tape, true, n)};
    memcpy(rates + FRAME_FREEDOMS, latent->state->rates + FRAME_FREEDOMS,
           (size_t)modes * sizeof *rates);
    for (int i = FRAME_FREEDOMS; i < n; i++)
        momenta.values[i] = dense_dot(&chart->mass[(ptrdiff_t)i * n], rates, n);
    *square = (Real){dense_dot(momenta.values, rates, n), tape_slots(tape, true, 1)};
    if (!tape)
        return momenta;
    FreedomMatrix slopes;
    chart_momentum_slopes(chart, rates, NULL, slopes);
    tape_link(tape, momenta.slot + FRAME_FREEDOMS, modes, latent->place_slot, n,
              &slopes[(ptrdiff_t)FRAME_FREEDOMS * n]);
    for (int i = FRAME_FREEDOMS; i < n; i++)
        tape_link(tape, momenta.slot + i, 1, latent->rate_slot + FRAME_FREEDOMS, modes,
                  &chart->mass[i * n + FRAME_FREEDOMS]);
    tape_link(tape, square->slot, 1, momenta.slot, n, rates);
    tape_link(tape, square->slot, 1, latent->rate_slot, n, momenta.values);
    return momenta;
}

// 1/s. Times the speed it rises with the speed, so the Rayleigh function is convex.
static Real loss_rate(Tape *tape, const Model *model, const Latent *latent, Real square) {
    const NumberId *learned = latent->body->learned_losses;
    Real rate = model->numbers[latent->body->damping];
    if (!*learned)
        return rate;
    double unit = LOSS_SPEED * latent->soft->size;
    Real speed =
        real_sqrt(tape, real_add_times(tape, real(CREEP * CREEP), 1 / (unit * unit), square));
    const Real shapes[LOSS_COUNT] = {[LOSS_VISCOUS] = real(1),
                                     [LOSS_DRY] = real_div(tape, real(1), speed),
                                     [LOSS_QUADRATIC] = speed};
    for (int k = 0; k < LOSS_COUNT; k++)
        rate =
            real_add_times(tape, rate, LOSS_RATE,
                           real_mul(tape, real_exp(tape, model->numbers[learned[k]]), shapes[k]));
    return rate;
}

static bool has_losses(const Latent *latent) {
    return latent->body->damping || *latent->body->learned_losses;
}

double latent_loss_rate(const Model *model, const Latent *latent) {
    Real square;
    if (!has_losses(latent))
        return 0;
    shape_momenta(NULL, latent, &square);
    return larger(loss_rate(NULL, model, latent, real(0)).value,
                  2 * loss_rate(NULL, model, latent, square).value);
}

// They act on the modes alone, so they keep both of the body's momenta.
static void add_losses(const Simulation *simulation, const Latent *latent, LatentTurn *turn) {
    Tape *tape = simulation->tape;
    Real square;
    Efforts momenta = shape_momenta(tape, latent, &square);
    Real factor = real_mul(tape, real_times(tape, -1, latent->tissue->mass),
                           loss_rate(tape, simulation->model, latent, square));
    turn->own = efforts_add_scaled(tape, latent->freedoms, &turn->own, factor, &momenta);
    turn->losses = efforts_add_scaled(NULL, latent->freedoms, &turn->losses, factor, &momenta);
}

void latent_find_efforts(Simulation *simulation, const Latent *latent, LatentTurn *turn) {
    Tape *tape = simulation->tape;
    Gathering gathering;
    latent_place_nodes(latent);
    gathering_begin(tape, latent, &gathering);
    gathering_add(&gathering, latent->body->mean,
                  real3_scale(tape, latent->tissue->mass, simulation->model->gravity));
    turn->losses = (Efforts){0};
    if (latent->tissue->field_count)
        add_material(simulation, latent, &gathering);
    if (latent->tissue->field_count && simulation->keeps_ledger)
        turn->losses = find_damping(simulation, latent);
    Efforts own = gathering_end(&gathering);
    turn->inputs = find_inputs(simulation, latent);
    turn->own = efforts_add_scaled(tape, latent->freedoms, &own, real(1), &turn->inputs);
    if (has_losses(latent))
        add_losses(simulation, latent, turn);
}
