// How long a substep may be. Each limit is an angle: a rate, in 1/s, times the step.
#include "model/learned.h"
#include "model/term.h"
#include "step/joint_rows.h"

static const double TERM_ANGLE = 0.02; // of a spring's swing: its phase is right to 2e-5 a radian
static const double COMPLIANT_ANGLE = 0.05; // of a compliant contact's
static const double TUMBLING_ANGLE = 0.03;  // turned by a body with unequal moments
static const double PIVOTING_ANGLE = 0.15;  // turned about a contact, or around a curved surface

typedef struct {
    double steps; // a second
    int body;     // that asks for them
} Pace;

// Of two bodies, the lighter is blamed.
static void ask(const Substep *step, Pace *pace, double steps, int a, int b) {
    if (steps <= pace->steps)
        return;
    const Body *bodies = step->model->bodies;
    bool second =
        a == WORLD || (b != WORLD && bodies[b].inverse_mass.value > bodies[a].inverse_mass.value);
    *pace = (Pace){steps, second ? b : a};
}

// A step that changed to and fro with the motion would make the energy drift, so a pace rises at
// once and falls only when it has become far too high; after a jolt, quickly.
double hold_pace(double *pace, double wanted, double elapsed) {
    if (wanted < *pace / 64)
        elapsed = larger(elapsed, 0.1);
    *pace = wanted > *pace ? 1.2 * wanted : (wanted < *pace / 8 ? *pace * (1 - elapsed) : *pace);
    return *pace;
}

double *learned_pace(const Simulation *simulation, const Learned *learned) {
    const Scene *scene = simulation->model->scene;
    return &simulation->state.paces[scene->joint_count + (learned - scene->learned)];
}

double surface_speed(const Substep *step, const Contact *contact) {
    const Frame *a = &step->frames[contact->key.a], *b = &step->frames[contact->key.b];
    Vec3 point = contact->touch.point.value;
    return vec3_length(vec3_sub(a->velocity.value, b->velocity.value)) +
           vec3_length(a->spin.value) * vec3_length(vec3_sub(point, a->pose.position.value)) +
           vec3_length(b->spin.value) * vec3_length(vec3_sub(point, b->pose.position.value));
}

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
static void ask_for_contacts(const Substep *step, Pace *pace) {
    const Contacts *contacts = &step->workspace->contacts;
    double mobility = 0;
    for (int k = 0; k < contacts->count; k++) {
        const Contact *contact = &contacts->items[k];
        if (contact->rule->law == LAW_COMPLIANT) {
            bool same_pair =
                k && contact[-1].key.a == contact->key.a && contact[-1].key.b == contact->key.b;
            mobility = (same_pair ? mobility : 0) + contact_mobility(step, contact);
            double rate = sqrt(step->model->numbers[contact->rule->stiffness].value * mobility) +
                          step->model->numbers[contact->rule->damping].value * mobility / 4;
            ask(step, pace, rate / COMPLIANT_ANGLE, contact->key.a, contact->key.b);
        }
        if (!step->pile && is_resting(step, contact, step->frames))
            ask(step, pace, pivoting_rate(step, contact) / PIVOTING_ANGLE, contact->key.a,
                contact->key.b);
    }
}

double longest_substep(const Substep *step, int *hastiest) {
    const Island *island = step->island;
    Pace pace = {1 / simulation_longest_step(step->simulation), island->bodies[0]};
    ask_for_contacts(step, &pace);
    for (const TermUse *use = island->terms; use < island->terms + island->term_count; use++) {
        const SceneTerm *term = use->term;
        double steps = term->kind->rate(step->model, term, use->body, step->frames) / TERM_ANGLE;
        if (term->learned)
            steps = hold_pace(learned_pace(step->simulation, term->learned), steps, step->longest);
        ask(step, &pace, steps, use->body,
            term->kind->scope == TERM_BETWEEN ? term->bodies[1] : WORLD);
    }
    for (int k = 0; k < island->body_count; k++) {
        int b = island->bodies[k];
        if (!step->model->bodies[b].isotropic)
            ask(step, &pace,
                vec3_length(step->frames[b].spin.value) /
                    (TUMBLING_ANGLE * step->simulation->haste),
                b, WORLD);
    }
    for (int k = 0; k < island->joint_count; k++)
        ask(step, &pace, joint_pace(step, island->joints[k]), island->joints[k]->bodies[0],
            island->joints[k]->bodies[1]);
    *hastiest = pace.body;
    return 1 / pace.steps;
}
