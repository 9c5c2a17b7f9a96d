// The joints of latent bodies, one after another. Each gets the impulses that keep its rows after
// the kick, given the forces that are known by then. Any other force opens it by about h^2 f / m,
// which later substeps take back. A row says that
//   gain (rate + bias) + yielding impulse = 0.
#include "model/joint.h"
#include "step/latent/ties.h"

#include <lapacke.h>

enum { MOST_ROWS = MOST_LOCKS + 1, MOST_PASSES = 100 };
static const double RECOVERY = 0.5; // of a joint's error, in one substep
static const double PACE = 200;     // times the root of gravity over the body's size

// Shares of a row's own mobility, for rows that repeat each other; and in 1/kg for those that
// nothing can move.
static const double YIELDING = 1e-8, LEAST_YIELDING = 1e-12;

// In m or rad.
static const double CLOSED = 1e-10, SLIGHT = 1e-4, OPEN = 1e-3;

typedef enum { AIM_STEP, AIM_PLACES, AIM_RATES } Aim;

typedef struct {
    Ends ends;
    const SceneJoint *joint;
    Tape *tape;
    Aim aim;
    double h;
    bool moves[2];
    int locks, count; // of rows; any after the locks is its free coordinate
    Coordinate rows[MOST_ROWS];
    Real rates[MOST_ROWS]; // without its impulses
    Real gains[MOST_ROWS], biases[MOST_ROWS];
    double yieldings[MOST_ROWS];
    Real given; // the impulse along its free coordinate that does not depend on the rates
    double mobility[MOST_ROWS][MOST_ROWS], impulses[MOST_ROWS];
    double error; // the largest of its locks' and its limits'
} Tie;

// What some impulses do.
typedef struct {
    Shares shares;
    Efforts changes[2]; // of a latent end's rates; a rigid one's are left in its frame
    Real rates[MOST_ROWS];
} Effect;

static bool is_tie(const Scene *scene, const SceneJoint *joint) {
    for (int end = 0; end < 2; end++)
        if (is_soft(scene, joint->bodies[end]))
            return scene->bodies[joint->bodies[end]].soft->latent->weld != joint;
    return false;
}

static Effect find_effect(Tape *tape, const Tie *tie, const Real *impulses) {
    const Ends *ends = &tie->ends;
    for (int r = 0; r < tie->count; r++)
        coordinate_push(tape, &tie->rows[r], impulses[r], ends->loads);
    Effect effect = {.shares = ends_take_loads(tape, ends)};
    for (int end = 0; end < 2; end++) {
        if (ends->bodies[end] == WORLD)
            continue;
        const Body *body = &ends->simulation->model->bodies[ends->bodies[end]];
        Frame *frame = &ends->frames[ends->bodies[end]];
        Load load = tie->moves[end] ? effect.shares.loads[end] : (Load){0};
        if (ends->is_latent[end]) {
            Efforts *change = &effect.changes[end];
            *change = latent_response(tape, &ends->latents[end], &effect.shares.efforts[end]);
            ends_set_rates(tape, ends, end, (Rates){change->values, change->slot});
        } else {
            frame->velocity = real3_scale(tape, body->inverse_mass, load.force);
            frame->spin = body_spin_change(tape, body, frame->pose.rotation, load.torque);
        }
    }
    for (int r = 0; r < tie->count; r++)
        effect.rates[r] = coordinate_rate(tape, &tie->rows[r], ends->frames);
    return effect;
}

// The velocities that the kick would give without this joint.
static void foresee_kick(const Tie *tie) {
    const Ends *ends = &tie->ends;
    const Model *model = ends->simulation->model;
    const SoftWork *work = ends->simulation->workspace->soft;
    Tape *tape = tie->tape;
    for (int end = 0; end < 2; end++) {
        int b = ends->bodies[end];
        double memory[MOST_LATENT_FREEDOMS];
        if (ends->is_latent[end]) {
            const Latent *latent = &ends->latents[end];
            const Efforts *own = &work->turns[latent->soft - model->scene->softs].latent.own;
            ends_set_rates(tape, ends, end, latent_kick(tape, latent, own, tie->h, memory));
        } else if (tie->moves[end]) {
            Frame *frame = &ends->frames[b];
            frame->velocity = real3_add_scaled(
                tape, real3_add_scaled(tape, frame->velocity, real(tie->h), model->gravity),
                model->bodies[b].inverse_mass, work->impulses[b].force);
            frame->spin = real3_add(tape, frame->spin,
                                    body_spin_change(tape, &model->bodies[b], frame->pose.rotation,
                                                     work->impulses[b].torque));
        }
    }
}

static void find_rows(Tie *tie) {
    Simulation *simulation = tie->ends.simulation;
    const SceneJoint *joint = tie->joint;
    Linkage linkage = linkage_at(tie->tape, simulation->model, joint, tie->ends.frames);
    double *angle = &simulation->state.frames[joint->dial].angle;
    tie->count = tie->locks = joint->kind->lock(&linkage, tie->rows);
    if (joint->kind->measure && !joint->length)
        tie->rows[tie->count++] = linkage_travel(&linkage, *angle);
    if (joint->kind->travel == TRAVEL_ANGLE)
        *angle = tie->rows[tie->locks].value.value;
    if (tie->aim == AIM_STEP)
        foresee_kick(tie);
    for (int r = 0; r < tie->count && tie->aim != AIM_PLACES; r++)
        tie->rates[r] = coordinate_rate(tie->tape, &tie->rows[r], tie->ends.frames);
    for (int c = 0; c < tie->count; c++) {
        Real unit[MOST_ROWS] = {0};
        unit[c].value = 1;
        Effect effect = find_effect(NULL, tie, unit);
        for (int r = 0; r < tie->count; r++)
            tie->mobility[r][c] = effect.rates[r].value;
    }
}

static void fill_matrix(const Tie *tie, FreedomMatrix matrix) {
    for (int r = 0; r < tie->count; r++)
        for (int c = 0; c < tie->count; c++)
            matrix[r * tie->count + c] =
                tie->gains[r].value * tie->mobility[r][c] + (r == c) * tie->yieldings[r];
}

// Returns the rate that it leaves in the last row.
static double solve_rows(Tie *tie) {
    FreedomMatrix matrix;
    lapack_int pivots[MOST_ROWS];
    int n = tie->count, last = n - 1;
    fill_matrix(tie, matrix);
    for (int r = 0; r < n; r++)
        tie->impulses[r] = -tie->gains[r].value * (tie->rates[r].value + tie->biases[r].value +
                                                   tie->mobility[r][last] * tie->given.value);
    LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, matrix, n, pivots);
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'T', n, 1, matrix, n, pivots, tie->impulses, n);
    double rate = tie->rates[last].value + tie->mobility[last][last] * tie->given.value;
    for (int c = 0; c < n; c++)
        rate += tie->mobility[last][c] * tie->impulses[c];
    return rate;
}

static void hold_row(Tie *tie, int row, Real bias) {
    tie->gains[row] = real(1);
    tie->biases[row] = bias;
    tie->yieldings[row] = YIELDING * tie->mobility[row][row] + LEAST_YIELDING;
}

static double recovery_of(const Tie *tie) {
    return tie->aim == AIM_STEP ? RECOVERY : tie->aim == AIM_PLACES;
}

static Real joint_input(const Tie *tie) {
    const Load *input = &tie->ends.simulation->inputs[tie->joint->dial];
    return real3_at(tie->joint->kind->travel == TRAVEL_ANGLE ? input->torque : input->force, 2);
}

// The free coordinate sticks; or else it slips and is damped, unless that takes it past a limit.
static void solve_with_travel(Tie *tie) {
    const Real *numbers = tie->ends.simulation->model->numbers;
    const SceneJoint *joint = tie->joint;
    Tape *tape = tie->tape;
    int row = tie->locks;
    double span = tie->aim == AIM_STEP ? tie->h : 0;
    tie->given = real_times(tape, span, joint_input(tie));
    if (joint->friction && span > 0) {
        hold_row(tie, row, real(0));
        solve_rows(tie);
        if (fabs(tie->impulses[row]) < span * numbers[joint->friction].value)
            return;
        tie->given = real_add_times(tape, tie->given, copysign(span, tie->impulses[row]),
                                    numbers[joint->friction]);
    }
    tie->gains[row] = real_times(tape, span, numbers[joint->damping]);
    tie->yieldings[row] = 1;
    double rate = solve_rows(tie);
    for (int side = 0; joint->limited && tie->aim != AIM_RATES && side < 2; side++) {
        Real beyond = real_sub(tape, tie->rows[row].value, numbers[joint->limits[side]]);
        double sign = side ? 1 : -1, share = sign * beyond.value < 0 ? 1 : recovery_of(tie);
        tie->error = larger(tie->error, sign * beyond.value);
        if (sign * (rate * tie->h + share * beyond.value) > 0) {
            hold_row(tie, row, real_times(tape, share / tie->h, beyond));
            solve_rows(tie);
        }
    }
}

// The rows are differentiated at their solution.
static Effect solve_tie(Tie *tie) {
    Tape *tape = tie->tape;
    find_rows(tie);
    int n = tie->count;
    for (int r = 0; r < tie->locks; r++) {
        hold_row(tie, r, real_times(tape, recovery_of(tie) / tie->h, tie->rows[r].value));
        tie->error = larger(tie->error, fabs(tie->rows[r].value.value));
    }
    if (n > tie->locks)
        solve_with_travel(tie);
    else
        solve_rows(tie);
    Real impulses[MOST_ROWS] = {0};
    for (int r = 0; r < n; r++)
        impulses[r] = real_add(tape, real(tie->impulses[r]), r == n - 1 ? tie->given : real(0));
    if (!tape)
        return find_effect(NULL, tie, impulses);
    Effect effect = find_effect(tape, tie, impulses);
    Slot lacks = tape_slots(tape, true, 2 * n), solved = lacks + n;
    for (int r = 0; r < n; r++) {
        Real rate = real_add(tape, real_add(tape, tie->rates[r], effect.rates[r]), tie->biases[r]);
        tape_link_scaled(tape, lacks + r, real_mul(tape, tie->gains[r], rate).slot, 1, -1);
    }
    FreedomMatrix matrix;
    fill_matrix(tie, matrix);
    link_solution(tape, n, matrix, solved, lacks);
    for (int r = 0; r < n; r++)
        impulses[r] = real_add(tape, impulses[r], (Real){0, solved + r});
    return find_effect(tape, tie, impulses);
}

// At the start, a rigid end stays where any other joint has put it.
static bool open_tie(Simulation *simulation, const SceneJoint *joint, Aim aim, double h, Tie *tie) {
    const Scene *scene = simulation->model->scene;
    if (!is_tie(scene, joint))
        return false;
    *tie = (Tie){{simulation,
                  {joint->bodies[0], joint->bodies[1]},
                  {joint->bases[0], joint->bases[1]},
                  .at = joint->at},
                 joint,
                 simulation->tape,
                 aim,
                 .h = h};
    for (int end = 0; end < 2; end++) {
        int body = joint->bodies[end];
        tie->moves[end] = body != WORLD && scene->bodies[body].motion == MOTION_FREE;
        for (int j = 0; aim != AIM_STEP && j < scene->joint_count; j++)
            for (int k = 0; k < scene->joints[j].kind->body_count; k++)
                tie->moves[end] &=
                    scene->joints[j].bodies[k] != body || is_tie(scene, &scene->joints[j]);
    }
    return ends_open(tie->tape,
                     aim == AIM_STEP ? simulation->workspace->soft->middles
                                     : simulation->state.frames,
                     &tie->ends);
}

// All that a joint does is booked as a loss, so the work of its input is taken out of that.
static void book_input(Tie *tie, double rate) {
    State *state = &tie->ends.simulation->state;
    ends_open(NULL, tie->ends.simulation->workspace->soft->middles, &tie->ends);
    double before = coordinate_rate(NULL, &tie->rows[tie->locks], tie->ends.frames).value;
    double work = tie->h * joint_input(tie).value * (before + rate) / 2;
    state->work += work;
    book_gain(state, -work);
}

void apply_latent_joints(Simulation *simulation, double h) {
    const Scene *scene = simulation->model->scene;
    Tie tie;
    for (int j = 0; j < scene->joint_count; j++) {
        if (!open_tie(simulation, &scene->joints[j], AIM_STEP, h, &tie))
            continue;
        Effect effect = solve_tie(&tie);
        ends_apply(&tie.ends, &effect.shares, 1 / h, h, true);
        if (simulation->keeps_ledger && tie.count > tie.locks)
            book_input(&tie, tie.rates[tie.locks].value + effect.rates[tie.locks].value);
    }
}

// Adds the changes of velocity to the ends' places, or to their rates.
static void move_ends(const Tie *tie, const Effect *effect) {
    Tape *tape = tie->tape;
    for (int end = 0; end < 2; end++) {
        const Efforts *change = &effect->changes[end];
        if (tie->ends.is_latent[end])
            latent_shift(tape, &tie->ends.latents[end], (Rates){change->values, change->slot},
                         tie->aim == AIM_RATES);
        if (!tie->moves[end])
            continue;
        const Frame *by = &tie->ends.frames[tie->ends.bodies[end]];
        Frame *frame = &tie->ends.simulation->state.frames[tie->ends.bodies[end]];
        if (tie->aim == AIM_RATES) {
            frame->velocity = real3_add(tape, frame->velocity, by->velocity);
            frame->spin = real3_add(tape, frame->spin, by->spin);
        } else {
            frame->pose =
                (Pose){real3_add(tape, frame->pose.position, by->velocity),
                       rotation_compose(tape, rotation_exp(tape, by->spin), frame->pose.rotation)};
        }
    }
}

// Returns the largest error that it found, and sets *worst to that joint.
static double settle_once(Simulation *simulation, Aim aim, const SceneJoint **worst) {
    const Scene *scene = simulation->model->scene;
    double largest = 0;
    Tie tie;
    for (int j = 0; j < scene->joint_count; j++) {
        if (!open_tie(simulation, &scene->joints[j], aim, 1, &tie))
            continue;
        Effect effect = solve_tie(&tie);
        move_ends(&tie, &effect);
        double error = aim == AIM_PLACES ? tie.error : 0;
        for (int r = 0; aim == AIM_RATES && r < tie.locks; r++)
            error = larger(error, fabs(tie.rates[r].value));
        *worst = error <= largest ? *worst : tie.joint;
        largest = larger(largest, error);
    }
    return largest;
}

// Where joints disturb each other, derivatives need passes even though nothing is out of place.
void settle_latent_joints(Simulation *simulation, Settling *settling) {
    const Scene *scene = simulation->model->scene;
    int ties = 0;
    for (int j = 0; j < scene->joint_count; j++)
        ties += is_tie(scene, &scene->joints[j]);
    int fewest = simulation->tape && ties > 1 ? MOST_PASSES / 2 : 1;
    for (Aim aim = AIM_PLACES; aim <= AIM_RATES; aim++) {
        const SceneJoint *worst = NULL;
        double error = settle_once(simulation, aim, &worst);
        settling->violated = error > SLIGHT ? worst : settling->violated;
        for (int pass = 1; pass < (error > CLOSED ? MOST_PASSES : fewest); pass++)
            error = settle_once(simulation, aim, &worst);
        settling->open = aim == AIM_PLACES && !(error < OPEN) ? worst : settling->open;
    }
    latent_catch_up(simulation);
}

double latent_joints_pace(const Simulation *simulation) {
    const Scene *scene = simulation->model->scene;
    double size = INFINITY, gravity = larger(1, vec3_length(simulation->model->gravity.value));
    for (int j = 0; j < scene->joint_count; j++)
        for (int end = 0; is_tie(scene, &scene->joints[j]) && end < 2; end++)
            if (is_soft(scene, scene->joints[j].bodies[end]))
                size = smaller(size, scene->bodies[scene->joints[j].bodies[end]].soft->size);
    return PACE * sqrt(gravity / size);
}
