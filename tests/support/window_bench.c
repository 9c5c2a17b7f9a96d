#include "support/window_bench.h"

#include "format/scene/scene_file.h"
#include "support/check.h"

void bench_open(Bench *bench) {
    Context context = {.threads = 1};
    assert_true(data_create(&context, &bench->arena, bench->scene,
                            (const Recording *[]){bench->recording}, 1, INFINITY, &bench->data) &&
                unknowns_create(&context, &bench->arena, &bench->data, &bench->unknowns) &&
                estimate_create(&context, &bench->arena, &bench->data, &bench->unknowns,
                                &bench->estimate) &&
                window_create(&bench->arena, &bench->estimate, bench->data.runs, 0,
                              (int)bench->recording->row_count, &bench->window));
}

void bench_free(Bench *bench) {
    estimate_free(&bench->estimate);
    arena_free(&bench->arena);
    recording_free(bench->recording);
    scene_free(bench->scene);
}

double cost_of(Bench *bench, bool linearize) {
    return window_cost(
        bench->estimate.crew.workers, &bench->estimate, &bench->window,
        &(Trial){bench->unknowns.coordinates, bench->window.offset, .linearize = linearize});
}

double cost_difference(Bench *bench, double *number, double step) {
    double at = *number, costs[2];
    for (int side = 0; side < 2; side++) {
        *number = at + (side ? step : -step);
        costs[side] = cost_of(bench, false);
    }
    *number = at;
    return (costs[1] - costs[0]) / (2 * step);
}
