// Pendulums and hinged blocks, as the second table of docs/networks.md. The first argument is the
// data folder; a second picks the fits whose scene has that in its name.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "support/chain.h"
#include "support/files.h"
#include "support/fitting.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Arena arena;
    char *data;
    const char *picked;
    Fitted fitted; // the latest
} Bench;

// Begins its row, unless it is not picked.
static bool fit_example(Bench *bench, const char *scene, const char *recording, double seconds) {
    if (!strstr(scene, bench->picked))
        return false;
    fflush(stdout);
    fitted_free(&bench->fitted);
    bench->fitted = fit_within(
        seconds, arena_format(&bench->arena, SOURCE_FOLDER "/examples/%s.yaml", scene), recording);
    printf("| `%s` | %.0f s | ", scene, bench->fitted.seconds);
    return true;
}

static void fit_magnet(Bench *bench) {
    ChainCamera exact = MAGNET_CAMERA;
    exact.columns = END_STATES;
    exact.noise = 0;
    exact.seed++;
    record_chain(&MAGNET_PENDULUM, &MAGNET_CAMERA, "train.csv");
    record_chain(&MAGNET_PENDULUM, &exact, "check.csv");
    if (!fit_example(bench, "magnet/magnet", "train.csv", 120))
        return;
    double mass = fitted_parameter(&bench->fitted, "bodies.b.mass").value;
    double restitution = fitted_parameter(&bench->fitted, "contact.restitution").value;
    printf("%.2f mm after 0.5 s; mass ratio off by %.3f%%, restitution by %.3f%% |\n",
           1000 * median_miss(&bench->fitted, "check.csv", "b", (int)(0.5 * exact.rate)),
           100 * fabs(mass / MAGNET_PENDULUM.links[1].mass - 1),
           100 * fabs(restitution / MAGNET_PENDULUM.restitution - 1));
}

static void fit_three_links(Bench *bench, const char *scene) {
    ChainCamera other = ENCODERS;
    other.seed++;
    record_chain(&THREE_LINKS, &ENCODERS, "train.csv");
    record_chain(&THREE_LINKS, &other, "check.csv");
    if (fit_example(bench, scene, "train.csv", 300))
        printf("%.3f degrees |\n", swing_error(&bench->fitted, "check.csv", 0.2, "check.csv",
                                               COLUMNS("j1.angle", "j1.angle", "j2.angle",
                                                       "j2.angle", "j3.angle", "j3.angle")));
}

static const char *data_file(Bench *bench, const char *start, const char *part) {
    return arena_format(&bench->arena, "%s/%s%s.csv", bench->data, start, part);
}

static void fit_real_pendulum(Bench *bench, const char *scene, const char *set,
                              const char *const *columns) {
    if (fit_example(bench, scene, data_file(bench, set, "train"), 300))
        printf("%.3f degrees |\n", swing_error(&bench->fitted, data_file(bench, set, "check-start"),
                                               INFINITY, data_file(bench, set, "check"), columns));
}

static void fit_hinged_blocks(Bench *bench) {
    const char *start = data_file(bench, "hinged-toss/", "check-start");
    const char *check = data_file(bench, "hinged-toss/", "check");
    if (!fit_example(bench, "hinged/blocks", data_file(bench, "hinged-toss/", "train"), 300))
        return;
    vv_error block = prediction_error(&bench->fitted, start, INFINITY, check, "link1");
    vv_error hinge = prediction_error(&bench->fitted, start, INFINITY, check, "hinge");
    printf("%.1f%% of 0.1 m, %.1f degrees; the hinge %.1f degrees |\n", 1000 * block.position,
           block.rotation * 180 / M_PI, hinge.angle * 180 / M_PI);
}

static void fit_real_mechanisms(Bench *bench) {
    const char *const *one = COLUMNS("arm1.angle", "arm1.angle");
    const char *const *two = COLUMNS("arm1.angle", "arm1.angle", "arm2.angle", "arm2.angle");
    fit_real_pendulum(bench, "pendulums/single", "pendulums/single-", one);
    fit_real_pendulum(bench, "pendulums/single_abstract", "pendulums/single-", one);
    fit_real_pendulum(bench, "pendulums/double", "pendulums/double-",
                      COLUMNS("arm1.angle", "arm1.angle", "lower.angle", "arm2.angle"));
    fit_real_pendulum(bench, "pendulums/double_abstract", "pendulums/double-", two);
    fit_real_pendulum(bench, "pendulums/double_hamiltonian", "pendulums/double-", two);
    fit_hinged_blocks(bench);
}

int main(int count, char **words) {
    Bench bench = {.data = count > 1 ? realpath(words[1], NULL) : NULL,
                   .picked = count > 2 ? words[2] : ""};
    void *folder = NULL;
    if (enter_temporary_folder(&folder))
        return 1;
    printf("\n| scene | time | error on new runs |\n|---|---|---|\n");
    fit_magnet(&bench);
    fit_three_links(&bench, "pendulums/triple");
    fit_three_links(&bench, "pendulums/triple_abstract");
    if (bench.data)
        fit_real_mechanisms(&bench);
    else
        printf("\nThe real data sets were skipped: give their folder as DATA.\n");
    fitted_free(&bench.fitted);
    free(bench.data);
    arena_free(&bench.arena);
    return leave_temporary_folder(&folder);
}
