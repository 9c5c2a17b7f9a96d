#include "step/impulse/system.h"

#include <limits.h>

#include "math/dense.h"
#include "math/four.h"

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

static bool acts_on_one_body(const Solver *solver, const Row *rows, int count) {
    for (int i = 0; i < count; i++)
        if (rows[i].leg_count != 1 || rows[i].legs->body != rows->legs->body)
            return false;
    return moves(solver, rows->legs);
}

bool system_outline(const Solver *solver, Problem *problem, int first_block, int block_count,
                    System *system) {
    Block *blocks = &problem->blocks[first_block], *last = &blocks[block_count - 1];
    Row *rows = &problem->rows[blocks->row];
    int n = system->n = last->row + last->tangents + 1 - blocks->row;
    system->problem = problem;
    system->block_count = block_count;
    system->is_of_one_body = acts_on_one_body(solver, rows, n);
    system->blocks = ARENA_TAKE(solver->arena, Block *, block_count);
    system->rows = ARENA_TAKE(solver->arena, Row *, n);
    system->first = ARENA_TAKE(solver->arena, int, n);
    system->work = 0;
    if (!system->blocks || !system->rows || !system->first)
        return false;
    if (!system->is_of_one_body) {
        if (!order_blocks(solver, system, blocks))
            return false;
        find_outline(solver, system);
        return true;
    }
    for (int k = 0; k < block_count; k++)
        system->blocks[k] = &blocks[k];
    for (int i = 0; i < n; i++) {
        system->rows[i] = &rows[i];
        system->first[i] = 0;
    }
    system->work = (n - 1.0) * n * (2.0 * n - 1) / 6;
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

// Four columns at a time. The last four may overlap those before.
HOT_LOOP static void couple_one_body(const Row *rows, int n, double *restrict matrix) {
    for (int next = 0; next < n; next += 4) {
        int j = next < n - 4 ? next : n - 4;
        const Leg *a = rows[j].legs, *b = rows[j + 1].legs, *c = rows[j + 2].legs,
                  *d = rows[j + 3].legs;
#define ACROSS(entry) ((Four){a->entry, b->entry, c->entry, d->entry})
        Four px = ACROSS(push.x), py = ACROSS(push.y), pz = ACROSS(push.z);
        Four tx = ACROSS(twist.x), ty = ACROSS(twist.y), tz = ACROSS(twist.z);
#undef ACROSS
        for (ptrdiff_t i = 0; i < n; i++) {
            Vec3 linear = rows[i].legs->linear.value, angular = rows[i].legs->angular.value;
            *(Four *)&matrix[i * n + j] =
                rows[i].legs->sign * ((linear.x * px + linear.y * py + linear.z * pz) +
                                      (angular.x * tx + angular.y * ty + angular.z * tz));
        }
    }
}

bool system_assemble(const Solver *solver, System *system) {
    int n = system->n;
    system->has_factors = false;
    system->slips = ARENA_TAKE(solver->arena, Slip, system->block_count);
    system->impulse = ARENA_TAKE(solver->arena, double, 5 * n);
    if (!system->slips || !system->impulse ||
        !band_create(solver->arena, &system->mobility, n, system->first) ||
        !band_twin(solver->arena, &system->mobility, &system->newton))
        return false;
    system->speed = system->impulse + n;
    system->best = system->speed + n;
    system->residual = system->best + n;
    system->unpushed = system->residual + n;
    if (system->is_of_one_body && n >= 4)
        couple_one_body(system->rows[0], n, system->mobility.entries);
    else
        for (int i = 0; i < n; i++)
            for (int j = system->first[i]; j <= i; j++)
                *band_at(&system->mobility, i, j) = *band_at(&system->mobility, j, i) =
                    coupling(system->rows[i], system->rows[j]);
    for (int i = 0; i < n; i++)
        if (system->rows[i]->yield.value != 0)
            *band_at(&system->mobility, i, i) += system->rows[i]->yield.value;
    return true;
}

void system_take_impulses(System *system) {
    for (int i = 0; i < system->n; i++) {
        system->impulse[i] = system->rows[i]->impulse.value;
        system->speed[i] = system->unpushed[i];
    }
    band_add_product(&system->mobility, 1, system->impulse, system->speed);
}

// The normal row has F = gain u while it is tight, and p - least otherwise.
// With z = p - gain u and R = friction * normal impulse, the tangent rows have F = gain u while
// |z| <= R, and p - R z / |z| otherwise. It is compiled apart for each number of tangents.
STAGE double linearize_block(Block *block, int tangents, const Row *rows, const double *p,
                             const double *speed, double *restrict residual, Slip *slip) {
    double asked[3] = {0}, z[3] = {0}, own[3] = {0};
    for (int r = 0; r <= tangents; r++) {
        asked[r] = rows[r > 0].gain * (speed[r] + COMPLIANCE * rows[r].softness * p[r]);
        z[r] = p[r] - asked[r];
    }
    double extra = p[0] - block->least.value;
    bool tight = block->law == NORMAL_HOLDS || (block->law == NORMAL_PUSHES && extra > asked[0]);
    block->tight = tight;
    own[0] = tight ? asked[0] : extra;
    if (tangents) {
        double square = z[1] * z[1] + z[2] * z[2], limit = block->friction.value * p[0];
        bool pressed = p[0] >= 0 && (tight || block->least.value > 0);
        bool slips = pressed && square > limit * limit, sticks = pressed && !slips && limit > 0;
        double inverse = slips ? 1 / sqrt(square) : 0;
        block->sliding = slips ? FRICTION_SLIPS : sticks ? FRICTION_STICKS : FRICTION_NONE;
        *slip = (Slip){{z[1] * inverse, z[2] * inverse}, limit * inverse, p[0]};
        for (int r = 1; r <= tangents; r++)
            own[r] = sticks ? asked[r] : p[r] - slip->ratio * z[r];
    }
    double largest = 0, sum = 0;
    for (int r = 0; r <= tangents; r++) {
        residual[r] = own[r];
        largest = larger(largest, fabs(own[r]) * rows[r].mobility);
        sum += own[r];
    }
    return isnan(sum) ? INFINITY : largest;
}

HOT_LOOP double system_linearize(System *system) {
    double largest = 0;
    bool is_same = true, is_linear = true;
    const double *impulse = system->impulse, *speed = system->speed;
    double *residual = system->residual;
    for (int k = 0, i = 0, count = system->block_count; k < count; k++) {
        Block *block = system->blocks[k];
        const Row *rows = system->rows[i];
        bool tight = block->tight;
        FrictionState sliding = block->sliding;
#define LINEARIZE(tangents)                                                                        \
    linearize_block(block, tangents, rows, &impulse[i], &speed[i], &residual[i], &system->slips[k])
        largest = larger(largest, block->tangents == 2   ? LINEARIZE(2)
                                  : block->tangents == 1 ? LINEARIZE(1)
                                                         : LINEARIZE(0));
#undef LINEARIZE
        is_same &= block->tight == tight && block->sliding == sliding;
        is_linear &= !block->tangents || block->sliding != FRICTION_SLIPS;
        i += block->tangents + 1;
    }
    system->has_factors &= is_same;
    system->is_linear = is_linear;
    return largest;
}

STAGE BlockSlope slope_of(const Block *block, const Row *rows, const Slip *slip) {
    double a = 0, b = 0, ratio = 0, normal = 0, gain = block->tangents ? rows[1].gain : 0;
    if (block->tangents) {
        a = slip->along[0];
        b = slip->along[1];
        ratio = block->sliding == FRICTION_STICKS ? 1 : slip->ratio;
        normal = slip->normal;
    }
    double aa = ratio * (1 - a * a), ab = -ratio * a * b, bb = ratio * (1 - b * b);
    double friction = block->friction.value, loose = !block->tight;
    return (BlockSlope){{{loose, 0, 0}, {-friction * a, 1 - aa, -ab}, {-friction * b, -ab, 1 - bb}},
                        {{block->tight ? rows->gain : 0, 0, 0},
                         {0, gain * aa, gain * ab},
                         {0, gain * ab, gain * bb}},
                        {0, -normal * a, -normal * b},
                        -loose};
}

BlockSlope system_slope(const System *system, int block, int row) {
    return slope_of(system->blocks[block], system->rows[row], &system->slips[block]);
}

// out = s a + t b, over `count` entries
STAGE void mix(double *out, double s, const double *a, double t, const double *b, int count) {
    if (count < 4) {
        for (int j = 0; j < count; j++)
            out[j] = s * a[j] + t * b[j];
        return;
    }
    for (int next = 0; next < count; next += 4) {
        int j = next < count - 4 ? next : count - 4;
        *(Four *)&out[j] = s * *(const Four *)&a[j] + t * *(const Four *)&b[j];
    }
}

// A block's rows have the same columns, and so follow one another at a stride of `width`.
STAGE void fill_block(const System *system, int k, int i, int size, double compliance,
                      const Band *newton) {
    const Row *rows = system->rows[i];
    BlockSlope slope = slope_of(system->blocks[k], rows, &system->slips[k]);
    int first = system->first[i], width = newton->last[i] - first + 1;
    const double *from = band_at(&system->mobility, i, first);
    double *to = band_at(newton, i, first);
    mix(to, slope.by_speed[0][0], from, 0, from, width);
    for (ptrdiff_t r = 1; r < size; r++)
        mix(to + r * width, slope.by_speed[r][1], from + width,
            size == 3 ? slope.by_speed[r][2] : 0, from + (ptrdiff_t)(size - 1) * width, width);
    for (ptrdiff_t r = 0; r < size; r++)
        for (int c = 0; c < (r ? size : 1); c++)
            to[r * width + i - first + c] +=
                slope.by_impulse[r][c] + slope.by_speed[r][c] * compliance * rows[c].softness;
}

HOT_LOOP void system_factor(const System *system, double compliance, Band *newton) {
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1)
        if (system->blocks[k]->tangents == 2)
            fill_block(system, k, i, 3, compliance, newton);
        else if (system->blocks[k]->tangents == 1)
            fill_block(system, k, i, 2, compliance, newton);
        else
            fill_block(system, k, i, 1, compliance, newton);
    band_factor(newton);
}

void system_drop_compliance(System *system) {
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1) {
        const Row *rows = system->rows[i];
        const double *p = &system->impulse[i];
        double *residual = &system->residual[i];
        int tangents = system->blocks[k]->tangents;
        BlockSlope slope = slope_of(system->blocks[k], rows, &system->slips[k]);
        residual[0] -= slope.by_speed[0][0] * COMPLIANCE * rows->softness * p[0];
        if (!tangents)
            continue;
        double a = COMPLIANCE * rows[1].softness * p[1];
        double b = tangents == 2 ? COMPLIANCE * rows[2].softness * p[2] : 0;
        residual[1] -= slope.by_speed[1][1] * a + slope.by_speed[1][2] * b;
        if (tangents == 2)
            residual[2] -= slope.by_speed[2][1] * a + slope.by_speed[2][2] * b;
    }
}
