// How long a substep may be. Each limit is an angle: a rate, in 1/s, times the step.
#include "model/term.h"
#include "step/workspace.h"

static const double TERM_ANGLE = 0.02; // of a spring's swing: its phase is right to 2e-5 a radian
static const double COMPLIANT_ANGLE = 0.05; // of a compliant contact's
static const double TUMBLING_ANGLE = 0.03;  // turned by a body with unequal moments
static const double PIVOTING_ANGLE = 0.15;  // turned about a contact, or around a curved surface

static double contact_mobility(const Substep *step, const Contact *contact) {
    double mobility = 0;
    for (int side = 0; side < 2; side++) {
        int b = side ? contact->key.b : contact->key.a;
        const Body *body = &step->model->bodies[b];
        Vec3 lever = vec3_sub(contact->touch.point.value, step->frames[b].pose.position.value);
        mobility += body_mobility(body, vec3_cross(lever, contact->touch.normal.value));
    }
    return mobility;
}

static double pivoting_rate(const Substep *step, const Contact *contact) {
    const Body *a = &step->model->bodies[contact->key.a], *b = &step->model->bodies[contact->key.b];
    const Frame *of_a = &step->frames[contact->key.a], *of_b = &step->frames[contact->key.b];
    double rate =
        vec3_length(vec3_sub(of_a->velocity.value, of_b->velocity.value)) / (a->radius + b->radius);
    if (a->turning_radius > 0)
        rate = larger(rate, vec3_length(of_a->spin.value));
    if (b->turning_radius > 0)
        rate = larger(rate, vec3_length(of_b->spin.value));
    return rate;
}

// Compliant contacts of one pair act as springs side by side.
static double steps_for_contacts(const Substep *step) {
    const Contacts *contacts = &step->workspace->contacts;
    double most = 0, mobility = 0;
    for (int k = 0; k < contacts->count; k++) {
        const Contact *contact = &contacts->items[k];
        if (contact->rule->law == LAW_COMPLIANT) {
            bool same_pair =
                k && contact[-1].key.a == contact->key.a && contact[-1].key.b == contact->key.b;
            mobility = (same_pair ? mobility : 0) + contact_mobility(step, contact);
            double rate = sqrt(step->model->numbers[contact->rule->stiffness].value * mobility) +
                          step->model->numbers[contact->rule->damping].value * mobility / 4;
            most = larger(most, rate / COMPLIANT_ANGLE);
        }
        if (!step->pile && is_resting(step, contact, step->frames))
            most = larger(most, pivoting_rate(step, contact) / PIVOTING_ANGLE);
    }
    return most;
}

double longest_substep(const Substep *step) {
    const Island *island = step->island;
    double steps = larger(1 / simulation_longest_step(step->simulation), steps_for_contacts(step));
    for (const TermUse *use = island->terms; use < island->terms + island->term_count; use++)
        steps =
            larger(steps, use->term->kind->rate(step->model, use->term, use->body, step->frames) /
                              TERM_ANGLE);
    for (int k = 0; k < island->body_count; k++)
        if (!step->model->bodies[island->bodies[k]].isotropic)
            steps = larger(steps, vec3_length(step->frames[island->bodies[k]].spin.value) /
                                      TUMBLING_ANGLE);
    return 1 / steps;
}
