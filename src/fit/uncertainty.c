// Two estimates of each variance, of which the larger counts. One trusts the model: the inverse
// curvature, widened where residuals follow one another. The other trusts only that trajectories
// are independent: the spread of their separate pulls on the estimate.
#include "fit/uncertainty.h"

#include "fit/errand.h"
#include "fit/normal_equations.h"
#include "math/dense.h"
#include "math/statistics.h"

// With its diagonal scaled to one, a curvature below this is rounding.
static const double FLAT = 1e-10;
enum { FEWEST_RUNS_TO_RESAMPLE = 5, MOST_NAMED = 4 };

typedef struct {
    const Shooting *shooting;
    int n;
    double *scales;    // [unknown]: the root of its curvature with every start state held
    double *vectors;   // [n][n]: eigenvectors of the scaled curvature
    double *values;    // [n]
    double *pulls;     // [run][free number]: each run's gradient
    double *scratch;   // [n]
    double efficiency; // variance over inverse curvature, for this loss and these residuals
    double softness;   // Gauss-Newton curvature over true curvature
    double memory;     // how many neighbouring residuals are worth one independent one
    double cells;
} Analysis;

const char *unknown_name(Arena *arena, const Scene *scene, const Unknown *unknown) {
    const char *name = scene->numbers[unknown->number].name;
    return unknown->group ? arena_format(arena, "%s[%s]", name, unknown->group)
                          : arena_format(arena, "%s", name);
}

enum { WEIGHTS, SLOPES, SQUARES, PRODUCTS, CELLS, SUM_COUNT };

static void sum_residuals(const Data *data, const Window *window, double *sums) {
    const Run *run = window->run;
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++)
        for (int c = 0; c < channel->signal->width; c++) {
            double previous = 0, noise = data->noise[channel->index][c];
            for (int row = window->first; row < window->first + window->count; row++) {
                double r = run->residual[run_cell(run, row, channel) + (size_t)c] / noise;
                if (isnan(r))
                    continue;
                double weight = loss_weight(r), influence = weight * r;
                sums[WEIGHTS] += weight;
                sums[SLOPES] += weight * (LOSS_NU - r * r) / (LOSS_NU + r * r);
                sums[SQUARES] += influence * influence;
                sums[PRODUCTS] += influence * previous;
                previous = influence;
                sums[CELLS]++;
            }
        }
}

static void study_residuals(Analysis *analysis, const double *sums) {
    double weights = sums[WEIGHTS], slopes = larger(sums[SLOPES], 0.3 * weights),
           squares = sums[SQUARES], count = sums[CELLS];
    double correlation = squares > 0 ? clamp(sums[PRODUCTS] / squares, 0, 0.98) : 0;
    analysis->cells = count;
    analysis->softness = count ? weights / slopes : 1;
    analysis->efficiency = count ? larger(1, squares * weights / (slopes * slopes)) : 1;
    analysis->memory = (1 + correlation) / (1 - correlation);
}

// Its sums, each free number's curvature with the start state held, and its reduced model.
static bool study_window(const Shooting *shooting, const Window *window, double *row) {
    const Estimate *estimate = shooting->estimate;
    int width = estimate_width(estimate), free_count = estimate->unknowns->free_count;
    ArenaMark mark = arena_mark(shooting->arena);
    Response response; // without the pull towards first guesses, which is no evidence
    if (!find_response(shooting->arena, estimate, window, 0, 1e-6, &response))
        return false;
    sum_residuals(estimate->data, window, row);
    for (int k = 0; k < free_count; k++)
        row[SUM_COUNT + k] = window->curvature[(estimate->freedom_count + k) * (width + 1)];
    reduce_model(estimate, window, &response, &row[SUM_COUNT + free_count]);
    arena_release(shooting->arena, mark);
    return true;
}

static bool study_windows(Analysis *analysis, double *curvature) {
    const Shooting *shooting = analysis->shooting;
    const Estimate *estimate = shooting->estimate;
    int free_count = estimate->unknowns->free_count;
    ptrdiff_t size = SUM_COUNT + free_count + reduced_size(estimate);
    ArenaMark mark = arena_mark(shooting->arena);
    double *table = ARENA_NEW(shooting->arena, double, shooting->count *size),
           sums[SUM_COUNT] = {0};
    if (!table)
        return false;
    for (int w = 0; w < shooting->count; w++)
        if (!shooting->windows[w].run->is_away &&
            !study_window(shooting, &shooting->windows[w], &table[w * size]))
            return false;
    shooting_complete_table(shooting, table, (int)size);
    for (int w = 0; w < shooting->count; w++) {
        const Run *run = shooting->windows[w].run;
        const double *row = &table[w * size], *reduced = &row[SUM_COUNT + free_count];
        add_reduced_model(estimate, &shooting->windows[w], reduced, NULL, curvature);
        for (int k = 0; k < SUM_COUNT; k++)
            sums[k] += row[k];
        for (int k = 0; k < free_count; k++) {
            analysis->scales[run->unknowns[k]] += row[SUM_COUNT + k];
            analysis->pulls[(run - estimate->data->runs) * free_count + k] += reduced[k];
        }
    }
    study_residuals(analysis, sums);
    arena_release(shooting->arena, mark);
    return true;
}

static bool decompose(Analysis *analysis, const double *curvature) {
    const Estimate *estimate = analysis->shooting->estimate;
    int n = analysis->n;
    for (int i = 0; i < n; i++) {
        double scale =
            unknown_scale(&estimate->unknowns->items[i], estimate->unknowns->coordinates[i]);
        analysis->scales[i] = sqrt(larger(analysis->scales[i], 1e-4 / (scale * scale)));
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            analysis->vectors[(ptrdiff_t)i * n + j] =
                curvature[(ptrdiff_t)i * n + j] / (analysis->scales[i] * analysis->scales[j]);
    return symmetric_eigen(analysis->vectors, n, analysis->values);
}

// Row i of the inverse curvature, leaving out flat directions.
static void inverse_row(const Analysis *analysis, int i, double *row) {
    int n = analysis->n;

    memset(row, 0, (size_t)n * sizeof(double));
    for (int k = 0; k < n; k++) {
        const double *vector = &analysis->vectors[(ptrdiff_t)k * n];
        if (analysis->values[k] < FLAT)
            continue;
        double factor = vector[i] / (analysis->values[k] * analysis->scales[i]);
        for (int j = 0; j < n; j++)
            row[j] += factor * vector[j];
    }
    for (int j = 0; j < n; j++)
        row[j] /= analysis->scales[j];
}

// How far unknown i goes along the flat directions, each followed until some unknown has changed by
// its own size.
static double flat_drift(const Analysis *analysis, int i) {
    const Unknowns *unknowns = analysis->shooting->estimate->unknowns;
    double drift = 0;
    for (int k = 0; k < analysis->n && analysis->values[k] < FLAT; k++) {
        const double *vector = &analysis->vectors[(ptrdiff_t)k * analysis->n];
        double lead = 0;
        for (int j = 0; j < analysis->n; j++)
            lead = larger(lead, fabs(vector[j]) / analysis->scales[j] /
                                    unknown_scale(&unknowns->items[j], unknowns->coordinates[j]));
        drift = hypot(drift, vector[i] / analysis->scales[i] / lead);
    }
    return drift;
}

static double half_width(const Analysis *analysis, int i, const double *inverse) {
    const Estimate *estimate = analysis->shooting->estimate;
    const Data *data = estimate->data;
    int free_count = estimate->unknowns->free_count, runs = 0;
    double spread = 0;
    for (int r = 0; r < data->run_count; r++) {
        double pull = 0;
        for (int k = 0; k < free_count; k++) {
            pull +=
                inverse[data->runs[r].unknowns[k]] * analysis->pulls[(ptrdiff_t)r * free_count + k];
            runs += data->runs[r].has_windows && data->runs[r].unknowns[k] == i;
        }
        spread += pull * pull;
    }
    double spare =
        analysis->cells - analysis->shooting->count * estimate->freedom_count - analysis->n;
    double trusting = student_95(larger(spare, 3)) * sqrt(analysis->efficiency * inverse[i]);
    if (runs < FEWEST_RUNS_TO_RESAMPLE)
        return larger(trusting * sqrt(analysis->memory),
                      student_95(larger(spare, 3)) * sqrt(spread));
    return larger(trusting,
                  student_95(runs - 1) * analysis->softness * sqrt(spread * runs / (runs - 1)));
}

// Names the unknowns that move with this one along flat, or the flattest, directions.
static const char *explain(const Analysis *analysis, Arena *texts, int i, bool flat) {
    const Estimate *estimate = analysis->shooting->estimate;
    const Unknowns *unknowns = estimate->unknowns;
    int n = analysis->n, named = 0;
    if (!analysis->shooting->count)
        return "the time limit came before any data had been seen";
    if (analysis->scales[i] * unknown_scale(&unknowns->items[i], unknowns->coordinates[i]) < 0.1)
        return "it has no effect on what was measured";
    double flat_share = 0;
    for (int k = 0; k < n && analysis->values[k] < FLAT; k++)
        flat_share += pow(analysis->vectors[(ptrdiff_t)k * n + i], 2);
    const char *names = "";
    for (int j = 0; flat && names && j < n; j++) {
        double together = 0;
        for (int k = 0; k < n && analysis->values[k] < FLAT; k++)
            together +=
                analysis->vectors[(ptrdiff_t)k * n + i] * analysis->vectors[(ptrdiff_t)k * n + j];
        if (j == i || fabs(together) < 1e-3 * sqrt(flat_share) || named++ >= MOST_NAMED)
            continue;
        const char *name = unknown_name(texts, estimate->data->scene, &unknowns->items[j]);
        names = name ? arena_format(texts, "%s%s%s", names, named > 1 ? ", " : "", name) : NULL;
    }
    if (named && names)
        return arena_format(
            texts,
            "only its combination with %s%s is measured, such as a ratio; write one of them as a "
            "plain number to fix their scale",
            names, named > MOST_NAMED ? " and others" : "");
    return flat ? "another start state would undo any change of it"
                : "its effect is too small to tell from the noise and the other unknowns";
}

// Whether the start states and the unknowns could meet every measurement, whatever its noise.
static bool lacks_spare_cells(const Analysis *analysis) {
    double spare = analysis->cells;
    for (int w = 0; w < analysis->shooting->count; w++) {
        const Window *window = &analysis->shooting->windows[w];
        if (!window->pinned)
            spare -= smaller(count_cells(window), 2);
    }
    for (int k = 0; k < analysis->n; k++)
        spare -= analysis->values[k] >= FLAT;
    return spare < 1;
}

bool assess_uncertainty(Shooting *shooting, Arena *texts, Uncertainty *uncertainty) {
    Arena *arena = shooting->arena;
    const Unknowns *unknowns = shooting->estimate->unknowns;
    size_t n = (size_t)unknowns->count;
    *uncertainty = (Uncertainty){ARENA_NEW(arena, double, n), ARENA_NEW(arena, const char *, n),
                                 ARENA_NEW(arena, double, n *n), 0};
    Analysis analysis = {
        shooting,
        unknowns->count,
        ARENA_NEW(arena, double, n),
        ARENA_NEW(arena, double, n *n),
        ARENA_NEW(arena, double, n),
        ARENA_NEW(arena, double, shooting->estimate->data->run_count * unknowns->free_count),
        ARENA_NEW(arena, double, n),
        1,
        1,
        1,
        0};
    if (!uncertainty->half_width || !uncertainty->reason || !uncertainty->curvature ||
        !analysis.scales || !analysis.vectors || !analysis.values || !analysis.pulls ||
        !analysis.scratch)
        return false;
    Shooting unhurried = *shooting;
    double deadline = shooting->estimate->crew.deadline;
    unhurried.interrupted = false;
    shooting->estimate->crew.deadline = INFINITY;
    shooting_survey(&unhurried);
    bool linearized = shooting_linearize(&unhurried);
    shooting->estimate->crew.deadline = deadline;
    if (!linearized || !study_windows(&analysis, uncertainty->curvature) ||
        !decompose(&analysis, uncertainty->curvature))
        return false;
    uncertainty->cells = analysis.cells;

    bool too_few_rows = lacks_spare_cells(&analysis);
    for (int i = 0; i < unknowns->count; i++) {
        inverse_row(&analysis, i, analysis.scratch);
        double scale = unknown_scale(&unknowns->items[i], unknowns->coordinates[i]);
        uncertainty->half_width[i] = half_width(&analysis, i, analysis.scratch);
        bool flat = flat_drift(&analysis, i) > larger(uncertainty->half_width[i], 1e-6 * scale);
        if (!flat && uncertainty->half_width[i] < 2 * scale) {
            if (too_few_rows)
                uncertainty->reason[i] = "there are too few rows to tell its effect from noise";
            continue;
        }
        uncertainty->reason[i] = explain(&analysis, texts, i, flat);
        if (!uncertainty->reason[i])
            return false;
    }
    return true;
}
