#include "fit/window.h"

#include "fit/jacobian.h"
#include "fit/latent_start.h"
#include "fit/soft_start.h"
#include "math/dense.h"
#include "model/reading.h"
#include "step/soft/soft_step.h"

// The work of estimating a state grows as the cube of its freedoms.
enum { MOST_FREEDOMS = 200 };
enum { LANES_WORTH_PRUNING = 48 };
// Steps that are HASTE times as long err by half of COARSE for each radian that is turned.
static const double HASTE = 4, COARSE = 3e-3;
static const double FADING_ROWS = 25;
static const double WILDEST = 1e11; // in least noises: a hundred thousand times a signal's size

static bool is_freedom(const Scene *scene, const SceneBody *body, bool turns, int axis) {
    if (body->is_coordinate)
        return turns == body->spins && axis == (turns ? 2 : 0);
    return (!turns || body->spins) && (scene->dimensions == 3 || turns == (axis == 2));
}

// A fit starts each window of a soft body at a run's first row; a prediction starts more.
static bool needs_soft_freedoms(const Data *data, bool predicting) {
    bool needs = false;
    for (const Run *run = data->runs; !needs && run < data->runs + data->run_count; run++)
        needs = !run->is_away && !run_starts_as_written(data, run) &&
                ((predicting && run->count > 1) || !has_whole_soft_state(data->scene, run, 0));
    return ranks_any(data->holders, needs);
}

static int list_freedoms(const Data *data, bool of_soft_bodies, Freedom *freedoms) {
    const Scene *scene = data->scene;
    double size = 3 * larger(data->length, 0.1), brief = larger(0.1, data->interval);
    const double scales[FRAME_VECTORS] = {size, 3, size / brief, 5 / brief};
    int count = 0;
    for (int b = 0; b < scene->body_count; b++) {
        const LatentBody *latent = scene->bodies[b].soft ? scene->bodies[b].soft->latent : NULL;
        for (int k = 0; (scene->bodies[b].motion == MOTION_FREE ||
                         (scene->bodies[b].soft && of_soft_bodies && !(latent && latent->weld))) &&
                        k < FRAME_SLOTS;
             k++) {
            int vector = k / 3, axis = k % 3;
            if (is_freedom(scene, &scene->bodies[b], vector % 2, axis))
                freedoms[count++] = (Freedom){b, vector, axis, scales[vector]};
        }
        if (latent && of_soft_bodies)
            count += list_mode_freedoms(latent, b, brief, &freedoms[count]);
    }
    return count;
}

// Whether every run's first row gives this many freedoms of the bodies themselves.
static bool starts_are_measured(const Data *data, int freedoms) {
    bool lacks = false;
    for (const Run *run = data->runs; !lacks && run < data->runs + data->run_count; run++) {
        if (run->is_away)
            continue;
        int count = 0;
        for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
             channel++)
            for (int c = 0; run->count && c < signal_freedoms(channel->signal); c++)
                count += channel->signal->marker < 0 && !channel->signal->joint &&
                         !isnan(run->measured[channel->offset + c]);
        lacks = count < freedoms;
    }
    return !ranks_any(data->holders, lacks);
}

bool estimate_create(const Context *context, Arena *arena, Data *data, const Unknowns *unknowns,
                     Estimate *estimate) {
    *estimate = (Estimate){.data = data,
                           .unknowns = unknowns,
                           .freedoms = ARENA_TAKE(arena, Freedom,
                                                  FRAME_SLOTS * data->scene->body_count +
                                                      2 * MOST_MODES * data->scene->soft_count)};
    if (!estimate->freedoms)
        return false;
    int count = estimate->state_count =
        list_freedoms(data, needs_soft_freedoms(data, !unknowns->items), estimate->freedoms);
    estimate->freedom_count = count > MOST_FREEDOMS && starts_are_measured(data, count) ? 0 : count;
    return crew_create(context, data->scene, 0, &estimate->crew);
}

void estimate_free(Estimate *estimate) {
    crew_free(&estimate->crew);
}

void estimate_hold(const Estimate *estimate, Unknowns *none, Estimate *held) {
    const Unknowns *unknowns = estimate->unknowns;
    for (Run *run = estimate->data->runs; run < estimate->data->runs + estimate->data->run_count;
         run++)
        for (int k = 0; k < unknowns->free_count; k++)
            run->numbers[unknowns->free_numbers[k]] = unknown_value(
                &unknowns->items[run->unknowns[k]], unknowns->coordinates[run->unknowns[k]]);
    *none = (Unknowns){.coordinates = unknowns->coordinates, .weights = unknowns->weights};
    *held = *estimate;
    held->unknowns = none;
    held->history = NULL;
}

bool window_create(Arena *arena, const Estimate *estimate, Run *run, int first, int count,
                   Window *window) {
    size_t width = (size_t)estimate_width(estimate);
    *window = (Window){.run = run,
                       .first = first,
                       .count = count,
                       .time = count ? run->time[first] : run_start(run),
                       .cost = INFINITY,
                       .damping = 1e-4,
                       .feels = ARENA_NEW(arena, bool, estimate->unknowns->free_count)};
    if (run->is_away || !window->feels)
        return window->feels;
    window->guess = ARENA_NEW(arena, Frame, estimate->data->scene->body_count);
    window->deformations = ARENA_NEW(arena, Deformation, estimate->data->scene->node_count);
    window->offset = ARENA_NEW(arena, double, estimate->freedom_count);
    window->gradient = ARENA_NEW(arena, double, width);
    window->curvature = ARENA_NEW(arena, double, width *width);
    return window->guess && window->deformations && window->offset && window->gradient &&
           window->curvature;
}

void window_copy(const Estimate *estimate, const Window *from, Window *to) {
    Window copy = *from;
    copy.feels = to->feels;
    if (from->run->is_away) {
        *to = copy;
        return;
    }
    copy.guess =
        memcpy(to->guess, from->guess, (size_t)estimate->data->scene->body_count * sizeof(Frame));
    copy.offset =
        memcpy(to->offset, from->offset, (size_t)estimate->freedom_count * sizeof(double));
    copy.deformations = memcpy(to->deformations, from->deformations,
                               (size_t)estimate->data->scene->node_count * sizeof(Deformation));
    copy.gradient = to->gradient;
    copy.curvature = to->curvature;
    *to = copy;
}

bool window_clone(Worker *worker, const Estimate *estimate, const Window *from, Window *to) {
    if (!window_create(&worker->scratch, estimate, from->run, 0, 0, to))
        return worker_lacks_memory(worker);
    window_copy(estimate, from, to);
    return true;
}

static bool set_numbers(Worker *worker, const Estimate *estimate, const Run *run,
                        const Trial *trial) {
    const Unknowns *unknowns = estimate->unknowns;
    Model *model = worker->simulation->model;
    model->weights = unknowns->weights;
    model->weight_slot = trial->weight_slot;
    for (NumberId id = 0; id < model->scene->number_count; id++)
        model->numbers[id] = real(run->numbers[id]);
    for (int b = 0; b < model->scene->body_count; b++)
        model->bodies[b].absent = run->absent[b];
    Slot slots = trial->linearize ? tangents_input(&worker->tangents, unknowns->free_count) : 0;
    if (trial->linearize && !slots)
        return worker_lacks_memory(worker);
    for (int k = 0; k < unknowns->free_count; k++) {
        const Unknown *unknown = &unknowns->items[run->unknowns[k]];
        double value = unknown_value(unknown, trial->coordinates[run->unknowns[k]]);
        model->numbers[unknown->number] = (Real){value, slot_at(slots, k)};
        int weight = model->scene->numbers[unknown->number].weight;
        if (weight && trial->weight_slot)
            model->numbers[unknown->number].slot = trial->weight_slot + weight;
        if (slots)
            tangents_of(&worker->tangents, slots + k)[estimate->freedom_count + k] =
                unknown->logarithmic ? value : 1;
    }
    return model_evaluate(&worker->context, worker->simulation->tape, model);
}

// The freedoms of one body follow one another.
static bool set_frames(Worker *worker, const Estimate *estimate, const Window *window,
                       const Trial *trial) {
    Tape *tape = worker->simulation->tape;
    const Scene *scene = estimate->data->scene;
    for (int j = 0; j < scene->joint_count; j++)
        worker->simulation->state.frames[scene->joints[j].dial].angle =
            window->guess[scene->joints[j].dial].angle;
    for (int body = 0, k = 0; body < scene->body_count; body++) {
        const SoftBody *soft = scene->bodies[body].soft;
        if (scene->bodies[body].motion != MOTION_FREE && !soft)
            continue;
        bool varies = trial->linearize && estimate->freedom_count;
        Slot slots = varies ? tangents_input(&worker->tangents, FRAME_SLOTS) : 0;
        if (varies && !slots)
            return worker_lacks_memory(worker);
        Real3 moves[FRAME_VECTORS] = {0};
        for (; k < estimate->freedom_count && estimate->freedoms[k].body == body &&
               estimate->freedoms[k].vector < FRAME_VECTORS;
             k++) {
            const Freedom *freedom = &estimate->freedoms[k];
            AXIS(moves[freedom->vector].value, freedom->axis) = trial->offset[k];
            moves[freedom->vector].slot = slot_at(slots, 3 * freedom->vector);
            if (slots)
                tangents_of(&worker->tangents, slots + 3 * freedom->vector + freedom->axis)[k] = 1;
        }
        const Frame *guess = &window->guess[body];
        Frame origin = {
            {real3_add(tape, guess->pose.position, moves[0]),
             rotation_compose(tape, rotation_exp(tape, moves[1]), guess->pose.rotation)},
            real3_add(tape, guess->velocity, moves[2]),
            real3_add(tape, guess->spin, moves[3]),
            guess->angle + moves[1].value.z};
        if (!soft)
            worker->simulation->state.frames[body] =
                body_frame_from_origin(tape, &worker->simulation->model->bodies[body], origin);
        else if (!soft->latent && !window->run->absent[body])
            place_soft_start(worker->simulation, soft, window, &origin);
        else if (soft->latent &&
                 !place_latent_start(worker, estimate, window, trial, soft, &origin, &k))
            return false;
    }
    return true;
}

static bool is_coarse(const Data *data, const Run *run) {
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        double size = channel->signal->kind == SIGNAL_POSITION ? data->length : 1;
        if (!signal_is_rate(channel->signal) && data->noise[channel->index][0] > COARSE * size)
            return true;
    }
    return false;
}

bool window_start(Worker *worker, const Estimate *estimate, const Window *window,
                  const Trial *trial) {
    Simulation *simulation = worker->simulation;
    simulation->script = &window->run->script;
    simulation->differentiable = trial->linearize || trial->tape;
    simulation->haste =
        window->count < estimate->hasty_rows && is_coarse(estimate->data, window->run) ? HASTE : 1;
    simulation->tape = trial->linearize ? &worker->tangents.tape : trial->tape;
    if (trial->linearize)
        tangents_begin(&worker->tangents, estimate_width(estimate));
    worker->tangents.tape.takes_notes = trial->jacobian;
    if (!set_numbers(worker, estimate, window->run, trial))
        return false;
    if (trial->linearize && !tangents_sweep(&worker->tangents))
        return worker_lacks_memory(worker);
    worker->tangents.model = tape_mark(simulation->tape);
    simulation_reset(simulation, window->time);
    return (window->pinned || set_frames(worker, estimate, window, trial)) &&
           simulation_settle(&worker->context, simulation, window->seat, &worker->settling) &&
           (!window->pinned || !estimate->data->scene->soft_count ||
            soft_settle(simulation, &worker->settling) || worker_lacks_memory(worker));
}

// The model's value less the measured one, by freedom; NaN where there is no measurement.
static Reading compare(const Simulation *simulation, const Signal *signal, const double *cells) {
    const Frame *frames = simulation->state.frames;
    if (signal->kind == SIGNAL_ORIENTATION && isnan(cells[0]))
        return (Reading){{NAN, NAN, NAN, NAN}, 0};
    Reading reading =
        signal_read(simulation->tape, simulation->model, frames, &simulation->state.nodes, signal);
    if (signal->kind == SIGNAL_ORIENTATION) {
        Rotation undo = rotation(quat_inverse(quat_from(cells)));
        Real3 turn = rotation_log(
            simulation->tape,
            rotation_compose(simulation->tape, (Rotation){quat_from(reading.value), reading.slot},
                             undo));
        return (Reading){{turn.value.x, turn.value.y, turn.value.z, NAN}, turn.slot};
    }
    for (int c = 0; c < signal->width; c++)
        reading.value[c] -= cells[c];
    if (signal->kind == SIGNAL_ANGLE)
        reading.value[0] = remainder(reading.value[0], 2 * M_PI);
    return reading;
}

// Only the lower triangle.
HOT_LOOP static void add_residual(const Window *window, int width, const double *restrict slope,
                                  double weight, double residual) {
    for (int i = 0; i < width; i++) {
        double *restrict row = &window->curvature[(ptrdiff_t)i * width];
        double factor = weight * slope[i];
        if (factor == 0)
            continue;
        window->gradient[i] += factor * residual;
        for (int j = 0; j <= i; j++)
            row[j] += factor * slope[j];
    }
}

// A row's comparisons, and the slots that its derivatives need: the state's, then theirs.
typedef struct {
    Reading *readings; // [channel]
    Wanted *wanted;
    int wanted_count;
} Comparison;

static bool comparison_create(Worker *worker, const Run *run, Comparison *comparison) {
    const Scene *scene = worker->simulation->model->scene;
    int vectors = FRAME_VECTORS * scene->body_count;
    *comparison = (Comparison){ARENA_TAKE(&worker->scratch, Reading, run->channel_count),
                               ARENA_TAKE(&worker->scratch, Wanted, vectors + run->channel_count),
                               vectors + run->channel_count};
    if (!comparison->readings || !comparison->wanted)
        return worker_lacks_memory(worker);
    for (int k = 0; k < vectors; k++)
        comparison->wanted[k] = (Wanted){
            frame_slot(&worker->simulation->state.frames[k / FRAME_VECTORS], k % FRAME_VECTORS), 3};
    for (int c = 0; c < run->channel_count; c++)
        comparison->wanted[vectors + c] =
            (Wanted){&comparison->readings[c].slot, signal_freedoms(run->channels[c].signal)};
    return true;
}

static bool compare_row(Worker *worker, const Run *run, const Trial *trial, int row,
                        const Comparison *comparison) {
    const double *cells = trial->bridged ? run->filled : run->measured;
    for (int c = 0; c < run->channel_count; c++)
        comparison->readings[c] = compare(worker->simulation, run->channels[c].signal,
                                          &cells[run_cell(run, row, &run->channels[c])]);
    Tangents *tangents = &worker->tangents;
    if (trial->linearize && tangents->lanes >= LANES_WORTH_PRUNING &&
        !worker->simulation->model->tissues)
        tape_prune(&tangents->tape, tangents->swept, comparison->wanted, comparison->wanted_count);
    return !trial->linearize || tangents_sweep(tangents) || worker_lacks_memory(worker);
}

// A grazing or chattering contact can make a slope enormous, and true only over no distance at all.
static bool is_wild(const Estimate *estimate, const double *slope, double least_noise) {
    for (int i = 0; i < estimate->freedom_count; i++)
        if (!(fabs(slope[i]) * estimate->freedoms[i].scale < WILDEST * least_noise))
            return true;
    return false;
}

// Far from its start, a run repeats in every row what the model got wrong earlier. The weight falls
// so that each doubling of the length counts about alike.
static double row_weight(const Window *window, int row) {
    int beyond = row - window->first - window->fades_from;
    return window->fades_from && beyond > 0 ? 1 / (1 + beyond / FADING_ROWS) : 1;
}

static double row_cost(Worker *worker, const Estimate *estimate, const Window *window,
                       const Trial *trial, int row, const Reading *readings) {
    const Run *run = window->run;
    double cost = 0, fading = row_weight(window, row);
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        Reading reading = *readings++;
        double product = 1;
        for (int c = 0; c < channel->signal->width; c++) {
            double noise = estimate->data->noise[channel->index][c],
                   residual = reading.value[c] / noise;
            if (trial->residual)
                trial->residual[run_cell(run, row - window->first, channel) + (size_t)c] =
                    reading.value[c];
            if (isnan(residual))
                continue;
            product *= 1 + residual * residual / LOSS_NU;
            if (!reading.slot || !trial->linearize)
                continue;
            const double *slope = tangents_of(&worker->tangents, reading.slot + c);
            if (is_wild(estimate, slope, estimate->data->least_noise[channel->index][c]))
                continue;
            double weight = fading * loss_weight(residual) / (noise * noise);
            add_residual(window, estimate_width(estimate), slope, weight, reading.value[c]);
            if (trial->jacobian)
                jacobian_add_cell(trial->jacobian, reading.slot + c, weight, reading.value[c]);
        }
        cost += fading * (LOSS_NU + 1) * log(product);
    }
    return cost;
}

void link_row_cost(const Simulation *simulation, const Data *data, const Run *run, int row,
                   Slot loss) {
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        Reading reading =
            compare(simulation, channel->signal, &run->measured[run_cell(run, row, channel)]);
        double slopes[4];
        for (int c = 0; c < signal_freedoms(channel->signal); c++) {
            double noise = data->noise[channel->index][c], residual = reading.value[c] / noise;
            slopes[c] = isnan(residual) ? 0 : 2 * loss_weight(residual) * residual / noise;
        }
        tape_link(simulation->tape, loss, 1, reading.slot, signal_freedoms(channel->signal),
                  slopes);
    }
}

// A weak pull towards the first guess holds what the rows leave open.
static double pull_to_guess(const Estimate *estimate, const Window *window, const Trial *trial) {
    int width = estimate_width(estimate);
    double cost = 0;
    for (int k = 0; k < estimate->freedom_count; k++) {
        double stiffness = 1 / (estimate->freedoms[k].scale * estimate->freedoms[k].scale);
        cost += stiffness * trial->offset[k] * trial->offset[k];
        if (trial->linearize) {
            window->gradient[k] += stiffness * trial->offset[k];
            window->curvature[k * width + k] += stiffness;
        }
    }
    return cost;
}

static void clear_model(const Window *window, int width) {
    memset(window->gradient, 0, (size_t)width * sizeof(double));
    memset(window->curvature, 0, (size_t)width * (size_t)width * sizeof(double));
}

static double run_rows(Worker *worker, const Estimate *estimate, const Window *window,
                       const Trial *trial) {
    Simulation *simulation = worker->simulation;
    Comparison comparison;
    if (!comparison_create(worker, window->run, &comparison) ||
        !window_start(worker, estimate, window, trial))
        return INFINITY;
    double cost = 0;
    for (int row = window->first; row < window->first + window->count; row++) {
        if (!simulation_advance(&worker->context, simulation, window->run->time[row]) ||
            !compare_row(worker, window->run, trial, row, &comparison))
            return INFINITY;
        if (trial->calm_rows && !simulation->impacts)
            *trial->calm_rows = row - window->first + 1;
        cost += row_cost(worker, estimate, window, trial, row, comparison.readings);
        if (trial->jacobian ? !jacobian_end_row(trial->jacobian)
                            : trial->linearize && !tangents_carry(&worker->tangents, simulation))
            return worker_lacks_memory(worker), INFINITY;
    }
    return cost;
}

double window_cost(Worker *worker, const Estimate *estimate, const Window *window,
                   const Trial *trial) {
    int width = estimate_width(estimate);
    if (trial->linearize)
        clear_model(window, width);
    ArenaMark mark = arena_mark(&worker->scratch);
    double cost = run_rows(worker, estimate, window, trial);
    arena_release(&worker->scratch, mark);
    if (trial->linearize) {
        double trace = 0;
        for (int i = 0; i < width; i++) {
            trace += window->curvature[i * width + i];
            for (int j = 0; j < i; j++)
                window->curvature[j * width + i] = window->curvature[i * width + j];
        }
        if (!isfinite(cost + trace)) // it then has no say in this step
            clear_model(window, width);
        for (int i = estimate->freedom_count; i < width; i++)
            window->feels[i - estimate->freedom_count] = window->curvature[i * (width + 1)] > 1;
    }
    cost += pull_to_guess(estimate, window, trial);
    return isnan(cost) ? INFINITY : cost;
}

double count_cells(const Window *window) {
    const Run *run = window->run;
    if (run->cells_before)
        return run->cells_before[window->first + window->count] - run->cells_before[window->first];
    double cells = 0;
    for (int cell = 0; cell < window->count * run->width; cell++)
        cells += !isnan(run->measured[(ptrdiff_t)window->first * run->width + cell]);
    return cells;
}
