#include "fit/lesson.h"

#include <cblas.h>
#include <stdlib.h>

#include "fit/jacobian.h"

enum { LONGEST_LESSON = 16, MOST_COLUMNS = 512 }; // rows; sites times inputs

static bool fill_lesson(const Jacobian *jacobian, Pass *pass, Lesson *lesson) {
    const Sites *sites = jacobian->sites;
    int n = pass->network->features.input_count, count = pass->network->features.count;
    ptrdiff_t rows = jacobian->count, width = sites->count * n, table = (1 + n) * count;
    float *map = malloc((size_t)(rows * (width + 1) + sites->count * table) * sizeof *map);
    if (!map)
        return false;
    *lesson = (Lesson){(int)rows, sites->count, map, map + rows * width, map + rows * (width + 1)};
    double *first = &jacobian->rows[jacobian->estimate->unknowns->count];
    double *residuals = &jacobian->rows[jacobian->columns - 1];
    for (int s = 0; s < sites->count; s++) {
        pass_evaluate(pass, &sites->inputs[s * n], 1);
        for (int k = 0; k < table; k++)
            lesson->features[s * table + k] =
                (float)pass->layers->read[k / count * (count + 1) + k % count];
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)rows, n, -1, &first[s * n], jacobian->columns,
                    &pass->outputs[1], 1, 1, residuals, jacobian->columns);
    }
    for (ptrdiff_t row = 0; row < rows; row++) {
        lesson->offsets[row] = (float)residuals[row * jacobian->columns];
        for (ptrdiff_t k = 0; k < width; k++)
            map[row * width + k] = (float)first[row * jacobian->columns + k];
    }
    return true;
}

void lesson_create(Worker *worker, const Estimate *whole, const Window *source, int network,
                   Lesson *lesson) {
    Estimate estimate = *whole;
    Unknowns unknowns = *estimate.unknowns;
    unknowns.selection = &(WeightSelection){.count = MOST_COLUMNS};
    estimate.unknowns = &unknowns;
    Sites sites = {network, .inputs = ARENA_TAKE(&worker->scratch, double, MOST_COLUMNS)};
    float *by_sites = ARENA_TAKE(&worker->scratch, float, MOST_COLUMNS *estimate.freedom_count);
    Window window;
    Jacobian jacobian;
    worker->out_of_memory |= !sites.inputs || !by_sites;
    if (worker->out_of_memory || !window_clone(worker, &estimate, source, &window) ||
        !jacobian_create(worker, &estimate, LONGEST_LESSON * window.run->width, &jacobian))
        return;
    jacobian.sites = &sites;
    for (window.count = (int)smaller(window.count, LONGEST_LESSON); window.count > 1;
         window.count /= 2) {
        sites.count = jacobian.count = 0;
        sites.overflowed = false;
        jacobian_add_window(&jacobian, &window, by_sites);
        if (sites.overflowed)
            continue;
        if (jacobian.count && sites.count)
            worker->out_of_memory |=
                !fill_lesson(&jacobian, &worker->simulation->model->passes[network], lesson);
        return;
    }
}

// From the slopes by the features to the loss's derivatives by them, in place. Returns the loss.
static double pull_lesson(Arena *arena, const Features *features, const Lesson *lesson,
                          float *table) {
    int n = features->input_count, count = features->count, width = lesson->sites * n;
    float *slopes = ARENA_NEW(arena, float, width);
    float *residuals =
        arena_copy(arena, lesson->offsets, lesson->rows, lesson->rows, sizeof(float));
    if (!slopes || !residuals)
        return NAN;
    for (int k = 0; k < width; k++)
        for (int f = 0; f < count; f++)
            slopes[k] += lesson->features[(k + k / n + 1) * count + f] * table[k / n * count + f];
    cblas_sgemv(CblasRowMajor, CblasNoTrans, lesson->rows, width, 1, lesson->map, width, slopes, 1,
                1, residuals, 1);
    cblas_sgemv(CblasRowMajor, CblasTrans, lesson->rows, width, 2, lesson->map, width, residuals, 1,
                0, slopes, 1);
    memset(table, 0, (size_t)lesson->sites * (size_t)count * sizeof *table);
    for (int k = 0; k < width; k++)
        for (int f = 0; f < count; f++)
            table[k / n * count + f] += lesson->features[(k + k / n + 1) * count + f] * slopes[k];
    return cblas_sdot(lesson->rows, residuals, 1, residuals, 1);
}

double lessons_pull(Arena *arena, const Packed *packed, const Lesson *const *lessons, int count,
                    float *by_weights) {
    const Features *features = &packed->network->features;
    int sites = 0, width = features->count;
    for (int k = 0; k < count; k++)
        sites += lessons[k]->sites;
    float *table = ARENA_TAKE(arena, float, sites *width), *next = table;
    for (int k = 0; table && k < count; k++)
        for (int s = 0; s < lessons[k]->sites; s++, next += width)
            memcpy(next, &lessons[k]->features[s * (1 + features->input_count) * width],
                   (size_t)width * sizeof *next);
    NetBatch batch;
    if (!table || !batch_slopes(arena, packed, table, sites, &batch, table))
        return NAN;
    double loss = 0;
    next = table;
    for (int k = 0; k < count; next += lessons[k++]->sites * width)
        loss += pull_lesson(arena, features, lessons[k], next);
    return batch_pull(arena, &batch, table, by_weights, NULL) ? loss : NAN;
}
