// Chooses the solver, and differentiates its solution: dp = -(dF/dp)^-1 dF, with dF taken at fixed
// p.
#include "step/impulse/system.h"

// Beyond this many multiplications a row, a factorisation loses to sweeps.
static const double MOST_WORK_PER_ROW = 2000;
static const double PILE_TOLERANCE = 1e-4;
// Sweeps hardly converge on joints, so a branched robot of up to this many rows is factored anyway.
enum { MOST_JOINTED_ROWS = 500 };
enum { PILE_SWEEPS = 40, PILE_DERIVATIVE_SWEEPS = 4 };

// Returns the largest speed that the impulses have to answer.
static double prepare_rows(const Solver *solver, Problem *problem, const Frame *frames) {
    double scale = 1e-30;
    for (Row *row = problem->rows; row < problem->rows + problem->row_count; row++) {
        row->mobility = row->softness = 0;
        row->impulse.slot = 0;
        for (Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
            const Body *body = &solver->model->bodies[leg->body];
            const Frame *frame = &frames[leg->body];
            Vec3 twist = body_spin_change(NULL, body, frame->pose.rotation, leg->angular).value;
            leg->push = vec3_scale(leg->sign * body->inverse_mass.value, leg->linear.value);
            leg->twist = vec3_scale(leg->sign, twist);
            row->softness += leg->sign * vec3_dot(leg->linear.value, leg->push);
            row->mobility += vec3_dot(leg->angular.value, twist);
            solver->bodies[leg->body].velocity = frame->velocity.value;
            solver->bodies[leg->body].spin = frame->spin.value;
        }
        row->mobility += row->softness;
        row->mobility = row->mobility > 0 ? row->mobility : 1; // a row that moves nothing
        row->softness = row->softness > 0 ? row->softness : row->mobility;
        row->mobility += row->yield.value;
        scale = larger(scale, fabs(row_velocity(NULL, row, frames).value) + fabs(row->bias.value));
    }
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        Row *rows = &problem->rows[block->row];
        scale = larger(scale, rows->leg_count ? fabs(block->least.value) * rows->mobility : 0);
        rows->gain = 1 / rows->mobility;
        if (block->tangents)
            rows[1].gain = 1 / larger(rows[1].mobility, rows[block->tangents].mobility);
    }
    for (const Row *row = problem->rows; row < problem->rows + problem->row_count; row++) {
        push_bodies(solver->bodies, row, row->impulse.value);
        if (row->leg_count)
            scale = larger(scale, 1e-3 * fabs(row->impulse.value) * row->mobility);
    }
    return scale;
}

// d sum += sign (p d direction + direction dp)
static void add_impulse(Tape *tape, Real3 *sum, Real3 direction, double sign, Real impulse) {
    sum->value = vec3_add_scaled(sum->value, sign * impulse.value, direction.value);
    if (!tape)
        return;
    if (impulse.value != 0)
        tape_link_scaled(tape, sum->slot, direction.slot, 3, sign * impulse.value);
    Vec3 by_impulse = vec3_scale(sign, direction.value);
    tape_link(tape, sum->slot, 3, impulse.slot, 1, &by_impulse);
}

// Adds the rows' impulses to the frames; or, given `changes`, impulses of zero with those slots.
static void apply_impulses(Tape *tape, const Solver *solver, const System *system, Slot changes,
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
                frames[b].velocity =
                    real3_add_scaled(tape, frames[b].velocity, body->inverse_mass, impulse->force);
                frames[b].spin = real3_add(tape, frames[b].spin, turn);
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

// The frames already hold the impulses, whose slots this corrects by one Newton step.
static void differentiate(Tape *tape, const Solver *solver, System *system, Frame *frames) {
    system_factor(system, COMPLIANCE);
    Slot residual = tape_slots(tape, true, system->n);
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1)
        link_residual(tape, system->blocks[k], system->rows[i], &system->slopes[k], frames,
                      residual + i);
    Slot changes = band_solve_on_tape(tape, &system->newton, residual, system->residual);
    apply_impulses(tape, solver, system, changes, frames);
    for (int i = 0; i < system->n; i++) {
        Real *impulse = &system->rows[i]->impulse;
        Real change = {0, changes + i};
        impulse->slot = impulse->slot ? real_add(tape, *impulse, change).slot : change.slot;
    }
}

// Too large to factor: a few sweeps of the blocks' own derivatives, which is approximate.
static bool differentiate_pile(Tape *tape, const Solver *solver, Problem *problem, Frame *frames) {
    for (int visit = 0; visit < PILE_DERIVATIVE_SWEEPS * problem->block_count; visit++) {
        ArenaMark mark = arena_mark(solver->arena);
        System system;
        if (!system_outline(solver, problem, visit % problem->block_count, 1, &system) ||
            !system_assemble(solver, &system))
            return false;
        system_linearize(&system);
        if (system.blocks[0]->tight || system.blocks[0]->least.slot)
            differentiate(tape, solver, &system, frames);
        arena_release(solver->arena, mark);
    }
    return true;
}

static bool solve_system(Tape *tape, const Solver *solver, Problem *problem, Frame *frames) {
    System system;
    double scale = prepare_rows(solver, problem, frames);
    if (!system_outline(solver, problem, 0, problem->block_count, &system))
        return false;
    int last = problem->blocks[problem->block_count - 1].key.a; // joints come after contacts
    bool direct = system.work <= MOST_WORK_PER_ROW * system.n ||
                  (solver->model->scene->bodies[last].is_dial && system.n <= MOST_JOINTED_ROWS);
    if (!direct)
        gauss_seidel(solver, problem, PILE_SWEEPS, PILE_TOLERANCE * scale);
    else if (!problem->guessed)
        gauss_seidel(solver, problem, 2, 0);
    measure_speeds(solver, problem);
    if (direct && !system_assemble(solver, &system))
        return false;
    problem->exact = direct && newton_solve(solver, &system, scale);
    for (int i = 0; direct && i < system.n; i++)
        system.rows[i]->speed = system.speed[i];

    apply_impulses(tape, solver, &system, 0, frames);
    if (tape && direct)
        differentiate(tape, solver, &system, frames);
    return !tape || direct || differentiate_pile(tape, solver, problem, frames);
}

bool solve_impulses(Tape *tape, const Solver *solver, Problem *problem, Frame *frames) {
    problem->exact = true;
    if (!problem->block_count)
        return true;
    ArenaMark mark = arena_mark(solver->arena);
    bool solved = solve_system(tape, solver, problem, frames);
    arena_release(solver->arena, mark);
    return solved;
}
