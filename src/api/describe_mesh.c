#include "api/describe_mesh.h"

#include "api/call.h"
#include "format/mesh/mesh_file.h"

static const char *collides_as(const Mesh *mesh) {
    if (!mesh->surface.triangle_count)
        return "nothing";
    if (!mesh->triangle_count)
        return "hull";
    return mesh->surface.solid ? "solid" : "sheet";
}

json_t *describe_mesh_shape(const Shape *shape) {
    const Mesh *mesh = shape->mesh;
    return json_pack(
        "{ss so so si so ss}", "kind", shape->kind->name, "file", json_text(mesh->path), "scale",
        json_finite(shape->size.value.x), "triangles", mesh->triangle_count, "volume",
        json_finite(shape->kind->mass(NULL, shape).volume.value), "collides_as", collides_as(mesh));
}

static json_t *describe_point(Vec3 point) {
    return json_finite_array(&AXIS(point, 0), 3);
}

static json_t *describe_mesh(const Mesh *mesh) {
    Vec3 low = mesh->points[0], high = low;
    for (int p = 0; p < mesh->point_count; p++)
        for (int k = 0; k < 3; k++) {
            AXIS(low, k) = smaller(AXIS(low, k), AXIS(mesh->points[p], k));
            AXIS(high, k) = larger(AXIS(high, k), AXIS(mesh->points[p], k));
        }
    Vec3 center =
        mesh->surface.triangle_count ? mesh->moments.center : vec3_scale(0.5, vec3_add(low, high));
    return json_pack("{si si s{so so} so so so so sb sb ss}", "points", mesh->point_count,
                     "triangles", mesh->triangle_count, "bounds", "min", describe_point(low), "max",
                     describe_point(high), "size", describe_point(vec3_sub(high, low)), "center",
                     describe_point(center), "volume", json_finite(mesh->moments.volume), "area",
                     json_finite(mesh->moments.area), "closed",
                     mesh->triangle_count && mesh->surface.closed, "convex", mesh->convex,
                     "collides_as", collides_as(mesh));
}

vv_status vv_mesh_describe(vv_context *context, const char *path, char **json) {
    Context *call = call_begin(context);
    if (!RESULT(call, json) || !GIVEN(call, path))
        return call_end(call, false);
    Arena arena = {0};
    const Mesh *mesh = mesh_read(call, &arena, path, false);
    bool done = mesh && json_hand_over(call, describe_mesh(mesh), json);
    arena_free(&arena);
    return call_end(call, done);
}
