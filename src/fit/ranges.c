#include "fit/ranges.h"

// Of the largest spread of its kind: a quantity that hardly varies must not be blown up.
static const double LEAST_SPREAD = 0.1;

// What is noted of one learned part at each row: its places, its rates, the rates of its places,
// and a measure of its energy. Rows that could not be simulated are NaN.
typedef struct {
    const Shooting *shooting;
    const Learned *learned;
    size_t *first_rows; // [window + 1]
    double *table;
    int width;
} Sample;

// For a term, twice the kinetic energy of a kilogram; for an abstract body, its squared inputs.
static double energy_measure(const Simulation *simulation, const Learned *learned) {
    const Model *model = simulation->model;
    double sum = 0, mass = 0;
    for (int cursor = 0, b; (b = learned_next_body(model->scene, learned, &cursor)) != WORLD;) {
        double input = simulation->inputs[b].force.value.z + simulation->inputs[b].torque.value.z;
        mass += model->bodies[b].mass.value;
        sum += learned->is_abstract
                   ? input * input
                   : 2 * body_kinetic_energy(&model->bodies[b], &simulation->state.frames[b]);
    }
    return sum / mass;
}

static void sample_job(Worker *worker, int item, void *shared) {
    const Sample *sample = shared;
    const Estimate *estimate = sample->shooting->estimate;
    const Window *window = &sample->shooting->windows[item];
    const Learned *learned = sample->learned;
    Simulation *simulation = worker->simulation;
    const LearnedModel *own = learned_model(simulation->model, learned);
    Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = window->offset};
    double *cell = &sample->table[sample->first_rows[item] * (size_t)sample->width];
    for (int k = 0; k < window->count * sample->width; k++)
        cell[k] = NAN;
    if (!window_start(worker, estimate, window, &trial))
        return;
    for (int row = window->first; row < window->first + window->count; row++) {
        if (!simulation_advance(&worker->context, simulation, window->run->time[row]))
            return;
        learned_observe(NULL, simulation->model, learned, simulation->state.frames);
        for (int k = 0; k < learned->places.count; k++)
            *cell++ = own->places[k].value.value;
        for (int k = 0; k < learned->rates.count; k++)
            *cell++ = own->rates[k].value.value;
        for (int k = 0; k < learned->places.count; k++)
            *cell++ = coordinate_rate(NULL, &own->places[k], simulation->state.frames).value;
        *cell++ = energy_measure(simulation, learned);
    }
}

typedef struct {
    double mean, direction;   // the second is the mean of angles
    double spread, low, high; // about the centre
} Summary;

static Summary summarise(const Sample *sample, int column, double center, bool wraps) {
    Summary summary = {0};
    double count = 0, sine = 0, cosine = 0;
    for (size_t row = 0; row < sample->first_rows[sample->shooting->count]; row++) {
        double value = sample->table[row * (size_t)sample->width + (size_t)column];
        double offset = wraps ? remainder(value - center, 2 * M_PI) : value - center;
        if (!isfinite(value))
            continue;
        summary.low = count ? smaller(summary.low, offset) : offset;
        summary.high = count ? larger(summary.high, offset) : offset;
        summary.mean += value;
        summary.spread += offset * offset;
        sine += wraps ? sin(value) : 0;
        cosine += wraps ? cos(value) : 0;
        count++;
    }
    summary.mean /= larger(count, 1);
    summary.spread = sqrt(summary.spread / larger(count, 1));
    summary.direction = atan2(sine, cosine);
    return summary;
}

static bool is_periodic(const Learned *learned, int column) {
    return column < learned->places.count && learned->places.kinds[column] == INPUT_ANGLE;
}

static void limit_spreads(const Quantities *quantities, Scale *scales) {
    double largest[INPUT_KINDS] = {0};
    for (int k = 0; k < quantities->count; k++)
        largest[quantities->kinds[k]] = larger(largest[quantities->kinds[k]], scales[k].spread);
    for (int k = 0; k < quantities->count; k++) {
        double least = LEAST_SPREAD * largest[quantities->kinds[k]];
        scales[k].spread = least > 1e-12 ? larger(scales[k].spread, least) : 1;
    }
}

static void set_scales(const Sample *sample, double *weights) {
    const Learned *learned = sample->learned;
    Scale *scales = (Scale *)&weights[learned->places.scales];
    int places = learned->places.count, rates = learned->rates.count;
    for (int k = 0; k < places + rates; k++) {
        bool wraps = is_periodic(learned, k);
        Summary plain = summarise(sample, k, 0, wraps);
        double center = k >= places ? 0 : wraps ? plain.direction : plain.mean;
        Summary about = summarise(sample, k, center, wraps);
        scales[k] = (Scale){center, about.spread, about.low, about.high};
    }
    limit_spreads(&learned->places, scales);
    limit_spreads(&learned->rates, &scales[places]);
    double frequency = 0, reach = 0;
    for (int k = 0; k < places; k++) {
        frequency +=
            summarise(sample, places + rates + k, 0, false).spread / scales[k].spread / places;
        reach += scales[k].spread / places;
    }
    double energy = summarise(sample, sample->width - 1, 0, false).mean;
    energy = learned->is_abstract ? reach * sqrt(energy) : energy;
    *(Gauge *)&weights[learned->gauge] =
        (Gauge){STAGE_MEASURED, energy > 0 ? energy : 1, frequency > 0 ? frequency : 1};
}

static void widen_ranges(const Sample *sample, double *weights) {
    const Learned *learned = sample->learned;
    Scale *scales = (Scale *)&weights[learned->places.scales];
    for (int k = 0; k < learned->places.count + learned->rates.count; k++) {
        Summary about = summarise(sample, k, scales[k].center, is_periodic(learned, k));
        scales[k].low = smaller(scales[k].low, about.low);
        scales[k].high = larger(scales[k].high, about.high);
    }
}

static bool measure_part(Shooting *shooting, const Learned *learned) {
    Sample sample = {shooting, learned, ARENA_NEW(shooting->arena, size_t, shooting->count + 1),
                     .width = 2 * learned->places.count + learned->rates.count + 1};
    if (!sample.first_rows)
        return false;
    for (int w = 0; w < shooting->count; w++)
        sample.first_rows[w + 1] = sample.first_rows[w] + (size_t)shooting->windows[w].count;
    sample.table = ARENA_TAKE(shooting->arena, double,
                              sample.first_rows[shooting->count] * (size_t)sample.width);
    Crew unhurried = shooting->estimate->crew;
    unhurried.deadline = INFINITY;
    if (!sample.table || !crew_run(&unhurried, shooting->count, sample_job, &sample))
        return false;
    double *weights = shooting->estimate->unknowns->weights;
    if (learned_gauge(learned, weights)->stage == STAGE_UNTRAINED)
        set_scales(&sample, weights);
    else
        widen_ranges(&sample, weights);
    return true;
}

bool measure_ranges(Shooting *shooting) {
    const Scene *scene = shooting->estimate->data->scene;
    bool measured = true;
    for (int k = 0; measured && shooting->count && k < scene->learned_count; k++) {
        ArenaMark mark = arena_mark(shooting->arena);
        measured = measure_part(shooting, &scene->learned[k]);
        arena_release(shooting->arena, mark);
    }
    return measured || shooting_lacks_memory(shooting);
}
