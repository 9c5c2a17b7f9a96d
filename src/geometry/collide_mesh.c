// A mesh meets a plane at the corners of its hull, and a ball wherever its surface is locally
// nearest to the ball's centre.
#include "geometry/collide_mesh.h"

#include "geometry/touch.h"

// A point has no size to rest on a sheet with, so for it the sheet is this many inner radii thick.
static const double SHEET_BACKING = 10;

typedef struct {
    PlacedShape mesh;
    PlacedFeature ground; // only its id counts
    Vec3 normal, up;      // of the plane: in the world, and in the mesh's axes times its scale
    double height;        // of the mesh's centre
    Candidates candidates;
} Footing;

static double lowest_in(const Footing *footing, const TreeNode *node) {
    return footing->height + vec3_dot(footing->up, node->center) -
           node_reach(node, vec3_scale(-1, footing->up));
}

static void try_foot(Footing *footing, int vertex) {
    const Mesh *mesh = footing->mesh.shape->mesh;
    double gap = footing->height + vec3_dot(footing->up, mesh->surface.vertices[vertex]);
    if (!mesh->on_hull[vertex] || !(gap < footing->candidates.limit))
        return;
    PlacedFeature corner = place_mesh_feature(&footing->mesh, vertex);
    Meeting meeting = {.features = {&corner, &footing->ground},
                       .points = {corner.center},
                       .normal = footing->normal,
                       .gap = gap};
    candidates_add(&footing->candidates, &meeting, 0);
}

static void find_feet(Footing *footing, const TreeNode *node) {
    const Surface *surface = &footing->mesh.shape->mesh->surface;
    for (int t = node->first; t < node->first + node->count; t++)
        for (int k = 0; k < 3; k++)
            if (surface->triangles[t].own_corners >> k & 1)
                try_foot(footing, surface->triangles[t].corners[k]);
    if (node->count)
        return;
    const TreeNode *children = &surface->nodes[node->first];
    double lowest[2] = {lowest_in(footing, children), lowest_in(footing, children + 1)};
    for (int k = 0, child = lowest[1] < lowest[0]; k < 2; k++, child = !child)
        if (lowest[child] < footing->candidates.limit)
            find_feet(footing, &children[child]);
}

void collide_mesh_with_plane(Tape *tape, const Shape *mesh, const Shape *plane, double margin,
                             Manifold *manifold) {
    Footing footing;
    footing.mesh = place_shape(mesh);
    footing.ground = (PlacedFeature){0};
    footing.normal = manifold->axis = quat_apply(plane->pose.rotation.value, plane->size.value);
    footing.up = vec3_scale(mesh->size.value.x, own_axes(&footing.mesh, footing.normal));
    footing.height =
        vec3_dot(footing.normal, vec3_sub(mesh->pose.position.value, plane->pose.position.value));
    manifold->separation =
        footing.height - placed_reach(&footing.mesh, vec3_scale(-1, footing.normal));
    manifold->count = 0;
    if (!(manifold->separation < margin))
        return;
    Candidates *feet = &footing.candidates;
    candidates_begin(feet, mesh->kind->inner_radius(mesh), margin);
    find_feet(&footing, mesh->mesh->surface.nodes);
    candidates_choose(feet);
    Real3 normal = rotation_apply(tape, plane->pose.rotation, plane->size);
    Real3 extents = mesh->kind->extents(tape, mesh);
    for (int k = 0; k < feet->count; k++) {
        const Feature *foot = &feet->items[k].features[0].local;
        Real3 corner = anchor_point(tape, &mesh->pose, &footing.mesh.turn, foot->anchor, extents);
        manifold->touches[manifold->count++] =
            ball_touch(tape, corner, real(0), plane->pose.position, normal, foot->id);
    }
}

Nearest contact_nearest(const PlacedShape *placed, Vec3 point) {
    const Mesh *mesh = placed->shape->mesh;
    if (!mesh || mesh->surface.solid)
        return placed_nearest(placed, point);
    Vec3 own = mesh_coordinates(placed, point);
    SurfacePoint found = surface_nearest(&mesh->surface, own);
    Nearest nearest = mesh_nearest_at(placed->shape, own, &found, false);
    nearest.normal = mat3_apply(&placed->turn, nearest.normal);
    return nearest;
}

void bound_separation(const PlacedShape shapes[2], Vec3 axis, double gap, Manifold *manifold) {
    Vec3 offset =
        vec3_sub(shapes[0].shape->pose.position.value, shapes[1].shape->pose.position.value);
    double room = vec3_dot(axis, offset) - placed_reach(&shapes[0], vec3_scale(-1, axis)) -
                  placed_reach(&shapes[1], axis);
    manifold->axis = axis;
    manifold->separation = larger(smaller(gap, 0), room);
}

typedef struct {
    PlacedShape shapes[2];
    PlacedFeature center;
    Vec3 point; // the centre, in the mesh's frame and units
    Candidates candidates;
} Rolling;

// The front of a sheet is the side that faces up more than down, in its own axes.
static bool is_behind_sheet(const Mesh *mesh, Vec3 point, const SurfacePoint *found) {
    double depth =
        -vec3_dot(mesh->surface.triangles[found->triangle].normal, vec3_sub(point, found->point));
    depth = mesh->surface.nodes->area.z < 0 ? -depth : depth;
    return depth > 0.5 * sqrt(found->square) && depth < SHEET_BACKING * mesh->inner_radius;
}

// Returns the normal, in the world.
static Vec3 meet_ball(Rolling *rolling, const Nearest *nearest) {
    PlacedFeature feature = place_feature(&rolling->shapes[1], &nearest->feature);
    Vec3 normal = mat3_apply(&rolling->shapes[1].turn, nearest->normal);
    Meeting meetings[MOST_MEETINGS];
    find_meetings(&rolling->center, &feature, normal, INFINITY, meetings);
    if (meetings->gap < rolling->candidates.limit)
        candidates_add(&rolling->candidates, meetings, feature.local.type != FEATURE_FACE);
    return normal;
}

static void find_supports(Rolling *rolling, const TreeNode *node) {
    const Shape *shape = rolling->shapes[1].shape;
    const Surface *surface = &shape->mesh->surface;
    double range = (rolling->center.padding + rolling->candidates.limit) / shape->size.value.x;
    if (!(box_distance_square(node->half, vec3_sub(rolling->point, node->center)) < range * range))
        return;
    for (int k = 0; !node->count && k < 2; k++)
        find_supports(rolling, &surface->nodes[node->first + k]);
    for (int t = node->first; t < node->first + node->count; t++) {
        if (surface->triangles[t].hidden)
            continue;
        SurfacePoint found = triangle_nearest(surface, t, rolling->point);
        Vec3 offset = vec3_sub(rolling->point, found.point);
        if (!(found.square < range * range) ||
            (surface->solid && vec3_dot(offset, surface->triangles[t].normal) <= 0) ||
            surface_rise(surface, found.feature, offset) > 1e-9 * sqrt(found.square))
            continue;
        Nearest nearest = mesh_nearest_at(shape, rolling->point, &found, false);
        meet_ball(rolling, &nearest);
    }
}

void collide_ball_with_mesh(Tape *tape, const Shape *ball, const Shape *mesh, double margin,
                            Manifold *manifold) {
    const Surface *surface = &mesh->mesh->surface;
    double radius = ball->size.value.x;
    Rolling rolling;
    rolling.shapes[0] = place_shape(ball), rolling.shapes[1] = place_shape(mesh);
    rolling.point = mesh_coordinates(&rolling.shapes[1], ball->pose.position.value);
    place_features(&rolling.shapes[0], NULL, &rolling.center);
    Candidates *supports = &rolling.candidates;
    candidates_begin(supports, radius > 0 ? radius : mesh->kind->inner_radius(mesh), margin);

    SurfacePoint found = surface_nearest(surface, rolling.point);
    bool inside = surface->solid
                      ? surface_holds(surface, rolling.point)
                      : radius == 0 && is_behind_sheet(mesh->mesh, rolling.point, &found);
    Nearest nearest = mesh_nearest_at(mesh, rolling.point, &found, inside);
    manifold->axis = meet_ball(&rolling, &nearest);
    manifold->separation = nearest.distance - radius;
    if (supports->count && !inside && !mesh->mesh->convex) {
        find_supports(&rolling, surface->nodes);
        if (manifold->separation > 0)
            bound_separation(rolling.shapes, manifold->axis, manifold->separation, manifold);
    }
    if (mesh->mesh->convex) // the gap is smooth from one feature to the next, so it keeps one name
        supports->items->id = 0;
    candidates_touch(tape, supports, manifold);
}
