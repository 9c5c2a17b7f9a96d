#include "fit/samples.h"

#include "fit/calibrate.h"

enum { QUANTILES = 3 };

// The columns that stem from one of the prediction's.
typedef struct {
    int signal, cell;
    const double *source;
    double *quantiles[QUANTILES]; // NULL for a quaternion's
    double **runs;
    double margin;
} Family;

typedef struct {
    const Outlook *outlook;
    const Recording *prediction;
    Family *families;
    int family_count, sample_count;
} Sampling;

static double *add_copy(Recording *prediction, const char *name, const double *source) {
    double *column = name ? recording_add_column(prediction, name) : NULL;
    return column ? memcpy(column, source, prediction->row_count * sizeof(double)) : NULL;
}

static bool add_quantiles(Arena *arena, const Scatter *scatter, const char *name,
                          Recording *prediction, Family *family) {
    static const char *const ENDINGS[QUANTILES] = {"q05", "q50", "q95"};
    for (int k = 0; k < scatter->margin_count; k++)
        if (strcmp(scatter->margins[k].column, name) == 0)
            family->margin = scatter->margins[k].width;
    for (int k = 0; k < QUANTILES; k++)
        if (!(family->quantiles[k] = add_copy(
                  prediction, arena_format(arena, "%s.%s", name, ENDINGS[k]), family->source)))
            return false;
    return true;
}

static bool add_columns(Arena *arena, const Data *data, Recording *prediction, Sampling *sampling) {
    const Signals *signals = &data->signals;
    for (int s = 0; s < signals->count; s++)
        for (int c = 0; !signal_is_input(&signals->items[s]) && c < signals->items[s].width; c++) {
            const char *name = signals->items[s].columns[c];
            Family *family = &sampling->families[sampling->family_count++];
            *family = (Family){s, c, recording_column(prediction, name),
                               .runs = ARENA_TAKE(arena, double *, sampling->sample_count)};
            if (!family->runs ||
                (signals->items[s].kind != SIGNAL_ORIENTATION &&
                 !add_quantiles(arena, &data->scene->scatter, name, prediction, family)))
                return false;
        }
    for (int n = 0; n < sampling->sample_count; n++)
        for (Family *family = sampling->families;
             family < sampling->families + sampling->family_count; family++) {
            const char *name = signals->items[family->signal].columns[family->cell];
            if (!(family->runs[n] = add_copy(prediction, arena_format(arena, "%s.run%d", name, n),
                                             family->source)))
                return false;
        }
    return true;
}

// A body that is absent from the run has no value in the prediction, and gets none here.
static void fill_row(const Family *family, size_t row, int count, double *values) {
    const double chances[QUANTILES] = {BAND[0], 0.5, BAND[1]};
    if (isnan(family->source[row]))
        return;
    for (int n = 0; n < count; n++)
        family->runs[n][row] = values[n] + 0.0;
    for (int k = 0; k < QUANTILES && family->quantiles[k]; k++)
        family->quantiles[k][row] =
            sample_quantile(values, count, chances[k]) + (k - 1) * family->margin;
}

static void sample_job(Worker *worker, int run, void *shared) {
    const Sampling *sampling = shared;
    const Outlook *outlook = sampling->outlook;
    const Data *data = outlook->shooting->estimate->data;
    const Trajectory *trajectory = &sampling->prediction->trajectories[run];
    size_t size = trace_size(outlook, run), count = (size_t)sampling->sample_count;
    size_t rows = (size_t)outlook->horizons[run].count;
    Cells4 *traces = ARENA_TAKE(&worker->scratch, Cells4, count * size);
    double *values = ARENA_TAKE(&worker->scratch, double, count);
    worker->out_of_memory |= !traces || !values;
    outlook_sample(worker, outlook, run, &data->scene->scatter, sampling->sample_count, traces);
    for (const Family *family = sampling->families;
         !worker->out_of_memory && family < sampling->families + sampling->family_count; family++)
        for (size_t k = 0; k < rows; k++) {
            for (size_t n = 0; n < count; n++)
                values[n] = traces[n * size + k * (size_t)data->signals.count +
                                   (size_t)family->signal][family->cell];
            fill_row(family, trajectory->rows[trajectory->row_count - rows + k],
                     sampling->sample_count, values);
        }
}

bool add_samples(const Outlook *outlook, int count, Recording *prediction) {
    Shooting *shooting = outlook->shooting;
    const Data *data = shooting->estimate->data;
    Sampling sampling = {outlook, prediction,
                         ARENA_TAKE(shooting->arena, Family, 4 * data->signals.count), 0, count};
    if (!data->scene->scatter.is_known)
        context_warn(
            shooting->context,
            "%s has no `uncertainty`, so the samples differ only by their start states and "
            "their band is too narrow; fit with --uncertainty",
            data->scene->path);
    context_progress(shooting->context, "drawing samples", 0.8);
    return sampling.families && add_columns(shooting->arena, data, prediction, &sampling) &&
           shooting_run(shooting, data->run_count, sample_job, &sampling);
}
