// A mesh as a shape: its surface, scaled by size.x.
#include "geometry/mesh.h"

static double scale(const Shape *shape) {
    return shape->size.value.x;
}

// With the spread S, the mean of x x': I/m = tr(S) 1 - S.
static ShapeMass mass(Tape *tape, const Shape *shape) {
    const Moments *moments = &shape->mesh->moments;
    const double(*s)[3] = moments->spread.at;
    Real length = real3_at(shape->size, 0), square = real_mul(tape, length, length);
    Vec3 gyration = vec3(s[1][1] + s[2][2], s[0][0] + s[2][2], s[0][0] + s[1][1]);
    return (ShapeMass){real_times(tape, moments->volume, real_mul(tape, square, length)),
                       real3_scale(tape, square, real3(gyration))};
}

static Real3 products(Tape *tape, const Shape *shape) {
    const double(*s)[3] = shape->mesh->moments.spread.at;
    Real length = real3_at(shape->size, 0);
    return real3_scale(tape, real_mul(tape, length, length),
                       real3(vec3(-s[1][2], -s[0][2], -s[0][1])));
}

static double outer_radius(const Shape *shape) {
    return scale(shape) * shape->mesh->outer_radius;
}

static double inner_radius(const Shape *shape) {
    return scale(shape) * shape->mesh->inner_radius;
}

static Real3 extents(Tape *tape, const Shape *shape) {
    return real3_scale(tape, real3_at(shape->size, 0), real3(vec3(1, 1, 1)));
}

static double reach(const Shape *shape, Vec3 direction) {
    return scale(shape) * surface_reach(&shape->mesh->surface, direction);
}

Feature mesh_feature(const Shape *shape, int feature) {
    const Surface *surface = &shape->mesh->surface;
    int side = feature - triangle_feature(surface, 0, false);
    if (feature < surface->vertex_count)
        return (Feature){
            .type = FEATURE_CORNER, .id = feature, .anchor = surface->vertices[feature]};
    if (side >= 0) {
        const Triangle *triangle = &surface->triangles[side / 2];
        return (Feature){.type = FEATURE_FACE,
                         .id = triangle_feature(surface, triangle->face, side % 2),
                         .anchor = triangle_middle(surface, triangle),
                         .direction = vec3_scale(side % 2 ? -1 : 1, triangle->normal)};
    }
    const int *ends = surface->edges[feature - surface->vertex_count].ends;
    Vec3 along = vec3_sub(surface->vertices[ends[1]], surface->vertices[ends[0]]);
    double length = vec3_length(along);
    return (Feature){.type = FEATURE_EDGE,
                     .id = feature,
                     .anchor = vec3_add_scaled(surface->vertices[ends[0]], 0.5, along),
                     .direction = vec3_scale(1 / length, along),
                     .half_length = scale(shape) * length / 2};
}

// On the surface itself the offset is all rounding, and the triangle gives the normal.
Nearest mesh_nearest_at(const Shape *shape, Vec3 point, const SurfacePoint *found, bool inside) {
    const Surface *surface = &shape->mesh->surface;
    double distance = sqrt(found->square), sign = inside ? -1 : 1;
    Vec3 normal = surface->triangles[found->triangle].normal,
         offset = vec3_sub(point, found->point);
    int feature = found->feature;
    if (distance < 1e-12 * shape->mesh->outer_radius)
        feature = triangle_feature(surface, found->triangle, false);
    else if (feature >= triangle_feature(surface, 0, false))
        feature = triangle_feature(surface, found->triangle, sign * vec3_dot(normal, offset) < 0);
    Nearest nearest = {mesh_feature(shape, feature), .distance = sign * scale(shape) * distance};
    nearest.normal = nearest.feature.type == FEATURE_FACE ? nearest.feature.direction
                                                          : vec3_scale(sign / distance, offset);
    return nearest;
}

static Nearest nearest(const Shape *shape, Vec3 point) {
    const Mesh *mesh = shape->mesh;
    point = vec3_scale(1 / scale(shape), point);
    SurfacePoint found = surface_nearest(&mesh->surface, point);
    return mesh_nearest_at(shape, point, &found,
                           mesh->moments.volume > 0 && surface_holds(&mesh->surface, point));
}

static int features(const Shape *shape, const Vec3 *toward, Feature *list) {
    (void)toward;
    for (int k = 0; k < shape->mesh->extreme_count; k++) {
        list[k] = mesh_feature(shape, shape->mesh->extremes[k]);
        list[k].id = k;
    }
    return shape->mesh->extreme_count;
}

const ShapeKind SHAPE_MESH = {
    .name = "mesh",
    .size_count = {0, 1},
    .mass = mass,
    .products = products,
    .outer_radius = outer_radius,
    .inner_radius = inner_radius,
    .extents = extents,
    .reach = reach,
    .nearest = nearest,
    .features = features,
};
