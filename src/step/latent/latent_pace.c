// How many substeps a second a latent body needs. Its material is only as stiff as its modes let
// it be, which is far less than its nodes would be alone.
#include "step/latent/latent_step.h"

// Angles of a swing in one step: of the slowest mode, and under gravity.
static const double SLOWEST_ANGLE = 0.3, FALL_ANGLE = 0.04;

// A kick is stable while (h frequency)^2 + 2 h decay < 4. The rest allows for stiffening.
static const double STABLE = 2.2;

static const double DECAY = 0.5; // in one step

// Of a mode's range: how far the shape may go beyond those whose stiffness was measured.
static const double STRAY = 0.1;
static const double NUDGE = 1e-7; // of a mode's range

static Efforts material_efforts(const Latent *latent, NodeMotion motion) {
    Quad *forces = latent->tissue->scratch->sums[0];
    Gathering gathering;
    tissue_force(latent->tissue, motion, 1, forces);
    gathering_begin(NULL, latent, &gathering);
    for (int i = 0; i < latent->nodes.positions.count; i++)
        gathering_add(&gathering, node_basis(latent, i), real3(quad_vector(forces[i])));
    return gathering_end(&gathering);
}

// Per kilogram, by differences along each mode.
static void find_resistance(const Latent *latent, FreedomMatrix stiffness, FreedomMatrix damping) {
    Chart *chart = latent_chart(NULL, latent);
    Vec3 *const *vectors = latent->tissue->scratch->vectors;
    Vec3 *places = vectors[0], *still = vectors[1], *moves = vectors[2], *moved = vectors[3];
    int n = latent->freedoms, count = latent->nodes.positions.count;
    multiply_rows(latent->body->bases, count, chart->columns, 3, latent->body->columns,
                  (double *)places);
    memset(still, 0, (size_t)count * sizeof(Vec3));
    Efforts base = material_efforts(latent, (NodeMotion){places, still});
    for (int m = 0, i = FRAME_FREEDOMS; i < n; m++, i++) {
        double nudge = NUDGE * (latent->body->high[m] - latent->body->low[m]),
               mass = latent->tissue->mass.value;
        multiply_rows(latent->body->bases, count, &chart->slopes[(ptrdiff_t)i * chart->length], 3,
                      latent->body->columns, (double *)moves);
        for (int k = 0; k < count; k++)
            moved[k] = vec3_add_scaled(places[k], nudge, moves[k]);
        Efforts strained = material_efforts(latent, (NodeMotion){moved, still}),
                moving = material_efforts(latent, (NodeMotion){places, moves});
        for (int j = FRAME_FREEDOMS; j < n; j++) {
            stiffness[i * n + j] = (base.values[j] - strained.values[j]) / (nudge * mass);
            damping[i * n + j] = (base.values[j] - moving.values[j]) / mass;
        }
    }
}

static double material_pace(const Latent *latent) {
    FreedomMatrix stiffness = {0}, damping = {0};
    find_resistance(latent, stiffness, damping);
    const Chart *chart = latent->model->chart;
    double least = INFINITY;
    for (int i = FRAME_FREEDOMS, n = latent->freedoms; i < n; i++)
        least = smaller(least, fabs(stiffness[i * n + i]) / chart->mass[i * n + i]);
    double decay = chart_bound_eigenvalues(chart, damping),
           square = chart_bound_eigenvalues(chart, stiffness);
    return larger(sqrt(least) / SLOWEST_ANGLE,
                  (decay + sqrt(decay * decay + STABLE * square)) / STABLE);
}

// Returns whether the box of shapes had to grow.
static bool widen_box(const Latent *latent) {
    LatentState *state = latent->state;
    bool strays = state->pace == 0;
    for (int m = 0; m < latent->body->decoder->modes; m++)
        strays |= state->at.z[m] < state->low[m] || state->at.z[m] > state->high[m];
    for (int m = 0; strays && m < latent->body->decoder->modes; m++) {
        double margin = STRAY * (latent->body->high[m] - latent->body->low[m]);
        state->low[m] =
            smaller(state->at.z[m] - margin, state->pace > 0 ? state->low[m] : INFINITY);
        state->high[m] =
            larger(state->at.z[m] + margin, state->pace > 0 ? state->high[m] : -INFINITY);
    }
    return strays;
}

double latent_pace(const Simulation *simulation, const SoftBody *soft) {
    const Model *model = simulation->model;
    Latent latent = latent_of(model, &simulation->state.nodes, soft);
    if (latent.tissue->field_count && widen_box(&latent))
        latent.state->pace = larger(larger(latent.state->pace, 1), material_pace(&latent));
    double falling = latent.tissue->field_count
                         ? 0
                         : sqrt(vec3_length(model->gravity.value) / soft->size) / FALL_ANGLE;
    return larger(larger(falling, latent_loss_rate(model, &latent) / DECAY),
                  larger(latent_motion_pace(&latent), latent.state->pace));
}
