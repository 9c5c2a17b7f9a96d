// A mesh as its file gives it, with what a shape needs of it. Constant once made.
#pragma once

#include "geometry/shape.h"
#include "geometry/surface/surface.h"

// Lengths are the file's, before a shape's scale.
struct Mesh {
    const char *path; // for messages
    bool y_up;        // it was turned from y up
    Vec3 *points;     // in the file's order, unwelded, z up, and not recentred
    int (*triangles)[3];
    int point_count, triangle_count; // a file of points has no triangles

    // mesh_prepare fills the rest.
    Moments moments; // the volume is 0 where it encloses none, and the centre is then its box's
    bool convex;
    // Places are relative to `moments.center` from here on, as in the frame of its Shape.
    Surface surface; // of a file of points, their hull; it has no triangles where there is no area
    bool *on_hull;   // [surface.vertex_count]
    int extremes[MOST_FEATURES], extreme_count; // well-spread vertices of the hull
    Vec3 core;                                  // a point inside a solid, or on a sheet
    double outer_radius, inner_radius;
};

// False when memory runs out.
bool mesh_prepare(Arena *arena, Mesh *mesh);

// Where a point of the file lies, in the frame that the shape's pose is given in.
static inline Vec3 mesh_point(const Shape *shape, int point) {
    Vec3 own = vec3_sub(shape->mesh->points[point], shape->mesh->moments.center);
    return pose_apply(NULL, &shape->pose, real3(vec3_scale(shape->size.value.x, own))).value;
}

// A feature of the surface, by its number there. The triangles of one flat face share an id.
Feature mesh_feature(const Shape *shape, int feature);
// As ShapeKind.nearest, for a point of the surface that is nearest to `point` (in the mesh's
// units).
Nearest mesh_nearest_at(const Shape *shape, Vec3 point, const SurfacePoint *found, bool inside);
