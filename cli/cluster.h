// What visviva-mpi adds to a run. alone.c is for visviva, and mpi/cluster.c for visviva-mpi.
#pragma once

#include "command.h"

// Fills the run's ranks, and silences all but the first.
void cluster_start(Run *run);
// Ends the run once every rank has ended its part, with the error of any that failed.
int cluster_finish(Run *run);
