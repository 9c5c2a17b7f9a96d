#include "fit/window.h"

#include "math/dense.h"
#include "model/reading.h"

static int list_freedoms(const Data *data, Freedom *freedoms) {
    const Scene *scene = data->scene;
    double size = 3 * larger(data->length, 0.1), brief = larger(0.1, data->interval);
    const double scales[FRAME_VECTORS] = {size, 3, size / brief, 5 / brief};
    int count = 0;
    for (int b = 0; b < scene->body_count; b++)
        for (int k = 0; scene->bodies[b].motion == MOTION_FREE && k < FRAME_SLOTS; k++) {
            int vector = k / 3, axis = k % 3;
            bool turns = vector % 2, in_plane = turns == (axis == 2);
            if ((!turns || scene->bodies[b].spins) && (scene->dimensions == 3 || in_plane))
                freedoms[count++] = (Freedom){b, vector, axis, scales[vector]};
        }
    return count;
}

bool estimate_create(const Context *context, Arena *arena, Data *data, const Unknowns *unknowns,
                     Estimate *estimate) {
    *estimate =
        (Estimate){.data = data,
                   .unknowns = unknowns,
                   .freedoms = ARENA_TAKE(arena, Freedom, FRAME_SLOTS * data->scene->body_count)};
    if (!estimate->freedoms)
        return false;
    estimate->freedom_count = list_freedoms(data, estimate->freedoms);
    return crew_create(context, data->scene, 0, &estimate->crew);
}

void estimate_free(Estimate *estimate) {
    crew_free(&estimate->crew);
}

bool window_create(Arena *arena, const Estimate *estimate, Run *run, int first, int count,
                   Window *window) {
    size_t width = (size_t)estimate_width(estimate);
    *window = (Window){.run = run,
                       .first = first,
                       .count = count,
                       .time = count ? run->time[first] : run_start(run),
                       .guess = ARENA_NEW(arena, Frame, estimate->data->scene->body_count),
                       .offset = ARENA_NEW(arena, double, estimate->freedom_count),
                       .cost = INFINITY,
                       .damping = 1e-4,
                       .gradient = ARENA_NEW(arena, double, width),
                       .curvature = ARENA_NEW(arena, double, width *width)};
    return window->guess && window->offset && window->gradient && window->curvature;
}

void window_copy(const Estimate *estimate, const Window *from, Window *to) {
    Window copy = *from;
    copy.guess =
        memcpy(to->guess, from->guess, (size_t)estimate->data->scene->body_count * sizeof(Frame));
    copy.offset =
        memcpy(to->offset, from->offset, (size_t)estimate->freedom_count * sizeof(double));
    copy.gradient = to->gradient;
    copy.curvature = to->curvature;
    *to = copy;
}

static bool no_memory(Worker *worker) {
    worker->out_of_memory = true;
    return FAIL_MEMORY(&worker->context);
}

bool window_clone(Worker *worker, const Estimate *estimate, const Window *from, Window *to) {
    if (!window_create(&worker->scratch, estimate, from->run, 0, 0, to))
        return no_memory(worker);
    window_copy(estimate, from, to);
    return true;
}

static bool set_numbers(Worker *worker, const Estimate *estimate, const Run *run,
                        const Trial *trial) {
    const Unknowns *unknowns = estimate->unknowns;
    Model *model = worker->simulation->model;
    for (NumberId id = 0; id < model->scene->number_count; id++)
        model->numbers[id] = real(run->numbers[id]);
    for (int b = 0; b < model->scene->body_count; b++)
        model->bodies[b].absent = run->absent[b];
    Slot slots = trial->linearize ? tangents_input(&worker->tangents, unknowns->free_count) : 0;
    if (trial->linearize && !slots)
        return no_memory(worker);
    for (int k = 0; k < unknowns->free_count; k++) {
        const Unknown *unknown = &unknowns->items[run->unknowns[k]];
        double value = unknown_value(unknown, trial->coordinates[run->unknowns[k]]);
        model->numbers[unknown->number] = (Real){value, slot_at(slots, k)};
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
    for (int k = 0; k < estimate->freedom_count;) {
        int body = estimate->freedoms[k].body;
        Slot slots = tape ? tangents_input(&worker->tangents, FRAME_SLOTS) : 0;
        if (tape && !slots)
            return no_memory(worker);
        Real3 moves[FRAME_VECTORS] = {0};
        for (; k < estimate->freedom_count && estimate->freedoms[k].body == body; k++) {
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
        worker->simulation->state.frames[body] =
            body_frame_from_origin(tape, &worker->simulation->model->bodies[body], origin);
    }
    return true;
}

bool window_start(Worker *worker, const Estimate *estimate, const Window *window,
                  const Trial *trial) {
    Simulation *simulation = worker->simulation;
    simulation->script = &window->run->script;
    simulation->differentiable = trial->linearize;
    simulation->tape = trial->linearize ? &worker->tangents.tape : NULL;
    if (trial->linearize)
        tangents_begin(&worker->tangents, estimate_width(estimate));
    if (!set_numbers(worker, estimate, window->run, trial))
        return false;
    worker->tangents.model = tape_mark(simulation->tape);
    simulation_reset(simulation, window->time);
    return (window->pinned || set_frames(worker, estimate, window, trial)) &&
           simulation_settle(&worker->context, simulation, window->seat, &worker->settling);
}

// The model's value less the measured one, by freedom; NaN where there is no measurement.
static Reading compare(const Simulation *simulation, const Signal *signal, const double *cells) {
    const Frame *frames = simulation->state.frames;
    if (signal->kind == SIGNAL_ORIENTATION) {
        if (isnan(cells[0]))
            return (Reading){{NAN, NAN, NAN, NAN}, 0};
        Rotation undo = rotation(quat_inverse(quat_from(cells)));
        Real3 turn = rotation_log(
            simulation->tape,
            rotation_compose(simulation->tape, frames[signal->body].pose.rotation, undo));
        return (Reading){{turn.value.x, turn.value.y, turn.value.z, NAN}, turn.slot};
    }
    Reading reading = signal_read(simulation->tape, simulation->model, frames, signal);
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

static double row_cost(Worker *worker, const Estimate *estimate, const Window *window,
                       const Trial *trial, int row) {
    const Run *run = window->run;
    double cost = 0;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        const double *cells =
            &(trial->bridged ? run->filled : run->measured)[run_cell(run, row, channel)];
        Reading reading = compare(worker->simulation, channel->signal, cells);
        if (trial->linearize && !tangents_sweep(&worker->tangents))
            return no_memory(worker), INFINITY;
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
            if (reading.slot && trial->linearize)
                add_residual(window, estimate_width(estimate),
                             tangents_of(&worker->tangents, reading.slot + c),
                             loss_weight(residual) / (noise * noise), reading.value[c]);
        }
        cost += (LOSS_NU + 1) * log(product);
    }
    return cost;
}

// A weak pull towards the first guess holds what the rows leave open.
static double add_pull(const Estimate *estimate, const Window *window, const Trial *trial) {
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
    if (!window_start(worker, estimate, window, trial))
        return INFINITY;
    double cost = 0;
    for (int row = window->first; row < window->first + window->count; row++) {
        if (!simulation_advance(&worker->context, simulation, window->run->time[row]))
            return INFINITY;
        if (trial->calm_rows && !simulation->impacts)
            *trial->calm_rows = row - window->first + 1;
        cost += row_cost(worker, estimate, window, trial, row);
        if (trial->linearize && !tangents_carry(&worker->tangents, simulation))
            return no_memory(worker), INFINITY;
    }
    return cost;
}

double window_cost(Worker *worker, const Estimate *estimate, const Window *window,
                   const Trial *trial) {
    int width = estimate_width(estimate);
    if (trial->linearize)
        clear_model(window, width);
    double cost = run_rows(worker, estimate, window, trial);
    if (trial->linearize) {
        double trace = 0;
        for (int i = 0; i < width; i++) {
            trace += window->curvature[i * width + i];
            for (int j = 0; j < i; j++)
                window->curvature[j * width + i] = window->curvature[i * width + j];
        }
        if (!isfinite(cost + trace)) // it then has no say in this step
            clear_model(window, width);
    }
    cost += add_pull(estimate, window, trial);
    return isnan(cost) ? INFINITY : cost;
}

double count_cells(const Window *window) {
    const Run *run = window->run;
    double cells = 0;
    for (int cell = 0; cell < window->count * run->width; cell++)
        cells += !isnan(run->measured[(ptrdiff_t)window->first * run->width + cell]);
    return cells;
}
