// The tree of boxes around a surface's triangles.
#include <string.h>

#include "geometry/bounds.h"
#include "geometry/surface/stages.h"

// Past the depth, nodes are halved by count and not by place, which bounds every recursion.
enum { DEEPEST_BY_PLACE = 40 };
static const double FAR = 2; // radii of a node (Barill et al., "Fast winding numbers", 2018)

// Splits at the middle of the longest side, and returns how many come first.
static int partition(const Surface *surface, Triangle *triangles, int count) {
    Box bounds = EMPTY_BOX;
    for (int t = 0; t < count; t++)
        bounds = box_around(bounds, triangle_middle(surface, &triangles[t]));
    Vec3 size = vec3_sub(bounds.high, bounds.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : (size.y >= size.z ? 1 : 2), below = 0;
    double split = AXIS(bounds.low, axis) + AXIS(size, axis) / 2;
    for (int t = 0; t < count; t++) {
        Vec3 middle = triangle_middle(surface, &triangles[t]);
        if (AXIS(middle, axis) < split) {
            Triangle moved = triangles[t];
            triangles[t] = triangles[below];
            triangles[below++] = moved;
        }
    }
    return below > 0 && below < count ? below : count / 2;
}

static void grow(Surface *surface, int *node_count, TreeNode *node, int depth) {
    int first = node->first, count = node->count;
    if (count <= LEAF_TRIANGLES)
        return;
    int below = depth < DEEPEST_BY_PLACE ? partition(surface, surface->triangles + first, count)
                                         : count / 2;
    TreeNode *children = &surface->nodes[*node_count];
    *node = (TreeNode){.first = *node_count};
    *node_count += 2;
    children[0] = (TreeNode){.first = first, .count = below};
    children[1] = (TreeNode){.first = first + below, .count = count - below};
    for (int k = 0; k < 2; k++)
        grow(surface, node_count, &children[k], depth + 1);
}

// Returns the area of its triangles.
static double refit(Surface *surface, TreeNode *node, Box *outer) {
    Box bounds = EMPTY_BOX;
    Vec3 moment = vec3(0, 0, 0);
    double total = 0;
    node->area = moment;
    for (int k = 0; !node->count && k < 2; k++) {
        TreeNode *child = &surface->nodes[node->first + k];
        double area = refit(surface, child, &bounds);
        total += area;
        moment = vec3_add_scaled(moment, area, child->middle);
        node->area = vec3_add(node->area, child->area);
    }
    for (int t = node->first; t < node->first + node->count; t++) {
        const Triangle *triangle = &surface->triangles[t];
        Vec3 area = triangle_area(surface, triangle);
        total += vec3_length(area);
        moment = vec3_add_scaled(moment, vec3_length(area), triangle_middle(surface, triangle));
        node->area = vec3_add(node->area, area);
        for (int k = 0; k < 3; k++)
            bounds = box_around(bounds, triangle_corner(surface, triangle, k));
    }
    node->half = vec3_scale(0.5, vec3_sub(bounds.high, bounds.low));
    node->center = vec3_add(bounds.low, node->half);
    node->middle = total > 0 ? vec3_scale(1 / total, moment) : node->center;
    Vec3 off = vec3_sub(node->middle, node->center);
    Vec3 radius = vec3_add(node->half, vec3(fabs(off.x), fabs(off.y), fabs(off.z)));
    node->far_square = FAR * FAR * vec3_dot(radius, radius);
    *outer = box_around(*outer, bounds.low);
    *outer = box_around(*outer, bounds.high);
    return total;
}

void refit_tree(Surface *surface) {
    Box all = EMPTY_BOX;
    refit(surface, surface->nodes, &all);
}

// Its triangles start at `first`; returns where they end.
static int fit_slab(Surface *surface, TreeNode *node, int first) {
    int end = first + node->count;
    for (int k = 0; !node->count && k < 2; k++)
        end = fit_slab(surface, &surface->nodes[node->first + k], end);
    double area = vec3_length(node->area);
    node->normal = area > 1e-150 ? vec3_scale(1 / area, node->area) : vec3_axis(2);
    node->low = INFINITY, node->high = -INFINITY;
    for (int t = first; t < end; t++)
        for (int k = 0; k < 3; k++) {
            Vec3 offset =
                vec3_sub(triangle_corner(surface, &surface->triangles[t], k), node->center);
            node->low = smaller(node->low, vec3_dot(node->normal, offset));
            node->high = larger(node->high, vec3_dot(node->normal, offset));
        }
    return end;
}

void fit_slabs(Surface *surface) {
    fit_slab(surface, surface->nodes, 0);
}

TreeNode triangle_node(const Surface *surface, int index) {
    const Triangle *triangle = &surface->triangles[index];
    Box bounds = EMPTY_BOX;
    for (int k = 0; k < 3; k++)
        bounds = box_around(bounds, triangle_corner(surface, triangle, k));
    TreeNode node = {.half = vec3_scale(0.5, vec3_sub(bounds.high, bounds.low)),
                     .first = index,
                     .count = 1,
                     .normal = triangle->normal};
    node.center = vec3_add(bounds.low, node.half);
    node.low = node.high =
        vec3_dot(node.normal, vec3_sub(triangle_corner(surface, triangle, 0), node.center));
    return node;
}

bool plant_tree(Arena *arena, Arena *scratch, Surface *surface) {
    surface->nodes = ARENA_TAKE(scratch, TreeNode, 2 * surface->triangle_count);
    if (!surface->nodes)
        return false;
    int node_count = 1;
    *surface->nodes = (TreeNode){.count = surface->triangle_count};
    grow(surface, &node_count, surface->nodes, 0);
    TreeNode *kept = ARENA_TAKE(arena, TreeNode, node_count);
    if (!kept)
        return false;
    surface->nodes = memcpy(kept, surface->nodes, (size_t)node_count * sizeof *kept);
    refit_tree(surface);
    return true;
}
