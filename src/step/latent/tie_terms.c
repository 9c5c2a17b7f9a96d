// Springs hold a point of a latent body's material, and drag acts at its centre of mass.
#include "model/term.h"
#include "step/latent/ties.h"

static const double TERM_ANGLE = 0.05; // of a swing or a decay, in one step

// A term has one use between two bodies, or one for each that it names. False unless this one acts
// on a latent body.
static bool open_use(Tape *tape, Simulation *simulation, const Frame *rigid, const SceneTerm *term,
                     int use, Ends *ends) {
    const Scene *scene = simulation->model->scene;
    if (term->kind->scope == TERM_BETWEEN && !use && (term->bases[0] || term->bases[1]))
        *ends = (Ends){simulation,
                       {term->bodies[0], term->bodies[1]},
                       {term->bases[0], term->bases[1]},
                       .at = term->at};
    else if (term->kind->scope == TERM_EACH && is_soft(scene, term->bodies[use]))
        *ends = (Ends){simulation,
                       {term->bodies[use], WORLD},
                       {scene->bodies[term->bodies[use]].soft->latent->mean},
                       .at = term->at};
    else
        return false;
    return ends_open(tape, rigid, ends);
}

void apply_latent_terms(Simulation *simulation, double h) {
    const Model *model = simulation->model;
    Tape *tape = simulation->tape;
    Ends ends;
    for (int k = 0; k < model->scene->term_count; k++) {
        const SceneTerm *term = &model->scene->terms[k];
        for (int use = 0; use < term->body_count; use++) {
            if (!open_use(tape, simulation, simulation->workspace->soft->middles, term, use, &ends))
                continue;
            simulation->state.dissipated +=
                h * term->kind->apply(tape, model, term, *ends.bodies, ends.frames, ends.loads);
            Shares shares = ends_take_loads(tape, &ends);
            ends_apply(&ends, &shares, 1, h, false);
        }
    }
}

double latent_terms_energy(Simulation *simulation) {
    const Model *model = simulation->model;
    double energy = 0;
    Ends ends;
    for (int k = 0; k < model->scene->term_count; k++) {
        const SceneTerm *term = &model->scene->terms[k];
        for (int use = 0; term->kind->energy && use < term->body_count; use++)
            if (open_use(NULL, simulation, simulation->state.frames, term, use, &ends))
                energy += term->kind->energy(model, term, ends.frames);
    }
    return energy;
}

// For the moment, each latent end is a particle as light as its point can seem.
static double use_rate(const SceneTerm *term, const Ends *ends) {
    Model *model = ends->simulation->model;
    for (int end = 0; end < 2; end++) {
        FreedomMatrix square = {0};
        if (!ends->is_latent[end])
            continue;
        const Chart *chart = latent_chart(NULL, &ends->latents[end]);
        chart_add_point_square(chart, ends->bases[end], square);
        model->bodies[ends->bodies[end]].inverse_mass.value =
            chart_bound_eigenvalues(chart, square) / ends->latents[end].tissue->mass.value;
    }
    double rate = term->kind->rate(model, term, *ends->bodies, ends->frames);
    for (int end = 0; end < 2; end++)
        if (ends->is_latent[end])
            model->bodies[ends->bodies[end]].inverse_mass.value = 0;
    return rate;
}

double latent_terms_pace(Simulation *simulation) {
    const Scene *scene = simulation->model->scene;
    double rate = 0;
    Ends ends;
    for (int k = 0; k < scene->term_count; k++)
        for (int use = 0; use < scene->terms[k].body_count; use++)
            if (open_use(NULL, simulation, simulation->state.frames, &scene->terms[k], use, &ends))
                rate = larger(rate, use_rate(&scene->terms[k], &ends));
    return rate / TERM_ANGLE;
}
