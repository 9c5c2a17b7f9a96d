#include "format/mesh/draft.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double LARGEST_COORDINATE = 1e12;
// Clipping ears takes the square of this, or more; a convex polygon may have any number.
enum { MOST_CONCAVE_CORNERS = 2000 };

enum { REASON_SIZE = 300 };

void set_damaged(const Draft *draft, const char *format, ...) {
    char reason[REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    for (char *at = reason; *at; at++) // it may quote the file
        *at = *at >= ' ' && *at <= '~' ? *at : '?';
    (void)FAIL_INPUT(draft->context, "%s: cannot read this mesh: %s; export it again", draft->path,
                     reason);
}

bool draft_add_point(Draft *draft, Vec3 point) {
    if (draft->point_count == MOST_MESH_POINTS)
        return FAIL_INPUT(draft->context, "%s: it has over %d points; simplify the mesh",
                          draft->path, MOST_MESH_POINTS);
    if (!(vec3_length(point) < LARGEST_COORDINATE))
        return FAIL_INPUT(draft->context,
                          "%s: point %d is at (%g, %g, %g), which is not finite or is beyond %g; "
                          "mend it, or export the mesh again",
                          draft->path, draft->point_count + 1, point.x, point.y, point.z,
                          LARGEST_COORDINATE);
    if (!ARRAY_RESERVE(draft->points, draft->point_capacity, draft->point_count + 1))
        return FAIL_MEMORY(draft->context);
    draft->points[draft->point_count++] = point;
    return true;
}

typedef struct {
    const Vec3 *points;
    int *corners, count;
    Vec3 normal;
} Polygon;

static Vec3 corner(const Polygon *polygon, int k) {
    return polygon->points[polygon->corners[(k + polygon->count) % polygon->count]];
}

// Positive where a, b, c run the way that the polygon does.
static double turn(const Polygon *polygon, Vec3 a, Vec3 b, Vec3 c) {
    return vec3_dot(polygon->normal, vector_area(a, b, c));
}

static bool is_convex_at(const Polygon *polygon, int k) {
    return turn(polygon, corner(polygon, k - 1), corner(polygon, k), corner(polygon, k + 1)) > 0;
}

static bool coincide(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// A polygon with a hole passes twice through the ends of the cut that leads to it.
static bool is_ear(const Polygon *polygon, int k) {
    if (!is_convex_at(polygon, k))
        return false;
    Vec3 a = corner(polygon, k - 1), b = corner(polygon, k), c = corner(polygon, k + 1);
    for (int other = k + 2; other < k + polygon->count - 1; other++) {
        Vec3 p = corner(polygon, other);
        if (turn(polygon, c, a, p) >= 0 && turn(polygon, a, b, p) >= 0 &&
            turn(polygon, b, c, p) >= 0 && !coincide(p, a) && !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static void add_triangle(Draft *draft, int a, int b, int c) {
    memcpy(draft->triangles[draft->triangle_count++], (int[3]){a, b, c}, sizeof *draft->triangles);
}

// Stops at a triangle, or at a polygon that crosses itself and has no ear.
static void clip_ears(Draft *draft, Polygon *polygon) {
    int *corners = polygon->corners;
    for (int k = 1, misses = 0; polygon->count > 3 && misses < polygon->count;
         k %= polygon->count) {
        if (!is_ear(polygon, k)) {
            k++, misses++;
            continue;
        }
        int count = polygon->count--;
        add_triangle(draft, corners[(k + count - 1) % count], corners[k], corners[(k + 1) % count]);
        memmove(corners + k, corners + k + 1, (size_t)(count - k - 1) * sizeof *corners);
        misses = 0;
    }
}

bool draft_add_polygon(Draft *draft, int *corners, int count) {
    if (count < 3)
        return true;
    if (count - 2 > MOST_MESH_TRIANGLES - draft->triangle_count)
        return FAIL_INPUT(draft->context, "%s: it has over %d triangles; simplify the mesh",
                          draft->path, MOST_MESH_TRIANGLES);
    if (!ARRAY_RESERVE(draft->triangles, draft->triangle_capacity,
                       draft->triangle_count + count - 2))
        return FAIL_MEMORY(draft->context);
    Polygon polygon = {draft->points, corners, count, vec3(0, 0, 0)};
    for (int k = 2; k < count; k++)
        polygon.normal =
            vec3_add(polygon.normal, vector_area(corner(&polygon, 0), corner(&polygon, k - 1),
                                                 corner(&polygon, k)));
    bool convex = true;
    for (int k = 0; count > 3 && k < count; k++)
        convex &= is_convex_at(&polygon, k);
    if (!convex && count > MOST_CONCAVE_CORNERS)
        return FAIL_INPUT(draft->context,
                          "%s: a concave face has %d corners, and at most %d are read; export the "
                          "mesh as triangles",
                          draft->path, count, MOST_CONCAVE_CORNERS);
    if (!convex)
        clip_ears(draft, &polygon);
    for (int k = 2; k < polygon.count; k++)
        add_triangle(draft, corners[0], corners[k - 1], corners[k]);
    return true;
}
