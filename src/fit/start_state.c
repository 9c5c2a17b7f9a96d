#include "fit/start_state.h"

#include "fit/marker_poses.h"
#include "fit/soft_start.h"
#include "math/dense.h"
#include "math/statistics.h"
#include "model/joint.h"
#include "model/latent/latent_state.h"

enum { SNAPSHOTS = 4 };
static const double LEAST_GAIN = 1e-6; // of cost, that is worth a step

bool factor_start(const Estimate *estimate, const Window *window, double damping, double pull,
                  double *factor) {
    int n = estimate->freedom_count, width = estimate_width(estimate);
    for (int i = 0; i < n; i++) {
        memcpy(&factor[i * n], &window->curvature[i * width], (size_t)n * sizeof(double));
        factor[i * n + i] +=
            (damping + 1e-13) * factor[i * n + i] +
            (pull - 1) / (estimate->freedoms[i].scale * estimate->freedoms[i].scale);
        if (estimate->holds_unmeasured && is_unmeasured(window->run, &estimate->freedoms[i]))
            factor[i * n + i] = 1e100;
    }
    return cholesky_factor(factor, n);
}

bool find_response(Arena *arena, const Estimate *estimate, const Window *window, double damping,
                   double pull, Response *response) {
    int n = estimate->freedom_count, width = estimate_width(estimate), columns = width - n + 1;
    *response = (Response){.own = ARENA_NEW(arena, double, n *columns)};
    ArenaMark mark = arena_mark(arena);
    double *factor = ARENA_TAKE(arena, double, n *n);
    if (!response->own || !factor)
        return false;
    response->coupling = response->own + n;
    bool definite = factor_start(estimate, window, damping, pull, factor);
    for (int c = 0; definite && c < columns; c++) {
        const double *right = c ? &window->curvature[(n + c - 1) * width] : window->gradient;
        for (int i = 0; i < n; i++)
            response->own[c * n + i] = -right[i];
        cholesky_solve(factor, n, &response->own[c * n]);
    }
    arena_release(arena, mark);
    return true;
}

void apply_response(const Estimate *estimate, const Window *window, const Response *response,
                    double share, const double *change, double *offset) {
    int n = estimate->freedom_count;
    int free_count = estimate->unknowns->free_count;
    double excess = 1;
    for (int i = 0; i < n; i++) {
        offset[i] = share * response->own[i];
        for (int k = 0; change && k < free_count; k++)
            offset[i] += response->coupling[k * n + i] * change[k];
        for (int k = 0; change && response->by_weights && k < selected_count(estimate->unknowns);
             k++)
            offset[i] += response->by_weights[k * n + i] * change[free_count + k];
        excess = larger(excess, 3 * fabs(offset[i]) / estimate->freedoms[i].scale);
    }
    for (int i = 0; i < n; i++)
        offset[i] = window->offset[i] + offset[i] / excess;
}

// Tries steps of rising damping, and returns by how much the first good one lowered the cost.
static double descend(Worker *worker, const Estimate *estimate, Window *window, Trial trial,
                      double *offset) {
    for (int attempt = 0; attempt < 4; attempt++) {
        ArenaMark mark = arena_mark(&worker->scratch);
        Response response;
        if (!find_response(&worker->scratch, estimate, window, window->damping, 1, &response))
            return worker->out_of_memory = true, 0;
        apply_response(estimate, window, &response, 1, NULL, offset);
        double promised = -dense_dot(response.own, window->gradient, estimate->freedom_count);
        arena_release(&worker->scratch, mark);
        if (promised < LEAST_GAIN)
            return 0;
        trial.offset = offset;
        double gain = window->cost - window_cost(worker, estimate, window, &trial);
        if (gain > 0) {
            memcpy(window->offset, offset, (size_t)estimate->freedom_count * sizeof(double));
            window->cost -= gain;
            window->damping *= gain > 0.3 * promised ? 0.03 : 1;
            return gain;
        }
        window->damping = clamp(30 * window->damping, 1e-5, 1e3);
    }
    return 0;
}

void refine_start(Worker *worker, const Estimate *estimate, Window *window, int iterations,
                  double good_enough, bool bridged) {
    Trial trial = {estimate->unknowns->coordinates, window->offset, .bridged = bridged};
    double *offset = ARENA_TAKE(&worker->scratch, double, estimate->freedom_count);
    worker->out_of_memory |= !offset;
    if (!has_free_start(estimate, window) || !offset) {
        window->cost = window_cost(worker, estimate, window, &trial);
        return;
    }
    for (int iteration = 0; iteration < iterations; iteration++) {
        trial.linearize = true;
        window->cost = window_cost(worker, estimate, window, &trial);
        trial.linearize = false;
        if (isinf(window->cost) || window->cost <= larger(good_enough, LEAST_GAIN))
            return;
        double gain = descend(worker, estimate, window, trial, offset);
        if (window->cost <= good_enough ||
            (gain < 0.01 * window->cost && gain < 0.05 + 1e-3 * window->cost))
            return;
    }
}

static void overwrite(Vec3 *vector, const double *cells, int width) {
    for (int c = 0; c < width; c++)
        AXIS(*vector, c) = isnan(cells[c]) ? AXIS(*vector, c) : cells[c];
}

// Takes the bodies' own poses, or their own rates, from a row. Returns whether it has others too.
static bool take_cells(const Run *run, const double *cells, bool rates, Frame *frames) {
    bool indirect = false;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        const Signal *signal = channel->signal;
        const double *own = &cells[channel->offset];
        indirect |= signal->marker >= 0 || signal->joint;
        if (signal->marker >= 0 || signal->node || signal_is_rate(signal) != rates)
            continue;
        Frame *frame = &frames[signal->body];
        if (signal->kind == SIGNAL_POSITION)
            overwrite(&frame->pose.position.value, own, signal->width);
        else if (signal->kind == SIGNAL_VELOCITY)
            overwrite(&frame->velocity.value, own, signal->width);
        else if (signal->kind == SIGNAL_SPIN)
            overwrite(&frame->spin.value, own, 3);
        else if (isnan(own[0]))
            continue;
        else if (signal->kind == SIGNAL_RATE)
            frame->spin.value.z = own[0];
        else if (signal->kind == SIGNAL_ORIENTATION)
            frame->pose.rotation = rotation(quat_from(own));
        else
            frame->pose.rotation = rotation(quat_exp(vec3(0, 0, frame->angle = own[0])));
    }
    return indirect;
}

// The simulation's state, as that of the bodies' own origins, which is what a guess holds.
static void take_origins(const Simulation *simulation, Frame *frames) {
    for (int b = 0; b < simulation->model->scene->body_count; b++) {
        const Frame *frame = &simulation->state.frames[b];
        Anchor origin = model_anchor(NULL, simulation->model, simulation->state.frames, b,
                                     real3(vec3(0, 0, 0)));
        frames[b] = (Frame){
            {origin.position, frame->pose.rotation}, origin.velocity, frame->spin, frame->angle};
        const SoftBody *soft = simulation->model->scene->bodies[b].soft;
        if (soft && (soft->latent || !soft->pinned) && !simulation->model->bodies[b].absent)
            frames[b] = soft_frame(simulation->model, &simulation->state.nodes, soft);
    }
}

static bool has_pose_channel(const Run *run, int body) {
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        if (channel->signal->body == body && channel->signal->marker < 0 &&
            !signal_is_rate(channel->signal))
            return true;
    return false;
}

// Places the bodies that were not measured themselves, from what take_cells put on the dials.
static void follow_joints(Simulation *simulation, const Run *run, Frame *frames) {
    const Model *model = simulation->model;
    const Scene *scene = model->scene;
    for (int b = 0; b < scene->body_count; b++)
        simulation->state.frames[b] = body_frame_from_origin(NULL, &model->bodies[b], frames[b]);
    for (int k = 0; k < scene->placing_count; k++) {
        const SceneJoint *joint = &scene->joints[scene->placings[k]];
        const Frame *dial = &frames[joint->dial];
        if (!has_pose_channel(run, joint->bodies[joint->placed_end]))
            joint_place(NULL, model, joint,
                        real(joint->kind->travel == TRAVEL_ANGLE ? dial->angle
                                                                 : dial->pose.position.value.x),
                        real(0), simulation->state.frames);
    }
    take_origins(simulation, frames);
}

// The poses at one row. Where markers or joints were measured, they are fitted to those.
static void take_snapshot(Worker *worker, const Estimate *estimate, Window *instant, int row,
                          Frame *frames) {
    const Run *run = instant->run;
    size_t size = (size_t)estimate->data->scene->body_count * sizeof(Frame);
    if (!take_cells(run, &run->filled[(ptrdiff_t)row * run->width], false, frames))
        return;
    if (estimate->data->scene->placing_count)
        follow_joints(worker->simulation, run, frames);
    worker->out_of_memory |= !place_by_markers(&worker->scratch, worker->simulation->model, run,
                                               &run->filled[(ptrdiff_t)row * run->width], frames);
    instant->first = row;
    instant->time = run->time[row];
    instant->damping = 1e-4;
    memcpy(instant->guess, frames, size);
    memset(instant->offset, 0, (size_t)estimate->freedom_count * sizeof(double));
    refine_start(worker, estimate, instant, 30, 0, true);
    Trial trial = {estimate->unknowns->coordinates, instant->offset, .bridged = true};
    if (window_start(worker, estimate, instant, &trial))
        take_origins(worker->simulation, frames);
}

// Medians of the changes between snapshots, so that one outlier or impact does not spoil them.
static void take_rates(const Frame *snapshots, int stride, const double *time, int count,
                       Frame *frame) {
    double changes[6][SNAPSHOTS];
    for (int k = 0; k + 1 < count; k++) {
        const Pose *from = &snapshots[k * stride].pose, *to = &snapshots[(k + 1) * stride].pose;
        Vec3 moved = vec3_sub(to->position.value, from->position.value);
        Vec3 turned =
            quat_log(quat_multiply(to->rotation.value, quat_inverse(from->rotation.value)));
        for (int c = 0; c < 6; c++)
            changes[c][k] =
                (c < 3 ? AXIS(moved, c) : AXIS(turned, c - 3)) / (time[k + 1] - time[k]);
    }
    for (int c = 0; count > 1 && c < 6; c++) {
        double rate = quantile(changes[c], (size_t)count - 1, 0.5);
        if (fabs(rate) > 1e-12) // otherwise nothing measured it, or refining will find the zero
            *(c < 3 ? &AXIS(frame->velocity.value, c) : &AXIS(frame->spin.value, c - 3)) = rate;
    }
}

static void guess_from_rows(Worker *worker, const Estimate *estimate, Window *window, int rows) {
    Run *run = window->run;
    int bodies = estimate->data->scene->body_count;
    size_t size = (size_t)bodies * sizeof(Frame);
    int count = run->count - window->first < rows ? run->count - window->first : rows;
    Frame *snapshots = ARENA_TAKE(&worker->scratch, Frame, SNAPSHOTS * bodies);
    Window instant;
    if (!snapshots ||
        !window_create(&worker->scratch, estimate, run, window->first, count > 0, &instant)) {
        worker->out_of_memory = true;
        return;
    }
    Window written = *window;
    written.pinned = true;
    written.seat = 0;
    if (!window_start(worker, estimate, &written,
                      &(Trial){.coordinates = estimate->unknowns->coordinates}))
        return;
    take_origins(worker->simulation, window->guess);
    take_deformations(worker->simulation, window);
    if (!count || window->pinned)
        return;
    for (int k = 0; k < count; k++) {
        memcpy(&snapshots[k * bodies], k ? &snapshots[(k - 1) * bodies] : window->guess, size);
        take_snapshot(worker, estimate, &instant, window->first + k, &snapshots[k * bodies]);
    }
    memcpy(window->guess, snapshots, size);
    for (int b = 0; b < bodies; b++)
        take_rates(&snapshots[b], bodies, &run->time[window->first], count, &window->guess[b]);
    take_cells(run, &run->measured[(ptrdiff_t)window->first * run->width], true, window->guess);
    guess_soft_starts(worker, estimate, window);
}

void guess_start(Worker *worker, const Estimate *estimate, Window *window) {
    guess_from_rows(worker, estimate, window, SNAPSHOTS);
}

void fit_first_start(Worker *worker, const Estimate *estimate, Window *window) {
    guess_start(worker, estimate, window);
    refine_start(worker, estimate, window, 2, 0, false);
    choose_seating(worker, estimate, window);
}

bool continue_window(Worker *worker, const Estimate *estimate, const Window *from, double time,
                     Window *window) {
    Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = from->offset};
    if (!window_start(worker, estimate, from, &trial) ||
        !simulation_advance(&worker->context, worker->simulation, time))
        return false;
    take_origins(worker->simulation, window->guess);
    take_deformations(worker->simulation, window);
    memset(window->offset, 0, (size_t)estimate->freedom_count * sizeof(double));
    window->time = time;
    window->seat = 0;
    return true;
}

void restart_window(Worker *worker, const Estimate *estimate, const Window *previous,
                    Window *window) {
    Window other;
    if (!window_create(&worker->scratch, estimate, window->run, window->first, window->count,
                       &other)) {
        worker->out_of_memory = true;
        return;
    }
    other.time = window->time;
    if (!previous) {
        guess_from_rows(worker, estimate, &other, 2);
        for (other.count = 3; other.count < window->count; other.count += other.count - 1)
            refine_start(worker, estimate, &other, 2, 0, false);
        other.count = window->count;
    } else if (!continue_window(worker, estimate, previous, window->time, &other)) {
        return;
    }
    refine_start(worker, estimate, &other, 6, 0, false);
    choose_seating(worker, estimate, &other);
    if (other.cost < window->cost)
        window_copy(estimate, &other, window);
}

static void reverse_rates(const Estimate *estimate, Window *window) {
    for (Frame *frame = window->guess; frame < window->guess + estimate->data->scene->body_count;
         frame++) {
        frame->velocity.value = vec3_scale(-1, frame->velocity.value);
        frame->spin.value = vec3_scale(-1, frame->spin.value);
    }
    for (int i = 0; i < estimate->data->scene->node_count; i++)
        window->deformations[i].velocity = vec3_scale(-1, window->deformations[i].velocity);
}

void restart_backwards(Worker *worker, const Estimate *estimate, Window *window) {
    enum { SKIPPED = 2, FITTED = 6 };
    Window other;
    if (window->count < SKIPPED + 4 || !window_clone(worker, estimate, window, &other))
        return;
    other.first += SKIPPED;
    other.count = window->count - SKIPPED < FITTED ? window->count - SKIPPED : FITTED;
    other.time = window->run->time[other.first];
    other.seat = 0;
    other.damping = 1e-4;
    memset(other.offset, 0, (size_t)estimate->freedom_count * sizeof(double));
    guess_start(worker, estimate, &other);
    refine_start(worker, estimate, &other, 3, 0, false);
    if (!continue_window(worker, estimate, &other, other.time, &other))
        return;
    reverse_rates(estimate, &other);
    if (!continue_window(worker, estimate, &other, 2 * other.time - window->time, &other))
        return;
    reverse_rates(estimate, &other);
    other.first = window->first;
    other.time = window->time;
    for (other.count = FITTED; other.count < window->count; other.count *= 2)
        refine_start(worker, estimate, &other, 5, 0, false);
    other.count = window->count;
    refine_start(worker, estimate, &other, 5, 0, false);
    if (other.cost < window->cost)
        window_copy(estimate, &other, window);
}

// m: how far from touching a lasting contact may seem.
static double seat_width(const Data *data, const Run *run) {
    double noise = 0;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        for (int c = 0; channel->signal->kind == SIGNAL_POSITION && c < channel->signal->width; c++)
            if (!isnan(run->filled[channel->offset + c]))
                noise = larger(noise, data->noise[channel->index][c]);
    return 5 * noise;
}

void choose_seating(Worker *worker, const Estimate *estimate, Window *window) {
    const double allowance = 12; // what six more freedoms can gain from noise
    Window other;
    if (!has_free_start(estimate, window) || window->count < 3)
        return;
    if (!window_clone(worker, estimate, window, &other))
        return;
    other.damping = 1e-4;
    if (window->seat > 0) {
        if (window->cost < 1.1 * count_cells(window) ||
            !continue_window(worker, estimate, window, window->time, &other))
            return;
    } else {
        other.seat = seat_width(estimate->data, window->run);
        Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = other.offset};
        if (!window_start(worker, estimate, &other, &trial) || !worker->settling.seated ||
            !simulation_advance(&worker->context, worker->simulation,
                                window->run->time[window->first + 1]) ||
            !worker->simulation->state.memories.count) // nothing presses it
            return;
    }
    refine_start(worker, estimate, &other, 3, 0, false);
    if (other.cost < window->cost + (other.seat > 0 ? allowance : -allowance))
        window_copy(estimate, &other, window);
}
