// A latent body near one of its configurations: where its columns are, how they vary with its
// freedoms, and its mass matrix. A set of columns is stored as [axis][column], in world axes and
// relative to the frame's origin.
#pragma once

#include "model/latent/latent_body.h"
#include "model/latent/products.h"

typedef struct {
    Vec3 position;
    Quat turn;
    double z[MOST_MODES];
} Configuration;

enum { MOST_LATENT_ENTRIES = MOST_LATENT_FREEDOMS * MOST_LATENT_FREEDOMS };

// A row and a column for each freedom, row after row.
typedef double FreedomMatrix[MOST_LATENT_ENTRIES];

// What a body's charts use in turn.
typedef struct {
    Arena arena;
    double *maps;       // as the decoder gives them
    bool out_of_memory; // the decoder has failed; whoever steps must check
} ChartScratch;

typedef struct {
    const LatentBody *body;
    ChartScratch *scratch;
    int freedoms, length; // of a set of columns
    Configuration at;
    double rates[MOST_LATENT_FREEDOMS];
    bool is_made, is_curved, has_flow, has_bends;

    double *columns, *flow; // one after the other: the columns, and their velocity at `rates`
    double *slopes;         // [freedom]: sets of columns
    double *weighted;       // the same times the Gram matrix; zero for held freedoms
    FreedomMatrix mass;     // per kilogram; the rows of held freedoms are zero
    FreedomMatrix factor;   // of that, with no mode stopped
    double *curvatures;     // [i][j]: how slope i varies with freedom j
    double *bends;          // [freedom]: how the flow varies with it
} Chart;

// False: out of memory.
bool chart_scratch_create(Arena *arena, const LatentBody *body, ChartScratch *scratch);
bool chart_create(Arena *arena, const LatentBody *body, ChartScratch *scratch, Chart *chart);

// Each does nothing that has been done already. Curvatures and bends serve derivatives alone.
void chart_make(Chart *chart, const Configuration *at, bool curved);
void chart_set_rates(Chart *chart, const double *rates, bool bent);

// The columns alone, at any configuration. The chart stays as it is.
void chart_find_columns(const Chart *chart, const Configuration *at, double *columns);

// The configuration after a step in each freedom.
Configuration configuration_moved(const LatentBody *body, const Configuration *from,
                                  const double *step);

// In the world. Either result may be NULL; velocities need the rates to be set.
void chart_place(const Chart *chart, const double *bases, int count, Vec3 *positions,
                 Vec3 *velocities);

// The same of every `stride`th point of the mesh. Only `velocities` may be NULL.
void chart_place_mesh(const Chart *chart, int stride, Vec3 *positions, Vec3 *velocities);

// `slopes` is [freedom]: how the point moves with each.
static inline void chart_point_slopes(const Chart *chart, const double *basis, Vec3 *slopes) {
    multiply_rows(chart->slopes, 3 * chart->freedoms, basis, 1, chart->body->columns,
                  (double *)slopes);
}

// sum += J' J, where J is those slopes.
void chart_add_point_square(const Chart *chart, const double *basis, FreedomMatrix sum);

// How slopes' loads varies with the configuration, for loads on the columns that stay as they are.
void chart_load_slopes(const Chart *chart, const double *loads, FreedomMatrix out);

// The same of slopes' Gram (slopes rates - less), which is a momentum. `less` may be NULL.
void chart_momentum_slopes(Chart *chart, const double *rates, const double *less,
                           FreedomMatrix out);

// Factors the mass matrix, with rows and columns of the identity for held freedoms and for those
// that `stopped`, which may be NULL, marks.
void chart_factor_mass(const Chart *chart, const bool *stopped, FreedomMatrix factor);

// At least the largest eigenvalue of mass^-1 matrix, for a symmetric matrix, which is overwritten.
double chart_bound_eigenvalues(const Chart *chart, FreedomMatrix matrix);

// skin.c
// A coarser copy of the mesh. `points` gets the point of the mesh that each node is.
bool latent_skin(Arena *arena, Chart *chart, int node_count, Lattice *lattice, int **points);

// extremes.c
// Adds to those points, up to `most` in all. `size` is the mesh's. False: out of memory.
bool latent_add_extremes(Arena *scratch, Chart *chart, double size, int *points, int *count,
                         int most);

// relax.c
// Mends the bases of a prepared body's inner nodes, and marks those of a clamp as pinned. False:
// out of memory.
bool latent_relax_inside(Arena *arena, Arena *scratch, Chart *chart, SoftBody *soft);

// nearest.c
// Points of the body, and where they should be.
typedef struct {
    const double *bases; // [point][column]
    const Vec3 *targets;
    int count;
} Sightings;

// Moves `at` downhill, within the modes' range, and returns the mean squared distance that is left.
// With `widely`, other shapes are tried as starts too.
double chart_find_nearest(Chart *chart, const Sightings *sightings, bool moves_frame, bool widely,
                          Configuration *at);

// Changes the rates as little as gives the points the velocities that are their targets.
void chart_match_rates(const Chart *chart, const Sightings *sightings, double *rates);
