// Fits of known and real systems, as the table of docs/fitting.md. The argument is the data folder.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "support/files.h"
#include "support/fitting.h"

static void fit_disk_seeds(void) {
    enum { SEEDS = 40 };
    DiskCamera camera = USUAL_CAMERA;
    double worst = 0, covered = 0, start = wall_seconds();
    for (camera.seed = 101; camera.seed < 101 + SEEDS; camera.seed++) {
        DiskErrors errors = fit_disks(&USUAL_DISKS, &camera);
        worst = errors.worst <= worst ? worst : errors.worst;
        covered += errors.covered;
    }
    printf("| three disks, %d recordings | %.1f s each | worst constant off by %.2f%%; intervals "
           "cover %.1f%% |\n",
           SEEDS, (wall_seconds() - start) / SEEDS, 100 * worst,
           100 * covered / (SEEDS * DISK_CONSTANT_COUNT));
}

static void fit_cube(Arena *arena, const char *data, const char *name, const char *trajectories) {
    const double edge = 0.1048;
    Fitted fitted = fit_files(SOURCE_FOLDER "/examples/cube/cube.yaml",
                              arena_format(arena, "%s/cube-toss/train.csv", data), trajectories);
    vv_error error =
        prediction_error(&fitted, arena_format(arena, "%s/cube-toss/check-start.csv", data),
                         INFINITY, arena_format(arena, "%s/cube-toss/check.csv", data), "cube");
    printf("| real cube, %s | %.1f s | %.2f%% of the edge, %.2f degrees |\n", name, fitted.seconds,
           100 * error.position / edge, error.rotation * 180 / M_PI);
    fitted_free(&fitted);
}

// With a mass of 1 the drag is per kilogram.
static void fit_drops(Arena *arena, const char *data) {
    write_text("drops.yaml",
               arena_format(arena,
                            "gravity: {fit: 9.81}\nbodies: {ball: {kind: particle}}\n"
                            "forces: {air: {kind: drag, quadratic: {fit: 0.01, per: ball}}}\n"
                            "recording: {table: '%s/ball-drops/index.csv', ignore: [ball.vz]}\n",
                            data));
    Fitted fitted =
        fit_files("drops.yaml", arena_format(arena, "%s/ball-drops/drops.csv", data), NULL);
    printf("| real falling balls | %.1f s | gravity %.2f m/s^2; drag of the whiffle balls",
           fitted.seconds, fitted_parameter(&fitted, "gravity").value);
    for (size_t k = 0; k < vv_fit_parameter_count(fitted.fit); k++)
        if (strstr(vv_fit_parameter(fitted.fit, k)->name, "Whiffle"))
            printf(" %.3f", vv_fit_parameter(fitted.fit, k)->value);
    printf(" per m |\n");
    fitted_free(&fitted);
}

int main(int count, char **words) {
    Arena arena = {0};
    void *folder = NULL;
    char *data = count > 1 ? realpath(words[1], NULL) : NULL;
    if (enter_temporary_folder(&folder))
        return 1;
    printf("\n| fit | time | result |\n|---|---|---|\n");
    if (data) {
        fit_cube(&arena, data, "204 tosses", NULL);
        fit_cube(&arena, data, "its first 16 tosses", "0-36");
        fit_drops(&arena, data);
    }
    fit_disk_seeds();
    if (!data)
        printf("\nThe real data sets were skipped: give their folder as DATA.\n");
    free(data);
    arena_free(&arena);
    return leave_temporary_folder(&folder);
}
