// Projected Gauss-Seidel: each block in turn takes the impulse that suits it alone.
#include "step/impulse/system.h"

static double present_speed(const BodyScratch *bodies, const Row *row) {
    double u = row->bias.value + row->yield.value * row->impulse.value;
    for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++)
        u += leg->sign * (vec3_dot(leg->linear.value, bodies[leg->body].velocity) +
                          vec3_dot(leg->angular.value, bodies[leg->body].spin));
    return u;
}

void measure_speeds(const Solver *solver, Problem *problem) {
    for (int i = 0; i < problem->row_count; i++)
        problem->rows[i].speed = present_speed(solver->bodies, &problem->rows[i]);
}

static double relax_block(BodyScratch *bodies, Block *block, Row *rows) {
    double normal = block->least.value;
    if (block->law != NORMAL_PRESCRIBED)
        normal = rows->impulse.value - present_speed(bodies, rows) * rows->gain;
    block->tight = block->law == NORMAL_HOLDS || normal > block->least.value;
    normal = block->tight ? normal : block->least.value;
    double change = fabs(normal - rows->impulse.value) * rows->mobility;
    if (change == 0 && normal == 0 && block->sliding == FRICTION_NONE)
        return 0;
    set_impulse(bodies, rows, normal);
    if (!block->tangents)
        return change;

    double gain = rows[1].gain, z[3] = {0};
    for (int r = 1; r <= block->tangents; r++)
        z[r] = rows[r].impulse.value - gain * present_speed(bodies, &rows[r]);
    double length = sqrt(z[1] * z[1] + z[2] * z[2]);
    double limit = block->friction.value * larger(0, normal);
    block->sliding = length > limit ? FRICTION_SLIPS : FRICTION_STICKS;
    if (limit == 0)
        block->sliding = FRICTION_NONE;
    for (int r = 1; r <= block->tangents; r++) {
        double impulse = length > limit ? z[r] * limit / length : z[r];
        change = larger(change, fabs(impulse - rows[r].impulse.value) * rows[r].mobility);
        set_impulse(bodies, &rows[r], impulse);
    }
    return change;
}

double gauss_seidel(const Solver *solver, Problem *problem, int sweeps, double tolerance) {
    double change = INFINITY;
    for (int k = 0; k < problem->block_count; k++)
        problem->blocks[k].sliding = FRICTION_SLIPS; // so that the first sweep skips no block
    for (int sweep = 0; sweep < sweeps && change > tolerance; sweep++) {
        change = 0;
        for (Block *block = problem->blocks; block < problem->blocks + problem->block_count;
             block++)
            change = larger(change, relax_block(solver->bodies, block, &problem->rows[block->row]));
    }
    return change;
}
