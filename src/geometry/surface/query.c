#include "geometry/surface/surface.h"

// An offset within this sine of a triangle's normal meets its face, even on its border.
static const double SQUARE_ON = 1e-7;

static void try_side(const Surface *surface, const Triangle *triangle, int side, Vec3 point,
                     SurfacePoint *best) {
    int next = (side + 1) % 3;
    Vec3 start = triangle_corner(surface, triangle, side);
    Vec3 along = vec3_sub(triangle_corner(surface, triangle, next), start);
    double share = vec3_dot(vec3_sub(point, start), along) / vec3_dot(along, along);
    Vec3 foot = vec3_add_scaled(start, clamp(share, 0, 1), along), offset = vec3_sub(point, foot);
    if (!(vec3_dot(offset, offset) < best->square))
        return;
    best->point = foot;
    best->square = vec3_dot(offset, offset);
    best->feature = share <= 0   ? triangle->corners[side]
                    : share >= 1 ? triangle->corners[next]
                                 : edge_feature(surface, triangle->edges[side]);
}

SurfacePoint triangle_nearest(const Surface *surface, int index, Vec3 point) {
    const Triangle *triangle = &surface->triangles[index];
    SurfacePoint best = {.square = INFINITY, .triangle = index};
    for (int k = 0; k < 3; k++) {
        Vec3 start = triangle_corner(surface, triangle, k);
        Vec3 along = vec3_sub(triangle_corner(surface, triangle, (k + 1) % 3), start);
        if (vec3_dot(vec3_cross(along, triangle->normal), vec3_sub(point, start)) > 0)
            try_side(surface, triangle, k, point, &best);
    }
    double height =
        vec3_dot(triangle->normal, vec3_sub(point, triangle_corner(surface, triangle, 0)));
    if (isfinite(best.square) && best.square > height * height * (1 + SQUARE_ON * SQUARE_ON))
        return best;
    return (SurfacePoint){vec3_add_scaled(point, -height, triangle->normal), height * height, index,
                          triangle_feature(surface, index, height < 0)};
}

static double node_distance_square(const TreeNode *node, Vec3 point) {
    Vec3 offset = vec3_sub(point, node->center);
    double height = vec3_dot(node->normal, offset);
    double beyond = larger(larger(height - node->high, node->low - height), 0);
    return larger(box_distance_square(node->half, offset), beyond * beyond);
}

static void search_nearest(const Surface *surface, const TreeNode *node, Vec3 point,
                           SurfacePoint *best) {
    for (int t = node->first; t < node->first + node->count; t++) {
        const Triangle *triangle = &surface->triangles[t];
        double height =
            vec3_dot(triangle->normal, vec3_sub(point, triangle_corner(surface, triangle, 0)));
        if (triangle->hidden || height * height >= best->square)
            continue;
        SurfacePoint found = triangle_nearest(surface, t, point);
        if (found.square < best->square)
            *best = found;
    }
    if (node->count)
        return;
    const TreeNode *children = &surface->nodes[node->first];
    double squares[2] = {node_distance_square(children, point),
                         node_distance_square(children + 1, point)};
    for (int k = 0, child = squares[1] < squares[0]; k < 2; k++, child = !child)
        if (squares[child] < best->square)
            search_nearest(surface, &children[child], point, best);
}

SurfacePoint surface_nearest(const Surface *surface, Vec3 point) {
    SurfacePoint best = {.square = INFINITY};
    search_nearest(surface, surface->nodes, point, &best);
    return best;
}

// Van Oosterom and Strackee: tan(angle / 2) = a . (b x c) / (|a||b||c| + the sum of (a . b) |c|).
static double triangle_solid_angle(const Surface *surface, const Triangle *triangle, Vec3 point) {
    Vec3 a = vec3_sub(triangle_corner(surface, triangle, 0), point);
    Vec3 b = vec3_sub(triangle_corner(surface, triangle, 1), point);
    Vec3 c = vec3_sub(triangle_corner(surface, triangle, 2), point);
    double la = vec3_length(a), lb = vec3_length(b), lc = vec3_length(c);
    double above = vec3_dot(a, vec3_cross(b, c));
    double below = la * lb * lc + vec3_dot(a, b) * lc + vec3_dot(b, c) * la + vec3_dot(c, a) * lb;
    if (!(fabs(above) < 0.2 * below))
        return 2 * atan2(above, below);
    double tangent = above / below;
    return 2 * tangent * (1 - tangent * tangent / 3);
}

static double solid_angle(const Surface *surface, const TreeNode *node, Vec3 point) {
    Vec3 offset = vec3_sub(node->middle, point);
    double square = vec3_dot(offset, offset), sum = 0;
    if (square > node->far_square)
        return vec3_dot(offset, node->area) / (square * sqrt(square));
    if (!node->count)
        return solid_angle(surface, &surface->nodes[node->first], point) +
               solid_angle(surface, &surface->nodes[node->first + 1], point);
    for (int t = node->first; t < node->first + node->count; t++)
        sum += triangle_solid_angle(surface, &surface->triangles[t], point);
    return sum;
}

double surface_winding(const Surface *surface, Vec3 point) {
    return solid_angle(surface, surface->nodes, point) / (4 * M_PI);
}

bool surface_holds(const Surface *surface, Vec3 point) {
    return box_distance_square(surface->nodes->half, vec3_sub(point, surface->nodes->center)) ==
               0 &&
           surface_winding(surface, point) > 0.5;
}

static double search_reach(const Surface *surface, const TreeNode *node, Vec3 direction,
                           double best) {
    for (int t = node->first; t < node->first + node->count; t++)
        for (int k = 0; k < 3; k++)
            best = larger(best,
                          vec3_dot(direction, triangle_corner(surface, &surface->triangles[t], k)));
    if (node->count)
        return best;
    const TreeNode *children = &surface->nodes[node->first];
    double bounds[2];
    for (int k = 0; k < 2; k++)
        bounds[k] = vec3_dot(direction, children[k].center) + node_reach(&children[k], direction);
    for (int k = 0, child = bounds[1] > bounds[0]; k < 2; k++, child = !child)
        if (bounds[child] > best)
            best = search_reach(surface, &children[child], direction, best);
    return best;
}

double surface_reach(const Surface *surface, Vec3 direction) {
    return search_reach(surface, surface->nodes, direction, -INFINITY);
}

double surface_rise(const Surface *surface, int feature, Vec3 direction) {
    const Vec3 *vertices = surface->vertices;
    double rise = -1;
    if (feature < surface->vertex_count) {
        for (int k = surface->first_neighbour[feature]; k < surface->first_neighbour[feature + 1];
             k++) {
            Vec3 offset = vec3_sub(vertices[surface->neighbours[k]], vertices[feature]);
            rise = larger(rise, vec3_dot(direction, offset) / vec3_length(offset));
        }
    } else if (feature < triangle_feature(surface, 0, false)) {
        const Edge *edge = &surface->edges[feature - surface->vertex_count];
        Vec3 start = vertices[edge->ends[0]], along = vec3_sub(vertices[edge->ends[1]], start);
        for (int k = 0; k < 2; k++) {
            Vec3 wing = vec3_sub(vertices[edge->wings[k]], start);
            Vec3 across = vec3_cross(vec3_cross(along, wing), along);
            rise = larger(rise, vec3_dot(direction, across) / vec3_length(across));
        }
    }
    return rise;
}
