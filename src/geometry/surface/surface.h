// A triangle mesh made fit for queries: welded, turned outwards, and held in a tree of boxes.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

typedef struct {
    int corners[3]; // anticlockwise from outside
    int edges[3];   // edge k runs from corner k to the next
    int face;       // the same for all the triangles of one flat piece
    Vec3 normal;    // unit
    bool hidden;    // inside the solid, or without area: nothing can touch it
    // Bit k: of the triangles around it, this one stands for corner k (edge k), which sticks out.
    unsigned char own_corners, own_edges;
} Triangle;

typedef struct {
    int ends[2];
    int wings[2]; // the far corners of the triangles on its two sides; on a border, the one twice
    bool sharp;   // it sticks out: neither flat nor the bottom of a groove
} Edge;

enum { LEAF_TRIANGLES = 4 };

typedef struct {
    Vec3 center, half; // of its box
    int first, count; // a leaf's triangles; or count is 0, and its children are first and first + 1
    Vec3 middle, area; // from afar its triangles look like one, with this centre and vector area
    double far_square; // "afar" is beyond this squared distance from `middle`
    Vec3 normal;       // unit: they lie in a slab square to it,
    double low, high;  // between these heights over `center`
} TreeNode;

// Of the solid within a surface whose holes are capped.
typedef struct {
    double volume;
    Vec3 center;
    Mat3 spread;       // the mean of x x' about the centre
    double area, caps; // of the surface, and of what closes its holes
} Moments;

typedef struct {
    Vec3 *vertices;
    Triangle *triangles; // in the order of the tree's leaves
    Edge *edges;
    int vertex_count, triangle_count, edge_count;
    int *first_neighbour, *neighbours; // vertex v has those from first[v] to before first[v + 1]
    TreeNode *nodes;                   // the root is the first
    bool closed;                       // it has no border
    bool solid; // closed but for cracks and small holes; otherwise a sheet, with two sides
} Surface;

// A vertex, an edge or a side of a triangle, as one number.
static inline int edge_feature(const Surface *surface, int edge) {
    return surface->vertex_count + edge;
}

static inline int triangle_feature(const Surface *surface, int triangle, bool back) {
    return surface->vertex_count + surface->edge_count + 2 * triangle + back;
}

static inline Vec3 triangle_corner(const Surface *surface, const Triangle *triangle, int k) {
    return surface->vertices[triangle->corners[k]];
}

// Along its normal, and as long as its area.
static inline Vec3 vector_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_scale(0.5, vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
}

static inline Vec3 triangle_area(const Surface *surface, const Triangle *triangle) {
    return vector_area(triangle_corner(surface, triangle, 0), triangle_corner(surface, triangle, 1),
                       triangle_corner(surface, triangle, 2));
}

static inline Vec3 triangle_middle(const Surface *surface, const Triangle *triangle) {
    Vec3 sum =
        vec3_add(triangle_corner(surface, triangle, 0), triangle_corner(surface, triangle, 1));
    return vec3_scale(1. / 3, vec3_add(sum, triangle_corner(surface, triangle, 2)));
}

// How far a box reaches from its centre along a direction.
static inline double box_reach(Vec3 half, Vec3 direction) {
    return vec3_dot(half, vec3(fabs(direction.x), fabs(direction.y), fabs(direction.z)));
}

// A bound on how far a node's triangles reach from its centre, by its box and its slab.
static inline double node_reach(const TreeNode *node, Vec3 direction) {
    double along = vec3_dot(direction, node->normal);
    Vec3 across = vec3_add_scaled(direction, -along, node->normal);
    return smaller(box_reach(node->half, direction),
                   larger(along * node->low, along * node->high) + box_reach(node->half, across));
}

// Of the distance from a box to a point at `offset` from its centre.
static inline double box_distance_square(Vec3 half, Vec3 offset) {
    Vec3 beyond = vec3(larger(fabs(offset.x) - half.x, 0), larger(fabs(offset.y) - half.y, 0),
                       larger(fabs(offset.z) - half.z, 0));
    return vec3_dot(beyond, beyond);
}

// ---- Making one (build.c). Whatever returns bool is false when memory runs out. ----

// The vertices are moved by minus `moments->center`. No triangle may be left, if none has an area.
bool surface_make(Arena *arena, const Vec3 *points, int point_count, const int (*triangles)[3],
                  int triangle_count, Surface *surface, Moments *moments);

// A leaf of one triangle, for searches; it cannot serve a winding number (tree.c).
TreeNode triangle_node(const Surface *surface, int index);

// ---- Queries (query.c) ----

typedef struct {
    Vec3 point;
    double square; // of the distance
    int triangle, feature;
} SurfacePoint;

SurfacePoint triangle_nearest(const Surface *surface, int index, Vec3 point);
SurfacePoint surface_nearest(const Surface *surface, Vec3 point);
// 1 inside a closed surface and 0 outside, to a few hundredths; it changes smoothly across a hole.
double surface_winding(const Surface *surface, Vec3 point);
bool surface_holds(const Surface *surface, Vec3 point);
double surface_reach(const Surface *surface, Vec3 direction);
// The sine of the steepest rise along `direction` from a vertex or an edge to its neighbours:
// at most 0 where it is a summit.
double surface_rise(const Surface *surface, int feature, Vec3 direction);
