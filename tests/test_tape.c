// Every stage of the tape: forwards against finite differences, and backwards against forwards.
#include "base/random.h"
#include "math/band.h"
#include "math/rotation.h"
#include "support/check.h"

#include <stdlib.h>

// Three slots each, in this order.
enum { U, V, W, NUMBERS, P, Q, GROUPS, INPUTS = 3 * GROUPS, LANES = 3 * TAPE_LANE_GROUP };

typedef struct {
    Real3 u, v, w;
    Real a, b, positive;
    Rotation p, q;
} Inputs;

// A stage fills one of these and leaves the rest zero.
typedef struct {
    Real number;
    Real3 vector;
    Rotation turn;
} Result;

// Rows that are far from dependent, and that need pivoting.
static Real33 matrix_of(Tape *tape, const Inputs *in) {
    return (Real33){{real3_add(tape, in->u, real3(vec3(0, 4, 0))),
                     real3_add(tape, in->v, real3(vec3(0, 0, 4))),
                     real3_add(tape, in->w, real3(vec3(4, 0, 0)))}};
}

static Real3 multiplied(Tape *tape, const Inputs *in) {
    Real33 matrix = matrix_of(tape, in);
    return real33_apply(tape, &matrix, real3_join(tape, in->a, in->b, in->positive));
}

static Real3 inverted(Tape *tape, const Inputs *in) {
    Real33 matrix = matrix_of(tape, in), inverse = real33_inverse(tape, &matrix);
    return real33_apply(tape, &inverse, in->u);
}

// A x = b gives dx = -A^-1 (dA x - db).
static Real3 solved(Tape *tape, const Inputs *in) {
    Real33 matrix = matrix_of(tape, in);
    for (int k = 0; k < 3; k++) // it does not pivot
        matrix.row[k] = real3_add_scaled(tape, matrix.row[k], real(5), real3(vec3_axis(k)));
    Real3 right = real3_join(tape, in->a, in->b, in->positive), x = real3(right.value);
    Arena arena = {0};
    Band band;
    const int first[3] = {0, 0, 0};
    double scratch[3];
    assert_true(band_create(&arena, &band, 3, first));
    for (int k = 0; k < 9; k++)
        *band_at(&band, k / 3, k % 3) = AXIS(matrix.row[k / 3].value, k % 3);
    band_factor(&band);
    band_solve(&band, &AXIS(x.value, 0));
    Slot residual = real3_sub(tape, real33_apply(tape, &matrix, x), right).slot;
    if (residual)
        x.slot = band_solve_on_tape(tape, &band, residual, scratch);
    arena_free(&arena);
    return x;
}

// The root of x - v - (u x x + |x| w) / 10 = 0, by fixed-point iteration.
static Real3 root_residual(Tape *tape, const Inputs *in, Real3 x) {
    Real3 pull = real3_add_scaled(tape, real3_cross(tape, in->u, x), real3_length(tape, x), in->w);
    return real3_add_scaled(tape, real3_sub(tape, x, in->v), real(-0.1), pull);
}

static Real3 root(Tape *tape, const Inputs *in) {
    Real3 x = real3(in->v.value);
    for (int iteration = 0; iteration < 60; iteration++)
        x = real3_sub(NULL, x, root_residual(NULL, in, x));
    TapeMark unknown = tape_mark(tape);
    x.slot = tape_slots(tape, true, 3);
    x.slot = tape_root(tape, unknown, root_residual(tape, in, x).slot, 3);
    return x;
}

// x^2 = positive, and a second unknown that nothing fixes.
static Real3 loose_root(Tape *tape, const Inputs *in) {
    TapeMark unknown = tape_mark(tape);
    Real x = {sqrt(in->positive.value), tape_slots(tape, true, 2)};
    Real residual = real_sub(tape, real_mul(tape, x, x), in->positive);
    x.slot = tape_root(tape, unknown, real3_join(tape, residual, residual, real(0)).slot, 2);
    return real3_join(tape, x, (Real){0, slot_at(x.slot, 1)}, real(0));
}

#define STAGES(X)                                                                                  \
    X(function, number,                                                                            \
      real_function(tape, sin(a.value) * b.value, a, cos(a.value) * b.value, b, sin(a.value)))     \
    X(add, number, real_add(tape, a, b))                                                           \
    X(sub, number, real_sub(tape, a, b))                                                           \
    X(add_times, number, real_add_times(tape, a, 0.7, b))                                          \
    X(times, number, real_times(tape, -1.3, a))                                                    \
    X(mul, number, real_mul(tape, a, b))                                                           \
    X(div, number, real_div(tape, a, in->positive))                                                \
    X(sqrt, number, real_sqrt(tape, in->positive))                                                 \
    X(at, number, real_times(tape, 1, real3_at(u, 1)))                                             \
    X(join, vector, real3_join(tape, a, b, in->positive))                                          \
    X(add_scaled, vector, real3_add_scaled(tape, u, a, v))                                         \
    X(add3, vector, real3_add(tape, u, v))                                                         \
    X(sub3, vector, real3_sub(tape, u, v))                                                         \
    X(scale, vector, real3_scale(tape, a, u))                                                      \
    X(stretch, vector, real3_stretch(tape, vec3(2, -3, 0.5), u))                                   \
    X(dot, number, real3_dot(tape, u, v))                                                          \
    X(cross, vector, real3_cross(tape, u, v))                                                      \
    X(length, number, real3_length(tape, u))                                                       \
    X(unit, vector, real3_unit(tape, u))                                                           \
    X(apply, vector, rotation_apply(tape, in->p, u))                                               \
    X(undo, vector, rotation_undo(tape, in->p, u))                                                 \
    X(compose, turn, rotation_compose(tape, in->p, in->q))                                         \
    X(inverse, turn, rotation_inverse(tape, in->p))                                                \
    X(exp, turn, rotation_exp(tape, u))                                                            \
    X(exp_small, turn, rotation_exp(tape, real3_scale(tape, real(0.15), u)))                       \
    X(log, vector, rotation_log(tape, in->p))                                                      \
    X(log_small, vector, rotation_log(tape, rotation_exp(tape, real3_scale(tape, real(0.15), u)))) \
    X(from_quaternion, turn, rotation_from_quaternion(tape, a, u))                                 \
    X(pose_apply, vector, pose_apply(tape, &(Pose){v, in->p}, u))                                  \
    X(pose_undo, vector, pose_undo(tape, &(Pose){v, in->p}, u))                                    \
    X(matrix_apply, vector, multiplied(tape, in))                                                  \
    X(matrix_inverse, vector, inverted(tape, in))                                                  \
    X(solve, vector, solved(tape, in))                                                             \
    X(root, vector, root(tape, in))                                                                \
    X(loose_root, vector, loose_root(tape, in))

#define DEFINE_STAGE(name, member, expression)                                                     \
    static Result stage_##name(Tape *tape, const Inputs *in) {                                     \
        Real a = in->a, b = in->b;                                                                 \
        Real3 u = in->u, v = in->v;                                                                \
        (void)a, (void)b, (void)u, (void)v;                                                        \
        return (Result){.member = (expression)};                                                   \
    }
STAGES(DEFINE_STAGE)

typedef struct {
    Result (*run)(Tape *tape, const Inputs *in);
} Stage;

// The inputs of one trial, with input `moved` changed by `step`. Groups whose bit is not in
// `active` are constants.
static Inputs inputs_of(int trial, int active, int moved, double step) {
    Random random = random_stream(1, (uint64_t)trial);
    Vec3 values[GROUPS], steps[GROUPS] = {0};
    Slot slots[GROUPS];
    AXIS(steps[moved / 3], moved % 3) = step;
    for (int k = 0; k < INPUTS; k++) {
        AXIS(values[k / 3], k % 3) = random_uniform(&random, -1, 1);
        slots[k / 3] = active >> (k / 3) & 1 ? 1 + k / 3 * 3 : 0;
    }
    values[NUMBERS].z += 2;
    Real3 vectors[P];
    Rotation turns[GROUPS];
    for (int k = U; k < P; k++)
        vectors[k] = (Real3){vec3_add(values[k], steps[k]), slots[k]};
    for (int k = P; k <= Q; k++)
        turns[k] = (Rotation){quat_multiply(quat_exp(steps[k]), quat_exp(vec3_scale(3, values[k]))),
                              slots[k]};
    Real3 numbers = vectors[NUMBERS];
    return (Inputs){vectors[U],           vectors[V],           vectors[W], real3_at(numbers, 0),
                    real3_at(numbers, 1), real3_at(numbers, 2), turns[P],   turns[Q]};
}

enum { OUTPUTS = 7 };

static Slot output_slot(const Result *result, int k) {
    if (k == 6)
        return result->number.slot;
    return slot_at(k < 3 ? result->vector.slot : result->turn.slot, k % 3);
}

static double output_change(const Result *from, const Result *to, int k) {
    if (k == 6)
        return to->number.value - from->number.value;
    if (k < 3)
        return AXIS(to->vector.value, k) - AXIS(from->vector.value, k);
    Vec3 turn = quat_log(quat_multiply(to->turn.value, quat_inverse(from->turn.value)));
    return AXIS(turn, k - 3);
}

static void check_trial(const Stage *stage, Tape *tape, int trial, int active) {
    const double step = 1e-6;
    tape_clear(tape);
    tape_slots(tape, true, INPUTS);
    TapeMark start = tape_mark(tape);
    Inputs inputs = inputs_of(trial, active, 0, 0);
    Result result = stage->run(tape, &inputs), plain = stage->run(NULL, &inputs);
    size_t slots = (size_t)tape->end.slots;
    double(*tangents)[LANES] = calloc(slots, sizeof *tangents);
    double(*adjoints)[slots] = calloc(OUTPUTS, sizeof *adjoints);
    for (int j = 0; j < INPUTS; j++)
        tangents[1 + j][j] = 1;
    tape_push(tape, start, *tangents, LANES);

    for (int k = 0; k < OUTPUTS; k++) {
        assert_near(output_change(&plain, &result, k), 0, 1e-14);
        assert_int_equal(output_slot(&plain, k), 0);
        adjoints[k][output_slot(&result, k)] = 1;
        tape_pull(tape, start, tape_mark(tape), adjoints[k]);
    }
    for (int j = 0; j < INPUTS; j++) {
        Inputs less = inputs_of(trial, 0, j, -step), more = inputs_of(trial, 0, j, step);
        Result low = stage->run(NULL, &less), high = stage->run(NULL, &more);
        for (int k = 0; k < OUTPUTS; k++) {
            double slope = active >> (j / 3) & 1 ? output_change(&low, &high, k) / (2 * step) : 0;
            double pushed = tangents[output_slot(&result, k)][j];
            assert_near(pushed, slope, 1e-8);
            assert_near(adjoints[k][1 + j], pushed, 1e-13);
        }
    }
    free(tangents);
    free(adjoints);
}

// Stages take short cuts for constants, so every mix of constant and varying inputs is tried.
static void check_stage(void **state) {
    Tape tape = {0};
    for (int active = 0; active < 1 << GROUPS; active++)
        check_trial(*state, &tape, active, active);
    tape_free(&tape);
}

#define LIST_STAGE(name, member, expression)                                                       \
    {#name, check_stage, NULL, NULL, &(Stage){stage_##name}},

int main(void) {
    const struct CMUnitTest tests[] = {STAGES(LIST_STAGE)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
