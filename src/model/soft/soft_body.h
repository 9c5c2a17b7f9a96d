// A soft body at rest: its nodes, the graph between them, and its surface. It is constant, and part
// of the scene. To the rigid stepper the body is a fixed one without extent.
#pragma once

#include "base/lists.h"
#include "geometry/face_tree.h"
#include "model/scene.h"
#include "model/soft/elements.h"

enum { MOST_NODES = 2000000 }; // in a scene

// A point of the surface that feels other bodies: a node, or a bead on a sharp edge between two.
typedef struct {
    int nodes[2];
    double along; // 0 for a node
    double share; // of the usual node's contact stiffness
} SoftProbe;

typedef struct {
    // The nodes on it come first, then beads, then the inner nodes. Those feel rigid bodies only,
    // and only once the body is crushed.
    SoftProbe *probes;
    int node_count, probe_count, count_with_inner; // where each kind ends
    Vec3 *normals;                                 // [node]: outwards, at rest; zero inside
    FaceTree tree;
    double clearance;    // m: at rest, between any node and a face of its own that it may touch
    Mat3 inverse_spread; // of the surface nodes about `middle`, for their best affine fit
    Vec3 middle;
} SoftSurface;

typedef struct {
    Blend blend;
    NumberId mass;
} SoftLoad;

typedef enum { ROUTE_EITHER, ROUTE_EXPLICIT, ROUTE_IMPLICIT } Route;

struct SoftBody {
    int body;                    // in the scene
    int first_node, first_probe; // among the scene's
    const SceneMaterial *material;
    NumberId radius, stiffness;
    Route route;
    Lattice lattice;
    SoftLoad *loads;
    int load_count;
    bool *pinned;              // [node]; NULL when none is
    struct LatentBody *latent; // or NULL: what its nodes follow

    // What soft_body_prepare derives.
    Vec3 center;       // of its material
    double size;       // m: twice the distance from there to its furthest node
    double *slack;     // [node]: 0 at a pin, and rising to 1 furthest from the pins
    double *volumes;   // [node]: a quarter of its cells'
    Elements elements; // its cells or its links, as its material needs
    Lists neighbours, node_cells;
    SoftSurface surface;
    int *places, reach; // as in a NodeMatrix of its edges
};

// False: out of memory. The other two are parts of the first.
bool soft_body_prepare(Arena *arena, SoftBody *soft);
void soft_body_measure(SoftBody *soft);
bool soft_surface_create(Arena *arena, const Lattice *lattice, SoftSurface *surface);

// Whether a node may touch this face of its own body, which it may not if the two are neighbours.
bool may_touch_itself(const Lattice *lattice, const SoftSurface *surface, int node, int face);

static inline Vec3 face_area(const Vec3 *points, const int face[3]) { // twice over, outwards
    return vec3_cross(vec3_sub(points[face[1]], points[face[0]]),
                      vec3_sub(points[face[2]], points[face[0]]));
}

static inline Vec3 face_point(const Vec3 *points, const int face[3], Vec3 weights) {
    return vec3_add_scaled(
        vec3_add_scaled(vec3_scale(weights.x, points[face[0]]), weights.y, points[face[1]]),
        weights.z, points[face[2]]);
}

static inline Vec3 face_weights(const Vec3 *points, const int face[3], Vec3 point) {
    return triangle_weights(points[face[0]], points[face[1]], points[face[2]], point);
}
