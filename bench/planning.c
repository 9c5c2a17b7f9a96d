// Prints the accuracy and the cost of gradients and plans, as Markdown tables.
#include <stdio.h>
#include <string.h>

#include "support/clock.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/known_gradients.h"
#include "support/plans.h"

static void print_known_gradients(void) {
    puts("| gradient | worst relative error | worst where the answer is zero |\n|---|---|---|");
    for (size_t k = 0; k < KNOWN_GRADIENT_COUNT; k++) {
        GradientError error = measure_known_gradient(&KNOWN_GRADIENTS[k]);
        printf("| %s | %.0e | %.0e |\n", KNOWN_GRADIENTS[k].name, error.relative, error.at_zero);
    }
}

static void print_published_tasks(void) {
    puts("\n| task | first loss | optimum | planned | above by | wall s | CPU s |\n"
         "|---|---|---|---|---|---|---|");
    for (const PublishedTask *task = PUBLISHED_TASKS; task->name; task++) {
        double started = cpu_seconds();
        json_t *plan = plan_published_task(task);
        double loss = json_number_at(plan, "loss");
        printf("| %s | %.8g | %.7g | %.7g | %.3f%% | %.2f | %.2f |\n", task->name,
               json_number_at(plan, "first_loss"), task->optimum, loss,
               task->optimum > 0 ? 100 * (loss / task->optimum - 1) : 0,
               json_number_at(plan, "seconds"), cpu_seconds() - started);
        json_decref(plan);
    }
}

#define FLOOR                                                                                      \
    "parameters: {mu: 0.2, e: 0.8}\ncontact: {friction: mu, restitution: e}\n"                     \
    "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
#define BOX "  a: {shape: {box: [0.1, 0.2, 0.15]}, "
#define ELASTIC                                                                                    \
    "contact: {friction: 0, restitution: 1}\nbodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"      \
    "  a: {shape: {sphere: 0.1}, position: [0, 0, 1], velocity: [1, 0, 0]}"
#define SPRING                                                                                     \
    "parameters: {k: 2}\nbodies: {a: {kind: particle, position: [1, 0, 0]}}\n"                     \
    "forces: {tie: {kind: spring, between: [world, a], stiffness: k, length: 0.5}}"
#define SLIDING FLOOR BOX "position: [0, 0, 0.075], velocity: [3, 1, 0], spin: [0, 0, 2]}"

typedef struct {
    const char *name, *scene;
    double duration, rate;
    const char *varied[6];
    double push; // N, on every row of the last varied quantity
} Workload;

static const Workload WORKLOADS[] = {
    {"ball in flight", "bodies: {a: {shape: {sphere: 0.1}}}", 2, 100, {"a.velocity", "a.force"}, 0},
    {"box tumbling in flight",
     "bodies:\n" BOX "spin: [2, 5, 1]}",
     2,
     100,
     {"a.spin", "a.torque"},
     0},
    {"one ball pushed into another",
     "dimensions: 2\ngravity: 0\ncontact: {friction: 0, restitution: 1}\nbodies:\n"
     "  a: {shape: {sphere: 0.2}}\n  b: {shape: {sphere: 0.2}, position: [1, 1]}",
     1,
     480,
     {"a.force"},
     3},
    {"box tossed on a floor",
     FLOOR BOX "position: [0, 0, 0.3], velocity: [1, 0, 0], spin: [2, 5, 1]}",
     1,
     100,
     {"mu", "e", "a.velocity", "a.spin"},
     0},
    {"box sliding", SLIDING, 1, 100, {"mu", "a.velocity", "a.force"}, 0},
    {"box pushed for 3,000 steps", SLIDING, 30, 100, {"mu", "a.force"}, 1.5},
    {"ball bouncing for 100,000 steps", ELASTIC, 1000, 1, {"a.position", "a.velocity"}, 0},
    {"spring for 100,000 steps", SPRING, 1000, 1, {"k", "a.velocity"}, 0}};

// The least of several tries, each of at least 20 ms.
static double time_probe(Probe *probe, bool pulling) {
    double least = INFINITY;
    for (int attempt = 0; attempt < 7; attempt++) {
        double started = cpu_seconds();
        int count = 0;
        for (; cpu_seconds() - started < 0.02; count++)
            if (pulling)
                probe_pull(probe);
            else
                probe_run(probe);
        least = fmin(least, (cpu_seconds() - started) / count);
    }
    return least;
}

static void print_costs(void) {
    puts("\n| run | numbers varied | forward, CPU ms | gradient, CPU ms | ratio |\n"
         "|---|---|---|---|---|");
    for (const Workload *work = WORKLOADS; work < WORKLOADS + sizeof WORKLOADS / sizeof *WORKLOADS;
         work++) {
        Probe *probe =
            probe_create(work->scene, work->duration, work->rate, work->varied, NAMES("a.x"));
        size_t last = 0;
        while (work->varied[last + 1])
            last++;
        for (size_t i = vv_rollout_variable(probe->rollout, last)->offset; i < probe->size; i++)
            probe->values[i] += work->push;
        probe->adjoints[probe->rows - 1] = 1;
        double forward = time_probe(probe, false), gradient = time_probe(probe, true);
        printf("| %s | %zu | %.3f | %.3f | %.1f |\n", work->name, probe->size, 1e3 * forward,
               1e3 * gradient, gradient / forward);
        probe_free(probe);
    }
}

static void print_memory(void) {
    puts("\n| steps | memory of a gradient, MB |\n|---|---|");
    for (int steps = 10000; steps <= 1000000; steps *= 10)
        printf("| %d | %.2f |\n", steps, 1e-6 * (double)gradient_memory(steps));
}

static void print_transfers(void) {
    puts("\n| planned on a learned model | miss on the true one, mm |\n|---|---|");
    for (const Transfer *transfer = TRANSFERS; transfer->task; transfer++)
        printf("| %s/%s | %.2g%s |\n", transfer->folder, transfer->task,
               1e3 * transfer_miss(transfer), transfer->is_speed ? " per second" : "");
}

int main(int count, char **words) {
    const struct {
        const char *name;
        void (*print)(void);
    } tables[] = {{"--known", print_known_gradients},
                  {"--tasks", print_published_tasks},
                  {"--costs", print_costs},
                  {"--memory", print_memory},
                  {"--transfers", print_transfers}};
    const char *only = count > 1 && words[1][0] == '-' ? words[1] : NULL;
    void *folder;
    if (enter_temporary_folder(&folder) != 0)
        return 1;
    for (size_t k = 0; k < sizeof tables / sizeof *tables; k++)
        if (!only || strcmp(only, tables[k].name) == 0)
            tables[k].print();
    return leave_temporary_folder(&folder);
}
