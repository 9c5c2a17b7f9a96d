#include "cluster.h"
#include "run.h"

void cluster_start(Run *run) {
    run->ranks = VV_RANKS_DEFAULTS;
}

int cluster_finish(Run *run) {
    return run_finish(run);
}
