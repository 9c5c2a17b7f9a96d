#include "step/impulse/one_body.h"

#include "math/dense.h"
#include "math/four.h"
#include "step/impulse/system.h"

enum { MOTION = 6, ROWS = 3 };

typedef long Mask __attribute__((vector_size(sizeof(Four)), aligned(sizeof(double))));

// A lane without a block has no slopes, and stays open.
typedef struct {
    Four slopes[ROWS][MOTION], pushes[ROWS][MOTION]; // J, and M^-1 J'
    Four unpushed[ROWS], mobility[ROWS], gain[ROWS];
    Four least, friction;
    double compliance;
    Four impulse[ROWS], residual[ROWS];
    Mask tight, slips, sticks;
    Four along[2], ratio; // as in Slip; the ratio is 1 where it sticks
} Lanes;

// Newton's matrix is D + B J M^-1 J', where D and B couple only a block's own rows. So a step is
// D^-1 (F - B J y), with (1 + M^-1 J' D^-1 B J) y = M^-1 J' D^-1 F.
typedef struct {
    Four by_normal, across; // of the normal row; and less 1, across the slip
    Four along[2], friction;
} Inverse; // of D

typedef struct {
    Inverse inverse;
    Four answers[ROWS][MOTION]; // D^-1 B J
    double lu[MOTION][MOTION];  // with the pivots inverted
} Factors;

STAGE Four all(double a) {
    return (Four){a, a, a, a};
}

STAGE Four pick(Mask first, Four a, Four b) {
    return (Four)((first & (Mask)a) | (~first & (Mask)b));
}

STAGE Four larger_lanes(Four a, Four b) {
    return pick(a > b, a, b);
}

STAGE Four magnitude(Four a) {
    return (Four)((Mask)a & ~(Mask)all(-0.0));
}

STAGE double total(Four a) {
    return (a[0] + a[2]) + (a[1] + a[3]);
}

STAGE double largest(Four a) {
    return larger(larger(a[0], a[2]), larger(a[1], a[3]));
}

STAGE bool any(Mask a) {
    return (a[0] | a[2]) | (a[1] | a[3]);
}

// M^-1 J' p
STAGE void find_motion(const Lanes *lanes, const Four p[ROWS], double motion[MOTION]) {
    for (int k = 0; k < MOTION; k++)
        motion[k] = total(lanes->pushes[0][k] * p[0] + lanes->pushes[1][k] * p[1] +
                          lanes->pushes[2][k] * p[2]);
}

STAGE Four apply(const Four row[MOTION], const double motion[MOTION]) {
    return (row[0] * motion[0] + row[1] * motion[1] + row[2] * motion[2]) +
           (row[3] * motion[3] + row[4] * motion[4] + row[5] * motion[5]);
}

static bool is_of_one_body(const Model *model, const Problem *problem) {
    if (problem->block_count > ONE_BODY_BLOCKS || problem->row_count != ROWS * problem->block_count)
        return false;
    int body = problem->rows->legs->body;
    for (int k = 0; k < problem->block_count; k++) {
        const Row *normal = &problem->rows[ROWS * k];
        if (problem->blocks[k].law != NORMAL_PUSHES || normal->leg_count != 1 ||
            normal->legs->body != body)
            return false;
    }
    return model->bodies[body].motion == MOTION_FREE;
}

// Returns the largest speed that the impulses have to answer.
STAGE double take_rows(const Body *body, const Frame *frame, const Problem *problem, Lanes *lanes) {
    static const Row NO_ROW;
    static const Block NO_BLOCK;
    const Vec3 v = frame->velocity.value, w = frame->spin.value;
    const double motion[MOTION] = {v.x, v.y, v.z, w.x, w.y, w.z};
    Mat3 turning = {0};
    if (!body->isotropic)
        turning = world_inverse_inertia(body, frame->pose.rotation.value);
    Four scale = all(1e-30);
#define ACROSS(items, entry)                                                                       \
    ((Four){(items)[0]->entry, (items)[1]->entry, (items)[2]->entry, (items)[3]->entry})
    const Block *blocks[ONE_BODY_BLOCKS];
    for (int k = 0; k < ONE_BODY_BLOCKS; k++)
        blocks[k] = k < problem->block_count ? &problem->blocks[k] : &NO_BLOCK;
    lanes->least = ACROSS(blocks, least.value);
    lanes->friction = ACROSS(blocks, friction.value);
    lanes->compliance = COMPLIANCE * body->inverse_mass.value;
    for (int r = 0; r < ROWS; r++) {
        const Row *rows[ONE_BODY_BLOCKS];
        for (int k = 0; k < ONE_BODY_BLOCKS; k++)
            rows[k] = k < problem->block_count ? &problem->rows[ROWS * k + r] : &NO_ROW;
        Four *slopes = lanes->slopes[r], *pushes = lanes->pushes[r];
        Four signs = ACROSS(rows, legs->sign), bias = ACROSS(rows, bias.value), turns = {0};
        slopes[0] = signs * ACROSS(rows, legs->linear.value.x);
        slopes[1] = signs * ACROSS(rows, legs->linear.value.y);
        slopes[2] = signs * ACROSS(rows, legs->linear.value.z);
        slopes[3] = signs * ACROSS(rows, legs->angular.value.x);
        slopes[4] = signs * ACROSS(rows, legs->angular.value.y);
        slopes[5] = signs * ACROSS(rows, legs->angular.value.z);
        for (int k = 0; k < 3; k++) {
            const double *row = turning.at[k];
            pushes[k] = body->inverse_mass.value * slopes[k];
            pushes[3 + k] = body->isotropic
                                ? body->inverse_moment.value * slopes[3 + k]
                                : row[0] * slopes[3] + row[1] * slopes[4] + row[2] * slopes[5];
            turns += slopes[3 + k] * pushes[3 + k];
        }
        Four speed = apply(slopes, motion);
        lanes->unpushed[r] = speed + bias;
        lanes->mobility[r] = body->inverse_mass.value + turns;
        lanes->impulse[r] = ACROSS(rows, impulse.value);
        scale = larger_lanes(larger_lanes(scale, magnitude(speed) + magnitude(bias)),
                             1e-3 * magnitude(lanes->impulse[r]) * lanes->mobility[r]);
    }
#undef ACROSS
    lanes->gain[0] = 1 / lanes->mobility[0];
    lanes->gain[1] = lanes->gain[2] = 1 / larger_lanes(lanes->mobility[1], lanes->mobility[2]);
    return largest(larger_lanes(scale, magnitude(lanes->least) * lanes->mobility[0]));
}

// As system_linearize.
STAGE double linearize(Lanes *lanes) {
    const Four *p = lanes->impulse;
    double motion[MOTION], lengths[ONE_BODY_BLOCKS];
    Four asked[ROWS], error = {0};
    find_motion(lanes, p, motion);
    for (int r = 0; r < ROWS; r++)
        asked[r] = lanes->gain[r] * (lanes->unpushed[r] + lanes->compliance * p[r] +
                                     apply(lanes->slopes[r], motion));
    Four z[2] = {p[1] - asked[1], p[2] - asked[2]}, square = z[0] * z[0] + z[1] * z[1];
    Four extra = p[0] - lanes->least, limit = lanes->friction * p[0];
    lanes->tight = extra > asked[0];
    Mask pressed = (p[0] >= 0) & (lanes->tight | (lanes->least > 0));
    lanes->slips = pressed & (square > limit * limit);
    lanes->sticks = pressed & ~lanes->slips & (limit > 0);
    square = pick(lanes->slips, square, all(1));
    memcpy(lengths, &square, sizeof square);
#pragma omp simd
    for (int k = 0; k < ONE_BODY_BLOCKS; k++)
        lengths[k] = sqrt(lengths[k]);
    Four inverse = pick(lanes->slips, 1 / *(Four *)lengths, all(0));
    lanes->ratio = pick(lanes->sticks, all(1), limit * inverse);
    lanes->residual[0] = pick(lanes->tight, asked[0], extra);
    for (int r = 1; r < ROWS; r++) {
        lanes->along[r - 1] = z[r - 1] * inverse;
        lanes->residual[r] = pick(lanes->sticks, asked[r], p[r] - lanes->ratio * z[r - 1]);
    }
    for (int r = 0; r < ROWS; r++)
        error = larger_lanes(error, magnitude(lanes->residual[r]) * lanes->mobility[r]);
    bool is_number = isfinite(total(lanes->residual[0] + lanes->residual[1] + lanes->residual[2]));
    return is_number ? largest(error) : INFINITY;
}

// x = D^-1 x
STAGE void undo_blocks(const Inverse *inverse, Four x[ROWS]) {
    const Four *along = inverse->along;
    x[0] *= inverse->by_normal;
    Four lengthwise = along[0] * x[1] + along[1] * x[2];
    for (int r = 1; r < ROWS; r++)
        x[r] += inverse->across * (x[r] - along[r - 1] * lengthwise) +
                inverse->friction * along[r - 1] * x[0];
}

// x = B x
STAGE void ask(const Lanes *lanes, Four x[ROWS]) {
    Four lengthwise = lanes->along[0] * x[1] + lanes->along[1] * x[2];
    x[0] = pick(lanes->tight, lanes->gain[0] * x[0], all(0));
    for (int r = 1; r < ROWS; r++)
        x[r] = lanes->gain[1] * lanes->ratio * (x[r] - lanes->along[r - 1] * lengthwise);
}

STAGE void factor(const Lanes *lanes, Factors *factors) {
    factors->inverse =
        (Inverse){pick(lanes->tight, lanes->mobility[0] * (1 / lanes->compliance), all(1)),
                  1 / ((1 - lanes->ratio) + lanes->ratio * lanes->gain[1] * lanes->compliance) - 1,
                  {lanes->along[0], lanes->along[1]},
                  lanes->friction};
    double a[MOTION][MOTION];
    for (int j = 0; j < MOTION; j++) {
        Four x[ROWS] = {lanes->slopes[0][j], lanes->slopes[1][j], lanes->slopes[2][j]};
        double column[MOTION];
        ask(lanes, x);
        undo_blocks(&factors->inverse, x);
        find_motion(lanes, x, column);
        for (int r = 0; r < ROWS; r++)
            factors->answers[r][j] = x[r];
        for (int i = 0; i < MOTION; i++)
            a[i][j] = column[i] + (i == j);
    }
    for (int k = 0; k < MOTION; k++) {
        a[k][k] = 1 / a[k][k];
        for (int i = k + 1; i < MOTION; i++) {
            a[i][k] *= a[k][k];
            for (int j = k + 1; j < MOTION; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
    }
    memcpy(factors->lu, a, sizeof a);
}

STAGE void take_step(Lanes *lanes, const Factors *factors) {
    double y[MOTION];
    undo_blocks(&factors->inverse, lanes->residual);
    find_motion(lanes, lanes->residual, y);
    for (int i = 1; i < MOTION; i++)
        for (int j = 0; j < i; j++)
            y[i] -= factors->lu[i][j] * y[j];
    for (int i = MOTION - 1; i >= 0; i--) {
        for (int j = MOTION - 1; j > i; j--)
            y[i] -= factors->lu[i][j] * y[j];
        y[i] *= factors->lu[i][i];
    }
    for (int r = 0; r < ROWS; r++)
        lanes->impulse[r] -= lanes->residual[r] - apply(factors->answers[r], y);
}

// Newton's steps, and a last one towards the law without compliance.
STAGE bool converge(Lanes *lanes, double scale, double *yielding, int block_count) {
    Factors factors;
    factors.inverse = (Inverse){0};              // GCC does not see that the first step sets it
    Mask tight = {0}, slips = {0}, sticks = {0}; // as they were when it was factored
    double previous = INFINITY;
    for (int step = 0; step <= STEPS_IN_A_ROUND; step++) {
        double error = linearize(lanes) / scale;
        if (isinf(error))
            return false;
        bool is_done = has_converged(error, previous, step);
        if (step == 0 ||
            any((tight ^ lanes->tight) | (slips ^ lanes->slips) | (sticks ^ lanes->sticks)) ||
            (!is_done && any(slips) && is_far(error, previous))) {
            factor(lanes, &factors);
            tight = lanes->tight, slips = lanes->slips, sticks = lanes->sticks;
        }
        if (is_done) {
            Four yielded[ROWS];
            for (int r = 0; r < ROWS; r++)
                yielded[r] = lanes->compliance * lanes->impulse[r];
            ask(lanes, yielded);
            for (int r = 0; r < ROWS; r++)
                lanes->residual[r] = (error < CONVERGED ? lanes->residual[r] : all(0)) - yielded[r];
            for (int i = 0; yielding && i < ROWS * block_count; i++)
                yielding[i] = lanes->impulse[i % ROWS][i / ROWS];
        }
        take_step(lanes, &factors);
        if (is_done)
            return true;
        previous = error;
    }
    return false;
}

HOT_LOOP bool one_body_solve(const Model *model, Problem *problem, Frame *frames,
                             double *yielding) {
    if (!is_of_one_body(model, problem))
        return false;
    int body = problem->rows->legs->body;
    Lanes lanes;
    double scale = take_rows(&model->bodies[body], &frames[body], problem, &lanes), gain[MOTION];
    if (!converge(&lanes, scale, yielding, problem->block_count))
        return false;
    find_motion(&lanes, lanes.impulse, gain);
    if (!isfinite(gain[0] + gain[1] + gain[2]))
        return false;
    frames[body].velocity.value =
        vec3_add(frames[body].velocity.value, vec3(gain[0], gain[1], gain[2]));
    frames[body].spin.value = vec3_add(frames[body].spin.value, vec3(gain[3], gain[4], gain[5]));
    for (int k = 0; k < problem->block_count; k++) {
        problem->blocks[k].tight = lanes.tight[k];
        problem->blocks[k].sliding = lanes.slips[k]    ? FRICTION_SLIPS
                                     : lanes.sticks[k] ? FRICTION_STICKS
                                                       : FRICTION_NONE;
        for (int r = 0; r < ROWS; r++)
            problem->rows[ROWS * k + r].impulse = real(lanes.impulse[r][k]);
    }
    return true;
}
