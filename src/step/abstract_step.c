// Steps an abstract body. Its mass depends on its place, so kicks and drifts do not separate, and
// it takes the two-stage Gauss rule: implicit, symplectic and of fourth order.
#include "model/abstract.h"
#include "step/workspace.h"

enum { STAGES = 2, MOST_PHASE = 2 * MOST_COORDINATES, MOST_ITERATIONS = 20 };
static const double ROOT_3 = 1.7320508075688772;
static const double TOLERANCE = 1e-9; // in spreads; the iteration's next change is far smaller
// By which the flow turns in a step: its phase is then right to 5e-6 a radian.
static const double FLOW_ANGLE = 0.25;
static const double MOST_PACE = 4000; // steps a second, over the frequency of the trained motion

typedef struct {
    Simulation *simulation;
    const Learned *body;
    int size;
    double h;
    double units[MOST_PHASE];
    Real phase[MOST_PHASE];
    Real stages[STAGES][MOST_PHASE], flows[STAGES][MOST_PHASE];
    Powers powers[STAGES];
} Stepper;

static void find_flow(Tape *tape, Stepper *stepper, int stage) {
    stepper->powers[stage] =
        abstract_flow(tape, stepper->simulation->model, stepper->body, stepper->simulation->inputs,
                      stepper->stages[stage], stepper->flows[stage]);
}

// Where the stages' flows put a stage.
static Real collocate(Tape *tape, const Stepper *stepper, int stage, int k) {
    double other = 0.25 + (stage ? ROOT_3 : -ROOT_3) / 6;
    Real sum = real_add_times(tape, stepper->phase[k], 0.25 * stepper->h, stepper->flows[stage][k]);
    return real_add_times(tape, sum, other * stepper->h, stepper->flows[!stage][k]);
}

// Returns the angle by which the flow turns; infinity when the step is too long to solve.
static double solve_stages(Stepper *stepper) {
    memcpy(stepper->stages[0], stepper->phase, (size_t)stepper->size * sizeof(Real));
    find_flow(NULL, stepper, 0);
    memcpy(stepper->flows[1], stepper->flows[0], (size_t)stepper->size * sizeof(Real));
    memcpy(stepper->stages[1], stepper->phase, (size_t)stepper->size * sizeof(Real));
    stepper->powers[1] = stepper->powers[0];
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double change = 0, turn = 0, speed = 0;
        for (int k = 0; k < stepper->size; k++) {
            for (int stage = 0; stage < STAGES; stage++) {
                Real next = real(collocate(NULL, stepper, stage, k).value);
                change += fabs(next.value - stepper->stages[stage][k].value) / stepper->units[k];
                stepper->stages[stage][k] = next;
            }
            double first = stepper->flows[0][k].value / stepper->units[k],
                   second = stepper->flows[1][k].value / stepper->units[k];
            turn += (second - first) * (second - first);
            speed += first * second;
        }
        if (change < TOLERANCE)
            return ROOT_3 * sqrt(turn / larger(speed, 1e-6 / (stepper->h * stepper->h)));
        if (!(change < 1e6))
            break;
        for (int stage = 0; stage < STAGES; stage++)
            find_flow(NULL, stepper, stage);
    }
    return INFINITY;
}

static void differentiate_stages(Tape *tape, Stepper *stepper) {
    int size = stepper->size;
    TapeMark mark = tape_mark(tape);
    Slot unknown = tape_slots(tape, true, STAGES * size);
    for (int stage = 0; stage < STAGES; stage++) {
        for (int k = 0; k < size; k++)
            stepper->stages[stage][k].slot = unknown + stage * size + k;
        find_flow(tape, stepper, stage);
    }
    Slot image = tape_slots(tape, true, STAGES * size);
    for (int k = 0; k < STAGES * size; k++)
        tape_link_scaled(tape, image + k, collocate(tape, stepper, k / size, k % size).slot, 1, 1);
    Slot point = tape_fixed_point(tape, mark, image, STAGES * size);
    for (int k = 0; k < STAGES * size; k++)
        stepper->stages[k / size][k % size].slot = slot_at(point, k);
}

static void finish_step(Stepper *stepper) {
    Tape *tape = stepper->simulation->tape;
    State *state = &stepper->simulation->state;
    for (int stage = 0; stage < STAGES; stage++) {
        state->dissipated += stepper->h / 2 * stepper->powers[stage].dissipated;
        state->work += stepper->h / 2 * stepper->powers[stage].supplied;
    }
    if (tape)
        differentiate_stages(tape, stepper);
    for (int k = 0; k < stepper->size; k++)
        stepper->phase[k] =
            real_add_times(tape, stepper->phase[k], ROOT_3,
                           real_sub(tape, stepper->stages[1][k], stepper->stages[0][k]));
}

bool step_abstract(Context *context, Simulation *simulation, const Learned *body, double duration) {
    const Model *model = simulation->model;
    const Scale *scales = quantity_scales(&body->places, model->weights);
    double *pace = learned_pace(simulation, body);
    double most_pace = MOST_PACE * larger(learned_gauge(body, model->weights)->frequency, 1);
    Stepper stepper;
    stepper.simulation = simulation;
    stepper.body = body;
    stepper.size = 2 * body->places.count;
    abstract_read_phase(simulation->tape, model, body, simulation->state.frames, stepper.phase);
    for (int k = 0; k < stepper.size; k++)
        stepper.units[k] = k < body->places.count ? scales[k].spread : 1;
    for (double left = duration; left > 0;) {
        double count = ceil(left * *pace * (1 - 1e-6));
        stepper.h = count > 1 ? left / count : left;
        double angle = solve_stages(&stepper);
        hold_pace(pace, smaller(angle / FLOW_ANGLE, 2) / stepper.h, stepper.h);
        if (*pace > most_pace && angle > FLOW_ANGLE)
            return FAIL_RUN(context,
                            "the run diverged at t = %.6g s: the networks of %s need steps under "
                            "%g s; it has probably left the motion that they were trained on",
                            simulation->state.time + duration - left, body->name, 1 / most_pace);
        if (angle < 2 * FLOW_ANGLE) {
            finish_step(&stepper);
            left -= stepper.h;
        }
    }
    abstract_write_phase(simulation->tape, model, body, stepper.phase, simulation->state.frames);
    return true;
}
