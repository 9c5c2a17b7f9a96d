// The eight systems of arXiv 2102.06794, as the first table of docs/networks.md. After the data
// folder, which it does not need, a name picks one system.
#include <stdio.h>
#include <string.h>

#include "support/files.h"
#include "support/plain_network.h"

enum { PAPER_CHUNKS = 800, POTENTIAL_WIDTH = 16 };
// The best of the paper's four variants.
static const double PUBLISHED[SYSTEM_COUNT] = {2.3e-5, 2.6e-2, 1.2e-3, 2.4e-3,
                                               8.3e-2, 3.2e-3, 1.8e-3, 2.1e-3};

static void print_constants(const SystemFit *fit) {
    printf(" %.0f s | %.1g%% | %.1g | %.1g |%s |\n", fit->seconds, 100 * fit->worst[RATIO],
           fit->worst[FRICTION], fit->worst[RESTITUTION], fit->undetermined);
    fflush(stdout);
}

static void print_system(Arena *arena, const System *system, double published) {
    Chunks chunks = draw_system(arena, system, PAPER_CHUNKS);
    double seconds = strcmp(system->name, "Rope") == 0 ? 300 : 60;
    SystemFit fit = fit_system(arena, system, &chunks, 0, seconds);
    printf("| %s | %.1e | %.1e | %.2g |", system->name, fit.error, published,
           plain_network_error(arena, system, &chunks, POTENTIAL_WIDTH));
    print_constants(&fit);
    if (strcmp(system->name, "CP3-e") != 0)
        return;
    fit = fit_system(arena, system, &chunks, 0.05, seconds);
    printf("| %s, noise 0.05 | %.1e | | |", system->name, fit.error);
    print_constants(&fit);
}

int main(int count, char **words) {
    void *folder = NULL;
    if (enter_temporary_folder(&folder))
        return 1;
    printf("\n| system | error | published | plain network | time | masses | friction | "
           "restitution | undetermined |\n|---|---|---|---|---|---|---|---|---|\n");
    for (int k = 0; k < SYSTEM_COUNT; k++) {
        Arena arena = {0};
        const System *system = system_create(&arena, k);
        if (count < 3 || strcmp(words[2], system->name) == 0)
            print_system(&arena, system, PUBLISHED[k]);
        arena_free(&arena);
    }
    return leave_temporary_folder(&folder);
}
