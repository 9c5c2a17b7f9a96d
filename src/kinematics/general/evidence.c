// The loss: minus the evidence lower bound, from one draw of the posterior.
#include "kinematics/general/lessons.h"

static const double TWIST_NOISE = 0.04; // the decoder's deviation
static const double VERDICT_WEIGHT = 6;

enum { PRIOR_OUTPUTS = SCREW_KINDS * KIND_OUTPUTS, MOST_SLOTS = 2048 };

static double cross_entropy(double logit, float truth, double weight, float *slope) {
    if (truth < 0)
        return 0;
    double smoothed = 0.002 + 0.996 * truth;
    *slope += (float)(weight * (1 / (1 + exp(-logit)) - smoothed));
    return weight * (log1p(exp(-fabs(logit))) + larger(logit, 0) - smoothed * logit);
}

// Its logit plus the log density of N(screw, noise + spread^2 screw screw'), but for a constant.
static Real kind_likelihood(Tape *tape, const ScrewKind *kind, const Real *z) {
    Real misses = real(0), crossed = real(0), screws = real(0), volume = real(1);
    for (int k = 0; k < TWIST_NUMBERS; k++) {
        Real miss = real_sub(tape, z[k], kind->screw[k]);
        Real by_miss = real_div(tape, miss, kind->noise_squares[k]);
        Real by_screw = real_div(tape, kind->screw[k], kind->noise_squares[k]);
        misses = real_add(tape, misses, real_mul(tape, by_miss, miss));
        crossed = real_add(tape, crossed, real_mul(tape, by_miss, kind->screw[k]));
        screws = real_add(tape, screws, real_mul(tape, by_screw, kind->screw[k]));
        volume = real_mul(tape, volume, kind->noise_squares[k]);
    }
    Real widening = real_add(tape, real(1), real_mul(tape, kind->spread_square, screws));
    Real along = real_mul(tape, kind->spread_square, real_mul(tape, crossed, crossed));
    Real square = real_sub(tape, misses, real_div(tape, along, widening));
    return real_add_times(tape, kind->logit, -0.5,
                          real_add(tape, square, real_log(tape, real_mul(tape, volume, widening))));
}

static Real log_sum_exp(Tape *tape, const Real *terms) {
    double top = -INFINITY;
    for (int k = 0; k < SCREW_KINDS; k++)
        top = larger(top, terms[k].value);
    Real sum = real(0);
    for (int k = 0; k < SCREW_KINDS; k++)
        if (terms[k].value > top - 20)
            sum = real_add(tape, sum, real_exp(tape, real_sub(tape, terms[k], real(top))));
    return real_add(tape, real_log(tape, sum), real(top));
}

static Real log_prior(Tape *tape, const Answer *answer, const float *prior, Slot slot,
                      const Real *z) {
    Vec3 half = vec3(answer->half[0], answer->half[1], answer->half[2]);
    Vec3 contact = vec3(answer->contact[0], answer->contact[1], answer->contact[2]);
    Real logits[SCREW_KINDS], likelihoods[SCREW_KINDS];
    for (int k = 0; k < SCREW_KINDS; k++) {
        ScrewKind kind = screw_kind(tape, prior, slot, k, half, contact);
        logits[k] = kind.logit;
        likelihoods[k] = kind_likelihood(tape, &kind, z);
    }
    return real_sub(tape, log_sum_exp(tape, likelihoods), log_sum_exp(tape, logits));
}

// The posterior's mean and deviation are measured from the latents that give the twist exactly.
static double twist_loss(Tape *tape, const Answer *answer, int pose, Random *random,
                         const Heads *heads, int row) {
    const float *posterior = &heads->posterior->values[row * POSTERIOR_OUTPUTS];
    tape_clear(tape);
    Slot prior_slot = tape_slots(tape, true, PRIOR_OUTPUTS);
    Slot own_slot = tape_slots(tape, true, POSTERIOR_OUTPUTS);
    Real gain = {output_gain(&heads->decoder->values[row * DECODER_OUTPUTS]),
                 tape_slots(tape, true, 1)};
    TapeMark inputs = tape_mark(tape);
    Real z[TWIST_NUMBERS], loss = real_times(tape, TWIST_NUMBERS, real_log(tape, gain));
    for (int k = 0; k < TWIST_NUMBERS; k++) {
        Real mean = {posterior[k], own_slot + k};
        Real log_width = {posterior[TWIST_NUMBERS + k], own_slot + TWIST_NUMBERS + k};
        Real width = real_exp(tape, log_width);
        Real miss = real_add_times(tape, mean, random_normal(random), width);
        z[k] = real_div(
            tape, real_add_times(tape, real(answer->twists[pose][k]), TWIST_NOISE, miss), gain);
        Real square = real_add(tape, real_mul(tape, mean, mean), real_mul(tape, width, width));
        loss = real_sub(tape, real_add_times(tape, loss, 0.5, square), log_width);
    }
    loss = real_sub(
        tape, loss,
        log_prior(tape, answer, &heads->prior->values[row * PRIOR_OUTPUTS], prior_slot, z));
    if (tape->out_of_memory || tape->end.slots > MOST_SLOTS)
        return NAN;
    double adjoints[MOST_SLOTS] = {0};
    adjoints[loss.slot] = 1;
    tape_pull(tape, inputs, tape_mark(tape), adjoints);
    for (int k = 0; k < PRIOR_OUTPUTS; k++)
        heads->prior->slopes[row * PRIOR_OUTPUTS + k] +=
            fabs(adjoints[prior_slot + k]) > 1e-12 ? (float)adjoints[prior_slot + k] : 0;
    for (int k = 0; k < POSTERIOR_OUTPUTS; k++)
        heads->posterior->slopes[row * POSTERIOR_OUTPUTS + k] += (float)adjoints[own_slot + k];
    heads->decoder->slopes[row * DECODER_OUTPUTS + OUT_GAIN] +=
        (float)(GAIN_SCALE * gain.value * adjoints[gain.slot]);
    return loss.value;
}

double answer_loss(Tape *tape, const Answer *answer, int pose, Random *random, const Heads *heads,
                   int row) {
    const float *out = &heads->decoder->values[row * DECODER_OUTPUTS];
    float *slopes = &heads->decoder->slopes[row * DECODER_OUTPUTS];
    double loss =
        cross_entropy(out[OUT_VERDICT], answer->verdict, VERDICT_WEIGHT, &slopes[OUT_VERDICT]) +
        cross_entropy(out[OUT_MOVER], answer->mover, 1, &slopes[OUT_MOVER]);
    if (answer->bending > 0) {
        double miss = log(output_bending(out) / answer->bending);
        slopes[OUT_GAIN] += (float)miss;
        loss += miss * miss / 2;
    }
    return loss + (answer->has_twists ? twist_loss(tape, answer, pose, random, heads, row) : 0);
}
