// How well each variant explains each run.
#include "fit/errand.h"
#include "fit/outlook.h"

bool window_detach(Worker *worker, const Estimate *estimate, const Window *from, Window *to) {
    int count = estimate->data->scene->number_count;
    Run *run = ARENA_TAKE(&worker->scratch, Run, 1);
    double *numbers =
        arena_copy(&worker->scratch, from->run->numbers, count, count, sizeof(double));
    if (!run || !numbers)
        return worker_lacks_memory(worker);
    if (!window_clone(worker, estimate, from, to))
        return false;
    *run = *from->run;
    run->numbers = numbers;
    to->run = run;
    return true;
}

typedef struct {
    const Shooting *shooting;
    const Variants *variants;
    double *costs; // [window][variant]
} Weighing;

static const Run *run_of(int item, const void *shared) {
    const Weighing *weighing = shared;
    return weighing->shooting->windows[item / weighing->variants->count].run;
}

static void weigh_job(Worker *worker, int item, void *shared) {
    const Weighing *weighing = shared;
    const Estimate *estimate = weighing->shooting->estimate;
    int count = weighing->variants->count;
    Window window;
    if (!window_detach(worker, estimate, &weighing->shooting->windows[item / count], &window))
        return;
    variants_apply(weighing->variants, item % count, window.run->numbers);
    window.damping = 1e-6;
    refine_start(worker, estimate, &window, 2, 0, false);
    weighing->costs[item] = smaller(window.cost, 1e3 * count_cells(&window) + 1);
}

bool variant_costs(Shooting *shooting, const Variants *variants, double *costs) {
    const Data *data = shooting->estimate->data;
    int count = variants->count;
    ArenaMark mark = arena_mark(shooting->arena);
    Weighing weighing = {shooting, variants,
                         ARENA_TAKE(shooting->arena, double, shooting->count *count)};
    if (!weighing.costs)
        return shooting_lacks_memory(shooting);
    if (!shooting_spread(shooting,
                         &(Errand){weigh_job, &weighing, shooting->count * count, .run_of = run_of,
                                   .results = {PLACES(weighing.costs, 1)}}))
        return false;
    memset(costs, 0, (size_t)data->run_count * (size_t)count * sizeof(double));
    for (int k = 0; k < shooting->count * count; k++)
        costs[(shooting->windows[k / count].run - data->runs) * count + k % count] +=
            weighing.costs[k];
    arena_release(shooting->arena, mark);
    return true;
}
