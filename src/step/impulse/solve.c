// Chooses the solver, and differentiates its solution: dp = -(dF/dp)^-1 dF, with dF taken at fixed
// p.
#include "math/dense.h"
#include "step/impulse/rounds.h"
#include "step/impulse/system.h"

// Beyond this many multiplications a row, a factorisation loses to sweeps.
static const double MOST_WORK_PER_ROW = 2000;
static const double PILE_TOLERANCE = 1e-4;
// Sweeps hardly converge on joints, so a branched robot of up to this many rows is factored anyway.
enum { MOST_JOINTED_ROWS = 500 };
enum { PILE_SWEEPS = 40, PILE_DERIVATIVE_SWEEPS = 4 };

// The inverse inertias, in world axes, of the bodies that were met last.
enum { KEPT_INERTIAS = 4 };
typedef struct {
    int bodies[KEPT_INERTIAS];
    Mat3 inverses[KEPT_INERTIAS];
} Inertias;

static Mat3 world_inverse_inertia(const Body *body, Quat axes) {
    Mat3 turn = quat_matrix(axes), inverse;
    for (int j = 0; j < 3; j++) {
        Vec3 own = real33_apply(NULL, &body->inverse_inertia, real3(mat3_row(&turn, j))).value;
        for (int i = 0; i < 3; i++)
            inverse.at[i][j] = vec3_dot(mat3_row(&turn, i), own);
    }
    return inverse;
}

STAGE Vec3 spin_change(Inertias *kept, const Model *model, const Frame *frames, const Leg *leg) {
    const Body *body = &model->bodies[leg->body];
    if (body->isotropic)
        return vec3_scale(body->inverse_moment.value, leg->angular.value);
    int place = leg->body % KEPT_INERTIAS;
    if (kept->bodies[place] != leg->body) {
        kept->bodies[place] = leg->body;
        kept->inverses[place] = world_inverse_inertia(body, frames[leg->body].pose.rotation.value);
    }
    return mat3_apply(&kept->inverses[place], leg->angular.value);
}

// What depends only on where the bodies are.
HOT_LOOP static void prepare_rows(const Model *model, Problem *problem, const Frame *frames) {
    Inertias kept;
    for (int k = 0; k < KEPT_INERTIAS; k++)
        kept.bodies[k] = WORLD;
    for (Row *row = problem->rows, *end = row + problem->row_count; row < end; row++) {
        double mobility = 0, softness = 0;
        for (Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
            Vec3 push = vec3_scale(model->bodies[leg->body].inverse_mass.value, leg->linear.value);
            Vec3 twist = spin_change(&kept, model, frames, leg);
            softness += vec3_dot(leg->linear.value, push);
            mobility += vec3_dot(leg->angular.value, twist);
            leg->push = vec3_scale(leg->sign, push);
            leg->twist = vec3_scale(leg->sign, twist);
        }
        mobility = mobility + softness > 0 ? mobility + softness : 1; // a row that moves nothing
        row->softness = softness > 0 ? softness : mobility;
        row->mobility = mobility + row->yield.value;
    }
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        Row *rows = &problem->rows[block->row];
        rows->gain = 1 / rows->mobility;
        if (block->tangents)
            rows[1].gain = 1 / larger(rows[1].mobility, rows[block->tangents].mobility);
    }
}

// Sets each row's speed to that with no impulses. Returns the largest that they have to answer.
HOT_LOOP static double measure_rows(Problem *problem, const Frame *frames) {
    double scale = 1e-30;
    for (Row *row = problem->rows, *end = row + problem->row_count; row < end; row++) {
        double speed = 0;
        for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++)
            speed += leg->sign * (vec3_dot(leg->linear.value, frames[leg->body].velocity.value) +
                                  vec3_dot(leg->angular.value, frames[leg->body].spin.value));
        row->speed = speed + row->bias.value;
        row->impulse.slot = 0;
        double guessed = row->leg_count ? 1e-3 * fabs(row->impulse.value) * row->mobility : 0;
        scale = larger(scale, larger(guessed, fabs(speed) + fabs(row->bias.value)));
    }
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        const Row *rows = &problem->rows[block->row];
        scale = larger(scale, rows->leg_count ? fabs(block->least.value) * rows->mobility : 0);
    }
    return scale;
}

STAGE void add_pushes(const Solver *solver, const Row *rows, int count, int side, Frame *frames) {
    int body = rows->legs[side].body;
    if (solver->model->bodies[body].motion != MOTION_FREE)
        return;
    Vec3 velocity = frames[body].velocity.value, spin = frames[body].spin.value;
    for (const Row *row = rows; row < rows + count; row++) {
        velocity = vec3_add_scaled(velocity, row->impulse.value, row->legs[side].push);
        spin = vec3_add_scaled(spin, row->impulse.value, row->legs[side].twist);
    }
    frames[body].velocity.value = velocity;
    frames[body].spin.value = spin;
}

// Adds the impulses to the frames' values, a block at a time.
HOT_LOOP static void push_frames(const Solver *solver, const System *system, Frame *frames) {
    const Problem *problem = system->problem;
    if (system->is_of_one_body) {
        add_pushes(solver, problem->rows, problem->row_count, 0, frames);
        return;
    }
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        int skipped = block->tangents && !problem->rows[block->row].leg_count;
        const Row *rows = &problem->rows[block->row + skipped];
        for (int side = 0; side < rows->leg_count; side++)
            add_pushes(solver, rows, block->tangents + 1 - skipped, side, frames);
    }
}

// d sum += sign (p d direction + direction dp)
static void add_impulse(Tape *tape, Real3 *sum, Real3 direction, double sign, Real impulse) {
    sum->value = vec3_add_scaled(sum->value, sign * impulse.value, direction.value);
    if (impulse.value != 0)
        tape_link_scaled(tape, sum->slot, direction.slot, 3, sign * impulse.value);
    Vec3 by_impulse = vec3_scale(sign, direction.value);
    tape_link(tape, sum->slot, 3, impulse.slot, 1, &by_impulse);
}

// Links the rows' impulses to the frames; or, given `changes`, impulses of zero with those slots.
static void link_impulses(Tape *tape, const Solver *solver, const System *system, Slot changes,
                          Frame *frames) {
    for (int i = 0; i < system->n; i++) {
        const Row *row = system->rows[i];
        Real impulse = changes ? (Real){0, changes + i} : row->impulse;
        for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
            BodyScratch *body = &solver->bodies[leg->body];
            if (!body->mark)
                body->impulse = (Load){{.slot = tape_slots(tape, true, 3)},
                                       {.slot = tape_slots(tape, true, 3)}};
            body->mark = 1;
            add_impulse(tape, &body->impulse.force, leg->linear, leg->sign, impulse);
            add_impulse(tape, &body->impulse.torque, leg->angular, leg->sign, impulse);
        }
    }
    for (int i = 0; i < system->n; i++)
        for (int k = 0; k < system->rows[i]->leg_count; k++) {
            int b = system->rows[i]->legs[k].body;
            const Body *body = &solver->model->bodies[b];
            const Load *impulse = &solver->bodies[b].impulse;
            if (solver->bodies[b].mark && body->motion == MOTION_FREE) {
                Real3 turn = body_spin_change(tape, body, frames[b].pose.rotation, impulse->torque);
                frames[b].velocity.slot =
                    real3_add_scaled(tape, frames[b].velocity, body->inverse_mass, impulse->force)
                        .slot;
                frames[b].spin.slot = real3_add(tape, frames[b].spin, turn).slot;
            }
            solver->bodies[b].mark = 0;
        }
}

static void link_residual(Tape *tape, const Block *block, const Row *rows, const BlockSlope *slope,
                          const Frame *frames, Slot residual) {
    for (int c = 0; c <= block->tangents; c++) {
        Slot speed = 0;
        for (int r = 0; r <= block->tangents; r++) {
            if (slope->by_impulse[r][c] != 0)
                tape_link_scaled(tape, residual + r, rows[c].impulse.slot, 1,
                                 slope->by_impulse[r][c]);
            if (slope->by_speed[r][c] == 0)
                continue;
            if (!speed) {
                speed = row_velocity(tape, &rows[c], frames).slot;
                tape_link_scaled(tape, speed, rows[c].bias.slot, 1, 1);
                tape_link_scaled(tape, speed, rows[c].yield.slot, 1, rows[c].impulse.value);
            }
            tape_link_scaled(tape, residual + r, speed, 1, slope->by_speed[r][c]);
        }
    }
    if (block->sliding == FRICTION_SLIPS)
        tape_link(tape, residual, block->tangents + 1, block->friction.slot, 1, slope->by_friction);
    if (!block->tight)
        tape_link_scaled(tape, residual, block->least.slot, 1, slope->by_least);
}

// The frames already hold the impulses, whose slots this corrects by one Newton step. It leaves the
// system's own factors alone, so that a later round is the same with and without a tape.
static bool differentiate(Tape *tape, const Solver *solver, System *system, Frame *frames) {
    Band newton = system->newton;
    if (!system->has_factors || !system->is_linear) {
        if (!band_twin(solver->arena, &system->newton, &newton))
            return false;
        system_factor(system, COMPLIANCE, &newton);
    }
    Slot residual = tape_slots(tape, true, system->n);
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1) {
        BlockSlope slope = system_slope(system, k, i);
        link_residual(tape, system->blocks[k], system->rows[i], &slope, frames, residual + i);
    }
    Slot changes = band_solve_on_tape(tape, &newton, residual, system->residual);
    link_impulses(tape, solver, system, changes, frames);
    for (int i = 0; i < system->n; i++) {
        Real *impulse = &system->rows[i]->impulse;
        Real change = {0, changes + i};
        impulse->slot = impulse->slot ? real_add(tape, *impulse, change).slot : change.slot;
    }
    return true;
}

// Too large to factor: a few sweeps of the blocks' own derivatives, which is approximate.
static bool differentiate_pile(Tape *tape, const Solver *solver, Problem *problem, Frame *frames) {
    for (int visit = 0; visit < PILE_DERIVATIVE_SWEEPS * problem->block_count; visit++) {
        ArenaMark mark = arena_mark(solver->arena);
        System system;
        if (!system_outline(solver, problem, visit % problem->block_count, 1, &system) ||
            !system_assemble(solver, &system))
            return false;
        for (int i = 0; i < system.n; i++) {
            const Row *row = system.rows[i];
            system.impulse[i] = row->impulse.value;
            system.speed[i] = row_velocity(NULL, row, frames).value + row->bias.value +
                              row->yield.value * row->impulse.value;
        }
        system_linearize(&system);
        if ((system.blocks[0]->tight || system.blocks[0]->least.slot) &&
            !differentiate(tape, solver, &system, frames))
            return false;
        arena_release(solver->arena, mark);
    }
    return true;
}

static bool is_worth_factoring(const Solver *solver, const System *system) {
    const Problem *problem = system->problem;
    int last = problem->blocks[problem->block_count - 1].key.a; // joints come after contacts
    return system->work <= MOST_WORK_PER_ROW * system->n ||
           (solver->model->scene->bodies[last].is_dial && system->n <= MOST_JOINTED_ROWS);
}

static bool solve_once(Tape *tape, const Solver *solver, System *system, bool direct,
                       Frame *frames) {
    Problem *problem = system->problem;
    double scale = measure_rows(problem, frames);
    problem->exact = false;
    if (!direct && !gauss_seidel(solver, problem, frames, PILE_SWEEPS, PILE_TOLERANCE * scale))
        return false;
    for (int i = 0; direct && i < system->n; i++)
        system->unpushed[i] = system->rows[i]->speed;
    if (direct && ((!problem->guessed && !gauss_seidel(solver, problem, frames, 2, 0)) ||
                   !newton_solve(solver, system, frames, scale)))
        return false;
    push_frames(solver, system, frames);
    if (!tape)
        return true;
    link_impulses(tape, solver, system, 0, frames);
    return direct ? differentiate(tape, solver, system, frames)
                  : differentiate_pile(tape, solver, problem, frames);
}

static bool solve_system(Tape *tape, const Solver *solver, Problem *problem, Frame *frames,
                         Revision *revise, void *self) {
    System system;
    prepare_rows(solver->model, problem, frames);
    if (!system_outline(solver, problem, 0, problem->block_count, &system))
        return false;
    bool direct = is_worth_factoring(solver, &system);
    if (direct && !system_assemble(solver, &system))
        return false;
    while (solve_once(tape, solver, &system, direct, frames)) {
        if (!revise || !problem->exact || !revise(self))
            return true;
        problem->guessed = true;
    }
    return false;
}

bool solve_in_rounds(Tape *tape, const Solver *solver, Problem *problem, Frame *frames,
                     Revision *revise, void *self) {
    problem->exact = true;
    if (!problem->block_count)
        return true;
    ArenaMark mark = arena_mark(solver->arena);
    bool solved = solve_system(tape, solver, problem, frames, revise, self);
    arena_release(solver->arena, mark);
    return solved;
}

bool solve_impulses(Tape *tape, const Solver *solver, Problem *problem, Frame *frames) {
    return solve_in_rounds(tape, solver, problem, frames, NULL, NULL);
}
