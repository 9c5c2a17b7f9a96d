#include "step/soft/soft_step.h"
#include "math/dense.h"
#include "step/latent/ties.h"

static const double SHORTEST_STEP = 1e-8; // s
static const double ARRIVAL_WEIGHT = 8;   // holds the ledger to about half a percent
static const double LEAST_IMMINENT = 0.005, MOST_IMMINENT = 0.3; // of the contact margin
static const double WORTH_HOLDING = 1.5; // substeps for one finding of a body's own forces

// A body's own forces, found once for several substeps of its contacts.
typedef struct {
    double until;          // s
    Vectors accelerations; // in spare[1]; for the ledger, their damping is in spare[0]
} Hold;

typedef struct {
    Simulation *simulation;
    SoftWork *work;
    Tape *tape;
    const Model *model;
    double h;
    Hold hold;
} SoftSubstep;

static Nodes nodes_of_tissue(const SoftSubstep *step, const Tissue *tissue) {
    return nodes_of(&step->simulation->state.nodes, tissue->soft);
}

static double *stiffening_of(const SoftSubstep *step, const Tissue *tissue) {
    return &step->simulation->state.soft.stiffenings[tissue - step->model->tissues];
}

// Gravity, and the pushes on the body as a whole and on its nodes.
HOT_LOOP static void kick_from_outside(const SoftSubstep *step, const Tissue *tissue) {
    const SoftBody *soft = tissue->soft;
    Tape *tape = step->tape;
    Vectors velocities = nodes_of_tissue(step, tissue).velocities;
    Real3 gravity = step->model->gravity, whole = step->simulation->inputs[soft->body].force;
    bool is_plain = !soft->pinned && !gravity.slot;
    Vec3 fall = vec3_scale(step->h, gravity.value);
#pragma omp simd
    for (int i = 0; i < (is_plain ? velocities.count : 0); i++)
        velocities.values[i] = vec3_add(velocities.values[i], fall);
    for (int i = 0; !is_plain && i < velocities.count; i++)
        if (!soft->pinned || !soft->pinned[i])
            vectors_add_at(tape, velocities, i, real(step->h), gravity);
    const Vec3 *pushes =
        script_pushes(step->simulation->script, soft->body, step->simulation->state.time);
    for (int i = 0;
         (pushes || step->simulation->workspace->has_input[soft->body]) && i < velocities.count;
         i++) {
        Real3 force = real3_add_scaled(tape, real3(pushes ? pushes[i] : vec3(0, 0, 0)),
                                       real(soft->lattice.shares[i]), whole);
        vectors_add_at(tape, velocities, i, real_times(tape, step->h, tissue->inverse_masses[i]),
                       force);
    }
}

// A kick's damping is what its force would lack at rest.
static void note_damping(const SoftSubstep *step, const Tissue *tissue, Nodes own, double duration,
                         Vec3 *all) {
    const TissueScratch *scratch = tissue->scratch;
    Vec3 *losses = &all[tissue->soft->first_node];
    memset(scratch->vectors[0], 0, (size_t)own.positions.count * sizeof(Vec3));
    tissue_quick_force(tissue, (NodeMotion){own.positions.values, scratch->vectors[0]},
                       step->simulation->threads, scratch->sums[1]);
    for (int i = 0; i < own.positions.count; i++)
        losses[i] = vec3_scale(duration, quad_vector(scratch->sums[0][i] - scratch->sums[1][i]));
}

static bool is_holding(const SoftSubstep *step) {
    return step->simulation->state.time < step->hold.until;
}

// The forces are those of one long substep, which this is while nothing touches. Spread evenly
// over the short ones, they ask no more of friction than they should.
static void hold_forces(SoftSubstep *step, double pace, double until) {
    Simulation *simulation = step->simulation;
    const Tissue *tissue = lone_tissue(step->model);
    double own_pace = tissue ? holding_pace(simulation, tissue) : INFINITY;
    double left = until - simulation->state.time;
    if (!(own_pace < pace / WORTH_HOLDING && left * pace > WORTH_HOLDING))
        return;
    double count = larger(ceil(left * own_pace * (1 - 1e-6)), 1), span = left / count;
    Nodes own = nodes_of_tissue(step, tissue), ahead = own;
    Vectors *held = &step->hold.accelerations;
    if (!held->count)
        *held =
            (Vectors){memset(step->work->spare[1], 0, own.velocities.count * sizeof(Vec3)),
                      tape_slots(step->tape, true, 3 * own.velocities.count), own.velocities.count};
    else
        vectors_add(step->tape, *held, -1, *held);
    ahead.velocities = *held;
    vectors_add(step->tape, own.positions, span / 2, own.velocities);
    vectors_blend(step->tape, own.seen, 1, own.velocities);
    *stiffening_of(step, tissue) = explicit_kick(step->tape, tissue, ahead, 1, simulation->threads);
    if (simulation->keeps_ledger)
        note_damping(step, tissue, own, 1, step->work->spare[0]);
    vectors_add(step->tape, own.positions, -span / 2, own.velocities);
    step->hold.until = count > 1 ? simulation->state.time + span : until;
}

static void begin_held_body(const SoftSubstep *step, const Tissue *tissue, SoftTurn *turn) {
    Nodes own = nodes_of_tissue(step, tissue);
    int first = tissue->soft->first_node;
    turn->is_implicit = false;
    vectors_add(step->tape, own.positions, step->h / 2, own.velocities);
    vectors_add(step->tape, own.velocities, step->h, step->hold.accelerations);
    for (int i = first; step->simulation->keeps_ledger && i < first + own.positions.count; i++)
        step->work->node_losses[i] = vec3_scale(step->h, step->work->spare[0][i]);
    kick_from_outside(step, tissue);
}

static void begin_body(const SoftSubstep *step, const Tissue *tissue, SoftTurn *turn) {
    if (tissue->latent) {
        latent_begin(step->simulation, tissue->soft, step->h, &turn->latent);
        return;
    }
    Nodes own = nodes_of_tissue(step, tissue);
    bool books = step->simulation->keeps_ledger;
    turn->is_implicit = tissue->soft->route == ROUTE_IMPLICIT ||
                        explicit_pace(step->simulation, tissue) * step->h > 1.001;
    if (turn->is_implicit && books)
        turn->energy = soft_own_energy(tissue, own, NULL);
    vectors_add(step->tape, own.positions, step->h / 2, own.velocities);
    bool is_eased = !turn->is_implicit && step->simulation->state.soft.step_count;
    vectors_blend(step->tape, own.seen,
                  is_eased ? damping_share(step->simulation, tissue, step->h) : 1, own.velocities);
    if (turn->is_implicit) {
        turn->first = vectors_copy(step->tape, own.velocities,
                                   &step->work->spare[0][tissue->soft->first_node]);
    } else {
        *stiffening_of(step, tissue) =
            explicit_kick(step->tape, tissue, own, step->h, step->simulation->threads);
        if (books)
            note_damping(step, tissue, own, step->h, step->work->node_losses);
    }
    kick_from_outside(step, tissue);
}

// What the implicit route loses, by damping and by its own error, is the work of the other forces
// that its energy does not show.
static void book_implicit(const SoftSubstep *step, const Tissue *tissue, const SoftTurn *turn) {
    Nodes own = nodes_of_tissue(step, tissue);
    const Vec3 *start = &step->work->start[tissue->soft->first_node], *added = step->work->spare[1];
    double gain = soft_own_energy(tissue, own, NULL) - turn->energy;
    for (int i = 0; i < own.positions.count; i++)
        gain -= tissue->masses[i].value *
                vec3_dot(added[i], vec3_sub(own.positions.values[i], start[i])) / step->h;
    book_gain(&step->simulation->state, gain);
}

static bool end_body(const SoftSubstep *step, const Tissue *tissue, const SoftTurn *turn) {
    Nodes own = nodes_of_tissue(step, tissue);
    if (tissue->latent)
        return latent_end(step->simulation, tissue->soft, step->h, step->work->touched,
                          &turn->latent);
    if (!turn->is_implicit) {
        vectors_add(step->tape, own.positions, step->h / 2, own.velocities);
        return true;
    }
    if (!implicit_step(step->simulation, tissue, own, turn->first, step->h))
        return false;
    if (step->simulation->keeps_ledger)
        book_implicit(step, tissue, turn);
    return true;
}

// m: bounds how far things have closed between the middles of the last substep and this one.
static double closing_of(const SoftSubstep *step) {
    return step->simulation->state.soft.speed * (step->simulation->state.soft.step + step->h);
}

static double imminent_gap(const SoftSubstep *step) {
    double margin = nearby_margin(step->model);
    return clamp(2.4 * step->simulation->state.soft.speed * step->h, LEAST_IMMINENT * margin,
                 MOST_IMMINENT * margin);
}

// The graph is made anew when the state says so, or when the state is not the one that it followed.
static bool update_graph(const SoftSubstep *step) {
    State *state = &step->simulation->state;
    SoftWork *work = step->work;
    work->nearby.travel += closing_of(step);
    state->soft.travel += closing_of(step);
    // Away from things it is due sooner, so that steps are short before anything touches.
    bool is_due =
        !(state->soft.is_near ? state->soft.travel + imminent_gap(step) < nearby_margin(step->model)
                              : state->soft.travel < nearby_margin(step->model) / 2);
    if ((is_due || work->nearby_time != state->time) &&
        !nearby_find(&step->simulation->workspace->scratch, step->model, &state->nodes,
                     work->middles, &work->nearby))
        return false;
    if (is_due) {
        state->soft.travel = 0;
        state->soft.is_near = work->nearby.candidate_count > 0;
    }
    return true;
}

// A contact that starts within a step errs by up to k (v h)^2 / 8. This weighs the sum of those
// against the kinetic energy, which matters when two flat faces meet.
static double crowding_of(const Simulation *simulation, const Squeeze *squeeze) {
    double speed = simulation->state.soft.speed;
    return larger(squeeze->most_crowding,
                  speed > 0 ? ARRIVAL_WEIGHT * squeeze->arrival / (speed * speed) : 0);
}

// A latent body must know which of its nodes touch before any of them is kicked. The velocities
// that it then gives them are not true ones, so what is about to arrive is measured here too.
static bool squeeze_with_latent_bodies(const SoftSubstep *step, Squeeze *squeeze) {
    const Scene *scene = step->model->scene;
    Squeeze trial = *squeeze;
    apply_latent_terms(step->simulation, step->h);
    apply_latent_joints(step->simulation, step->h);
    trial.duration = 0;
    trial.crowding = NULL;
    trial.touched = memset(step->work->touched, 0, (size_t)scene->node_count * sizeof(bool));
    if (!squeeze_contacts(NULL, &step->work->nearby, &trial))
        return false;
    if (trial.touches) {
        Vectors *dampings = &step->work->dampings;
        memset(dampings->values, 0, (size_t)dampings->count * sizeof(Vec3));
        dampings->slot = tape_slots(step->tape, true, 3 * dampings->count);
        squeeze->dampings = *dampings;
    }
    for (int k = 0; k < scene->soft_count; k++)
        if (scene->softs[k].latent && !tissue_is_absent(step->model, &step->model->tissues[k]))
            latent_meet(step->simulation, &scene->softs[k], step->h, trial.touched,
                        &step->work->turns[k].latent);
    bool done = squeeze_contacts(step->tape, &step->work->nearby, squeeze);
    squeeze->arrival = trial.arrival;
    return done;
}

static bool kick_by_contacts(const SoftSubstep *step) {
    Simulation *simulation = step->simulation;
    const Scene *scene = step->model->scene;
    State *state = &simulation->state;
    SoftWork *work = step->work;
    for (int b = 0; b < scene->body_count; b++)
        if (step->model->bodies[b].motion != MOTION_FIXED) {
            work->middles[b] = state->frames[b];
            work->impulses[b] = (Load){0};
            if (step->model->bodies[b].part_count || work->touched)
                drift(step->tape, &step->model->bodies[b], &work->middles[b], real(step->h / 2));
        }
    if (!update_graph(step))
        return false;
    if (state->soft.crowding > 0 || work->nearby_time != state->time)
        memset(work->crowding, 0, (size_t)(scene->node_count + scene->body_count) * sizeof(double));
    Squeeze squeeze = {step->model,
                       state->nodes,
                       work->middles,
                       work->impulses,
                       step->h,
                       work->crowding,
                       simulation->keeps_ledger ? work->node_losses : NULL,
                       simulation->keeps_ledger ? work->body_losses : NULL,
                       .pinches = &work->pinches,
                       .histories = state->soft.histories,
                       .step = state->soft.step_count,
                       .closing = closing_of(step),
                       .imminent = imminent_gap(step)};
    if (!(work->touched ? squeeze_with_latent_bodies(step, &squeeze)
                        : squeeze_contacts(step->tape, &work->nearby, &squeeze)))
        return false;
    simulation->impacts += squeeze.touches && !state->soft.touches;
    state->soft.touches = squeeze.touches;
    state->soft.crowding = crowding_of(simulation, &squeeze);
    for (int b = 0; b < scene->body_count; b++)
        if (step->model->bodies[b].motion != MOTION_FIXED)
            simulation_set_pressing(
                simulation, b,
                (Load){real3_scale(step->tape, real(1 / step->h), work->impulses[b].force),
                       real3_scale(step->tape, real(1 / step->h), work->impulses[b].torque)});
    return true;
}

static void open_ledger(const SoftSubstep *step) {
    const State *state = &step->simulation->state;
    size_t nodes = (size_t)step->model->scene->node_count,
           bodies = (size_t)step->model->scene->body_count;
    memcpy(step->work->start, state->nodes.positions.values, nodes * sizeof(Vec3));
    memcpy(step->work->before, state->frames, bodies * sizeof(Frame));
    memset(step->work->node_losses, 0, nodes * sizeof(Vec3));
    memset(step->work->body_losses, 0, bodies * sizeof(Load));
}

// Each impulse works over the mean velocity of the substep. `time` is its start.
static void close_ledger(const SoftSubstep *step, double time) {
    const Scene *scene = step->model->scene;
    State *state = &step->simulation->state;
    double gain = 0;
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++) {
        const Vec3 *pushes = script_pushes(step->simulation->script, soft->body, time);
        for (int i = 0, node = soft->first_node; !soft->latent && i < soft->lattice.node_count;
             i++, node++) {
            Vec3 moved = vec3_sub(state->nodes.positions.values[node], step->work->start[node]);
            gain += vec3_dot(step->work->node_losses[node], moved) / step->h;
            state->work += vec3_dot(
                moved, vec3_add_scaled(pushes ? pushes[i] : vec3(0, 0, 0), soft->lattice.shares[i],
                                       step->simulation->inputs[soft->body].force.value));
        }
    }
    for (int b = 0; b < scene->body_count; b++)
        gain += mean_power(step->work->body_losses[b].force, step->work->body_losses[b].torque,
                           &step->work->before[b], &state->frames[b]);
    book_gain(state, gain);
}

static bool take_substep(Context *context, const SoftSubstep *step, double end) {
    Simulation *simulation = step->simulation;
    const Tissue *tissues = step->model->tissues;
    int count = step->model->scene->soft_count;
    double start = simulation->state.time;
    if (simulation->keeps_ledger)
        open_ledger(step);
    for (int k = 0; k < count; k++)
        if (!tissue_is_absent(step->model, &tissues[k]))
            (is_holding(step) ? begin_held_body : begin_body)(step, &tissues[k],
                                                              &step->work->turns[k]);
    if (!kick_by_contacts(step))
        return FAIL_MEMORY(context);
    for (int k = 0; k < count; k++)
        if (!tissue_is_absent(step->model, &tissues[k]) &&
            !end_body(step, &tissues[k], &step->work->turns[k]))
            return FAIL_MEMORY(context);
    if (!step_rigid(context, simulation, end))
        return false;
    if (simulation->keeps_ledger)
        close_ledger(step, start);
    step->work->nearby_time = end;
    simulation->state.soft.step = step->h;
    simulation->state.soft.step_count++;
    return true;
}

static const SoftBody *find_diverged(const Simulation *simulation) {
    const Scene *scene = simulation->model->scene;
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++) {
        const Vec3 *velocities = &simulation->state.nodes.velocities.values[soft->first_node];
        double sum = 0;
        for (int i = 0; i < soft->lattice.node_count; i++)
            sum += vec3_dot(velocities[i], velocities[i]);
        if (!(sum < 1e24))
            return soft;
    }
    return NULL;
}

static bool fail_diverged(Context *context, const Simulation *simulation, const SoftBody *soft) {
    return FAIL_RUN(context,
                    "the run diverged at t = %.6g s: the %s body '%s' needs steps under %g s; look "
                    "for a force, a speed or a stiffness that is far too large for its mass",
                    simulation->state.time, soft->latent ? "latent" : "soft",
                    simulation->model->scene->bodies[soft->body].name, SHORTEST_STEP);
}

// The first pace of a run must know what is near.
static bool look_around(Simulation *simulation) {
    Squeeze squeeze;
    if (!soft_measure_contacts(simulation, &squeeze))
        return false;
    SoftWork *work = simulation->workspace->soft;
    const Scene *scene = simulation->model->scene;
    squeeze.crowding =
        memset(work->crowding, 0, (size_t)(scene->node_count + scene->body_count) * sizeof(double));
    squeeze.imminent = MOST_IMMINENT * nearby_margin(simulation->model);
    if (!squeeze_contacts(NULL, &work->nearby, &squeeze))
        return false;
    simulation->state.soft.speed = fastest_surface(simulation);
    simulation->state.soft.crowding = crowding_of(simulation, &squeeze);
    simulation->state.soft.is_near = work->nearby.candidate_count > 0;
    return true;
}

bool step_soft(Context *context, Simulation *simulation, double until) {
    State *state = &simulation->state;
    SoftSubstep step = {simulation, simulation->workspace->soft, simulation->tape,
                        simulation->model, .hold.until = -INFINITY};
    if (!state->soft.step_count && !look_around(simulation))
        return FAIL_MEMORY(context);
    while (state->time < until) {
        const SoftBody *hastiest = simulation->model->scene->softs;
        state->soft.speed = fastest_surface(simulation);
        double pace = soft_pace(simulation, &hastiest);
        if (!is_holding(&step))
            hold_forces(&step, pace, until);
        double end = is_holding(&step) ? step.hold.until : until, left = end - state->time;
        double count = ceil(left * pace * (1 - 1e-6));
        step.h = count > 1 ? left / count : left;
        if (!(pace < 1 / SHORTEST_STEP) || state->time + step.h == state->time)
            return fail_diverged(context, simulation, hastiest);
        if (!take_substep(context, &step, count > 1 ? state->time + step.h : end))
            return false;
    }
    latent_catch_up(simulation);
    const SoftBody *diverged = find_diverged(simulation);
    return !diverged || fail_diverged(context, simulation, diverged);
}
