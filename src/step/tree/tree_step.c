// With nothing to hit, a tree moves smoothly, and takes Dormand and Prince's rule of fifth order.
// Its substeps are several times as long as those of constraint rows, and far more accurate.
#include "step/tree/tree.h"

enum { STAGES = 7 }; // the last is at the result, and starts the next substep

// [stage][earlier stage]
static const double WEIGHTS[STAGES][STAGES - 1] = {
    {0},
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};
// The result, less one of fourth order.
static const double ERROR_WEIGHTS[STAGES] = {71. / 57600,      0,         -71. / 16695, 71. / 1920,
                                             -17253. / 339200, 22. / 525, -1. / 40};

static const double TOLERANCE = 1e-6; // of the speed, in a substep
// Of the speed that gravity gives in a substep: slower motion is hidden by rounding.
static const double LEAST_SPEED = 1e-4;
// Steps a second. Damping that asks for more is left to constraint rows, where it is implicit.
static const double MOST_PACE = 4000;

static void combine(const Tree *tree, TreeMotion *stages, int stage, double h) {
    for (int k = 0; k < 2 * tree->count; k++) {
        double sum = 0;
        for (int earlier = 0; earlier < stage; earlier++)
            sum += WEIGHTS[stage][earlier] * stages[earlier].flow.at[k];
        stages[stage].phase.at[k] = stages->phase.at[k] + h * sum;
    }
}

// Speeds are weighed by inertia. Returns the error as a share of what is allowed.
static double try_substep(const Tree *tree, TreeMotion *stages, double h) {
    for (int stage = 1; stage < STAGES; stage++) {
        combine(tree, stages, stage, h);
        if (!tree_find_flow(tree, &stages[stage]))
            return INFINITY;
    }
    const Model *model = tree->step->model;
    double fall = LEAST_SPEED * h * vec3_length(model->gravity.value), error = 0, size = 1e-300;
    for (int k = 0, n = tree->count; k < n; k++) {
        double of_place = 0, of_rate = 0;
        for (int stage = 0; stage < STAGES; stage++) {
            of_place += ERROR_WEIGHTS[stage] * stages[stage].flow.at[k];
            of_rate += ERROR_WEIGHTS[stage] * stages[stage].flow.at[n + k] * h;
        }
        double speed = fabs(stages->flow.at[k]) + h * fabs(stages->flow.at[n + k]);
        error += stages->inertias[k] * (of_place * of_place + of_rate * of_rate);
        size += stages->inertias[k] * speed * speed +
                model->bodies[tree->limbs[k].body].mass.value * fall * fall;
    }
    return isfinite(error + size) ? sqrt(error / size) / TOLERANCE : INFINITY;
}

static void link_substep(const Tree *tree, TreeMotion *stages, double h) {
    Tape *tape = tree->step->tape;
    int width = 2 * tree->count;
    for (int stage = 1; stage < STAGES; stage++) {
        tree_link_flow(tree, &stages[stage - 1]);
        Slot slot = stages[stage].phase.slot = tape_slots(tape, true, width);
        tape_link_scaled(tape, slot, stages->phase.slot, width, 1);
        for (int earlier = 0; earlier < stage; earlier++)
            tape_link_scaled(tape, slot, stages[earlier].flow.slot, width,
                             h * WEIGHTS[stage][earlier]);
    }
}

static bool advance(const Tree *tree, double duration) {
    Simulation *simulation = tree->step->simulation;
    double *kept = &simulation->state.paces[tree->limbs->joint - tree->step->model->scene->joints];
    double pace = *kept, dissipated = 0, work = 0;
    TreeMotion stages[STAGES];
    Phase start;
    tree_read_phase(tree, &start);
    stages->phase = start;
    if (!tree_find_flow(tree, stages))
        return false;
    for (double left = duration; left > 0;) {
        double count = ceil(left * pace * (1 - 1e-6)), h = count > 1 ? left / count : left;
        // The error goes as the fifth power of the substep.
        double excess = pow(try_substep(tree, stages, h), 0.2) / simulation->haste;
        pace = smaller(1.15 * excess, 5) / h;
        if (excess > 1 && pace > MOST_PACE)
            return false;
        if (excess > 1)
            continue;
        pace = smaller(pace, MOST_PACE);
        for (int stage = 0; stage < STAGES - 1; stage++) {
            dissipated += h * WEIGHTS[STAGES - 1][stage] * stages[stage].dissipated;
            work += h * WEIGHTS[STAGES - 1][stage] * stages[stage].supplied;
        }
        stages[STAGES - 1].phase.slot = 0;
        if (simulation->tape)
            link_substep(tree, stages, h);
        stages[0] = stages[STAGES - 1];
        left -= h;
    }
    tree_write_phase(tree, &start, &stages->phase);
    *kept = pace;
    simulation->state.dissipated += dissipated;
    simulation->state.work += work;
    return true;
}

// An island that has had constraint rows remembers their loads, and keeps to them: changing to and
// fro would make the energy drift.
bool step_tree(Substep *step, double duration) {
    TapeMark mark = tape_mark(step->tape);
    Tree tree;
    if (!step->workspace->memories.count && find_tree(step, &tree) && advance(&tree, duration))
        return true;
    tape_rewind(step->tape, mark);
    return false;
}
