// Finds the grid that points lie on, however it is turned, stretched or rounded.
#include "geometry/lattice/cloud.h"
#include "geometry/lattice/cubes.h"

enum { SEEDS = 5 };

static const double OFF_GRID = 0.15; // steps: no point may be further from its place
static const double SQUARE = 0.25;   // the largest cosine between two axes

// point = origin + steps . place
typedef struct {
    Vec3 origin;
    Mat3 steps;
} Frame;

static double determinant(const Mat3 *m) {
    return vec3_dot(mat3_row(m, 0), vec3_cross(mat3_row(m, 1), mat3_row(m, 2)));
}

static void set_column(Mat3 *m, int column, Vec3 value) {
    for (int k = 0; k < 3; k++)
        m->at[k][column] = AXIS(value, k);
}

// Each step leads to the nearest point that is square to the steps before.
static bool guess_frame(const Cloud *cloud, int seed, Frame *frame) {
    Vec3 directions[3];
    frame->origin = cloud->points[seed];
    for (int axis = 0; axis < 3; axis++) {
        double least = INFINITY;
        for (int i = 0; i < cloud->count; i++) {
            Vec3 step = vec3_sub(cloud->points[i], frame->origin);
            double length = vec3_length(step);
            bool better = i != seed && length < least;
            for (int k = 0; better && k < axis; k++)
                better = fabs(vec3_dot(step, directions[k])) < SQUARE * length;
            if (better) {
                least = length, directions[axis] = vec3_scale(1 / length, step);
                set_column(&frame->steps, axis, step);
            }
        }
        if (least == INFINITY)
            return false;
    }
    return true;
}

// Rounds every point to its place. Returns the largest miss among those within `reach` steps.
static double place_points(const Cloud *cloud, const Frame *frame, double reach, Vec3 *places) {
    Mat3 inverse = mat3_inverse(&frame->steps);
    double worst = 0;
    for (int i = 0; i < cloud->count; i++) {
        Vec3 exact = mat3_apply(&inverse, vec3_sub(cloud->points[i], frame->origin));
        places[i] = vec3(round(exact.x), round(exact.y), round(exact.z));
        if (!(vec3_length(places[i]) > reach))
            worst = larger(worst, vec3_length(vec3_sub(exact, places[i])));
    }
    return worst;
}

// Least squares over the points within `reach` steps. Returns how many those are.
static int refit_frame(const Cloud *cloud, const Vec3 *places, double reach, Frame *frame) {
    Vec3 place_sum = {0}, point_sum = {0};
    Mat3 scatter = {0}, cross = {0};
    int count = 0;
    for (int i = 0; i < cloud->count; i++) {
        if (vec3_length(places[i]) > reach)
            continue;
        place_sum = vec3_add(place_sum, places[i]);
        point_sum = vec3_add(point_sum, cloud->points[i]);
        for (int k = 0; k < 9; k++) {
            scatter.at[k / 3][k % 3] += AXIS(places[i], k / 3) * AXIS(places[i], k % 3);
            cross.at[k / 3][k % 3] += AXIS(cloud->points[i], k / 3) * AXIS(places[i], k % 3);
        }
        count++;
    }
    for (int k = 0; k < 9; k++) {
        scatter.at[k / 3][k % 3] -= AXIS(place_sum, k / 3) * AXIS(place_sum, k % 3) / count;
        cross.at[k / 3][k % 3] -= AXIS(point_sum, k / 3) * AXIS(place_sum, k % 3) / count;
    }
    Mat3 inverse = mat3_inverse(&scatter);
    frame->steps = mat3_multiply(&cross, &inverse);
    frame->origin =
        vec3_scale(1.0 / count, vec3_sub(point_sum, mat3_apply(&frame->steps, place_sum)));
    return count;
}

// The fit widens by stages, since an error in a step adds up with distance.
static bool fits_grid(const Cloud *cloud, int seed, Frame *frame, Vec3 *places) {
    if (!guess_frame(cloud, seed, frame))
        return false;
    for (int reach = 2; reach < KEY_RANGE / 2; reach *= 2) {
        if (!(place_points(cloud, frame, reach, places) < 3 * OFF_GRID))
            return false;
        if (refit_frame(cloud, places, reach, frame) == cloud->count)
            return place_points(cloud, frame, INFINITY, places) < OFF_GRID;
    }
    return false;
}

static GridKey key_of(Vec3 place) {
    const int middle = KEY_RANGE / 2;
    return grid_key(middle + (int)place.x, middle + (int)place.y, middle + (int)place.z);
}

static bool number_places(Cloud *cloud, const Vec3 *places) {
    key_map_free(&cloud->numbers);
    for (int i = 0; i < cloud->count; i++) {
        int *number = key_map_place(&cloud->numbers, key_of(places[i]));
        if (!number)
            return false;
        *number = i;
    }
    return true;
}

// Points each axis the way that the numbers mostly rise, and makes the three right-handed.
static void orient_axes(const Cloud *cloud, Mat3 *steps, Vec3 *places) {
    Vec3 rises = {0};
    for (int i = 0; i < cloud->count; i++)
        for (int k = 0; k < 3; k++) {
            int next = key_map_get(&cloud->numbers, key_corner(key_of(places[i]), 1 << k));
            if (next >= 0)
                AXIS(rises, k) += next > i ? 1 / (1.0 + i) : -1 / (1.0 + next);
        }
    Mat3 turn =
        mat3_diagonal(vec3(copysign(1, rises.x), copysign(1, rises.y), copysign(1, rises.z)));
    if (determinant(&turn) * determinant(steps) < 0)
        turn = mat3_multiply(&turn, &(Mat3){{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}});
    *steps = mat3_multiply(steps, &turn);
    Mat3 back = mat3_inverse(&turn);
    for (int i = 0; i < cloud->count; i++)
        places[i] = mat3_apply(&back, places[i]);
}

// Returns how many points are corners of whole cubes, or -1 when memory runs out.
static int find_cubes(Cloud *cloud, const Vec3 *places) {
    bool *used = ARENA_NEW(&cloud->scratch, bool, cloud->count);
    int count = 0;
    for (int i = 0; used && i < cloud->count; i++) {
        GridKey cube = key_of(places[i]);
        int corners[8], found = 0;
        while (found < 8 &&
               (corners[found] = key_map_get(&cloud->numbers, key_corner(cube, found))) >= 0)
            found++;
        if (found < 8)
            continue;
        if (!key_map_place(&cloud->cubes, cube))
            return -1;
        for (int corner = 0; corner < 8; corner++) {
            count += !used[corners[corner]];
            used[corners[corner]] = true;
        }
    }
    return used ? count : -1;
}

bool cloud_find_grid(Cloud *cloud) {
    Vec3 *places = ARENA_TAKE(&cloud->scratch, Vec3, cloud->count);
    if (!places)
        return false;
    Frame frame;
    int seed = 0;
    while (seed < SEEDS && !fits_grid(cloud, seed * (cloud->count / SEEDS), &frame, places))
        seed++;
    if (seed == SEEDS)
        return true;
    if (!number_places(cloud, places))
        return false;
    if (cloud->numbers.count < cloud->count)
        return true;
    orient_axes(cloud, &frame.steps, places);
    int in_cubes = number_places(cloud, places) ? find_cubes(cloud, places) : -1;
    if (2 * in_cubes >= cloud->count) {
        cloud->on_grid = true, cloud->loose_count = cloud->count - in_cubes;
        cloud->points = places, cloud->steps = frame.steps;
        for (int i = 0; i < cloud->count; i++)
            cloud->gaps[i] = cloud->scales[i] = 1;
    }
    return in_cubes >= 0;
}

// As a filled shape's are, counting from the lowest corner of the grid's box.
bool cloud_cut_cubes(Cloud *cloud, CellMesh *mesh) {
    *mesh = (CellMesh){
        .cells = ARENA_TAKE(&cloud->scratch, Cell, CUBE_CELLS * (size_t)cloud->cubes.count),
        .node_count = cloud->count};
    Vec3 lowest = cloud->points[0];
    for (int k = 0; k < 3 * cloud->count; k++)
        AXIS(lowest, k % 3) = smaller(AXIS(lowest, k % 3), AXIS(cloud->points[k / 3], k % 3));
    for (int i = 0; mesh->cells && i < cloud->count; i++) {
        GridKey cube = key_of(cloud->points[i]);
        Vec3 place = vec3_sub(cloud->points[i], lowest);
        if (key_map_get(&cloud->cubes, cube) < 0)
            continue;
        for (int k = 0; k < 4 * CUBE_CELLS; k++) {
            int corner =
                cube_cell_corner(grid_key((int)place.x, (int)place.y, (int)place.z), k / 4, k % 4);
            mesh->cells[mesh->count + k / 4][k % 4] =
                key_map_get(&cloud->numbers, key_corner(cube, corner));
        }
        for (int cell = 0; cell < CUBE_CELLS; cell++)
            cell_orient(cloud->points, mesh->cells[mesh->count++]);
    }
    return mesh->cells != NULL;
}

bool in_whole_cube(const Cloud *cloud, const Cell cell) {
    Vec3 low = cloud->points[cell[0]], high = low;
    for (int k = 3; k < 12; k++) {
        AXIS(low, k % 3) = smaller(AXIS(low, k % 3), AXIS(cloud->points[cell[k / 3]], k % 3));
        AXIS(high, k % 3) = larger(AXIS(high, k % 3), AXIS(cloud->points[cell[k / 3]], k % 3));
    }
    return key_corner(key_of(low), 7) == key_of(high) &&
           key_map_get(&cloud->cubes, key_of(low)) >= 0;
}
