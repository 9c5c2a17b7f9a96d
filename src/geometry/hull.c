#include "geometry/hull.h"

#include <libqhull_r/qhull_ra.h>

static bool list_triangles(Arena *arena, qhT *qh, const Vec3 *points, Hull *hull) {
    hull->triangles = arena_take(arena, (size_t)qh->num_facets, sizeof *hull->triangles);
    if (!hull->triangles)
        return false;
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        int *corners = hull->triangles[hull->triangle_count++];
        for (int k = 0; k < 3; k++) { // `toporient` tells which way its vertices run
            const vertexT *vertex = facet->vertices->e[!facet->toporient || k == 2 ? k : !k].p;
            corners[k] = qh_pointid(qh, vertex->point);
        }
        Vec3 a = vec3_sub(points[corners[0]], *points);
        Vec3 twice = vec3_cross(vec3_sub(points[corners[1]], points[corners[0]]),
                                vec3_sub(points[corners[2]], points[corners[0]]));
        hull->volume += vec3_dot(a, twice) / 6;
        hull->area += vec3_length(twice) / 2;
    }
    return true;
}

bool convex_hull(Arena *arena, const Vec3 *points, int count, Hull *hull) {
    *hull = (Hull){0};
    if (count < 4)
        return true;
    FILE *silence = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (!silence)
        return false;
    qhT qh;
    char options[] = "qhull Qt Q12"; // triangles only; facets that merging made wide are no error
    qh_zero(&qh, silence);
    int status = qh_new_qhull(&qh, 3, count, (coordT *)points, False, options, NULL, silence);
    bool done =
        status == qh_ERRnone ? list_triangles(arena, &qh, points, hull) : status != qh_ERRmem;
    int unfreed_count, unfreed_bytes;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &unfreed_count, &unfreed_bytes);
    fclose(silence);
    return done;
}
