// A coarse copy of a mesh loses tips and corners, which would then sink into a floor. So wherever
// the mesh reaches further than its nodes do, in any of many shapes and directions, that point is
// made a node too.
#include "base/random.h"
#include "model/latent/chart.h"

enum { SHAPES = 24, DIRECTIONS = 128, MOST_TRIED_POINTS = 20000 };
static const double COARSE = 0.02, FINE = 0.003; // of the mesh's size

typedef struct {
    Chart *chart;
    int *points, count, most; // of the nodes
    int stride;
    Vec3 *tried, *nodes; // in the present shape
    Random random;
} Reach;

static Vec3 place_point(const Chart *chart, int point) {
    double basis[MOST_COLUMNS];
    Vec3 place;
    point_basis(chart->body, point, basis);
    chart_place(chart, basis, 1, &place, NULL);
    return place;
}

static int furthest(const Vec3 *places, int count, Vec3 direction) {
    int best = 0;
    double most = -INFINITY;
    for (int k = 0; k < count; k++) {
        double height = vec3_dot(direction, places[k]);
        if (height > most) {
            most = height;
            best = k;
        }
    }
    return best;
}

// Without a material a body is often at the ends of its ranges.
static void take_shape(Reach *reach, bool at_rest) {
    const LatentBody *body = reach->chart->body;
    Configuration at = {.turn = quat_identity()};
    for (int m = 0; m < body->decoder->modes; m++)
        at.z[m] = at_rest
                      ? body->start[m]
                      : body->low[m] + (body->high[m] - body->low[m]) *
                                           clamp(random_uniform(&reach->random, -0.5, 1.5), 0, 1);
    chart_make(reach->chart, &at, false);
    chart_place_mesh(reach->chart, reach->stride, reach->tried, NULL);
    for (int k = 0; k < reach->count; k++)
        reach->nodes[k] = place_point(reach->chart, reach->points[k]);
}

static void add_extremes(Reach *reach, double tolerance, int directions) {
    int tried = (reach->chart->body->mesh->point_count + reach->stride - 1) / reach->stride;
    for (int k = 0; k < directions && reach->count < reach->most; k++) {
        Vec3 direction = vec3_scale(k % 2 ? 1 : -1, vec3_axis(k / 2));
        for (int c = 0; k >= 6 && c < 3; c++)
            AXIS(direction, c) = random_normal(&reach->random);
        int point = furthest(reach->tried, tried, direction),
            node = furthest(reach->nodes, reach->count, direction);
        if (vec3_dot(direction, vec3_sub(reach->tried[point], reach->nodes[node])) >
            tolerance * vec3_length(direction)) {
            reach->nodes[reach->count] = reach->tried[point];
            reach->points[reach->count++] = point * reach->stride;
        }
    }
}

// Large gaps come first, should the room run out.
bool latent_add_extremes(Arena *scratch, Chart *chart, double size, int *points, int *count,
                         int most) {
    int stride = chart->body->mesh->point_count / MOST_TRIED_POINTS + 1;
    Reach reach = {chart,
                   points,
                   *count,
                   most,
                   stride,
                   ARENA_TAKE(scratch, Vec3, MOST_TRIED_POINTS),
                   ARENA_TAKE(scratch, Vec3, most),
                   random_stream(0, 0)};
    if (!reach.tried || !reach.nodes)
        return false;
    for (int shape = 0; shape < SHAPES; shape++) {
        take_shape(&reach, shape == 0);
        add_extremes(&reach, size * (shape && shape < SHAPES / 3 ? COARSE : FINE),
                     shape ? DIRECTIONS : 4 * DIRECTIONS);
    }
    *count = reach.count;
    return true;
}
