#include "model/abstract.h"

#include "model/losses.h"

enum { MOST_ENTRIES = MOST_COORDINATES * (MOST_COORDINATES + 1) / 2 };
static const double LEAST_PIVOT = 2e-3;

// L D L', row after row: L below the diagonal, and D on it.
typedef struct {
    int n;
    Real entries[MOST_ENTRIES];
    Real lifts[MOST_COORDINATES]; // the slope of what was added to each pivot, by that pivot
    Answer answer;                // S less the identity
} Factor;

static int entry_index(int i, int j) {
    return i * (i + 1) / 2 + j;
}

// sum + sign a b
STAGE Real add_product(Tape *tape, Real sum, double sign, Real a, Real b) {
    return real_add_times(tape, sum, sign, real_mul(tape, a, b));
}

// A pivot under the least bends, with two smooth derivatives, towards half of the least.
static Real lift_pivot(Tape *tape, Real pivot, Real *lift) {
    *lift = real(0);
    if (pivot.value >= LEAST_PIVOT)
        return pivot;
    double x = 2 * (pivot.value / LEAST_PIVOT - 1), root = 1 / sqrt(1 + x * x);
    double slope = root * root * root, bend = -6 * x * slope * root * root / LEAST_PIVOT;
    *lift = real_function(tape, slope - 1, pivot, bend, real(0), 0);
    return real_function(tape, LEAST_PIVOT * (1 + x * root / 2), pivot, slope, real(0), 0);
}

static void find_factor(Tape *tape, const Model *model, const Learned *body, const Real *places,
                        bool slopes, Factor *factor) {
    factor->answer = pass_answer(tape, learned_pass(model, body, NET_MASS), places, slopes);
    factor->n = body->places.count;
    for (int i = 0; i < factor->n; i++) {
        Real *row = &factor->entries[entry_index(i, 0)], scaled[MOST_COORDINATES];
        for (int j = 0; j <= i; j++) {
            const Real *other = &factor->entries[entry_index(j, 0)];
            scaled[j] = answer_value(factor->answer, entry_index(i, j));
            scaled[j].value += i == j;
            for (int k = 0; k < j; k++)
                scaled[j] = add_product(tape, scaled[j], -1, scaled[k], other[k]);
            row[j] = j < i ? real_div(tape, scaled[j], other[j])
                           : lift_pivot(tape, scaled[j], &factor->lifts[i]);
        }
    }
}

// x = L'^-1 x
static void undo_upper(Tape *tape, const Factor *factor, Real *x) {
    for (int j = factor->n - 1; j >= 0; j--)
        for (int i = j + 1; i < factor->n; i++)
            x[j] = add_product(tape, x[j], -1, factor->entries[entry_index(i, j)], x[i]);
}

static void multiply(Tape *tape, const Factor *factor, const Real *x, Real *out) {
    int n = factor->n;
    for (int j = n - 1; j >= 0; j--) {
        out[j] = x[j];
        for (int i = j + 1; i < n; i++)
            out[j] = add_product(tape, out[j], 1, factor->entries[entry_index(i, j)], x[i]);
        out[j] = real_mul(tape, out[j], factor->entries[entry_index(j, j)]);
        for (int i = j + 1; i < n; i++)
            out[i] = add_product(tape, out[i], 1, factor->entries[entry_index(i, j)], out[j]);
    }
}

static void divide(Tape *tape, const Factor *factor, const Real *x, Real *out) {
    for (int i = 0; i < factor->n; i++) {
        out[i] = x[i];
        for (int j = 0; j < i; j++)
            out[i] = add_product(tape, out[i], -1, factor->entries[entry_index(i, j)], out[j]);
    }
    for (int i = 0; i < factor->n; i++)
        out[i] = real_div(tape, out[i], factor->entries[entry_index(i, i)]);
    undo_upper(tape, factor, out);
}

static void find_speeds(Tape *tape, const Learned *body, const Factor *factor, const Real *momenta,
                        Real *speeds) {
    (body->is_hamiltonian ? multiply : divide)(tape, factor, momenta, speeds);
}

static Real energy_unit(Tape *tape, const Model *model, const Learned *body) {
    return real_times(tape, learned_gauge(body, model->weights)->energy,
                      learned_model(model, body)->constants[0]);
}

// Returns the kinetic energy, in the body's unit.
static double find_phase(Tape *tape, const Model *model, const Learned *body, const Frame *frames,
                         Real *phase) {
    const LearnedModel *own = learned_model(model, body);
    const Scale *scales = quantity_scales(&body->rates, model->weights);
    Real speeds[MOST_COORDINATES];
    Factor factor = {0};
    learned_observe(tape, model, body, frames);
    coordinate_values(own->places, body->places.count, phase);
    find_factor(tape, model, body, phase, false, &factor);
    int n = factor.n;
    for (int k = 0; k < n; k++)
        speeds[k] = real_times(tape, 1 / scales[k].spread, own->rates[k].value);
    (body->is_hamiltonian ? divide : multiply)(tape, &factor, speeds, &phase[n]);
    double kinetic = 0;
    for (int k = 0; k < n; k++)
        kinetic += speeds[k].value * phase[n + k].value / 2;
    return kinetic;
}

void abstract_read_phase(Tape *tape, const Model *model, const Learned *body, const Frame *frames,
                         Real *phase) {
    find_phase(tape, model, body, frames, phase);
}

void abstract_write_phase(Tape *tape, const Model *model, const Learned *body, const Real *phase,
                          Frame *frames) {
    const Scale *scales = quantity_scales(&body->rates, model->weights);
    int n = body->places.count;
    Real speeds[MOST_COORDINATES];
    Factor factor;
    find_factor(tape, model, body, phase, false, &factor);
    find_speeds(tape, body, &factor, &phase[n], speeds);
    for (int k = 0; k < n; k++) {
        Frame *frame = &frames[body->bodies[k]];
        Real rate = real_times(tape, scales[k].spread, speeds[k]);
        if (body->places.kinds[k] == INPUT_ANGLE) {
            frame->angle = phase[k].value;
            frame->pose.rotation = (Rotation){quat_exp(vec3(0, 0, frame->angle)),
                                              real3_join(tape, real(0), real(0), phase[k]).slot};
            frame->spin = real3_join(tape, real(0), real(0), rate);
        } else {
            frame->pose.position = real3_join(tape, phase[k], real(0), real(0));
            frame->velocity = real3_join(tape, rate, real(0), real(0));
        }
    }
}

// shares += weight x x', with the entries off the diagonal counted twice.
static void add_outer(Tape *tape, int n, Real weight, const Real *x, Real *shares) {
    for (int i = 0; i < n; i++) {
        Real own = real_mul(tape, weight, x[i]);
        for (int j = 0; j <= i; j++, shares++)
            *shares = add_product(tape, *shares, j < i ? 2 : 1, own, x[j]);
    }
}

// Adds the slopes of sign x' (L D L') x / 2 by the places. Pivot j varies as w' dS w, with
// w = L'^-1 e_j, and so does what was added to it.
static void add_inertial_forces(Tape *tape, const Factor *factor, double sign, const Real *x,
                                Real *forces) {
    int n = factor->n, entries = entry_index(n, 0);
    Real shares[MOST_ENTRIES], w[MOST_COORDINATES];
    memset(shares, 0, (size_t)entries * sizeof(Real));
    add_outer(tape, n, real(sign / 2), x, shares);
    for (int j = n - 1; j >= 0; j--) {
        if (factor->lifts[j].value == 0)
            continue;
        for (int i = 0; i < n; i++)
            w[i] = real(i == j);
        undo_upper(tape, factor, w);
        add_outer(tape, j + 1, real_mul(tape, factor->lifts[j], shares[entry_index(j, j)]), w,
                  shares);
    }
    for (int e = 0; e < entries; e++)
        for (int k = 0; k < n; k++)
            forces[k] =
                add_product(tape, forces[k], 1, shares[e], answer_slope(factor->answer, e, k));
}

Powers abstract_flow(Tape *tape, const Model *model, const Learned *body, const Load *inputs,
                     const Real *phase, Real *flow) {
    const Scale *scales = quantity_scales(&body->rates, model->weights);
    int n = body->places.count;
    Real speeds[MOST_COORDINATES], efforts[MOST_COORDINATES];
    Real *forces = &flow[n], unit = energy_unit(tape, model, body);
    Factor factor;
    Powers powers = {0};
    find_factor(tape, model, body, phase, true, &factor);
    find_speeds(tape, body, &factor, &phase[n], speeds);
    Answer potential = pass_answer(tape, learned_pass(model, body, NET_POTENTIAL), phase, true);
    for (int k = 0; k < n; k++) {
        const Load *load = &inputs[body->bodies[k]];
        Real input = real3_at(body->places.kinds[k] == INPUT_ANGLE ? load->torque : load->force, 2);
        flow[k] = real_times(tape, scales[k].spread, speeds[k]);
        forces[k] = real_sub(tape, real_div(tape, input, unit), answer_slope(potential, 0, k));
        powers.supplied += input.value * flow[k].value;
    }
    add_inertial_forces(tape, &factor, body->is_hamiltonian ? -1 : 1,
                        body->is_hamiltonian ? &phase[n] : speeds, forces);
    for (int k = 0; k < n; k++)
        forces[k] = real_times(tape, scales[k].spread, forces[k]);
    if (!body->loses_energy || !learned_is_active(model, body))
        return powers;
    double frequency = learned_gauge(body, model->weights)->frequency;
    powers.dissipated =
        unit.value * frequency * losses_evaluate(tape, model, body, phase, speeds, efforts).power;
    for (int k = 0; k < n; k++)
        forces[k] = real_add_times(tape, forces[k], -frequency, efforts[k]);
    return powers;
}

void abstract_add_energy(const Model *model, const Learned *body, const Frame *frames,
                         double *kinetic, double *potential) {
    Real phase[2 * MOST_COORDINATES] = {0};
    double unit = energy_unit(NULL, model, body).value;
    *kinetic += unit * find_phase(NULL, model, body, frames, phase);
    Answer answer = pass_answer(NULL, learned_pass(model, body, NET_POTENTIAL), phase, false);
    *potential += unit * answer_value(answer, 0).value;
}
