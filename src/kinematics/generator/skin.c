// Surface nets: a point in each grid cell that the surface crosses, and a quad across each edge.
#include "kinematics/generator/objects.h"

typedef struct {
    Vec3 origin;
    double step;
    int counts[3], strides[3];
    double *distances; // [corner]: negative inside
    int *numbers;      // [corner]: the point of the cell above it
} Net;

static double limb_distance(const Limb *limb, Vec3 point) {
    Vec3 along = block_size(limb->ends), offset = vec3_sub(point, limb->ends.low);
    double share = clamp(vec3_dot(offset, along) / (vec3_dot(along, along) + 1e-12), 0, 1);
    return vec3_length(vec3_add_scaled(offset, -share, along)) - limb->radius;
}

static int coordinate(const Net *net, int corner, int axis) {
    return corner / net->strides[axis] % net->counts[axis];
}

static Vec3 corner_place(const Net *net, int corner) {
    return vec3_add_scaled(
        net->origin, net->step,
        vec3(coordinate(net, corner, 0), coordinate(net, corner, 1), coordinate(net, corner, 2)));
}

// Returns the count of corners. Those on the grid's border are all outside.
static int lay_out(Assembly *a, Net *net) {
    double thinnest = INFINITY;
    for (int k = 0; k < a->limb_count; k++)
        thinnest = smaller(thinnest, a->limbs[k].radius);
    net->step = smaller(thinnest * between(a, 0.8, 1.2), between(a, 0.045, 0.09));
    int total = 1;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (const Limb *limb = a->limbs; limb < a->limbs + a->limb_count; limb++) {
            double from = AXIS(limb->ends.low, axis), to = AXIS(limb->ends.high, axis);
            low = smaller(low, smaller(from, to) - limb->radius);
            high = larger(high, larger(from, to) + limb->radius);
        }
        AXIS(net->origin, axis) = low - net->step * between(a, 0.1, 1);
        net->counts[axis] = (int)((high - AXIS(net->origin, axis)) / net->step) + 2;
        net->strides[axis] = total;
        total *= net->counts[axis];
    }
    return total;
}

// The mean of the crossings on the cell's twelve edges.
static void add_cell_point(Assembly *a, Net *net, int corner) {
    Vec3 sum = {0, 0, 0};
    int crossings = 0;
    for (int edge = 0; edge < 12; edge++) {
        int axis = edge / 4;
        int from = corner + (edge & 1) * net->strides[(axis + 1) % 3] +
                   (edge >> 1 & 1) * net->strides[(axis + 2) % 3];
        double here = net->distances[from], there = net->distances[from + net->strides[axis]];
        if ((here < 0) == (there < 0))
            continue;
        sum = vec3_add(sum, vec3_add_scaled(corner_place(net, from),
                                            net->step * here / (here - there), vec3_axis(axis)));
        crossings++;
    }
    if (crossings)
        net->numbers[corner] = add_point(a, vec3_scale(1.0 / crossings, sum));
}

static void add_edge_quad(Assembly *a, const Net *net, int corner, int axis) {
    bool inside = net->distances[corner] < 0;
    if (inside == (net->distances[corner + net->strides[axis]] < 0))
        return;
    int u = net->strides[(axis + (inside ? 1 : 2)) % 3],
        v = net->strides[(axis + (inside ? 2 : 1)) % 3];
    const int *cell = &net->numbers[corner];
    add_quad(a, cell[-u - v], cell[-v], cell[0], cell[-u]);
}

void add_skin(Assembly *a) {
    Net net;
    int count = lay_out(a, &net);
    net.distances = ARENA_TAKE(&a->scratch, double, count);
    net.numbers = ARENA_NEW(&a->scratch, int, count);
    if (!net.distances || !net.numbers) {
        a->out_of_memory = true;
        return;
    }
    for (int corner = 0; corner < count; corner++) {
        Vec3 place = corner_place(&net, corner);
        net.distances[corner] = INFINITY;
        for (int k = 0; k < a->limb_count; k++)
            net.distances[corner] =
                smaller(net.distances[corner], limb_distance(&a->limbs[k], place));
    }
    for (int corner = 0; corner < count; corner++) {
        bool has_cell = true;
        for (int axis = 0; axis < 3; axis++)
            has_cell = has_cell && coordinate(&net, corner, axis) + 1 < net.counts[axis];
        if (!has_cell)
            continue;
        add_cell_point(a, &net, corner);
        for (int axis = 0; axis < 3; axis++)
            add_edge_quad(a, &net, corner, axis);
    }
}
