// The time to render 81 frames of 832x480, as docs/rendering.md gives it: a mesh of 20,000
// triangles that tumbles on a floor, and fills much of the picture. Reading and ffmpeg count.
#include <stdio.h>
#include <sys/resource.h>

#include "support/files.h"
#include "support/meshes.h"
#include "support/shell.h"

static double processor_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

int main(void) {
    static const char *const FORMATS[] = {"mp4 --duration 5 --rate 16", "wan-move", "tracking",
                                          "vace", "ati"};
    void *folder;
    if (enter_temporary_folder(&folder) != 0)
        return 1;
    write_grid_mesh("ring.obj", on_torus, 200, 50);
    write_text("ring.yaml",
               "bodies:\n"
               "  floor: {shape: {plane: [0, 0, 1]}}\n"
               "  ring: {shape: {mesh: ring.obj}, position: [0, 0, 0.15], spin: [4, 2, 0]}\n");
    shell_succeed("visviva simulate ring.yaml --duration 0.4 --rate 200 -o ring.csv");
    puts("| format | wall time | processor time |\n|---|---|---|");
    for (int k = 0; k < (int)(sizeof FORMATS / sizeof *FORMATS); k++) {
        char command[256];
        snprintf(command, sizeof command, "visviva render ring.yaml ring.csv --format %s -o out%d",
                 FORMATS[k], k);
        double start = wall_seconds(), used = processor_seconds();
        shell_succeed(command);
        printf("| %s | %.1f s | %.1f s |\n", FORMATS[k], wall_seconds() - start,
               processor_seconds() - used);
    }
    return leave_temporary_folder(&folder);
}
