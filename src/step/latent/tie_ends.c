#include "step/latent/ties.h"

bool ends_open(Tape *tape, const Frame *rigid, Ends *ends) {
    const Simulation *simulation = ends->simulation;
    const Model *model = simulation->model;
    ends->frames = simulation->workspace->soft->tie_frames;
    ends->loads = simulation->workspace->soft->tie_loads;
    for (int end = 0; end < 2; end++) {
        int body = ends->bodies[end];
        if (body == WORLD)
            continue;
        if (model->bodies[body].absent)
            return false;
        ends->loads[body] = (Load){0};
        ends->frames[body] = rigid[body];
        if (!(ends->is_latent[end] = model->scene->bodies[body].soft))
            continue;
        const Latent *latent = &ends->latents[end];
        ends->latents[end] =
            latent_of(model, &simulation->state.nodes, model->scene->bodies[body].soft);
        ends->frames[body] = latent_frame(latent);
        if (ends->bases[end])
            ends->frames[body].pose =
                (Pose){real3_sub(tape, latent_position(tape, latent, ends->bases[end]),
                                 model_vector(tape, model, ends->at[end])),
                       rotation(quat_identity())};
        ends_set_rates(tape, ends, end, latent_rates(latent));
    }
    return true;
}

void ends_set_rates(Tape *tape, const Ends *ends, int end, Rates rates) {
    Frame *frame = &ends->frames[ends->bodies[end]];
    const double *own = rates.values;
    frame->velocity = (Real3){vec3(own[0], own[1], own[2]), rates.slot};
    frame->spin = (Real3){vec3(own[3], own[4], own[5]), slot_at(rates.slot, 3)};
    if (ends->bases[end]) {
        frame->velocity = latent_velocity(tape, &ends->latents[end], ends->bases[end], rates);
        frame->spin = (Real3){0};
    }
}

static Efforts find_efforts(Tape *tape, const Ends *ends, int end, Load load) {
    if (ends->bases[end]) {
        Gathering gathering;
        gathering_begin(tape, &ends->latents[end], &gathering);
        gathering_add(&gathering, ends->bases[end], load.force);
        return gathering_end(&gathering);
    }
    Efforts efforts = {.slot = tape_slots(tape, true, ends->latents[end].freedoms)};
    memcpy(efforts.values, &load.force.value, sizeof(Vec3));
    memcpy(efforts.values + 3, &load.torque.value, sizeof(Vec3));
    if (tape) {
        tape_link_scaled(tape, efforts.slot, load.force.slot, 3, 1);
        tape_link_scaled(tape, efforts.slot + 3, load.torque.slot, 3, 1);
    }
    return efforts;
}

Shares ends_take_loads(Tape *tape, const Ends *ends) {
    Shares shares = {0};
    for (int end = 0; end < 2; end++) {
        if (ends->bodies[end] == WORLD)
            continue;
        shares.loads[end] = ends->loads[ends->bodies[end]];
        ends->loads[ends->bodies[end]] = (Load){0};
        if (ends->is_latent[end])
            shares.efforts[end] = find_efforts(tape, ends, end, shares.loads[end]);
    }
    return shares;
}

static Load add_load(Tape *tape, Load sum, double scale, Load load) {
    return (Load){real3_add_scaled(tape, sum.force, real(scale), load.force),
                  real3_add_scaled(tape, sum.torque, real(scale), load.torque)};
}

void ends_apply(const Ends *ends, const Shares *shares, double scale, double h, bool as_losses) {
    Simulation *simulation = ends->simulation;
    SoftWork *work = simulation->workspace->soft;
    Tape *tape = simulation->tape;
    for (int end = 0; end < 2; end++) {
        int body = ends->bodies[end];
        if (ends->is_latent[end]) {
            const Latent *latent = &ends->latents[end];
            LatentTurn *turn = &work->turns[latent->soft - simulation->model->scene->softs].latent;
            const Efforts *share = &shares->efforts[end];
            turn->own = efforts_add_scaled(tape, latent->freedoms, &turn->own, real(scale), share);
            turn->losses = efforts_add_scaled(NULL, latent->freedoms, &turn->losses,
                                              real(scale * as_losses), share);
        } else if (body != WORLD && simulation->model->bodies[body].motion != MOTION_FIXED) {
            work->impulses[body] =
                add_load(tape, work->impulses[body], scale * h, shares->loads[end]);
            work->body_losses[body] =
                add_load(NULL, work->body_losses[body], scale * h * as_losses, shares->loads[end]);
        }
    }
}
