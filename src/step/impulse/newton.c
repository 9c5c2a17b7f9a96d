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
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1)
        for (int r = 0; r <= system->blocks[k]->tangents; r++)
            for (int c = 0; c <= system->blocks[k]->tangents; c++)
                system->residual[i + r] -= system->slopes[k].by_speed[r][c] * COMPLIANCE *
                                           system->rows[i + c]->softness * system->impulse[i + c];
    take_step(system);
}

static void store_impulses(const Solver *solver, const System *system, const double *impulses) {
    for (int i = 0; i < system->n; i++)
        set_impulse(solver->bodies, system->rows[i], impulses[i]);
}

static void restart_after_sweeps(const Solver *solver, System *system, int sweeps) {
    store_impulses(solver, system, system->best);
    gauss_seidel(solver, system->problem, sweeps, 0);
    measure_speeds(solver, system->problem);
    for (int i = 0; i < system->n; i++) {
        system->impulse[i] = system->rows[i]->impulse.value;
        system->speed[i] = system->rows[i]->speed;
    }
}

static bool run_round(System *system, double scale, bool careful, int *factorings) {
    double previous = INFINITY, best = INFINITY;
    bool damped = false;
    for (int step = 0; step <= STEPS_IN_A_ROUND; step++) {
        double error = system_linearize(system) / scale;
        bool stale = step == 0 || system->states_changed || damped;
        if (error < CONVERGED || (error < ACCEPTABLE && error > 0.3 * previous && step > 2)) {
            if (stale)
                system_factor(system, COMPLIANCE);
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
        damped = careful || (error > previous && error > ACCEPTABLE);
        if (stale || damped || error > NEAR || (error > ACCEPTABLE && error > 0.01 * previous)) {
            if (--*factorings < 0)
                break;
            system_factor(system, COMPLIANCE + (damped ? 0.1 * smaller(error, 1) : 0));
        }
        take_step(system);
        previous = error;
    }
    return false;
}

bool newton_solve(const Solver *solver, System *system, double scale) {
    int factorings =
        (int)clamp(MOST_WORK / (system->work + 1), FEWEST_FACTORINGS, ROUNDS * STEPS_IN_A_ROUND);
    for (int round = 0; round < ROUNDS && factorings > 0; round++) {
        if (run_round(system, scale, round > 0, &factorings)) {
            for (int i = 0; i < system->n; i++)
                system->rows[i]->impulse.value = system->impulse[i];
            return true;
        }
        restart_after_sweeps(solver, system, factorings > 0 ? 8 << round : LAST_SWEEPS);
    }
    return system_linearize(system) / scale < 1e3 * ACCEPTABLE;
}
