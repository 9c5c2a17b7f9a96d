#include "kinematics/pose_descent.h"

#include <cblas.h>

#include "kinematics/extent.h"
#include "math/dense.h"

enum { MOST_UNKNOWNS = MOST_MODES + 6 };

bool probe_make(Arena *arena, const Poses *mesh, Probe *probe) {
    int handles = probe->decoder->handle_count;
    probe->size = extent_of(mesh->points, mesh->point_count).radius;
    probe->basis = ARENA_NEW(arena, double, 4 * handles * probe->count);
    for (int i = 0; probe->basis && i < probe->count; i++)
        for (int k = 0; k < 3; k++) {
            size_t point = (size_t)probe->spots[i].corners[k];
            Vec3 at = mesh->points[point];
            double place[4] = {at.x, at.y, at.z, 1}, share = AXIS(probe->spots[i].shares, k);
            for (int n = 0; n < 4 * handles; n++)
                probe->basis[4 * handles * i + n] +=
                    share * probe->decoder->weights[point * handles + n / 4] * place[n % 4];
        }
    return probe->basis;
}

// `places` is [spot][1 + directions]: each place, then its slopes by z.
static bool evaluate(Arena *scratch, const Probe *probe, const double *z, int directions,
                     Vec3 *places) {
    ArenaMark mark = arena_mark(scratch);
    int size = probe->decoder->handle_count * MAP_NUMBERS, width = 3 * (1 + directions);
    double *maps = ARENA_TAKE(scratch, double, size *(1 + directions));
    double *columns = ARENA_TAKE(scratch, double, size *(1 + directions));
    bool done = maps && columns &&
                decoder_evaluate(scratch, probe->decoder, z, maps, directions ? maps + size : NULL);
    for (int d = 0; done && d <= directions; d++)
        for (int i = 0; i < size; i++)
            columns[(i / MAP_NUMBERS * 4 + i % 4) * width + 3 * d + i / 4 % 3] = maps[d * size + i];
    if (done)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, probe->count, width, size / 3, 1,
                    probe->basis, size / 3, columns, width, 0, (double *)places, width);
    arena_release(scratch, mark);
    return done;
}

bool probe_shape(Arena *scratch, const Probe *probe, const double *z, Vec3 *places) {
    return evaluate(scratch, probe, z, 0, places);
}

// Where each spot is pulled to, and how hard. Pulls fall as 1 / distance, so that least squares
// lowers the mean distance.
typedef struct {
    Vec3 *ends;
    double *weights;
    double *squares; // [spot]: of the distance to the nearest point of a cloud
    int *nearest;
    double *placed;   // [axis][spot]
    double softening; // m
} Pulls;

static bool pulls_make(Arena *arena, const Probe *probe, Pulls *pulls) {
    int count = probe->count;
    *pulls = (Pulls){ARENA_TAKE(arena, Vec3, count),       ARENA_TAKE(arena, double, count),
                     ARENA_TAKE(arena, double, count),     ARENA_TAKE(arena, int, count),
                     ARENA_TAKE(arena, double, 3 * count), probe->size};
    return pulls->ends && pulls->weights && pulls->squares && pulls->nearest && pulls->placed;
}

static void add_pull(Pulls *pulls, int spot, Vec3 end, double distance, double share) {
    double weight = share / (distance + pulls->softening);
    pulls->weights[spot] += weight;
    pulls->ends[spot] = vec3_add_scaled(pulls->ends[spot], weight, end);
}

// Notes the point as each spot's nearest where it is, and finds the spot nearest to it.
HOT_LOOP static int nearest_spot(Pulls *pulls, int count, Vec3 point, int index, double *square) {
    const double *x = pulls->placed, *y = x + count, *z = y + count;
    double *squares = pulls->squares;
    int *nearest = pulls->nearest;
    int64_t least = INT64_MAX; // the square's bits, which order as it does, ending in the spot's
#pragma omp simd reduction(min : least)
    for (int i = 0; i < count; i++) {
        double dx = x[i] - point.x, dy = y[i] - point.y, dz = z[i] - point.z;
        union {
            double value;
            int64_t bits;
        } own = {dx * dx + dy * dy + dz * dz};
        nearest[i] = own.value < squares[i] ? index : nearest[i];
        squares[i] = smaller(own.value, squares[i]);
        int64_t key = (own.bits & ~(int64_t)0xffff) | i;
        least = key < least ? key : least;
    }
    memcpy(square, &least, sizeof least);
    return (int)(least & 0xffff);
}

// Returns the mean distance; for a cloud, that from each set to the nearest of the other.
static double match(const Probe *probe, const Vec3 *places, const RigidFit *placement, Goal goal,
                    Pulls *pulls) {
    int count = probe->count;
    bool unordered = probe->targets->unordered;
    double error = 0, square;
    for (int i = 0; i < count; i++) {
        Vec3 placed = rigid_fit_apply(placement, places[i]);
        for (int axis = 0; axis < 3; axis++)
            pulls->placed[axis * count + i] = AXIS(placed, axis);
        pulls->ends[i] = vec3(0, 0, 0);
        pulls->weights[i] = 0;
        pulls->nearest[i] = unordered ? 0 : i;
        pulls->squares[i] =
            unordered ? INFINITY : pow(vec3_length(vec3_sub(placed, goal.points[i])), 2);
    }
    for (int k = 0; unordered && k < goal.count; k++) {
        int spot = nearest_spot(pulls, count, goal.points[k], k, &square);
        add_pull(pulls, spot, goal.points[k], sqrt(square), 1. / goal.count);
        error += sqrt(square) / goal.count;
    }
    for (int i = 0; i < count; i++) {
        add_pull(pulls, i, goal.points[pulls->nearest[i]], sqrt(pulls->squares[i]), 1. / count);
        pulls->ends[i] = vec3_scale(1 / pulls->weights[i], pulls->ends[i]);
        error += sqrt(pulls->squares[i]) / count;
    }
    return unordered ? error / 2 : error;
}

double probe_error(Arena *scratch, const Probe *probe, const Vec3 *places,
                   const RigidFit *placement, Goal goal) {
    ArenaMark mark = arena_mark(scratch);
    Pulls pulls;
    double error =
        pulls_make(scratch, probe, &pulls) ? match(probe, places, placement, goal, &pulls) : NAN;
    arena_release(scratch, mark);
    return error;
}

typedef struct {
    Arena *scratch;
    const Probe *probe;
    Pulls pulls;
    int unknowns;
    Vec3 *places, *slopes;
    double *rows; // [spot][axis][unknown, then the residual]
    double normal[(MOST_UNKNOWNS + 1) * (MOST_UNKNOWNS + 1)];
    double damping;
} Descent;

// Refits the rigid motion to the places, and returns the weighted sum of squares.
static double settle(const Descent *descent, NearestPose *pose) {
    const Pulls *pulls = &descent->pulls;
    int count = descent->probe->count;
    if (descent->probe->targets->moves)
        pose->placement = rigid_fit(descent->places, pulls->ends, pulls->weights, count);
    double cost = 0;
    for (int i = 0; i < count; i++) {
        Vec3 miss = vec3_sub(rigid_fit_apply(&pose->placement, descent->places[i]), pulls->ends[i]);
        cost += pulls->weights[i] * vec3_dot(miss, miss);
    }
    return cost;
}

// In the mesh's frame. The unknowns are z, then a turn and a shift.
static bool linearize(Descent *descent, const NearestPose *pose) {
    const Probe *probe = descent->probe;
    int modes = probe->decoder->modes, n = descent->unknowns + 1;
    if (!evaluate(descent->scratch, probe, pose->z, modes, descent->slopes))
        return false;
    for (int i = 0; i < probe->count; i++) {
        Vec3 end = vec3_sub(descent->pulls.ends[i], pose->placement.shift);
        Mat3 by_turn = mat3_cross(vec3_sub(descent->places[0], descent->places[i]));
        double scale = sqrt(descent->pulls.weights[i]);
        for (int axis = 0; axis < 3; axis++) {
            double *row = &descent->rows[(3 * i + axis) * n];
            for (int k = 0; k < modes; k++)
                row[k] = scale * AXIS(descent->slopes[i * (1 + modes) + 1 + k], axis);
            for (int k = 0; modes + k < n - 1; k++)
                row[modes + k] =
                    scale * (k < 3 ? by_turn.at[axis][k] : probe->size * (k - 3 == axis));
            row[n - 1] = scale * (vec3_dot(mat3_column(&pose->placement.turn, axis), end) -
                                  AXIS(descent->places[i], axis));
        }
    }
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, 3 * probe->count, 1, descent->rows, n, 0,
                descent->normal, n);
    return true;
}

// A coordinate that presses against its bound is held.
static void take_step(const Descent *descent, double *z) {
    const Decoder *decoder = descent->probe->decoder;
    int n = descent->unknowns;
    double matrix[MOST_UNKNOWNS * MOST_UNKNOWNS] = {0}, step[MOST_UNKNOWNS] = {0}, mean = 1e-300;
    double low[MOST_MODES], high[MOST_MODES];
    double reach = descent->probe->targets->in_range ? 0 : decoder->reach;
    for (int i = 0; i < n; i++) {
        memcpy(&matrix[i * n], &descent->normal[i * (n + 1)], (size_t)(i + 1) * sizeof(double));
        step[i] = descent->normal[n * (n + 1) + i];
        mean += matrix[i * n + i] / n;
    }
    for (int i = 0; i < n; i++)
        matrix[i * n + i] += 1e-13 * mean;
    for (int k = 0; k < decoder->modes; k++) {
        low[k] = decoder->low[k] - reach * (decoder->high[k] - decoder->low[k]);
        high[k] = decoder->high[k] + reach * (decoder->high[k] - decoder->low[k]);
        bool held = step[k] < 0 ? z[k] <= low[k] : z[k] >= high[k];
        matrix[k * n + k] += held ? 1e12 * mean : descent->damping * matrix[k * n + k];
    }
    if (!cholesky_factor(matrix, n))
        return;
    cholesky_solve(matrix, n, step);
    for (int k = 0; k < decoder->modes; k++)
        z[k] = clamp(z[k] + step[k], low[k], high[k]);
}

// Leaves `places` at the pose's z.
static bool improve(Descent *descent, NearestPose *pose) {
    double cost = settle(descent, pose);
    if (!linearize(descent, pose))
        return false;
    for (int tries = 0; tries < 6; tries++) {
        NearestPose trial = *pose;
        take_step(descent, trial.z);
        if (!probe_shape(descent->scratch, descent->probe, trial.z, descent->places))
            return false;
        if (settle(descent, &trial) <= cost) {
            *pose = trial;
            descent->damping /= 4;
            return true;
        }
        descent->damping = larger(8 * descent->damping, 1e-4);
    }
    return probe_shape(descent->scratch, descent->probe, pose->z, descent->places);
}

bool pose_descend(Arena *scratch, const Probe *probe, Goal goal, int steps, NearestPose *pose) {
    ArenaMark mark = arena_mark(scratch);
    int modes = probe->decoder->modes, unknowns = modes + 6 * probe->targets->moves;
    Descent descent = {scratch,
                       probe,
                       .unknowns = unknowns,
                       .places = ARENA_TAKE(scratch, Vec3, probe->count),
                       .slopes = ARENA_TAKE(scratch, Vec3, probe->count * (1 + modes)),
                       .rows = ARENA_TAKE(scratch, double, 3 * probe->count * (unknowns + 1)),
                       .damping = 0.01};
    bool done = descent.places && descent.slopes && descent.rows &&
                pulls_make(scratch, probe, &descent.pulls) &&
                probe_shape(scratch, probe, pose->z, descent.places);
    pose->error = INFINITY;
    for (int step = 0; done; step++) {
        double before = pose->error;
        pose->error = match(probe, descent.places, &pose->placement, goal, &descent.pulls);
        if (step == steps ||
            !(fabs(before - pose->error) > 1e-4 * pose->error + 1e-12 * probe->size))
            break;
        descent.pulls.softening =
            (probe->targets->unordered ? 3 : 0.2) * pose->error + 1e-12 * probe->size;
        done = improve(&descent, pose);
    }
    arena_release(scratch, mark);
    return done;
}
