#include "step/impulse/system.h"

#include <limits.h>

static bool moves(const Solver *solver, const Leg *leg) {
    return solver->model->bodies[leg->body].motion == MOTION_FREE;
}

static int lowest_body(const Solver *solver, const Problem *problem, const Block *block) {
    const Row *row = &problem->rows[block->row + block->tangents];
    int lowest = solver->model->scene->body_count - 1;
    for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++)
        if (moves(solver, leg) && leg->body < lowest)
            lowest = leg->body;
    return lowest;
}

// A counting sort by each block's first moving body.
static bool order_blocks(const Solver *solver, System *system, Block *blocks) {
    int *bodies = ARENA_TAKE(solver->arena, int, system->block_count);
    if (!bodies)
        return false;
    int low = INT_MAX, high = 0;
    for (int k = 0; k < system->block_count; k++) {
        bodies[k] = lowest_body(solver, system->problem, &blocks[k]);
        low = bodies[k] < low ? bodies[k] : low;
        high = bodies[k] > high ? bodies[k] : high;
    }
    int *places = ARENA_NEW(solver->arena, int, high - low + 2);
    if (!places)
        return false;
    for (int k = 0; k < system->block_count; k++)
        places[bodies[k] - low + 1]++;
    for (int b = 0; b < high - low; b++)
        places[b + 1] += places[b];
    for (int k = 0; k < system->block_count; k++)
        system->blocks[places[bodies[k] - low]++] = &blocks[k];
    return true;
}

// A block's rows reach back to the first block that shares a moving body with it.
static void find_outline(const Solver *solver, System *system) {
    int i = 0;
    for (int k = 0; k < system->block_count; k++) {
        const Block *block = system->blocks[k];
        const Row *row = &system->problem->rows[block->row + block->tangents];
        int first = i;
        for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
            int *mark = &solver->bodies[leg->body].mark;
            if (!moves(solver, leg))
                continue;
            *mark = *mark ? *mark : i + 1;
            first = *mark - 1 < first ? *mark - 1 : first;
        }
        for (int r = 0; r <= block->tangents; r++) {
            system->rows[i] = &system->problem->rows[block->row + r];
            system->first[i++] = first;
        }
    }
    while (i--) {
        if (i + 1 < system->n && system->first[i] > system->first[i + 1])
            system->first[i] = system->first[i + 1];
        system->work += (double)(i - system->first[i]) * (i - system->first[i]);
        for (int k = 0; k < system->rows[i]->leg_count; k++)
            solver->bodies[system->rows[i]->legs[k].body].mark = 0;
    }
}

bool system_outline(const Solver *solver, Problem *problem, int first_block, int block_count,
                    System *system) {
    Block *blocks = &problem->blocks[first_block], *last = &blocks[block_count - 1];
    int n = last->row + last->tangents + 1 - blocks->row;
    *system = (System){.problem = problem,
                       .block_count = block_count,
                       .n = n,
                       .blocks = ARENA_TAKE(solver->arena, Block *, block_count),
                       .rows = ARENA_TAKE(solver->arena, Row *, n),
                       .first = ARENA_TAKE(solver->arena, int, n)};
    if (!system->blocks || !system->rows || !system->first || !order_blocks(solver, system, blocks))
        return false;
    find_outline(solver, system);
    return true;
}

static double coupling(const Row *a, const Row *b) {
    double sum = 0;
    for (const Leg *p = a->legs; p < a->legs + a->leg_count; p++)
        for (const Leg *q = b->legs; q < b->legs + b->leg_count; q++)
            if (p->body == q->body)
                sum += p->sign *
                       (vec3_dot(p->linear.value, q->push) + vec3_dot(p->angular.value, q->twist));
    return sum;
}

bool system_assemble(const Solver *solver, System *system) {
    int n = system->n;
    system->slopes = ARENA_TAKE(solver->arena, BlockSlope, system->block_count);
    system->impulse = ARENA_TAKE(solver->arena, double, 4 * n);
    if (!system->slopes || !system->impulse ||
        !band_create(solver->arena, &system->mobility, n, system->first) ||
        !band_twin(solver->arena, &system->mobility, &system->newton))
        return false;
    system->speed = system->impulse + n;
    system->best = system->speed + n;
    system->residual = system->best + n;
    for (int i = 0; i < n; i++) {
        for (int j = system->first[i]; j <= i; j++)
            *band_at(&system->mobility, i, j) = *band_at(&system->mobility, j, i) =
                coupling(system->rows[i], system->rows[j]);
        *band_at(&system->mobility, i, i) += system->rows[i]->yield.value;
        system->impulse[i] = system->rows[i]->impulse.value;
        system->speed[i] = system->rows[i]->speed;
    }
    return true;
}

// F = u / mobility while the row is tight, and p - least otherwise.
static void linearize_normal(Block *block, const Row *row, double p, double u, double *residual,
                             BlockSlope *slope) {
    double gain = row->gain, extra = p - block->least.value;
    block->tight = block->law == NORMAL_HOLDS || (block->law == NORMAL_PUSHES && extra > gain * u);
    *residual = block->tight ? gain * u : extra;
    slope->by_speed[0][0] = block->tight ? gain : 0;
    slope->by_impulse[0][0] = !block->tight;
    slope->by_least = -!block->tight;
}

// With z = p - gain u and R = friction * normal impulse: F = gain u while |z| <= R, and
// p - R z / |z| otherwise. Index 0 is the normal row.
static void linearize_friction(Block *block, const Row *rows, const double *p, const double *u,
                               double *residual, BlockSlope *slope) {
    int count = block->tangents;
    double gain = rows[1].gain, z[3] = {0};
    for (int r = 1; r <= count; r++)
        z[r] = p[r] - gain * u[r];
    double length = sqrt(z[1] * z[1] + z[2] * z[2]), limit = block->friction.value * p[0];
    bool pressed = p[0] >= 0 && (block->tight || block->least.value > 0);
    block->sliding = FRICTION_NONE;
    if (pressed && length > limit)
        block->sliding = FRICTION_SLIPS;
    else if (pressed && limit > 0)
        block->sliding = FRICTION_STICKS;

    for (int r = 1; r <= count; r++) {
        if (block->sliding == FRICTION_STICKS) {
            residual[r] = gain * u[r];
            slope->by_speed[r][r] = gain;
            continue;
        }
        residual[r] = p[r];
        slope->by_impulse[r][r] = 1;
        if (block->sliding == FRICTION_NONE)
            continue;
        double inverse = 1 / length, along = z[r] * inverse;
        residual[r] -= limit * along;
        slope->by_impulse[r][0] = -block->friction.value * along;
        slope->by_friction[r] = -p[0] * along;
        for (int c = 1; c <= count; c++) {
            double turning = limit * inverse * ((r == c) - along * z[c] * inverse);
            slope->by_impulse[r][c] -= turning;
            slope->by_speed[r][c] = turning * gain;
        }
    }
}

double system_linearize(System *system) {
    double largest = 0;
    system->states_changed = false;
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1) {
        Block *block = system->blocks[k];
        const Row *rows = system->rows[i];
        const double *p = &system->impulse[i];
        double *residual = &system->residual[i], u[3] = {0};
        for (int r = 0; r <= block->tangents; r++)
            u[r] = system->speed[i + r] + COMPLIANCE * rows[r].softness * p[r];
        static const BlockSlope FLAT;
        Block before = {.tight = block->tight, .sliding = block->sliding};
        system->slopes[k] = FLAT;
        linearize_normal(block, rows, p[0], u[0], residual, &system->slopes[k]);
        if (block->tangents)
            linearize_friction(block, rows, p, u, residual, &system->slopes[k]);
        system->states_changed |= block->tight != before.tight || block->sliding != before.sliding;
        for (int r = 0; r <= block->tangents; r++) {
            double error = fabs(residual[r]) * rows[r].mobility;
            largest = isnan(error) ? INFINITY : larger(largest, error);
        }
    }
    return largest;
}

void system_factor(System *system, double compliance) {
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1) {
        const BlockSlope *slope = &system->slopes[k];
        int size = system->blocks[k]->tangents + 1;
        band_mix_rows(&system->mobility, i, size, slope->by_speed, &system->newton);
        for (int r = 0; r < size; r++)
            for (int c = 0; c < size; c++)
                *band_at(&system->newton, i + r, i + c) +=
                    slope->by_impulse[r][c] +
                    slope->by_speed[r][c] * compliance * system->rows[i + c]->softness;
    }
    band_factor(&system->newton);
}
