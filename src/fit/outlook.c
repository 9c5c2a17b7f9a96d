#include "fit/outlook.h"

#include "fit/recent_rows.h"
#include "math/dense.h"
#include "math/statistics.h"
#include "model/reading.h"

static const double NEGLIGIBLE = 0.04; // the chance of a variant that is not worth a run
// Of the impacts' scatter: that of a run's sliding friction.
static const double SLIDING_SHARE = 0.3;

// The noise of a few rows is poorly known, so each variant is judged at its own best noise.
static bool weigh_variants(Outlook *outlook) {
    Shooting *shooting = outlook->shooting;
    int count = outlook->variants->count;
    if (count < 2)
        return true;
    if (!variant_costs(shooting, outlook->variants, outlook->misfits))
        return false;
    for (int r = 0; r < shooting->estimate->data->run_count; r++) {
        double cells = 0;
        for (int w = outlook->first_windows[r]; w < outlook->first_windows[r + 1]; w++)
            cells += count_cells(&shooting->windows[w]);
        for (double *misfit = &outlook->misfits[r * count];
             misfit < &outlook->misfits[(r + 1) * count]; misfit++)
            *misfit = cells / 2 * log(*misfit + 1);
    }
    return true;
}

bool outlook_create(Shooting *shooting, const Variants *variants, const Horizon *horizons,
                    Outlook *outlook) {
    const Estimate *estimate = shooting->estimate;
    Data *data = estimate->data;
    Arena *arena = shooting->arena;
    bool estimates = !data->scene->recording.start_from_scene;
    *outlook = (Outlook){shooting,
                         variants,
                         horizons,
                         ARENA_NEW(arena, int, data->run_count + 1),
                         ARENA_TAKE(arena, Window, data->run_count),
                         ARENA_NEW(arena, double, data->run_count * variants->count)};
    if (!outlook->first_windows || !outlook->latest || !outlook->misfits)
        return FAIL_MEMORY(shooting->context);
    for (int r = 0; r < data->run_count; r++) {
        data->runs[r].has_windows = true;
        variants_blend(variants, variants->shares, data->runs[r].numbers);
    }
    if (!shooting_cover(shooting, true))
        return false;
    if (estimates)
        shooting_polish(shooting);
    for (int w = 0; w < shooting->count; w++)
        outlook->first_windows[shooting->windows[w].run - data->runs + 1] = w + 1;
    for (int r = 0; r < data->run_count; r++) {
        if (!window_create(arena, estimate, &data->runs[r], 0, 0, &outlook->latest[r]))
            return FAIL_MEMORY(shooting->context);
        window_copy(estimate, &shooting->windows[outlook->first_windows[r + 1] - 1],
                    &outlook->latest[r]);
    }
    if (estimates)
        keep_recent_rows(shooting, outlook->latest, data->run_count);
    return (weigh_variants(outlook) && !shooting->interrupted) || FAIL_MEMORY(shooting->context);
}

void outlook_chances(const Outlook *outlook, int run, double trust, double *chances) {
    const Variants *variants = outlook->variants;
    const double *misfits = &outlook->misfits[run * variants->count];
    double least = INFINITY, sum = 0;
    for (int v = 0; v < variants->count; v++)
        least = variants->shares[v] > 0 ? smaller(least, misfits[v]) : least;
    for (int v = 0; v < variants->count; v++)
        sum += chances[v] = variants->shares[v] * exp(-trust * larger(misfits[v] - least, 0));
    for (int v = 0; v < variants->count; v++)
        chances[v] /= sum;
}

double signal_distance(const Signal *signal, const double *a, const double *b) {
    if (signal->kind == SIGNAL_ORIENTATION) {
        double cosine = fabs(dense_dot(a, b, 4)) / sqrt(dense_dot(a, a, 4) * dense_dot(b, b, 4));
        return 2 * acos(cosine > 1 ? 1 : cosine);
    }
    double square = NAN;
    for (int c = 0; c < signal->width; c++) {
        double miss = signal->kind == SIGNAL_ANGLE ? remainder(a[c] - b[c], 2 * M_PI) : a[c] - b[c];
        square = isnan(miss) ? square : miss * miss + (isnan(square) ? 0 : square);
    }
    return sqrt(square);
}

static void run_on(Worker *worker, const Outlook *outlook, int run, const Window *start, Luck luck,
                   Cells4 *trace) {
    const Estimate *estimate = outlook->shooting->estimate;
    const Signals *signals = &estimate->data->signals;
    const Horizon *horizon = &outlook->horizons[run];
    Simulation *simulation = worker->simulation;
    bool runs = window_start(worker, estimate, start, &(Trial){.offset = start->offset});
    for (int row = start->first; runs && row < start->first + start->count; row++)
        runs = simulation_advance(&worker->context, simulation, start->run->time[row]);
    simulation->luck = luck;
    for (int k = 0; k < horizon->count; k++) {
        runs = runs && simulation_advance(&worker->context, simulation, horizon->times[k]);
        for (int s = 0; s < signals->count; s++, trace++) {
            Reading reading = {{NAN, NAN, NAN, NAN}, 0};
            if (runs && !signal_is_input(&signals->items[s]))
                reading = signal_read(NULL, simulation->model, simulation->state.frames,
                                      &simulation->state.nodes, &signals->items[s]);
            memcpy(*trace, reading.value, sizeof *trace);
        }
    }
}

void outlook_trace(Worker *worker, const Outlook *outlook, int run, Cells4 *trace) {
    run_on(worker, outlook, run, &outlook->latest[run], NO_LUCK, trace);
}

// The latest state, as these weights of the variants would have it.
static bool start_of_blend(Worker *worker, const Outlook *outlook, int run, const double *weights,
                           Window *start) {
    const Estimate *estimate = outlook->shooting->estimate;
    if (!window_detach(worker, estimate, &outlook->latest[run], start))
        return false;
    variants_blend(outlook->variants, weights, start->run->numbers);
    start->damping = 1e-6;
    refine_start(worker, estimate, start, 1, 0, false);
    return true;
}

// The likely variants, and after them the blend of all.
typedef struct {
    int count;
    Window starts[MOST_VARIANTS + 1];
    Cells4 *traces[MOST_VARIANTS + 1];
    double chances[MOST_VARIANTS + 1];
} Candidates;

static bool add_candidate(Worker *worker, const Outlook *outlook, int run, const double *weights,
                          double chance, Candidates *candidates) {
    int k = candidates->count++;
    candidates->chances[k] = chance;
    candidates->traces[k] = ARENA_TAKE(&worker->scratch, Cells4, trace_size(outlook, run));
    if (!candidates->traces[k])
        return worker_lacks_memory(worker);
    if (!start_of_blend(worker, outlook, run, weights, &candidates->starts[k]))
        return false;
    run_on(worker, outlook, run, &candidates->starts[k], NO_LUCK, candidates->traces[k]);
    return true;
}

// Adds each candidate's expected distance from the truth in one signal, over the usual distance
// between variants. The truth strays from its variant's run too, which favours the middle.
static void add_losses(const Signals *signals, int s, int rows, const Candidates *candidates,
                       double *losses) {
    double distances[MOST_VARIANTS + 1][MOST_VARIANTS + 1] = {0}, usual = 1e-12;
    for (int a = 0; a < candidates->count; a++)
        for (int b = 0; b < a; b++) {
            for (ptrdiff_t at = s; at < (ptrdiff_t)rows * signals->count; at += signals->count) {
                double distance = signal_distance(&signals->items[s], candidates->traces[a][at],
                                                  candidates->traces[b][at]);
                distances[b][a] = distances[a][b] += isnan(distance) ? 0 : distance;
            }
            usual += 2 * distances[a][b] / (candidates->count * (candidates->count - 1));
        }
    for (int a = 0; a < candidates->count; a++)
        for (int b = 0; b < candidates->count; b++)
            losses[a] += candidates->chances[b] * hypot(distances[a][b] / usual, 0.4);
}

void outlook_commit(Worker *worker, const Outlook *outlook, int run) {
    const Estimate *estimate = outlook->shooting->estimate;
    const Signals *signals = &estimate->data->signals;
    const Variants *variants = outlook->variants;
    double chances[MOST_VARIANTS], losses[MOST_VARIANTS + 1] = {0};
    Candidates candidates = {0};
    if (variants->count < 2)
        return;
    outlook_chances(outlook, run, variants->trust, chances);
    for (int v = 0; v < variants->count; v++) {
        double only[MOST_VARIANTS] = {0};
        only[v] = 1;
        if (chances[v] > NEGLIGIBLE &&
            !add_candidate(worker, outlook, run, only, chances[v], &candidates))
            return;
    }
    if (candidates.count != 1 && !add_candidate(worker, outlook, run, chances, 0, &candidates))
        return;
    for (int s = 0; s < signals->count; s++)
        if (signal_is_pose(&signals->items[s]))
            add_losses(signals, s, outlook->horizons[run].count, &candidates, losses);
    int best = candidates.count - 1;
    for (int k = 0; k < candidates.count; k++)
        best = losses[k] < losses[best] ? k : best;
    Run *own = outlook->latest[run].run;
    memcpy(own->numbers, candidates.starts[best].run->numbers,
           (size_t)estimate->data->scene->number_count * sizeof(double));
    window_copy(estimate, &candidates.starts[best], &outlook->latest[run]);
    outlook->latest[run].run = own;
    for (int w = outlook->first_windows[run]; w < outlook->first_windows[run + 1]; w++)
        if (outlook->shooting->windows[w].time == outlook->latest[run].time)
            window_copy(estimate, &outlook->latest[run], &outlook->shooting->windows[w]);
        else
            refine_start(worker, estimate, &outlook->shooting->windows[w], 1, 0, false);
}

static void draw_numbers(const Scene *scene, const Scatter *scatter, Random *random,
                         double *numbers) {
    double normals[MOST_SCATTERED];
    for (int k = 0; k < scatter->number_count; k++)
        normals[k] = random_normal(random);
    for (int k = 0; k < scatter->number_count; k++) {
        NumberId id = scatter->numbers[k];
        const Number *number = &scene->numbers[id];
        double change = dense_dot(&scatter->loadings[k * scatter->number_count], normals,
                                  scatter->number_count);
        if (id)
            numbers[id] = clamp(number->domain == DOMAIN_POSITIVE ? numbers[id] * exp(change)
                                                                  : numbers[id] + change,
                                number->min, number->max);
    }
}

// With the curvature L L', L'^-1 times standard normals has its inverse as their covariance.
static void draw_start(const double *factor, int n, double scale, Random *random, double *offset,
                       double *change) {
    for (int i = 0; i < n; i++)
        change[i] = scale * random_normal(random);
    for (int i = n - 1; i >= 0; i--) {
        change[i] /= factor[i * n + i];
        for (int j = 0; j < i; j++)
            change[j] -= factor[i * n + j] * change[i];
        offset[i] += change[i];
    }
}

// A single row that measures the whole state is exact.
static double *start_factor(Worker *worker, const Estimate *estimate, const Window *latest) {
    int n = estimate->freedom_count;
    double *factor = ARENA_TAKE(&worker->scratch, double, n *n);
    Window copy;
    if (!factor || !window_clone(worker, estimate, latest, &copy))
        return worker_lacks_memory(worker), NULL;
    bool known = has_free_start(estimate, &copy) && copy.count > 1 &&
                 isfinite(window_cost(worker, estimate, &copy,
                                      &(Trial){.offset = copy.offset, .linearize = true})) &&
                 factor_start(estimate, &copy, 0, 1, factor);
    return known ? factor : NULL;
}

// The variants take turns by their chances, so that few samples hold them in proportion.
void outlook_sample(Worker *worker, const Outlook *outlook, int run, const Scatter *scatter,
                    int count, Cells4 *traces) {
    const Estimate *estimate = outlook->shooting->estimate;
    const double *factor = start_factor(worker, estimate, &outlook->latest[run]);
    double chances[MOST_VARIANTS],
        *change = ARENA_TAKE(&worker->scratch, double, estimate->freedom_count);
    Random random = random_stream(outlook->shooting->context->seed, (uint64_t)run);
    double turn = random_uniform(&random, 0, 1);
    worker->out_of_memory |= !change;
    outlook_chances(outlook, run, outlook->variants->trust, chances);
    for (int k = 0; k < count && !worker->out_of_memory; k++) {
        ArenaMark mark = arena_mark(&worker->scratch);
        double only[MOST_VARIANTS] = {0}, left = fmod(turn + k * (sqrt(5) - 1) / 2, 1);
        int v = 0;
        while (v + 1 < outlook->variants->count && (left -= chances[v]) >= 0)
            v++;
        only[v] = 1;
        Window start;
        if (!window_detach(worker, estimate, &outlook->latest[run], &start))
            return;
        variants_blend(outlook->variants, only, start.run->numbers);
        draw_numbers(estimate->data->scene, scatter, &random, start.run->numbers);
        if (factor) {
            start.damping = 1e-6;
            refine_start(worker, estimate, &start, 1, 0, false);
            draw_start(factor, estimate->freedom_count, scatter->start, &random, start.offset,
                       change);
        }
        double sliding = exp(SLIDING_SHARE * scatter->impacts * random_normal(&random));
        run_on(worker, outlook, run, &start,
               (Luck){sliding, scatter->impacts, {random_bits(&random)}},
               &traces[(size_t)k * trace_size(outlook, run)]);
        arena_release(&worker->scratch, mark);
    }
}

// Of n samples and one more, each rank is as likely, so the k-th stands at k / (n + 1).
double sample_quantile(double *values, int count, double chance) {
    int known = 0;
    for (int k = 0; k < count; k++)
        if (!isnan(values[k])) {
            double value = values[k];
            values[k] = values[known];
            values[known++] = value;
        }
    if (known < 2)
        return known ? values[0] : NAN;
    double rank = clamp(chance * (known + 1) - 1, 0, known - 1),
           below = smaller(floor(rank), known - 2);
    double low = order_statistic(values, (size_t)known, (size_t)below);
    return low + (rank - below) * (order_statistic(values, (size_t)known, (size_t)below + 1) - low);
}
