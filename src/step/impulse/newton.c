// Semismooth Newton on F(p) = 0. Where it stalls, Gauss-Seidel sweeps move it to a better start,
// and a larger compliance in the matrix alone keeps its steps short along redundant rows.
#include "step/impulse/system.h"

// Residuals, as shares of the largest speed in the problem.
static const double CONVERGED = 1e-9;
static const double ACCEPTABLE = 10 * COMPLIANCE; // below this only the sharing of load is in doubt
static const double NEAR = 1e-4;                  // below this the last factors serve again

// Multiplications: past this, a large solve that has not converged ends with sweeps.
static const double MOST_WORK = 1e6;
enum { ROUNDS = 6, STEPS_IN_A_ROUND = 9, FEWEST_FACTORINGS = 3, LAST_SWEEPS = 60 };

static void take_step(System *system) {
    band_solve(&system->newton, system->residual);
    for (int i = 0; i < system->n; i++)
        system->impulse[i] -= system->residual[i];
    band_add_product(&system->mobility, -1, system->residual, system->speed);
}

// One more step, towards the law without compliance, leaves an error of its square.
static void remove_compliance(System *system) {
    system_drop_compliance(system);
    take_step(system);
}

static void store_impulses(const System *system, const double *impulses) {
    for (int i = 0; i < system->n; i++)
        system->rows[i]->impulse.value = impulses[i];
}

static void factor(System *system, double damping) {
    system_factor(system, COMPLIANCE + damping, &system->newton);
    system->has_factors = damping == 0;
}

static bool run_round(System *system, double scale, bool careful, int *factorings) {
    double previous = INFINITY, best = INFINITY;
    for (int step = 0; step <= STEPS_IN_A_ROUND; step++) {
        double error = system_linearize(system) / scale;
        if (error < CONVERGED || (error < ACCEPTABLE && error > 0.3 * previous && step > 2)) {
            if (!system->has_factors)
                factor(system, 0);
            if (error >= CONVERGED) // what is left lies along redundant rows
                memset(system->residual, 0, (size_t)system->n * sizeof(double));
            remove_compliance(system);
            return true;
        }
        if (error < best || step == 0)
            memcpy(system->best, system->impulse, (size_t)system->n * sizeof(double));
        best = smaller(best, error);
        if (isinf(error) || step == STEPS_IN_A_ROUND)
            break;
        bool damped = careful || (error > previous && error > ACCEPTABLE);
        bool is_far = error > NEAR || (error > ACCEPTABLE && error > 0.01 * previous);
        if (!system->has_factors || damped || (is_far && !system->is_linear)) {
            if (--*factorings < 0)
                break;
            factor(system, damped ? 0.1 * smaller(error, 1) : 0);
        }
        take_step(system);
        previous = error;
    }
    return false;
}

bool newton_solve(const Solver *solver, System *system, const Frame *frames, double scale) {
    int factorings =
        (int)clamp(MOST_WORK / (system->work + 1), FEWEST_FACTORINGS, ROUNDS * STEPS_IN_A_ROUND);
    system_take_impulses(system);
    for (int round = 0; round < ROUNDS && factorings > 0; round++) {
        if (run_round(system, scale, round > 0, &factorings)) {
            store_impulses(system, system->impulse);
            return system->problem->exact = true;
        }
        store_impulses(system, system->best);
        if (!gauss_seidel(solver, system->problem, frames,
                          factorings > 0 ? 8 << round : LAST_SWEEPS, 0))
            return false;
        system->has_factors = false;
        system_take_impulses(system);
    }
    system->problem->exact = system_linearize(system) / scale < 1e3 * ACCEPTABLE;
    return true;
}
