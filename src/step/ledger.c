// The energy ledger. Losses and work are summed from impulses times mean velocities, not taken
// from the change of energy, so that their balance is a real check of the stepper.
#include "model/abstract.h"
#include "model/term.h"
#include "step/joint_rows.h"
#include "step/soft/soft_step.h"

static const double MOST_GAIN = 1e-4; // of the kinetic energy, in an approximate substep

double mean_power(Real3 linear, Real3 angular, const Frame *before, const Frame *after) {
    return (vec3_dot(linear.value, vec3_add(before->velocity.value, after->velocity.value)) +
            vec3_dot(angular.value, vec3_add(before->spin.value, after->spin.value))) /
           2;
}

Work impulse_work(const Substep *step, const Problem *problem, double share, const Frame *before,
                  const Frame *after) {
    Work work = {0};
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++)
        for (int r = 0; r <= block->tangents; r++) {
            const Row *row = &problem->rows[block->row + r];
            for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
                double speed =
                    share * leg->sign *
                    mean_power(leg->linear, leg->angular, &before[leg->body], &after[leg->body]);
                if (!block->lossless)
                    work.total += speed * (row->impulse.value - (r ? 0 : block->elastic));
                if (step->model->bodies[leg->body].motion == MOTION_DRIVEN)
                    work.on_driven += speed * row->impulse.value;
            }
        }
    return work;
}

// Contacts only take energy; a gain is the stepper's error, and is left to show as an imbalance
// until later losses undo it. So errors of either sign do not add up as dissipation.
void book_gain(State *state, double gain) {
    gain += state->surplus;
    state->surplus = larger(0, gain);
    state->dissipated += larger(0, -gain);
}

// Impulses that were not solved exactly may add energy, above all where a light body is crushed
// between heavy ones.
double take_back(const Substep *step, double gain) {
    const Island *island = step->island;
    double kinetic = 0;
    for (const int *b = island->bodies; gain > 0 && b < island->bodies + island->body_count; b++)
        if (step->model->bodies[*b].motion == MOTION_FREE)
            kinetic += body_kinetic_energy(&step->model->bodies[*b], &step->frames[*b]);
    if (!(kinetic > 0 && gain > MOST_GAIN * kinetic))
        return 0;
    Real share = real(sqrt(larger(0, 1 - gain / kinetic)));
    for (const int *b = island->bodies; b < island->bodies + island->body_count; b++)
        if (step->model->bodies[*b].motion == MOTION_FREE) {
            step->frames[*b].velocity = real3_scale(step->tape, share, step->frames[*b].velocity);
            step->frames[*b].spin = real3_scale(step->tape, share, step->frames[*b].spin);
        }
    return smaller(gain, kinetic);
}

void book_impulses(const Substep *step, Work work) {
    book_gain(&step->simulation->state, work.total);
    step->simulation->state.work -= work.on_driven;
}

void book_loads(const Substep *step, double duration, const Frame *before, const Frame *after) {
    State *state = &step->simulation->state;
    state->dissipated += duration * step->power;
    state->work += duration * joint_input_power(step, before, after);
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        bool driven = step->model->bodies[b].motion == MOTION_DRIVEN;
        const Load *load = driven ? &step->workspace->loads[b] : &step->simulation->inputs[b];
        state->work += (driven ? -duration : duration) *
                       mean_power(load->force, load->torque, &before[b], &after[b]);
    }
}

static bool add_contact_energy(Simulation *simulation, const Island *island, Energy *energy) {
    const Model *model = simulation->model;
    Contacts *contacts = &simulation->workspace->contacts;
    if (!gather_contacts(NULL, model, simulation->state.frames, island, 0, contacts))
        return false;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++)
        if (contact->rule->law == LAW_COMPLIANT)
            energy->potential += model->numbers[contact->rule->stiffness].value *
                                 contact->touch.gap.value * contact->touch.gap.value / 2;
    return true;
}

static double armature_energy(const Model *model, const SceneJoint *joint, const Frame *frames) {
    if (!joint->armature)
        return 0;
    Linkage linkage = linkage_at(NULL, model, joint, frames);
    Coordinate travel = linkage_travel(&linkage, 0);
    double rate = coordinate_rate(NULL, &travel, frames).value;
    return model->numbers[joint->armature].value * rate * rate / 2;
}

bool simulation_energy(Simulation *simulation, Energy *energy) {
    const Model *model = simulation->model;
    const Frame *frames = simulation->state.frames;
    const Islands *islands = &simulation->workspace->islands;
    *energy = (Energy){0};
    for (const Island *island = islands->items; island < islands->items + islands->count;
         island++) {
        const Learned *abstract = island_abstract_body(model, island);
        if (abstract) {
            abstract_add_energy(model, abstract, frames, &energy->kinetic, &energy->potential);
            continue;
        }
        for (int k = 0; k < island->body_count; k++) {
            const Body *body = &model->bodies[island->bodies[k]];
            const Frame *frame = &frames[island->bodies[k]];
            energy->kinetic += body_kinetic_energy(body, frame);
            energy->potential -=
                body->mass.value * vec3_dot(model->gravity.value, frame->pose.position.value);
        }
        for (const TermUse *use = island->terms; use < island->terms + island->term_count; use++)
            if (use->term->kind->energy)
                energy->potential += use->term->kind->energy(model, use->term, frames);
        for (int k = 0; k < island->joint_count; k++)
            energy->kinetic += armature_energy(model, island->joints[k], frames);
        if (!add_contact_energy(simulation, island, energy))
            return false;
    }
    return !model->scene->soft_count || soft_add_energy(simulation, energy);
}
