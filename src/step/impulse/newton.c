// Semismooth Newton on F(p) = 0. Where it stalls, Gauss-Seidel sweeps move it to a better start,
// and a larger compliance in the matrix alone keeps its steps short along redundant rows.
#include "math/dense.h"
#include "step/impulse/system.h"

// Residuals, as shares of the largest speed in the problem.
static const double CONVERGED = 1e-11;
static const double ACCEPTABLE = 10 * COMPLIANCE; // below this only the sharing of load is in doubt

enum { ROUNDS = 6, STEPS_IN_A_ROUND = 8 };

static double row_product(const System *system, int i) {
    int first = system->first[i];
    return dense_dot(band_at(&system->mobility, i, first), &system->impulse[first],
                     system->mobility.last[i] - first + 1);
}

static void take_step(System *system) {
    band_solve(&system->newton, system->residual);
    for (int i = 0; i < system->n; i++)
        system->impulse[i] -= system->residual[i];
    for (int i = 0; i < system->n; i++)
        system->speed[i] = system->free_speed[i] + row_product(system, i);
}

// One more step, towards the law without compliance, leaves an error of its square.
static void remove_compliance(System *system) {
    for (int k = 0, i = 0; k < system->block_count; i += system->blocks[k++]->tangents + 1)
        for (int r = 0; r <= system->blocks[k]->tangents; r++) {
            system->residual[i + r] = 0;
            for (int c = 0; c <= system->blocks[k]->tangents; c++)
                system->residual[i + r] -= system->slopes[k].by_speed[r][c] * COMPLIANCE *
                                           system->rows[i + c]->mobility * system->impulse[i + c];
        }
    take_step(system);
}

static void store_impulses(const Solver *solver, const System *system) {
    for (int i = 0; i < system->n; i++)
        set_impulse(solver->bodies, system->rows[i], system->impulse[i]);
}

static void restart_after_sweeps(const Solver *solver, System *system, int sweeps) {
    gauss_seidel(solver, system->problem, sweeps, 0);
    measure_speeds(solver, system->problem);
    for (int i = 0; i < system->n; i++) {
        system->impulse[i] = system->rows[i]->impulse.value;
        system->speed[i] = system->rows[i]->speed;
    }
}

// Keeps the rows at the best impulses seen.
static bool run_round(const Solver *solver, System *system, double scale, bool careful) {
    double previous = INFINITY, best = INFINITY;
    for (int step = 0; step <= STEPS_IN_A_ROUND; step++) {
        double error = system_linearize(system) / scale;
        if (error < CONVERGED || (error < ACCEPTABLE && error > 0.1 * previous))
            return true;
        if (error < best && step > 0)
            store_impulses(solver, system);
        best = smaller(best, error);
        if (isinf(error) || step == STEPS_IN_A_ROUND)
            break;
        bool damped = careful || error > previous;
        system_factor(system, COMPLIANCE + (damped ? 0.1 * smaller(error, 1) : 0));
        take_step(system);
        previous = error;
    }
    return false;
}

bool newton_solve(const Solver *solver, System *system, double scale) {
    for (int i = 0; i < system->n; i++)
        system->free_speed[i] = system->speed[i] - row_product(system, i);
    bool converged = false;
    for (int round = 0; round < ROUNDS && !converged; round++) {
        converged = run_round(solver, system, scale, round > 0);
        if (!converged)
            restart_after_sweeps(solver, system, 8 << round);
    }
    double error = converged ? 0 : system_linearize(system) / scale;
    system_factor(system, COMPLIANCE);
    if (converged) {
        remove_compliance(system);
        store_impulses(solver, system);
    }
    return error < 1e3 * ACCEPTABLE;
}
