// Displacements as sums of weight * map X, by least squares for the maps and for the weights in
// turn, from clusters of points that move alike. A last handle never moves, and takes what is left
// of each point's weight.
#include <cblas.h>

#include "kinematics/extent.h"
#include "kinematics/known/known.h"
#include "math/dense.h"

enum { MOST_FITTED_POINTS = 3000, PASSES = 16 };
static const double CLOSE_ENOUGH = 1e-3; // of the displacements

typedef struct {
    const Components *components;
    const Poses *mesh;
    Extent extent;
    int count, handles, width; // points that are fitted; 3 numbers for each field
    double *places;            // [point][4]
    double *moves;             // [point][width]: each field at its typical size
    double *weights;           // [point][handle]
    double *maps;              // [handle][4][width]
    double *basis;             // [point][handle][4]
    double *gram;              // [handle][4][handle][4]
    double *distances;         // [point]
} Skin;

static double field_size(const Components *components, int field) {
    return field ? components->spreads[field - 1] : 1;
}

// Takes `count` points, spread evenly over the `range` that starts at `first`.
static void load_points(Skin *skin, int first, int count, int range) {
    const Components *components = skin->components;
    skin->count = count;
    for (int i = 0; i < count; i++) {
        size_t point = (size_t)first + (size_t)i * range / count;
        Vec3 place = extent_scaled(skin->extent, skin->mesh->points[point]);
        memcpy(&skin->places[4 * i], (double[4]){place.x, place.y, place.z, 1}, sizeof(double[4]));
        for (int k = 0; k < skin->width; k++)
            skin->moves[i * skin->width + k] =
                field_size(components, k / 3) *
                components->fields[3 * ((size_t)(k / 3) * components->point_count + point) + k % 3];
    }
}

// Each seed is the point that moves least like those before it.
static void cluster(Skin *skin) {
    int width = skin->width;
    memset(skin->weights, 0, (size_t)skin->count * skin->handles * sizeof(double));
    for (int i = 0; i < skin->count; i++)
        skin->distances[i] = dense_dot(&skin->moves[i * width], &skin->moves[i * width], width);
    for (int b = 0; b < skin->handles; b++) {
        const double *seed = &skin->moves[cblas_idamax(skin->count, skin->distances, 1) * width];
        for (int i = 0; i < skin->count; i++) {
            double distance = 0, *weights = &skin->weights[i * skin->handles];
            for (int k = 0; k < width; k++)
                distance += pow(skin->moves[i * width + k] - seed[k], 2);
            if (distance < skin->distances[i]) {
                skin->distances[i] = distance;
                memset(weights, 0, (size_t)b * sizeof *weights);
                weights[b] = 1;
            }
        }
    }
}

// With a ridge, which keeps the unknowns small where they are not determined.
static bool factor_ridged(double *gram, int n, double ridge) {
    double trace = 1e-200;
    for (int i = 0; i < n; i++)
        trace += gram[i * n + i];
    for (int i = 0; i < n; i++)
        gram[i * n + i] += ridge * trace / n;
    return cholesky_factor(gram, n);
}

// Returns the share of the displacements that is left.
static double solve_maps(Skin *skin) {
    int n = 4 * skin->handles, width = skin->width;
    for (int i = 0; i < skin->count; i++)
        for (int k = 0; k < n; k++)
            skin->basis[i * n + k] =
                skin->weights[i * skin->handles + k / 4] * skin->places[4 * i + k % 4];
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, skin->count, 1, skin->basis, n, 0,
                skin->gram, n);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, width, skin->count, 1, skin->basis, n,
                skin->moves, width, 0, skin->maps, width);
    if (!factor_ridged(skin->gram, n, 1e-9))
        return NAN;
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, width, 1,
                skin->gram, n, skin->maps, width);
    double explained = cblas_dnrm2(n * width, skin->maps, 1) /
                       (cblas_dnrm2(skin->count * width, skin->moves, 1) + 1e-200);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, n, width, 1,
                skin->gram, n, skin->maps, width);
    return sqrt(larger(0, 1 - explained * explained));
}

HOT_LOOP static void point_gram(const Skin *skin, const double *place, double *gram) {
    int handles = skin->handles, n = 4 * handles;
    double row[4 * MOST_HANDLES];
    for (int a = 0; a < handles; a++) {
        const double *block = &skin->gram[4 * a * n];
        for (int k = 0; k < 4 * (a + 1); k++)
            row[k] = place[0] * block[k] + place[1] * block[n + k] + place[2] * block[2 * n + k] +
                     block[3 * n + k];
        for (int b = 0; b <= a; b++)
            gram[a * handles + b] = dense_dot(&row[4 * b], place, 4);
    }
}

static void solve_weights(Skin *skin) {
    int handles = skin->handles, n = 4 * handles, width = skin->width;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, width, 1, skin->maps, width,
                skin->maps, width, 0, skin->gram, n);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, skin->count, n, width, 1, skin->moves,
                width, skin->maps, width, 0, skin->basis, n);
    for (int i = 0; i < skin->count; i++) {
        double gram[MOST_HANDLES * MOST_HANDLES], *weights = &skin->weights[i * handles];
        point_gram(skin, &skin->places[4 * i], gram);
        bool solved = factor_ridged(gram, handles, 1e-6);
        for (int b = 0; b < handles; b++)
            weights[b] =
                solved ? dense_dot(&skin->basis[i * n + 4 * b], &skin->places[4 * i], 4) : 0;
        if (solved)
            cholesky_solve(gram, handles, weights);
    }
}

static void choose_handles(Skin *skin, Stop stop, double deadline) {
    for (skin->handles = 1;; skin->handles = (int)smaller(2 * skin->handles, MOST_HANDLES - 1)) {
        bool is_last = skin->handles == MOST_HANDLES - 1;
        cluster(skin);
        double left = solve_maps(skin), before = INFINITY;
        for (int pass = 0; pass < PASSES && left < 0.97 * before; pass++) {
            if (pass > 0 && is_past(stop, deadline))
                return;
            if (pass > 1 && !is_last && left * pow(left / before, PASSES - pass) > CLOSE_ENOUGH)
                break; // it will not get there
            solve_weights(skin);
            before = left;
            left = solve_maps(skin);
        }
        if (left < CLOSE_ENOUGH || is_last)
            return;
    }
}

static bool hand_over(Arena *arena, Skin *skin, KnownMesh *known) {
    int points = skin->mesh->point_count, handles = known->handle_count = skin->handles + 1;
    known->weights = ARENA_TAKE(arena, double, (size_t)points *handles);
    known->maps = ARENA_NEW(arena, double, skin->width / 3 * handles * MAP_NUMBERS);
    if (!known->weights || !known->maps)
        return false;
    for (int row = 0; row < 4 * skin->handles; row++)
        for (int k = 0; k < skin->width; k++)
            known->maps[(k / 3 * handles + row / 4) * MAP_NUMBERS + 4 * (k % 3) + row % 4] =
                skin->maps[row * skin->width + k] / field_size(skin->components, k / 3);
    for (int first = 0; first < points; first += skin->count) {
        int count = (int)smaller(MOST_FITTED_POINTS, points - first);
        load_points(skin, first, count, count);
        solve_weights(skin);
        for (int i = 0; i < count; i++) {
            double *weights = &known->weights[(size_t)(first + i) * handles];
            weights[skin->handles] = 1;
            for (int b = 0; b < skin->handles; b++)
                weights[skin->handles] -= weights[b] = skin->weights[i * skin->handles + b];
        }
    }
    return true;
}

bool skin_fit(Arena *arena, const Components *components, Stop stop, double deadline,
              KnownMesh *known) {
    int points = known->mesh.point_count, count = (int)smaller(MOST_FITTED_POINTS, points);
    int width = 3 * (1 + components->count), n = 4 * MOST_HANDLES;
    Arena scratch = {0};
    Skin skin = {components,
                 &known->mesh,
                 extent_of(known->mesh.points, points),
                 .width = width,
                 .places = ARENA_TAKE(&scratch, double, 4 * count),
                 .moves = ARENA_TAKE(&scratch, double, width *count),
                 .weights = ARENA_TAKE(&scratch, double, MOST_HANDLES *count),
                 .maps = ARENA_NEW(&scratch, double, n *width),
                 .basis = ARENA_NEW(&scratch, double, n *count),
                 .gram = ARENA_NEW(&scratch, double, n *n),
                 .distances = ARENA_TAKE(&scratch, double, count)};
    bool done = skin.places && skin.moves && skin.weights && skin.maps && skin.basis && skin.gram &&
                skin.distances;
    if (done) {
        load_points(&skin, 0, count, points);
        choose_handles(&skin, stop, deadline);
        done = hand_over(arena, &skin, known);
    }
    arena_free(&scratch);
    return done;
}
