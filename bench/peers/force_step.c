// Our side of force_training.py. It reads `problem` from the folder that is its argument, writes
// the first `gradient` there, and prints the CPU time of a training step and the least that it
// could be. The products and Adam are those with which `fit` trains a wide potential.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "math/dense.h"
#include "math/statistics.h"
#include "net/adam.h"
#include "net/batch.h"

enum { INPUTS = 6, WIDTH = 256, DEPTH = 3, POINTS = 200, FORCES = 16, CELLS = POINTS * INPUTS };
enum { REPEATS = 5 };
static const float STEP = 0.1F;

typedef struct {
    Packed packed;
    float states[3][CELLS]; // positions, velocities, and where the positions should end
} Problem;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

// v += h F(q), q += h v; the loss is the mean squared miss.
static double rollout_loss(const void *self, int shard, Trace *trace, Random *random) {
    (void)shard, (void)random;
    const Problem *problem = self;
    NetBatch batches[FORCES];
    float q[CELLS], v[CELLS], slopes[CELLS], by_q[CELLS], by_v[CELLS] = {0};
    memcpy(q, problem->states[0], sizeof q);
    memcpy(v, problem->states[1], sizeof v);
    for (int k = 0; k < FORCES; k++) {
        if (!batch_slopes(trace->arena, &problem->packed, q, POINTS, &batches[k], slopes))
            return NAN;
        for (int i = 0; i < CELLS; i++) {
            v[i] -= STEP * slopes[i];
            q[i] += STEP * v[i];
        }
    }
    double loss = 0;
    for (int i = 0; i < CELLS; i++) {
        float miss = q[i] - problem->states[2][i];
        loss += miss * miss / CELLS;
        by_q[i] = 2 * miss / CELLS;
    }
    for (int k = FORCES - 1; k >= 0; k--) {
        for (int i = 0; i < CELLS; i++) {
            by_v[i] += STEP * by_q[i];
            slopes[i] = -STEP * by_v[i];
        }
        if (!batch_pull(trace->arena, &batches[k], slopes, trace->slopes, slopes))
            return NAN;
        for (int i = 0; i < CELLS; i++)
            by_q[i] += slopes[i];
    }
    return loss;
}

enum { CHAINS = 12, ROUNDS = 1 << 21 };

// Independent multiply-adds on registers alone.
#define DEFINE_SPIN(name, lanes)                                                                   \
    HOT_LOOP static float name(float factor) {                                                     \
        float __attribute__((vector_size(sizeof(float) * (lanes)))) sums[CHAINS] = {0};            \
        _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; k++) sums[k] += (float)k;             \
        for (int round = 0; round < ROUNDS; round++)                                               \
            _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; k++) sums[k] =                    \
                sums[k] * factor + factor;                                                         \
        _Pragma("GCC unroll 12") for (int k = 1; k < CHAINS; k++) sums[0] += sums[k];              \
        return sums[0][0] + sums[0][(lanes)-1];                                                    \
    }

DEFINE_SPIN(spin_narrow, NARROW_PANEL / 2)
DEFINE_SPIN(spin_wide, WIDE_PANEL / 2)

// A force takes two products with each layer, and its derivatives four more.
static double floor_seconds(int panel) {
    volatile float factor = 0.5F;
    double start = cpu_seconds();
    factor = (panel == WIDE_PANEL ? spin_wide : spin_narrow)(factor);
    double each = (cpu_seconds() - start) / ((double)ROUNDS * CHAINS * panel / 2);
    return each * FORCES * 6 * POINTS * WIDTH * (INPUTS + (DEPTH - 1) * WIDTH);
}

static void transfer(const char *path, const char *mode, double *numbers, size_t count) {
    FILE *file = fopen(path, mode);
    if (!file ||
        (*mode == 'r' ? fread(numbers, sizeof *numbers, count, file)
                      : fwrite(numbers, sizeof *numbers, count, file)) != count ||
        fclose(file)) {
        perror(path);
        exit(1);
    }
}

int main(int count, char **words) {
    static Problem problem;
    Arena arena = {0};
    Network network = {{.count = INPUTS}, {WIDTH, DEPTH, UNITS_TANH}, .outputs = 1};
    size_t size = (size_t)network_weight_count(&network);
    double *numbers = ARENA_TAKE(&arena, double, size + 3 * CELLS);
    if (count != 2 || chdir(words[1]) || !numbers ||
        !packed_create(&arena, &network, best_panel(), &problem.packed))
        return 1;
    transfer("problem", "rb", numbers, size + 3 * CELLS);
    packed_load(&problem.packed, numbers);
    for (int k = 0; k < 3 * CELLS; k++)
        problem.states[k / CELLS][k % CELLS] = (float)numbers[size + (size_t)k];
    Adam adam = {problem.packed.weights, problem.packed.count, 1, 1, 0,
                 rollout_loss,           .problem = &problem};
    if (!adam_start(&arena, &adam) || isnan(adam_step(&adam, 0, &(Random){0})))
        return 1;
    memset(numbers, 0, size * sizeof *numbers);
    packed_store(&problem.packed, adam.slopes[0], numbers);
    transfer("gradient", "wb", numbers, size);
    double times[REPEATS], floors[REPEATS];
    for (int k = 0; k < REPEATS; k++) {
        double start = cpu_seconds();
        if (isnan(adam_step(&adam, 1e-3, &(Random){0})))
            return 1;
        packed_refresh(&problem.packed);
        times[k] = cpu_seconds() - start;
        floors[k] = floor_seconds(problem.packed.panel);
    }
    printf("%g %g\n", quantile(times, REPEATS, 0.5), quantile(floors, REPEATS, 0.5));
    adam_free(&adam);
    arena_free(&arena);
    return 0;
}
