// Our side of material_training.py: a step of Adam on one window, by the functions that `fit`
// calls. It prints the CPU time, the nodes, the cells, the substeps, and how far the last
// gradient's length is from a central difference along it.
#include <stdio.h>
#include <time.h>

#include "fit/soft_fit.h"
#include "math/dense.h"
#include "math/statistics.h"
#include "model/soft/material.h"
#include "support/soft.h"
#include "support/window_bench.h"

enum { REPEATS = 9, SUBSTEPS = 10 };
static const double STEP = 1e-4; // s

// It spins, so that its cells are strained.
static Scene *make_scene(uint64_t seed) {
    Text text = {0};
    text_add(&text,
             "step: %g\nmaterials: {learned: {kind: network, network: {width: 64, depth: 1}}}\n"
             "bodies:\n  block: {kind: soft, shape: {box: [0.19, 0.09, 0.09]}, nodes: 2000, "
             "density: 1000, material: learned, route: explicit, spin: [0, 30, 40]}\n",
             STEP);
    Scene *scene = scene_from_text(text.chars);
    randomize_materials(scene, seed);
    return scene;
}

static double gradient_error(Bench *bench, const double *gradient) {
    const double reach = 1e-3;
    int first = FIRST_LAYER_WEIGHT, count = bench->scene->weight_count - first;
    double length = sqrt(dense_dot(&gradient[first], &gradient[first], count)), costs[2];
    for (int side = 0; side < 2; side++) {
        for (int k = first; k < first + count; k++)
            bench->unknowns.weights[k] += (side ? -2 : 1) * reach * gradient[k] / length;
        costs[side] = cost_of(bench, false);
    }
    return fabs((costs[0] - costs[1]) / (2 * reach * length) - 1);
}

int main(void) {
    double duration = SUBSTEPS * STEP, times[REPEATS];
    Bench bench = {.scene = make_scene(1),
                   .recording = simulate_soft(make_scene(2), duration, 1 / duration, NULL)};
    bench_open(&bench);
    bench.window.pinned = true;
    Worker *worker = bench.estimate.crew.workers;
    int count = bench.scene->weight_count;
    double *gradient = ARENA_NEW(&bench.arena, double, 3 * count);
    if (!gradient || !window_gradient(worker, &bench.estimate, &bench.window, gradient))
        return 1;
    for (int k = 0; k < REPEATS; k++) {
        clock_t start = clock();
        take_adam_step(count, gradient, k, 1e-3, &gradient[count], bench.unknowns.weights);
        if (!window_gradient(worker, &bench.estimate, &bench.window, gradient))
            return 1;
        times[k] = (double)(clock() - start) / CLOCKS_PER_SEC;
    }
    const Lattice *lattice = &bench.scene->softs->lattice;
    long substeps = worker->simulation->state.soft.step_count;
    printf("%g %d %d %ld %g\n", quantile(times, REPEATS, 0.5), lattice->node_count,
           lattice->cell_count, substeps, gradient_error(&bench, gradient));
    bench_free(&bench);
    return 0;
}
