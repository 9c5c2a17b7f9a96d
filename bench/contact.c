// The learned contact law on real tosses, as the tables of docs/learned-contact.md. The first
// argument is the data folder; a second picks one table: cube, parts, counts or hinged.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/fitting.h"

static const double EDGE = 0.1048, TIME_LIMIT = 600; // m, s
#define LEARNED "  law: network\n"

typedef struct {
    Arena arena;
    const char *data;
} Bench;

static const char *data_file(Bench *bench, const char *set, const char *name) {
    return arena_format(&bench->arena, "%s/%s-toss/%s.csv", bench->data, set, name);
}

// The examples end with their `contact` block, which `more` goes on.
static Fitted fit_example(Bench *bench, const char *set, const char *more, const char *trajectories,
                          uint64_t seed) {
    char *text = read_text(strcmp(set, "cube") == 0 ? SOURCE_FOLDER "/examples/cube/cube.yaml"
                                                    : SOURCE_FOLDER "/examples/hinged/blocks.yaml");
    write_text("scene.yaml", arena_format(&bench->arena, "%s%s", text, more));
    free(text);
    return fit_with("scene.yaml", data_file(bench, set, "train"), trajectories, TIME_LIMIT, seed);
}

static vv_error check_error(Bench *bench, const Fitted *fitted, const char *set, const char *name) {
    return prediction_error(fitted, data_file(bench, set, "check-start"), INFINITY,
                            data_file(bench, set, "check"), name);
}

static void print_cube_error(Bench *bench, const Fitted *fitted) {
    vv_error error = check_error(bench, fitted, "cube", "cube");
    printf(" %.2f%% / %.2f |", 100 * error.position / EDGE, error.rotation * 180 / M_PI);
    fflush(stdout);
}

// s of processor time for one toss of a second.
static double time_a_toss(const Fitted *fitted) {
    enum { RUNS = 400, VALUES = 9, ROWS = 101 };
    static const char *const VARIED[] = {"cube.position", "cube.velocity", "cube.spin", NULL},
                             *const COLUMNS[] = {"cube.x", NULL};
    static double values[RUNS][VALUES], outputs[RUNS][ROWS];
    for (int run = 0; run < RUNS; run++)
        memcpy(values[run], (double[]){0, 0, 0.15, 1, 0, 0, 3 * sin(run), 4 * cos(run), 1},
               sizeof *values);
    vv_rollout *rollout;
    double start = cpu_seconds();
    if (vv_rollout_create(fitted->context, fitted->scene, 1, VARIED, COLUMNS, NULL, &rollout) ||
        vv_rollout_run(fitted->context, rollout, RUNS, values[0], outputs[0]))
        return NAN;
    vv_rollout_free(rollout);
    return (cpu_seconds() - start) / RUNS;
}

static void print_coverage(Bench *bench, const Fitted *fitted, const char *set,
                           const char *const *columns) {
    double shares[3];
    band_coverage(fitted, data_file(bench, set, "check-start"), INFINITY,
                  data_file(bench, set, "check"), 39, columns, shares);
    printf("\nThe band holds %.1f%%, %.1f%% and %.1f%% of x, y and z.\n", 100 * shares[0],
           100 * shares[1], 100 * shares[2]);
}

static void compare_on_cube(Bench *bench) {
    printf("\n| law | fit | error | a toss | predict |\n|---|---|---|---|---|\n");
    for (int learns = 0; learns < 2; learns++) {
        Fitted fitted = fit_example(bench, "cube", learns ? LEARNED : "", NULL, 0);
        printf("| %s | %.0f s |", learns ? "learned" : "plain", fitted.seconds);
        double start = cpu_seconds();
        print_cube_error(bench, &fitted);
        double predicting = cpu_seconds() - start;
        printf(" %.2f ms | %.2f s |\n", 1e3 * time_a_toss(&fitted), predicting);
        if (learns)
            print_coverage(bench, &fitted, "cube",
                           (const char *const[]){"cube.x", "cube.y", "cube.z", NULL});
        fitted_free(&fitted);
    }
}

static void compare_parts(Bench *bench) {
    static const char *const PARTS[][2] = {
        {"`impact_friction`", "  impact_friction: {fit: 0.3}\n"},
        {"coefficients", LEARNED "  learns: [coefficients]\n"},
        {"coefficients, shapes", LEARNED "  learns: [coefficients, shapes]\n"},
        {"variants", LEARNED "  learns: [variants]\n"}};
    printf("\n| learned | error |\n|---|---|\n");
    for (size_t k = 0; k < sizeof PARTS / sizeof *PARTS; k++) {
        Fitted fitted = fit_example(bench, "cube", PARTS[k][1], NULL, 0);
        printf("| %s |", PARTS[k][0]);
        print_cube_error(bench, &fitted);
        putchar('\n');
        fitted_free(&fitted);
    }
}

static const char *first_tosses(Bench *bench, size_t count) {
    vv_context *context = vv_context_create();
    vv_recording *all;
    const char *range =
        vv_recording_read(context, data_file(bench, "cube", "train"), NULL, &all)
            ? NULL
            : arena_format(&bench->arena, "0-%s", vv_recording_trajectory_label(all, count - 1));
    vv_recording_free(all);
    vv_context_free(context);
    return range;
}

static void compare_counts(Bench *bench) {
    static const size_t COUNTS[] = {8, 16, 64};
    printf("\n| tosses | seed | plain | learned |\n|---|---|---|---|\n");
    for (int k = 0; k < 6; k++) {
        printf("| %zu | %d |", COUNTS[k / 2], k % 2);
        for (int learns = 0; learns < 2; learns++) {
            Fitted fitted = fit_example(bench, "cube", learns ? LEARNED : "",
                                        first_tosses(bench, COUNTS[k / 2]), (uint64_t)k % 2);
            print_cube_error(bench, &fitted);
            fitted_free(&fitted);
        }
        putchar('\n');
    }
}

static void compare_on_hinged(Bench *bench) {
    printf("\n| law | fit | position | rotation | hinge |\n|---|---|---|---|---|\n");
    for (int learns = 0; learns < 2; learns++) {
        Fitted fitted = fit_example(bench, "hinged", learns ? LEARNED : "", NULL, 0);
        vv_error block = check_error(bench, &fitted, "hinged", "link1");
        printf("| %s | %.0f s | %.1f%% | %.1f | %.1f |\n", learns ? "learned" : "plain",
               fitted.seconds, 1000 * block.position, block.rotation * 180 / M_PI,
               check_error(bench, &fitted, "hinged", "hinge").angle * 180 / M_PI);
        fitted_free(&fitted);
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*print)(Bench *bench);
    } TABLES[] = {{"cube", compare_on_cube},
                  {"parts", compare_parts},
                  {"counts", compare_counts},
                  {"hinged", compare_on_hinged}};
    char *data = count > 1 ? realpath(words[1], NULL) : NULL;
    Bench bench = {.data = data};
    void *folder = NULL;
    if (!data) {
        puts("\nThe learned contact law was skipped: give the data sets' folder as DATA.");
        return 0;
    }
    bool entered = enter_temporary_folder(&folder) == 0;
    for (size_t k = 0; entered && k < sizeof TABLES / sizeof *TABLES; k++)
        if (count < 3 || strcmp(words[2], TABLES[k].name) == 0)
            TABLES[k].print(&bench);
    free(data);
    arena_free(&bench.arena);
    return !entered || leave_temporary_folder(&folder);
}
