#include "math/quasi_newton.h"

#include <string.h>

#include "math/vector.h"

enum { MOST_PAIRS = 16, MOST_TRIALS = 24, STALL_ITERATIONS = 8 };
static const double ENOUGH_DECREASE = 1e-4, ENOUGH_FLATTENING = 0.9;
static const double FIRST_STEP = 0.02, LONGEST_STEP = 0.5; // in units of the scales

typedef struct {
    double *point, *gradient;
    double value;
} Place;

typedef struct {
    const Minimization *problem;
    Place here, trial, best;
    double *direction;
    double *movable;         // 1, or 0 for a variable that a bound holds
    double *steps, *changes; // [MOST_PAIRS][size]: of the point and the gradient, in a ring
    int pair_count, newest;
} Descent;

static double masked_dot(const Descent *descent, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < descent->problem->size; i++)
        sum += descent->movable[i] * a[i] * b[i];
    return sum;
}

static void add_to_direction(const Descent *descent, double scale, const double *vector) {
    for (int i = 0; i < descent->problem->size; i++)
        descent->direction[i] += scale * descent->movable[i] * vector[i];
}

static double *pair_part(const Descent *descent, double *ring, int age) {
    return ring +
           (size_t)((descent->newest + MOST_PAIRS - age) % MOST_PAIRS) * descent->problem->size;
}

// The two-loop recursion. It leaves out pairs that show no curvature among the movable variables.
static bool apply_inverse_hessian(const Descent *descent) {
    const double *scales = descent->problem->scales;
    double curvatures[MOST_PAIRS] = {0}, weights[MOST_PAIRS] = {0}, gain = 0;
    for (int age = 0; age < descent->pair_count; age++) {
        const double *step = pair_part(descent, descent->steps, age);
        const double *change = pair_part(descent, descent->changes, age);
        curvatures[age] = masked_dot(descent, step, change);
        if (!(curvatures[age] > 0))
            continue;
        weights[age] = masked_dot(descent, step, descent->direction) / curvatures[age];
        add_to_direction(descent, -weights[age], change);
        if (gain > 0)
            continue;
        double square = 0;
        for (int i = 0; i < descent->problem->size; i++)
            square += descent->movable[i] * scales[i] * scales[i] * change[i] * change[i];
        gain = curvatures[age] / square;
    }
    for (int i = 0; i < descent->problem->size; i++)
        descent->direction[i] *= (gain > 0 ? gain : 1) * scales[i] * scales[i];
    for (int age = descent->pair_count - 1; age >= 0; age--) {
        if (!(curvatures[age] > 0))
            continue;
        double along =
            masked_dot(descent, pair_part(descent, descent->changes, age), descent->direction);
        add_to_direction(descent, weights[age] - along / curvatures[age],
                         pair_part(descent, descent->steps, age));
    }
    return gain > 0;
}

// Returns the multiple of the direction to try first; 0 where there is no way down.
static double choose_direction(const Descent *descent) {
    const Minimization *problem = descent->problem;
    const double *point = descent->here.point, *gradient = descent->here.gradient;
    for (int i = 0; i < problem->size; i++) {
        descent->movable[i] = !(point[i] <= problem->lower[i] && gradient[i] >= 0) &&
                              !(point[i] >= problem->upper[i] && gradient[i] <= 0);
        descent->direction[i] = -descent->movable[i] * gradient[i];
    }
    bool curved = apply_inverse_hessian(descent);
    double square = 0;
    for (int i = 0; i < problem->size; i++) {
        double scaled = descent->direction[i] / problem->scales[i];
        square += scaled * scaled;
    }
    if (!(square > 0 && isfinite(square)))
        return 0;
    return curved ? smaller(1, LONGEST_STEP / sqrt(square)) : FIRST_STEP / sqrt(square);
}

static double slope_to(const Descent *descent, const double *point, const double *gradient) {
    double slope = 0;
    for (int i = 0; i < descent->problem->size; i++)
        slope += gradient[i] * (point[i] - descent->here.point[i]);
    return slope;
}

static void swap_places(Place *a, Place *b) {
    Place kept = *a;
    *a = *b;
    *b = kept;
}

// Along the direction, bent at the bounds. True when `best` is lower than `here`.
static bool search_line(Descent *descent, double length) {
    const Minimization *problem = descent->problem;
    Place *here = &descent->here, *trial = &descent->trial;
    double too_short = 0, too_long = INFINITY;
    descent->best.value = here->value;
    for (int k = 0; k < MOST_TRIALS && !is_past(problem->stop, problem->deadline); k++) {
        for (int i = 0; i < problem->size; i++)
            trial->point[i] =
                larger(problem->lower[i],
                       smaller(here->point[i] + length * descent->direction[i], problem->upper[i]));
        double slope = slope_to(descent, trial->point, here->gradient);
        if (fabs(slope) <= 1e-15 * fabs(here->value))
            break;
        trial->value =
            slope < 0 ? problem->evaluate(problem->self, trial->point, trial->gradient) : INFINITY;
        double rise = trial->value - here->value;
        if (trial->value < descent->best.value && rise <= ENOUGH_DECREASE * slope) {
            bool flat =
                slope_to(descent, trial->point, trial->gradient) >= ENOUGH_FLATTENING * slope;
            swap_places(trial, &descent->best);
            if (flat || (isfinite(too_long) && too_long - length < 0.1 * length))
                break;
            too_short = length;
            length = isfinite(too_long) ? (length + too_long) / 2 : 3 * length;
        } else if (too_short > 0) {
            too_long = length;
            length = (too_short + too_long) / 2;
            if (too_long - too_short < 0.1 * too_short)
                break;
        } else { // the lowest point of a parabola, within limits
            too_long = length;
            length *= isfinite(rise) ? larger(0.1, smaller(-slope / (rise - slope) / 2, 0.5)) : 0.3;
        }
    }
    return descent->best.value < here->value;
}

static void move_to_best(Descent *descent) {
    descent->newest = (descent->newest + 1) % MOST_PAIRS;
    descent->pair_count += descent->pair_count < MOST_PAIRS;
    double *step = pair_part(descent, descent->steps, 0);
    double *change = pair_part(descent, descent->changes, 0);
    for (int i = 0; i < descent->problem->size; i++) {
        step[i] = descent->best.point[i] - descent->here.point[i];
        change[i] = descent->best.gradient[i] - descent->here.gradient[i];
    }
    swap_places(&descent->here, &descent->best);
}

static Minimum descend(Descent *descent) {
    const Minimization *problem = descent->problem;
    Place *here = &descent->here;
    here->value = problem->evaluate(problem->self, here->point, here->gradient);
    double earlier = here->value;
    int iterations = 0;
    while (isfinite(here->value) && here->value > problem->enough) {
        if (iterations == problem->most_iterations || is_past(problem->stop, problem->deadline))
            return (Minimum){here->value, iterations, false};
        double length = choose_direction(descent);
        if (length > 0 && search_line(descent, length)) {
            move_to_best(descent);
            if (++iterations % STALL_ITERATIONS)
                continue;
            if (earlier - here->value <= problem->stalled * fabs(here->value))
                break;
            earlier = here->value;
        } else if (descent->pair_count) {
            descent->pair_count = 0;
        } else {
            break;
        }
    }
    return (Minimum){here->value, iterations, true};
}

bool quasi_newton_minimize(Arena *arena, const Minimization *problem, double *point,
                           Minimum *minimum) {
    size_t size = (size_t)problem->size;
    ArenaMark mark = arena_mark(arena);
    double *memory = ARENA_TAKE(arena, double, (8 + 2 * MOST_PAIRS) * size);
    if (!memory)
        return false;
    Descent descent = {.problem = problem,
                       .here = {memory, memory + size, 0},
                       .trial = {memory + 2 * size, memory + 3 * size, 0},
                       .best = {memory + 4 * size, memory + 5 * size, 0},
                       .direction = memory + 6 * size,
                       .movable = memory + 7 * size,
                       .steps = memory + 8 * size,
                       .changes = memory + (8 + MOST_PAIRS) * size};
    memcpy(descent.here.point, point, size * sizeof(double));
    *minimum = descend(&descent);
    memcpy(point, descent.here.point, size * sizeof(double));
    arena_release(arena, mark);
    return true;
}
