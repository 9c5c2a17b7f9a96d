// Shares a fit's trajectories out among ranks, so that each holds the rows of its own alone.
#pragma once

#include "fit/data.h"

// Whether every stage of this scene's fit can work on shares.
bool can_share_out(const Scene *scene);

// A copy in which the other ranks' trajectories have only their first rows. `earlier` counts the
// trajectories of the fit's earlier recordings. NULL: out of memory.
Recording *recording_share(const Ranks *ranks, const Recording *whole, int earlier);

// Where any recording is a share: gives each run a holder, which tells the others its outline.
bool data_share_out(Context *context, Arena *arena, Data *data);

// Moves the run's rows on, as far as this rank has them.
void run_skip_rows(Run *run, ptrdiff_t rows);

// Fails on every rank unless all start from the same numbers, weights, seed and rows.
bool check_same_start(Context *context, const Data *data);

// As `quantile`, over the values of all ranks, of which there are `total`. None is negative.
double shared_quantile(const Ranks *ranks, double *values, size_t count, size_t total,
                       double share);
