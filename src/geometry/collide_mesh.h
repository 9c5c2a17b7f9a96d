// Collisions with a mesh. As in touch.h, normals run from the second shape towards the first.
#pragma once

#include "geometry/candidates.h"
#include "geometry/mesh.h"

// collide_mesh.c
void collide_mesh_with_plane(Tape *tape, const Shape *mesh, const Shape *plane, double margin,
                             Manifold *manifold);
void collide_ball_with_mesh(Tape *tape, const Shape *ball, const Shape *mesh, double margin,
                            Manifold *manifold);
// The nearest surface for contact: a sheet has two sides and no inside. All is in the world.
Nearest contact_nearest(const PlacedShape *placed, Vec3 point);
// Sets the axis, and the separation of shapes whose least gap is `gap`. A concave shape may be met
// from any direction, so only what parts the two hulls along the axis counts as room.
void bound_separation(const PlacedShape shapes[2], Vec3 axis, double gap, Manifold *manifold);

// collide_surfaces.c: any other bounded shape, or a mesh, with a mesh.
void collide_surfaces(Tape *tape, const Shape *a, const Shape *mesh, double margin,
                      Manifold *manifold);

// surface_meetings.c
typedef struct {
    PlacedShape shapes[2];
    double depth;       // m: meetings that overlap by more are not looked for,
    double deepest;     // and past this, the thinner solid's inner radius, they are not trusted
    double closest;     // m: the least distance seen between two points of the surfaces
    double overlap;     // m: the shapes are known to overlap by at least this,
    Vec3 overlap_point; // here
    Candidates candidates;
} SurfacePair;

// `number` is its number in a mesh's surface, or -1 in a primitive.
typedef struct {
    PlacedFeature placed;
    int number;
} PairFeature;

// Adds the meetings of a feature of each shape that are true contacts.
void meet_features(SurfacePair *pair, const PairFeature *a, const PairFeature *b);

// A point of the world in a mesh's own frame and units.
static inline Vec3 mesh_coordinates(const PlacedShape *placed, Vec3 point) {
    Vec3 offset = vec3_sub(point, placed->shape->pose.position.value);
    return vec3_scale(1 / placed->extents.x, own_axes(placed, offset));
}

static inline double placed_reach(const PlacedShape *placed, Vec3 direction) {
    return placed->shape->kind->reach(placed->shape, own_axes(placed, direction));
}

static inline PlacedFeature place_mesh_feature(const PlacedShape *placed, int number) {
    Feature feature = mesh_feature(placed->shape, number);
    return place_feature(placed, &feature);
}
