// Projected Gauss-Seidel: each block in turn takes the impulse that suits it alone. The blocks are
// first packed, with a lane for each of their rows, in an order that lets neighbours run at once.
#include "math/dense.h"
#include "math/four.h"
#include "step/impulse/system.h"

typedef double Two __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));

// Six numbers: a body's velocity, then its spin.
enum { MOTION = 6 };
_Static_assert(offsetof(BodyScratch, spin) == sizeof(Vec3), "a motion starts a BodyScratch");

typedef struct {
    Four slopes[MOTION];      // of the rows' speeds
    double pushes[3][MOTION]; // by a unit of each row's impulse
    double *motion;
} PackedLeg;

typedef struct {
    Four impulse, bias, yield, mobility;
    Four by_normal; // the speeds that a unit of normal impulse makes
    double least, friction, normal_gain, tangent_gain;
    NormalLaw law;
    FrictionState sliding;
    bool tight;
    int leg_count;
    Block *block;
} PackedBlock;

// A normal row either has the legs of its tangent rows, or none.
static const Row *last_row(const Problem *problem, const Block *block) {
    return &problem->rows[block->row + block->tangents];
}

// A block must follow the earlier ones that share a body with it. Sorting by the length of that
// chain changes no result, and a block then need not wait for the one before it.
static int *schedule(const Solver *solver, const Problem *problem) {
    int count = problem->block_count, *order = ARENA_TAKE(solver->arena, int, count);
    int *levels = ARENA_TAKE(solver->arena, int, count);
    int *places = ARENA_NEW(solver->arena, int, count + 1);
    if (!order || !levels || !places)
        return NULL;
    for (int k = 0; k < count; k++) {
        const Row *row = last_row(problem, &problem->blocks[k]);
        int level = 0;
        for (int side = 0; side < row->leg_count; side++) {
            int after = solver->bodies[row->legs[side].body].mark;
            level = after > level ? after : level;
        }
        for (int side = 0; side < row->leg_count; side++)
            solver->bodies[row->legs[side].body].mark = level + 1;
        places[(levels[k] = level) + 1]++;
    }
    for (int level = 0; level < count; level++)
        places[level + 1] += places[level];
    for (int k = 0; k < count; k++)
        order[places[levels[k]]++] = k;
    return order;
}

// Also clears the marks of `schedule`. Returns the number of legs.
static size_t take_motions(const Solver *solver, const Problem *problem, const Frame *frames) {
    size_t legs = 0;
    for (int k = 0; k < problem->block_count; k++) {
        const Row *row = last_row(problem, &problem->blocks[k]);
        for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++, legs++) {
            solver->bodies[leg->body].velocity = frames[leg->body].velocity.value;
            solver->bodies[leg->body].spin = frames[leg->body].spin.value;
            solver->bodies[leg->body].mark = 0;
        }
    }
    return legs;
}

STAGE Four add_speeds(Four speeds, const PackedLeg *leg, const double *motion) {
    const Four *slopes = leg->slopes;
    return speeds + ((motion[0] * slopes[0] + motion[1] * slopes[1] + motion[2] * slopes[2]) +
                     (motion[3] * slopes[3] + motion[4] * slopes[4] + motion[5] * slopes[5]));
}

STAGE void push(const PackedLeg *leg, Four impulses) {
    Four head = *(Four *)leg->motion;
    Two tail = *(Two *)&leg->motion[4];
    for (int r = 0; r < 3; r++) {
        head += impulses[r] * *(const Four *)leg->pushes[r];
        tail += impulses[r] * *(const Two *)&leg->pushes[r][4];
    }
    *(Four *)leg->motion = head;
    *(Two *)&leg->motion[4] = tail;
}

// Also gives its bodies the impulses that it starts with.
STAGE void pack_block(const Solver *solver, const Problem *problem, Block *block,
                      PackedBlock *packed, PackedLeg *legs) {
    static const Row NO_ROW;
    const Row *rows[3], *last = last_row(problem, block);
    for (int r = 0; r < 3; r++)
        rows[r] = r <= block->tangents ? &problem->rows[block->row + r] : &NO_ROW;
#define ACROSS(items, entry) ((Four){(items)[0]->entry, (items)[1]->entry, (items)[2]->entry, 0})
    *packed = (PackedBlock){ACROSS(rows, impulse.value),
                            ACROSS(rows, bias.value),
                            ACROSS(rows, yield.value),
                            ACROSS(rows, mobility),
                            {0},
                            block->least.value,
                            block->friction.value,
                            rows[0]->gain,
                            rows[1]->gain,
                            block->law,
                            FRICTION_SLIPS, // so that the first sweep skips no block
                            block->tight,
                            last->leg_count,
                            block};
    for (int side = 0; side < last->leg_count; side++) {
        PackedLeg *leg = &legs[side];
        const Leg *own[3];
        for (int r = 0; r < 3; r++) {
            own[r] = rows[r]->leg_count ? &rows[r]->legs[side] : NO_ROW.legs;
            memcpy(&leg->pushes[r][0], &own[r]->push, sizeof(Vec3));
            memcpy(&leg->pushes[r][3], &own[r]->twist, sizeof(Vec3));
        }
        Four signs = ACROSS(own, sign);
        leg->slopes[0] = signs * ACROSS(own, linear.value.x);
        leg->slopes[1] = signs * ACROSS(own, linear.value.y);
        leg->slopes[2] = signs * ACROSS(own, linear.value.z);
        leg->slopes[3] = signs * ACROSS(own, angular.value.x);
        leg->slopes[4] = signs * ACROSS(own, angular.value.y);
        leg->slopes[5] = signs * ACROSS(own, angular.value.z);
        leg->motion = (double *)&solver->bodies[last->legs[side].body];
        packed->by_normal = add_speeds(packed->by_normal, leg, leg->pushes[0]);
        push(leg, packed->impulse);
    }
#undef ACROSS
}

// Returns the largest change of a speed.
STAGE double relax(PackedBlock *block, const PackedLeg *legs) {
    Four before = block->impulse, speeds = block->bias + block->yield * before;
    for (int side = 0; side < block->leg_count; side++)
        speeds = add_speeds(speeds, &legs[side], legs[side].motion);
    double normal =
        block->law == NORMAL_PRESCRIBED ? block->least : before[0] - speeds[0] * block->normal_gain;
    block->tight = block->law == NORMAL_HOLDS || normal > block->least;
    normal = block->tight ? normal : block->least;
    if (normal == 0 && before[0] == 0 && block->sliding == FRICTION_NONE)
        return 0;
    Four z = before - block->tangent_gain * (speeds + (normal - before[0]) * block->by_normal);
    double square = z[1] * z[1] + z[2] * z[2], limit = block->friction * larger(0, normal);
    bool slips = square > limit * limit;
    block->sliding = limit == 0 ? FRICTION_NONE : slips ? FRICTION_SLIPS : FRICTION_STICKS;
    if (slips)
        z *= limit / sqrt(square);
    Four change = (block->impulse = (Four){normal, z[1], z[2], 0}) - before;
    for (int side = 0; side < block->leg_count; side++)
        push(&legs[side], change);
    change *= block->mobility;
    return larger(fabs(change[0]), larger(fabs(change[1]), fabs(change[2])));
}

HOT_LOOP static void run_sweeps(const Solver *solver, Problem *problem, const int *order,
                                PackedBlock *blocks, PackedLeg *legs, int sweeps,
                                double tolerance) {
    int count = problem->block_count;
    for (int k = 0, leg = 0; k < count; leg += blocks[k++].leg_count)
        pack_block(solver, problem, &problem->blocks[order[k]], &blocks[k], &legs[leg]);
    for (double change = INFINITY; sweeps > 0 && change > tolerance; sweeps--) {
        change = 0;
        for (int k = 0, leg = 0; k < count; leg += blocks[k++].leg_count)
            change = larger(change, relax(&blocks[k], &legs[leg]));
    }
    for (const PackedBlock *packed = blocks; packed < blocks + count; packed++) {
        Block *block = packed->block;
        block->tight = packed->tight;
        block->sliding = packed->sliding;
        for (int r = 0; r <= block->tangents; r++)
            problem->rows[block->row + r].impulse.value = packed->impulse[r];
    }
}

bool gauss_seidel(const Solver *solver, Problem *problem, const Frame *frames, int sweeps,
                  double tolerance) {
    ArenaMark mark = arena_mark(solver->arena);
    const int *order = schedule(solver, problem);
    PackedLeg *legs = ARENA_TAKE(solver->arena, PackedLeg, take_motions(solver, problem, frames));
    PackedBlock *blocks = ARENA_TAKE(solver->arena, PackedBlock, problem->block_count);
    if (order && legs && blocks)
        run_sweeps(solver, problem, order, blocks, legs, sweeps, tolerance);
    arena_release(solver->arena, mark);
    return order && legs && blocks;
}
