#include "fit/predict.h"

#include "fit/samples.h"
#include "math/statistics.h"
#include "step/output.h"

enum { MOST_APPENDED_ROWS = 100000000 };

// The usual time between a trajectory's rows; for a single row, that of all the trajectories.
static double row_interval(const Data *data, const Run *run, double *scratch) {
    const Trajectory *trajectory = run->trajectory;
    size_t count = trajectory->row_count - 1;
    if (!count)
        return data->scene->recording.rate > 0 ? 1 / data->scene->recording.rate : data->interval;
    for (size_t k = 0; k < count; k++)
        scratch[k] = run->recording->time[trajectory->rows[k + 1]] -
                     run->recording->time[trajectory->rows[k]];
    double median = quantile(scratch, count, 0.5), sum = 0, usual = 0;
    for (size_t k = 0; k < count; k++) // the mean of those near it undoes rounded time stamps
        if (fabs(scratch[k] - median) < 0.1 * median) {
            sum += scratch[k];
            usual++;
        }
    return sum / usual;
}

static bool copy_rows(const Recording *input, int r, const size_t *places, double interval,
                      Recording *output) {
    const Trajectory *from = &input->trajectories[r];
    size_t last = from->rows[from->row_count - 1],
           count = from->row_count + places[last + 1] - places[last] - 1;
    Trajectory *to = &output->trajectories[r];
    *to = (Trajectory){arena_format(&output->arena, "%s", from->label),
                       ARENA_TAKE(&output->arena, size_t, count), count};
    for (size_t k = 0; to->rows && k < count; k++) {
        size_t beyond = k < from->row_count ? 0 : k - from->row_count + 1;
        size_t row = beyond ? last : from->rows[k];
        to->rows[k] = places[row] + beyond;
        output->time[to->rows[k]] = input->time[row] + (double)beyond * interval;
    }
    return to->label && to->rows;
}

// The input's rows in their order, with each trajectory's new rows after its last.
static bool lay_out_rows(Context *context, Arena *arena, const Data *data, double duration,
                         Recording **output) {
    const Recording *input = data->runs->recording;
    double *intervals = ARENA_TAKE(arena, double, data->run_count);
    double *scratch = ARENA_TAKE(arena, double, input->row_count);
    size_t *places = ARENA_NEW(arena, size_t, input->row_count + 1);
    if (!intervals || !scratch || !places)
        return FAIL_MEMORY(context);
    double appended = 0;
    for (int r = 0; r < data->run_count; r++) {
        const Trajectory *trajectory = &input->trajectories[r];
        intervals[r] = row_interval(data, &data->runs[r], scratch);
        double more = fabs(ceil(duration / intervals[r] - 1e-2));
        appended += more;
        if (appended > MOST_APPENDED_ROWS)
            return FAIL_INPUT(context, "a duration of %g s adds over %d rows; ask for less",
                              duration, MOST_APPENDED_ROWS);
        places[trajectory->rows[trajectory->row_count - 1] + 1] = (size_t)more;
    }
    for (size_t row = 0; row < input->row_count; row++)
        places[row + 1] += places[row] + 1;
    *output = recording_create(places[input->row_count], input->trajectory_count);
    if (!*output)
        return FAIL_MEMORY(context);
    (*output)->labelled = input->labelled;
    for (int r = 0; r < data->run_count; r++)
        if (!copy_rows(input, r, places, intervals[r], *output))
            return FAIL_MEMORY(context);
    return true;
}

typedef struct {
    const Outlook *outlook;
    Recording *recording;
    Output output;
    double *predicted;
    bool *failed;  // [run]
    Stray *strays; // [run]
} Prediction;

static bool start_at(Worker *worker, const Estimate *estimate, const Window *window) {
    return window_start(worker, estimate, window, &(Trial){.offset = window->offset});
}

// Rows before the first measurement get a start of their own, which cannot spoil the later state.
static bool start_run(Worker *worker, const Estimate *estimate, const Window *first) {
    Window lead;
    if (!window_clone(worker, estimate, first, &lead))
        return false;
    lead.time = run_start(first->run);
    for (long rows = 4; lead.time < first->time; rows *= 4) {
        lead.count = (int)smaller((double)rows, first->count);
        refine_start(worker, estimate, &lead, 12, 0, false);
        if (lead.count == first->count)
            break;
    }
    return start_at(worker, estimate, &lead);
}

// Starts a window in the middle of a trajectory. The energy that the new state adds counts as work.
static bool take_over(Worker *worker, const Estimate *estimate, const Window *window) {
    Simulation *simulation = worker->simulation;
    State before = simulation->state;
    Energy old, new;
    if (!simulation_energy(simulation, &old))
        return FAIL_MEMORY(&worker->context);
    if (!start_at(worker, estimate, window))
        return false;
    if (!simulation_energy(simulation, &new))
        return FAIL_MEMORY(&worker->context);
    simulation->state.dissipated = before.dissipated;
    simulation->state.work =
        before.work + (new.kinetic - old.kinetic) + (new.potential - old.potential);
    return true;
}

static bool write_run(Worker *worker, const Prediction *prediction, int r) {
    const Outlook *outlook = prediction->outlook;
    const Estimate *estimate = outlook->shooting->estimate;
    const Window *window = &outlook->shooting->windows[outlook->first_windows[r]];
    const Window *end = &outlook->shooting->windows[outlook->first_windows[r + 1]];
    const Window *latest = &outlook->latest[r];
    const Trajectory *trajectory = &prediction->recording->trajectories[r];
    const Run *run = window->run;
    Simulation *simulation = worker->simulation;
    simulation->keeps_ledger = prediction->output.ledger[0];
    simulation->watches_ranges = true;
    if (!start_run(worker, estimate, window))
        return false;
    end = window->pinned ? window + 1 : end;
    bool is_cut = !window->pinned && latest->time > end[-1].time;
    for (size_t k = 0; k < trajectory->row_count; k++) {
        size_t row = trajectory->rows[k];
        double time = prediction->recording->time[row];
        if (!simulation_advance(&worker->context, simulation, time))
            return false;
        if (window < end && time == window->time && !take_over(worker, estimate, window++))
            return false;
        if (is_cut && time == latest->time && !take_over(worker, estimate, latest))
            return false;
        if (!output_store(&prediction->output, simulation, row))
            return FAIL_MEMORY(&worker->context);
        prediction->predicted[row] = !run->count || time > run->time[run->count - 1];
    }
    prediction->strays[r] = simulation->stray;
    return true;
}

static void write_job(Worker *worker, int item, void *shared) {
    const Prediction *prediction = shared;
    outlook_commit(worker, prediction->outlook, item);
    prediction->failed[item] = !write_run(worker, prediction, item);
}

static void warn_of_strays(Context *context, const Data *data, const Stray *strays) {
    int count = 0;
    for (int r = 0; r < data->run_count; r++)
        if (strays[r].learned && !count++)
            warn_of_stray(context, data->scene, strays[r],
                          data->runs->recording->labelled ? data->runs[r].trajectory->label : NULL);
    if (count > 1)
        context_warn(context, "%d of the %d trajectories leave a trained range", count,
                     data->run_count);
}

// The rows of each trajectory after its last measured one.
static Horizon *list_horizons(Arena *arena, const Data *data, const Recording *output) {
    Horizon *horizons = ARENA_NEW(arena, Horizon, data->run_count);
    double *times = ARENA_TAKE(arena, double, output->row_count);
    for (int r = 0; horizons && times && r < data->run_count; r++) {
        const Run *run = &data->runs[r];
        const Trajectory *trajectory = &output->trajectories[r];
        horizons[r].times = times;
        for (size_t k = 0; k < trajectory->row_count; k++) {
            double time = output->time[trajectory->rows[k]];
            if (!run->count || time > run->time[run->count - 1])
                times[horizons[r].count++] = time;
        }
        times += horizons[r].count;
    }
    return times ? horizons : NULL;
}

static bool write_runs(Context *context, Arena *arena, const Outlook *outlook, bool energy,
                       Recording *recording) {
    Shooting *shooting = outlook->shooting;
    const Data *data = shooting->estimate->data;
    Prediction prediction = {outlook, recording, .failed = ARENA_NEW(arena, bool, data->run_count),
                             .strays = ARENA_NEW(arena, Stray, data->run_count)};
    if (!prediction.failed || !prediction.strays ||
        !output_create(recording, data->scene, &data->signals, data->runs->recording, energy,
                       &prediction.output))
        return FAIL_MEMORY(context);
    prediction.predicted = recording_add_column(recording, "predicted");
    if (!prediction.predicted || !shooting_run(shooting, data->run_count, write_job, &prediction))
        return FAIL_MEMORY(context);
    Worker *worker = shooting->estimate->crew.workers;
    for (int r = 0; r < data->run_count; r++)
        if (prediction.failed[r] && !write_run(worker, &prediction, r)) {
            context_set_error(context, worker->context.status, "trajectory %s: %s",
                              data->runs[r].trajectory->label, worker->context.message);
            return false;
        }
    warn_of_untrained(context, data->scene);
    warn_of_strays(context, data, prediction.strays);
    return true;
}

static void warn_if_nothing_is_left(Context *context, const Recording *input,
                                    const Recording *output) {
    const double *predicted = recording_column(output, "predicted");
    for (size_t row = 0; row < output->row_count; row++)
        if (predicted[row] > 0)
            return;
    context_warn(context,
                 "%s: every row is measured, so none is predicted; hide later rows with --observe, "
                 "or add rows with --duration",
                 input->path);
}

Recording *predict_recording(Context *context, const Scene *scene, const Recording *recording,
                             const PredictOptions *options) {
    Arena arena = {0};
    Data data;
    double no_coordinates;
    Unknowns none = {.coordinates = &no_coordinates, .weights = scene->weights};
    Estimate estimate = {0};
    Shooting shooting = {0};
    Recording *output = NULL;
    bool done =
        data_create(context, &arena, scene, &recording, 1, options->observe, &data) &&
        lay_out_rows(context, &arena, &data, options->duration, &output) &&
        (estimate_create(context, &arena, &data, &none, &estimate) || FAIL_MEMORY(context)) &&
        (shooting_create(context, &arena, &estimate, &shooting) || FAIL_MEMORY(context));
    const Horizon *horizons = done ? list_horizons(&arena, &data, output) : NULL;
    Outlook outlook;
    shooting.progress[1] = 0.8;
    done = done && (horizons || FAIL_MEMORY(context)) &&
           outlook_create(&shooting, &scene->variants, horizons, &outlook) &&
           write_runs(context, &arena, &outlook, options->energy, output) &&
           (!options->samples || add_samples(&outlook, options->samples, output) ||
            FAIL_MEMORY(context));
    if (done) {
        warn_if_nothing_is_left(context, recording, output);
    } else {
        recording_free(output);
        output = NULL;
    }
    estimate_free(&estimate);
    arena_free(&arena);
    return output;
}
