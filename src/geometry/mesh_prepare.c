#include "geometry/hull.h"
#include "geometry/mesh.h"

// A mesh is convex when its hull's volume and area are its own to within this share.
static const double CONVEX = 1e-5;
// A sheet has no thickness to scale its contacts by, so this share of its radius stands in.
static const double SHEET_RADIUS = 0.01;

static bool make_from_hull(Arena *arena, Mesh *mesh, const Vec3 *points, int count,
                           const Hull *hull) {
    return surface_make(arena, points, count, (const int(*)[3])hull->triangles,
                        hull->triangle_count, &mesh->surface, &mesh->moments);
}

// A convex mesh with more triangles than its hull is replaced by that.
static bool compare_with_hull(Arena *arena, Arena *scratch, Mesh *mesh) {
    Surface surface = mesh->surface;
    Moments moments = mesh->moments;
    Hull hull;
    if (!convex_hull(scratch, surface.vertices, surface.vertex_count, &hull))
        return false;
    mesh->convex = surface.solid && fabs(hull.volume - moments.volume) < CONVEX * hull.volume &&
                   fabs(hull.area - moments.area) < CONVEX * hull.area;
    bool replaced = mesh->convex && hull.triangle_count < surface.triangle_count;
    if (replaced) {
        if (!make_from_hull(arena, mesh, surface.vertices, surface.vertex_count, &hull))
            return false;
        mesh->moments.center = vec3_add(mesh->moments.center, moments.center);
        mesh->surface.closed = surface.closed;
    }
    mesh->on_hull = ARENA_TAKE(arena, bool, mesh->surface.vertex_count);
    if (!mesh->on_hull)
        return false;
    for (int v = 0; v < mesh->surface.vertex_count; v++)
        mesh->on_hull[v] = replaced || !hull.triangle_count;
    for (int t = 0; !replaced && t < hull.triangle_count; t++)
        for (int k = 0; k < 3; k++)
            mesh->on_hull[hull.triangles[t][k]] = true;
    return true;
}

// Each is the vertex of the hull that is furthest from the centre and from those before it.
static bool spread_extremes(Arena *scratch, Mesh *mesh) {
    const Surface *surface = &mesh->surface;
    double *room = ARENA_TAKE(scratch, double, surface->vertex_count);
    if (!room)
        return false;
    for (int v = 0; v < surface->vertex_count; v++) {
        room[v] = mesh->on_hull[v] ? vec3_length(surface->vertices[v]) : 0;
        mesh->outer_radius = larger(mesh->outer_radius, vec3_length(surface->vertices[v]));
    }
    while (mesh->extreme_count < MOST_FEATURES) {
        int best = 0;
        for (int v = 0; v < surface->vertex_count; v++)
            best = room[v] > room[best] ? v : best;
        if (!(room[best] > 0))
            break;
        mesh->extremes[mesh->extreme_count++] = best;
        for (int v = 0; v < surface->vertex_count; v++)
            room[v] = smaller(room[v],
                              vec3_length(vec3_sub(surface->vertices[v], surface->vertices[best])));
    }
    return true;
}

// Volume over area is half the thickness of a plate or a shell, and so speaks for thin parts.
static void measure_inside(Mesh *mesh) {
    enum { TRIES = 32 };
    const Surface *surface = &mesh->surface;
    double thickness = mesh->moments.volume / mesh->moments.area, deepest = 0;
    mesh->core = surface_nearest(surface, vec3(0, 0, 0)).point;
    mesh->inner_radius = SHEET_RADIUS * mesh->outer_radius;
    if (!surface->solid)
        return;
    for (int k = -1; k < TRIES; k++) {
        const Triangle *triangle =
            &surface->triangles[k < 0 ? 0 : k * surface->triangle_count / TRIES];
        Vec3 point = k < 0 ? vec3(0, 0, 0)
                           : vec3_add_scaled(triangle_middle(surface, triangle), -thickness,
                                             triangle->normal);
        double depth = sqrt(surface_nearest(surface, point).square);
        if (depth > deepest && surface_holds(surface, point)) {
            deepest = depth;
            mesh->core = point;
        }
    }
    mesh->inner_radius = mesh->convex ? larger(deepest, thickness) : thickness;
}

static bool prepare(Arena *arena, Arena *scratch, Mesh *mesh) {
    Hull hull;
    bool made =
        mesh->triangle_count
            ? surface_make(arena, mesh->points, mesh->point_count, (const int(*)[3])mesh->triangles,
                           mesh->triangle_count, &mesh->surface, &mesh->moments)
            : convex_hull(scratch, mesh->points, mesh->point_count, &hull) &&
                  make_from_hull(arena, mesh, mesh->points, mesh->point_count, &hull);
    if (!made || !mesh->surface.triangle_count)
        return made;
    if (!compare_with_hull(arena, scratch, mesh) || !spread_extremes(scratch, mesh))
        return false;
    measure_inside(mesh);
    return true;
}

bool mesh_prepare(Arena *arena, Mesh *mesh) {
    Arena scratch = {0};
    bool prepared = prepare(arena, &scratch, mesh);
    arena_free(&scratch);
    return prepared;
}
