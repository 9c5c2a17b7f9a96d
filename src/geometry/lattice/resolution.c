// Chooses a grid by trials. The last trial's count predicts those of the grids near it.
#include <string.h>

#include "geometry/lattice/filling.h"

enum { MOST_TRIALS = 10, MOST_CUBES = KEY_RANGE - 2, CHOICES = 5, COARSE = 10000 };

static const double WORTH_A_TRIAL = 0.04; // the least gain, in the units of `fault`

typedef struct {
    FillGrid grid;
    double nodes;
    int pieces;
} Trial;

typedef struct {
    const Solid *solid;
    bool is_box;
    double wanted;
    double occupancy; // the share of a grid's nodes that the solid is expected to use
    Trial trials[MOST_TRIALS];
    int trial_count;
} Search;

static double all_nodes(const FillGrid *grid) {
    return (grid->cubes[0] + 1.0) * (grid->cubes[1] + 1.0) * (grid->cubes[2] + 1.0);
}

// What is wrong with a grid, in units of the logarithm of its count's error.
static double fault(const Search *search, const Trial *trial) {
    const FillGrid *grid = &trial->grid;
    double miss = fabs(log(larger(trial->nodes, 1e-3) / search->wanted));
    double longest = 0, shortest = INFINITY;
    int odd = 0;
    for (int k = 0; k < 3; k++) {
        longest = larger(longest, AXIS(grid->pitch, k));
        if (grid->cubes[k] > 1) // a single layer is as thick as the solid
            shortest = smaller(shortest, AXIS(grid->pitch, k));
        odd += grid->cubes[k] % 2;
    }
    double stretch = log(longest / smaller(shortest, longest));
    // Cells that are long along a beam make it too stiff, and oblong ones stiffer one way.
    double along = larger(0, log(grid->pitch.x / larger(grid->pitch.y, grid->pitch.z)));
    double oblong =
        grid->cubes[1] > 1 && grid->cubes[2] > 1 ? fabs(log(grid->pitch.y / grid->pitch.z)) : 0;
    // The cells' pattern is its own mirror image along axes with an even count. With two or three
    // odd counts it keeps half turns, which still hold the centre of mass in its place.
    double lopsided = search->is_box ? 0 : (odd == 1 ? 1 : 0.02 * odd);
    // A coarse grid can miss a thin neck that another holds.
    double broken = search->wanted < COARSE ? larger(0, trial->pieces - 1) : 0;
    return broken + miss + 3 * larger(0, miss - 0.12) + 0.3 * stretch +
           3 * larger(0, stretch - 0.3) + 0.3 * (along + oblong) + lopsided;
}

static const Trial *earlier_trial(const Search *search, const FillGrid *grid) {
    for (int t = 0; t < search->trial_count; t++)
        if (!memcmp(search->trials[t].grid.cubes, grid->cubes, sizeof grid->cubes))
            return &search->trials[t];
    return NULL;
}

// The fractional counts of true cubes that would give this many nodes to the whole box.
static Vec3 ideal_cubes(Vec3 size, double nodes) {
    double low = size.x / MOST_CUBES, high = size.x;
    Vec3 cubes = {1, 1, 1};
    for (int k = 0; k < 40; k++) {
        double pitch = sqrt(low * high);
        cubes = vec3(size.x / pitch, larger(1, size.y / pitch), larger(1, size.z / pitch));
        *((cubes.x + 1) * (cubes.y + 1) * (cubes.z + 1) > nodes ? &low : &high) = pitch;
    }
    return cubes;
}

// Tries counts across near the ideal ones, and for each the counts along that suit them.
static Trial most_promising(const Search *search) {
    double nodes = search->wanted / search->occupancy, least = INFINITY;
    Vec3 ideal = ideal_cubes(search->solid->size, nodes);
    Trial best = {fill_grid(search->solid, (int[]){1, 1, 1}), 8, 1};
    for (int k = 0; k < 2 * CHOICES * CHOICES * CHOICES; k++) {
        int shifts[4] = {k % CHOICES, k / CHOICES % CHOICES, k / CHOICES / CHOICES % CHOICES, k};
        int cubes[3];
        for (int axis = 2; axis >= 0; axis--) {
            double middle = AXIS(ideal, axis);
            if (axis == 0 && shifts[3] >= CHOICES * CHOICES * CHOICES)
                middle = nodes / ((cubes[1] + 1.0) * (cubes[2] + 1.0)) - 1;
            int shift = shifts[axis] - CHOICES / 2;
            cubes[axis] = (int)clamp(round(middle) + shift, 1, MOST_CUBES);
        }
        FillGrid grid = fill_grid(search->solid, cubes);
        const Trial *known = earlier_trial(search, &grid);
        Trial trial = known ? *known : (Trial){grid, search->occupancy * all_nodes(&grid), 1};
        double score = fault(search, &trial);
        if (score < least - 1e-9)
            least = score, best = trial;
    }
    return best;
}

// A thin wall takes more nodes than its volume tells, so the first trial errs on the coarse side.
bool filling_for_count(const Solid *solid, int node_count, Filling *fill) {
    double filled = solid->volume / (solid->size.x * solid->size.y * solid->size.z);
    Search search = {.solid = solid,
                     .is_box = filled > 1 - 1e-6,
                     .wanted = larger(8, node_count),
                     .occupancy = clamp(filled, 0.1, 1)};
    double least = INFINITY;
    while (search.trial_count < MOST_TRIALS) {
        Trial trial = most_promising(&search);
        bool promising = fault(&search, &trial) < least - WORTH_A_TRIAL;
        if (!promising || earlier_trial(&search, &trial.grid))
            break;
        Filling found;
        bool done = filling_of_grid(&trial.grid, &found);
        trial.nodes = found.mesh.node_count, trial.pieces = found.piece_count;
        double score = fault(&search, &trial);
        if (score < least) {
            Filling worse = *fill;
            *fill = found, found = worse, least = score;
        }
        filling_free(&found);
        if (!done)
            return false;
        search.trials[search.trial_count++] = trial;
        search.occupancy = larger(trial.nodes / all_nodes(&trial.grid), search.occupancy / 64);
    }
    return true;
}
