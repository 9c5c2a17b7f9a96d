#include "model/losses.h"

// The slope of r is a positive mix of viscous, dry, softly dry and quadratic resistance.
enum { VISCOUS, DRY, SOFTLY_DRY, QUADRATIC, SHAPES };
static const double DRY_WIDTH = 0.02, SOFT_WIDTH = 0.3, QUADRATIC_WIDTH = 0.1;
// With weights of zero each shape has this gain, which takes little energy but can be grown.
static const double FIRST_GAIN = 1e-3;

// A direction's constants: its shapes' gains, its factor when moving forwards, and its components.
enum { FORWARD_FACTOR = SHAPES, FIRST_COMPONENT };

int losses_direction_count(int rates) {
    return rates < 3 ? rates * (rates + 1) / 2 : 2 * rates;
}

int losses_constant_count(int rates) {
    return 1 + losses_direction_count(rates) * (FIRST_COMPONENT + rates);
}

static Real scaled_exp(Tape *tape, double factor, Real a) {
    double value = factor * exp(a.value);
    return real_function(tape, value, a, value, real(0), 0);
}

// Directions start along each rate, and along the differences of neighbours.
static double first_component(int rates, int direction, int k) {
    if (direction < rates)
        return k == direction;
    return M_SQRT1_2 * ((k == direction - rates) - (k == (direction + 1) % rates));
}

// Directions and asymmetry count their weights at a tenth, since gains range far more widely.
void losses_set_constants(Tape *tape, int rates, Answer weights, Real *constants) {
    int at = 0;
    constants[at++] = scaled_exp(tape, 1, answer_value(weights, 0));
    for (int d = 0; d < losses_direction_count(rates); d++)
        for (int k = 0; k < FIRST_COMPONENT + rates; k++, at++) {
            Real weight = answer_value(weights, at);
            if (k < SHAPES)
                constants[at] = scaled_exp(tape, FIRST_GAIN, weight);
            else if (k == FORWARD_FACTOR)
                constants[at] = scaled_exp(tape, 1, real_times(tape, 0.1, weight));
            else
                constants[at] = real_add_times(
                    tape, real(first_component(rates, d, k - FIRST_COMPONENT)), 0.1, weight);
        }
}

// dr/dz; `steepest` gets the most that its slope is near z.
static Real resistance(Tape *tape, const Real *gains, Real speed, double *steepest) {
    double z = speed.value, dry = 1 / sqrt(z * z + DRY_WIDTH * DRY_WIDTH),
           soft = 1 / sqrt(z * z + SOFT_WIDTH * SOFT_WIDTH),
           size = sqrt(z * z + QUADRATIC_WIDTH * QUADRATIC_WIDTH);
    const double values[SHAPES] = {z, z * dry, z * soft, z * size};
    const double slopes[SHAPES] = {1, DRY_WIDTH * DRY_WIDTH * dry * dry * dry,
                                   SOFT_WIDTH * SOFT_WIDTH * soft * soft * soft,
                                   size + z * z / size};
    Real sum = real(0);
    double slope = 0;
    for (int k = 0; k < SHAPES; k++) {
        sum = real_add_times(tape, sum, values[k], gains[k]);
        slope += gains[k].value * slopes[k];
    }
    *steepest = slope + gains[DRY].value / DRY_WIDTH + gains[SOFTLY_DRY].value / SOFT_WIDTH;
    return real_function(tape, sum.value, sum, 1, speed, slope);
}

Losses losses_evaluate(Tape *tape, const Model *model, const Learned *learned, const Real *places,
                       const Real *speeds, Real *efforts) {
    int rates = learned->rates.count;
    Answer logs = pass_answer(tape, learned_pass(model, learned, NET_GAINS), places, false);
    const Real *own = &learned_model(model, learned)->constants[1];
    Losses losses = {0};
    for (int k = 0; k < rates; k++)
        efforts[k] = real(0);
    for (int d = 0; d < losses_direction_count(rates); d++, own += FIRST_COMPONENT + rates) {
        const Real *direction = &own[FIRST_COMPONENT];
        Real speed = real(0), gain = scaled_exp(tape, 1, answer_value(logs, d));
        double steepest, square = 0;
        for (int k = 0; k < rates; k++) {
            speed = real_add(tape, speed, real_mul(tape, direction[k], speeds[k]));
            square += direction[k].value * direction[k].value;
        }
        Real effort = real_mul(tape, gain, resistance(tape, own, speed, &steepest));
        if (speed.value > 0)
            effort = real_mul(tape, effort, own[FORWARD_FACTOR]);
        for (int k = 0; k < rates; k++)
            efforts[k] = real_add(tape, efforts[k], real_mul(tape, direction[k], effort));
        losses.power += effort.value * speed.value;
        losses.stiffness += gain.value * larger(own[FORWARD_FACTOR].value, 1) * steepest * square;
    }
    return losses;
}
