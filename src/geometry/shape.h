// Shapes, all convex but for a mesh. Each kind is a file that fills one ShapeKind.
#pragma once

#include "math/rotation.h"

typedef struct ShapeKind ShapeKind;
typedef struct Mesh Mesh;

// `size` holds the numbers as a scene writes them, unused ones zero:
//   sphere (R), box (full edges; z is 0 in 2D), capsule and cylinder (R, LENGTH),
//   plane (its unit normal, with the pose's position on the surface), mesh (its scale).
// A capsule or cylinder lies along z, a capsule in 2D along y. LENGTH leaves out a capsule's caps.
typedef struct {
    const ShapeKind *kind;
    Real3 size;
    Pose pose;        // of its centre
    bool planar;      // in a 2D scene: everything lies in z = 0 and turns about z
    const Mesh *mesh; // or NULL. Its `moments.center`, not its file's origin, is at the pose
    Real rounding;    // m: the radius of its edges and corners, in contact; under its inner radius
} Shape;

// Solid and uniform, about the centre and in the shape's own axes.
typedef struct {
    Real volume;    // the area in 2D
    Real3 gyration; // moments of inertia per unit mass, m^2; in 2D only z counts
} ShapeMass;

// A piece of a shape's surface, in the shape's own frame.
typedef enum { FEATURE_CORNER, FEATURE_EDGE, FEATURE_RIM, FEATURE_FACE } FeatureType;

typedef struct {
    FeatureType type;
    int id;         // unique within its shape, and under FEATURE_IDS
    bool padded;    // the surface lies R = size.x away from it, as a capsule's does from its axis
    Vec3 anchor;    // its middle, in units of the shape's `extents`
    Vec3 direction; // unit: along an edge, out of a face, or the axis of a rim (a circle of radius
                    // R)
    double half_length; // of an edge, m
} Feature;

enum { FEATURE_IDS = 1 << 15, MOST_FEATURES = 32, MOST_DIRECTIONS = 3 };

// The surface nearest to a point.
typedef struct {
    Feature feature;
    Vec3 normal;     // unit, outwards
    double distance; // negative inside
} Nearest;

struct ShapeKind {
    const char *name;  // its key in a scene
    int size_count[2]; // how many numbers it takes in 2D and in 3D; 0: not offered there
    bool unbounded;    // a plane: it has no mass and cannot move
    bool round;        // turning it about its centre changes nothing
    Vec3 core; // a rounded one is a sharp core, padded: each size shrinks by this times the radius
    ShapeMass (*mass)(Tape *tape, const Shape *shape);
    // The inertia tensor's entries yz, xz and xy per unit mass. NULL: its axes are principal.
    Real3 (*products)(Tape *tape, const Shape *shape);
    double (*outer_radius)(const Shape *shape); // of the least ball about its centre that holds it
    double (*inner_radius)(const Shape *shape); // of the largest ball (disk) that it holds;
                                                // of a concave mesh, half its mean thickness

    // What `collide` asks of a bounded shape. Points and directions are in the shape's frame.
    Real3 (*extents)(Tape *tape, const Shape *shape);    // the lengths that scale its anchors
    double (*reach)(const Shape *shape, Vec3 direction); // the largest direction . x within it
    Nearest (*nearest)(const Shape *shape, Vec3 point);
    // Lists the features that a neighbour in the direction `toward` may meet; NULL: all of them.
    int (*features)(const Shape *shape, const Vec3 *toward, Feature *features);
    // Lists the directions of its edges or faces, once each whatever their sign. Not of a mesh.
    int (*directions)(const Shape *shape, FeatureType type, Vec3 *directions);
};

extern const ShapeKind SHAPE_SPHERE, SHAPE_BOX, SHAPE_CAPSULE, SHAPE_CYLINDER, SHAPE_PLANE;
extern const ShapeKind *const SHAPE_KINDS[]; // those, which numbers alone describe; ends with NULL
extern const ShapeKind SHAPE_MESH;

static inline bool has_edges(const ShapeKind *kind) {
    return kind->core.x > 0;
}

// A rim that is tilted less than this (rad) lies flat: it has no lowest point worth following.
#define FLAT_TILT 1e-4

// The unit vector along `offset`, or `otherwise` when that is zero.
static inline Vec3 direction_or(Vec3 offset, Vec3 otherwise) {
    double length = vec3_length(offset);
    return length > 1e-150 ? vec3_scale(1 / length, offset) : otherwise;
}

// The unit vector square to the unit `axis` that is nearest to `offset`; any, if all are as near.
static inline Vec3 direction_across(Vec3 axis, Vec3 offset) {
    Vec3 sideways = vec3_cross(offset, axis);
    if (!(vec3_dot(sideways, sideways) > 1e-24 * vec3_dot(offset, offset)))
        sideways = vec3_cross(vec3_least_axis(axis), axis);
    return direction_or(vec3_cross(axis, sideways), axis);
}

// The way to part shapes when nothing tells one way from another.
static inline Vec3 upwards(const Shape *shape) {
    return vec3_axis(shape->planar ? 1 : 2);
}
