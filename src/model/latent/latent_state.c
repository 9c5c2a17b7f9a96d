#include "model/latent/latent_state.h"

static const double CONTACT_SHARE = 0.15;

bool latent_model_create(Arena *arena, Tissue *tissue) {
    const LatentBody *body = tissue->soft->latent;
    LatentModel *own = tissue->latent = ARENA_NEW(arena, LatentModel, 1);
    if (!own)
        return false;
    own->chart = &own->charts[0];
    own->spare = &own->charts[1];
    own->contact_inverse_masses = tissue->inverse_masses;
    // A kick by its material then gives the forces themselves.
    tissue->inverse_masses = tissue->masses;
    for (int i = 0; i < tissue->soft->lattice.node_count; i++)
        tissue->masses[i] = real(1);
    return chart_scratch_create(arena, body, &own->scratch) &&
           chart_create(arena, body, &own->scratch, own->chart) &&
           chart_create(arena, body, &own->scratch, own->spare);
}

// Its contacts are as stiff as if each node had a mass between its own share and the whole.
void latent_evaluate_masses(Tape *tape, const Model *model, Tissue *tissue) {
    const SoftBody *soft = tissue->soft;
    const SceneBody *written = &model->scene->bodies[soft->body];
    tissue->mass = written->mass ? model->numbers[written->mass] : real(1);
    if (written->density)
        tissue->mass = real_times(tape, soft->lattice.volume, model->numbers[written->density]);
    tissue->node_mass =
        real_times(tape, CONTACT_SHARE / sqrt(soft->surface.node_count), tissue->mass);
}

void latent_model_free(LatentModel *model) {
    if (model)
        arena_free(&model->scratch.arena);
}

Latent latent_of(const Model *model, const Nodes *all, const SoftBody *soft) {
    const Tissue *tissue = model_tissue(model, soft->body);
    Vectors room = vectors_part(all->seen, soft->first_node + soft->lattice.node_count, 0);
    return (Latent){soft,
                    soft->latent,
                    tissue,
                    tissue->latent,
                    (LatentState *)room.values,
                    nodes_of(all, soft),
                    room.slot,
                    slot_at(room.slot, soft->latent->freedoms),
                    soft->latent->freedoms};
}

Chart *latent_chart(Tape *tape, const Latent *latent) {
    chart_make(latent->model->chart, &latent->state->at, tape);
    return latent->model->chart;
}

void latent_set_state(Tape *tape, const Latent *latent, const Frame *frame, const Real *z,
                      const Real *rates) {
    LatentState *state = latent->state;
    Frame own = latent->body->weld ? (Frame){.pose = frame->pose} : *frame;
    *state = (LatentState){.at = {own.pose.position.value, own.pose.rotation.value, {0}}};
    memcpy(state->rates, &own.velocity.value, sizeof(Vec3));
    memcpy(state->rates + 3, &own.spin.value, sizeof(Vec3));
    for (int m = 0; m < latent->body->decoder->modes; m++) {
        state->at.z[m] = z ? z[m].value : latent->body->start[m];
        state->rates[FRAME_FREEDOMS + m] = rates ? rates[m].value : 0;
    }
    latent_place_nodes(latent);
    if (!tape)
        return;
    tape_forget(tape, latent->place_slot, 2 * latent->freedoms);
    tape_link_scaled(tape, latent->place_slot, own.pose.position.slot, 3, 1);
    tape_link_scaled(tape, latent->place_slot + 3, own.pose.rotation.slot, 3, 1);
    tape_link_scaled(tape, latent->rate_slot, own.velocity.slot, 3, 1);
    tape_link_scaled(tape, latent->rate_slot + 3, own.spin.slot, 3, 1);
    for (int m = 0; m < latent->body->decoder->modes; m++) {
        tape_link_scaled(tape, latent->place_slot + FRAME_FREEDOMS + m, z ? z[m].slot : 0, 1, 1);
        tape_link_scaled(tape, latent->rate_slot + FRAME_FREEDOMS + m, rates ? rates[m].slot : 0, 1,
                         1);
    }
}

Frame latent_frame(const Latent *latent) {
    const LatentState *state = latent->state;
    const double *rates = state->rates;
    return (Frame){{{state->at.position, latent->place_slot},
                    {state->at.turn, slot_at(latent->place_slot, 3)}},
                   {vec3(rates[0], rates[1], rates[2]), latent->rate_slot},
                   {vec3(rates[3], rates[4], rates[5]), slot_at(latent->rate_slot, 3)},
                   0};
}

Frame soft_frame(const Model *model, const Nodes *all, const SoftBody *soft) {
    if (!soft->latent)
        return nodes_frame(NULL, soft, nodes_of(all, soft), true);
    Latent latent = latent_of(model, all, soft);
    latent.place_slot = latent.rate_slot = 0;
    return latent_frame(&latent);
}

void latent_shift(Tape *tape, const Latent *latent, Rates step, bool of_rates) {
    LatentState *state = latent->state;
    int n = latent->freedoms;
    for (int i = 0; of_rates && i < n; i++)
        state->rates[i] += step.values[i];
    if (!of_rates)
        state->at = configuration_moved(latent->body, &state->at, step.values);
    if (!tape)
        return;
    if (of_rates) {
        tape_link_scaled(tape, latent->rate_slot, step.slot, n, 1);
        return;
    }
    Slot turn = latent->place_slot + 3;
    Real3 by = {vec3(step.values[3], step.values[4], step.values[5]), slot_at(step.slot, 3)};
    Rotation turned =
        rotation_compose(tape, rotation_exp(tape, by), (Rotation){quat_identity(), turn});
    tape_link_scaled(tape, latent->place_slot, step.slot, n, 1);
    tape_forget(tape, turn, 3);
    tape_link_scaled(tape, turn, turned.slot, 3, 1);
}

// d out += (the sets of columns, each times the basis) d in
static void link_point(Tape *tape, const Chart *chart, const double *sets, const double *basis,
                       Slot out, Slot in) {
    int n = chart->freedoms;
    double slopes[3 * MOST_LATENT_FREEDOMS], jacobian[3 * MOST_LATENT_FREEDOMS];
    multiply_rows(sets, 3 * n, basis, 1, chart->body->columns, slopes);
    for (int k = 0; k < 3 * n; k++)
        jacobian[k % 3 * n + k / 3] = slopes[k];
    tape_link(tape, out, 3, in, n, jacobian);
}

Real3 latent_position(Tape *tape, const Latent *latent, const double *basis) {
    const Chart *chart = latent_chart(tape, latent);
    Real3 out = {.slot = tape_slots(tape, true, 3)};
    chart_place(chart, basis, 1, &out.value, NULL);
    if (tape)
        link_point(tape, chart, chart->slopes, basis, out.slot, latent->place_slot);
    return out;
}

Real3 latent_velocity(Tape *tape, const Latent *latent, const double *basis, Rates rates) {
    Chart *chart = latent_chart(tape, latent);
    Real3 out = {.slot = tape_slots(tape, true, 3)};
    chart_set_rates(chart, rates.values, tape);
    chart_place(chart, basis, 1, NULL, &out.value);
    if (tape) {
        link_point(tape, chart, chart->slopes, basis, out.slot, rates.slot);
        link_point(tape, chart, chart->bends, basis, out.slot, latent->place_slot);
    }
    return out;
}

static Real3 read_point(Tape *tape, const Latent *latent, const double *basis, bool is_rate) {
    return is_rate ? latent_velocity(tape, latent, basis, latent_rates(latent))
                   : latent_position(tape, latent, basis);
}

void marker_basis(const LatentBody *body, const Blend *blend, Vec3 beside, double *basis) {
    memset(basis, 0, (size_t)body->columns * sizeof *basis);
    for (int k = 0; k < blend->count; k++)
        add_basis_beside(body, blend->nodes[k], beside, blend->weights[k], basis);
}

// It is linear in `beside`.
Real3 latent_marker(Tape *tape, const Latent *latent, const Blend *blend, Real3 beside,
                    bool is_rate) {
    double basis[MOST_COLUMNS];
    marker_basis(latent->body, blend, beside.value, basis);
    Real3 out = read_point(tape, latent, basis, is_rate);
    for (int axis = 0; tape && beside.slot && axis < 3; axis++) {
        marker_basis(latent->body, blend, vec3_add(beside.value, vec3_axis(axis)), basis);
        Vec3 slope = vec3_sub(read_point(NULL, latent, basis, is_rate).value, out.value);
        tape_link(tape, out.slot, 3, beside.slot + axis, 1, &slope);
    }
    return out;
}

Real3 latent_mesh_point(Tape *tape, const Latent *latent, int point, bool is_rate) {
    double basis[MOST_COLUMNS];
    point_basis(latent->body, point, basis);
    return read_point(tape, latent, basis, is_rate);
}

void latent_mesh_points(const Latent *latent, Vec3 *positions, Vec3 *velocities) {
    Chart *chart = latent_chart(NULL, latent);
    chart_set_rates(chart, latent->state->rates, false);
    chart_place_mesh(chart, 1, positions, velocities);
}

void latent_place_nodes(const Latent *latent) {
    Chart *chart = latent_chart(NULL, latent);
    chart_set_rates(chart, latent->state->rates, false);
    chart_place(chart, latent->body->bases, latent->nodes.positions.count,
                latent->nodes.positions.values, latent->nodes.velocities.values);
}
